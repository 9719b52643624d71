"""What using a symbol as a probability, a discount or an exponent says about it."""

from collections.abc import Iterable

from exactrl.errors import NumberError
from exactrl.numbers.algebra.formula import Formula, Scalar
from exactrl.numbers.algebra.ranges import Range
from exactrl.numbers.algebra.rings import Role
from exactrl.numbers.algebra.roles import with_roles
from exactrl.numbers.inputs.expressions import Values, from_sympy
from exactrl.numbers.outputs.display import brief
from exactrl.numbers.signs.comparisons import NONNEGATIVE, POSITIVE, RELATIONS, Signs
from exactrl.numbers.signs.deciding import certainly, permitted
from exactrl.numbers.signs.observers import current_observer, trusts_symbols
from exactrl.numbers.signs.polynomials import in_one_variable


def roles_for(x: Scalar, is_strict: bool, use: str) -> list[Role]:
    """Return the role that x is positive, or not negative, unless that is known anyway."""
    signs: Signs = POSITIVE if is_strict else NONNEGATIVE
    if not isinstance(x, Formula) or not x.symbols or not trusts_symbols() or certainly(x, signs):
        return []
    role = Role(x.expression, signs, use, _half_line(x.trimmed, not is_strict))
    # A formula keeps its roles for good, so it must not get one that only this case needs.
    observer = current_observer()
    return [role] if observer is None or observer.assume(role) else []


def _half_line(x: Formula, is_closed: bool) -> Range | None:
    is_linear = x.ring.only_symbols and x.denominator.is_one() and x.numerator.degrees() == (1,)
    if not is_linear:
        return None
    offset, slope = in_one_variable(x.numerator, 0).coeffs()
    end = -offset / slope
    return Range(end, None, is_closed) if slope > 0 else Range(None, end, False, is_closed)


def in_role(x: Scalar, margin: Scalar, use: str, is_strict: bool = False) -> Scalar:
    """Return x, which now knows that `margin` is positive, or not negative."""
    return with_roles(x, roles_for(margin, is_strict, use))


def roles_after(roles: Iterable[Role], values: Values) -> list[Role]:
    """Return what the roles require of the symbols that are left, or refuse the values."""
    left = []
    for expression, signs, use, _ in roles:
        if not expression.free_symbols.isdisjoint(values):
            margin = from_sympy(expression, values)
            if not permitted(margin, signs):
                rule = f"{brief(expression)} {RELATIONS[signs]} 0"
                raise NumberError(f"these values break {rule}, which {use} requires")
            left += roles_for(margin, signs == POSITIVE, use)
    return left
