"""The search for a counterexample."""

from collections.abc import Mapping
from random import Random
from time import monotonic
from typing import Any

from proofs.claims.choices import Choices
from proofs.claims.domains import Domain
from proofs.search.sampling import Sampler
from proofs.search.shrinking import replaying, shrink
from proofs.search.trials import Trials

_FAULTS_BEFORE_GIVING_UP = 200
_MOST_SHRINKING_TRIALS = 5000
_LEAST_SHRINKING_SECONDS = 1


def build(domains: Mapping[str, Domain], choices: Choices) -> dict[str, Any]:
    """Decode the choices into arguments. An MDP is built before whatever depends on it."""
    arguments: dict[str, Any] = {}
    for name in sorted(domains, key=lambda name: domains[name].needs is not None):
        arguments[name] = domains[name].build(choices, name, arguments)
    return {name: arguments[name] for name in domains}


def search(
    trials: Trials, domains: Mapping[str, Domain], deadline: float, seed: int, evaluations: float
) -> None:
    """Look for a counterexample, and leave the smallest one found in `trials`."""

    def refutes(choices: Choices) -> bool:
        return trials.refutes(build(domains, choices))

    random, choices = Random(seed), replaying({})
    while not refutes(choices):
        is_hopeless = trials.faults == trials.count >= _FAULTS_BEFORE_GIVING_UP
        if is_hopeless or trials.count >= evaluations or monotonic() > deadline:
            return
        choices = Choices(Sampler(random, trials.count))
    last_trial = trials.count + _MOST_SHRINKING_TRIALS
    deadline = max(deadline, monotonic() + _LEAST_SHRINKING_SECONDS)
    shrink(choices, refutes, lambda: trials.count >= last_trial or monotonic() > deadline)
