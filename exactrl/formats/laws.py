"""Distributions to and from `sympy.stats`, and to NumPy."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import sympy
from flint import fmpq
from numpy.typing import NDArray

from exactrl.distributions import (
    Distribution,
    Geometric,
    InfiniteLaw,
    Law,
    Normal,
    Pareto,
    Uniform,
    dirac,
)
from exactrl.distributions.finite import masses, require_distribution
from exactrl.distributions.infinite import terms_of
from exactrl.distributions.infinite.shapes import Gaussian, Ladder, PowerTail, Ramp
from exactrl.errors import LimitExceeded, ModelError, NoClosedForm, NumberError
from exactrl.numbers import (
    Formula,
    Scalar,
    ball,
    expression_of,
    is_constant,
    quoted,
    read_number,
    show,
)

_MOST_COMBINATIONS = 100_000
_FAMILIES: dict[str, Callable[..., Law]] = {
    "NormalDistribution": Normal,
    "UniformDistribution": Uniform,
    "ParetoDistribution": lambda scale, index: Pareto(index) * scale,
    "GeometricDistribution": Geometric,
}


def to_sympy_stats(law: Law, name: str = "Z") -> sympy.Expr:
    """Return a SymPy random variable with a finite, normal, uniform, Pareto or geometric law.

    SymPy takes variables with different names to be independent.

    Examples:
        >>> from sympy.stats import E
        >>> E(to_sympy_stats(Distribution({0: "1/4", 2: "3/4"})) ** 2)
        3
    """
    from sympy import stats

    if not isinstance(law, InfiniteLaw):
        require_distribution(law, "the law")
        assert isinstance(law, Distribution)
        return stats.FiniteRV(name, dict(law.items()))
    (shape, copies), *others = terms_of(law)
    shifts = [expression_of(x) for x in copies.atoms.values()]
    match shape, len(others), shifts:
        case Gaussian(), 0, [shift]:
            return stats.Normal(name, shift, expression_of(shape.deviation))
        case PowerTail(), 0, [shift]:
            standard = stats.Pareto(name, 1, expression_of(shape.index))
            return shift + expression_of(shape.scale) * standard
        case Ladder(), 0, [shift]:
            trials = stats.Geometric(name, expression_of(1 - shape.ratio))
            return shift + expression_of(shape.step) * (trials - 1)
        case Ramp(order=1), 0, [_, _]:
            return stats.Uniform(name, *law.support())
    raise NoClosedForm(f"sympy.stats has no named law for {law!r}")


def from_sympy_stats(variable: sympy.Expr) -> Any:
    """Return the law of an expression in SymPy's random variables.

    It may be any expression in finite variables, plus multiples of normal, uniform, Pareto and
    geometric ones.

    Examples:
        >>> from sympy import stats
        >>> from_sympy_stats(stats.Die("D", 3) ** 2)
        Distribution({1: 1/3, 4: 1/3, 9: 1/3})
        >>> from_sympy_stats(1 + 2 * stats.Normal("X", 0, 1))
        Normal(1, 2)
    """
    from sympy.stats.rv import is_random, random_symbols

    if not isinstance(variable, sympy.Expr):
        raise ModelError(f"{quoted(variable)} is not a number-valued expression of sympy.stats")
    # SymPy would compute the probabilities in floats, and hide what was meant.
    rest = variable.xreplace(
        {x: expression_of(read_number(x)) for x in variable.atoms(sympy.Float)}
    )
    symbols = sorted(set(random_symbols(rest)), key=str)
    names = [name for space in {x.pspace for x in symbols} for name in _names(space)]
    if len(set(names)) < len(names):
        raise ModelError(f"two different random variables in {quoted(variable)} have one name")
    law: Law = dirac(0)
    for x in symbols:
        distribution = getattr(x.pspace, "distribution", None)
        if any(map(is_random, getattr(distribution, "args", ()))):
            raise NoClosedForm(f"the parameters of {x} are themselves random")
        if not x.pspace.is_Finite:
            family = _FAMILIES.get(type(distribution).__name__)
            rest, multiple = sympy.expand_mul(rest).as_independent(x, as_Add=True)
            if family is None or is_random(factor := sympy.cancel(multiple / x)):
                raise NoClosedForm(
                    f"{quoted(variable)} is not a finite variable plus multiples of normal, "
                    "uniform, Pareto and geometric ones"
                )
            law += family(*distribution.args) * factor  # type: ignore[union-attr]
    return law + _finite_law(rest)


def _names(space: Any) -> Any:
    """A conditioned space has several. Asking a plain one for `symbols` lists all its values."""
    return [space.symbol] if hasattr(space, "symbol") else space.symbols


def _finite_law(variable: sympy.Expr) -> Any:
    """SymPy goes through every combination of values, so it gets independent terms apart."""
    from sympy.stats.rv import random_symbols

    groups: dict[frozenset[Any], sympy.Expr] = {}
    for term in sympy.Add.make_args(variable):
        spaces = frozenset(x.pspace for x in random_symbols(term))
        linked = [other for other in groups if other & spaces or other == spaces]
        groups[spaces.union(*linked)] = sympy.Add(term, *map(groups.pop, linked))
    return sum((_enumerated(*group) for group in groups.items()), dirac(0))


def _enumerated(spaces: frozenset[Any], variable: sympy.Expr) -> Distribution:
    from sympy.stats import density

    if (count := math.prod(map(_size, spaces))) > _MOST_COMBINATIONS:
        raise LimitExceeded(
            f"{quoted(variable)} has {count:,} combinations of values, and SymPy is given at most "
            f"{_MOST_COMBINATIONS:,}. Build the law from Distribution objects instead."
        )
    if len(spaces) > 1 and not all(hasattr(space, "distribution") for space in spaces):
        raise NoClosedForm(
            f"SymPy cannot combine a conditioned variable with others, as in {quoted(variable)}. "
            "Condition the whole expression instead."
        )
    return Distribution(dict(density(variable).dict)) if spaces else dirac(variable)


def _size(space: Any) -> int:
    distribution: Any = getattr(space, "distribution", None)
    if getattr(distribution, "is_symbolic", False):
        raise NoClosedForm(f"the number of values of {space.symbol} depends on a symbol")
    if hasattr(distribution, "high"):  # Listing the values of a large die would itself be slow.
        return int(distribution.high - distribution.low) + 1
    return len(space.domain.elements)


def to_numpy(law: Distribution) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the atoms in increasing order and their probabilities, rounded to doubles.

    Examples:
        >>> to_numpy(Distribution({2: "3/4", 0: "1/4"}))
        (array([0., 2.]), array([0.25, 0.75]))
    """
    given = require_distribution(law, "the law")
    for x in law.scalars():
        if not is_constant(x):
            raise NumberError(f"NumPy needs numbers, and {show(x)} has symbols; use .subs")
    atoms, weights = (np.array(list(map(_double, c.values()))) for c in masses.ordered(given))
    return atoms, weights


def _double(x: Scalar) -> float:
    near, bits = x, 128
    if isinstance(near, Formula):
        while near != 0 and (interval := ball(near.tree, bits)).rel_accuracy_bits() < 100:
            bits *= 2
        near = interval.mid().fmpq() if near != 0 else fmpq(0)
    try:
        return int(near.p) / int(near.q)
    except OverflowError:
        raise NumberError(f"{show(x)} is too large for a double") from None
