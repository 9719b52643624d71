"""Looking for a point on a branch, which shows that the branch is not empty."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from random import Random

from flint import fmpq

from exactrl import ExactRLError
from exactrl.numbers import Range, Scalar
from proofs.claims.choices import Choices, Role, Slot
from proofs.kernel.algebra.auxiliaries import Condition, Point
from proofs.kernel.algebra.inferences import Branch, meets
from proofs.kernel.algebra.polynomials import Polynomial
from proofs.kernel.runs.covers import Block
from proofs.provers.runs.elimination import above, degree
from proofs.search.methods.sampling import Sampler

_GRID, _MOST_EDGES = 97, 4


def lies_on(point: Point, conditions: Sequence[Condition]) -> bool:
    try:
        return meets(point, conditions)
    except (ExactRLError, ZeroDivisionError):
        return False


def _ordinary(random: Random, span: Range) -> fmpq:
    """Return a point inside the span that is unlikely to tie with another."""
    low = span.inside - 3 if span.low is None else span.low
    high = span.inside + 3 if span.high is None else span.high
    return low + (high - low) * fmpq(random.randint(1, _GRID - 1), _GRID)


def drawn(blocks: Sequence[Block], random: Random, is_ordinary: bool) -> dict[str, Scalar]:
    """Draw the variables of the blocks: ordinary values, or the search's corners and ties."""
    values: dict[str, Scalar] = {}
    if not blocks:
        return values
    sampler = Sampler(random)
    for names, span, _ in blocks:
        if span is not None:
            kind, slot = (str(span),), Slot(Role.REAL, span)  # A kind of number has one span.
            xs = sorted(
                _ordinary(random, span) if is_ordinary else sampler(kind, slot) for _ in names
            )
            values.update(zip(names, xs, strict=True))
        elif is_ordinary:
            parts = [random.randint(1, _GRID) for _ in range(len(names) + 1)]
            values.update(
                (name, fmpq(n, sum(parts))) for name, n in zip(names, parts, strict=False)
            )
        else:
            weights = Choices(sampler).probabilities([()] * (len(names) + 1))
            values.update(zip(names, weights, strict=False))
    return values


def degenerate(blocks: Sequence[Block], random: Random) -> dict[str, Scalar]:
    """Draw the variables from ends and middles, so that many tie and many weights are zero."""
    values: dict[str, Scalar] = {}
    for names, span, _ in blocks:
        if span is None:
            picks = random.choices(range(len(names) + 1), k=2)
            values.update((name, fmpq(picks.count(i), 2)) for i, name in enumerate(names))
        else:
            options = [*span.closed_ends, span.inside, _ordinary(random, span)]
            values.update(zip(names, sorted(random.choices(options, k=len(names))), strict=True))
    return values


def inputs_of(branch: Branch, names: frozenset[str]) -> set[str]:
    """Return the variables on which these depend, through their definitions."""
    found = set(names)
    for name, definition in reversed(list(branch.definitions.items())):
        if name in found:
            found.update(*(part.variables for pair in definition.arguments for part in pair))
    return found


def on_the_edge(base: Point, p: Polynomial) -> Iterator[dict[str, Scalar]]:
    """Yield the point with one variable moved to where the polynomial is zero, if it is linear."""
    for name in sorted(p.variables.intersection(base.inputs))[:_MOST_EDGES]:
        with suppress(ExactRLError, ZeroDivisionError):
            if degree(p, name) == 1:
                yield {**base.inputs, name: base[name] - p.at(base) / above(p, name, 1).at(base)}


def nearby(
    base: Mapping[str, Scalar], blocks: Sequence[Block], random: Random
) -> Iterator[dict[str, Scalar]]:
    """Yield the point again and again, with some or all of the blocks drawn afresh."""
    while True:
        count = random.choice((1, 2, len(blocks), len(blocks)))
        chosen = random.sample(blocks, min(count, len(blocks)))
        yield {**base, **drawn(chosen, random, random.random() < 0.5)}
