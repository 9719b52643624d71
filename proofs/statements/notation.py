"""Short names for the variables of an MDP, for a proof that people read."""

import re
from collections.abc import Iterable

from proofs.kernel.algebra.polynomials import Polynomial

_STATE = r"\w+\.states\.(?P<x>\d+)"
_ACTION = _STATE + r"\.actions\.(?P<a>\d+)"
_NEXT = _ACTION + r"\.outcomes\.to\.(?P<y>\w+)"
_SHORT = {
    r"\w+\.gamma": "gamma",
    _STATE + r"\.weight": "start({x})",
    _STATE + r"\.(?P<name>\w+)": "{name}({x})",
    _ACTION + r"\.(?P<name>\w+)": "{name}({x},{a})",
    _ACTION + r"\.(?P<name>\w+)\.weight": "{name}({a}|{x})",
    _NEXT + r"\.weight": "P({y}|{x},{a})",
    _NEXT + r"\.(?P<i>\d+)\.reward": "R{i}({x},{a},{y})",
    _NEXT + r"\.(?P<i>\d+)\.weight": "W{i}({x},{a},{y})",
}
_LEGEND = " From x, action a leads to y with chance P(y|x,a), and then pays Ri with chance Wi."


def _short(name: str) -> str:
    for pattern, template in _SHORT.items():
        if found := re.fullmatch(pattern, name):
            return template.format(**found.groupdict())
    return name


class Notation:
    """Renames the variables of one shape, unless two would then look alike."""

    def __init__(self, variables: Iterable[str]) -> None:
        names = {name: _short(name) for name in variables}
        self._names = names if len(set(names.values())) == len(names) else {}
        self._known: dict[Polynomial, Polynomial] = {}
        self.legend = _LEGEND if any(re.match(_NEXT, name) for name in self._names) else ""

    def __call__(self, p: Polynomial) -> Polynomial:
        if p not in self._known:
            self._known[p] = Polynomial(
                (tuple(sorted(self._names.get(name, name) for name in monomial)), c)
                for monomial, c in p.terms.items()
            )
        return self._known[p]
