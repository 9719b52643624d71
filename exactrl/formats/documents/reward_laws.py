"""A random reward in TOML and JSON: a table that names its law."""

from collections.abc import Callable, Sequence
from typing import Any

from exactrl.distributions import (
    Distribution,
    Geometric,
    InfiniteLaw,
    Normal,
    Pareto,
    PiecewisePolynomial,
    Uniform,
)
from exactrl.distributions.infinite import terms_of
from exactrl.distributions.infinite.parts import Named, Spline, ramp_free_parts, ramp_parts
from exactrl.distributions.mixtures import mixture
from exactrl.errors import ModelError, Undecided
from exactrl.formats.documents.tables import require_keys, require_rows
from exactrl.numbers import NumberLike, Scalar, quoted, vanishes

_FAMILIES: dict[str, tuple[Callable[..., Any], tuple[str, ...]]] = {
    "normal": (Normal, ("mean", "deviation")),
    "uniform": (Uniform, ("low", "high")),
    "pareto": (Pareto, ("alpha",)),
    "geometric": (Geometric, ("p",)),
}
_LISTS = {"finite": "atoms", "piecewise": "pieces", "mixture": "parts"}


def read_law(
    given: Any,
    number: Callable[[Any], Scalar],
    probabilities: Callable[[Sequence[Any]], Sequence[NumberLike]],
) -> Any:
    """Read a number or a law."""
    if not isinstance(given, dict):
        return number(given)
    kind = given.get("law")
    if not isinstance(kind, str) or kind not in (*_LISTS, *_FAMILIES):
        kinds = ", ".join([*_LISTS, *_FAMILIES])
        raise ModelError(f"a random reward has law = one of {kinds}, unlike {quoted(given)}")
    keys = _FAMILIES[kind][1] if kind in _FAMILIES else (_LISTS[kind],)
    require_keys(given, ["law", *keys], ["shift", "scale"])
    law: Any
    if kind == "finite":
        rows = require_rows(given["atoms"], "value", "probability")
        atoms = [number(row[0]) for row in rows]
        law = Distribution(zip(atoms, probabilities([row[1] for row in rows]), strict=True))
    elif kind == "mixture":
        rows = require_rows(given["parts"], "probability", "law")
        parts = [read_law(row[1], number, probabilities) for row in rows]
        law = mixture(zip(probabilities([row[0] for row in rows]), parts, strict=True))
    elif kind == "piecewise":
        rows = require_rows(given["pieces"], "low", "high", "coefficients")
        law = PiecewisePolynomial(
            (number(low), number(high), list(map(number, f)) if isinstance(f, list) else f)
            for low, high, f in rows
        )
    else:
        law = _FAMILIES[kind][0](*(number(given[key]) for key in keys))
    if "scale" in given:
        law *= number(given["scale"])
    return law + number(given["shift"]) if "shift" in given else law


def law_table(law: InfiniteLaw, number: Callable[[Scalar], Any]) -> Any:
    def table(part: Scalar | Named | Spline) -> Any:
        if isinstance(part, Spline):
            pieces = [[number(a), number(b), list(map(number, f))] for a, b, f in part.pieces]
            return {"law": "piecewise", "pieces": pieces}
        if not isinstance(part, Named):
            return number(part)
        kind = part.family.lower()
        numbers = dict(zip(_FAMILIES[kind][1], part.parameters, strict=True))
        moves = (("shift", part.shift, 0), ("scale", part.scale, 1))
        numbers |= {key: x for key, x, plain in moves if not vanishes(x - plain)}
        return {"law": kind} | {key: number(x) for key, x in numbers.items()}

    parts = ramp_free_parts(terms_of(law))
    try:
        parts += list(ramp_parts(terms_of(law), parts))
    except Undecided:
        raise ModelError(f"the pieces of the reward {law!r} are in no known order") from None
    if len(parts) == 1:
        return table(parts[0][1])
    return {"law": "mixture", "parts": [[number(weight), table(part)] for weight, part in parts]}
