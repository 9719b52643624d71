"""A change of unknowns for a system whose denominators go by column, as those of visits do.

Solvers clear the denominators of each row, and would then multiply unrelated ones together.
"""

from collections.abc import Iterable
from functools import reduce
from statistics import fmean

from flint import fmpq, fmpz

from exactrl.linear.rational.integer_rows import Rows

# A smaller system is solved in about the time that it takes to look.
_FEWEST_UNKNOWNS = 24
# So many rows are compared with as many columns.
_SAMPLE = 6
# The change must shorten a row's denominator to this share, and by at least so many bits.
_MOST_SHARE, _LEAST_BITS_SAVED = 2 / 3, 4
# Units of very unlike sizes would spoil the system for floats, so the short ones are doubled.
_SPREAD_BITS = 6


def column_units(rows: Rows) -> list[fmpz] | None:
    """Return a common denominator for each column, if those of the rows seem far longer."""
    if len(rows) < _FEWEST_UNKNOWNS:
        return None
    sample = range(len(rows))[:: len(rows) // _SAMPLE]
    across = fmean(_common(rows[i].values()).bit_length() for i in sample)
    down = fmean(_common(row[j] for row in rows if j in row).bit_length() for j in sample)
    longest_useful = min(_MOST_SHARE * across, across - _LEAST_BITS_SAVED)
    if down > longest_useful:
        return None
    units = [fmpz(1)] * len(rows)
    for row in rows:
        for j, entry in row.items():
            units[j] = units[j].lcm(entry.q)
    least = max(units).bit_length() - _SPREAD_BITS
    if least > longest_useful:
        return None
    return [unit << max(0, least - unit.bit_length()) for unit in units]


def in_units(rows: Rows, units: list[fmpz]) -> Rows:
    """Return the rows for the unknowns x[j] / units[j]. Row i has the denominator units[i]."""
    return [
        {j: entry * units[j] / unit for j, entry in row.items()}
        for row, unit in zip(rows, units, strict=True)
    ]


def _common(entries: Iterable[fmpq]) -> fmpz:
    return reduce(fmpz.lcm, [x.q for x in entries], fmpz(1))
