"""The rules that give a distance d = D^(1/root) its properties, from the laws of D.

Each returns its lines of the proof, or raises `NoRule`.
"""

from exactrl.numbers import NONNEGATIVE, POSITIVE, Scalar, certainly, vanishes
from proofs.claims.journals import legible
from proofs.claims.verdicts import Step
from proofs.kernel.axioms import NoRule
from proofs.kernel.metrics.laws import Laws, Mixing


def _mixing(laws: Laws) -> Step:
    if laws.mixing is Mixing.MAXIMUM:
        text = (
            "Mixing couplings shows that D of two mixtures is at most the largest D of the parts."
        )
        return Step(text, "couplings")
    if laws.mixing is Mixing.SEMINORM:
        return Step(f"A seminorm is convex, so D^({legible(1 / laws.norm_power)}) is.", "integrals")
    if laws.mean_is_closer:
        return Step("A mixture of couplings couples the mixtures, so D is convex.", "couplings")
    return Step("A CDF is linear in the law, and f is convex, so D is convex.", "integrals")


def metric_axioms(laws: Laws) -> list[Step]:
    if not laws.is_definite:
        raise NoRule("the distance is not shown to be positive between different arguments")
    lowest = legible(1 / laws.metric_root)
    if not certainly(laws.root - laws.metric_root, NONNEGATIVE):
        raise NoRule(f"the triangle inequality is shown only for D^({lowest}) and lower powers")
    because = (
        "it is a seminorm"
        if laws.mixing is Mixing.SEMINORM
        else (f"f(x)^({lowest})/x never rises, so f^({lowest}) is subadditive; use Minkowski")
    )
    ratio = legible(laws.metric_root / laws.root)
    return [
        Step("f is even, so D is symmetric.", "integrals"),
        Step("By the shape of f, D is positive unless its arguments are equal.", "integrals"),
        Step(f"D^({lowest}) obeys the triangle inequality: {because}.", "convex-powers"),
        Step(
            f"d is that to the power {ratio}, which is at most 1, so d obeys it.", "convex-powers"
        ),
    ]


def regularity(laws: Laws) -> list[Step]:
    return [
        Step("Adding one number w to both arguments leaves D as it is.", "integrals"),
        _mixing(laws),
        Step("W + Z is the mixture of the w + Z, so adding W does not increase D.", "induction"),
    ]


def convexity(laws: Laws, p: Scalar) -> list[Step]:
    if laws.mixing is Mixing.MAXIMUM:
        raise NoRule("no power of this distance is shown to be convex")
    exponent = p * laws.norm_power / laws.root
    if not certainly(exponent - 1, NONNEGATIVE):
        raise NoRule(
            f"it is shown to be p-convex only for p >= {legible(laws.root / laws.norm_power)}"
        )
    text = f"d^({legible(p)}) is that to the power {legible(exponent)}, which is at least 1."
    return [_mixing(laws), Step(text, "convex-powers")]


def homogeneity(laws: Laws, c: Scalar) -> list[Step]:
    if not laws.is_homogeneous or laws.degree is None or not certainly(laws.degree, POSITIVE):
        raise NoRule("scaling is not shown to multiply the distance by a positive power")
    degree = laws.degree / laws.root
    if not vanishes(degree - c):
        raise NoRule(f"the rules give c = {legible(degree)}")
    return [
        Step(f"Substituting kz for z multiplies D by k^({legible(laws.degree)}).", "integrals"),
        Step(f"So it multiplies d by k^({legible(degree)}). At k = 0 both sides are 0.", "root"),
    ]
