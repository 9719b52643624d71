"""Taylor series of the CDF of many normal laws with one variance, in ball arithmetic."""

from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import accumulate

from flint import arb, arb_poly, arb_series, ctx

_FEWEST_POOLED = 8


class Bells:
    """The sum of weight * erfc((mean - z) / unit) / 2, for increasing means.

    Only the means near z are visited, and a crowd of them is replaced by its moments.
    """

    def __init__(self, unit: arb, means: list[arb], weights: list[arb]) -> None:
        self._per_unit, self._reach = 1 / unit, arb(ctx.prec).sqrt().upper() + 1
        places = [mean * self._per_unit for mean in means]
        self._groups: list[_Group] = []
        first = 0
        while first < len(places):
            last = bisect_right(places, places[first].mid() + 1, first + 1, key=arb.mid)
            if last - first >= _FEWEST_POOLED:
                self._groups.append(_Crowd(places[first:last], weights[first:last]))
            else:
                self._groups += map(_Group, places[first:last], weights[first:last])
            first = last
        self._centres = [group.centre.mid() for group in self._groups]
        self._below = [arb(0), *accumulate(group.mass for group in self._groups)]
        self._size = sum(map(abs, weights), arb(0))
        self._blur = max(group.centre.rad() + group.radius for group in self._groups)

    def expansion(self, z: arb, count: int) -> arb_poly:
        x, centres = z * self._per_unit, self._centres
        low, high = x.lower() - self._blur, x.upper() + self._blur
        first = bisect_left(centres, (low - self._reach).mid())
        last = bisect_right(centres, (high + self._reach).mid())
        # Far out in a tail, the nearest means are what gives the sum its relative accuracy.
        if first == last:
            first, last = max(first - 1, 0), min(last + 1, len(centres))
        result = arb_poly([self._below[first]])
        for group in self._groups[first:last]:
            result += group.expansion(x, count)
        distances = [low - centres[first - 1]] if first else []
        distances += [centre - high for centre in centres[last : last + 1]]
        for distance in distances:
            near = distance.lower()
            slope = self._size * (-near * near / 2).exp()
            errors = [self._size * near.erfc(), *(slope * c for c in _ceilings(count, 0)[1:])]
            result += arb_poly([arb(0, error.abs_upper()) for error in errors])
        return result(arb_poly([0, self._per_unit]))


class _Group:
    """One mean."""

    radius = arb(0)

    def __init__(self, centre: arb, mass: arb) -> None:
        self.centre, self.mass = centre, mass

    def expansion(self, x: arb, count: int) -> arb_poly:
        return _step(x - self.centre, count) * self.mass


class _Crowd(_Group):
    """Many means within 1/2 of a centre, about which each one's curve is expanded."""

    def __init__(self, places: list[arb], weights: list[arb]) -> None:
        super().__init__(((places[0] + places[-1]) / 2).mid(), sum(weights, arb(0)))
        offsets = [self.centre - place for place in places]
        self.radius = max(offset.abs_upper() for offset in offsets)
        self._order = ctx.prec // 3
        moments, parts = [], weights
        for k in range(self._order):
            moments.append(sum(parts, arb(0)) / arb.fac_ui(k))
            parts = [part * offset for part, offset in zip(parts, offsets, strict=True)]
        self._reversed = arb_poly(moments[::-1])
        self._rest = sum(map(abs, parts), arb(0)) / arb.fac_ui(self._order)

    def expansion(self, x: arb, count: int) -> arb_poly:
        y, order = x - self.centre, self._order
        factorials = _factorials(count + order, ctx.prec)
        series = _step(y, count + order - 1).coeffs()
        sums = arb_poly([c * f for c, f in zip(series, factorials, strict=False)]) * self._reversed
        near = max((y.abs_lower() - self.radius).lower(), arb(0))
        rest = self._rest * (-near * near / 2).exp()
        return arb_poly(
            [
                sums[order - 1 + n] / factorials[n] + arb(0, (rest * ceiling).abs_upper())
                for n, ceiling in enumerate(_ceilings(count, order))
            ]
        )


def _step(x: arb, count: int) -> arb_poly:
    return arb_poly(arb_series([-x, -1], prec=count).erfc().coeffs()) * 0.5


@lru_cache(maxsize=64)
def _factorials(count: int, bits: int) -> list[arb]:
    with ctx.workprec(bits):
        return [arb.fac_ui(k) for k in range(count)]


@lru_cache(maxsize=64)
def _ceilings(count: int, order: int) -> list[arb]:
    """Bound the derivative n + order of erfc(x)/2, over n! exp(-x^2/2), where n + order > 0.

    Derivative k + 1 is H_k(x) exp(-x^2) / sqrt(pi) up to sign, and Cramer's inequality puts the
    Hermite polynomial below 1.09 sqrt(2^k k!) exp(x^2/2).
    """
    degrees = [max(n + order - 1, 0) for n in range(count)]
    return [(arb.fac_ui(k) * 2**k).sqrt() / arb.fac_ui(n) for n, k in enumerate(degrees)]
