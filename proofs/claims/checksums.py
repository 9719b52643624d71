"""Checksums that show damage to stored JSON data. They are not signatures."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any


def checksum(data: Mapping[str, Any]) -> str:
    body = {key: value for key, value in data.items() if key != "checksum"}
    return hashlib.sha256(
        json.dumps(body, sort_keys=True, separators=(",", ":")).encode()
    ).hexdigest()


def sealed(data: Mapping[str, Any]) -> dict[str, Any]:
    return {**data, "checksum": checksum(data)}
