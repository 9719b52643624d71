import json
import re
import shlex
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from click.testing import CliRunner

import exactrl as rl
from exactrl import examples
from exactrl.cli import main
from exactrl.formats import save
from tests.support.models import shop

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "tests" / "formats" / "samples"
SESSIONS = re.findall(
    r"```console\n\$ exactrl solve ([^\n]*)\n(.*?)```",
    (ROOT / "docs" / "command.md").read_text(encoding="utf-8"),
    re.DOTALL,
)


def solve(line):
    return CliRunner().invoke(main, ["solve", *shlex.split(line)], catch_exceptions=False)


def rows(line):
    result = solve(f"{line} --json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)["states"]


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(shop(), "shop.toml")
    for sample in SAMPLES.glob("*.drn"):
        Path(sample.name).write_bytes(sample.read_bytes())
    Path("policy.toml").write_text('x = { stay = "1/3", quit = "2/3" }')


@pytest.mark.parametrize("session", range(3))
def test_the_manual_shows_real_output(session):
    line, output = SESSIONS[session]

    assert solve(line).stdout == output


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("kiln_mdp.drn --gamma 9/10 --reward profit", "825125/105976"),
        ("courier_dtmc.drn --gamma 1 --reach delivered", "25/26"),
        ("ladder_pdtmc.drn --gamma 1 --set p=1/2 --set g=0.9", "215/23"),
        ("FrozenLake-v1 --gamma 0.99", "868292016472811700/1601938145778704383"),
        ("FrozenLake-v1 --gamma 1/2 --option is_slippery=False", "1/32"),
        ("shop.toml --policy policy.toml", "10/17"),
        ("""shop.toml --policy '{"x": {"stay": 0.25, "quit": 0.75}}'""", "40/71"),
        ("""forest --policy '["wait", "wait", "wait"]'""", "6561/250"),
        ("small_gridworld --policy uniform --state '(0, 2)'", "-20"),
        ("gambler --option goal=8 --state 3", "32/125"),
        ("stay --gamma 1 --horizon 2", "3/2"),
        ("stay --gamma γ", "2/(2 - gamma)"),
        ("stay --gamma gamma --set γ=1/2", "4/3"),
        ("loop --gamma 1", "oo"),
    ],
)
def test_the_first_value(line, value):
    assert rows(line)[0]["value"]["exact"] == value
    assert value in solve(line).stdout


def test_ties_visitations_and_risk():
    [lake] = rows("FrozenLake-v1 --gamma 0.99 --state 6")
    [coin] = rows("coin_loop --visitations --risk 1/4")

    assert lake["actions"] == [0, 2]
    assert [coin[key]["exact"] for key in ("visitations", "variance", "quantile", "cvar")] == [
        *("2", "1/3", "1/2", "1/4")
    ]


def test_visitations_follow_the_optimal_action_of_each_step():
    table = {"x": {"stay": [(1, "x", 1)], "sell": [(1, "y", 2)]}, "y": [(1, "y", 0)]}
    save(rl.MDP(table, gamma=1), "m.toml")

    assert [row["visitations"]["exact"] for row in rows("m.toml --horizon 3 --visitations")] == [
        *("3", "0")
    ]


def test_an_optimum_that_depends_on_a_parameter_is_split_into_cases():
    save(rl.MDP({"x": {"stay": [(1, "x", "r")], "sell": [(1, None, 2)]}}, "1/2"), "m.toml")
    found = {row["where"]: (row["actions"], row["value"]["exact"]) for row in rows("m.toml")}

    assert (found["r < 1"], found["otherwise"]) == ((["sell"], "2"), (["stay"], "2*r"))
    assert "r < 1:" in solve("m.toml").stdout
    assert r"$\mathrm{otherwise}$ & x & stay & $2 r$" in solve("m.toml --latex").stdout


