"""Metrics and operators, as the formulas that define them."""

from exactrl.metrics import (
    CdfIntegral,
    LongestMove,
    Metric,
    Norm,
    SupNorm,
    TotalVariation,
    Transport,
    WidestCdfGap,
)
from exactrl.metrics.costs import Power
from exactrl.notebook.markup import formula, joined
from exactrl.notebook.numerals import as_expression, number
from exactrl.numbers import Scalar, vanishes
from exactrl.numbers.outputs.displayed import Fragment, typeset
from exactrl.operators import Operator, bellman, continuing, no_loop, one_step, optimality

# What stands before the power of the cost, and what stands after it.
_DISTANCES: dict[type, tuple[str, str]] = {
    Transport: (r"\int_0^1 \left|F^{-1}(u) - G^{-1}(u)\right|", r"\, du"),
    LongestMove: (r"\sup_{0 < u < 1} \left|F^{-1}(u) - G^{-1}(u)\right|", ""),
    CdfIntegral: (r"\int_{-\infty}^{\infty} \left|F(z) - G(z)\right|", r"\, dz"),
    WidestCdfGap: (r"\sup_z \left|F(z) - G(z)\right|", ""),
    TotalVariation: (r"\frac{1}{2} \int \left|dF - dG\right|", ""),
    Norm: (r"\sum_x \left|U(x) - V(x)\right|", ""),
    SupNorm: (r"\max_x \left|U(x) - V(x)\right|", ""),
}
_BACKUPS: dict[Operator, str] = {
    bellman: r"R + \gamma \, G(X')",
    no_loop: r"R + \gamma \, \mathbf{1}_{X' \neq x} \, G(X')",
    continuing: r"R + B \, G(X'), \quad B \sim \mathrm{Bernoulli}(\gamma)",
    one_step: r"R + \gamma \, \mathbb{E}\left[G(X')\right]",
    optimality: r"R + \gamma \, G(X'), \quad \text{for the action with the greatest mean}",
}


def _raised(latex: str, exponent: Scalar) -> str:
    return latex if vanishes(exponent - 1) else f"{latex}^{{{number(exponent).latex}}}"


@typeset.register
def _metric(metric: Metric) -> Fragment | None:
    cost = getattr(metric, "cost", None)
    if type(metric) not in _DISTANCES or not isinstance(cost, Power):
        return None
    before, after = _DISTANCES[type(metric)]
    body = f"{_raised(before, cost.p)} {after}"
    if not vanishes(metric.root - 1):
        body = rf"\left({body}\right)^{{{number(1 / as_expression(metric.root)).latex}}}"
    return joined(f"{metric!r}: ", formula(body))


@typeset.register
def _operator(operator: Operator) -> Fragment | None:
    backup = _BACKUPS.get(operator)
    return joined(f"{operator!r}: ", formula(rf"G(x) \leftarrow {backup}")) if backup else None
