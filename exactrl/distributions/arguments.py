"""Reading the lists, and the lists of pairs, that laws and mixtures are made from."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from exactrl.errors import ModelError
from exactrl.numbers import Reader, Scalar, quoted, read_probabilities


def read_pairs(given: Any, what: str, form: str) -> tuple[list[Any], list[Any]]:
    """Return the first and the second of each pair. `what` and `form` are for the errors."""
    if type(given) is not list and isinstance(given, (dict, Mapping)):
        firsts, seconds = list(given), list(given.values())
    else:
        entries = read_list(given, f"{what} is a list of {form} pairs")
        for entry in entries:
            is_row = (
                entry.ndim if isinstance(entry, np.ndarray) else isinstance(entry, (tuple, list))
            )
            if not is_row or len(entry) != 2:
                raise ModelError(f"{what} is made of {form} pairs, and {quoted(entry)} is not one")
        firsts, seconds = [entry[0] for entry in entries], [entry[1] for entry in entries]
    if not firsts:
        raise ModelError(f"{what} needs at least one {form} pair")
    return firsts, seconds


def read_weighted(parts: Any, what: str, noun: str) -> list[tuple[Scalar, Any]]:
    """Read (weight, thing) pairs whose weights are probabilities."""
    weights, things = read_pairs(parts, what, f"(weight, {noun})")
    probabilities = read_probabilities(weights, what, Reader(weights, things))
    return list(zip(probabilities, things, strict=True))


def read_list(given: Any, rule: str) -> list[Any]:
    """Return the entries of an iterable, or raise an error that states the rule."""
    if type(given) is not list and (
        not isinstance(given, Iterable)
        or isinstance(given, str | bytes | Mapping)
        or getattr(given, "ndim", 1) == 0
    ):
        raise ModelError(f"{rule}, not {quoted(given)}")
    return list(given)