def test_a_width_gives_enclosures():
    bounds = rows("coin_loop --risk 1/3 --width 1e-3")[0]["cvar"]
    low, high = (Fraction(bounds[end]["exact"]) for end in ("lower", "upper"))

    assert low <= Fraction(1, 3) <= high <= low + Fraction(1, 1000)


def test_a_long_number_is_printed_whole_with_a_decimal():
    save(examples.loop(Fraction(10**5000, 3), gamma=0), "long.json")
    digits = "1" + "0" * 5000

    assert f"{digits}/3 ~ 3.333333e+4999" in solve("long.json").stdout
    assert rf"\frac{{{digits}}}{{3}} \approx 3.333333 \cdot 10^{{4999}}" in (
        solve("long.json --latex").stdout
    )
    assert rows("long.json")[0]["value"] == {"exact": f"{digits}/3", "decimal": None}


def test_latex_escapes_names():
    save(rl.MDP({"[50%_a]": [(1, None, "-1/2")]}, gamma=1), "m.json")

    assert r"{[}50\%\_a] & $-\frac{1}{2}$ \\" in solve("m.json --latex").stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("missing.toml", "missing.toml: No such file"),
        ("policy.toml", "policy.toml: the key version is missing"),
        ("kiln_mdp.drn --gamma 1", "Choose one with --reward"),
        ("courier_dtmc.drn", "Give one with --gamma"),
        ("FrozenLake-v1", "Give one with --gamma"),
        ("FrozenLake-v1 --gamma 1 --option colour=1", "Gymnasium cannot make"),
        ("Blackjack-v1 --gamma 1", "no transition table"),
        ("nothing", "the ready models"),
        ("forest --reward x", "--reward is for a file"),
        ("forest --option trees=1", "the key 'trees' is unknown"),
        ("forest --option trees", "NAME=VALUE"),
        ("ladder_pdtmc.drn --gamma 1 --set q=1", "no parameter 'q'; the parameters are g, p"),
        ("ladder_pdtmc.drn --gamma 1 --set p=2 --set g=1/2", "a probability"),
        ("forest --gamma 2", "gamma must lie in"),
        ("forest --state 9", "the state 9 is unknown"),
        ("forest --policy best", "--policy is optimal, uniform"),
        ("forest --policy '[1,'", "--policy: Expecting value"),
        ("forest --risk 2", "the level must lie in"),
        ("forest --risk 1/2 --horizon 2", "cannot go with --horizon"),
        ("forest --width 1", "goes with --risk"),
        ("forest --horizon 9 --limit steps=5", "pass --limit steps=N"),
        ("shop.toml --option a=1", "not for a file"),
    ],
)
def test_bad_input_exits_with_2_and_says_why(line, message):
    result = solve(line)

    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_no_closed_form_exits_with_3_and_names_the_option():
    result = solve("coin_loop --gamma 9/10 --risk 1/3 --limit atoms=2000")

    assert result.exit_code == 3
    assert "--width" in result.stderr


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)

    assert 'pip install "exactrl[gymnasium]"' in solve("Taxi-v4 --gamma 1").stderr


def test_it_runs_as_a_module():
    command = [sys.executable, "-m", "exactrl", "solve", "stay"]

    assert "4/3" in subprocess.check_output(command, cwd=ROOT, text=True)


def test_a_file_with_a_continuous_reward(tmp_path):
    path = tmp_path / "m.toml"
    rl.save(rl.MDP({"x": [(1, "x", rl.Normal(1, 1))]}, "1/2"), path)
    result = solve(f"{path} --risk 1/2")
    assert result.output.splitlines()[1].split()[:4] == ["x", "2", "4/3", "2"]


def test_help_names_the_ready_models_without_importing_the_library():
    command = [sys.executable, "-X", "importtime", "-m", "exactrl", "solve", "--help"]

    result = subprocess.run(command, capture_output=True, text=True, check=True, cwd=ROOT)

    assert f"Ready models: {', '.join(examples.__all__)}." in " ".join(result.stdout.split())
    assert "click" in result.stderr
    assert "sympy" not in result.stderr
