"""The file from which a search resumes. It is JSON, and nothing in it is evaluated."""

import hashlib
import json
import os
import re
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

from flint import fmpq

from exactrl import ExactRLError
from exactrl.numbers import Observer, quoted
from proofs.claims.checksums import sealed
from proofs.claims.choices import Choices
from proofs.claims.domains import decode
from proofs.claims.runs import Ending, run
from proofs.claims.verdicts import ClaimError
from proofs.search.methods.sampling import Sampler
from proofs.search.refuter import Search
from proofs.search.scripts.writer import Writer

# The version changes with the format, and whenever a round would try other points.
FORMAT, VERSION = "exactrl-checkpoint", 1
_LARGEST_FILE, _MARKS = 10**7, 8
_FRACTION = re.compile(r"-?[0-9]+(/[1-9][0-9]*)?")


class CheckpointError(ExactRLError, ValueError):
    """A checkpoint cannot be read or written, is damaged, or is of another search."""


class Checkpoint:
    """It holds the rounds that were played out. A round with a witness is played again."""

    def __init__(self, path: str | os.PathLike[str], search: Search) -> None:
        self._path, self._search, self._claim = Path(path), search, _fingerprint(search)

    def save(self) -> None:
        search, path = self._search, self._path
        nearest = search.nearest.values if search.nearest and search.nearest.is_rational else {}
        data = {
            "format": FORMAT,
            "version": VERSION,
            "claim": self._claim,
            "seed": str(search.seed),
            "rounds": search.round,
            "endings": {ending.name.lower(): search.trials.endings[ending] for ending in Ending},
            "fault": search.trials.fault,
            "nearest": [[key, str(x)] for key, x in nearest.items()],
        }
        # The old file stands until the new one is whole, and on the disk.
        draft = path.with_name(f"{path.name}.{os.getpid()}.part")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("w", encoding="utf-8") as file:
                print(json.dumps(sealed(data)), file=file, flush=True)
                os.fsync(file.fileno())
            draft.replace(path)
        except OSError as error:
            raise CheckpointError(f"cannot write {path}: {error.strerror}") from None

    def resume(self) -> None:
        """Bring the search to where the file left off, or start the file if there is none."""
        if not os.path.exists(self._path):
            return self.save()
        data, search = self._read(), self._search
        if data.get("claim") != self._claim:
            raise self._refusal("it is of another claim, or the claim has been changed since")
        if data.get("seed") != str(search.seed):
            raise self._refusal(f"its seed is {quoted(data.get('seed'))}, and not {search.seed}")
        try:
            endings = {ending: _count(data["endings"][ending.name.lower()]) for ending in Ending}
            nearest = {tuple(key): _fraction(text) for key, text in data["nearest"]}
            rounds, fault = _count(data["rounds"]), "" + data["fault"]
        except (KeyError, TypeError, ValueError):
            raise self._refusal("it is damaged: a field is missing or of the wrong kind") from None
        search.skip_to(rounds)
        search.trials.endings, search.trials.fault = Counter(endings), fault
        search.trials.count = sum(endings.values())
        if nearest:
            search.recall(nearest)

    def _read(self) -> dict[str, Any]:
        try:
            if not self._path.is_file() or self._path.stat().st_size > _LARGEST_FILE:
                raise self._refusal(f"it is not a file of at most {_LARGEST_FILE:,} bytes")
            data = json.loads(self._path.read_bytes())
        except OSError as error:
            raise CheckpointError(f"cannot read {self._path}: {error.strerror}") from None
        except CheckpointError:
            raise
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"it is damaged, or not JSON ({error})") from None
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise self._refusal("it is not a checkpoint")
        if data.get("version") != VERSION:
            version = quoted(data.get("version"))
            raise self._refusal(f"it has version {version}, and this release reads {VERSION}")
        if sealed(data) != data:
            raise self._refusal("it is damaged: the checksum does not match")
        return data

    def _refusal(self, cause: str) -> CheckpointError:
        return CheckpointError(
            f"cannot resume from {self._path}: {cause}. Name another checkpoint to start afresh."
        )


def _count(x: object) -> int:
    if type(x) is not int or x < 0:
        raise ValueError
    return x


def _fraction(text: str) -> fmpq:
    if not _FRACTION.fullmatch(text):
        raise ValueError
    return fmpq(text)


class _Outliner(Writer):
    """A pickle may differ from run to run, so only its type counts."""

    def opaque(self, value: object) -> str:
        return type(value).__name__


def _definition_of(function: object) -> list[str]:
    """Return the source of a claim and of what it uses, as far as there is any."""
    writer = _Outliner()
    try:
        return [writer.literal(function), *writer.definitions]
    except ClaimError:
        return []


def _fingerprint(search: Search) -> str:
    """Hash the domains, the claim's source, and the sides that it compares at a few points."""
    function, random = search.trials.function, Random(0)
    marks: list[object] = [_definition_of(function), [*search.domains.items()]]
    for _ in range(_MARKS):
        ended = run(function, decode(search.domains, Choices(Sampler(random))), Observer())
        marks.append((ended.ending.name, ended.compared))
    return hashlib.sha256(repr(marks).encode()).hexdigest()
