"""One Bellman backup in the CDF form and the density form."""

from typing import Any

from exactrl.distributions import dirac
from exactrl.distributions.draws import law_drawn
from exactrl.distributions.mixtures import explicit
from exactrl.distributions.sums import SumLaw, Summand
from exactrl.mdp import MDP
from exactrl.mdp.estimates import estimate_entries
from exactrl.mdp.model import require_mdp
from exactrl.mdp.outcomes import ENDED
from exactrl.mdp.policies import PolicyLike
from exactrl.numbers import ONE, Reader, Table, quoted
from exactrl.operators.readings.dynamics import Dynamics, Place


def backup(mdp: MDP, estimate: Any, policy: PolicyLike = None) -> Table:
    """Return the laws of R + gamma G(X'), whether or not those sums have closed forms.

        cdf(z) = E F_X'((z - R)/gamma),  density(z) = E p_X'((z - R)/gamma) / gamma

    Each is exact, or needs `width=`. The estimate is by state, by (state, action) or one for all.

    References:
        Bellemare, Dabney and Rowland, Distributional Reinforcement Learning, equation 4.9.

    Examples:
        >>> from exactrl import Pareto, Uniform
        >>> law = backup(MDP({"x": [(1, "x", Uniform(0, 1))]}, gamma="1/2"), Pareto(1))["x"]
        >>> law.cdf("3/2"), law.density(2)
        (1 - log(3)/2, 1/4)
    """
    require_mdp(mdp)
    given, by_action = estimate_entries(mdp, estimate)
    dynamics, read = Dynamics(mdp, policy, by_action), Reader(mdp, estimate, policy)
    entries = (explicit(law, read, f"the estimate at {quoted(key)}") for key, law in given.items())
    laws = dict(zip(dynamics.places, entries, strict=True)) | {ENDED: dirac(0)}

    def law(place: Place) -> SumLaw:
        x, actions = (
            (place, dynamics.policy[place])
            if isinstance(place, int)
            else (place[0], [(place[1], ONE)])
        )
        parts = []
        for a, weight in actions:
            for p, y, r in mdp.choices[x][a].outcomes:
                ahead = (
                    [(ONE, laws[y])]
                    if y in laws
                    else [(w, laws[y, b]) for b, w in dynamics.policy[y]]
                )
                reward = law_drawn(r) or dirac(r)
                parts += [
                    Summand(weight * p * w, reward, later, mdp.discount) for w, later in ahead
                ]
        return SumLaw(tuple(parts))

    results = list(map(law, dynamics.places))
    return mdp.by_action(results) if by_action else mdp.by_state(results)
