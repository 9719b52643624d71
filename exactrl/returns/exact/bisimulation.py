"""A sufficient test that two returns have one law: their nodes are bisimilar."""

from collections import defaultdict
from collections.abc import Hashable

from exactrl.mdp.outcomes import ENDED
from exactrl.numbers import NOUGHT, Scalar, form, vanishes
from exactrl.returns.process import Process

# A node, and which of the two processes it is in.
_Node = tuple[int, int]


def are_alike(first: Process, x: int, second: Process, y: int) -> bool:
    """Split the nodes until those of a class have one joint law of reward and next class.

    A node is looked at again only when one of its successors has changed class.
    """
    if not vanishes(first.gamma - second.gamma):
        return False
    steps = {
        (v, side): [(p, (w, side), form(r)) for p, w, r in process.steps[v]]
        for side, (process, root) in enumerate([(first, x), (second, y)])
        for v in (*process.reached([root]), ENDED)
    }
    sources = defaultdict(list)
    for node, outcomes in steps.items():
        for _, successor, _ in outcomes:
            sources[successor].append(node)
    classes, sizes, unsure = dict.fromkeys(steps, 0), [len(steps)], set(steps)
    while unsure and classes[x, 0] == classes[y, 1]:
        parts: dict[tuple[int, Hashable], list[_Node]] = defaultdict(list)
        for node in unsure:
            parts[classes[node], _behaviour(steps[node], classes)].append(node)
        unsure = set()
        for (old, _), nodes in sorted(parts.items(), key=lambda part: len(part[1])):
            # If every node of a class would leave it, the largest part stays.
            if len(nodes) < sizes[old]:
                classes.update(dict.fromkeys(nodes, len(sizes)))
                sizes[old] -= len(nodes)
                sizes.append(len(nodes))
                unsure.update(source for node in nodes for source in sources[node])
    return classes[x, 0] == classes[y, 1]


def _behaviour(
    outcomes: list[tuple[Scalar, _Node, Hashable]], classes: dict[_Node, int]
) -> Hashable:
    chances: dict[Hashable, Scalar] = defaultdict(lambda: NOUGHT)
    for p, successor, reward in outcomes:
        chances[classes[successor], reward] += p
    return frozenset((outcome, form(p)) for outcome, p in chances.items())
