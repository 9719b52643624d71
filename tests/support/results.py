"""Turning the library's results into numbers that the oracles can be compared with."""

import math
from contextlib import contextmanager
from fractions import Fraction

import mpmath
import pytest
import sympy

import exactrl as rl

mp = mpmath.MPContext()
mp.dps = 250


def fraction(x):
    assert isinstance(x, sympy.Rational), f"{x!r} is not a SymPy rational"
    return Fraction(x.p, x.q)


def entries(table, point=None):
    """Return a table as a dict of fractions and infinities, with `point` substituted."""
    return {
        key: float(x) if x in (sympy.oo, -sympy.oo) else at(x, point) for key, x in table.items()
    }


def at(x, point):
    return fraction(x.xreplace({s: sympy.Rational(v) for s, v in point.items()}) if point else x)


def law_of(distribution):
    """Return {atom: probability}, having checked that it is listed in canonical form."""
    items = [(fraction(x), fraction(p)) for x, p in distribution.items()]
    assert items == sorted(dict(items).items())
    assert all(p > 0 for _, p in items)
    return dict(items)


def laws_of(table):
    return {key: law_of(law) for key, law in table.items()}


def real(x):
    """Evaluate a fraction or an exact SymPy constant in mpmath, without SymPy's `evalf`."""
    if isinstance(x, int | Fraction | sympy.Rational):
        return mp.mpf(x.numerator) / x.denominator
    if not isinstance(x, sympy.Expr):
        return x
    if x is sympy.E:
        return +mp.e
    combine = {
        sympy.Add: lambda *terms: mp.fsum(terms),
        sympy.Mul: lambda *factors: math.prod(factors),
        sympy.Pow: mp.power,
        sympy.exp: mp.exp,
        sympy.log: mp.log,
    }
    return combine[type(x)](*map(real, x.args))


def agrees(result, expected):
    """Return whether two numbers share their first 80 digits."""
    return abs(real(result) - real(expected)) <= abs(real(expected)) * mp.mpf(10) ** -80


@contextmanager
def refused(*mentions, kind=rl.ExactRLError):
    """Expect a short error of the library that mentions each of these texts."""
    with pytest.raises(kind) as caught:
        yield
    assert isinstance(caught.value, rl.ExactRLError)
    message = str(caught.value)
    assert [text for text in mentions if text not in message] == [], message
    assert len(message) < 1000
