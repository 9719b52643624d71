"""Malformed distributions, and malformed questions about them."""

import math

import numpy as np
import pytest

import exactrl as rl
from tests.support.results import refused

COIN = rl.empirical([0, 1])


@pytest.mark.parametrize(
    ("law", "mentions"),
    [
        ({0: "3/2", 1: "-1/2"}, ["-1/2", "negative"]),
        ({0: "1/2", 1: "1/3"}, ["5/6", "1/6 short"]),
        ({0: 1, 1: 1}, ["sum to 2"]),
        ({0: "p", 1: "q"}, ["p + q"]),
        ({0: math.nan}, ["nan"]),
        ({math.nan: 1}, ["atom", "nan"]),
        ({math.inf: 1}, ["atom", "inf"]),
        ({None: 1}, ["atom", "None"]),
        ({1j: 1}, ["atom", "1j"]),
        ({}, ["at least one"]),
        ([0.5, 0.5], ["0.5", "(atom, probability)"]),
        ([(0, 1, 2)], ["(0, 1, 2)"]),
        ([np.array(1)], ["(atom, probability)"]),
        (3, ["3"]),
        ("coin", ["'coin'"]),
    ],
)
def test_a_malformed_law_is_refused_with_the_offending_value(law, mentions):
    with refused("distribution", *mentions):
        rl.Distribution(law)


@pytest.mark.parametrize(
    ("samples", "mention"),
    [
        ([], "at least one"),
        (np.array([]), "at least one"),
        (np.array([1, math.nan]), "nan"),
        (np.array([[1, 2], [3, 4]]), "[1, 2]"),
        (np.array(5), "5"),
        ({0: 3, 1: 1}, "{0: 3, 1: 1}"),
        ("12", "'12'"),
        (7, "7"),
    ],
)
def test_malformed_samples_are_refused(samples, mention):
    with refused("sample", mention):
        rl.empirical(samples)


@pytest.mark.parametrize(
    ("parts", "mention"),
    [
        ([("1/2", COIN)], "1/2 short"),
        ([(2, COIN), (-1, COIN)], "-1"),
        ([(COIN, 1)], "Distribution"),
        ([(1, {0: 1})], "{0: 1}"),
        ([], "at least one"),
    ],
)
def test_a_malformed_mixture_is_refused(parts, mention):
    with refused("mixture", mention):
        rl.mixture(parts)


@pytest.mark.parametrize("query", [COIN.quantile, COIN.cvar], ids=["quantile", "cvar"])
@pytest.mark.parametrize("level", [0, -1, 95, math.nan])
def test_a_level_lies_above_0_and_at_most_at_1(query, level):
    with refused("level", str(level)):
        query(level)


@pytest.mark.parametrize("order", [-1, "1/2"])
def test_the_order_of_a_moment_is_a_whole_number(order):
    with refused("order", str(order)):
        COIN.moment(order)


def test_a_threshold_is_not_nan():
    with refused("threshold", "nan"):
        COIN.cdf(math.nan)


def test_a_law_cannot_be_divided_by_zero():
    with refused("zero", kind=ZeroDivisionError):
        COIN / 0


def test_a_pushforward_needs_a_function():
    with refused("function", "3"):
        COIN.pushforward(3)


def test_a_pushforward_needs_a_function_that_returns_numbers():
    with refused("function", "None"):
        COIN.pushforward(lambda x: None)


def test_a_coupling_needs_two_distributions():
    with refused("coupling", "[0, 1]"):
        rl.optimal_coupling(COIN, [0, 1])


def test_a_sum_past_the_atom_limit_is_refused():
    die = rl.empirical([2**k for k in range(20)])

    with rl.limits(atoms=399), refused("400", "399", "limits(atoms=", kind=rl.LimitExceeded):
        die + die
