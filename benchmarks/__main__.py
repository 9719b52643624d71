"""Time exactrl beside its peers: `python -m benchmarks [part of a workload's name]`."""

import sys
from time import process_time

import sympy
from sympy.core.intfunc import igcd

from benchmarks.workloads import WORKLOADS

_ENOUGH_SECONDS = 2
_MOST_RUNS = 5


def fastest(run):
    """Return the least CPU time of a few runs, and the answer."""
    times = []
    while len(times) < _MOST_RUNS and sum(times) < _ENOUGH_SECONDS:
        sympy.core.cache.clear_cache()
        igcd.cache_clear()
        start = process_time()
        answer = run()
        times.append(process_time() - start)
    return min(times), answer


def main(wanted=""):
    print("| Workload | exactrl (s) | Fastest peer | Peer (s) | Ratio |\n|---|---|---|---|---|")
    for name, workload in WORKLOADS.items():
        if wanted not in name:
            continue
        seconds, answers = {}, {}
        for tool, (run, comparable) in workload().items():
            seconds[tool], answer = fastest(run)
            answers[tool] = comparable(answer)
            if answers[tool] != answers["exactrl"]:
                sys.exit(f"{name}: {tool} gives another answer")
        ours = seconds.pop("exactrl")
        peer = min(seconds, key=seconds.get)
        print(
            f"| {name} | {ours:.3g} | {peer} | {seconds[peer]:.3g} | {seconds[peer] / ours:.3g} |"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
