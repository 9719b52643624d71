"""Limits of sequences of laws and of numbers, as an index tends to infinity."""

from collections.abc import Callable, Mapping
from typing import Any

import sympy

from exactrl.distributions import Distribution, Masses
from exactrl.distributions.finite import require_distribution
from exactrl.distributions.finite.masses import merged
from exactrl.errors import ExactRLError, ModelError, NoClosedForm, NumberError, Undecided, Undefined
from exactrl.metrics import ProbabilityMetric
from exactrl.numbers import (
    NEGATIVE,
    ZERO,
    Column,
    Formula,
    NumberLike,
    Result,
    Scalar,
    Table,
    by_cases,
    certainly,
    expression_of,
    holds,
    publish,
    quoted,
    read_extended,
    read_number,
    require_function,
    show,
    total,
    vanishes,
)
from exactrl.numbers.algebra.ranges import symbol_range
from exactrl.stochastic.tails import Tail, along_tails


def _read_index(index: NumberLike, *context: object) -> sympy.Symbol:
    symbol = expression_of(read_number(index, "the index", *context))
    if not symbol.is_Symbol:
        raise NumberError(f"the index must be a symbol, not {quoted(index)}")
    if (span := symbol_range(symbol)).high is not None:
        raise NumberError(f"the index {symbol} lies in {span}, so it cannot tend to infinity")
    return symbol


def weak_limit(law: Any, index: NumberLike) -> Any:
    """Return the weak limit of a finite law as the whole number `index` tends to infinity.

    Laws by state give limits by state. If mass escapes, or there is no limit, raise `Undefined`.

    References:
        Bellemare, Dabney and Rowland, Distributional Reinforcement Learning, definition 4.31.

    Examples:
        >>> weak_limit(Distribution({0: "1 - 1/k", "k": "1/k"}), "k")
        Distribution({0: 1})
    """
    k = _read_index(index, law)
    return _in_each_case(lambda: _weak_limits(law, k))


def _in_each_case(compute: Callable[[], Any]) -> Any:
    # The arguments stay hidden, or the cases would have to suit roles such as gamma^k <= 1.
    return by_cases(compute)()


def _weak_limits(law: Any, k: sympy.Symbol) -> Any:
    if not isinstance(law, Mapping):
        return _weak_limit(law, k)
    limits = []
    for key, entry in law.items():
        try:
            limits.append(_weak_limit(entry, k))
        except ExactRLError as error:
            raise error.at(f"the entry for {quoted(key)}") from None
    return Table({key: place for place, key in enumerate(law)}, limits)


def _weak_limit(law: Any, k: sympy.Symbol) -> Distribution:
    masses = require_distribution(law, "a term of the sequence")
    first, *other = along_tails(k, lambda tail: Distribution.of(_limit_masses(masses, tail)))
    if other and _differ(first, other[0], k):
        raise Undefined(
            f"there is no weak limit: the laws tend to {first!r} along even {k}, "
            f"and to {other[0]!r} along odd {k}"
        )
    return first


def _differ(first: Any, second: Any, k: sympy.Symbol) -> bool:
    # Only under an observer does `==` ask about the values of the other symbols.
    return not all(along_tails(k, lambda _: first == second))


def _limit_masses(law: Masses, tail: Tail) -> Masses:
    atoms, weights, escaped = [], [], []
    for x, p in zip(law.atoms.values(), law.weights.values(), strict=True):
        weight = tail.limit(p)
        if isinstance(weight, float) or certainly(weight, NEGATIVE) or _is_negative(p, tail):
            raise ModelError(f"{show(p)} is not a probability for large {tail.index}")
        if vanishes(weight):
            continue
        if isinstance(atom := tail.limit(x), float):
            escaped.append((x, weight))
        else:
            atoms.append(atom)
            weights.append(weight)
    if not holds(lost := total([weight for _, weight in escaped]), ZERO):
        raise Undefined(
            f"there is no weak limit: mass {show(lost)} escapes to infinity as {tail.index} "
            f"grows, as at the atom {show(escaped[0][0])}"
        )
    return merged(Column.of(atoms), Column.of(weights))


