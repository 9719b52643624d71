"""Writing Storm's DRN format, and saying what it cannot hold."""

import re
from collections.abc import Iterator, Sequence

import sympy
from flint import fmpq_mpoly

from exactrl.errors import ModelError
from exactrl.formats.explicit.drn import DISCOUNT_NOTE, NO_LABEL
from exactrl.formats.explicit.values import action_names
from exactrl.formats.numerals import Speller, is_spellable, symbols_by_name
from exactrl.mdp import MDP
from exactrl.mdp.outcomes import ENDED, Choice, Outcome
from exactrl.numbers import NOUGHT, Formula, Scalar, listed, quoted, show, total, vanishes
from exactrl.numbers.algebra.ranges import gamma

_PLAIN_LABEL = re.compile(r"[\w.+-]+")


def drn_text(mdp: MDP) -> tuple[str, list[str]]:
    """Return the text, and a phrase for each thing about the MDP that is not in it."""
    means = [
        [mdp.mean_outcomes(x, a) for a in range(len(choices))]
        for x, choices in enumerate(mdp.choices)
    ]
    steps = [x for row in means for outcomes in row for p, _, r in outcomes for x in (p, r)]
    in_steps = symbols_by_name(steps)
    parameters = in_steps + [
        x for x in symbols_by_name([mdp.discount]) if x not in (gamma, *in_steps)
    ]
    for symbol in parameters:
        if not (symbol.name.isascii() and symbol.name.isidentifier()) or not is_spellable(symbol):
            raise ModelError(f"DRN cannot name a parameter {quoted(symbol.name)}")
    labels = [_labels(choices) for choices in mdp.choices]
    ends = any(o.successor == ENDED for cs in mdp.choices for c in cs for o in c.outcomes)
    is_chain = all(len(names) == 1 and names != ["0"] for names in labels)
    spell = Speller({"gamma": gamma} | {symbol.name: symbol for symbol in parameters})
    size = len(mdp.states)
    lines = [
        f"{DISCOUNT_NOTE} {spell(mdp.discount)}",
        f"@type: {'DTMC' if is_chain else 'MDP'}",
        *("@parameters", " ".join(symbol.name for symbol in parameters)),
        *("@reward_models", "reward"),
        *("@nr_states", str(size + ends)),
        *("@nr_choices", str(sum(map(len, labels)) + ends)),
        "@model",
    ]
    for place, state in enumerate(mdp.states):
        lines.append(f"state {place} [0]{'' if vanishes(mdp.start_weights[place]) else ' init'}")
        if state != place:
            lines.append(f"// {state!a}")
        for label, outcomes in zip(labels[place], means[place], strict=True):
            lines += _action_lines(label, outcomes, size)
    if ends:
        lines += [f"state {size} [0] ended", f"\taction {NO_LABEL} [0]", f"\t\t{size} : 1"]
    return "\n".join([*lines, ""]), list(_losses(mdp, labels, parameters, ends))


def _labels(choices: Sequence[Choice]) -> list[str | None]:
    texts = [None if action is None else str(action) for action, _ in choices]
    return [text if text and _PLAIN_LABEL.fullmatch(text) else None for text in texts]


def _action_lines(label: str | None, outcomes: Sequence[Outcome], sink: int) -> Iterator[str]:
    mean = total([p * reward for p, _, reward in outcomes])
    yield f"\taction {label or NO_LABEL} [{_value(mean)}]"
    row: dict[int, Scalar] = {}
    for p, successor, _ in outcomes:
        target = sink if successor == ENDED else successor
        row[target] = row.get(target, NOUGHT) + p
    yield from (f"\t\t{target} : {_value(row[target])}" for target in sorted(row))


def _value(x: Scalar) -> str:
    if not isinstance(x, Formula):
        return str(x)
    x = x.trimmed
    if not x.ring.only_symbols:
        raise ModelError(f"DRN holds only rational functions, and {show(x)} is not one")
    top, bottom = (_polynomial(part, x.ring.generators) for part in (x.numerator, x.denominator))
    return top if x.denominator.is_one() else f"({top})/({bottom})"


def _polynomial(polynomial: fmpq_mpoly, symbols: Sequence[sympy.Symbol]) -> str:
    terms = []
    for exponents, coefficient in polynomial.terms():
        powers = zip(symbols, exponents, strict=True)
        factors = [x.name if n == 1 else f"{x.name}^{n}" for x, n in powers if n]
        terms.append(
            "*".join(factors if factors and coefficient == 1 else [f"({coefficient})", *factors])
        )
    return "+".join(terms)


def _losses(
    mdp: MDP, labels: list[list[str | None]], parameters: list[sympy.Symbol], ends: bool
) -> Iterator[str]:
    outcomes = (choice.outcomes for choices in mdp.choices for choice in choices)
    if mdp.has_draws or any(
        not vanishes(other.reward - first.reward) for first, *rest in outcomes for other in rest
    ):
        yield "each action pays its mean reward, which keeps values but not return distributions"
    if ends:
        yield f"episodes end in an added state {len(mdp.states)}, labelled 'ended', that pays 0"
    if mdp.states != tuple(range(len(mdp.states))):
        yield "states are numbered in order, with their names in comments only"
    actions = ([action for action, _ in choices] for choices in mdp.choices)
    if any(action_names(texts) != names for texts, names in zip(labels, actions, strict=True)):
        yield "actions whose names are not single words or numbers lose them"
    first, *rest = (p for p in mdp.start_weights if not vanishes(p))
    if any(not vanishes(p - first) for p in rest):
        yield "start states are marked, without their probabilities"
    if narrowed := [symbol.name for symbol in parameters if symbol != sympy.Symbol(symbol.name)]:
        yield f"the ranges and assumptions of {listed(narrowed, str, 'parameters')} are left out"
