"""Laws on finitely many atoms. `masses` has the algorithms, and `distribution` checks input."""

from exactrl.distributions.finite.couplings import optimal_coupling
from exactrl.distributions.finite.distribution import (
    Distribution,
    as_masses,
    dirac,
    empirical,
    require_distribution,
)

__all__ = [
    "Distribution",
    "as_masses",
    "dirac",
    "empirical",
    "optimal_coupling",
    "require_distribution",
]
