"""Where a policy can go and where it can stay, whatever the sizes of the probabilities."""

from collections.abc import Collection, Iterable

from exactrl.control.problems import Plan, Problem
from exactrl.linear import components


def routes(
    problem: Problem, pairs: Collection[int], goals: Collection[int], *, or_end: bool = False
) -> dict[int, int]:
    """Return, for each other state from which these pairs can reach a goal, one that nears it.

    With `or_end`, the end of the episode is a goal. A state keeps its first pair if the first
    pairs alone have a way.
    """
    owners = problem.owners
    firsts = {owners[k]: k for k in sorted(pairs, reverse=True)}
    chosen: dict[int, int] = {}
    reached = set(goals)
    for usable in (set(firsts.values()), set(pairs)):
        queue = [k for k in usable if problem.ends[k]] if or_end else []
        queue += [k for y in reached for k in problem.entrances[y] if k in usable]
        queue.sort()
        for k in queue:
            if (x := owners[k]) not in reached:
                reached.add(x)
                chosen[x] = k
                queue += [j for j in problem.entrances[x] if j in usable]
    return chosen


def made_to_end(problem: Problem, plan: Plan, fallback: Plan) -> Plan:
    """Return the plan, with that of a policy that surely ends wherever it could never end."""
    ending = routes(problem, plan, (), or_end=True)
    return [ending.get(x, k) for x, k in enumerate(fallback)]


def safe_pairs(problem: Problem, goals: Collection[int]) -> set[int]:
    """Return the pairs after which some policy reaches a goal or the end with probability 1."""
    pairs, states = set(range(len(problem.rows))), set(range(problem.size))
    while lost := states.difference(goals, routes(problem, pairs, goals, or_end=True)):
        states -= lost
        _discard(problem, pairs, (k for y in lost for k in problem.entrances[y]), goals)
        pairs.difference_update(k for y in lost for k in problem.options[y])
    return pairs


def end_components(problem: Problem, among: Iterable[int]) -> list[list[int]]:
    """Return the largest sets of these pairs that one policy can all take again and again."""
    owners, rows = problem.owners, problem.rows
    pairs = {k for k in among if not problem.ends[k]}
    while pairs:
        successors: list[set[int]] = [set() for _ in problem.options]
        for k in pairs:
            successors[owners[k]].update(rows[k])
        group = {x: place for place, found in enumerate(components(successors)) for x in found}
        leaving = [k for k in pairs if any(group[y] != group[owners[k]] for y in rows[k])]
        if not leaving:
            break
        _discard(problem, pairs, leaving, ())
    grouped: dict[int, list[int]] = {}
    for k in sorted(pairs):
        grouped.setdefault(group[owners[k]], []).append(k)
    return list(grouped.values())


def _discard(problem: Problem, pairs: set[int], bad: Iterable[int], goals: Collection[int]) -> None:
    """Remove the bad pairs, and each pair into a state that is left with no way on.

    The callers' loops would find those too, but along a corridor only one in each pass.
    """
    owners = problem.owners
    moving = {k for k in pairs if problem.ends[k] or problem.rows[k].keys() != {owners[k]}}
    ways = [0] * problem.size
    for k in moving:
        ways[owners[k]] += 1
    queue = list(bad)
    for k in queue:
        if k in moving and k in pairs:
            pairs.remove(k)
            ways[x := owners[k]] -= 1
            if not ways[x] and x not in goals:
                queue += problem.entrances[x]
