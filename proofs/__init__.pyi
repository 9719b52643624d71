from .claims.domains import (
    action_return_functions,
    action_value_functions,
    distributions,
    integers,
    mdps,
    one_of,
    policies,
    reals,
    return_functions,
    value_functions,
    vectors,
)
from .claims.relations import all_of, any_of, assume, eq, ge, gt, le, lt
from .claims.strategies import strategy
from .claims.verdicts import ClaimError, Step, UnexpectedVerdict, Verdict
from .exercises import Exercise, Mark, drill, exercise, grade
from .provers.error_bounds import ErrorBound, error_bound
from .provers.moduli import Modulus, modulus
from .provers.tables import ModulusTable, modulus_table
from .search.checkpoints import CheckpointError
from .search.constants import BestConstant
from .statements.certificates import CertificateError, CertificateRejected
from .statements.claims import claim
from .statements.contractions import contraction
from .statements.equations import equality, fixed_point
from .statements.identities import identity
from .statements.metric_laws import convexity, homogeneity, metric_axioms, regularity
from .statements.replays import replay, smtlib

__all__ = [
    "BestConstant",
    "CertificateError",
    "CertificateRejected",
    "CheckpointError",
    "ClaimError",
    "ErrorBound",
    "Exercise",
    "Mark",
    "Modulus",
    "ModulusTable",
    "Step",
    "UnexpectedVerdict",
    "Verdict",
    "action_return_functions",
    "action_value_functions",
    "all_of",
    "any_of",
    "assume",
    "claim",
    "contraction",
    "convexity",
    "distributions",
    "drill",
    "eq",
    "equality",
    "error_bound",
    "exercise",
    "fixed_point",
    "ge",
    "grade",
    "gt",
    "homogeneity",
    "identity",
    "integers",
    "le",
    "lt",
    "mdps",
    "metric_axioms",
    "modulus",
    "modulus_table",
    "one_of",
    "policies",
    "reals",
    "regularity",
    "replay",
    "return_functions",
    "smtlib",
    "strategy",
    "value_functions",
    "vectors",
]
