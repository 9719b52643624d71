"""Fractions and laws, with many near the sizes at which machine integers overflow."""

from fractions import Fraction
from random import Random

from hypothesis import strategies as st

small = st.builds(Fraction, st.integers(-6, 6), st.integers(1, 4))
near_overflow = st.builds(
    lambda bits, offset: 2**bits + offset, st.sampled_from([31, 32, 62, 63, 64]), st.integers(-2, 2)
)
_sizes = st.integers(1, 4) | near_overflow
wide = st.builds(lambda s, a, b: Fraction(s * a, b), st.sampled_from([1, -1]), _sizes, _sizes)
numbers = small | wide
# Strictly between 0 and 1.
shares = st.builds(lambda a, b: Fraction(a, a + b), _sizes, _sizes)


def normalised(counts):
    whole = sum(counts)
    return [Fraction(count, whole) for count in counts]


def probabilities(size, counts=_sizes):
    return st.lists(counts, min_size=size, max_size=size).map(normalised)


@st.composite
def laws_on(draw, atoms, most=5, counts=_sizes):
    support = draw(st.lists(atoms, min_size=1, max_size=most, unique=True))
    return dict(zip(support, draw(probabilities(len(support), counts)), strict=True))


def _long_law(seed, size, reach, denominator, mass):
    """Numerators fill [-reach, reach], ends included, and the weights are over `mass`."""
    random = Random(seed)
    numerators = sorted({-reach, reach, *(random.randint(-reach, reach) for _ in range(size))})
    random.shuffle(numerators)
    cuts = set()
    while len(cuts) < len(numerators) - 1:
        cuts.add(random.randrange(1, mass))
    ends = [0, *sorted(cuts), mass]
    return {
        Fraction(n, denominator): Fraction(ends[i + 1] - ends[i], mass)
        for i, n in enumerate(numerators)
    }


def long_laws(least=70, most=300):
    edges = [2**31 - 1, 2**31, 2**32 + 1, 2**62 - 1, 2**62, 2**63 - 1, 2**63]
    return st.builds(
        _long_law,
        seed=st.integers(0, 999),
        size=st.integers(least, most),
        reach=st.sampled_from([500, *edges]),
        denominator=st.sampled_from([1, 1, 6, 2**31 - 1, 2**63 - 1]),
        mass=st.sampled_from([1024, *edges]),
    )


# Each atom fits in an int64, and their sums and differences do not.
BRIMFUL = {Fraction(1 - 2**63): Fraction(1, 3), Fraction(2**63 - 1): Fraction(2, 3)}

small_laws = laws_on(small, 4, st.integers(1, 4))
short_laws = small_laws | laws_on(numbers)
laws = st.one_of(small_laws, laws_on(numbers), long_laws())
