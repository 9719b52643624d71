"""Proofs of free-form claims, and the ways in which a symbolic run could prove what is false."""

import gc
import math
import random
import subprocess
import sys
import time
from contextlib import closing, suppress
from functools import cache

import pytest
import sympy
from flint import fmpq

import exactrl as rl
import proofs
from exactrl.numbers import NEGATIVE, UNIT_INTERVAL, ZERO, Range
from proofs import all_of, any_of, assume, claim, distributions, eq, ge, gt, le, lt, mdps, reals
from proofs.claims.choices import Choices
from proofs.claims.domains import decode
from proofs.kernel.algebra.inferences import Solver
from proofs.kernel.algebra.polynomials import constant, product, variable
from proofs.kernel.runs.covers import Block, Cover
from proofs.kernel.runs.shapes import shapes
from proofs.provers.runs import z3_process
from proofs.provers.runs.points import drawn
from proofs.provers.runs.solver import Z3
from proofs.search.methods.sampling import Sampler
from tests.support.claims import NEEDLE, is_accepted

LINE, UNIT, HALF_LINE = reals(), reals("[0, 1]"), reals("[0, oo)")
w1 = rl.wasserstein(1)


def over(domain, function):
    return claim(
        **dict.fromkeys(function.__code__.co_varnames[: function.__code__.co_argcount], domain)
    )(function)


def given(hypothesis, conclusion):
    assume(hypothesis)
    return conclusion()


@pytest.mark.parametrize(
    ("domain", "function"),
    [
        (LINE, lambda x, y, z: ge(x * x + y * y + z * z, x * y + y * z + z * x)),
        (LINE, lambda x, y: abs(abs(x) - abs(y)) <= abs(x - y)),
        (LINE, lambda x, y: eq(max(x, y) - min(x, y), abs(x - y))),
        (LINE, lambda x: eq(rl.sqrt(x * x), abs(x))),
        (LINE, lambda x, y: any_of(le(x, y), lt(y, x))),
        (LINE, lambda x: ge(rl.exp(x), 1 + x)),
        (reals("(0, oo)"), lambda x: le(rl.log(x), x - 1)),
        (HALF_LINE, lambda x, y: le(rl.sqrt(x + y), rl.sqrt(x) + rl.sqrt(y))),
        (LINE, lambda x, y: given(all_of(gt(x, y), gt(y, 0)), lambda: lt(1 / x, 1 / y))),
        (proofs.vectors(2), lambda u, v: le(rl.norm(2)(u, v), rl.norm(2)(u, 0) + rl.norm(2)(v, 0))),
        (distributions(2), lambda a, b, c: le(w1(a, c), w1(a, b) + w1(b, c))),
        (distributions(2), lambda a, b: eq({"sum": a + b}, {"sum": b + a})),
        (distributions(3), lambda a: all_of(len(a) <= 3, le(a.cvar("1/3"), a.mean()))),
        (mdps(2, 1), lambda m: le(rl.value(m), 1 / (1 - m.gamma))),
        (mdps(2, 2), lambda m: ge(rl.value(m, "uniform"), 0)),
        (mdps(1, 1), lambda m: all_of(gt(p, 0) for p, _, _ in m.outcomes(0))),
    ],
)
def test_a_true_claim_is_proved_with_no_solver_and_replays(domain, function):
    stated = over(domain, function)
    verdict = stated.check(60).require("proved")

    assert "solver" not in verdict.axioms
    assert not verdict.general
    assert proofs.replay(stated, verdict.certificate) == verdict


def test_a_claim_that_reads_the_actions_is_proved_for_each_count_of_them():
    @claim(mdp=mdps(2, 2), u=proofs.value_functions(), v=proofs.value_functions())
    def stated(mdp, u, v):
        Tu, Tv = (rl.optimality.apply(mdp, w) for w in (u, v))
        return le(rl.sup_norm(Tu, Tv), mdp.gamma * rl.sup_norm(u, v))

    assert len(set(stated.prove(60).require("proved").shapes)) == 2 + 4


def test_a_proof_draws_points_from_bounded_and_unbounded_spans_together():
    blocks = [Block(("x",), UNIT_INTERVAL), Block(("y",), Range()), Block(("w",), None)]
    points = (drawn(blocks, random.Random(seed), is_ordinary=False) for seed in range(100))

    assert all(0 <= point["x"] <= 1 and 0 <= point["w"] <= 1 for point in points)


