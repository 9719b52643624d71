"""A sum of shapes, written as the calls that would make it."""

from exactrl.distributions.infinite.parts import Named, Spline, ramp_free_parts, ramp_parts
from exactrl.distributions.infinite.polynomials import Polynomial
from exactrl.distributions.infinite.shapes import Ramp
from exactrl.distributions.infinite.terms import Terms, each_copy
from exactrl.errors import Undecided
from exactrl.numbers import NEGATIVE, Scalar, certainly, listed, show, total, vanishes


def described(terms: Terms) -> str:
    parts: list[tuple[Scalar, Scalar | Named | Spline | str]] = []
    parts += (others := ramp_free_parts(terms))
    try:
        parts += list(ramp_parts(terms, others))
    except Undecided:
        knots = [shift for shape, shift, _ in each_copy(terms, Ramp) if shape.order]
        text = f"<a piecewise polynomial with knots at {listed(knots, show, 'knots')}>"
        parts.append((1 - total([weight for weight, _ in others]), text))
    if len(parts) == 1:
        return _text(parts[0][1])
    return f"mixture([{listed(parts, lambda p: f'({show(p[0])}, {_text(p[1])})', 'parts')}])"


def _text(part: Scalar | Named | Spline | str) -> str:
    if isinstance(part, Spline):
        return f"PiecewisePolynomial([{listed(part.pieces, _piece, 'pieces')}])"
    if isinstance(part, Named):
        name = f"{part.family}({', '.join(map(show, part.parameters))})"
        return _moved(name, part.shift, part.scale)
    return part if isinstance(part, str) else show(part)


def _moved(name: str, shift: Scalar, scale: Scalar) -> str:
    is_negative = certainly(scale, NEGATIVE)
    if not vanishes((size := -scale if is_negative else scale) - 1):
        factor = show(size)
        name = f"({factor})*{name}" if " " in factor else f"{factor}*{name}"
    if vanishes(shift):
        return f"-{name}" if is_negative else name
    return f"{show(shift)} {'-' if is_negative else '+'} {name}"


def _piece(piece: tuple[Scalar, Scalar, Polynomial]) -> str:
    low, high, density = piece
    return f"({show(low)}, {show(high)}, [{listed(density, show, 'coefficients')}])"
