"""Returns that take finitely many values."""

from collections import defaultdict
from collections.abc import Sequence

from exactrl.distributions.finite import masses
from exactrl.distributions.finite.masses import ORIGIN, Image, Masses
from exactrl.linear import solve
from exactrl.mdp.outcomes import ENDED
from exactrl.numbers import NOUGHT, ONE, Column, Scalar, form
from exactrl.returns.process import Process, chances_among


def is_finite(process: Process, node: int) -> bool:
    """Return whether the return has finitely many values.

    A lap of a cycle maps the support into itself. With a discount it contracts, so a finite
    support there is one point. Without one it shifts, so each lap must earn nothing.
    """
    known: dict[int, bool] = process.memo["finite"]
    if node not in known:
        nodes = process.reached([node])
        cyclic = [members for members in process.components(nodes) if process.is_cyclic(members)]
        if process.is_discounted:
            groups = [process.reached(x for members in cyclic for x in members)]
            offsets = [_first_path_values(process, group) for group in groups]
        else:
            offsets = [_potential(process, members) for members in cyclic]
        if all(
            process.is_zero(r + process.gamma * offset[y] - offset[x])
            for offset in offsets
            for x in offset
            for _, y, r in process.steps[x]
            if y in offset
        ):
            known.update(dict.fromkeys(nodes, True))
            for offset in offsets:
                process.memo["offset"].update(offset)
        known.setdefault(node, False)
    return known[node]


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
    laws[ENDED] = ORIGIN
    for members in process.components(process.reached([node], laws)):
        inputs = [laws[y] for x in members for y in process.successors(x) if y in laws]
        if most is not None and sum(len(law.atoms) for law in inputs) > most:
            return None
        if not process.is_cyclic(members):
            [x] = members
            parts = [(p, Image(laws[y], r, process.gamma)) for p, y, r in process.steps[x]]
            laws[x] = masses.mixed(parts)
        elif process.is_discounted:
            laws.update({x: masses.point(process.memo["offset"][x]) for x in members})
        else:
            laws.update(_exit_laws(process, members, laws))
    return laws[node]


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
