"""Returns that take finitely many values."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from exactrl.distributions.finite import masses
from exactrl.distributions.finite.masses import ORIGIN, Image, Masses
from exactrl.linear import solve
from exactrl.mdp.outcomes import ENDED
from exactrl.numbers import NOUGHT, ONE, Column, Scalar, form
from exactrl.returns.process import Process, chances_among
from exactrl.size_limits import require_within

# The laws on the way to a return are all kept. So many bytes of them count as one atom.
_BYTES_PER_ATOM = 128


def is_finite(process: Process, node: int) -> bool:
    """Return whether the return has finitely many values.

    A lap of a cycle maps the support into itself. With a discount it contracts, so a finite
    support there is one point. Without one it shifts, so each lap must earn nothing.
    """
    known: dict[int, bool] = process.memo["finite"]
    if node not in known:
        nodes = process.reached([node])
        components = process.components(nodes)
        cyclic = list(filter(process.is_cyclic, components))
        if process.is_discounted:
            offsets = [_first_path_values(process, process.reached(chain.from_iterable(cyclic)))]
        else:
            offsets = [_potential(process, members) for members in cyclic]
        offsets_at = {x: offset for offset in offsets for x in offset}
        uneven = (
            x
            for x in chain.from_iterable(components)
            if (offset := offsets_at.get(x))
            for _, y, r in process.steps[x]
            if y in offset and not process.is_zero(r + process.gamma * offset[y] - offset[x])
        )
        if (first := next(uneven, None)) is None:
            known.update(dict.fromkeys(nodes, True))
            for offset in offsets:
                process.memo["offset"].update(offset)
        else:
            known.update(dict.fromkeys(_infinite_through(process, components, first), False))
    return known[node]


def _infinite_through(process: Process, components: list[list[int]], uneven: int) -> set[int]:
    """Return the nodes that lead to a cycle, and from there to one whose paths earn differently."""
    leading, infinite = {uneven}, set[int]()
    for members in components:
        ahead = {y for x in members for y in process.successors(x)}
        if not leading.isdisjoint(ahead):
            leading.update(members)
            if process.is_cyclic(members) or not infinite.isdisjoint(ahead):
                infinite.update(members)
    return infinite


def _first_path_values(process: Process, nodes: list[int]) -> dict[int, Scalar]:
    local = {x: place for place, x in enumerate([*nodes, ENDED])}
    firsts = [process.steps[x][0] for x in local]
    rows = [{local[y]: ONE} for _, y, _ in firsts]
    return dict(zip(local, solve(rows, process.gamma, [r for *_, r in firsts]), strict=True))


def _potential(process: Process, members: list[int]) -> dict[int, Scalar]:
    """Return the reward on some path from each member to the first, if laps earn nothing."""
    inside, order = set(members), members[:1]
    offset: dict[int, Scalar] = {members[0]: NOUGHT}
    for x in order:
        for _, y, r in process.steps[x]:
            if y in inside and y not in offset:
                offset[y] = offset[x] - r
                order.append(y)
    return offset


def finite_law(process: Process, node: int, most: int | None = None) -> Masses | None:
    """Return the law of a return that `is_finite`, or None if it takes over `most` atoms."""
    laws: dict[int, Masses] = process.memo["law"]
    laws[ENDED], held, foreseen = ORIGIN, 0, 0
    components = process.components(process.reached([node], laws))
    for members, depth in zip(components, _depths(process, components), strict=True):
        inputs = sum(
            len(laws[y].atoms) for x in members for y in process.successors(x) if y in laws
        )
        if most is not None and max(inputs, foreseen) > most:
            return None
        require_within("atoms", foreseen, "a finite return, with those that it leads to,")
        if not process.is_cyclic(members):
            [x] = members
            parts = [(p, Image(laws[y], r, process.gamma)) for p, y, r in process.steps[x]]
            laws[x] = masses.mixed(parts)
        elif process.is_discounted:
            laws.update({x: masses.point(process.memo["offset"][x]) for x in members})
        else:
            laws.update(_exit_laws(process, members, laws))
        # Each law on the way here from the node has at least as many atoms as this one.
        sizes = [sum(map(_bytes, laws[x])) for x in members]
        held += sum(sizes)
        foreseen = (held + (depth - 1) * max(sizes)) // _BYTES_PER_ATOM
    return laws[node]


def _depths(process: Process, components: list[list[int]]) -> list[int]:
    """Return the most components that a path from the last one passes before each."""
    places = {x: place for place, members in enumerate(components) for x in members}
    depths = [0] * len(components)
    for place, members in reversed(list(enumerate(components))):
        for y in (y for x in members for y in process.successors(x)):
            if (ahead := places.get(y, place)) != place:
                depths[ahead] = max(depths[ahead], depths[place] + 1)
    return depths


def _bytes(column: Column) -> int:
    """Return roughly the memory of a column. A formula counts as a short integer object."""
    objects = sys.getsizeof(column.bound or 1) if column.numerators.dtype == object else 0
    return len(column) * (column.numerators.itemsize + objects)


def _exit_laws(
    process: Process, members: Sequence[int], laws: dict[int, Masses]
) -> dict[int, Masses]:
    """Less its offset, the return depends only on the way out. Solve for each atom's chance."""
    offset, local = process.memo["offset"], {x: place for place, x in enumerate(members)}
    rows = [chances_among(process.steps[x], local) for x in members]
    atoms, chances = {}, defaultdict[object, list[Scalar]](lambda: [NOUGHT] * len(members))
    for x, place in local.items():
        for p, y, r in process.steps[x]:
            if y in local:
                continue
            shifted = laws[y].atoms.affine(r - offset[x], ONE).values()
            for atom, weight in zip(shifted, laws[y].weights.values(), strict=True):
                atoms[key := form(atom)] = atom
                chances[key][place] += p * weight
    solutions = [solve(rows, ONE, chances[key]) for key in atoms]
    values = Column.of(list(atoms.values()))
    return {
        x: masses.merged(values.affine(offset[x], ONE), Column.of([s[place] for s in solutions]))
        for x, place in local.items()
    }