def _is_negative(p: Scalar, tail: Tail) -> bool:
    """Check a probability. As everywhere, one whose sign cannot be found is trusted."""
    try:
        return isinstance(p, Formula) and p.symbols == {tail.index} and tail.sign(p) < 0
    except Undecided:
        return False


def _is_function(value: object) -> bool:
    return callable(value) and not isinstance(value, sympy.Expr)


def _evaluated(sequence: Any, k: sympy.Symbol) -> Scalar | float:
    if _is_function(sequence):
        require_function(sequence, "the sequence")
        sequence = sequence()
    return read_extended(sequence, "the sequence", k)


def limit_of(sequence: NumberLike | Callable[[], NumberLike], index: NumberLike) -> Result:
    """Return the limit, which may be infinite, as the whole number `index` tends to infinity.

    The sequence is a formula, or a function of no arguments that is run as by `eventually`.

    Examples:
        >>> limit_of("(1 + 1/k)^k", "k"), limit_of("sqrt(k^2 + k) - k", "k")
        (E, 1/2)
    """
    k = _read_index(index, sequence)
    return _in_each_case(lambda: _limit(sequence, k))


def _limit(sequence: Any, k: sympy.Symbol) -> Result:
    def limit(tail: Tail) -> Scalar | float:
        x = _evaluated(sequence, k)
        return x if isinstance(x, float) else tail.limit(x)

    first, *other = along_tails(k, limit)
    if other and _numbers_differ(first, other[0], k):
        raise Undefined(
            f"there is no limit: the terms tend to {show(first)} along even {k}, "
            f"and to {show(other[0])} along odd {k}"
        )
    return publish(first)


def _numbers_differ(first: Scalar | float, second: Scalar | float, k: sympy.Symbol) -> bool:
    if isinstance(first, float) or isinstance(second, float):
        return type(first) is not type(second) or first != second
    return _differ(first, second, k)


def eventually(function: Callable[[], NumberLike], index: NumberLike) -> Result:
    """Return the formula that a function of no arguments gives for all large `index`.

    Each comparison that involves the index is answered as it comes out in the end.

    Examples:
        >>> from exactrl import dirac, kolmogorov
        >>> law = Distribution({0: "1 - 1/k", "k": "1/k"})
        >>> eventually(lambda: kolmogorov(law, dirac(0)), "k")
        1/k
    """
    k = _read_index(index)
    if not _is_function(function):
        raise ModelError(f"eventually needs a function of no arguments, not {quoted(function)}")
    return _in_each_case(lambda: _eventual(function, k))


def _eventual(function: Callable[[], NumberLike], k: sympy.Symbol) -> Result:
    first, *other = along_tails(k, lambda tail: tail.result(_evaluated(function, k)))
    if other and _numbers_differ(first, other[0], k):
        raise NoClosedForm(
            f"no one formula was found: it is {show(first)} for large even {k}, "
            f"and {show(other[0])} for large odd {k}"
        )
    return publish(first)


def distance_limit(
    metric: ProbabilityMetric, law: Any, index: NumberLike, other: Any = None
) -> Result:
    """Return the limit of metric(law, other). By default the other is the weak limit.

    Examples:
        >>> from exactrl import cramer, wasserstein
        >>> law = Distribution({0: "1 - 1/k", "k": "1/k"})
        >>> [distance_limit(d, law, "k") for d in (cramer, wasserstein(1), wasserstein(2))]
        [0, 1, oo]
    """
    if not isinstance(metric, ProbabilityMetric):
        raise ModelError(f"the first argument must be a probability metric, not {quoted(metric)}")
    k = _read_index(index, law, other)

    def limit() -> Result:
        target = _weak_limits(law, k) if other is None else other
        return _limit(lambda: metric(law, target), k)

    return _in_each_case(limit)