def test_the_steps_read_as_text_and_as_mathematics():
    steps = over(LINE, lambda x: le(x, abs(x))).check().steps

    assert [step.rule for step in steps] == ["shape", "define", "holds"]
    assert steps[1].statement == "Let max#1 = max(- x, x)."
    steps = over(LINE, lambda x: any_of(x > 0, x <= 0)).check().steps
    assert {sympy.latex(sympy.sympify(step.formula)) for step in steps if step.formula} == {
        "x > 0",
        r"x \leq 0",
    }


def test_an_unfinished_proof_names_the_shapes_that_it_finished():
    @claim(n=proofs.integers(1, 3), x=UNIT)
    def stated(n, x):
        return le(x if n < 3 else math.floor(x), 1)

    verdict = stated.check(1)

    assert (verdict.status, verdict.shapes) == ("unknown", ("n = 1", "n = 2"))
    assert "for n = 3, the claim depends on the whole part" in verdict.reason


def test_a_callback_of_the_garbage_collector_is_not_taken_for_the_claim():
    def on_numbers(*_):
        return None

    def stated(x):
        gc.callbacks[len(others) :] = [on_numbers] * isinstance(x.scalar, fmpq)
        return len([[] for _ in range(2000)]) > x

    others = list(gc.callbacks)
    try:
        assert is_accepted(claim(x=UNIT)(stated))
    finally:
        gc.callbacks[:] = others


def swallowing(operation):
    def stated(x):
        try:
            operation(x)
        except Exception:
            return True
        return x != NEEDLE

    return stated


def on_numbers_only(x):
    if not isinstance(x.scalar, fmpq):
        raise TypeError


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x != NEEDLE if isinstance(x.scalar, fmpq) else True,
        lambda x: ge((x - NEEDLE) ** 2, fmpq(1, 10**40) * isinstance(x.scalar, fmpq)),
        lambda x: x not in {NEEDLE},
        *map(swallowing, [hash, float, int, math.floor, round, repr, on_numbers_only]),
        swallowing(lambda x: sympy.sympify(x, strict=True)),
        lambda x: le(x * rl.number("gamma"), x * rl.number("x") + 1),
    ],
)
def test_code_that_treats_symbols_differently_is_not_proved(function):
    assert not is_accepted(claim(x=UNIT)(function))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: eq((x - NEEDLE) / (x - NEEDLE), 1),
        lambda x: eq(0 / (x - NEEDLE), 0),
        lambda x: ge(rl.sqrt((x - NEEDLE) ** 2 - fmpq(1, 10**40)), 0),
    ],
)
def test_a_reachable_error_is_reported_with_its_input(function):
    verdict = claim(x=UNIT)(function).check(30)

    assert (verdict.status, verdict.faulty) == ("unknown", True)
    assert "it raises" in verdict.reason
    assert "\nx = " in verdict.reason


@pytest.mark.parametrize(
    "hypothesis", [lambda x, y: x * x < 0, lambda x, y: x < y and y + 1 < x, lambda x, y: False]
)
def test_contradictory_hypotheses_prove_nothing(hypothesis):
    verdict = over(LINE, lambda x, y: given(hypothesis(x, y), lambda: False)).check()

    assert (verdict.status, verdict.faulty) == ("unknown", True)
    assert "hypotheses contradict each other" in verdict.reason


def test_hypotheses_that_only_a_padded_model_meets_prove_nothing():
    @claim(m=mdps(1, 1, episodic=True, gamma=0))
    def stated(m):
        # Of three outcomes, one would end the episode and two go on with different rewards.
        steps = (rl.step(lambda t, G, k=k: 0 if t.terminal else t.reward**k) for k in range(3))
        mass, first, second = (step.apply(m, 0)[0] for step in steps)
        assume(mass < 1 and mass * second > first**2)
        return True

    assert "hypotheses contradict each other" in stated.check(30).reason


