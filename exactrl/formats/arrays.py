"""Reading a model from arrays, in the layout of pymdptoolbox."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactrl.errors import ModelError
from exactrl.mdp import MDP
from exactrl.numbers import NumberLike, quoted, without_collection

Indices = NDArray[np.intp]
# The rewards of one action, given the states and the next states of its transitions.
Rewards = Callable[[Indices, Indices], Any]


@without_collection()
def from_arrays(P: Any, R: Any, gamma: NumberLike, start: Any = None) -> MDP:
    """Return the MDP in which action a leads from s to t with probability P[a][s, t].

    P has the shape (A, S, S), or lists one matrix for each action, dense or sparse. R has the
    shape (S, A), (S,) or (A, S, S), or lists one vector or matrix for each action. `start` is a
    state, {state: probability} or a vector. Entries may be any numbers, symbols included.

    Examples:
        >>> from_arrays([[[0.5, 0.5], [0, 1]]], [3, 0], gamma=0.9).outcomes(0, 0)
        [(1/2, 0, 3), (1/2, 1, 3)]
    """
    matrices = _transition_matrices(P)
    size = matrices[0].shape[0]
    transitions: dict[int, dict[int, Any]] = {state: {} for state in range(size)}
    paid = _rewards(R, size, len(matrices))
    for action, (matrix, rewards) in enumerate(zip(matrices, paid, strict=True)):
        states, successors = np.nonzero(matrix != 0)
        ends = np.searchsorted(states, np.arange(size + 1))
        if len(empty := np.flatnonzero(np.diff(ends) == 0)):
            raise ModelError(
                f"state {empty[0]}, action {action}: the row of P is all zeros, and must sum to 1"
            )
        columns = matrix[states, successors], successors, rewards(states, successors)
        outcomes = list(zip(*map(_entries, columns), strict=True))
        for state, (first, last) in enumerate(pairwise(ends.tolist())):
            transitions[state][action] = outcomes[first:last]
    if isinstance(start, list | tuple) or np.ndim(start):
        if (shape := _array(start).shape) != (size,):
            raise ModelError(f"start has the shape {shape}, and there are {size} states")
        start = dict(enumerate(start))
    return MDP(transitions, gamma, start)


def _entries(column: NDArray[Any]) -> Sequence[Any]:
    """Equal entries become one object, which the MDP then reads once."""
    if column.dtype == object:
        return list(column)
    values, places = np.unique(column, return_inverse=True)
    # A narrow float is read at its own precision, which a Python float would hide.
    distinct = list(values) if column.dtype in (np.float16, np.float32) else values.tolist()
    return list(map(distinct.__getitem__, places.tolist()))


def _is_sparse(given: Any) -> bool:
    return hasattr(given, "tocsr")


def _array(given: Any) -> Any:
    """Return a sparse array in rows, or a dense one whose entries keep their types."""
    if _is_sparse(given):
        from scipy.sparse import csr_array

        return csr_array(given, copy=True) if given.ndim == 2 else given.toarray()
    if hasattr(given, "dtype"):
        return np.asarray(given)
    try:
        return np.array(given, object)
    except ValueError:
        raise ModelError(f"the parts of {quoted(given)} differ in shape") from None


def _parts(given: Any) -> list[Any] | None:
    """Return the arrays in a list of arrays, or along the first axis of three."""
    if _is_sparse(given):
        return [_array(given[a]) for a in range(given.shape[0])] if given.ndim == 3 else None
    if not isinstance(given, list | tuple):
        given = _array(given)
        if given.ndim != 3 and (given.ndim != 1 or given.dtype != object):
            return None
    if not len(given) or not all(isinstance(x, list | tuple) or np.ndim(x) for x in given):
        return None
    return list(map(_array, given))


def _transition_matrices(P: Any) -> list[Any]:
    rule = "P must have the shape (A, S, S), or list one S by S matrix for each action"
    matrices = _parts(P)
    if matrices is None or matrices[0].ndim != 2:
        raise ModelError(f"{rule}, and it has the shape {_array(P).shape}. For a chain, pass [P].")
    size = matrices[0].shape[-1]
    for action, matrix in enumerate(matrices):
        if matrix.shape != (size, size):
            is_by_state = len(matrices) == size
            hint = " If it is (S, A, S), pass P.transpose(1, 0, 2)." if is_by_state else ""
            raise ModelError(f"{rule}, and P[{action}] has the shape {matrix.shape}.{hint}")
    return matrices


def _rewards(R: Any, size: int, actions: int) -> list[Rewards]:
    parts = _parts(R)
    is_by_state = parts and len(parts) == size and all(x.shape == (actions,) for x in parts)
    if is_by_state and size == actions > 1 and any(hasattr(x, "shape") for x in R):
        raise ModelError(
            "with as many actions as states, the arrays in R may be by state or by action. "
            "Pass one array of the shape (S, A)."
        )
    if parts is None or is_by_state:
        table = _array(R)
        table = table.toarray() if _is_sparse(table) else table
        if table.shape == (size,):
            return [_by_state(table)] * actions
        if table.shape == (size, actions):
            return [_by_state(column) for column in table.T]
        found = f"the shape {table.shape}"
    else:
        vectors = [(size,), (size, 1), (1, size)]
        if len(parts) == actions and all(x.shape in (*vectors, (size, size)) for x in parts):
            return [_by_state(x) if x.shape in vectors else _by_transition(x) for x in parts]
        found = f"{len(parts)} parts, of the shapes {quoted(sorted({x.shape for x in parts}))}"
    raise ModelError(
        f"with {size} states and {actions} actions, R must have the shape ({size}, {actions}), "
        f"({size},) or ({actions}, {size}, {size}), and it has {found}"
    )


def _by_state(vector: Any) -> Rewards:
    dense = (vector.toarray() if _is_sparse(vector) else vector).ravel()
    return lambda states, _: dense[states]


def _by_transition(matrix: Any) -> Rewards:
    return lambda states, successors: matrix[states, successors]
