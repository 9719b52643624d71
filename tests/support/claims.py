"""The prover alone, with no search to stop a false claim first, and false claims to give it."""

from contextlib import closing
from time import monotonic

from flint import fmpq

import exactrl as rl
import proofs
from proofs.provers.runs.covers import Attempts
from proofs.provers.runs.solver import Z3

# No sample of the search is this number, so only the prover can meet it.
NEEDLE = fmpq(31415926, 100000007)


def is_accepted(stated, z3=None, seconds=5):
    """Return whether the kernel takes a whole proof from the prover, in any cover."""
    attempts = Attempts(stated.function, stated.domains, lambda _: None)
    deadline = monotonic() + seconds
    with closing(Z3()) as own:
        for _ in attempts.work(z3 or own, deadline):
            if monotonic() > deadline:
                break
    return any(proof.is_complete for proof in attempts.proofs)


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
