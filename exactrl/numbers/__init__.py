"""Exact numbers. The names listed here are public, for code that extends the library."""

from exactrl.numbers.algebra.extrema import largest, magnitude, maximum, precedes
from exactrl.numbers.algebra.forms import expression_of, form, show
from exactrl.numbers.algebra.formula import (
    NOUGHT,
    ONE,
    Formula,
    Scalar,
    absorb,
    denominator_of,
    generator,
    reciprocal,
    total,
)
from exactrl.numbers.algebra.powers import exp, is_real_everywhere, log, power
from exactrl.numbers.algebra.ranges import UNIT_INTERVAL, Parameter, Range
from exactrl.numbers.algebra.rings import ring_of
from exactrl.numbers.algebra.whole_parts import fingerprint, report_hash, whole_number
from exactrl.numbers.casework.assembly import Cases, Join, by_cases
from exactrl.numbers.casework.charts import chart_of
from exactrl.numbers.casework.points import Point, Span
from exactrl.numbers.casework.solver import Solver
from exactrl.numbers.column import Column
from exactrl.numbers.inputs.callbacks import require_function
from exactrl.numbers.inputs.expressions import replaced, substituted
from exactrl.numbers.inputs.floats import simplest_between
from exactrl.numbers.inputs.holders import HoldsNumbers, is_list, symbols_in
from exactrl.numbers.inputs.parameters import read_range
from exactrl.numbers.inputs.probabilities import (
    checked_probabilities,
    read_probabilities,
    read_within,
)
from exactrl.numbers.inputs.reading import (
    NumberLike,
    Reader,
    read_count,
    read_extended,
    read_number,
    read_steps,
)
from exactrl.numbers.inputs.roles import in_role
from exactrl.numbers.memory import without_collection
from exactrl.numbers.outputs.display import brief, listed, quoted
from exactrl.numbers.outputs.enclosures import (
    Enclosure,
    WidthNotReached,
    read_width,
    require_constants,
)
from exactrl.numbers.outputs.exact import Exact, Result, is_operand, publish
from exactrl.numbers.outputs.table import Table, stored_entry
from exactrl.numbers.outputs.wholes import Whole
from exactrl.numbers.signs.balls import ball
from exactrl.numbers.signs.comparisons import (
    ANY_SIGN,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Comparison,
    Signs,
    product_signs,
    settled,
    sum_signs,
)
from exactrl.numbers.signs.deciding import (
    certainly,
    draws_in,
    holds,
    implied,
    is_constant,
    permitted,
    possible_signs,
    vanishes,
)
from exactrl.numbers.signs.observers import (
    Observer,
    as_callback,
    current_observer,
    is_splitting,
    observed,
    report_escape,
    trusts_symbols,
    wants_exact,
)
from exactrl.numbers.signs.paths import Case, cases
from exactrl.numbers.signs.probes import is_seen_nonzero

__all__ = [
    "ANY_SIGN",
    "NEGATIVE",
    "NONNEGATIVE",
    "NONPOSITIVE",
    "NONZERO",
    "NOUGHT",
    "ONE",
    "POSITIVE",
    "UNIT_INTERVAL",
    "ZERO",
    "Case",
    "Cases",
    "Column",
    "Comparison",
    "Enclosure",
    "Exact",
    "Formula",
    "HoldsNumbers",
    "Join",
    "NumberLike",
    "Observer",
    "Parameter",
    "Point",
    "Range",
    "Reader",
    "Result",
    "Scalar",
    "Signs",
    "Solver",
    "Span",
    "Table",
    "Whole",
    "WidthNotReached",
    "absorb",
    "as_callback",
    "ball",
    "brief",
    "by_cases",
    "cases",
    "certainly",
    "chart_of",
    "checked_probabilities",
    "current_observer",
    "denominator_of",
    "draws_in",
    "exp",
    "expression_of",
    "fingerprint",
    "form",
    "generator",
    "holds",
    "implied",
    "in_role",
    "is_constant",
    "is_list",
    "is_operand",
    "is_real_everywhere",
    "is_seen_nonzero",
    "is_splitting",
    "largest",
    "listed",
    "log",
    "magnitude",
    "maximum",
    "observed",
    "permitted",
    "possible_signs",
    "power",
    "precedes",
    "product_signs",
    "publish",
    "quoted",
    "read_count",
    "read_extended",
    "read_number",
    "read_probabilities",
    "read_range",
    "read_steps",
    "read_width",
    "read_within",
    "reciprocal",
    "replaced",
    "report_escape",
    "report_hash",
    "require_constants",
    "require_function",
    "ring_of",
    "settled",
    "show",
    "simplest_between",
    "stored_entry",
    "substituted",
    "sum_signs",
    "symbols_in",
    "total",
    "trusts_symbols",
    "vanishes",
    "wants_exact",
    "whole_number",
    "without_collection",
]
