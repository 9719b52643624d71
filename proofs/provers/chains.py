"""The chains on which a lambda-return of laws comes as near to its bound as one likes.

Let N be the power of the distance in which gains are counted, and let a discount multiply it by
s. At the j-th state of a chain without rewards, put mass s^j at gamma^-j and the rest at 0. Each
such law is at the same N from 0 as a point mass at 1. After j discounts all their atoms meet at 1,
where N is linear in the mass. So on n transitions the ratio of the Ns is the sum over j <= n of
(1 - lambda) lambda^(j-1) s^j, which is the gain times 1 - (lambda s)^n.
"""

import exactrl as rl
from exactrl.numbers import NOUGHT, ONE, Scalar, generator, observed, power, vanishes
from proofs.kernel.metrics.laws import Laws, Mixing
from proofs.provers.bounds import Setting
from proofs.provers.guards import AtAPoint, at_simple_values
from proofs.provers.witnesses import Example

_LENGTH = 3


def approaching(setting: Setting, laws: Laws, factor: Scalar) -> Example | None:
    """Return a chain of the family, if the ratios on the family tend to the factor."""
    operator, metric = setting.operator, setting.metric
    is_linear = laws.mixing is Mixing.SEMINORM or type(metric) is rl.Transport
    if setting.on is not None or type(operator) is not type(rl.lambda_return(0)):
        return None
    [weight] = operator.scalars()
    if not is_linear or not laws.is_homogeneous or laws.degree is None or vanishes(weight):
        return None
    gamma = generator(rl.gamma)
    s = power(gamma, laws.degree / laws.norm_power)
    gain = (1 - weight) * s / (1 - weight * s)
    if not vanishes(factor - power(gain, laws.norm_power / laws.root)):
        return None
    states = range(_LENGTH + 1)
    chain = rl.MDP({j: [(1, j + 1 if j < _LENGTH else None, 0)] for j in states}, rl.gamma)
    v = {j: rl.Distribution([(NOUGHT, 1 - s**j), (ONE / gamma**j, s**j)]) for j in states}
    example = Example(chain, None, dict.fromkeys(states, rl.dirac(0)), v)
    # One run of the real code must agree with the formula.
    with observed(AtAPoint()):
        after = metric.powered(operator.apply(chain, example.u), operator.apply(chain, v))
        before = metric.powered(example.u, v)
    expected = gain * (1 - (weight * s) ** _LENGTH)
    after, before, expected, q = (
        at_simple_values(x, {}) for x in (after, before, expected, laws.norm_power)
    )
    return example if vanishes(after - before * power(expected, q)) else None
