"""Generated false claims are never proved, and no rule of the kernel loses a point."""

from contextlib import closing
from random import Random

import pytest
from flint import fmpq

from exactrl.numbers import ANY_SIGN, NONNEGATIVE, ZERO, possible_signs
from proofs.kernel.algebra import inferences
from proofs.kernel.algebra.auxiliaries import Definition, Point
from proofs.kernel.algebra.inferences import (
    Attained,
    Branch,
    Contradiction,
    Define,
    Split,
    Sum,
    meets,
)
from proofs.kernel.algebra.polynomials import Polynomial, constant
from proofs.kernel.axioms import NoRule
from proofs.provers.runs.solver import Z3
from proofs.statements.certificates import SIGNS
from tests.support.claims import attempted, claims_at_a_corner, false_claim, is_accepted


@pytest.mark.parametrize(
    ("generate", "count"),
    [
        (lambda random: false_claim(random, depth=1), 150),
        (lambda random: claims_at_a_corner(random)[1], 1900),
    ],
    ids=["at a point", "at a corner"],
)
def test_every_generated_false_claim_ends_on_a_branch_where_it_fails(generate, count):
    with closing(Z3()) as z3:
        for seed in range(count):
            attempts = attempted(generate(Random(seed)), z3, seconds=60)

            assert attempts.obstacles == ["on one branch the claim is false"], seed


def test_their_true_twins_are_proved():
    assert all(is_accepted(claims_at_a_corner(Random(seed))[0], seconds=60) for seed in range(100))


def random_step(random, branch):
    def polynomial():
        names = sorted(branch.variables)
        monomials = [tuple(sorted(random.choices(names, k=random.randrange(3)))) for _ in range(2)]
        return Polynomial((m, random.randint(-2, 2)) for m in monomials)

    def known():
        return random.choice([*branch.facts, polynomial()]) * random.choice((1, -1))

    function = random.choice(["max", "max", "root", "exp", "log"])
    arguments = [(known(), random.choice([constant(1), constant(2), known()]))]
    arguments += {"max": [(known(), constant(1))], "root": [(constant(2), constant(1))]}.get(
        function, []
    )
    terms = [
        (random.randint(-2, 2), tuple(known() for _ in range(random.randrange(3))))
        for _ in range(random.randint(1, 2))
    ]
    return random.choice(
        [
            Split(polynomial(), random.choice(list(SIGNS.values()))),
            Sum(tuple(terms)),
            Define(random.choice("xab"), Definition(function, tuple(arguments))),
            Attained(random.choice("ab")),
            Contradiction(),
        ]
    )


def loses_a_point(seed):
    """Follow a point down a random tree. Whatever steps the kernel takes, it must stay on one."""
    random, branch = Random(seed), Branch(frozenset("xy"))
    inputs = {name: fmpq(random.randint(-2, 2), random.randint(1, 2)) for name in "xy"}
    for _ in range(5):
        try:
            branches = random_step(random, branch).after(branch)
        except NoRule:
            continue
        holding = [
            b
            for b in branches
            if not b.is_empty and meets(Point(inputs, b.definitions), b.facts.items())
        ]
        if not holding:
            return True
        branch = holding[0]
    return False


def test_no_step_of_the_kernel_loses_a_point():
    assert not any(map(loses_a_point, range(1000)))


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("sum_signs", lambda a, b: frozenset(x or y for x in a for y in b)),
        ("product_signs", lambda a, b: frozenset(x * y for x in a for y in b) - ZERO or ZERO),
        ("possible_signs", lambda x: NONNEGATIVE if type(x) is int else possible_signs(x)),
        ("ANY_SIGN", ANY_SIGN - ZERO),
    ],
)
def test_a_wrong_rule_is_caught(monkeypatch, name, wrong):
    monkeypatch.setattr(inferences, name, wrong)

    assert any(map(loses_a_point, range(1500)))


@pytest.mark.parametrize("function", ["max", "exp", "floor"])
def test_a_definition_needs_a_known_function_and_its_arguments(function):
    with pytest.raises(NoRule, match="no rule defines"):
        Define("a", Definition(function, ())).after(Branch(frozenset("x")))
