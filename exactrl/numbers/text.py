"""The one grammar for numbers and formulas. Text is parsed, and never run."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any

import sympy
from flint import fmpq, fmpz

from exactrl.errors import NumberError
from exactrl.numbers import functions
from exactrl.numbers.display import quoted
from exactrl.numbers.formula import Formula, Scalar, absorb, generator, is_constant, reciprocal
from exactrl.size_limits import require_within

MOST_CHARACTERS = 100_000
MOST_NESTING = 50

_GRAMMAR = r"""
?sum: product | sum "+" product -> add | sum "-" product -> subtract
?product: joined | product "*" joined -> multiply | product "/" signed -> divide
        | product "/" signed tight+ -> ambiguous
?joined: signed | joined tight -> multiply
?signed: power | "-" signed -> negate | "+" signed
?power: atom | atom "^" signed -> power
?tight: unit | unit "^" signed -> power
?atom: NUMBER -> number | unit
?unit: NAME -> name | "(" sum ")" | FUNCTION sum ("," sum)* ")" -> call | "√" atom -> root
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?/
FUNCTION.2: /[A-Za-z][A-Za-z0-9_]+\s*\(/
NAME: /[A-Za-z][A-Za-z0-9_]*|[α-ωΓ-Ω](_?[0-9]+)?/
%ignore /\s+/
"""
_SPELLINGS = str.maketrans("−–×·⋅∗÷", "--****/")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθκλμνξπρστφχψω"
}
_NOT_NUMBERS = {"nan", "inf", "infinity", "oo", "none", "null", "true", "false"}
_PLAIN_FRACTION = re.compile(r"(-?[0-9]+)(?:/(0*[1-9][0-9]*))?")

_FUNCTIONS: dict[str, Callable[[Scalar], Scalar]] = {
    "sqrt": lambda x: functions.power(x, fmpq(1, 2)),
    "exp": functions.exp,
    "log": functions.log,
    "ln": functions.log,
    "abs": functions.magnitude,
}
_EXTREMA: dict[str, Callable[[list[Scalar]], Scalar]] = {
    "max": functions.maximum,
    "min": functions.minimum,
}

Symbols = Callable[[str], sympy.Symbol]


def parse(text: str, symbol: Symbols) -> Scalar:
    """Return the number that `text` spells. `symbol` gives the symbol for each name."""
    if len(text) > MOST_CHARACTERS:
        raise NumberError(f"a number may have {MOST_CHARACTERS:,} characters, not {len(text):,}")
    # The commonest sentence of the grammar is not worth building the parser for.
    if plain := _PLAIN_FRACTION.fullmatch(text):
        return fmpq(fmpz(plain[1]), fmpz(plain[2] or "1"))
    try:
        return _Evaluation(symbol).value(_syntax_tree(text))
    except RecursionError:
        raise NumberError(f"cannot read {quoted(text)}: it is nested too deeply") from None
    except NumberError as error:
        raise error.at(f"cannot read {quoted(text)}") from None


@cache
def _parser() -> Any:
    from lark import Lark

    return Lark(_GRAMMAR, start="sum", parser="lalr")


@lru_cache(maxsize=1024)
def _syntax_tree(text: str) -> Any:
    from lark import UnexpectedInput

    plain = text.replace("**", "^").translate(_SPELLINGS)
    plain = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda run: f"^({run[0].translate(_SUPERSCRIPTS)})", plain)
    if re.search(r"(?<![\w.])0[xXbBoO][0-9a-fA-F]", plain):
        raise NumberError("numbers are written in base ten")
    # A Greek name before a bracket multiplies it: gamma(1 - gamma).
    for letter, name in _GREEK.items():
        plain = re.sub(rf"(?<![A-Za-z_]){name}(?=\s*\()", letter, plain)
    if max(accumulate((c == "(") - (c == ")") for c in plain), default=0) > MOST_NESTING:
        raise NumberError(f"brackets may be nested {MOST_NESTING} deep")
    try:
        return _parser().parse(plain)
    except UnexpectedInput as error:
        found = str(getattr(error, "token", None) or getattr(error, "char", ""))
        if found == ",":
            raise NumberError("write decimals with a point, and no comma in a number") from None
        cause = f"{quoted(found)} is not expected there" if found else "it ends too soon"
        raise NumberError(cause) from None


_CHAINED: dict[str, Callable[[Scalar, Scalar], Scalar]] = {
    "add": lambda a, b: a + b,
    "subtract": lambda a, b: a - b,
    "multiply": lambda a, b: a * b,
    "divide": lambda a, b: a * reciprocal(b),
}


class _Evaluation:
    """Short text can ask for huge results, so the sizes of all its steps share one budget."""

    def __init__(self, symbol: Symbols) -> None:
        self._symbol = symbol
        self._terms = self._bits = 0

    def value(self, node: Any) -> Scalar:
        # A long sum is a deep tree, so its left spine is walked without recursion.
        pending = []
        while node.data in _CHAINED:
            pending.append(node)
            node = node.children[0]
        result = self._operand(node)
        self._spend(0, _size(result)[2])
        for step in reversed(pending):
            right = self.value(step.children[1])
            (top, bottom, bits), (other_top, other_bottom, other_bits) = map(_size, (result, right))
            if step.data in ("add", "subtract"):
                terms = top * other_bottom + other_top * bottom + bottom * other_bottom
            else:
                terms = max(top, bottom) * max(other_top, other_bottom)
            self._spend(terms, bits + other_bits)
            result = _CHAINED[step.data](result, right)
        return result

    def _spend(self, terms: int, bits: int) -> None:
        self._terms += terms
        self._bits += bits
        require_within("terms", self._terms, "a formula in text")
        require_within("digits", self._bits * 3 // 10, "a formula in text")

    def _operand(self, node: Any) -> Scalar:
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
                return _moderate(functions.power(self.value(first), self.value(others[0])))
            case "call":
                return _moderate(_call(first[:-1].strip(), [self.value(x) for x in others]))
        raise NumberError("a/b c may mean (a/b)*c or a/(b*c); add brackets or a *")


def _decimal(token: str) -> Scalar:
    mantissa, _, exponent = token.lower().partition("e")
    whole, _, decimals = mantissa.partition(".")
    shift = fmpq(fmpz(exponent.lstrip("+") or "0") - len(decimals))
    return fmpq(fmpz(whole + decimals)) * functions.power(fmpq(10), shift)


def _named(name: str, symbol: Symbols) -> Scalar:
    if name.lower() in _NOT_NUMBERS:
        raise NumberError(f"{name} is not a finite number")
    if name.lower() in _FUNCTIONS | _EXTREMA:
        raise NumberError(f"{name} needs brackets, as in {name}(x)")
    found = symbol(name)
    return generator(found) if found.is_Symbol else absorb(found)


def spellings(name: str) -> set[str]:
    """Return the names that mean the same symbol: a Greek letter and its English name."""
    return {name}.union(*(pair for pair in _GREEK.items() if name in pair))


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
        functions.require_moderate(x, "a number in text")
    return x


def _size(x: Scalar) -> tuple[int, int, int]:
    """Return the terms above and below the line, and the bits of a coefficient."""
    if isinstance(x, Formula):
        return len(x.numerator), len(x.denominator), x.numerator.leading_coefficient().height_bits()
    return 1, 1, x.height_bits()
