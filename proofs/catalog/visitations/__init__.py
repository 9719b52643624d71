"""The post "Visitations and On-Policy Distributions" (2019), for every number of states.

Rows go to the left of P: h is the start law, d_t the law of S_t, n the visitations and mu the
on-policy distribution. Columns go to its right: r is the expected rewards, and V the values.
"""

from proofs.catalog.visitations import actions, discounts, episodes, horizons, meanings

_SUBJECTS = (meanings, horizons, episodes, discounts, actions)

ENTRIES = [entry for subject in _SUBJECTS for entry in subject.ENTRIES]
