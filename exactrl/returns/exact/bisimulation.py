"""A sufficient test that two returns have one law: their nodes are bisimilar."""

from collections import defaultdict
from collections.abc import Hashable

from exactrl.mdp.outcomes import ENDED
from exactrl.numbers import NOUGHT, Scalar, form, vanishes
from exactrl.returns.process import Process


def are_alike(first: Process, x: int, second: Process, y: int) -> bool:
    """Split the nodes until those of a class have one joint law of reward and next class."""
    if not vanishes(first.gamma - second.gamma):
        return False
    sides = [(first, [*first.reached([x]), ENDED]), (second, [*second.reached([y]), ENDED])]
    classes, count = [dict.fromkeys(nodes, 0) for _, nodes in sides], 1
    while classes[0][x] == classes[1][y]:
        names: dict[Hashable, int] = {}
        classes = [
            {v: names.setdefault(_behaviour(process, v, known), len(names)) for v in nodes}
            for (process, nodes), known in zip(sides, classes, strict=True)
        ]
        if len(names) == count:
            return True
        count = len(names)
    return False


def _behaviour(process: Process, node: int, classes: dict[int, int]) -> Hashable:
    chances: dict[Hashable, Scalar] = defaultdict(lambda: NOUGHT)
    for p, y, r in process.steps[node]:
        chances[classes[y], form(r)] += p
    return frozenset((outcome, form(p)) for outcome, p in chances.items())
