"""Identities between values and visitations, at every number of states."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

import exactrl as rl
from exactrl.mdp import Chain, state_values, visit_counts, visit_shares
from exactrl.numbers import NOUGHT, Exact, read_number
from proofs.claims import domains
from proofs.claims.relations import AllOf, Compared, Excluded, Relation, as_relation
from proofs.claims.verdicts import ClaimError, Status, Step, Verdict
from proofs.kernel.axioms import NoRule, labels
from proofs.kernel.identities.chains import AbstractChain
from proofs.kernel.identities.words import ShapeError, Words
from proofs.provers.bounds import ALL_MDPS
from proofs.provers.cofactors import find_cofactors
from proofs.statements.claims import Claim
from proofs.statements.derived import Derived
from proofs.statements.statement import Statement, first_line

_TRIALS_ON_NUMBERS = 60


class Symbols:
    """What an identity is written in. Rows go to the left of `@`, and columns to the right.

    Attributes:
        P, gamma: The policy's transition matrix, and the discount.
        h, n, mu: Rows: the start law, the visitations and the on-policy distribution.
        r, V, ones: Columns: the expected rewards, the values, and all ones.
    """

    def __init__(self, chain: Any) -> None:
        self._chain = chain
        self.P, self.h, self.r, self.ones = chain.P, chain.h, chain.r, chain.ones
        self.gamma = chain.gamma

    @cached_property
    def V(self) -> Any:
        return state_values(self._chain)

    @cached_property
    def n(self) -> Any:
        return visit_counts(self._chain)

    @cached_property
    def mu(self) -> Any:
        return visit_shares(self._chain, self.n)


class _Numbers(Symbols):
    """The same names on one MDP, as arrays, taken from the functions that users call."""

    def __init__(self, mdp: rl.MDP, policy: Any) -> None:
        chain, states = Chain.of(mdp, policy), range(len(mdp.states))
        self.gamma = mdp.gamma
        self.P = np.vstack([_row(row.get(y, NOUGHT) for y in states) for row in chain.P.rows])
        self.r, self.ones = _row(chain.r.entries).T, _row(chain.ones.entries).T
        self.h = _row(mdp.start.values())
        self.V = _row(rl.value(mdp, policy).values()).T
        self.n = _row(rl.visitations(mdp, policy).values())
        self.mu = _row(rl.on_policy_distribution(mdp, policy).values())


def _row(entries: Iterable[Any]) -> NDArray[Any]:
    return np.array([[Exact(read_number(x)) for x in entries]], object)


class Identity(Derived):
    def __init__(self, function: Callable[[Symbols], Any], episodic: bool) -> None:
        self._function, self._episodic, self.text = function, episodic, first_line(function)

    def derive(self) -> Verdict:
        chain = AbstractChain(self._episodic, find_cofactors)
        try:
            axioms = chain.prove(lambda: list(_differences(self._function(Symbols(chain)))))
        except (Exception, Excluded) as error:
            if (
                isinstance(error, NoRule | rl.Undecided | Excluded)
                and type(error) is not ShapeError
            ):
                raise NoRule(str(error)) from None
            # Arrays would broadcast where the algebra objects, so a search could mislead.
            cause = f"it raises {type(error).__name__}: {error}"
            return Verdict(Status.UNKNOWN, "nothing", reason=cause, faulty=True)
        # These runs prove nothing. They catch a solver that does not solve its equations.
        on_numbers = self.search(evaluations=_TRIALS_ON_NUMBERS)
        if on_numbers.status == Status.REFUTED or on_numbers.faulty:
            return on_numbers
        scope = ALL_MDPS + ("" if self._episodic else ", no episode ends")
        reason = "it is a combination of the library's own equations"
        return Verdict(
            Status.PROVED, scope, True, labels(axioms), reason=reason, steps=_steps(chain)
        )

    def as_claim(self) -> Claim:
        models = domains.mdps(states=4, rewards="(-oo, oo)", episodic=self._episodic)
        return Claim(
            lambda mdp, pi: self._function(_Numbers(mdp, pi)),
            {"mdp": models, "pi": domains.policies()},
        )


def _steps(chain: AbstractChain) -> tuple[Step, ...]:
    """Return the hypotheses, and each combination of them that was multiplied out."""
    used = sorted({m.hypothesis for _, multiples in chain.checked for m in multiples})
    steps = []
    for equation in (chain.hypotheses[index] for index in used):
        if any(x.name.startswith("x") for word in equation.terms for x in word):
            steps.append(Step(f"The library solves {equation} = 0.", "linear-solve"))
        else:
            steps.append(Step(f"In every such MDP, {equation} = 0.", "hypothesis"))
    for goal, multiples in chain.checked:
        if multiples:
            steps.append(Step(f"{goal} = 0, as it is the sum of these multiples of 0:", "expand"))
            steps += [Step(m.described(chain.hypotheses), "multiple", 1) for m in multiples]
        else:
            steps.append(Step("Both sides multiply out to the same sum.", "expand"))
    return tuple(steps)


def _differences(result: object) -> Iterator[Words]:
    relation: Relation = as_relation(result)
    if isinstance(relation, AllOf):
        for part in relation.parts:
            yield from _differences(part)
    elif isinstance(relation, Compared) and relation.symbol == "==":
        yield Words.of(relation.lhs) - relation.rhs
    else:
        raise NoRule("an identity must be made of eq and all_of")


def identity(episodic: bool = True) -> Callable[[Callable[[Symbols], Any]], Statement]:
    """Turn a function of `Symbols` into a statement about every finite MDP with gamma < 1.

    With `episodic=False` it is only about those in which no episode ends.

    Examples:
        >>> import proofs
        >>> @identity()
        ... def visits_price_rewards(c):
        ...     return proofs.eq(c.n @ c.r, c.h @ c.V)
        >>> visits_price_rewards.check().status
        'proved'
    """
    if not isinstance(episodic, bool):
        raise ClaimError("write @proofs.identity(), with its brackets")
    return lambda function: Identity(function, episodic)
