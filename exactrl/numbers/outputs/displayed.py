"""The hooks that Jupyter looks for. `exactrl.notebook` says how each class is laid out."""

from functools import singledispatch
from importlib import import_module
from typing import NamedTuple


class Fragment(NamedTuple):
    """One thing to show, as LaTeX for math mode and as HTML. Both are already escaped."""

    latex: str
    html: str
    # Some notebooks leave the formulas in HTML as source, so these are shown as LaTeX.
    has_formulas: bool = False


@singledispatch
def typeset(value: object) -> Fragment | None:
    """Return the layout of an object, or None if its repr is all that there is to show."""
    return None


class Displayed:
    """An object that a notebook shows with `typeset`."""

    __slots__ = ()
    # The module that registers this class's layout. It is imported when one is first shown.
    _layouts = "exactrl.notebook"

    def _fragment(self) -> Fragment | None:
        import_module(self._layouts)
        return typeset(self)

    def _repr_latex_(self) -> str | None:
        fragment = self._fragment()
        return rf"$\displaystyle {fragment.latex}$" if fragment else None

    def _repr_html_(self) -> str | None:
        fragment = self._fragment()
        return fragment.html if fragment and not fragment.has_formulas else None
