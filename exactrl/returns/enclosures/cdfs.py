"""Bounds on the CDFs of some nodes, by the method that suits them.

A mesh gains two digits for ten times the work where the law is smooth. Where it is mostly atoms, as
in a task with a goal, both methods gain one, and the cells of a grid are much cheaper.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from exactrl.numbers import Scalar, total
from exactrl.returns.enclosures.brackets import Bracket
from exactrl.returns.enclosures.grid import Grid, first_work
from exactrl.returns.enclosures.mesh import Mesh
from exactrl.returns.enclosures.refinement import TooFine
from exactrl.returns.exact.moments import moment_about
from exactrl.returns.process import Process

# The two methods are compared at about so many nodes.
_SAMPLE = 8
# A mesh may look rough while it is coarse, so it is given this much work in any case.
_SLIGHT_WORK = 5 * 10**7


@dataclass(frozen=True)
class Cdfs:
    """Under a discount it starts on a mesh. If that is rough, a grid is tried once in its place."""

    process: Process
    nodes: list[int]
    atoms: int
    method: Mesh | Grid
    has_tried_grid: bool = False

    @staticmethod
    def first(process: Process, nodes: list[int], atoms: int) -> Cdfs:
        """Return coarse bounds. The size and work of finer ones go by `atoms`."""
        method = (Mesh if process.is_discounted else Grid).first(process, nodes, atoms)
        return Cdfs(process, nodes, atoms, method)

    def finer(self) -> Cdfs:
        mesh = self.method
        if (
            isinstance(mesh, Mesh)
            and mesh.is_rough
            and not self.has_tried_grid
            and mesh.work > max(first_work(self.process, self.nodes) // 4, _SLIGHT_WORK)
        ):
            tried = replace(self, has_tried_grid=True)
            with suppress(TooFine):
                rival = replace(tried, method=Grid.first(self.process, self.nodes, self.atoms))
                if rival._price() < self._price():
                    return rival
            return tried.finer()
        return replace(self, method=self.method.finer())

    def _price(self) -> Scalar:
        """Return the work of narrowing the bounds to an area of 1, at the first order."""
        sample = self.nodes[:: 1 + len(self.nodes) // _SAMPLE]
        return total([self.bracket(x).area for x in sample]) * self.work

    def bracket(self, node: int) -> Bracket:
        """Return the bounds at one of the nodes, or at one that leads only to them."""
        return Bracket(*self.method.lines(node), partial(moment_about, self.process, node))

    @property
    def work(self) -> int:
        return self.method.work

    @property
    def cells(self) -> int:
        return self.method.cells

    @property
    def used(self) -> float:
        return self.method.used

    @property
    def headroom(self) -> float:
        return self.method.headroom
