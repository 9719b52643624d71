"""Proofs and refutations of statements about the operators, metrics and MDPs of `exactrl`."""

from proofs.claims.domains import (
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
from proofs.claims.relations import all_of, any_of, assume, eq, ge, gt, le, lt
from proofs.claims.verdicts import ClaimError, UnexpectedVerdict, Verdict
from proofs.provers.moduli import Modulus, modulus
from proofs.statements.claims import claim
from proofs.statements.contractions import contraction
from proofs.statements.identities import identity

__all__ = [
    "ClaimError",
    "Modulus",
    "UnexpectedVerdict",
    "Verdict",
    "all_of",
    "any_of",
    "assume",
    "claim",
    "contraction",
    "distributions",
    "eq",
    "ge",
    "gt",
    "identity",
    "integers",
    "le",
    "lt",
    "mdps",
    "modulus",
    "one_of",
    "policies",
    "reals",
    "return_functions",
    "value_functions",
    "vectors",
]
