"""Time the search beside its peers: `python -m benchmarks.search --help`.

Each run is a fresh fork with a budget of CPU time, and adds a line to the results file. Runs that
are in the file already are skipped.
"""

import argparse
import json
import math
import operator
import os
import signal
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from multiprocessing import get_context
from pathlib import Path
from statistics import median

from benchmarks.measuring import cpu_seconds
from benchmarks.search_claims import NEEDLES, TIGHT
from exactrl.numbers import Observer
from proofs import strategy
from proofs.catalog import CATALOG
from proofs.catalog.literature import FALSE_CLAIMS, TRUE_CLAIMS
from proofs.claims import relations
from proofs.claims.domains import decode
from proofs.claims.runs import Ending, run
from proofs.search.edits import replaying
from proofs.search.probes import MEASURED, Probe, closeness

_EXAMPLES, _TRUE_TRIALS = 1000, 1000


def false_claims():
    twins = {id: e.stated for id, e in CATALOG.items() if id.endswith("/twin") and e.stated}
    twins = {id: stated.as_claim() for id, stated in twins.items()}
    # A claim with nothing to choose is not a search.
    return NEEDLES | FALSE_CLAIMS | {id: c for id, c in twins.items() if _has_choices(c)}


def _has_choices(stated):
    return any(d.members is None or len(d.members) > 1 for d in stated.domains.values())


def ours(stated, seed, seconds):
    # The clock on the wall is generous, as the budget is in CPU time.
    return stated.search(20 * seconds, seed).status == "refuted"


def no_alarm(stated, seed, seconds):
    return stated.search(math.inf, seed, _TRUE_TRIALS).status == "refuted"


def with_hypothesis(stated, seed, seconds):
    """Target the relative margin. A witness that is still being shrunk at the end is found."""
    import hypothesis as h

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


def with_z3(stated, seed, seconds):
    """Run the claim on z3's terms. Return None where it uses more than their arithmetic."""
    import z3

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


TOOLS = {"exactrl": ours, "hypothesis": with_hypothesis, "z3": with_z3, "true": no_alarm}


def timed(tool, stated, seed, seconds):
    """Return whether the tool refuted the claim, and the CPU time that it took."""
    context = get_context("fork")
    receiver, sender = context.Pipe(False)

    def child():
        signal.signal(signal.SIGPROF, signal.default_int_handler)
        start = cpu_seconds()
        # It repeats, as an interrupt is lost if it comes in a callback of the garbage collector.
        signal.setitimer(signal.ITIMER_PROF, seconds, 1)
        found = TOOLS[tool](stated, seed, seconds)
        signal.setitimer(signal.ITIMER_PROF, 0)
        sender.send((found, cpu_seconds() - start))
        os._exit(0)

    process = context.Process(target=child)
    process.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        if process.join() or process.exitcode != -signal.SIGPROF:
            raise
        return False, seconds
    finally:
        process.join()


def report(rows, seconds):
    def cell(runs):
        if not runs or runs[0]["found"] is None:
            return "n/a" if runs else ""
        hits = [run["seconds"] for run in runs if run["found"]]
        return f"{len(hits)}/{len(runs)}" + (f", {median(hits):.2g} s" if hits else "")

    table, ratios = {}, []
    for row in rows:
        if row["tool"] == "exactrl" and row["seconds"] > seconds:
            row = {**row, "found": False}
        table.setdefault(row["claim"], {tool: [] for tool in TOOLS})[row["tool"]].append(row)
    print("| Claim | exactrl | Hypothesis | z3 |\n|---|---|---|---|")
    for name, runs in table.items():
        if not runs["true"]:
            print(f"| {name} | {' | '.join(cell(runs[tool]) for tool in list(TOOLS)[:3])} |")
        if runs["exactrl"] and (hits := [r["seconds"] for r in runs["hypothesis"] if r["found"]]):
            ratios.append((median(run["seconds"] for run in runs["exactrl"]), median(hits)))
    for tool in TOOLS:
        runs = [run for by in table.values() for run in by[tool] if run["found"] is not None]
        claims = len({run["claim"] for run in runs})
        print(f"{tool}: {sum(r['found'] for r in runs)} of {len(runs)} runs, on {claims} claims")
    if ratios:
        mine, theirs = map(median, zip(*ratios, strict=True))
        print(
            f"On the {len(ratios)} claims that Hypothesis refutes: median {mine:.3g} s against "
            f"{theirs:.3g} s; median ratio {median(a / b for a, b in ratios):.3g}; "
            f"{sum(a * 5 > b for a, b in ratios)} above a fifth"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a file of JSON lines")
    parser.add_argument("--tools", nargs="*", choices=list(TOOLS), default=list(TOOLS))
    parser.add_argument("--claims", nargs="+", default=[""], help="parts of names")
    parser.add_argument("--seeds", nargs="+", type=int, default=range(5))
    parser.add_argument("--seconds", type=float, default=10, help="CPU time for each run")
    options = parser.parse_args()
    import hypothesis.strategies  # noqa: F401  Imports are not timed.
    import scipy.optimize  # noqa: F401
    import z3  # noqa: F401

    options.results.touch()
    rows = [json.loads(line) for line in options.results.read_text().splitlines()]
    done, false = {(row["tool"], row["claim"], row["seed"]) for row in rows}, false_claims()
    for seed in options.seeds:
        for tool in options.tools:
            for name, stated in (TIGHT | TRUE_CLAIMS if tool == "true" else false).items():
                if (tool, name, seed) not in done and any(x in name for x in options.claims):
                    found, seconds = timed(tool, stated, seed, options.seconds)
                    rows.append({"tool": tool, "claim": name, "seed": seed})
                    rows[-1] |= {"found": found, "seconds": round(seconds, 4)}
                    with options.results.open("a") as file:
                        print(json.dumps(rows[-1]), file=file)
    report(rows, options.seconds)


if __name__ == "__main__":
    main()
