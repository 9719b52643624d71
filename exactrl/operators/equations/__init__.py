"""The equations of a fixed point: `systems` gathers them, and `piecewise` solves them."""

from exactrl.operators.equations.forms import (
    Combination,
    Value,
    as_combination,
    unknowns,
    weighted_sum,
)

__all__ = ["Combination", "Value", "as_combination", "unknowns", "weighted_sum"]
