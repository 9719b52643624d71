"""Working out the number that a syntax tree stands for."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import sympy
from flint import fmpq, fmpz

from exactrl.errors import NumberError
from exactrl.numbers.algebra import powers
from exactrl.numbers.algebra.extrema import magnitude, maximum, minimum
from exactrl.numbers.algebra.formula import Formula, Scalar, absorb, generator, reciprocal, total
from exactrl.numbers.algebra.whole_parts import require_moderate
from exactrl.numbers.memory import FORGETTERS
from exactrl.numbers.outputs.display import quoted
from exactrl.numbers.signs.deciding import is_constant
from exactrl.numbers.text.grammar import syntax_tree
from exactrl.size_limits import require_within

MOST_CHARACTERS = 100_000

_SHORT_BITS = 64
_TEN = fmpz(10)
_NOT_NUMBERS = {"nan", "inf", "infinity", "oo", "none", "null", "true", "false"}
_PLAIN_RATIONAL = re.compile(r"(-?[0-9]+)(?:/(0*[1-9][0-9]*)|(?:\.[0-9]+)?(?:e-?[0-9]{1,3})?)")

_FUNCTIONS: dict[str, Callable[[Scalar], Scalar]] = {
    "sqrt": lambda x: powers.power(x, fmpq(1, 2)),
    "exp": powers.exp,
    "log": powers.log,
    "ln": powers.log,
    "abs": magnitude,
}
_EXTREMA: dict[str, Callable[[list[Scalar]], Scalar]] = {
    "max": maximum,
    "min": minimum,
}

Symbols = Callable[[str], sympy.Expr]


@lru_cache(maxsize=1024)
def plain_rational(text: str) -> fmpq | None:
    """Read the commonest sentences of the grammar, such as -1/3 or 1e-6, without the parser."""
    if len(text) > MOST_CHARACTERS or not (found := _PLAIN_RATIONAL.fullmatch(text)):
        return None
    return fmpq(fmpz(found[1]), fmpz(found[2])) if found[2] else _decimal(text)


FORGETTERS.append(plain_rational.cache_clear)


def parse(text: str, symbol: Symbols) -> Scalar:
    """Return the number that `text` spells. `symbol` gives the symbol for each name."""
    if len(text) > MOST_CHARACTERS:
        raise NumberError(f"a number may have {MOST_CHARACTERS:,} characters, not {len(text):,}")
    if (plain := plain_rational(text)) is not None:
        return plain
    try:
        return Evaluation(symbol).value(syntax_tree(text))
    except RecursionError:
        raise NumberError(f"cannot read {quoted(text)}: it is nested too deeply") from None
    except NumberError as error:
        raise error.at(f"cannot read {quoted(text)}") from None


_SUMS = ("add", "subtract")
_CHAINED: dict[str, Callable[[Scalar, Scalar], Scalar]] = {
    "add": lambda a, b: a + b,
    "subtract": lambda a, b: a - b,
    "multiply": lambda a, b: a * b,
    "divide": lambda a, b: a * reciprocal(b),
}


class Evaluation:
    """Short text can ask for huge results, so the sizes of all its steps share one budget."""

    def __init__(self, symbol: Symbols) -> None:
        self._symbol = symbol
        self._terms = self._bits = 0

    def arguments(self, call: Any) -> tuple[str, list[Any]]:
        """Return the name in a call, and the trees of its arguments."""
        name, entries = call.children
        return name[:-1].strip(), self.entries(entries)

    def entries(self, node: Any) -> list[Any]:
        """Return the trees between the commas."""
        for entry in node.children:
            if len(entry.children) > 1:
                raise NumberError(f"{quoted(str(entry.children[1]))} is not expected there")
        return [entry.children[0].children[0] for entry in node.children]

    def call(self, name: str, arguments: list[Any]) -> Scalar:
        return _call(name, [self.value(x) for x in arguments])

    def power(self, base: Scalar, exponent: Scalar) -> Scalar:
        return powers.power(base, exponent)

    def value(self, node: Any) -> Scalar:
        # A long sum is a deep tree, so its left spine is walked without recursion.
        pending = []
        while node.data in _CHAINED:
            pending.append(node)
            node = node.children[0]
        result = self.operand(node)
        self._spend(0, _size(result)[2])
        summands: list[Scalar] = []
        for step in reversed(pending):
            right = self.value(step.children[1])
            if step.data in _SUMS and _is_a_plain_polynomial(right):
                # These are added all at once, or each would move the sum into a larger ring.
                self._spend(_size(right)[0], _SHORT_BITS)
                summands.append(right if step.data == "add" else -right)
            else:
                result, summands = self._step(step.data, self._sum(result, summands), right), []
        return self._sum(result, summands)

    def _sum(self, first: Scalar, others: list[Scalar]) -> Scalar:
        return self._step("add", first, total(others)) if others else first

    def _step(self, operation: str, left: Scalar, right: Scalar) -> Scalar:
        (top, bottom, bits), (other_top, other_bottom, other_bits) = _size(left), _size(right)
        if operation in _SUMS:
            terms = top * other_bottom + other_top * bottom + bottom * other_bottom
        else:
            terms = max(top, bottom) * max(other_top, other_bottom)
        self._spend(terms, bits + other_bits)
        return _CHAINED[operation](left, right)

    def _spend(self, terms: int, bits: int) -> None:
        self._terms += terms
        self._bits += bits
        require_within("terms", self._terms, "a formula in text")
        require_within("digits", self._bits * 3 // 10, "a formula in text")

    def operand(self, node: Any) -> Scalar:
        first, *others = node.children
        match node.data:
            case "number":
                return _decimal(str(first))
            case "name":
                return _named(str(first), self._symbol)
            case "negate":
                return -self.value(first)
            case "root":
                return _FUNCTIONS["sqrt"](self.value(first))
            case "power":
                return _moderate(self.power(self.value(first), self.value(others[0])))
            case "call":
                return _moderate(self.call(*self.arguments(node)))
            case "magnitude":
                return magnitude(self.value(first))
            case "set" if len(first.children) == 1:
                return self.value(*self.entries(first))  # LaTeX groups with braces.
            case "ambiguous":
                raise NumberError(
                    "it is ambiguous: a/b c may mean (a/b)*c or a/(b*c); add brackets or a *"
                )
        raise NumberError(f"it has a {node.data} in the place of a number")


def _decimal(token: str) -> fmpq:
    mantissa, _, exponent = token.lower().partition("e")
    whole, _, decimals = mantissa.partition(".")
    digits, places = fmpz(whole + decimals), len(decimals)
    if exponent:
        places -= int(fmpz(exponent.lstrip("+")))
        require_within("digits", abs(places), "a power")
    return fmpq(digits, _TEN**places) if places >= 0 else fmpq(digits * _TEN**-places)


def _named(name: str, symbol: Symbols) -> Scalar:
    if name.lower() in _NOT_NUMBERS:
        raise NumberError(f"{name} is not a finite number")
    if name.lower() in _FUNCTIONS | _EXTREMA:
        raise NumberError(f"{name} needs brackets, as in {name}(x)")
    found = symbol(name)
    return generator(found) if found.is_Symbol else absorb(found)


def _call(name: str, arguments: list[Scalar]) -> Scalar:
    if name.lower() in _EXTREMA:
        return _EXTREMA[name.lower()](arguments)
    if name.lower() not in _FUNCTIONS:
        known = ", ".join(_FUNCTIONS | _EXTREMA)
        raise NumberError(f"{name} is not one of the functions {known}; a product needs a *")
    if len(arguments) != 1:
        raise NumberError(f"{name} takes one argument, not {len(arguments)}")
    return _FUNCTIONS[name.lower()](arguments[0])


def _moderate(x: Scalar) -> Scalar:
    if isinstance(x, Formula) and is_constant(x):
        require_moderate(x, "a number in text")
    return x


def _is_a_plain_polynomial(x: Scalar) -> bool:
    return isinstance(x, Formula) and x.denominator.is_one() and _size(x)[2] <= _SHORT_BITS


def _size(x: Scalar) -> tuple[int, int, int]:
    """Return the terms above and below the line, and the bits of a coefficient."""
    if isinstance(x, Formula):
        return len(x.numerator), len(x.denominator), x.numerator.leading_coefficient().height_bits()
    return 1, 1, x.height_bits()
