"""Terms read on return distributions."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from exactrl.distributions import Distribution, InfiniteLaw, Masses
from exactrl.distributions.draws import Cut, Draw
from exactrl.distributions.finite import masses
from exactrl.distributions.finite.masses import Image
from exactrl.distributions.finite.projections import Projection
from exactrl.distributions.infinite import law_of, terms, terms_of
from exactrl.distributions.infinite.projections import projection_of
from exactrl.distributions.mixtures import Explicit, finite_mean, independent_sum, mixed_images
from exactrl.errors import NoClosedForm
from exactrl.linear import components
from exactrl.mdp import Chain
from exactrl.numbers import NOUGHT, ONE, Scalar, vanishes
from exactrl.operators.interpreter import Field
from exactrl.operators.readings.census import refuse_if_too_many_atoms
from exactrl.operators.readings.dynamics import Branches, Dynamics, Place
from exactrl.operators.readings.on_models import ModelReading
from exactrl.operators.terms import Operator
from exactrl.operators.terms.ties import Ties, greedy_weights
from exactrl.size_limits import current_limit, require_within

_FEW_ATOMS = 2000


class Spread(NamedTuple):
    """An `Image` of an infinite law."""

    law: InfiniteLaw
    shift: Scalar = NOUGHT
    scale: Scalar = ONE


Held = Image | Spread


def held(law: Explicit) -> Held:
    return Spread(law) if isinstance(law, InfiniteLaw) else Image(law.masses)


def released(x: Held) -> Explicit:
    return mixed_images([(ONE, _unmoved(x), x.shift, x.scale)])


class LawReading(ModelReading[Held]):
    def __init__(self, dynamics: Dynamics) -> None:
        super().__init__(dynamics)
        self._atoms_before = self._atoms = 1
        self._may_count_ahead = True

    def constant(self, value: Scalar) -> Held:
        return Image(masses.ORIGIN, value)

    def affine(self, shift: Scalar, scale: Scalar, x: Held) -> Held:
        if vanishes(scale):
            return self.constant(shift)
        law, own_shift, own_scale = x
        if own_shift is not NOUGHT or own_scale is not ONE:
            shift, scale = shift + scale * own_shift, scale * own_scale
        return Image(law, shift, scale) if isinstance(law, Masses) else Spread(law, shift, scale)

    def mix(self, parts: Sequence[tuple[Scalar, Held]]) -> Held:
        for _, part in parts:
            if type(part) is Spread:
                return held(mixed_images([(w, _unmoved(x), x.shift, x.scale) for w, x in parts]))
        return Image(masses.mixed(parts))  # type: ignore[arg-type]

    def gathered(self, branches: Branches, reached: Sequence[Held]) -> Held:
        """Skip the images where the laws are small and unmoved, as in most tiny backups."""
        laws = []
        for law, shift, scale in reached:
            if type(law) is not Masses or shift is not NOUGHT or scale is not ONE:
                break
            laws.append(law)
        else:
            if (moves := branches.whole_moves) and (pooled := masses.mixed_if_few(moves, laws)):
                return Image(pooled)
        return super().gathered(branches, reached)

    def noisy(self, law: InfiniteLaw, x: Held) -> Held:
        return _summed(lambda: independent_sum(law, released(x)))

    def averaged(self, draw: Draw, x: Held) -> Held:
        if draw.is_in(x.scale) or any(map(draw.is_in, _unmoved(x).scalars())):
            return _summed(lambda: draw.spread(terms_of(released(x))))
        # As in a backup, the draw moves the whole law, so no atom need be written with it.
        shift, slope = draw.line(x.shift)
        if vanishes(slope):
            return x
        rest = terms.image(terms_of(_unmoved(x)), shift, x.scale)
        return _summed(lambda: law_of(terms.convolved(draw.image(slope), tuple(rest))))

    def mean(self, x: Held) -> Held:
        return self.constant(_mean(x))

    def project(self, projection: Projection, x: Held) -> Held:
        law = released(x)
        if isinstance(law, InfiniteLaw):
            return held(projection_of(projection, law))
        return Image(projection(law.masses))

    def choose(self, state: int, options: Sequence[Held], ties: Ties) -> Held:
        if all(x is options[0] for x in options):
            return options[0]
        mdp, means = self.dynamics.mdp, list(map(_mean, options))
        weights = greedy_weights(mdp, state, means, ties, lambda a: released(options[a]))
        return self.mix([(weight, options[a]) for a, weight in weights])

    def entries(self, field: Field[Held], places: Sequence[Place]) -> list[Held]:
        """Return the entries with their atoms moved, so that `law` is the whole of each."""
        laws, atoms = [], 0
        for place in places:
            x = field(place)
            if x.shift is not NOUGHT or x.scale is not ONE:
                x = held(released(x))
            laws.append(x)
            atoms += x.law.atoms.size if isinstance(x, Image) else terms.bulk(terms_of(x.law))
            require_within("atoms", atoms, "a backup")
        self._atoms_before, self._atoms = self._atoms, atoms
        return laws

    def look_ahead(self, stages: Sequence[Operator], done: int, estimate: Field[Held]) -> None:
        if not self._may_count_ahead or self._atoms < _FEW_ATOMS:
            return
        # The present rate of growth only says whether a count is worth making.
        growth, room = self._atoms / self._atoms_before, current_limit("atoms") / self._atoms
        if growth > room ** (1 / (len(stages) - done)):
            self._may_count_ahead = False
            refuse_if_too_many_atoms(self.dynamics, stages, done, lambda x: estimate(x).law)

    def fix(
        self, body: Callable[[Field[Held]], Field[Held]], guess: Field[Held] | None = None
    ) -> Field[Held]:
        """Iterate. Without a cycle, each round makes one more layer of states final."""
        places = self.dynamics.places
        current = guess or self.field_of([self.constant(NOUGHT)] * len(places))
        for _ in range(self._depth() + 2):
            previous, current = current, self.as_estimate(body(current))
            if all(released(previous(x)) == released(current(x)) for x in places):
                return current
        raise NoClosedForm(
            "this operator looks unboundedly far ahead and the policy can go round a cycle, so "
            "no finite list of atoms was found for its result. Apply it to values, or mix n_step "
            "operators up to some n."
        )

    def _depth(self) -> int:
        rows = Chain.under(self.dynamics.mdp, self.dynamics.policy, paid=False).P.rows
        depths = [0] * len(rows)
        for members in components(rows):
            depth = 1 + max((depths[y] for x in members for y in rows[x]), default=0)
            for x in members:
                depths[x] = depth
        return max(depths)


def _summed(law: Callable[[], Explicit]) -> Held:
    try:
        return held(law())
    except Cut:
        raise
    except NoClosedForm as error:
        raise NoClosedForm(
            f"{error}. For the CDF or the density of one Bellman backup, see exactrl.backup."
        ) from None


def _unmoved(x: Held) -> Explicit:
    return Distribution.of(x.law) if isinstance(x, Image) else x.law


def _mean(x: Held) -> Scalar:
    if isinstance(x, Spread):
        return x.shift + x.scale * finite_mean(x.law, "a greedy choice, or G.mean(),")
    return x.shift + x.scale * x.law.atoms.dot(x.law.weights)