@pytest.mark.parametrize(
    ("domain", "function"),
    [
        (UNIT, lambda x, y: given(x == NEEDLE, lambda: y != x * x)),
        (reals(f"[{NEEDLE}, 1]"), lambda x: gt(x, NEEDLE)),
        (distributions(3), lambda a: len(a) != 2 or a.mean() != NEEDLE),
        (distributions(2), lambda a, b: a != b + NEEDLE),
        (distributions(2), lambda a: a.variance() > 0 or a.mean() != NEEDLE),
        (mdps(1, 1), lambda m: len(m.outcomes(0)) > 1 or m.gamma != NEEDLE),
        (mdps(1, 1), lambda m: m.outcomes(0)[0][2] - m.outcomes(0)[-1][2] != NEEDLE),
        (mdps(2, 1), lambda m: m.outcomes(0)[0][1] <= m.outcomes(0)[-1][1] or m.gamma != NEEDLE),
        (
            mdps(1, 1, gamma=0),
            lambda m: rl.bellman.apply(m, rl.dirac(0))[0].variance() != NEEDLE / 4,
        ),
        (mdps(2, 2), lambda m: len(m.pairs) != 3 or m.gamma != NEEDLE),
    ],
)
def test_a_claim_that_fails_only_at_a_tie_a_boundary_or_one_form_is_refuted(domain, function):
    stated = over(domain, function)

    assert not stated(**stated.check(60).require("refuted").witness)


@pytest.mark.parametrize(
    "build",
    [
        lambda p: rl.MDP({0: [(p, 0, 1), (1 - p, None, 0)]}, "1/2"),
        lambda p: rl.Distribution([(1, p), (0, 1 - p)]),
        lambda p: rl.mix([(p, rl.bellman), (1 - p, rl.no_loop)]),
    ],
)
def test_objects_are_not_proved_to_differ_by_a_weight_that_can_vanish(build):
    assert not is_accepted(claim(x=UNIT)(lambda x: build((x - NEEDLE) ** 2) != build(0)))


def test_a_solver_model_may_be_irrational_or_far_from_simple():
    root = over(HALF_LINE, lambda x: x * x != 2).check(30).witness
    near = over(HALF_LINE, lambda x: gt((x * x - 3) ** 2, "1e-30")).check(30).witness

    assert root == {"x": sympy.sqrt(2)}
    assert 0 < abs(near["x"] ** 2 - 3) <= sympy.Rational(1, 10**15)


def test_a_model_that_the_function_does_not_confirm_refutes_nothing():
    assert over(HALF_LINE, lambda x: ge(rl.exp(x), 1 + x + x * x / 2)).check(1).status == "unknown"


def test_a_branch_that_is_not_shown_empty_is_not_pruned(monkeypatch):
    monkeypatch.setattr(Z3, "ask", lambda *_: False)

    assert not is_accepted(over(HALF_LINE, lambda x: x * x != 2), Z3(), seconds=0.5)


def test_the_solver_is_stopped_at_its_deadline():
    xs = [variable(f"x{i}") for i in range(12)]
    dense = [product(xs[i:] + xs[:i:2]) - product([xs[i] + xs[i - 1]] * 5) for i in range(12)]
    hard = Solver((*((p - constant(7), ZERO) for p in dense[1:]), (dense[0], NEGATIVE)), ())
    with closing(Z3()) as z3:
        assert z3.ask(Solver(((xs[0] * xs[0], NEGATIVE),), ()), 30, math.inf) is True
        start = time.monotonic()

        assert z3.ask(hard, 0.2, math.inf) is False
        assert time.monotonic() - start < 3


def test_every_sampled_model_lies_in_a_padded_shape_and_no_listed_shape_is_missing():
    domains = {"m": mdps(2, 1, episodic=True)}
    padded = {shape.sizes["m.states"]: shape for shape in shapes(domains, Cover.PADDED)}
    for trial in range(40):
        model = decode(domains, Choices(Sampler(random.Random(trial), 100)))["m"]
        shape = padded[len(model.states)]
        point = dict.fromkeys(shape.branch.variables, fmpq(0))
        point |= {"m.gamma": model.discount, "m.states.0.weight": model.start_weights[0]}
        for x, [choice] in enumerate(model.choices):
            for y in range(-1, len(model.states)):
                rows = [(p, r) for p, z, r in choice.outcomes if z == y]
                stem = f"m.states.{x}.actions.0.outcomes.to.{'end' if y < 0 else y}"
                point[f"{stem}.weight"] = mass = sum((p for p, _ in rows), fmpq(0))
                for i, (p, r) in enumerate(rows):
                    point |= {f"{stem}.{i}.weight": p / mass, f"{stem}.{i}.reward": r}

        assert shape.at(point)[0]["m"] == model
    # Each action has 1 to 3 outcomes, and each outcome one of the states.
    assert sum(1 for _ in shapes({"m": mdps(2, 1)}, Cover.LISTED)) == 3 + (2 + 4 + 8) ** 2


