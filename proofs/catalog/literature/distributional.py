"""True claims about return distributions, each with a false twin of ours."""

from typing import Any

import exactrl as rl
from exactrl.examples import loop
from exactrl.operators import Categorical, Quantile
from proofs.catalog.definitions import BELLMAN, LP, WASSERSTEIN
from proofs.catalog.derivations import Parts, by, hence, lemma
from proofs.catalog.entries import Entries
from proofs.catalog.fixtures import COIN, LINE, POSITIVE, ZERO, backed_up
from proofs.catalog.literature.settings import (
    EPISODIC_MDPS,
    GRID,
    TWO_RETURN_FUNCTIONS,
    add_unproved,
    expands_by_at_most,
    grid,
)
from proofs.claims.domains import distributions, integers, mdps, one_of, policies, reals, vectors
from proofs.claims.relations import Relation, all_of, assume, eq, ge, le
from proofs.claims.verdicts import Verdict
from proofs.kernel.axioms import Axiom, NoRule
from proofs.kernel.metrics.laws import laws_of
from proofs.provers.bounds import ALL_MDPS
from proofs.statements.claims import claim
from proofs.statements.contractions import contraction

ENTRIES = Entries()


def _never_expands(kind: type, axiom: Axiom, metric: rl.Metric) -> Verdict:
    """The kernel's rule is about the kind of a projection, whatever its size."""
    laws = laws_of(metric)
    if kind not in laws.projections:
        raise NoRule(f"no rule covers that projection in {metric!r}")
    text = f"No {kind.__name__.lower()} projection expands {metric!r}."
    return by("projections", text, laws.axioms | {axiom})


@claim(**GRID, **TWO_RETURN_FUNCTIONS)
def categorical_backup_contracts(low: Any, gaps: Any, mdp: rl.MDP, **setting: Any) -> Relation:
    """The categorical backup contracts the Cramér distance by sqrt(gamma)."""
    backup = rl.categorical(grid(low, gaps)) @ rl.bellman
    return expands_by_at_most(rl.sqrt(mdp.gamma), backup, rl.cramer, mdp, **setting)


@ENTRIES.theorem("T01", f"{ALL_MDPS}, any grid", BELLMAN, LP, categorical_backup_contracts)
def _categorical_contraction() -> Parts:
    """The categorical backup contracts l_2 by sqrt(gamma) (Rowland et al. 2018)."""
    yield _never_expands(Categorical, Axiom.CATEGORICAL, rl.cramer)
    yield contraction(rl.bellman, rl.cramer, "sqrt(gamma)")
    yield hence("The modulus of a composition is at most the product.")


@ENTRIES.statement("T01/twin")
@claim(**TWO_RETURN_FUNCTIONS)
def _categorical_by_gamma(mdp: rl.MDP, **setting: Any) -> Relation:
    """The modulus is gamma, at least on the integers from -4 to 4."""
    backup = rl.categorical(range(-4, 5)) @ rl.bellman
    return expands_by_at_most(mdp.gamma, backup, rl.cramer, mdp, **setting)


def _keeps_the_mean(low: Any, gaps: Any, law: rl.Distribution) -> Relation:
    image = rl.categorical(grid(low, gaps))(law)
    excess = image.variance() - law.variance()
    return all_of(eq(image.mean(), law.mean()), ge(excess, 0), le(excess, max(gaps) ** 2 / 4))


@claim(**GRID, law=distributions(values="[0, 1]"))
def categorical_keeps_the_mean(low: Any, gaps: Any, law: rl.Distribution) -> Relation:
    """Within the grid, the projection keeps the mean and adds at most gap^2/4 of variance."""
    return _keeps_the_mean(low, gaps, low + sum(gaps) * law)


@lemma(low=LINE, gap=POSITIVE, share="[0, 1]")
def _one_atom_keeps_its_mean(low: Any, gap: Any, share: Any) -> Relation:
    """Splitting an atom keeps its mean, and gives it a variance of at most gap^2/4."""
    return _keeps_the_mean(low, [gap], rl.dirac(low + gap * share))


