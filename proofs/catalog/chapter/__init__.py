"""Chapter 4 of Bellemare, Dabney and Rowland's Distributional Reinforcement Learning.

The numbers are those of the draft chapter. The false twins are ours.
"""

from proofs.catalog.chapter import (
    backups,
    contractions,
    convergence,
    counterexamples,
    distances,
    moments,
    weak_limits,
)

_SUBJECTS = (contractions, backups, distances, counterexamples, weak_limits, convergence, moments)

ENTRIES = [entry for subject in _SUBJECTS for entry in subject.ENTRIES]