def zero_at_root_two(x):
    """No rational point shows what happens where this is 0."""
    return (x * x - 2) ** 2 / (1 + (x * x - 2) ** 2)


def seldom(p, law):
    return rl.mixture([(p, law), (1 - p, rl.dirac(0))])


def false_unless_it_raises(function):
    def stated(x):
        with suppress(rl.ExactRLError):
            function(zero_at_root_two(x))
            return False
        return True

    return stated


@pytest.mark.parametrize(
    "function",
    [
        lambda x: not seldom(zero_at_root_two(x), rl.Uniform(0, 1)).is_finite(),
        lambda x: not isinstance(rl.Normal(0, zero_at_root_two(x)), rl.Distribution),
        lambda x: ge(zero_at_root_two(x) ** -x, 0),
        lambda x: eq(zero_at_root_two(x) ** x * zero_at_root_two(x) ** -x, 1),
        false_unless_it_raises(
            lambda p: rl.value(rl.MDP({0: [(p, 0, rl.Pareto(1)), (1 - p, 0, 0)]}, "1/2"))
        ),
        false_unless_it_raises(
            lambda p: rl.Distribution([(0, p), (1, 1 - p)]).pushforward(lambda z: 1 / z)
        ),
    ],
)
def test_a_claim_that_fails_only_where_a_weight_is_irrationally_zero_is_not_proved(function):
    assert not is_accepted(claim(x=reals("[1, 2]"))(function))


def test_a_claim_may_catch_its_own_division_by_zero():
    def stated(x):
        try:
            return eq(x * (1 / x), 1)
        except ZeroDivisionError:
            return eq(x, 0)

    assert is_accepted(claim(x=UNIT)(stated))


@pytest.mark.parametrize(
    "build",
    [
        lambda x: rl.MDP({0: [(1, 0, x)]}, "1/2"),
        lambda x: rl.Normal(0, 1 + x),
        lambda x: rl.clip(0, 1 + x),
    ],
)
def test_a_cache_cannot_carry_symbols_from_one_branch_to_another(build):
    assert not is_accepted(claim(x=UNIT)(lambda x: cache(type)(build(x)) is not None))


def test_an_irrational_point_of_a_branch_is_tried():
    stated = claim(x=reals("[1, 2]"))(lambda x: x * x != 2 or bool(x.scalar.symbols))

    assert stated.check(30).require("refuted").witness == {"x": sympy.sqrt(2)}


def test_the_scope_names_the_limit_on_outcomes_that_a_proof_rests_on():
    stated = claim(m=mdps(1, 1))(lambda m: len(rl.bellman.apply(m, rl.dirac(0))[0]) <= 2)

    assert "up to 2 outcomes an action" in stated.scope


@pytest.mark.parametrize(
    "stated",
    [
        claim(gamma=UNIT)(lambda gamma: gt("1 - gamma", 0)),
        claim(gamma=proofs.one_of([0, 1]))(lambda gamma: lt(rl.gamma, 1)),
        claim(m=mdps(1, 1, gamma="[0, 1]"))(lambda m: lt("gamma", 1)),
        claim(m=mdps(1, 1, gamma=1))(lambda m: lt(rl.gamma, 1)),
    ],
)
def test_the_free_symbol_gamma_does_not_pass_for_a_discount_that_may_be_one(stated):
    verdict = stated.prove(0.2)

    assert verdict.status == "unknown"
    assert "relates a free symbol gamma" in verdict.reason


def test_an_argument_may_itself_be_a_symbol_of_its_name():
    assert is_accepted(claim(gamma=proofs.one_of([rl.gamma]))(lambda gamma: lt(gamma, 1)))


def test_a_hypothesis_in_a_callback_does_not_exclude_a_model_for_its_padding():
    def stated(m):
        is_special = zero_at_root_two(2 * m.gamma) == 0
        rl.step(lambda t, G: assume(not (is_special and t.terminal)) or G).apply(m, 0)
        return not is_special

    assert not is_accepted(claim(m=mdps(1, 1, rewards=0, episodic=True))(stated))


def test_the_solver_ends_quietly_if_nobody_reads_its_answer():
    command = [sys.executable, "-P", z3_process.__file__]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        process.stdout.close()

        assert process.stderr.read() == b""
