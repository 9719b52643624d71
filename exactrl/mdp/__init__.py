"""Markov decision processes, and what a policy earns and visits in one."""

from exactrl.mdp.chain import Chain
from exactrl.mdp.columns import Weights
from exactrl.mdp.equations import state_values, visit_counts, visit_shares
from exactrl.mdp.model import MDP
from exactrl.mdp.policies import ReadPolicy, read_policy
from exactrl.mdp.values import action_value, value
from exactrl.mdp.visits import occupancy, on_policy_distribution, visitations

__all__ = [
    "MDP",
    "Chain",
    "ReadPolicy",
    "Weights",
    "action_value",
    "occupancy",
    "on_policy_distribution",
    "read_policy",
    "state_values",
    "value",
    "visit_counts",
    "visit_shares",
    "visitations",
]
