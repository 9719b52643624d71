"""Reading a distribution, and writing one so that it reads back."""

from collections.abc import Callable
from typing import Any

import exactrl as rl
from exactrl.numbers import (
    NONNEGATIVE,
    NOUGHT,
    ONE,
    Scalar,
    certainly,
    listed,
    quoted,
    read_number,
    reciprocal,
    total,
    vanishes,
)
from exactrl.numbers.text import syntax_tree
from proofs.exercises.answers.algebra import always
from proofs.exercises.answers.shapes import parts_of, sequence_of
from proofs.exercises.answers.symbols import Symbols
from proofs.exercises.marks import Unreadable, shown

# A number, and laws with their coefficients.
Combination = tuple[Scalar, list[tuple[Scalar, rl.Law]]]


def _short_normal(mean: Scalar, spread: Scalar) -> Any:
    if not vanishes(spread - 1):
        raise Unreadable(
            "it is ambiguous: in N(m, s), s may be the variance or the standard deviation; "
            "write Normal(mean, standard deviation)"
        )
    return rl.Normal(mean, spread)


_FAMILIES: dict[str, tuple[int, Callable[..., Any]]] = {
    "dirac": (1, rl.dirac),
    "bernoulli": (1, lambda p: rl.Distribution([(0, 1 - p), (1, p)])),
    "normal": (2, rl.Normal),
    "normalorvariance": (2, _short_normal),
    "uniform": (2, rl.Uniform),
    "pareto": (1, rl.Pareto),
    "par": (1, rl.Pareto),
    "geometric": (1, rl.Geometric),
}
_NAMES = {*_FAMILIES, "empirical"}


def read_law(answer: Any, symbols: Symbols) -> Any:
    """Read a law, a table or a list of atoms with probabilities, a mixture, or one number."""
    if isinstance(answer, rl.ReturnDistribution):
        return answer.distribution().mapped(symbols.adopted)
    if isinstance(answer, rl.Law):
        return _valid(answer.mapped(symbols.adopted), symbols)
    text = symbols.prepared(answer) if isinstance(answer, str) else None
    parts = parts_of(answer if text is None else text)
    if parts.head.lower() == "distribution" and len(parts.listed) == 1 and not parts.keyed:
        return read_law(parts.listed[0], symbols)
    if parts.head.lower() == "mixture" and len(parts.listed) == 1 and not parts.keyed:
        pairs = _pairs(sequence_of(parts.listed[0], "a mixture"), "(weight, distribution)")
        return _mixed([(symbols.finite(w), read_law(x, symbols)) for w, x in pairs], symbols)
    if parts.is_collection:
        pairs = [*parts.keyed, *_pairs(parts.listed, "(atom, probability)")]
        masses = [(symbols.finite(z), probability(p, symbols)) for z, p in pairs]
        return _valid(rl.Distribution(masses), symbols)
    if text is None:
        return rl.dirac(symbols.finite(answer))
    number, laws = _Sums(symbols).combination(syntax_tree(text))
    if not laws:
        return rl.dirac(number)
    (factor, law), *others = laws
    # In 2 U{0, 1}, the factor cannot be a weight. But 1/2 δ(4) is a mixture with a part missing.
    if not others and not (isinstance(law, rl.Distribution) and len(masses_of(law)) == 1):
        return law * factor + number
    if not vanishes(number):
        raise Unreadable("a number is added to a mixture; write a point mass as δ(z)")
    return _mixed(laws, symbols)


def probability(given: Any, symbols: Symbols) -> Scalar | float:
    """A float stays one, so that the library may forgive its rounding."""
    return given if isinstance(given, float) else symbols.finite(given)


def _pairs(entries: list[Any], form: str) -> list[Any]:
    pairs = [parts_of(entry) for entry in entries]
    for entry, pair in zip(entries, pairs, strict=True):
        if not pair.is_collection or len(pair.listed) != 2 or pair.keyed:
            raise Unreadable(
                f"{quoted(entry)} is not a pair {form}; for equal weights, write U{{0, 1}}"
            )
    return [pair.listed for pair in pairs]


