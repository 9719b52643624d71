"""Solving x = b + s A x where the entries are formulas."""

from collections.abc import Mapping, Sequence

from flint import fmpq, fmpq_mat, fmpq_mpoly

from exactrl.linear.rational import singular
from exactrl.numbers import NONZERO, Formula, Scalar, permitted
from exactrl.numbers.formula import quotient
from exactrl.numbers.rings import Ring, ring_of

Row = dict[int, fmpq_mpoly]


def solve_polynomial(
    rows: Sequence[Mapping[int, Scalar]], scale: Scalar, constants: Sequence[Scalar]
) -> list[Scalar]:
    """Return the only x with x = constants + scale * rows x, in lowest terms."""
    entries = [entry for row in rows for entry in row.values()]
    formulas = [x for x in (scale, *constants, *entries) if isinstance(x, Formula)]
    ring = ring_of(g for source in {x.ring for x in formulas} for g in source.generators)
    right, common = _cleared(constants, ring)
    step, below = _parts(scale, ring)
    if below.is_one() and not any(isinstance(entry, Formula) for entry in entries):
        numerators, determinant = _by_characteristic_polynomial(rows, step, right, ring)
    else:
        matrix = []
        for i, row in enumerate(rows):
            equation = {j: -scale * entry for j, entry in row.items()}
            equation[i] = equation.get(i, 0) + fmpq(1)
            coefficients, multiple = _cleared(list(equation.values()), ring)
            matrix.append(dict(zip(equation, coefficients, strict=True)))
            matrix[i][len(rows)] = right[i] * multiple
        numerators, determinant = _by_elimination(matrix, ring)
    if not permitted(quotient(ring, determinant, ring.one), NONZERO):
        raise singular()
    return [quotient(ring, numerator, determinant * common) for numerator in numerators]


def _parts(x: Scalar, ring: Ring) -> tuple[fmpq_mpoly, fmpq_mpoly]:
    return x.parts_in(ring) if isinstance(x, Formula) else (ring.one * x, ring.one)


def _cleared(values: Sequence[Scalar], ring: Ring) -> tuple[list[fmpq_mpoly], fmpq_mpoly]:
    """Return the numerators of the values over their least common denominator, and that."""
    parts = [_parts(x, ring) for x in values]
    common = ring.one
    for _, below in parts:
        if not below.is_one():
            common *= below / below.gcd(common)
    return [above * (common / below) for above, below in parts], common


def _by_characteristic_polynomial(
    rows: Sequence[Mapping[int, Scalar]], s: fmpq_mpoly, b: list[fmpq_mpoly], ring: Ring
) -> tuple[list[fmpq_mpoly], fmpq_mpoly]:
    """Return adj(I - sA) b and det(I - sA) for a rational matrix A.

    If det(I - sA) is the sum of c_k s^k, then adj(I - sA) b is the sum of u_k s^k for k < n,
    where u_k = A u_(k-1) + c_k b. Each monomial of b is one column of a rational matrix.
    """
    size = len(rows)
    matrix = fmpq_mat(size, size)
    for i, row in enumerate(rows):
        for j, entry in row.items():
            assert isinstance(entry, fmpq)
            matrix[i, j] = entry
    coefficients = matrix.charpoly().coeffs()[::-1]
    terms = [entry.to_dict() for entry in b]
    monomials = list({monomial for entry in terms for monomial in entry})
    if not monomials:
        monomials = [(0,) * len(ring.generators)]
    columns = fmpq_mat([[entry.get(monomial, 0) for monomial in monomials] for entry in terms])
    # The sums are gathered with s as one more variable, and s is put in at the end.
    gathered: list[dict[tuple[int, ...], fmpq]] = [{} for _ in rows]
    u = fmpq_mat(size, len(monomials))
    for k in range(size):
        u = matrix * u + coefficients[k] * columns
        keys = [(*monomial, k) for monomial in monomials]
        for sums, values in zip(gathered, u.tolist(), strict=True):
            sums.update(zip(keys, values, strict=True))
    constant = (0,) * len(ring.generators)
    gathered.append({(*constant, k): c for k, c in enumerate(coefficients)})
    wider = ring.context.append_gens("s")
    *numerators, determinant = (
        wider.from_dict(sums).compose(*ring.context.gens(), s) for sums in gathered
    )
    return numerators, determinant


def _by_elimination(matrix: list[Row], ring: Ring) -> tuple[list[fmpq_mpoly], fmpq_mpoly]:
    """Return the solution times the determinant, and the determinant, up to one sign.

    This is Bareiss's elimination on sparse rows; the last column is the right side. A row that
    a step does not touch would only be rescaled, so it is left over the pivot that last met it.
    """
    size = len(matrix)
    waiting = {i: {j: x for j, x in row.items() if not x.is_zero()} for i, row in enumerate(matrix)}
    last_pivot = dict.fromkeys(waiting, ring.one)
    previous, done = ring.one, []
    while waiting:
        chosen, column = _sparsest_pivot(waiting, size)
        pivot_row = waiting.pop(chosen)
        if last_pivot[chosen] is not previous:
            pivot_row = {j: x * previous / last_pivot[chosen] for j, x in pivot_row.items()}
        pivot = pivot_row.pop(column)
        for i, row in waiting.items():
            if (factor := row.pop(column, None)) is not None:
                mixed = {j: x * pivot for j, x in row.items()}
                for j, x in pivot_row.items():
                    mixed[j] = mixed[j] - factor * x if j in mixed else -factor * x
                waiting[i] = {j: x / last_pivot[i] for j, x in mixed.items() if not x.is_zero()}
                last_pivot[i] = pivot
        done.append((column, pivot, pivot_row))
        previous = pivot
    solution = {size: -previous}
    for column, pivot, row in reversed(done):
        solution[column] = -sum((x * solution[j] for j, x in row.items()), ring.one * 0) / pivot
    return [solution[j] for j in range(size)], previous


def _sparsest_pivot(rows: dict[int, Row], size: int) -> tuple[int, int]:
    """Markowitz's rule: the entry whose elimination can fill in the fewest others."""
    heights = [0] * (size + 1)
    for row in rows.values():
        for j in row:
            heights[j] += 1
    candidates = [
        ((len(row) - 1) * (heights[j] - 1), len(entry), i, j)
        for i, row in rows.items()
        for j, entry in row.items()
        if j < size
    ]
    if not candidates:
        raise singular()
    return min(candidates)[2:]
