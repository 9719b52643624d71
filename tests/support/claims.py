"""The prover alone, with no search to stop a false claim first, and false claims to give it."""

import math
from contextlib import closing
from functools import partial
from time import monotonic

from flint import fmpq

import exactrl as rl
import proofs
from proofs.provers.runs.attempts import Attempts
from proofs.provers.runs.solver import Z3

# No sample of the search is this number, so only the prover can meet it.
NEEDLE = fmpq(31415926, 100000007)


def attempted(stated, z3=None, seconds=5):
    attempts = Attempts(stated.function, stated.domains, lambda _: None)
    deadline = monotonic() + seconds
    with closing(Z3()) as own:
        for _ in attempts.work(z3 or own, lambda: deadline):
            if monotonic() > deadline:
                break
    return attempts


def is_accepted(stated, z3=None, seconds=5):
    """Return whether the kernel takes a whole proof from the prover, in any cover."""
    return any(proof.is_complete for proof in attempted(stated, z3, seconds).proofs)


_SPANS = {
    "[0, 1]": [0, 1, fmpq(3, 11)],
    "(0, 1]": [1, fmpq(1, 1013)],
    "[-1, oo)": [-1, 0, fmpq(37, 7)],
    "(-oo, oo)": [0, fmpq(-13, 17), 2],
}
_OPERATIONS = [
    lambda a, b: a + b,
    lambda a, b: a - b,
    lambda a, b: a * b,
    lambda a, b: abs(a - b),
    lambda a, b: max(a, b),
    lambda a, b: min(a, b),
    lambda a, b: rl.sup_norm([a, b], 0),
    lambda a, b: a / (1 + abs(b)),
    lambda a, b: rl.sqrt(abs(a)) + b,
    lambda a, b: rl.empirical([a, b, 1]).cvar("1/2"),
]


def _term(random, depth):
    if not depth:
        place, number = random.randrange(3), random.randint(-2, 3)
        return lambda x, y: (x, y, x * 0 + number)[place]
    operation, a, b = (
        random.choice(_OPERATIONS),
        _term(random, depth - 1),
        _term(random, random.randrange(depth)),
    )
    return lambda x, y: operation(a(x, y), b(x, y))


def false_claim(random, depth=2):
    """Return a claim that is made to fail at one point, by nothing or by very little."""
    spans = random.choices(list(_SPANS), k=2)
    x0, y0 = (fmpq(random.choice(_SPANS[span])) for span in spans)
    term, kind = _term(random, random.randint(1, depth)), random.randrange(5)
    there = []
    proofs.claim()(lambda: there.append(term(rl.number(x0), rl.number(y0))) or True)()
    weight, tiny = random.choice([1, 50]), fmpq(1, 10**30)

    def stated(x, y):
        value, distance = term(x, y) - there[0], weight * (abs(x - x0) + abs(y - y0))
        if kind == 0:
            return proofs.lt(value, distance)
        if kind == 1:
            return proofs.ge(value * value + (x - x0) ** 2, tiny)
        if kind == 2:
            return proofs.any_of(value != 0, proofs.gt(x, x0), proofs.lt(y, y0))
        if kind == 3:
            proofs.assume(x <= x0)
            return proofs.all_of(
                proofs.le(value, abs(value)), proofs.le(tiny, abs(value) + distance)
            )
        return proofs.eq(max(abs(value) + distance, tiny), abs(value) + distance)

    claim = proofs.claim(x=proofs.reals(spans[0]), y=proofs.reals(spans[1]))(stated)
    assert not claim(x0, y0)
    return claim


def claims_at_a_corner(random):
    """Return a claim on a box that is tight at one corner, and a twin that just fails there."""
    size, kind = random.choice((1, 1, 2)), random.randrange(4)
    low = random.choice([0, -1, fmpq(1, 3)])
    corner = [random.choice([low, 1]) for _ in range(size)]
    terms = [
        (random.randint(1, 9), random.randrange(size), random.choices(range(size), k=count))
        for count in random.choices(range(3), k=random.randint(1, 3))
    ]
    tiny = fmpq(1, 10 ** random.randint(6, 40))

    def stated(x, gap):
        away = [t - low if end == low else 1 - t for t, end in zip(x, corner, strict=True)]
        near = [1 - low - t for t in away]
        value = sum(c * away[i] * math.prod(near[j] for j in js) for c, i, js in terms)
        if kind == 0:
            return proofs.gt(value, 0) if gap else proofs.ge(value, 0)
        return proofs.ge(value, gap * (1, near[0], math.prod(near))[kind - 1])

    box = proofs.vectors(size, f"[{low}, 1]")
    true, false = (proofs.claim(x=box)(partial(stated, gap=gap)) for gap in (0, tiny))
    assert not false(corner)
    return true, false
