"""The equations of values and visitations.

The solvers call these on a `Chain` of numbers. The prover calls them on a chain of abstract
matrices, so what it proves about visitations holds only while these lines are right.
"""

from typing import Any


def state_values(chain: Any) -> Any:
    return chain.settle(lambda v: chain.r + chain.gamma * (chain.P @ v))


def visit_counts(chain: Any) -> Any:
    return chain.settle(lambda n: chain.h + chain.gamma * (n @ chain.P))


def visit_shares(chain: Any, counts: Any) -> Any:
    return counts / (counts @ chain.ones)
