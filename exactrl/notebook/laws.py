"""Laws, as weighted sums of point masses and named families."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

import sympy

from exactrl.distributions import Distribution, InfiniteLaw
from exactrl.distributions.infinite import terms_of
from exactrl.distributions.infinite.knots import Knot, knots_of
from exactrl.distributions.infinite.polynomials import derivative, shifted
from exactrl.distributions.infinite.shapes import POINT, Gaussian, Ladder, PowerTail, Profile, Ramp
from exactrl.distributions.infinite.terms import Terms, each_copy
from exactrl.errors import Undecided
from exactrl.notebook.markup import abridged, formula, name, table, text
from exactrl.notebook.numerals import as_expression, number
from exactrl.numbers import ONE, Scalar, vanishes
from exactrl.numbers.outputs.displayed import Fragment, typeset
from exactrl.stochastic import JointLaw

_MOST_PARTS, _MOST_VARIABLES = 8, 8

# A weight, and the way to write what has it. Few of thousands are ever written.
_Part = tuple[Scalar, Callable[[], str]]


def signed_sum(terms: Sequence[str | None]) -> str:
    """Add up terms in LaTeX, where None stands for those left out."""
    return " + ".join(r"\cdots" if term is None else term for term in terms).replace("+ -", "- ")


def times(factor: Scalar, latex: str) -> str:
    expression = as_expression(factor)
    if expression in (1, -1):
        return latex if expression == 1 else f"-{latex}"
    written = number(expression).latex
    is_product = expression.is_Atom or expression.is_Mul or expression.is_Pow
    return rf"{written} \, {latex}" if is_product else rf"\left({written}\right) {latex}"


def _sum(count: int, term: Callable[[int], str], noun: str) -> str:
    total = signed_sum(
        [None if i is None else term(i) for i in abridged(range(count), _MOST_PARTS)]
    )
    return total if count <= _MOST_PARTS else rf"{total} \quad \text{{({count:,} {noun})}}"


def _point(atom: Scalar) -> str:
    expression = as_expression(atom)
    # A built-up fraction is too small to read in a subscript.
    if expression.is_Rational and expression.q > 1:
        return (
            rf"\delta_{{{'/'.join(number(sympy.S(n)).latex for n in expression.as_numer_denom())}}}"
        )
    return rf"\delta_{{{number(expression).latex}}}"


@typeset.register
def _finite(law: Distribution) -> Fragment:
    atoms, weights = law._listed()
    return formula(_sum(len(atoms), lambda i: times(weights[i], _point(atoms[i])), "atoms"))


def _family(symbol: str, *parameters: Scalar) -> str:
    return rf"{symbol}\left({', '.join(number(x).latex for x in parameters)}\right)"


def _profile(shape: Profile, shift: Scalar) -> str:
    if isinstance(shape, Gaussian):
        mean, deviation = number(shift).latex, number(shape.deviation).latex
        return rf"\mathcal{{N}}\left(\mu = {mean}, \sigma = {deviation}\right)"
    if isinstance(shape, PowerTail):
        family, scale = _family(r"\mathrm{Pareto}", shape.index), shape.scale
    else:
        assert isinstance(shape, Ladder)
        family, scale = _family(r"\mathrm{Geometric}", 1 - shape.ratio), shape.step
        shift -= scale
    if vanishes(shift) and vanishes(scale - 1):
        return family
    moved = [*([] if vanishes(shift) else [number(shift).latex]), times(scale, family)]
    return rf"\left[{signed_sum(moved)}\right]"


def _density(knot: Knot, end: Scalar) -> str:
    coefficients = map(as_expression, shifted(derivative(knot.cdf), -knot.at))
    z = sympy.Symbol("z")
    polynomial = sympy.Add(*(c * z**k for k, c in enumerate(coefficients)))
    span = rf"\left[{number(knot.at).latex}, {number(end).latex}\right]"
    return rf"\left({number(polynomial).latex}\right) \mathbf{{1}}_{{{span}}} \, dz"


def _pieces(spline: Terms) -> Iterator[_Part]:
    for knot, following in pairwise(knots_of(spline)):
        if len(knot.cdf) > 2:
            yield ONE, partial(_density, knot, following.at)
        elif len(knot.cdf) == 2:
            mass = knot.cdf[1] * (following.at - knot.at)
            yield mass, partial(_family, r"\mathcal{U}", knot.at, following.at)


@typeset.register
def _infinite(law: InfiniteLaw) -> Fragment | None:
    terms = terms_of(law)
    parts: list[_Part] = [
        (w, partial(_point, x)) for shape, x, w in each_copy(terms, Ramp) if shape == POINT
    ]
    parts += [(w, partial(_profile, shape, x)) for shape, x, w in each_copy(terms, Profile)]
    try:
        parts += _pieces(tuple(t for t in terms if isinstance(t.shape, Ramp) and t.shape.order))
    except Undecided:  # The order of the pieces depends on symbols.
        return None
    return formula(_sum(len(parts), lambda i: times(parts[i][0], parts[i][1]()), "parts"))


@typeset.register
def _joint(law: JointLaw) -> Fragment:
    keys = law.keys()
    shown = abridged(range(len(keys)), _MOST_VARIABLES)

    def row(outcome: int) -> list[Fragment]:
        variables = (None if i is None else law.variable(keys[i]) for i in shown)
        cells = [text("…") if v is None else number(v.values[v.places[outcome]]) for v in variables]
        return [*cells, number(law.weights[outcome])]

    headings = [text("…") if i is None else name(keys[i]) for i in shown]
    caption = text(f"{len(keys):,} variables") if None in shown else None
    return table([*headings, "probability"], range(len(law.weights)), row, caption)
