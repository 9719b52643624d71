"""The exact Lipschitz constant of an affine operator on one MDP: the norm of its matrix."""

from collections.abc import Sequence
from typing import Any

import sympy
from flint import fmpq, fmpq_mat, fmpq_poly

import exactrl as rl
from exactrl.linear import Matrix
from exactrl.numbers import (
    ONE,
    Scalar,
    is_real_everywhere,
    largest,
    magnitude,
    maximum,
    power,
    read_number,
    show,
    total,
)
from exactrl.operators import Operator, linear_part
from proofs.claims.journals import Journal
from proofs.claims.verdicts import Step
from proofs.kernel.axioms import Axiom, NoRule
from proofs.kernel.operators.gains import Bound
from proofs.kernel.operators.transitions import WatchedDynamics

_AXIOMS = frozenset({Axiom.INDUCTION, Axiom.PURE_CALLBACKS, Axiom.EVALUATION, Axiom.MATRIX_NORMS})
_MOST_STATES_IN_L2, _MOST_ROWS_SHOWN = 64, 20
NORMS = (rl.norm(1), rl.norm(2), rl.sup_norm)


def matrix_of(operator: Operator, mdp: rl.MDP, policy: Any, by_action: bool = False) -> Matrix:
    try:
        matrix = linear_part(operator, WatchedDynamics(mdp, policy, by_action))
    except (rl.NoClosedForm, rl.Undecided, rl.Undefined) as error:
        raise NoRule(str(error)) from error
    if not all(is_real_everywhere(x) for row in matrix.rows for x in row.values()):
        raise NoRule("the operator's matrix is not shown to be real for all values of its symbols")
    return matrix


def row_sums(matrix: Matrix) -> list[Scalar]:
    return [total([magnitude(x) for x in row.values()]) for row in matrix.rows]


def matrix_norm(matrix: Matrix, metric: rl.Metric) -> Bound:
    """Return the least bound, in one of the `NORMS`."""
    if metric == rl.sup_norm:
        return _norm(matrix, "largest sum of sizes in a row", maximum(row_sums(matrix)))
    if metric == rl.norm(1):
        sums = row_sums(matrix.transposed)
        return _norm(matrix, "largest sum of sizes in a column", maximum(sums))
    if metric == rl.norm(2):
        scale, gram = scaled_gram(matrix)
        top = magnitude(scale) * power(top_eigenvalue(gram)[0], fmpq(1, 2))
        return _norm(matrix, "largest singular value", top)
    raise NoRule(f"no rule covers {metric!r}")


def _norm(matrix: Matrix, meaning: str, value: Scalar) -> Bound:
    journal = Journal(_MOST_ROWS_SHOWN)
    with journal.inside("evaluation", "On this MDP the operator is V -> b + A V."):
        for i, row in enumerate(matrix.rows):
            text = "Row {} of A has {} in the columns {}."
            journal.note("evaluation", text, i, list(row.values()), list(row))
    text = f"The modulus is the {meaning} of A, which is {show(value)}."
    return Bound(value, _AXIOMS, (*journal.steps(), Step(text, "matrix-norms")))


def scaled_gram(matrix: Matrix) -> tuple[Scalar, fmpq_mat]:
    """Write the matrix as s B with B rational, and return s and B^T B."""
    size = len(matrix.rows)
    if size > _MOST_STATES_IN_L2:
        raise NoRule(f"the constant in norm(2) is found only up to {_MOST_STATES_IN_L2} states")
    entries = [(i, j, x) for i, row in enumerate(matrix.rows) for j, x in row.items()]
    scale = next((x for _, _, x in entries if not isinstance(x, fmpq)), ONE)
    rational = fmpq_mat(size, size)
    for i, j, x in entries:
        if not isinstance(ratio := x / scale, fmpq):
            raise NoRule("the operator's matrix is not a multiple of a rational one")
        rational[i, j] = ratio
    return scale, rational.transpose() * rational


def top_eigenvalue(symmetric: fmpq_mat) -> tuple[Scalar, fmpq_poly]:
    """Return the largest eigenvalue, and its minimal polynomial."""
    factors = [factor for factor, _ in symmetric.charpoly().factor()[1]]
    roots: Sequence[Scalar] = [_last_root(factor) for factor in factors]
    top = largest(roots)
    return top, next(f for f, root in zip(factors, roots, strict=True) if root is top)


def _last_root(irreducible: fmpq_poly) -> Scalar:
    """Return the largest root of a polynomial whose roots are all real."""
    coefficients = [int(c) for c in irreducible.numer().coeffs()[::-1]]
    polynomial = sympy.Poly(coefficients, sympy.Symbol("x"))
    return read_number(sympy.rootof(polynomial, irreducible.degree() - 1))
