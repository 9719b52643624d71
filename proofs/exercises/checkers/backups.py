"""Questions whose answer is an operator that takes one transition."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NoReturn

import exactrl as rl
from exactrl.numbers import NOUGHT, ONE, Scalar, replaced, total
from exactrl.operators import Callback, Field, Reading, Transition, branch, interpret
from proofs.exercises.answers.algebra import equal
from proofs.exercises.answers.laws import masses_of, read_law, shown_law
from proofs.exercises.answers.symbols import Point, Symbols, at
from proofs.exercises.checkers.checker import Checker
from proofs.exercises.marks import Mark, Unreadable, correct, incorrect, undecided
from proofs.kernel.axioms import NoRule
from proofs.kernel.operators.transitions import DISCOUNT, Kind, on_every_transition

# Atoms with their masses, given the reward R, a draw G from the next estimate, and its mean V.
Atoms = list[tuple[Scalar, Scalar]]

_NEXT = r"(?:\s*\(\s*[Xx]'\s*\))?"
_SYMBOLS = Symbols(
    γ="[0, 1)",
    R="(-oo, oo)",
    G="(-oo, oo)",
    V="(-oo, oo)",
    aliases={"G": "Z"},
    notation=[
        (rf"(?:E|mean)\s*[\[(]\s*(?:G|η|eta){_NEXT}\s*[\])]", " V "),
        (rf"(?<![A-Za-z])([GV])(?:\^\(?(?:π|pi)\)?(?=\s*\())?{_NEXT}(?![A-Za-z])", r" \1 "),
    ],
)


class Backup(Checker):
    """The law of the new return given R, G and V, or an `Operator` that gives it.

    An operator that is not evidently `key` is run on small MDPs, from `estimate(mdp)`.
    """

    form = "a formula or a mixture, such as `1/2 δ(R) + 1/2 δ(G)`; or in Python, an operator"

    def __init__(
        self, key: rl.Operator, estimate: Callable[[rl.MDP], Any], mistakes: Mapping[str, str]
    ) -> None:
        self._key, self._estimate, self._mistakes = key, estimate, mistakes

    def read(self, answer: Any) -> Any:
        if isinstance(answer, rl.Operator):
            return answer
        if isinstance(answer, str) and "G" not in answer and re.search("γ|gamma", answer):
            answer = re.sub(r"\bg\b", "G", answer)  # The discount has another name here.
        law = read_law(answer, _SYMBOLS)
        points = _SYMBOLS.points(*law.scalars())
        if not isinstance(law, rl.Distribution) or set(next(points)) <= {_SYMBOLS["γ"]}:
            raise Unreadable("it does not depend on R, G or V")
        return law

    def describe(self, value: Any) -> str:
        return repr(value) if isinstance(value, rl.Operator) else shown_law(value)

    def judge(self, value: Any) -> Mark:
        if isinstance(value, rl.Operator):
            return self._judge_operator(value)
        atoms, [key] = masses_of(value), _conditional_laws(self._key, Kind.MOVE)
        if _alike(atoms, key):
            return correct()
        for point in _SYMBOLS.points(*(x for pair in [*atoms, *key] for x in pair)):
            with suppress(rl.ExactRLError):
                if (found := _law_at(atoms, point)) != _law_at(key, point):
                    fault = f"{at(point)} yours gives {shown_law(found)}, which is wrong."
                    return incorrect(f"{fault} {self._message(atoms)}".strip())
        return undecided(
            "It agrees wherever it was tried, but no algebra shows that it always does."
        )

    def _message(self, atoms: Atoms) -> str:
        known = self._mistakes.items()
        return " ".join(m for x, m in known if _alike(atoms, masses_of(read_law(x, _SYMBOLS))))

    def _judge_operator(self, operator: rl.Operator) -> Mark:
        message = ""
        with suppress(NoRule):
            if all(
                _alike(atoms, _conditional_laws(self._key, kind)[0])
                for kind in Kind
                for atoms in _conditional_laws(operator, kind)
            ):
                return correct()
            message = self._message(_conditional_laws(operator, Kind.MOVE)[0])
        for mdp in _probes():
            estimate = self._estimate(mdp)
            found, wanted = (x.apply(mdp, estimate)["x"] for x in (operator, self._key))
            if found != wanted:
                fault = f"On {mdp!r}, it takes {estimate!r} to {shown_law(found)} at x, wrongly."
                return incorrect(f"{fault} {message}".strip())
        return undecided("It agrees on the MDPs that were tried, but that is no proof.")


def _probes() -> list[rl.MDP]:
    coin = rl.empirical([-1, 3])
    return [
        rl.MDP({"x": [(1, "x", coin)]}, "1/3"),
        rl.MDP({"x": [("1/4", None, 7), ("3/4", "y", 1)], "y": [(1, "x", coin)]}, "9/10"),
    ]


def _law_at(atoms: Atoms, point: Point) -> rl.Distribution:
    return rl.Distribution([(replaced(z, point), replaced(p, point)) for z, p in atoms])


def _alike(first: Atoms, second: Atoms) -> bool:
    """Return whether the masses cancel on each atom."""
    signed = [*first, *((z, -p) for z, p in second)]
    return all(equal(total([p for y, p in signed if equal(y, z)]), NOUGHT) for z, _ in signed)


def _conditional_laws(operator: rl.Operator, kind: Kind) -> list[Atoms]:
    """Return the operator's result in each case of an arbitrary transition of this kind."""

    def result(t: Transition) -> Atoms:
        reading = _OneTransition(t)
        return interpret(operator, reading, reading.estimate)(False)

    results, reward = on_every_transition(kind, result)
    names = {reward: _SYMBOLS.value("R"), DISCOUNT: _SYMBOLS.value("γ")}
    return [[(replaced(z, names), replaced(p, names)) for z, p in atoms] for atoms in results]


class _OneTransition(Reading[Atoms]):
    """A place is whether the transition has been taken. Anything but one step is refused."""

    def __init__(self, transition: Transition) -> None:
        self._transition, self._is_inside = transition, False

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise NoRule("it is not a single transition")

    project = best = as_estimate = fix = _refuse

    def estimate(self, has_moved: bool) -> Atoms:
        if not has_moved:
            self._refuse()
        return [(NOUGHT if self._transition.terminal else _SYMBOLS.value("G"), ONE)]

    def constant(self, value: Scalar) -> Atoms:
        return [(value, ONE)]

    def affine(self, shift: Scalar, scale: Scalar, x: Atoms) -> Atoms:
        return [(shift + scale * z, p) for z, p in x]

    def mix(self, parts: Sequence[tuple[Scalar, Atoms]]) -> Atoms:
        return [(z, weight * p) for weight, atoms in parts for z, p in atoms]

    def mean(self, x: Atoms) -> Atoms:
        if not self._is_inside:
            self._refuse()  # That mean would be over the transitions too.
        mean = total([z * p for z, p in x])
        return [(replaced(mean, {_SYMBOLS["G"]: _SYMBOLS.value("V")}), ONE)]

    def step(
        self, callback: Callback, follow: Callable[[rl.Operator], Field[Atoms]]
    ) -> Field[Atoms]:
        def taken(has_moved: bool) -> Atoms:
            if has_moved:
                self._refuse()
            self._is_inside = True
            atoms = follow(branch(callback, self._transition))(True)
            self._is_inside = False
            return atoms

        return taken
