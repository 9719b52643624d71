"""What every reading on a given MDP and policy shares: steps, choices and estimates."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Sequence

from exactrl.distributions.draws import Cut, Draw
from exactrl.errors import ModelError, NoClosedForm
from exactrl.mdp.outcomes import ENDED
from exactrl.numbers import NOUGHT, ONE, Scalar
from exactrl.operators.interpreter import Field, Reading, T, interpret, remembered
from exactrl.operators.readings.dynamics import Branches, Drawing, Dynamics, Place
from exactrl.operators.terms import Callback, Operator
from exactrl.operators.terms.ties import Ties
from exactrl.size_limits import require_within


class ModelReading(Reading[T]):
    """A reading whose places are those of an MDP. After the end, every estimate is zero."""

    def __init__(self, dynamics: Dynamics) -> None:
        self.dynamics = dynamics
        self.open_draws: list[Draw] = []

    def step(self, callback: Callback, follow: Callable[[Operator], Field[T]]) -> Field[T]:
        fields: dict[int, Field[T]] = {}
        results: dict[Place, T] = {}

        def at(place: Place) -> T:
            if place in results:
                return results[place]
            if place == ENDED:
                return self.constant(NOUGHT)
            branches, reached = self.dynamics.branches(callback, place), []
            for term, successor in branches.targets:
                if (field := fields.get(id(term))) is None:
                    field = fields[id(term)] = (
                        self.drawn(term, follow) if isinstance(term, Drawing) else follow(term)
                    )
                reached.append(field(successor))
            result = results[place] = self.gathered(branches, reached)
            return result

        return at

    def gathered(self, branches: Branches, reached: Sequence[T]) -> T:
        """Return the mixture of what each branch reaches, with that branch's shift and scale."""
        return self.mix(
            [
                (p, x if scale is ONE and shift is NOUGHT else self.affine(shift, scale, x))
                for (p, shift, scale), x in zip(branches.moves, reached, strict=True)
            ]
        )

    def drawn(self, drawing: Drawing, follow: Callable[[Operator], Field[T]]) -> Field[T]:
        """Read the term with the reward as a symbol, on each side of what it is compared with."""

        def given(reward: Draw | Scalar, place: Place) -> T:
            if not isinstance(reward, Draw):
                return follow(drawing.term_for(reward))(place)
            term = drawing.term if reward is drawing.draw else None
            self.open_draws.append(reward)
            try:
                with reward.watched():
                    x = follow(drawing.term_for(reward.value) if term is None else term)(place)
            finally:
                self.open_draws.pop()
            return self.averaged(reward, x)

        def at(place: Place) -> T:
            parts = []
            waiting: list[tuple[Scalar, Draw | Scalar]] = [(ONE, drawing.draw)]
            for chance, reward in waiting:
                try:
                    parts.append((chance, given(reward, place)))
                except Cut as cut:
                    if cut.draw is not reward:
                        raise
                    waiting += cut.draw.split(cut.threshold)
                    require_within("cases", len(waiting) // 2, "a step that compares its reward")
            return parts[0][1] if len(parts) == 1 else self.mix(parts)

        return remembered(at)

    def averaged(self, draw: Draw, x: T) -> T:
        """Return the mixture of x over the values of a draw that it may depend on."""
        raise NoClosedForm(f"no method is known here for the reward {draw.law!r}")

    def has_ended(self, place: Place) -> bool:
        return place == ENDED

    @abstractmethod
    def choose(self, state: int, options: Sequence[T], ties: Ties) -> T:
        """Return the best of a state's options, which are in the order of its actions."""

    def best(self, field: Field[T], ties: Ties) -> Field[T]:
        def at(place: Place) -> T:
            if isinstance(place, tuple) or place == ENDED:
                return field(place)
            options = [field((place, a)) for a in range(len(self.dynamics.mdp.choices[place]))]
            return self.choose(place, options, ties) if len(options) > 1 else options[0]

        return remembered(at)

    def entries(self, field: Field[T], places: Sequence[Place]) -> list[T]:
        return [field(place) for place in places]

    def applied(
        self, term: Operator, estimate: Sequence[T], places: Sequence[Place] | None = None
    ) -> list[T]:
        """Return the term's result on an estimate, by default at the estimate's own places."""
        try:
            field = interpret(term, self, self.field_of(estimate))
            return self.entries(field, places or self.dynamics.places)
        except RecursionError:
            raise ModelError(
                "the operator is nested too deeply; does a step return itself?"
            ) from None

    def as_estimate(self, field: Field[T]) -> Field[T]:
        return self.field_of(self.entries(field, self.dynamics.places))

    def field_of(self, entries: Sequence[T]) -> Field[T]:
        """Return the estimate with these entries, in the order of `dynamics.places`."""
        # Even a keyword for zip shows in a tiny backup.
        table = dict(zip(self.dynamics.places, entries))  # noqa: B905

        def at(place: Place) -> T:
            if place in table:
                return table[place]
            if isinstance(place, tuple):
                return table[place[0]]
            if place == ENDED:
                table[place] = self.constant(NOUGHT)
            else:
                weights = self.dynamics.policy[place]
                table[place] = self.mix([(weight, table[place, a]) for a, weight in weights])
            return table[place]

        return at