@ENTRIES.theorem("T02", "any grid, any law within its range", categorical_keeps_the_mean)
def _categorical_mean() -> Parts:
    """The categorical projection keeps the mean, and adds at most gap^2/4 of variance.

    It is credited to Lyle, Castro and Bellemare 2019, and to Rowland et al. 2019.
    """
    yield _one_atom_keeps_its_mean
    yield hence(
        "Each atom is split by itself, and the first two moments are linear in the law.",
        Axiom.CATEGORICAL,
        Axiom.INTEGRALS,
    )


@ENTRIES.statement("T02/twin")
@claim(**GRID, law=distributions())
def _mean_is_kept_anywhere(low: Any, gaps: Any, law: rl.Distribution) -> Relation:
    """That holds for laws outside the grid too."""
    return _keeps_the_mean(low, gaps, law)


_COVERED_RETURNS = {
    "mdp": mdps(states=2, rewards="[0, 1]", gamma="[0, 3/4]"),
    "pi": policies(),
    "shares": vectors(3, "(0, 1]"),
}


def _fixed_point_error(constant: Any, mdp: rl.MDP, pi: Any, shares: Any) -> Relation:
    """The grid spans every possible return. Only a lower bound on the error can refute."""
    gaps = [share / sum(shares) / (1 - mdp.gamma) for share in shares]
    settled = rl.fixed_point(rl.categorical(grid(0, gaps)) @ rl.bellman, mdp, pi)
    error = rl.cramer(settled, rl.returns(mdp, pi), width="1/20")
    return le(max(error.lower, 0) ** 2, constant * max(gaps) / (1 - mdp.gamma))


@claim(**_COVERED_RETURNS)
def categorical_error_is_bounded(**setting: Any) -> Relation:
    """The categorical fixed point has l_2^2 error at most gap/(1 - gamma) (Rowland et al. 2018)."""
    return _fixed_point_error(1, **setting)


add_unproved(ENTRIES, "T03", categorical_error_is_bounded, trials=60)


@ENTRIES.statement("T03/twin")
@claim(**_COVERED_RETURNS)
def _error_within_a_tenth(**setting: Any) -> Relation:
    """It is at most a tenth of that."""
    return _fixed_point_error(rl.number("1/10"), **setting)


@ENTRIES.statement("T03/projection")
@claim(**GRID, z=reals())
def _projection_error(low: Any, gaps: Any, z: Any) -> Relation:
    """Projecting a point mass within the grid has l_2^2 error at most gap/4."""
    points = grid(low, gaps)
    assume(all_of(le(points[0], z), le(z, points[-1])))
    return le(rl.cramer(rl.categorical(points)(z), rl.dirac(z)) ** 2, max(gaps) / 4)


@claim(m=integers(1, 4), **TWO_RETURN_FUNCTIONS)
def quantile_backup_contracts(m: int, mdp: rl.MDP, **setting: Any) -> Relation:
    """The quantile backup contracts w_oo by gamma."""
    backup = rl.quantile(m) @ rl.bellman
    return expands_by_at_most(mdp.gamma, backup, rl.wasserstein("oo"), mdp, **setting)


@ENTRIES.theorem("T04", f"{ALL_MDPS}, any m", BELLMAN, WASSERSTEIN, quantile_backup_contracts)
def _quantile_contraction() -> Parts:
    """The quantile backup contracts w_oo by gamma (Dabney et al. 2018; Rowland et al. 2023)."""
    yield _never_expands(Quantile, Axiom.QUANTILE, rl.wasserstein("oo"))
    yield contraction(rl.bellman, rl.wasserstein("oo"), rl.gamma)
    yield hence("The modulus of a composition is at most the product.")


@ENTRIES.statement("T04/twin")
@claim(m=integers(1, 4), **TWO_RETURN_FUNCTIONS)
def _quantile_by_gamma_squared(m: int, mdp: rl.MDP, **setting: Any) -> Relation:
    """The modulus is gamma^2."""
    backup = rl.quantile(m) @ rl.bellman
    return expands_by_at_most(mdp.gamma**2, backup, rl.wasserstein("oo"), mdp, **setting)


@claim(alpha=one_of([1, "1/2", "3/2"]), **TWO_RETURN_FUNCTIONS)
def backup_contracts_energy(alpha: Any, mdp: rl.MDP, **setting: Any) -> Relation:
    """T contracts the MMD of -|x - y|^alpha by gamma^(alpha/2)."""
    factor = mdp.gamma ** (alpha / 2)
    return expands_by_at_most(factor, rl.bellman, rl.energy(alpha), mdp, **setting)


