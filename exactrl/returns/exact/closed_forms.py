"""The law of a return where it is one of the families."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from exactrl.distributions import Distribution, InfiniteLaw, Uniform, dirac
from exactrl.distributions.draws import Draw, law_drawn
from exactrl.distributions.infinite import law_of, terms_of
from exactrl.distributions.infinite.shapes import Gaussian, Ladder
from exactrl.distributions.infinite.terms import of_kind, term
from exactrl.distributions.mixtures import Explicit, independent_sum, mixed_images
from exactrl.errors import LimitExceeded, NoClosedForm
from exactrl.linear import solve
from exactrl.mdp.outcomes import ENDED, Outcome
from exactrl.numbers import NOUGHT, ONE, Scalar, quoted, total
from exactrl.returns.exact.finite import finite_law, is_finite
from exactrl.returns.exact.moments import moment
from exactrl.returns.exact.support import highest, lowest, number
from exactrl.returns.process import Process, chances_among

Laws = Mapping[int, Explicit]


def closed_form(process: Process, node: int) -> Explicit:
    """Return the law of the return, or raise `NoClosedForm`."""
    laws: dict[int, Explicit] = process.memo["closed form"]
    laws[ENDED] = dirac(0)
    for members in process.components(process.reached([node], laws)):
        if process.is_cyclic(members):
            laws.update(_on_cycles(process, members, laws))
        else:
            laws[members[0]] = _backed_up(process, process.steps[members[0]], laws)
    return laws[node]


def is_fixed_point(process: Process, node: int, law: InfiniteLaw) -> bool | None:
    """Return whether the law comes back if it is taken for the return at each later visit.

    Then it is the return. None means that the rest of the process has no closed form.
    """
    steps = {x: process.steps[x] for x in process.reached([node])}
    root = max(steps) + 1
    steps[root], steps[node] = steps[node], [Outcome(ONE, ENDED, Draw(law).value)]
    opened = Process(steps, process.gamma, process.states, process.is_zero)
    with suppress(NoClosedForm, LimitExceeded):
        return closed_form(opened, root) == law
    return None


def _backed_up(process: Process, outcomes: Sequence[Outcome], laws: Laws) -> Explicit:
    parts = []
    for p, y, r in outcomes:
        if (reward := law_drawn(r)) is None:
            parts.append((p, laws[y], r, process.gamma))
        else:
            later = mixed_images([(ONE, laws[y], NOUGHT, process.gamma)])
            parts.append((p, independent_sum(reward, later), NOUGHT, ONE))
    return mixed_images(parts)


def _on_cycles(process: Process, members: list[int], laws: Laws) -> Laws:
    first = members[0]
    is_drawing = first in process.drawing
    if not is_drawing and is_finite(process, first):
        return {x: Distribution.of(law) for x in members if (law := finite_law(process, x))}
    if not process.is_discounted and _is_unpaid(process, members):
        return _at_exits(process, members, laws)
    if is_drawing or process.is_numeric(first):
        plain = _uniform_laws if process.is_discounted else _geometric_law
        if found := (_normal_laws if is_drawing else plain)(process, members, laws):
            return found
    raise NoClosedForm(
        f"the cycle through state {quoted(process.states[first])} adds up infinitely many rewards, "
        "and their sum is not found to be finite, uniform, geometric or normal"
    )


def _is_unpaid(process: Process, members: list[int]) -> bool:
    inside = set(members)
    rewards = (r for x in members for _, y, r in process.steps[x] if y in inside)
    return all(law_drawn(r) is None and not r for r in rewards)


def _at_exits(process: Process, members: list[int], laws: Laws) -> Laws:
    """With no discount and no reward on the way, only the way out matters."""
    local = {x: place for place, x in enumerate(members)}
    rows = [chances_among(process.steps[x], local) for x in members]
    ways: list[tuple[Sequence[Scalar], Explicit]] = []
    for x in members:
        for p, y, r in process.steps[x]:
            if y not in local:
                chances = solve(rows, ONE, [p if z == x else NOUGHT for z in members])
                ways.append((chances, _backed_up(process, [Outcome(ONE, y, r)], laws)))
    return {
        x: mixed_images([(chances[place], law, NOUGHT, ONE) for chances, law in ways])
        for x, place in local.items()
    }


def _normal_laws(process: Process, members: list[int], laws: Laws) -> Laws | None:
    """Try the normal laws with the right moments."""
    rewards = process.laws(members[0])
    if not all(len(of_kind(terms_of(law), Gaussian)) == len(terms_of(law)) for law in rewards):
        return None
    guess = {}
    for x in members:
        mean, square = moment(process, x, 1), moment(process, x, 2)
        guess[x] = law_of([term(Gaussian(square - mean**2), [mean], [ONE])])
    return _confirmed(process, guess, laws)


def _uniform_laws(process: Process, members: list[int], laws: Laws) -> Laws | None:
    """Try the uniform laws on the supports."""
    guess = {}
    for x in members:
        low, high = number(lowest(process, x)), number(highest(process, x))
        if not low < high or 3 * moment(process, x, 2) - (low**2 + low * high + high**2):
            return None
        guess[x] = Uniform(low, high)
    return _confirmed(process, guess, laws)


def _geometric_law(process: Process, members: list[int], laws: Laws) -> Laws | None:
    """With no discount, a loop that pays one amount adds a geometric multiple of it."""
    x, *others = members
    paid = [(p, r) for p, y, r in process.steps[x] if y == x and r]
    if others or any(r - paid[0][1] for _, r in paid):
        return None
    exits = [outcome for outcome in process.steps[x] if outcome.successor != x]
    again, leaving = total([p for p, _ in paid]), total([p for p, _, _ in exits])
    laps = law_of([term(Ladder(again / (again + leaving), paid[0][1]), [NOUGHT], [ONE])])
    after = _backed_up(process, [Outcome(p / leaving, y, r) for p, y, r in exits], laws)
    return {x: independent_sum(laps, after)}


def _confirmed(process: Process, guess: Laws, laws: Laws) -> Laws | None:
    """The return is the only fixed point."""
    with_guess = {**laws, **guess}
    is_kept = all(_backed_up(process, process.steps[x], with_guess) == guess[x] for x in guess)
    return guess if is_kept else None