def _mixed(parts: list[tuple[Scalar, rl.Law]], symbols: Symbols) -> Any:
    """A weight may be negative if like terms make up for it, as in δ(0) + ε(δ(1) - δ(0))."""
    if not all(certainly(weight, NONNEGATIVE) for weight, _ in parts):
        laws = dict.fromkeys(law for _, law in parts)
        parts = [(total([w for w, other in parts if other == law]), law) for law in laws]
        for weight, _ in parts:
            _require_probability(weight, symbols)
    return rl.mixture(parts)


def _valid(law: Any, symbols: Symbols) -> Any:
    for _, p in masses_of(law) if isinstance(law, rl.Distribution) else ():
        _require_probability(p, symbols)
    return law


def _require_probability(p: Scalar, symbols: Symbols) -> None:
    # The library would take the formula to confine the symbols, but here their ranges are given.
    if not always(symbols.adopted(p), NONNEGATIVE, symbols):
        raise Unreadable(f"the probability {shown(p)} can be negative")


class _Sums:
    """Reads sums and multiples of laws, and leaves each number in them to the library."""

    def __init__(self, symbols: Symbols) -> None:
        self._numbers = symbols.evaluation()

    def combination(self, node: Any) -> Combination:
        calls = (self._numbers.arguments(call)[0] for call in node.find_data("call"))
        if not any(name.lower() in _NAMES for name in calls):
            return self._numbers.value(node), []
        if node.data == "call":
            return NOUGHT, [(ONE, self._named(*self._numbers.arguments(node)))]
        if node.data not in ("add", "subtract", "negate", "multiply", "divide", "ambiguous"):
            raise Unreadable("distributions can only be weighted and added")
        first, *others = map(self.combination, node.children)
        match node.data, others:
            case "add", [second]:
                return first[0] + second[0], first[1] + second[1]
            case "subtract", [second]:
                return first[0] - second[0], first[1] + _product((-ONE, []), second)[1]
            case "negate", []:
                return _product((-ONE, []), first)
            case "multiply", [second]:
                return _product(first, second)
            case "divide", [(divisor, [])]:
                return _product((reciprocal(divisor), []), first)
            case "ambiguous", [(divisor, []), (_, [_, *_]) as law]:
                # In 1/2 δ(0), the law cannot be part of the divisor.
                return _product(_product((reciprocal(divisor), []), first), law)
        raise Unreadable("it is ambiguous, or divides by a distribution; add brackets")

    def _named(self, name: str, nodes: list[Any]) -> Any:
        if name.lower() == "empirical":
            if len(nodes) == 1 and nodes[0].data == "list":
                nodes = self._numbers.entries(nodes[0].children[0])
            return rl.empirical([self._numbers.value(node) for node in nodes])
        if name.lower() not in _FAMILIES:
            raise Unreadable(f"{name} does not take a distribution")
        count, family = _FAMILIES[name.lower()]
        if len(nodes) != count:
            raise Unreadable(f"this distribution takes {count} in brackets, not {len(nodes)}")
        return family(*map(self._numbers.value, nodes))


def _product(a: Combination, b: Combination) -> Combination:
    if a[1] and b[1]:
        raise Unreadable("two distributions cannot be multiplied")
    (factor, _), (number, laws) = (b, a) if a[1] else (a, b)
    return factor * number, [(factor * weight, law) for weight, law in laws]


def masses_of(law: rl.Distribution) -> list[tuple[Scalar, Scalar]]:
    atoms, weights = (column.values() for column in law.masses)
    return list(zip(atoms, weights, strict=True))


def shown_law(law: rl.Law) -> str:
    if not isinstance(law, rl.Distribution):
        return repr(law)

    def term(mass: tuple[Scalar, Scalar]) -> str:
        weight = "" if vanishes(mass[1] - 1) else shown(mass[1])
        return f"{f'({weight})' if ' ' in weight else weight} δ({shown(mass[0])})".strip()

    ordered = [(read_number(z), read_number(p)) for z, p in law.items()]
    return listed(ordered, term, "atoms", separator=" + ")
