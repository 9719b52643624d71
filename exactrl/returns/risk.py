"""Choosing the route for a query: the finite law, the thresholds, or enclosures."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from flint import fmpq

from exactrl.distributions import Distribution
from exactrl.distributions.law import Answer
from exactrl.errors import LimitExceeded, NoClosedForm
from exactrl.mdp.endless import is_undiscounted
from exactrl.numbers import (
    NOUGHT,
    ONE,
    Enclosure,
    Scalar,
    WidthNotReached,
    is_constant,
    require_constants,
    show,
    total,
)
from exactrl.returns.enclosures.brackets import Bracket
from exactrl.returns.enclosures.frontier import cdf_bounds
from exactrl.returns.enclosures.narrowing import (
    ANY_NUMBER,
    Narrowing,
)
from exactrl.returns.enclosures.rounding import rounded_out
from exactrl.returns.enclosures.shortfalls import Shortfall
from exactrl.returns.exact.finite import finite_law, is_finite
from exactrl.returns.exact.moments import moment
from exactrl.returns.exact.quantiles import exact_quantile, probed_intervals
from exactrl.returns.exact.support import End, highest, lowest, number
from exactrl.returns.exact.thresholds import (
    Open,
    Thresholds,
    atom_mass,
    full_effort,
    lattice_base,
    slight_effort,
)
from exactrl.returns.process import Process

PROBABILITY = Enclosure(NOUGHT, ONE)

_ATOMS_PER_THRESHOLD = 8


class Risk:
    """The return from one node, for the length of one query: what it decides is not kept."""

    def __init__(self, process: Process, node: int) -> None:
        self.given, self.node = process, node

    @cached_property
    def generic(self) -> Process:
        return self.given.generic(self.node)

    @cached_property
    def process(self) -> Process:
        return self.given.decided(self.node)

    @cached_property
    def mirror(self) -> Risk:
        return Risk(self.process.mirror, self.node)

    @cached_property
    def finite_process(self) -> Process | None:
        """A process in which the return is finite, if it is. Symbols are compared only at need."""
        is_undecided = is_undiscounted(self.given.gamma) and self.generic.is_discounted
        if not is_undecided and is_finite(self.generic, self.node):
            return self.generic
        return self.process if is_finite(self.process, self.node) else None

    def law(self, most: int | None = None) -> Distribution | None:
        """Return the law if it is finite, and takes at most so many atoms."""
        found = self.finite_process and finite_law(self.finite_process, self.node, most)
        return Distribution.of(found) if found else None

    def span(self) -> tuple[End, End]:
        return lowest(self.process, self.node), highest(self.process, self.node)

    def chain(self, z: Scalar, effort: int) -> Thresholds:
        return Thresholds(self.process, self.node, z, effort)

    def brackets(self, search: Narrowing) -> Iterator[Bracket]:
        return (cdfs.bracket(self.node) for cdfs in search.cdfs(self.process, self.node))

    def shortfalls(self, search: Narrowing) -> Iterator[Shortfall]:
        return (Shortfall(found, self.node) for found in search.envelopes(self.process, self.node))

    def answer(
        self,
        what: str,
        arguments: Iterable[Scalar],
        width: fmpq | None,
        from_law: Callable[[Distribution], Answer],
        exactly: Callable[[int], Answer],
        bounds: Callable[[Narrowing], Iterable[Enclosure]],
        span: Enclosure = ANY_NUMBER,
    ) -> Answer:
        """Try the exact routes, briefly if a width allows bounds, and fully if those fail."""

        def closed(effort: int) -> Answer:
            if law := self.law(_ATOMS_PER_THRESHOLD * effort):
                return from_law(law)
            try:
                return exactly(effort)
            except Open:
                if effort == full_effort():
                    with suppress(LimitExceeded):
                        if law := self.law():
                            return from_law(law)
                raise

        numbers = [
            *arguments,
            *(() if self.given.is_numeric(self.node) else self.given.scalars(self.node)),
        ]
        if width:
            require_constants(numbers, what)
        with suppress(Open):
            return closed(slight_effort() if width else full_effort())
        if width is None:
            is_numeric = all(map(is_constant, numbers))
            advice = "Pass" if is_numeric else "Put numbers in place of the symbols, and pass"
            raise NoClosedForm(
                f"no closed form was found for {what}: the thresholds that it leads to do not "
                f'close within the limits. {advice} width=, as in width="1/1000", for an enclosure.'
            )
        search = Narrowing(width, span)
        try:
            return search.over(bounds(search), what)
        except WidthNotReached:
            with suppress(Open):
                return closed(full_effort())
            raise

    def cdf(self, z: Scalar, width: fmpq | None) -> Answer:
        return self.answer(
            f"P(G <= {_shown(z)})",
            [z],
            width,
            lambda law: law._cdf(z, None),
            lambda effort: self.chain(z, effort).cdf(),
            lambda search: cdf_bounds(self.process, self.node, z, search),
            PROBABILITY,
        )

    def mass(self, z: Scalar, width: fmpq | None) -> Answer:
        def from_law(law: Distribution) -> Scalar:
            atoms, weights = (column.values() for column in law.masses)
            return total([p for x, p in zip(atoms, weights, strict=True) if not x - z])

        def bounds(search: Narrowing) -> Iterator[Enclosure]:
            part = search.width / 3
            a, b = bounded(self.cdf, z, part), bounded(self.mirror.cdf, -z, part)
            low, high = number(a.low) + number(b.low), number(a.high) + number(b.high)
            yield rounded_out(low - 1, high - 1, part)

        return self.answer(
            f"P(G = {_shown(z)})",
            [z],
            width,
            from_law,
            lambda effort: atom_mass(self.process, self.node, z, effort),
            bounds,
            PROBABILITY,
        )

    def exact_quantile(self, level: Scalar, effort: int) -> End:
        if not (level - 1):
            return highest(self.process, self.node)
        if not (self.process.is_numeric(self.node) and is_constant(level)):
            raise Open  # Each probe would split into cases, without end.
        return exact_quantile(self.process, self.node, level, effort)

    def _probed(self, level: Scalar, near: Enclosure) -> Iterator[tuple[Scalar, Scalar]]:
        with suppress(Open):
            yield from probed_intervals(self.process, self.node, level, full_effort() // 2, near)

    def quantile(self, level: Scalar, width: fmpq | None) -> Answer:
        def probes(search: Narrowing) -> Iterator[Enclosure]:
            return (rounded_out(*ends, search.width) for ends in self._probed(level, search.best))

        def bounds(search: Narrowing) -> Iterator[Enclosure]:
            yield rounded_out(*self.span(), search.width)
            is_first = True
            for bracket in self.brackets(search):
                before = search.gap
                yield rounded_out(*bracket.quantile(level), search.width)
                # Thresholds close on a lattice, and in a gap of the support, where brackets stall.
                is_stalled = before and search.gap and search.gap > before * 7 / 8
                if lattice_base(self.process.gamma) if is_first else is_stalled:
                    yield from probes(search)
                is_first = False

        return self.answer(
            f"the quantile at {_shown(level)}",
            [level],
            width,
            lambda law: law._quantile(level, None),
            lambda effort: self.exact_quantile(level, effort),
            bounds,
        )

    def cvar(self, level: Scalar, width: fmpq | None) -> Answer:
        def objective(z: Scalar, effort: int) -> Scalar:
            """This is greatest at the quantile, and changes no faster than z / level."""
            return z - self.chain(z, effort).shortfall(1) / level

        def exactly(effort: int) -> Scalar:
            if not (level - 1):
                return moment(self.process, self.node, 1)
            return objective(number(self.exact_quantile(level, effort)), effort)

        def bounds(search: Narrowing) -> Iterator[Enclosure]:
            for low, high in (
                self._probed(level, ANY_NUMBER) if lattice_base(self.process.gamma) else ()
            ):
                if (error := (high - low) / level) * 2 < search.width:
                    with suppress(Open):
                        value = objective(low, full_effort())
                        yield rounded_out(value, value + error, search.width)
                    break
            yield from (found.cvar(level, search.width) for found in self.shortfalls(search))
            mean = moment(self.process, self.node, 1)
            for bracket in self.brackets(search):
                yield rounded_out(*bracket.cvar(level, mean), search.width)

        return self.answer(
            f"the CVaR at {_shown(level)}",
            [level],
            width,
            lambda law: law._cvar(level, None),
            exactly,
            bounds,
        )


def _shown(x: Scalar) -> str:
    return show(x) if is_constant(x) else "a symbolic value"


def bounded(query: Callable[[Scalar, fmpq], Answer], x: Scalar, width: fmpq) -> Enclosure:
    """Return the best bounds that a query finds, whether or not they reach the width."""
    try:
        answer = query(x, width)
    except WidthNotReached as error:
        return error.best or ANY_NUMBER
    return answer if isinstance(answer, Enclosure) else Enclosure.around(answer, width)
