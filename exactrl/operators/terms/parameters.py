"""The numbers in a term, and the term with other numbers in their place."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from exactrl.distributions.finite.projections import Categorical, Clip, Projection
from exactrl.errors import ModelError
from exactrl.numbers import Scalar
from exactrl.operators.projected import categorical, clip
from exactrl.operators.terms import (
    Affine,
    Best,
    Const,
    Map,
    Mean,
    Mix,
    Noisy,
    Operator,
    Step,
    Then,
    Unary,
    mix,
)


def numbers_in(term: Operator) -> Iterator[Scalar]:
    """Yield the numbers that can be seen, which those inside a step's function cannot."""
    match term:
        case Const(value):
            yield value
        case Affine(shift, scale, _):
            yield from (shift, scale)
        case Noisy(law, _):
            yield from law.scalars()
        case Map(Categorical(support), _):
            yield from support
        case Map(Clip(ends), _):
            yield from (end for end in ends if end is not None)
        case Mix(parts):
            for weight, part in parts:
                yield weight
                yield from part.scalars()
        case Then():
            for stage in term.distinct_stages():
                yield from stage.scalars()
    if isinstance(term, Unary):
        yield from term.inner.scalars()


def with_numbers(term: Operator, function: Callable[[Scalar], Scalar]) -> Operator:
    match term:
        case Const(value):
            return Const(function(value))
        case Affine(shift, scale, inner):
            return Affine(function(shift), function(scale), inner.mapped(function))
        case Noisy(law, inner):
            return inner.mapped(function) + law.mapped(function)  # type: ignore[no-any-return]
        case Map(projection, inner):
            return Map(_projection_with(projection, function), inner.mapped(function))
        case Mean(inner) | Best(inner, _):
            return replace(term, inner=inner.mapped(function))
        case Mix(parts):
            return mix([(function(weight), part.mapped(function)) for weight, part in parts])
        case Then(stages):
            images = {id(stage): stage.mapped(function) for stage in term.distinct_stages()}
            return Then(tuple(images[id(stage)] for stage in stages))
        case Step():
            raise ModelError(
                f"subs cannot see the symbols inside {term!r}; use it on the result, or make the "
                "step again with numbers"
            )
    return term


def _projection_with(projection: Projection, function: Callable[[Scalar], Scalar]) -> Projection:
    if isinstance(projection, Categorical):
        return categorical(map(function, projection.support)).projection
    if isinstance(projection, Clip):
        low, high = (end if end is None else function(end) for end in projection.ends)
        return clip("-oo" if low is None else low, "oo" if high is None else high).projection
    return projection
