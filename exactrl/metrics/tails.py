"""When a distance is infinite. Only the tails decide that."""

from exactrl.distributions.infinite.functions import positive_power
from exactrl.distributions.infinite.shapes import Gaussian, Ladder, PowerTail
from exactrl.distributions.infinite.terms import Terms, difference, of_kind
from exactrl.numbers import Scalar, largest, total


def strengths(terms: Terms, side: int) -> list[tuple[Scalar, Scalar]]:
    """Return each index a on one side, with the c for which its tails add up to c |z|^-a.

    What that leaves out is of order |z|^-(a + 1). In a difference of laws, c may be zero.
    """
    groups: list[tuple[Scalar, list[Scalar]]] = []
    for shape, copies in of_kind(terms, PowerTail):
        if shape.reaches(side):
            parts = next((parts for index, parts in groups if not index - shape.index), None)
            if parts is None:
                groups.append((shape.index, parts := []))
            parts.append(shape.strength * copies.weights.total())
    return [(index, total(parts)) for index, parts in groups]


def cdf_integral_diverges(gap: Terms, p: Scalar) -> bool:
    return any(a * p <= 1 and c for side in (-1, 1) for a, c in strengths(gap, side))


def transport_diverges(first: Terms, second: Terms, p: Scalar | None) -> bool:
    """Return whether w_p is infinite, where None stands for p = oo.

    If the heavier tail is of order z^-a and the tails differ by order z^-b, the quantiles differ
    by order z^(a + 1 - b), to be integrated against z^-(a + 1).
    """
    for side in (-1, 1):
        if indices := [a for law in (first, second) for a, _ in strengths(law, side)]:
            a = -largest(-index for index in indices)
            for b, c in strengths(difference(first, second), side):
                if (b < a + 1 if p is None else (a + 1 - b) * p >= a) and c:
                    return True
        elif p is None and _light_tails_differ(first, second, side):
            return True
    return False


def _light_tails_differ(first: Terms, second: Terms, side: int) -> bool:
    """Quantiles stay a bounded distance apart just if the slowest decays are the same."""
    rates = [
        [
            positive_power(shape.ratio, side / shape.step)
            for shape, _ in of_kind(law, Ladder)
            if shape.reaches(side)
        ]
        for law in (first, second)
    ]
    if not any(rates):
        rates = [[shape.variance for shape, _ in of_kind(law, Gaussian)] for law in (first, second)]
    return bool(largest(rates[0]) - largest(rates[1])) if all(rates) else any(rates)
