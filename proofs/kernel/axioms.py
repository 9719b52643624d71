"""Everything that a derivation takes for granted."""

from enum import Enum


class NoRule(Exception):
    """The kernel cannot derive this. That says nothing about whether it is true."""


class Axiom(Enum):
    INDUCTION = "Finite induction: on a term, on the parts of a mixture, and on steps of time."
    PURE_CALLBACKS = "A claim, a step and a cost read only their arguments, and change nothing."
    EVALUATION = "The library evaluates each term, and each family of metrics, as it is defined."
    CONVEX_POWERS = "For p >= 1, |x|^p is convex, so Jensen's and Minkowski's inequalities hold."
    INTEGRALS = "Sums, integrals and suprema are monotone, and respect affine substitution."
    COUPLINGS = "For a convex cost, the quantile coupling is optimal among all couplings."
    KERNELS = "-|x - y|^a for 0 < a <= 2, and the Gaussian, are conditionally positive definite."
    MIXED_KERNELS = "So are mixtures of Gaussians, and -f(|x - y|) for a rising, concave f (Polya)."
    CALCULUS = "The signs of SymPy's derivatives show where a function rises, and is convex."
    MEAN_VALUE = "The mean value theorem holds, and SymPy differentiates exp and log correctly."
    MIXTURES = "Jensen's inequality, and the mixing of couplings, hold for integrals as for sums."
    CATEGORICAL = "The categorical projection is a Markov kernel that averages the CDF on cells."
    QUANTILE = "The quantile projection reads the quantile function at fixed levels."
    CLIPPING = "Clipping brings no two points further apart, and keeps the CDF between its ends."
    MATRIX_NORMS = "A matrix's L_1, L_2, L_oo norm is its top column sum, singular value, row sum."
    BANACH = "A contraction of a complete metric space has one fixed point, the limit of iterates."
    MARKOV = "An expectation over paths may be taken one transition at a time."
    LINEAR_SOLVE = "For gamma < 1, x = b + gamma P x has a solution, and the solver returns it."
    ABSORPTION = "If every episode ends, P^k tends to 0, and linear-solve holds at gamma = 1."
    INDEPENDENCE = "Conditioning on one variable leaves the law of an independent one as it is."
    LIMITS = "Limits respect sums, products and order, and 1/k tends to 0."
    WEAK_LIMITS = "Almost sure convergence gives weak convergence, and weak limits are unique."
    DKW = "K samples are over e from their law in KS with probability at most 2 exp(-2 K e^2)."
    SYMBOLIC_RUNS = "Code gives on symbols what it gives on all numbers that compare the same way."
    TANGENTS = "exp lies above its tangents, and log lies below its tangents."
    PROSE = "The sentences that join the checked steps of a row are right. No machine checks them."
    SOLVER = "z3 is right where it finds that polynomial conditions have no real solution."

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")


def labels(axioms: frozenset[Axiom]) -> tuple[str, ...]:
    return tuple(sorted(axiom.label for axiom in axioms))
