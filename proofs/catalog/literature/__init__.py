"""Published claims: true ones (T), and plausible false ones (F)."""

from proofs.catalog.entries import Entries
from proofs.catalog.literature import distributional, on_values, tie_rules
from proofs.catalog.literature.false_claims import FALSE_CLAIMS
from proofs.claims.verdicts import Status

_refuted = Entries()
for _id, _claim in FALSE_CLAIMS.items():
    _refuted.add(_id, _claim.text, Status.REFUTED, _claim.search, (), _claim)

ENTRIES = [
    *distributional.ENTRIES,
    *on_values.ENTRIES,
    *sorted([*_refuted, *tie_rules.ENTRIES], key=lambda entry: entry.id),
]

# True claims on wide domains, many of them tight. No search may refute one.
TRUE_CLAIMS = {
    "T01": distributional.categorical_backup_contracts,
    "T02": distributional.categorical_keeps_the_mean,
    "T03": distributional.categorical_error_is_bounded,
    "T04": distributional.quantile_backup_contracts,
    "T05": distributional.backup_contracts_energy,
    "T07": distributional.variance_solves_its_equation,
    "T08": on_values.mellowmax_never_expands,
    "T09": on_values.safe_traces_contract,
    "T10": on_values.q_lambda_is_bounded,
    "T11": on_values.advantage_learning_widens_gaps,
    "T11/consistent": on_values.consistent_contracts,
    "T12": on_values.linear_td_is_near_the_best_fit,
}

__all__ = ["ENTRIES", "FALSE_CLAIMS", "TRUE_CLAIMS"]
