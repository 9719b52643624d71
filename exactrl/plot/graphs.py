"""An MDP as a graph."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from exactrl.distributions import Distribution
from exactrl.distributions.draws import law_drawn
from exactrl.errors import LimitExceeded, ModelError
from exactrl.mdp import MDP, read_policy
from exactrl.mdp.columns import Weights
from exactrl.mdp.outcomes import ENDED, Outcome
from exactrl.mdp.policies import PolicyLike
from exactrl.numbers import quoted, vanishes
from exactrl.plot.canvas import name_text, short_text
from exactrl.plot.diagrams import Box, Diagram

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A full drawing has at most so many labelled arrows, and an outline so many states and arrows.
_MOST_LABELS, _MOST_STATES, _MOST_ARROWS = 40, 300, 2000
_MOST_LINES = 3
_UNUSED = 0.25


def graph(model: Any, policy: PolicyLike = None, *, ax: Axes | None = None) -> Axes:
    """Draw an MDP, or a witness that has one, or the witness of a verdict or of a modulus.

    An arrow reads "probability | reward", and start states have a heavy border. A policy fades the
    actions that it never takes. What a witness gives by state is written in the states. Above 40
    arrows, an outline shows only the states and where they lead.
    """
    mdp, others = _read_model(model)
    weights = None if policy is None else read_policy(mdp, policy)
    labels = sum(len({y for _, y, _ in c.outcomes}) for choices in mdp.choices for c in choices)
    if labels <= _MOST_LABELS:
        diagram, key = _full(mdp, weights, others), "probability | reward"
    else:
        diagram, key = _outline(mdp, weights), "outline; ↻ may stay, grey may end"
    return diagram.draw(f"discount {short_text(mdp.discount)}   ({key})", ax)


def _read_model(model: Any) -> tuple[MDP, Mapping[str, Any]]:
    if isinstance(model, MDP):
        return model, {}
    witness = getattr(model, "witness", model)
    values = witness.values() if isinstance(witness, Mapping) else ()
    found = [x for x in values if isinstance(x, MDP)]
    if len(found) != 1:
        raise ModelError(
            "a graph needs an MDP, or a witness with just one, "
            f"and {quoted(model)} has {len(found)}"
        )
    states = set(found[0].states)
    return found[0], {
        k: v for k, v in witness.items() if isinstance(v, Mapping) and v.keys() == states
    }


def _entry_text(entry: Any) -> str:
    words = (
        repr(entry).removeprefix("Distribution(")[:-1] if isinstance(entry, Distribution) else entry
    )
    return name_text(words, 36)


def _full(mdp: MDP, weights: list[Weights] | None, others: Mapping[str, Any]) -> Diagram:
    diagram = Diagram([])
    for state, p in zip(mdp.states, mdp.start_weights, strict=True):
        entries = {key: by_state[state] for key, by_state in others.items()}
        # A policy has nothing to say where there is no choice.
        lines = [
            f"{name_text(k)} = {_entry_text(x)}"
            for k, x in entries.items()
            if x not in (None, {None: 1})
        ]
        diagram.add(Box("state", "\n".join([name_text(state), *lines]), is_heavy=not vanishes(p)))
    for x, choices in enumerate(mdp.choices):
        taken = {} if weights is None else dict(weights[x])
        for a, (action, outcomes) in enumerate(choices):
            source, alpha = x, _UNUSED if taken and a not in taken else 1
            if action is not None or len(choices) > 1:
                chance = f": {short_text(taken[a])}" if a in taken and len(taken) > 1 else ""
                source = diagram.add(Box("action", name_text(action) + chance, alpha))
                diagram.arrows.append((x, source))
            for y in dict.fromkeys(outcome.successor for outcome in outcomes):
                words = _outcomes_text([outcome for outcome in outcomes if outcome.successor == y])
                label = diagram.add(Box("outcome", words, alpha))
                # One box for every ending would pull the whole graph towards it.
                target = diagram.add(Box("end", "end", alpha)) if y == ENDED else y
                diagram.arrows.append((source, label, target))
    return diagram


def _outcomes_text(outcomes: list[Outcome]) -> str:
    lines = [
        f"{short_text(p)} | {law_drawn(r) or short_text(r)}" for p, _, r in outcomes[:_MOST_LINES]
    ]
    if len(outcomes) > _MOST_LINES:
        lines[-1] = f"{len(outcomes) - _MOST_LINES + 1:,} more"
    return "\n".join(lines)


def _outline(mdp: MDP, weights: list[Weights] | None) -> Diagram:
    leads = {
        (x, y)
        for x, choices in enumerate(mdp.choices)
        for choice in (choices if weights is None else [choices[a] for a, _ in weights[x]])
        for _, y, _ in choice.outcomes
    }
    arrows: list[tuple[int, ...]] = sorted((x, y) for x, y in leads if y not in (x, ENDED))
    if len(mdp.states) > _MOST_STATES or len(arrows) > _MOST_ARROWS:
        raise LimitExceeded(
            f"a graph holds {_MOST_STATES} states and {_MOST_ARROWS:,} arrows, and this one has "
            f"{len(mdp.states):,} and {len(arrows):,}. With a policy, only its arrows are drawn."
        )
    boxes = [
        Box(
            "last state" if (x, ENDED) in leads else "state",
            name_text(state) + " ↻" * ((x, x) in leads),
            is_heavy=not vanishes(mdp.start_weights[x]),
        )
        for x, state in enumerate(mdp.states)
    ]
    is_grid = all(isinstance(x, tuple) and list(map(type, x)) == [int, int] for x in mdp.states)
    return Diagram(boxes, arrows, list(mdp.states) if is_grid else None)
