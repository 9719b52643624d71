"""What a notebook is given to show."""

import re
from html.parser import HTMLParser

import numpy as np
import pytest
import sympy

import exactrl as rl
from exactrl.notebook import escape_latex, shown, typeset

COIN = rl.empirical([0, 1])
HUGE = sympy.Rational(3**20000, 2**20000 + 1)
NAMES = ["$x_1$", "a_b^", "<b>&amp;</b>", r"\end{array}", "50% {", "#~|[*", "é\n"]


class Cells(HTMLParser):
    def __init__(self, value):
        super().__init__()
        self.rows, self.tags = [], set()
        self.feed(typeset(value).html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")

    def handle_data(self, data):
        if self.rows:
            self.rows[-1][-1] += data


def awkward_mdp():
    return rl.MDP(
        {x: {a: [("1/2", x, 1), ("1/2", None, 0)] for a in NAMES[:2]} for x in NAMES}, 0.5
    )


def objects():
    mdp, forest = awkward_mdp(), rl.examples.forest()
    long = rl.MDP({"x": [(1, "x", HUGE)]}, "1/2")
    odd = rl.parameter("$a_{b^", "(0, 1)")
    return [
        *(mdp, rl.value(mdp, "uniform"), rl.optimal(mdp), *rl.linear_programs(mdp)),
        *(long, rl.value(long), rl.optimal(long), *rl.linear_programs(long)),
        *(COIN * HUGE, COIN * HUGE * rl.gamma, rl.Normal(HUGE, 1), rl.Uniform(0, HUGE)),
        rl.dirac(HUGE).mean(width=1),
        rl.JointLaw(dict.fromkeys([*NAMES, *range(5)], COIN)),
        rl.Distribution({odd: odd, odd**2: 1 - odd}),
        rl.empirical(np.arange(10**5)),
        rl.empirical(range(100)) + rl.Normal(),
        rl.examples.gambler(),
        rl.optimal(forest.with_gamma(rl.gamma)),
        rl.optimal(forest, horizon=3),
        rl.value(rl.examples.gridworld(rl.gamma), "uniform"),
        rl.bellman.apply(mdp, COIN, "uniform"),
        rl.returns(mdp, "uniform"),
        rl.mixture([("1/3", 1 - 2 * rl.Pareto(2)), ("1/3", rl.Geometric("p")), ("1/3", COIN)]),
        rl.Uniform() + rl.Uniform(),
        *(rl.bellman, rl.no_loop, rl.continuing, rl.one_step, rl.optimality),
        *(rl.cramer, rl.kolmogorov, rl.total_variation, rl.sup_norm, rl.norm(3)),
        *(rl.wasserstein(1), rl.wasserstein("3/2"), rl.wasserstein("oo")),
    ]


def test_every_layout_is_short_and_well_formed():
    for value in objects():
        latex = typeset(value).latex
        bare = re.sub(r"\\.", "", latex)
        depths = np.cumsum([(c == "{") - (c == "}") for c in bare])

        assert len(latex) < 12_000
        assert (depths.min(), depths[-1]) == (0, 0)
        assert not set(bare) & set("$%#~\n")
        assert latex.count(r"\begin{") == latex.count(r"\end{")
        assert Cells(value).tags <= {
            "div",
            "table",
            "thead",
            "tbody",
            "tr",
            "th",
            "td",
            "span",
            "i",
        }


@pytest.mark.parametrize(
    ("law", "latex"),
    [
        (rl.dirac(-1), r"\delta_{-1}"),
        (COIN / 3, r"\frac{1}{2} \, \delta_{0} + \frac{1}{2} \, \delta_{1/3}"),
        (rl.Distribution({0: "p", 1: "1 - p"}), r"p \, \delta_{0} + \left(1 - p\right) \delta_{1}"),
        (rl.Normal(1, 2), r"\mathcal{N}\left(\mu = 1, \sigma = 2\right)"),
        (rl.Uniform(0, 2), r"\mathcal{U}\left(0, 2\right)"),
        (rl.Geometric("1/2"), r"\mathrm{Geometric}\left(\frac{1}{2}\right)"),
        (1 - 2 * rl.Pareto(3), r"\left[1 - 2 \, \mathrm{Pareto}\left(3\right)\right]"),
        (
            rl.PiecewisePolynomial([(1, 3, [0, "1/4"])]),
            r"\left(\frac{z}{4}\right) \mathbf{1}_{\left[1, 3\right]} \, dz",
        ),
    ],
)
def test_a_law_is_a_formula(law, latex):
    assert law._repr_latex_() == rf"$\displaystyle {latex}$"
    assert law._repr_html_() is None


def test_an_mdp_lists_its_outcomes():
    mdp = rl.MDP({"x": {"go": [("1/3", "y", 2), ("2/3", None, -1)]}, "y": [(1, "y", 0)]}, "1/2")

    assert "discount 1/2, start x" in mdp._repr_html_()
    assert Cells(mdp).rows[1:] == [
        ["x", "go", "1/3", "y", "2"],
        ["x", "go", "2/3", "ended", "-1"],
        ["y", "", "1", "y", "0"],
    ]


def test_an_optimum_has_decimals_and_every_tied_action():
    mdp = rl.MDP({"x": dict.fromkeys("ab", ((1, None, "1000/3"),))}, "1/2")

    assert Cells(rl.optimal(mdp)).rows[1:] == [["x", "1000/3 ≈ 333.3333", "a, b"]]


def test_a_joint_law_has_a_column_for_each_variable():
    law = rl.JointLaw([({"x": 0, "y": 5}, "1/4"), ({"x": 1, "y": 2}, "3/4")])

    assert sorted(Cells(law).rows) == [
        ["0", "5", "1/4"],
        ["1", "2", "3/4"],
        ["x", "y", "probability"],
    ]


def test_a_program_keeps_its_signs():
    primal, dual = rl.linear_programs(rl.MDP({"x": [(1, "y", 3)], "y": [(1, None, 0)]}, "1/2"))

    assert r"V(\text{x}) - \frac{1}{2} \, V(\text{y}) \geq 3" in primal._repr_latex_()
    assert r"\rho(\text{y}) - \frac{1}{2} \, \rho(\text{x}) = " in dual._repr_latex_()


def test_names_stay_text():
    values = rl.value(awkward_mdp(), "uniform")

    assert [row[0] for row in Cells(values).rows[1:]] == [*NAMES[:-1], repr(NAMES[-1])]
    assert 'mathjax_ignore">$x_1$<' in values._repr_html_()
    assert r"\$\text{x}\_\text{1}\$" in values._repr_latex_()
    assert escape_latex("γ ≥ Δ") == r"\(\gamma\) \(\geq\) \(\Delta\)"
    assert r"\epsilon_{1}" in rl.dirac(rl.parameter("ε_1", "[0, 1]"))._repr_latex_()
    assert escape_latex("a_b^") == r"a\_b\textasciicircum{}"


def test_a_long_table_keeps_its_ends_and_gives_its_size():
    values = rl.value(rl.MDP({x: [(1, None, x)] for x in range(2000)}, 1))
    rows = Cells(values).rows

    assert (rows[1], rows[-1], len(rows)) == (["0", "0"], ["1999", "1999"], 17)
    assert "2,000 rows" in values._repr_html_()


def test_a_table_of_formulas_is_left_to_latex():
    values = rl.value(rl.examples.loop(gamma=rl.gamma))

    assert values._repr_html_() is None
    assert r"\frac{1}{1 - \gamma}" in values._repr_latex_()


def test_a_long_number_gives_its_length():
    assert "9,543 digits" in rl.dirac(3**20000)._repr_latex_()


def test_plain_numbers_are_read_as_elsewhere():
    assert shown([0.5, 3, -float("inf")]).html == "(1/2, 3, -∞)"


def test_what_has_no_layout_falls_back_on_its_repr():
    mine = rl.step(lambda t, G: G)

    assert (mine._repr_latex_(), mine._repr_html_()) == (None, None)
    assert shown([mine, None]).html == "(step(&lt;lambda&gt;), None)"
