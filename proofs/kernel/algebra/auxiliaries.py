"""Variables that stand for what is not a polynomial, and the facts that come with each."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

import sympy
from flint import fmpq

from exactrl.numbers import (
    NONNEGATIVE,
    ONE,
    POSITIVE,
    ZERO,
    Exact,
    Scalar,
    Signs,
    absorb,
    exp,
    largest,
    log,
    power,
)
from proofs.kernel.algebra.polynomials import Polynomial, constant, variable
from proofs.kernel.axioms import NoRule

Condition = tuple[Polynomial, Signs]


class Function(NamedTuple):
    """`arity` is None where any number of arguments from one will do."""

    evaluate: Callable[..., Scalar]
    arity: int | None

    def takes(self, count: int) -> bool:
        return count > 0 if self.arity is None else count == self.arity


FUNCTIONS = {
    "max": Function(lambda *values: largest(values), None),
    "root": Function(lambda x, index: power(x, ONE / index), 2),
    "power": Function(power, 2),
    "exp": Function(exp, 1),
    "log": Function(log, 1),
    "pi": Function(lambda: absorb(sympy.pi), 0),
}
_SCALE = 2**64
_HIGHEST_ROOT = _HIGHEST_EXPONENT = 10_000


def applied(function: str, arguments: list[Scalar]) -> Scalar:
    return FUNCTIONS[function].evaluate(*arguments)


def scaled(x: Scalar) -> int:
    """Return a constant to 64 binary places, rounded down, as a whole number."""
    return int((x * _SCALE).floor() if isinstance(x, fmpq) else Exact(x * _SCALE).__floor__())


class Definition(NamedTuple):
    """A function of some quotients, each a numerator and a denominator."""

    function: str
    arguments: tuple[tuple[Polynomial, Polynomial], ...]

    def at(self, point: Mapping[str, Scalar]) -> Scalar:
        return applied(self.function, [n.at(point) / d.at(point) for n, d in self.arguments])

    def requirements(self) -> list[Condition]:
        """Return the conditions under which the value is a real number."""
        needs = [(d, POSITIVE) for _, d in self.arguments]
        if self.function in ("root", "power", "log"):
            needs.append(
                (self.arguments[0][0], NONNEGATIVE if self.function == "root" else POSITIVE)
            )
        return needs

    def gaps(self, name: str) -> list[Polynomial]:
        """Return how far the variable lies above each argument, times its denominator."""
        return [variable(name) * d - n for n, d in self.arguments]

    def _is_moderate_constant(self) -> bool:
        """Return whether the value has no variables, and is short enough to write down."""
        if any(part.variables for pair in self.arguments for part in pair):
            return False
        exponents = self.arguments[-1:] if self.function in ("exp", "power") else ()
        return all(abs(n.at({}) / d.at({})) <= _HIGHEST_EXPONENT for n, d in exponents)

    def facts(self, name: str) -> list[Condition]:
        """Return what is known of a variable with this value, given the requirements."""
        y = variable(name)
        if self.function == "max":
            return [(gap, NONNEGATIVE) for gap in self.gaps(name)]
        if self.function == "root":
            (n, d), (index, below) = self.arguments
            count = index.terms.get((), 0)
            if index.variables or below != constant(1) or not 1 < count <= _HIGHEST_ROOT:
                raise NoRule(f"{index} is not the index of a root")
            return [(y, NONNEGATIVE), (Polynomial([((name,) * count, 1)]) * d - n, ZERO)]
        facts = [(y, POSITIVE)] if self.function in ("exp", "power") else []
        if self._is_moderate_constant():
            low = scaled(self.at({}))
            excess = y * _SCALE - constant(low)
            facts += [(excess, NONNEGATIVE), (constant(1) - excess, POSITIVE)]
        elif self.function == "exp":  # exp(t) >= 1 + t, at t = x and at t = -x.
            [(n, d)] = self.arguments
            facts += [(y * d - d - n, NONNEGATIVE), (d - y * (d - n), NONNEGATIVE)]
        elif self.function == "log":  # log(t) <= t - 1, at t = x and at t = 1/x.
            [(n, d)] = self.arguments
            facts += [(n - d - y * d, NONNEGATIVE), (y * n + d - n, NONNEGATIVE)]
        return facts


def structure(generator: sympy.Expr) -> tuple[str, list[Scalar]]:
    """Return the function and the arguments of one of the library's irrational expressions."""
    if generator is sympy.pi:
        return "pi", []
    if generator is sympy.E:
        return "exp", [ONE]
    if generator.is_Pow and generator.exp.is_Rational and generator.exp.p == 1:
        return "root", [absorb(generator.base), ONE * generator.exp.q]
    kinds = {sympy.Pow: "power", sympy.exp: "exp", sympy.log: "log", sympy.Max: "max"}
    if isinstance(generator, sympy.Abs):
        return "max", [absorb(generator.args[0]), -absorb(generator.args[0])]
    if type(generator) not in kinds:
        what = "is not one of its arguments" if generator.is_Symbol else "no rule covers"
        raise NoRule(f"the claim compares {generator}, which {what}")
    return kinds[type(generator)], [absorb(argument) for argument in generator.args]


class Point(dict[str, Scalar]):
    """The values of a shape's variables. Those of defined variables follow when they are read."""

    def __init__(self, inputs: Mapping[str, Scalar], definitions: Mapping[str, Definition]) -> None:
        super().__init__(inputs)
        self.inputs, self._definitions = inputs, definitions

    def __missing__(self, name: str) -> Scalar:
        self[name] = self._definitions[name].at(self)
        return self[name]
