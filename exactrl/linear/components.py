"""Strongly connected components of a directed graph."""

from collections.abc import Iterable, Sequence


def components(successors: Sequence[Iterable[int]]) -> list[list[int]]:
    """Return the components, each after all those that it leads to.

    This is Tarjan's algorithm with its own stack, so a long chain is no deeper than a short one.

    Examples:
        >>> components([[1], [0, 2], []])
        [[2], [0, 1]]
    """
    finished = len(successors) + 1
    lowest = [0] * len(successors)  # The lowest height on `open_nodes` that a node reaches.
    open_nodes: list[int] = []
    found = []
    for root in range(len(successors)):
        if lowest[root]:
            continue
        open_nodes.append(root)
        lowest[root] = 1
        path = [(root, 1, iter(successors[root]))]
        while path:
            node, height, remaining = path[-1]
            for successor in remaining:
                if not lowest[successor]:
                    open_nodes.append(successor)
                    lowest[successor] = len(open_nodes)
                    path.append((successor, len(open_nodes), iter(successors[successor])))
                    break
                if lowest[successor] < lowest[node]:
                    lowest[node] = lowest[successor]
            else:
                path.pop()
                if lowest[node] == height:
                    found.append(open_nodes[height - 1 :])
                    del open_nodes[height - 1 :]
                    for member in found[-1]:
                        lowest[member] = finished
                else:
                    parent = path[-1][0]
                    lowest[parent] = min(lowest[parent], lowest[node])
    return found
