import enum
import json
import os
import stat
import tomllib
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import exactrl as rl
from exactrl import examples
from exactrl.formats import load, save
from tests.support.models import models

BY_HAND = """\
version = 1
description = "A shop"
gamma = 0.9
start = { x = 0.25, "(0, 1)" = "3/4" }

[parameters]
p = "[0, 1]"

[states.x]
stay = [["p", "x", 1], ["1 - p", [0, 1], 0.1]]  # A comment.
quit = [[1, "(end)", { law = "finite", atoms = [[0, 0.5], [1, "1/2"]] }]]

[states]
"(0, 1)" = [[1, 3, 0]]
3 = [[1, "(0,1)", 1e-30]]
"""
with_files = settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture(params=["toml", "json"])
def reloaded(request, tmp_path):
    def round_trip(mdp):
        save(mdp, tmp_path / f"m.{request.param}")
        return load(tmp_path / f"m.{request.param}")

    return round_trip


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.toml", BY_HAND),
        ("M.TOML", "\ufeff" + BY_HAND.replace("\n", " \r\n")),
        ("m.json", json.dumps(tomllib.loads(BY_HAND)).replace('"(end)"', "null")),
    ],
)
def test_a_file_written_by_hand(written, name, text):
    p = rl.parameter("p", "[0, 1]")
    stay, leave = [(p, "x", 1), (1 - p, (0, 1), "1/10")], [(1, None, rl.empirical([0, 1]))]
    table = {"x": {"stay": stay, "quit": leave}, (0, 1): [(1, 3, 0)], 3: [(1, (0, 1), "1e-30")]}

    assert load(written(name, text)) == rl.MDP(table, "9/10", {"x": "1/4", (0, 1): "3/4"})
    assert load(written(name, text), gamma=rl.gamma).gamma == rl.gamma


@with_files
@given(model=models())
def test_a_model_survives_the_round_trip(reloaded, model):
    assert reloaded(model.mdp) == model.mdp


_awkward = ["3", "-0", "(end)", "(0, 1)", "'", "it's", "(it's", "a.b", "", "état", "\x7f", "\ud800"]
_atoms = st.sampled_from(_awkward) | st.text(max_size=3) | st.integers() | st.booleans()
_names = st.recursive(
    _atoms | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner | st.none(), max_size=2).map(tuple),
    max_leaves=3,
)


def cycle(names):
    steps = zip(names, [*names[1:], names[0]], strict=True)
    table = {x: {y: [(1, y, 0)], None: [(1, None, 0)]} for x, y in steps}
    return rl.MDP(table, gamma=1, start=names[-1])


@with_files
@given(names=st.just(_awkward) | st.lists(_names, min_size=1, max_size=4, unique=True))
def test_names_keep_their_types_and_their_order(reloaded, names):
    mdp = reloaded(cycle(names))

    assert mdp == cycle(names)
    assert repr(mdp.pairs) == repr(cycle(names).pairs)


def test_names_of_other_types_come_back_as_the_values_that_they_equal(reloaded):
    names = [np.int64(4), (np.int8(1), np.str_("a")), enum.StrEnum("Way", "up").up]

    assert repr(reloaded(cycle(names)).states) == "(4, (1, 'a'), 'up')"


@pytest.mark.parametrize(
    "reward",
    [
        rl.parameter("r", "(-1/3, 2]") ** 2 / 3,
        sympy.Symbol("n", integer=True, positive=True) + sympy.Symbol("z", real=True, zero=False),
        sympy.Symbol("r'", negative=True) * sympy.Symbol("x1") + sympy.Symbol("état"),
        sympy.Symbol("E") + sympy.E + sympy.Symbol("lambda") * sympy.Symbol("θ"),
        sympy.Symbol("gamma") + sympy.Symbol("pi") + sympy.Symbol("exp"),
        1 / (1 - rl.gamma),
        sympy.sqrt(2) + sympy.log(3) * sympy.pi + sympy.Abs(sympy.Symbol("a")),
        Fraction(10**5000 + 1, 3**9000),
        10**5000,
    ],
    ids=range(9),
)
def test_numbers_and_symbols_come_back_the_same(reloaded, reward):
    mdp = examples.loop(reward)

    assert reloaded(mdp) == mdp
    assert reloaded(mdp).outcomes("x") == mdp.outcomes("x")


