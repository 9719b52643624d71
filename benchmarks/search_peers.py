"""The search's peers. Each returns whether it refutes a claim, or None if it cannot be given it."""

import operator
import signal
from contextlib import suppress
from fractions import Fraction
from functools import reduce

import hypothesis as h
import z3

from exactrl.numbers import Observer
from proofs import strategy
from proofs.claims import relations
from proofs.claims.domains import decode
from proofs.claims.runs import Ending, run
from proofs.search.edits import replaying
from proofs.search.probes import MEASURED, Probe, closeness

_EXAMPLES = 1000


def with_hypothesis(stated, seed):
    """Target the relative margin. A witness that is still being shrunk at the end is found."""
    failures = []

    @h.settings(
        max_examples=_EXAMPLES,
        deadline=None,
        database=None,
        derandomize=False,
        suppress_health_check=list(h.HealthCheck),
        phases=[h.Phase.generate, h.Phase.target, h.Phase.shrink],
        report_multiple_bugs=False,
    )
    @h.given(strategy(**stated.domains))
    def test(arguments):
        ended = run(stated.function, arguments, Observer())
        h.assume(ended.ending is not Ending.EXCLUDED)
        if ended.ending is Ending.FAILED:
            failures.append(arguments)
            raise AssertionError
        tier, margin = Probe({}, {}, ended.ending, ended.relation).rank(closeness)
        if tier == MEASURED and margin > -(10**300):
            h.target(float(Fraction(int(margin.p), int(margin.q))))

    with suppress(AssertionError, KeyboardInterrupt):
        for attempt in range(10**6):
            with suppress(h.errors.Unsatisfiable):
                h.seed(seed * 10**6 + attempt)(test)()
    return bool(failures)


def with_z3(stated, seed):
    """Run the claim on z3's terms. Return None where it uses more than their arithmetic."""

    def term(x):
        return x.term if isinstance(x, Term) else z3.RealVal(str(Fraction(x)))

    class Term:
        def __init__(self, term):
            self.term = term

        def __abs__(self):
            return Term(z3.Abs(self.term))

        def __neg__(self):
            return Term(-self.term)

        def __pow__(self, n):
            return reduce(operator.mul, [self] * n)

        def __bool__(self):
            raise TypeError

        __eq__ = __bool__

    for name in ("add", "sub", "mul", "truediv"):
        f = getattr(operator, name)
        setattr(Term, f"__{name}__", lambda a, b, f=f: Term(f(term(a), term(b))))
        setattr(Term, f"__r{name}__", lambda a, b, f=f: Term(f(term(b), term(a))))

    solver = z3.Solver()
    solver.set(random_seed=seed)

    def variable(key, span):
        x = z3.Real(str(key))
        if span.low is not None:
            solver.add(x >= term(str(span.low)) if span.low_closed else x > term(str(span.low)))
        if span.high is not None:
            solver.add(x <= term(str(span.high)) if span.high_closed else x < term(str(span.high)))
        return Term(x)

    def formula(relation):
        if isinstance(relation, relations.Compared):
            return relations._TESTS[relation.symbol](term(relation.lhs), term(relation.rhs))
        join = z3.And if isinstance(relation, relations.AllOf) else z3.Or
        return join([formula(part) for part in relation.parts])

    choices = replaying({})
    choices.real = variable
    try:
        solver.add(z3.Not(formula(stated.function(**decode(stated.domains, choices)))))
    except Exception:
        return None
    if choices.slots:  # Whole numbers were fixed, so this is only a part of the claim.
        return None
    signal.signal(signal.SIGPROF, signal.SIG_DFL)  # Python's handler would wait for z3.
    return solver.check() == z3.sat
