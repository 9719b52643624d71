"""How objects look in a notebook, and the parts from which to lay out others.

A class derives from `Displayed`, and registers with `typeset` a function that returns a `Fragment`.
"""

from exactrl.notebook import definitions as definitions
from exactrl.notebook.markup import (
    escape_latex,
    formula,
    joined,
    label,
    name,
    series,
    stacked,
    table,
    text,
)
from exactrl.notebook.numerals import number, with_decimal
from exactrl.notebook.results import shown
from exactrl.numbers.outputs.displayed import Displayed, Fragment, typeset

__all__ = [
    "Displayed",
    "Fragment",
    "escape_latex",
    "formula",
    "joined",
    "label",
    "name",
    "number",
    "series",
    "shown",
    "stacked",
    "table",
    "text",
    "typeset",
    "with_decimal",
]
