"""Proofs as JSON. Reading one builds polynomials and steps, and evaluates nothing."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from flint import fmpq, fmpz

from exactrl import ExactRLError
from exactrl.numbers import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO, quoted
from proofs.claims.checksums import checksum, sealed
from proofs.kernel.algebra.auxiliaries import FUNCTIONS, Condition, Definition
from proofs.kernel.algebra.inferences import (
    Attained,
    Contradiction,
    Define,
    Inference,
    Solver,
    Split,
    Sum,
)
from proofs.kernel.algebra.polynomials import Polynomial
from proofs.kernel.axioms import NoRule
from proofs.kernel.runs.covers import Cover
from proofs.kernel.runs.trees import Holds, Proof

Item = TypeVar("Item")

FORMAT, VERSION = "exactrl-certificate", 1
SIGNS = {
    "<": NEGATIVE,
    "<=": NONPOSITIVE,
    "=": ZERO,
    "!=": NONZERO,
    ">=": NONNEGATIVE,
    ">": POSITIVE,
}
RELATIONS = {signs: symbol for symbol, signs in SIGNS.items()}
_MOST_POINTS = 100
_WHOLE, _RATIONAL = re.compile(r"-?[0-9]+"), re.compile(r"-?[0-9]+(/[1-9][0-9]*)?")


class CertificateError(ExactRLError, ValueError):
    """A certificate cannot be read."""


class CertificateRejected(CertificateError):
    """A certificate has been changed, or does not prove the claim."""


class Contents(NamedTuple):
    name: str
    scope: str
    cover: Cover
    shapes: list[tuple[dict[str, int], list[Inference | Holds]]]
    fingerprint: str


def written(proof: Proof, name: str, statement: str, scope: str) -> dict[str, Any]:
    places: dict[Polynomial, int] = {}

    def place(p: Polynomial) -> int:
        return places.setdefault(p, len(places))

    def fields(step: Inference | Holds) -> dict[str, Any]:
        match step:
            case Split(p, signs):
                return {"condition": [place(p), RELATIONS[signs]]}
            case Sum(terms):
                return {"terms": [[str(fmpz(c)), *map(place, factors)] for c, factors in terms]}
            case Define(variable, (function, arguments)):
                pairs = [list(map(place, pair)) for pair in arguments]
                return {"variable": variable, "function": function, "arguments": pairs}
            case Attained(variable):
                return {"variable": variable}
            case Solver(conditions, alternatives):
                return {
                    "conditions": [[place(p), RELATIONS[signs]] for p, signs in conditions],
                    "alternatives": [list(map(place, zeros)) for zeros in alternatives],
                }
            case Holds(points):
                return {"points": [{v: str(x) for v, x in point.items()} for point in points]}
        return {}

    shapes = [
        {"sizes": sizes, "steps": [{"rule": rule_of(x.step), **fields(x.step)} for x in lines]}
        for sizes, lines in proof.finished
    ]
    polynomials = [[[str(fmpz(c)), *m] for m, c in sorted(p.terms.items())] for p in places]
    head = {"format": FORMAT, "version": VERSION, "name": name, "statement": statement}
    body = {"scope": scope, "cover": proof.cover.value, "fingerprint": proof.fingerprint}
    return sealed({**head, **body, "polynomials": polynomials, "shapes": shapes})


def rule_of(step: Inference | Holds) -> str:
    return type(step).__name__.lower()


class _Node(NamedTuple):
    """A part of the data, with the path to it for messages."""

    value: Any
    path: str

    def expect(self, is_fine: bool, wanted: str) -> Any:
        if not is_fine:
            raise CertificateError(f"{self.path} must be {wanted}, not {quoted(self.value)}")
        return self.value

    def field(self, key: str) -> "_Node":
        if key not in self.expect(type(self.value) is dict, "an object"):
            raise CertificateError(f"{self.path} has no {key!r}")
        return _Node(self.value[key], f"{self.path}.{key}")

    def fields(self, read: Callable[["_Node"], Item]) -> dict[str, Item]:
        return {
            key: read(self.field(key)) for key in self.expect(type(self.value) is dict, "an object")
        }

    def items(self, least: int = 0, exactly: bool = False) -> list["_Node"]:
        size = len(self.expect(type(self.value) is list, "a list"))
        wanted = f"a list of {'' if exactly else 'at least '}{least}"
        self.expect(size == least if exactly else size >= least, wanted)
        return [_Node(item, f"{self.path}[{i}]") for i, item in enumerate(self.value)]

    def text(self) -> str:
        return str(self.expect(type(self.value) is str, "text"))

    def integer(self) -> int:
        return int(self.expect(type(self.value) is int, "a whole number"))

    def number(self, pattern: re.Pattern[str]) -> fmpq:
        return fmpq(self.expect(bool(pattern.fullmatch(self.text())), 'a number such as "-3"'))

    def among(self, options: Mapping[str, Item]) -> Item:
        return options[self.expect(self.text() in options, f"one of {', '.join(options)}")]

    def term(self, read: Callable[["_Node"], Item]) -> tuple[int, tuple[Item, ...]]:
        weight, *factors = self.items(1)
        return int(weight.number(_WHOLE).p), tuple(map(read, factors))


def read(data: object) -> Contents:
    root = _Node(data, "certificate")
    root.field("format").among({FORMAT: None})
    if (version := root.field("version").integer()) != VERSION:
        raise CertificateError(
            f"the certificate has version {version}, and only {VERSION} is known"
        )
    table = [
        Polynomial((tuple(sorted(m)), c) for c, m in (t.term(_Node.text) for t in entry.items()))
        for entry in root.field("polynomials").items()
    ]

    def polynomial(node: _Node) -> Polynomial:
        return table[
            int(node.expect(0 <= node.integer() < len(table), "a place in the polynomials"))
        ]

    def condition(node: _Node) -> Condition:
        p, relation = node.items(2, exactly=True)
        return polynomial(p), relation.among(SIGNS)

    def define(node: _Node) -> Define:
        count = node.field("function").among(FUNCTIONS).arity
        pairs = node.field("arguments").items(1 if count is None else count, count is not None)
        arguments = [tuple(map(polynomial, pair.items(2, exactly=True))) for pair in pairs]
        definition = Definition(node.field("function").text(), tuple((n, d) for n, d in arguments))
        return Define(node.field("variable").text(), definition)

    def solver(node: _Node) -> Solver:
        zeros = (tuple(map(polynomial, one.items(1))) for one in node.field("alternatives").items())
        return Solver(tuple(map(condition, node.field("conditions").items())), tuple(zeros))

    def holds(node: _Node) -> Holds:
        points = node.field("points").items()
        node.field("points").expect(len(points) <= _MOST_POINTS, f"at most {_MOST_POINTS} points")
        return Holds(tuple(point.fields(lambda x: x.number(_RATIONAL)) for point in points))

    rules: dict[str, Callable[[_Node], Inference | Holds]] = {
        "split": lambda node: Split(*condition(node.field("condition"))),
        "sum": lambda node: Sum(tuple(t.term(polynomial) for t in node.field("terms").items(1))),
        "define": define,
        "attained": lambda node: Attained(node.field("variable").text()),
        "contradiction": lambda _: Contradiction(),
        "solver": solver,
        "holds": holds,
    }
    shapes = [
        (
            shape.field("sizes").fields(_Node.integer),
            [step.field("rule").among(rules)(step) for step in shape.field("steps").items()],
        )
        for shape in root.field("shapes").items()
    ]
    name, scope, fingerprint = (root.field(key).text() for key in ("name", "scope", "fingerprint"))
    cover = root.field("cover").among({cover.value: cover for cover in Cover})
    try:
        is_intact = root.field("checksum").text() == checksum(root.value)
    except TypeError as error:
        raise CertificateError(f"the certificate is not JSON data: {error}") from None
    if not is_intact:
        raise CertificateRejected("the certificate has been changed: its checksum does not match")
    return Contents(name, scope, cover, shapes, fingerprint)


def replay(proof: Proof, contents: Contents) -> None:
    """Give the recorded steps to a new proof, which must take them all and be complete."""
    records = iter(contents.shapes)
    while proof.begin_shape():
        steps: list[Inference | Holds] = [Holds()]
        if proof.shape.blocks:
            sizes, steps = next(records, (None, []))
            if sizes != proof.shape.sizes:
                raise NoRule("it has no steps for this shape")
        for step in steps:
            if isinstance(step, Holds):
                proof.close(proof.follow(), step)
            else:
                proof.infer(step)
    if next(records, None) or proof.fingerprint != contents.fingerprint:
        raise NoRule("it was made for other domains, or for a claim that compares other values")
    if not proof.is_met:
        raise NoRule("it has no point that meets the claim's hypotheses")
