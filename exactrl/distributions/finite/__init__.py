"""Laws on finitely many atoms. `masses` has the algorithms, and `distribution` checks input."""

from exactrl.distributions.finite.distribution import (
    Distribution,
    as_masses,
    dirac,
    empirical,
    optimal_coupling,
    read_list,
    read_weighted,
    require_distribution,
)

__all__ = [
    "Distribution",
    "as_masses",
    "dirac",
    "empirical",
    "optimal_coupling",
    "read_list",
    "read_weighted",
    "require_distribution",
]
