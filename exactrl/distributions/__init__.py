"""Probability distributions on the real line."""

from exactrl.distributions.finite import Distribution, dirac, empirical, optimal_coupling
from exactrl.distributions.finite.masses import Masses
from exactrl.distributions.infinite import InfiniteLaw
from exactrl.distributions.infinite.families import (
    Geometric,
    Normal,
    Pareto,
    PiecewisePolynomial,
    Uniform,
)
from exactrl.distributions.law import Law
from exactrl.distributions.mixtures import mixture

__all__ = [
    "Distribution",
    "Geometric",
    "InfiniteLaw",
    "Law",
    "Masses",
    "Normal",
    "Pareto",
    "PiecewisePolynomial",
    "Uniform",
    "dirac",
    "empirical",
    "mixture",
    "optimal_coupling",
]
