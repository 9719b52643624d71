"""The operators of the book, each written as a user could write it.

References:
    Bellemare, Dabney and Rowland, Distributional Reinforcement Learning, chapter 4.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from exactrl.numbers import (
    NOUGHT,
    ONE,
    NumberLike,
    Range,
    Reader,
    Scalar,
    read_steps,
    read_within,
    show,
)
from exactrl.operators.terms import AGAIN, Fix, Named, Operator, best, mix, step, ties_text
from exactrl.operators.terms.ties import TIE_NAMES, Ties, read_ties
from exactrl.operators.terms.transitions import Transition, pure


@pure
def _backup(t: Transition, G: Operator) -> Operator:
    return G * t.gamma + t.reward  # With G on the left, Python asks no number first.


@pure
def _backup_unless_loop(t: Transition, G: Operator) -> object:
    return t.reward if t.self_loop else _backup(t, G)


@pure
def _stop_or_continue(t: Transition, G: Operator) -> Operator:
    return mix([(1 - t.gamma, t.reward), (t.gamma, t.reward + G)])


@pure
def _backup_of_mean(t: Transition, G: Operator) -> Operator:
    return _backup(t, G.mean())


# R + gamma G(X'): equation 4.1 on values, and definition 4.8 on distributions.
bellman: Operator = Named("bellman", step(_backup))
# R + gamma G(X'), with nothing after a transition that stays put: example 4.6.
no_loop: Operator = Named("no_loop", step(_backup_unless_loop))
# The discount as the probability of going on: remark 4.1.
continuing: Operator = Named("continuing", step(_stop_or_continue))
# R + gamma V(X'), which keeps the randomness of one transition only: remark 4.2.
one_step: Operator = Named("one_step", step(_backup_of_mean))


@dataclass(frozen=True)
class _GreedyBackup:
    ties: Ties

    def __call__(self, t: Transition, G: Operator) -> Operator:
        return _backup(t, best(G, self.ties))


class Optimality(Named):
    """The backup that is greedy in the mean, and so needs no policy.

        (T V)(x) = max over a of E[R + gamma V(X')],  (T Q)(x, a) = E[R + gamma max Q(X', .)]

    On distributions the first of tied actions is taken. Call it for another rule, as in `best`.

    Examples:
        >>> from exactrl import MDP, dirac, empirical
        >>> bet = MDP({"x": {"keep": [(1, None, 1)], "bet": [(1, None, empirical([0, 2]))]}}, 1)
        >>> optimality.apply(bet, dirac(0))
        {'x': Distribution({1: 1})}
        >>> optimality(ties="uniform").apply(bet, dirac(0))
        {'x': Distribution({0: 1/4, 1: 1/2, 2: 1/4})}
    """

    def __call__(self, ties: Ties = "first") -> "Optimality":
        return _optimality(ties)


_GREEDY_BACKUPS = {name: pure(_GreedyBackup(name)) for name in TIE_NAMES}


def _optimality(ties: Ties) -> Optimality:
    backup = _GreedyBackup(ties) if callable(read_ties(ties)) else _GREEDY_BACKUPS[str(ties)]
    # The outer choice acts on an estimate by state, and the inner on one by state and action.
    definition, rule = best(step(backup), ties), ties_text(ties)
    return Optimality(f"optimality({rule})" if rule else "optimality", definition)


optimality = _optimality("first")


def n_step(n: NumberLike) -> Operator:
    """Return the operator that looks `n` transitions ahead (exercise 4.3).

        (T_n V)(x) = E[R_0 + ... + gamma^(n-1) R_(n-1) + gamma^n V(X_n) | X_0 = x]

    Examples:
        >>> from exactrl import MDP
        >>> n_step(2).apply(MDP({"x": [(1, "x", 1)]}, gamma="1/2"), 0)
        {'x': 3/2}
    """
    count = read_steps(n, "n", least=1)
    # By the Markov property, n steps at once are one step taken n times.
    return Named(f"n_step({count})", bellman**count)


@dataclass(frozen=True)
class _BackupOrGoOn:
    weight: Scalar = field(hash=False)

    def __call__(self, t: Transition, G: Operator) -> Operator:
        return _backup(t, mix([(1 - self.weight, G), (self.weight, AGAIN)]))


@dataclass(frozen=True, eq=False, repr=False)
class _LambdaReturn(Named):
    weight: Scalar

    def __repr__(self) -> str:
        # Written only when asked for, as no proof can follow the text of a symbol.
        return f"{self.name}({show(self.weight)})"

    def scalars(self) -> Iterator[Scalar]:
        yield self.weight

    def mapped(self, function: Callable[[Scalar], Scalar]) -> Operator:
        return lambda_return(function(self.weight))


def lambda_return(lam: NumberLike) -> Operator:
    """Return the mixture of n-step operators with geometric weights, for 0 <= lambda < 1.

        T_lambda = (1 - lambda) * sum over n >= 1 of lambda^(n-1) T_n

    On distributions it raises `NoClosedForm` where a cycle leaves the sum infinite.

    Examples:
        >>> from exactrl import MDP
        >>> lambda_return(lam="1/2").apply(MDP({"x": [(1, "x", 0)]}, gamma="1/2"), 1)
        {'x': 1/3}
    """
    weight = read_within(lam, "lambda", Reader(), Range(NOUGHT, ONE, low_closed=True))
    # After each transition, stop at the estimate or, with probability lambda, start over.
    return _LambdaReturn("lambda_return", Fix(step(_BackupOrGoOn(weight))), weight)
