"""The routes that avoid gcds give what plain fractions give."""

import math
from fractions import Fraction
from random import Random

import pytest
from flint import fmpq, fmpz

from exactrl.numbers import Column
from exactrl.numbers.deferred import Coprime, Deferred, in_lowest_terms, sum_of_products, times


def fractions(bits, count=12):
    random = Random(bits)
    below = 720 * random.getrandbits(bits)
    found = [Fraction(random.randrange(-below, below), below) for _ in range(count)]
    return [*found, Fraction(0), Fraction(-1, 3), Fraction(2)]


def held(values):
    """Every other number is left as a pair."""
    pairs = [(fmpz(x.numerator), fmpz(x.denominator)) for x in values]
    return [Coprime(*pair) if i % 2 else fmpq(*pair) for i, pair in enumerate(pairs)]


@pytest.mark.parametrize("bits", [8, 52, 60, 200, 3000])
def test_a_column_is_read_in_lowest_terms(bits):
    values = fractions(bits)
    found = Column.of(Deferred(held(values))).expressions()

    assert [(x.p, x.q) for x in found] == [x.as_integer_ratio() for x in values]
    assert {type(part) for x in found for part in (x.p, x.q)} == {int}


@pytest.mark.parametrize("bits", [8, 3000])
def test_a_sum_of_products(bits):
    weights, values = fractions(5), fractions(bits)
    terms = [(fmpq(*w.as_integer_ratio()), x) for w, x in zip(weights, held(values), strict=True)]
    expected = sum(w * x for w, x in zip(weights, values, strict=True))

    assert sum_of_products(terms) == fmpq(*expected.as_integer_ratio())


@pytest.mark.parametrize("sign", [1, -1])
def test_lowest_terms_are_found_across_batches(sign):
    random, parts = Random(0), [2**90, 3**70, 2**521 - 1, 35]
    below = sign * math.prod(parts)
    numerators = [
        random.randrange(-99, 99) * math.prod(random.sample(parts, random.randrange(5)))
        for _ in range(300)
    ]

    assert in_lowest_terms(list(map(fmpz, numerators)), fmpz(below)) == [
        Fraction(n, below).as_integer_ratio() for n in numerators
    ]


@pytest.mark.parametrize("factor", ["0", "1", "-720/7", "1/1024", "81/35"])
@pytest.mark.parametrize("plus", ["0", "5", "-11/360"])
def test_a_product_with_a_short_factor_is_in_lowest_terms(factor, plus):
    for x in fractions(200):
        found = times(Coprime(*map(fmpz, x.as_integer_ratio())), fmpq(factor), fmpq(plus))
        assert found == (x * Fraction(factor) + Fraction(plus)).as_integer_ratio()