@ENTRIES.theorem("T05", f"{ALL_MDPS}, 0 < alpha < 2", BELLMAN, backup_contracts_energy)
def _energy_contraction() -> Parts:
    """T contracts the MMD of -|x - y|^alpha by gamma^(alpha/2) (Nguyen-Tang et al. 2021)."""
    alpha = rl.parameter("alpha", "(0, 2)")
    yield contraction(rl.bellman, rl.energy(alpha), rl.gamma ** (alpha / 2))


@ENTRIES.statement("T05/twin")
@claim(**backup_contracts_energy.domains)
def _energy_without_the_root(alpha: Any, mdp: rl.MDP, **setting: Any) -> Relation:
    """The modulus is gamma^alpha."""
    return expands_by_at_most(mdp.gamma**alpha, rl.bellman, rl.energy(alpha), mdp, **setting)


def _return_is_uniform(gamma: Any) -> Relation:
    uniform = rl.Uniform(0, 1 / (1 - gamma))
    return eq(rl.kolmogorov(backed_up(loop(COIN, gamma), uniform), uniform), 0)


@claim()
def _uniform_is_fixed() -> Relation:
    """At gamma = 1/2, T leaves the uniform law on [0, 2] as it is."""
    return _return_is_uniform(rl.number("1/2"))


@claim(k=integers(0, 6))
def _iterates_halve_their_error(k: Any) -> Relation:
    """After k backups of a point mass at 0, the distance to it in w_1 is 2^-k."""
    iterate = backed_up(loop(COIN), ZERO, k)
    return eq(rl.wasserstein(1)(iterate, rl.Uniform(0, 2)) * 2**k, 1)


@claim()
def _return_has_cantors_cdf() -> Relation:
    """At gamma = 1/3, P(return <= 3/8) = 1/3, which is the Cantor function at 1/4."""
    return eq(rl.returns(loop(COIN, "1/3"))["x"].cdf("3/8"), "1/3")


@ENTRIES.theorem("T06", "gamma = 1/2, up to 6 backups; one point of the CDF at 1/3", BELLMAN)
def _bernoulli_convolutions() -> Parts:
    """Fair rewards of 0 or 1 give a uniform return at gamma = 1/2 (see Peres et al. 2000)."""
    yield _uniform_is_fixed
    yield contraction(rl.bellman, rl.wasserstein(1), rl.gamma)
    yield hence("The return's law is the only one that T fixes.", Axiom.BANACH, Axiom.MARKOV)
    yield _iterates_halve_their_error
    yield _return_has_cantors_cdf


@ENTRIES.statement("T06/twin")
@claim(gamma=reals("(0, 1)"))
def _always_uniform(gamma: Any) -> Relation:
    """The return is uniform at every gamma."""
    return _return_is_uniform(gamma)


def _solves_sobels_equation(carry: Any, mdp: rl.MDP, pi: Any = None) -> Relation:
    V = {**rl.value(mdp, pi), None: 0}
    variances = {x: law.variance() for x, law in rl.returns(mdp, pi).items()}
    backup = rl.step(
        lambda t, G: (t.reward + t.gamma * V[t.next_state] - V[t.state]) ** 2 + carry * G
    )
    return eq(backup.apply(mdp, variances, pi), variances)


@claim(mdp=EPISODIC_MDPS, pi=policies())
def variance_solves_its_equation(mdp: rl.MDP, pi: Any) -> Relation:
    """The return's variance s solves s = Var(R + gamma V(X')) + gamma^2 P s."""
    return _solves_sobels_equation(mdp.gamma**2, mdp, pi)


@ENTRIES.statement("T07", variance_solves_its_equation)
@claim(mdp=mdps(states=2, actions=1, rewards=LINE))
def _variance_equation(mdp: rl.MDP) -> Relation:
    """The return's variance s solves s = Var(R + gamma V(X')) + gamma^2 P s (Sobel 1982)."""
    return _solves_sobels_equation(mdp.gamma**2, mdp)


@ENTRIES.statement("T07/twin")
@claim(mdp=EPISODIC_MDPS, pi=policies())
def _variance_with_one_gamma(mdp: rl.MDP, pi: Any) -> Relation:
    """That holds with gamma in place of gamma^2."""
    return _solves_sobels_equation(mdp.gamma, mdp, pi)
