"""Time the search beside its peers, and print the tables of docs/search.md.

Each run is a fresh fork with a budget of CPU time, and adds a line to the results file. Runs that
are in the file already are skipped.
"""

import argparse
import gc
import json
import math
import os
import signal
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor, as_completed
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import scipy.optimize  # noqa: F401  Imports are not timed.

from benchmarks.measuring import cpu_seconds
from benchmarks.search_claims import NEEDLES, TIGHT
from benchmarks.search_conjectures import CONJECTURES
from benchmarks.search_peers import with_hypothesis, with_z3
from proofs.catalog import CATALOG
from proofs.catalog.literature import FALSE_CLAIMS, TRUE_CLAIMS

_TRUE_TRIALS, _EVERY_NTH_TWIN = 1000, 5


def twins():
    stated = {id: e.stated for id, e in CATALOG.items() if id.endswith("/twin") and e.stated}
    claims = {id: statement.as_claim() for id, statement in stated.items()}
    # A claim with nothing to choose is not a search.
    return {
        id: claim
        for id, claim in claims.items()
        if any(d.members is None or len(d.members) > 1 for d in claim.domains.values())
    }


def ours(stated, seed):
    # The budget is in CPU time, so the clock on the wall only sets the solver's share.
    return stated.search(15, seed).status == "refuted"


def raises_an_alarm(stated, seed):
    return stated.search(math.inf, seed, _TRUE_TRIALS).status == "refuted"


RIVALS = {"exactrl": ours, "hypothesis": with_hypothesis, "z3": with_z3}
TOOLS = RIVALS | {"true": raises_an_alarm}
TWINS = twins()
SOME_TWINS = dict(list(TWINS.items())[::_EVERY_NTH_TWIN])
# The claims and the tools of each group. Each miss costs the whole budget, so peers skip some.
GROUPS = {
    "Needles": (NEEDLES, RIVALS),
    "The literature": (FALSE_CLAIMS, RIVALS),
    "Every fifth twin": (SOME_TWINS, RIVALS),
    "The other twins": ({id: c for id, c in TWINS.items() if id not in SOME_TWINS}, ["exactrl"]),
    "Conjectures": (CONJECTURES, ["exactrl"]),
    "True claims": (TIGHT | TRUE_CLAIMS, ["true"]),
}
CLAIMS = {name: stated for claims, _ in GROUPS.values() for name, stated in claims.items()}


def timed(tool, name, seed, seconds):
    """Return a row of the results: whether the tool refuted the claim, and in what CPU time."""
    context = get_context("fork")
    receiver, sender = context.Pipe(False)

    def child():
        signal.signal(signal.SIGPROF, signal.default_int_handler)
        # An interrupt is lost in a callback of the garbage collector, so the timer repeats.
        sys.unraisablehook = lambda lost: None
        start = cpu_seconds()
        signal.setitimer(signal.ITIMER_PROF, seconds, 1)
        found = TOOLS[tool](CLAIMS[name], seed)
        signal.setitimer(signal.ITIMER_PROF, 0)
        sender.send((found, cpu_seconds() - start))
        os._exit(0)

    process = context.Process(target=child)
    process.start()
    sender.close()
    try:
        found, spent = receiver.recv()
    except EOFError:
        process.join()
        if process.exitcode != -signal.SIGPROF:
            raise
        found, spent = False, seconds
    process.join()
    # A peer's witness counts though it is still being shrunk. Ours must be done.
    found = found and not (tool == "exactrl" and spent > seconds)
    return {"tool": tool, "claim": name, "seed": seed, "found": found, "seconds": round(spent, 4)}


def cell(runs):
    tried = [run for run in runs if run["found"] is not None]
    if not tried:
        return "n/a" if runs else "not run"
    hits = [run["seconds"] for run in tried if run["found"]]
    return f"{len(hits)} of {len(tried)}" + (f", {median(hits):.2g} s" if hits else "")


def print_table(heading, rows):
    print(f"\n| {heading} | The search | Hypothesis | z3 |\n|---|---|---|---|")
    for label, runs in rows:
        cells = (cell([run for run in runs if run["tool"] == tool]) for tool in RIVALS)
        print(f"| {label} | {' | '.join(cells)} |")


def report(rows):
    runs = defaultdict(list)
    for row in rows:
        runs[row["claim"]].append(row)
    groups = {group: claims for group, (claims, tools) in GROUPS.items() if "exactrl" in tools}
    names = [name for claims in groups.values() for name in claims if runs[name]]
    print_table("Claim", [(name, runs[name]) for name in names])
    print_table(
        "Claims",
        [(f"{g} ({len(c)})", [run for name in c for run in runs[name]]) for g, c in groups.items()],
    )

    def times(name, tool):
        """A miss of ours counts at its full time, and a miss of a peer's is left out."""
        kept = (run for run in runs[name] if run["found"] or tool == "exactrl")
        return [run["seconds"] for run in kept if run["tool"] == tool]

    print()
    for peer in ("hypothesis", "z3"):
        both = [(times(name, "exactrl"), times(name, peer)) for name in names]
        if pairs := [(median(a), median(b)) for a, b in both if a and b]:
            mine, theirs = map(median, zip(*pairs, strict=True))
            print(
                f"On the {len(pairs)} claims that {peer} refutes, the median is {mine:.2g} s "
                f"against {theirs:.2g} s, and the median ratio "
                f"{median(a / b for a, b in pairs):.2g}. "
                f"The ratio is above a fifth on {sum(a * 5 > b for a, b in pairs)}."
            )
    mine = [row for row in rows if row["tool"] == "exactrl"]
    missed = [f"{row['claim']} (seed {row['seed']})" for row in mine if not row["found"]]
    slowest = max((row["seconds"] for row in mine if row["found"]), default=0)
    print(f"The search's slowest find took {slowest:.2g} s. Missed: {', '.join(missed) or 'none'}.")
    true = [row for row in rows if row["tool"] == "true"]
    print(
        f"{sum(row['found'] for row in true)} false alarms in {len(true)} runs of up to "
        f"{_TRUE_TRIALS:,} trials, on {len({row['claim'] for row in true})} true claims."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a file of JSON lines")
    parser.add_argument("--tools", nargs="*", choices=list(TOOLS), default=list(TOOLS))
    parser.add_argument("--claims", nargs="+", default=[""], help="parts of names")
    parser.add_argument("--seeds", nargs="+", type=int, default=range(5))
    parser.add_argument("--seconds", type=float, default=10, help="CPU time for each run")
    parser.add_argument("--jobs", type=int, default=2, help="runs at once")
    options = parser.parse_args()
    options.results.touch()
    rows = [json.loads(line) for line in options.results.read_text().splitlines()]
    done = {(row["tool"], row["claim"], row["seed"]) for row in rows}
    wanted = [
        (tool, name, seed)
        for seed in options.seeds
        for claims, tools in GROUPS.values()
        for name in claims
        for tool in tools
        if tool in options.tools and any(part in name for part in options.claims)
    ]
    gc.freeze()  # Or a fork's first full collection would copy all the imported modules.
    with ProcessPoolExecutor(options.jobs, get_context("fork")) as pool:
        runs = [pool.submit(timed, *run, options.seconds) for run in wanted if run not in done]
        for run in as_completed(runs):
            rows.append(run.result())
            with options.results.open("a") as file:
                print(json.dumps(rows[-1]), file=file)
    report(rows)


if __name__ == "__main__":
    main()
