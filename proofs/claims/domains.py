"""The sets that a claim's arguments range over."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from flint import fmpq

from exactrl import MDP, Distribution, NumberError
from exactrl.numbers import (
    NumberLike,
    Range,
    Scalar,
    expression_of,
    is_constant,
    quoted,
    read_count,
    read_number,
    read_range,
    show,
    whole_number,
)
from proofs.claims.choices import Choices, Key
from proofs.claims.verdicts import ClaimError, text_of

_LINE = "(-oo, oo)"
_MOST_ITEMS = 10_000

OnActions = Literal["reads", "weighs", "ignores"]


@dataclass(frozen=True, repr=False)
class Domain:
    """A set of values, with the way to build each from a few numbers.

    Attributes:
        build: Takes the choices, the argument's name, and the arguments built so far.
        needs: The name of the MDP argument that the domain depends on.
        members: Every value, where there are finitely many.
        on_actions: How the values depend on the actions of the MDP that it needs. "weighs" is
            for all the laws on each state's actions.
    """

    description: str
    build: Callable[[Choices, str, Mapping[str, Any]], Any]
    needs: str | None = None
    members: Sequence[Any] | None = None
    on_actions: OnActions = "reads"

    def __repr__(self) -> str:
        return self.description


def decode(domains: Mapping[str, Domain], choices: Choices) -> dict[str, Any]:
    """Turn the choices into arguments. An MDP is built before whatever depends on it."""
    arguments: dict[str, Any] = {}
    for name in sorted(domains, key=lambda name: domains[name].needs is not None):
        arguments[name] = domains[name].build(choices, name, arguments)
    return {name: arguments[name] for name in domains}


def require_domains(domains: Mapping[str, Domain]) -> None:
    for name, domain in domains.items():
        if not isinstance(domain, Domain):
            raise ClaimError(f"{name} needs a domain such as proofs.reals(), not {quoted(domain)}")
    for name, domain in domains.items():
        if domain.needs is not None and (
            domain.needs not in domains or domains[domain.needs].needs
        ):
            raise ClaimError(f"{name} depends on {domain.needs!r}, which is not an MDP argument")


def _span(given: NumberLike, place: str) -> Range:
    """Read an interval, or a number as the interval that holds only it."""
    if isinstance(given, str) and "," in given:
        return read_range(given, place)
    point = read_number(given, place)
    if not isinstance(point, fmpq):
        raise ClaimError(f"{place} must be an interval or a rational number, not {show(point)}")
    return Range(point, point, True, True)


def _most(given: NumberLike, place: str) -> int:
    count = read_count(given, place, least=1)
    if count > _MOST_ITEMS:
        raise ClaimError(f"{place} may be at most {_MOST_ITEMS:,} in a domain, not {count:,}")
    return count


def _up_to(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"up to {count} {noun}s"


def reals(interval: str = _LINE) -> Domain:
    """Return the real numbers of an interval such as "[0, 1)"."""
    span = read_range(interval, "the interval")
    return Domain(f"a real in {span}", lambda choose, name, _: choose.real((name,), span))


def integers(low: NumberLike, high: NumberLike) -> Domain:
    """Return the integers from `low` to `high`, both included."""
    first, last = (whole_number(read_number(end, "an end of integers()")) for end in (low, high))
    if first is None or last is None or first > last:
        raise ClaimError(f"integers({quoted(low)}, {quoted(high)}) needs whole ends, in order")
    return Domain(
        f"an integer in [{first}, {last}]",
        lambda choose, name, _: choose.integer((name,), first, last),
        members=range(first, last + 1),
    )


def _member(value: Any) -> Any:
    """Text that spells a constant is that number, as it is everywhere else."""
    if isinstance(value, str):
        with suppress(NumberError):
            if is_constant(number := read_number(value)):
                return expression_of(number)
    return value


def one_of(values: Iterable[Any]) -> Domain:
    """Return the given values, which may be of any kind. Earlier ones count as simpler."""
    members = tuple(map(_member, values))
    if not members:
        raise ClaimError("one_of needs at least one value")
    return Domain(
        text_of(members[0]) if len(members) == 1 else f"one of {text_of(members)}",
        lambda choose, name, _: members[choose.integer((name,), 0, len(members) - 1)],
        members=members,
    )


def vectors(length: NumberLike, values: str = _LINE) -> Domain:
    """Return the tuples of exactly `length` reals."""
    size, span = _most(length, "the length"), _span(values, "the values")
    return Domain(
        f"{size} reals in {span}",
        lambda choose, name, _: tuple(choose.real((name, i), span) for i in range(size)),
    )


def _law(choose: Choices, key: Key, most: int, span: Range) -> Distribution:
    return Distribution(choose.law((*key, "atoms"), most, span))


def distributions(atoms: NumberLike = 3, values: str = _LINE) -> Domain:
    """Return the distributions with at most `atoms` atoms."""
    most, span = _most(atoms, "atoms"), _span(values, "the values")
    return Domain(
        f"a law of {_up_to(most, 'atom')} in {span}",
        lambda choose, name, _: _law(choose, (name,), most, span),
    )


def mdps(
    states: NumberLike = 3,
    actions: NumberLike = 2,
    rewards: NumberLike = "[0, 1]",
    gamma: NumberLike = "[0, 1)",
    episodic: bool = False,
) -> Domain:
    """Return the MDPs with at most so many states and actions, named by integers from 0.

    An action has up to `states + 1` outcomes, so rewards may be random. Episodes may end only
    if `episodic` is set. The start law is any law on the states.
    """
    most_states, most_actions = _most(states, "states"), _most(actions, "actions")
    reward_span, discounts = _span(rewards, "the rewards"), _span(gamma, "gamma")
    if discounts.low is None or discounts.high is None or discounts.low < 0 or discounts.high > 1:
        raise ClaimError(f"gamma must stay within [0, 1], and {discounts} does not")

    def build(choose: Choices, name: str, _: Mapping[str, Any]) -> Any:
        listing = (name, "states")
        places = choose.items(listing, most_states)

        def outcomes(action: Key) -> list[tuple[Scalar, int | None, Scalar]]:
            key, successors = (*action, "outcomes"), range(-episodic, len(places))
            rows = choose.outcomes(key, most_states + 1, listing, successors, reward_span)
            return [(p, None if y < 0 else y, reward) for p, y, reward in rows]

        table = {
            x: dict(enumerate(map(outcomes, choose.items((*place, "actions"), most_actions))))
            for x, place in enumerate(places)
        }
        start = dict(enumerate(choose.probabilities(places)))
        return choose.model(table, choose.real((name, "gamma"), discounts), start)

    sizes = f"{_up_to(most_states, 'state')} and {_up_to(most_actions, 'action')}"
    sizes += f", up to {most_states + 1} outcomes an action"
    kind = "an episodic MDP" if episodic else "an MDP"
    return Domain(f"{kind} of {sizes}, rewards in {reward_span}, gamma in {discounts}", build)


def _by_state(
    description: str,
    mdp: str,
    entry: Callable[[Choices, Key, str, Sequence[Any]], Any],
    on_actions: OnActions = "reads",
) -> Domain:
    """Return the mappings from the states of the argument `mdp`, keyed under those states."""
    if not isinstance(mdp, str):
        raise ClaimError(
            f'name the MDP argument, as in "mdp", and not {quoted(mdp)}. '
            "For one given MDP, give that argument the domain one_of([mdp])."
        )

    def build(choose: Choices, name: str, earlier: Mapping[str, Any]) -> dict[Any, Any]:
        model = earlier[mdp]
        if not isinstance(model, MDP):
            raise ClaimError(f"{name} depends on {mdp}, which is not an MDP")
        return {
            state: entry(choose, (mdp, "states", x), name, model.actions(state))
            for x, state in enumerate(model.states)
        }

    return Domain(description, build, needs=mdp, on_actions=on_actions)


def policies(mdp: str = "mdp", deterministic: bool = False) -> Domain:
    """Return the policies of the MDP in the named argument."""

    def entry(choose: Choices, state: Key, name: str, actions: Sequence[Any]) -> Any:
        listing = (*state, "actions")
        if deterministic:
            return actions[choose.integer((*state, name), 0, len(actions) - 1, listing)]
        keys: list[Key] = [(*listing, a, name) for a in range(len(actions))]
        return dict(zip(actions, choose.probabilities(keys), strict=True))

    if deterministic:
        return _by_state("a deterministic policy", mdp, entry)
    return _by_state("a policy", mdp, entry, "weighs")


def value_functions(mdp: str = "mdp", values: str = _LINE) -> Domain:
    """Return the mappings from the states of the named MDP to reals."""
    span = _span(values, "the values")
    return _by_state(
        f"values in {span}",
        mdp,
        lambda choose, state, name, _: choose.real((*state, name), span),
        "ignores",
    )


def return_functions(mdp: str = "mdp", atoms: NumberLike = 2, values: str = _LINE) -> Domain:
    """Return the mappings from the states of the named MDP to laws of at most `atoms` atoms."""
    most, span = _most(atoms, "atoms"), _span(values, "the values")
    return _by_state(
        f"laws of {_up_to(most, 'atom')} in {span}",
        mdp,
        lambda choose, state, name, _: _law(choose, (*state, name), most, span),
        "ignores",
    )


def _by_action(description: str, mdp: str, entry: Callable[[Choices, Key], Any]) -> Domain:
    def row(choose: Choices, state: Key, name: str, actions: Sequence[Any]) -> dict[Any, Any]:
        return {b: entry(choose, (*state, "actions", a, name)) for a, b in enumerate(actions)}

    nested = _by_state(description, mdp, row)

    def build(choose: Choices, name: str, earlier: Mapping[str, Any]) -> dict[Any, Any]:
        rows = nested.build(choose, name, earlier)
        return {(x, a): value for x, entries in rows.items() for a, value in entries.items()}

    return Domain(f"{description}, by action", build, needs=mdp)


def action_value_functions(mdp: str = "mdp", values: str = _LINE) -> Domain:
    """Return the mappings from the (state, action) pairs of the named MDP to reals."""
    span = _span(values, "the values")
    return _by_action(f"values in {span}", mdp, lambda choose, key: choose.real(key, span))


def action_return_functions(mdp: str = "mdp", atoms: NumberLike = 2, values: str = _LINE) -> Domain:
    """Return the mappings from the pairs of the named MDP to laws of at most `atoms` atoms."""
    most, span = _most(atoms, "atoms"), _span(values, "the values")
    description = f"laws of {_up_to(most, 'atom')} in {span}"
    return _by_action(description, mdp, lambda choose, key: _law(choose, key, most, span))
