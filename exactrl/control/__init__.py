"""Optimal control: values, policies, linear programs and their dependence on the discount."""

from exactrl.control.discounts import discount_regions
from exactrl.control.greedy_policies import greedy
from exactrl.control.methods.horizons import iterated_values
from exactrl.control.programs.duality import Certificate, LinearPrograms, linear_programs
from exactrl.control.programs.occupancies import policy_from_occupancy
from exactrl.control.programs.program import LinearProgram
from exactrl.control.solutions import Optimal, optimal

__all__ = [
    "Certificate",
    "LinearProgram",
    "LinearPrograms",
    "Optimal",
    "discount_regions",
    "greedy",
    "iterated_values",
    "linear_programs",
    "optimal",
    "policy_from_occupancy",
]