def test_decimals_are_exact_unless_floats_miss_1_by_rounding(written):
    def outcomes(*row):
        states = {"x": [[p, "x", reward] for reward, p in enumerate(row)]}
        path = written("m.json", json.dumps({"version": 1, "gamma": 1, "states": states}))
        return [p for p, _, _ in load(path).outcomes("x")]

    assert outcomes(0.333333, 0.666667)[0] == Fraction(333333, 10**6)
    assert outcomes(1 / 3, 1 / 3, 1 / 3) == [Fraction(1, 3)] * 3
    with pytest.raises(rl.ModelError, match="1/1000 short"):
        outcomes(0.333, 0.333, 0.333)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 2\nnovelty = 1", "version 2.* Upgrade"),
        ("version = 1", "version = 1.5", "the version must be a whole number"),
        ("version = 1", "", "version is missing"),
        ("gamma", "discount", "the key 'discount' is unknown"),
        ("gamma = 0.9", "", "no discount"),
        ("gamma = 0.9", "gamma = 0.9\ngamma = 1", "line 4"),
        ("gamma = 0.9", "gamma = 9/10", "line 3.* A fraction goes in quotes"),
        ("gamma = 0.9", "gamma = 1.5", "gamma must lie in"),
        ("gamma = 0.9", "gamma = true", "gamma: True is not a number"),
        ("gamma = 0.9", "gamma = nan", "gamma: .* not a finite number"),
        ("gamma = 0.9", "gamma = 1e-99999999999", "gamma: .* digits"),
        ("gamma = 0.9", f"gamma = {'9' * 5000}", "too long"),
        ("gamma = 0.9", f"gamma = {'[' * 5000}", "nested too deeply"),
        ('p = "[0, 1]"', "p = [0, 1]", "the parameter 'p': give a range in quotes"),
        ('p = "[0, 1]"', "p.assumptions.postive = true", "the key 'postive' is unknown"),
        ('p = "[0, 1]"', "p.assumptions = { odd = true, even = true }", "contradict"),
        ('p = "[0, 1]"', '"p q" = "[0, 1]"', "formulas cannot use that key"),
        ('"1 - p"', '"1 - q"', "state 'x', action 'stay': .* q is not a declared parameter"),
        ('"1 - p"', "\"__import__('os')\"", "action 'stay': cannot read"),
        ("[1, 3, 0]", "[1, 4, 0]", r"state \(0, 1\): the next state 4 is unknown"),
        ("[[1, 3, 0]]", "[1, 3, 0]", r"a list of \[probability, next state, reward\]"),
        ('"(0,1)"', '"(print(1), 1)"', "state 3: the name .* is not a literal"),
        ("3 = ", '"(0,1)" = ', r"the name \(0, 1\) occurs twice"),
        ('"finite"', '"cauchy"', "action 'quit': a random reward"),
        ("atoms", "values", "the key 'values' is unknown"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_gets_its_name_the_line_or_key_and_the_cause(written, old, new, message):
    with pytest.raises(rl.ExactRLError, match=rf"bad\.toml: .*{message}"):
        load(written("bad.toml", BY_HAND.replace(old, new)))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("m.json", '{"version": 1, "states": {"x": [], "x": []}}', "'x' occurs twice"),
        ("m.json", '{"version":\n}', "line 2"),
        ("m.json", "[]", "a model must be a table"),
        ("m.json", "", "empty"),
        ("m.toml", "version = 1\n# état".encode("latin-1"), "line 2: .* Save the file as UTF-8"),
        ("m.yaml", "", r"must end in one of \.toml"),
    ],
)
def test_a_file_that_is_no_model(written, name, text, message):
    with pytest.raises(rl.ModelError, match=f"{name}.*{message}"):
        load(written(name, text))


def test_a_missing_file_or_folder_is_named(tmp_path):
    with pytest.raises(rl.ModelError, match=r"m\.toml: No such file"):
        load(tmp_path / "m.toml")
    with pytest.raises(rl.ModelError, match=r"m\.toml: cannot write it"):
        save(examples.loop(), tmp_path / "missing" / "m.toml")


def test_an_option_of_another_format_is_not_ignored(written):
    with pytest.raises(rl.ModelError, match="reward= applies only"):
        load(written("m.toml", BY_HAND), reward="profit")


@pytest.mark.parametrize(
    "mdp", [cycle([frozenset()]), examples.loop(sympy.sin(1)), examples.loop(sympy.Dummy("d"))]
)
def test_what_would_not_come_back_is_not_saved(written, mdp):
    path = written("m.json", "old")

    with pytest.raises(rl.ModelError, match=r"cannot save .*m\.json"):
        save(mdp, path)
    assert path.read_text() == "old"


def test_a_full_disk_leaves_the_old_file_and_nothing_else(written, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    path = written("m.toml", "old")
    monkeypatch.setattr(os, "fsync", fail)

    with pytest.raises(rl.ModelError, match="No space left"):
        save(examples.loop(), path)
    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])


def test_saving_keeps_a_link_and_the_permissions(written):
    path = written("m.toml", "old")
    path.chmod(0o600)
    (link := path.with_name("link.toml")).symlink_to(path)
    save(examples.loop(), link)

    assert (load(path), stat.S_IMODE(path.stat().st_mode)) == (examples.loop(), 0o600)
