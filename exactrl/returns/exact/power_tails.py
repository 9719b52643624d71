"""Power tails. A discounted sum is far out when one of its rewards is."""

from exactrl.distributions.draws import law_drawn
from exactrl.distributions.infinite import terms_of
from exactrl.distributions.infinite.terms import Terms
from exactrl.linear import solve
from exactrl.metrics.tails import strengths
from exactrl.numbers import NOUGHT, Scalar, largest, power, total
from exactrl.returns.process import Process, chances_among

# The index a and the strength c of a tail that is c z^-a far out.
Tail = tuple[Scalar, Scalar]


def tail_of_law(terms: Terms, side: int) -> Tail | None:
    """Return the power tail below (-1) or above (1), if there is one."""
    if not (tails := strengths(terms, side)):
        return None
    index = -largest(-a for a, _ in tails)
    return index, _strength(terms, side, index)


def _strength(terms: Terms, side: int, index: Scalar) -> Scalar:
    return total([c for a, c in strengths(terms, side) if not a - index])


def tail_of_return(process: Process, node: int, side: int) -> Tail | None:
    """The index is the least among the rewards, and c(x) = E[c(R) + gamma^index c(Y)].

    The process must have no step of probability 0.
    """
    tails = [tail for law in process.laws(node) if (tail := tail_of_law(terms_of(law), side))]
    if not tails:
        return None
    index = -largest(-a for a, _ in tails)

    def strength(reward: Scalar) -> Scalar:
        return _strength(terms_of(law), side, index) if (law := law_drawn(reward)) else NOUGHT

    local = {x: place for place, x in enumerate(process.reached([node]))}
    rows = [chances_among(process.steps[x], local) for x in local]
    own = [total([p * strength(r) for p, _, r in process.steps[x]]) for x in local]
    return index, solve(rows, power(process.gamma, index), own)[0]
