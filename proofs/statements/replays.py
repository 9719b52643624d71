"""Checking a stored certificate against a claim's code."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from exactrl.numbers import quoted
from proofs.claims.checksums import sealed
from proofs.claims.deadlines import finishes
from proofs.claims.verdicts import ClaimError, Status, Verdict
from proofs.kernel.algebra.inferences import Solver
from proofs.kernel.axioms import NoRule
from proofs.kernel.runs.trees import Proof
from proofs.provers.runs.smtlib import script
from proofs.statements import certificates, derived
from proofs.statements.accounts import solver_steps
from proofs.statements.certificates import CertificateError, CertificateRejected, Contents
from proofs.statements.claims import Claim
from proofs.statements.derived import Check, Derived
from proofs.statements.statement import Statement, read_seconds
from proofs.statements.turns import FIRST_TRIALS

# The data in `Verdict.certificate`, or the path of a file that holds it.
Certificate = Mapping[str, Any] | str | os.PathLike[str]

REPLAY_SECONDS = 60.0
_MOST_CHARACTERS = 400
# A function in `one_of` prints with its address, which differs from run to run.
_ADDRESS = re.compile(r"[0-9a-fA-F]+>")


class Record(NamedTuple):
    """The stored steps of a statement that is derived afresh on each run."""

    name: str
    data: Mapping[str, Any]


def _read(data: Any) -> Contents | Record:
    if not isinstance(data, Mapping) or data.get("format") != derived.FORMAT:
        return certificates.read(data)
    if data.get("version") != derived.VERSION or not isinstance(data.get("name"), str):
        raise CertificateError(f"a derivation needs a name, and version {derived.VERSION}")
    return Record(data["name"], data)


def contents_of(certificate: Certificate) -> Contents | Record:
    if not isinstance(certificate, str | os.PathLike):
        return _read(certificate)
    try:
        return _read(json.loads(Path(certificate).read_bytes()))
    except CertificateError as error:
        raise error.at(str(certificate)) from None
    except (OSError, ValueError, RecursionError) as error:
        cause = error.strerror if isinstance(error, OSError) else f"it is not JSON: {error}"
        raise CertificateError(f"{str(certificate)[:200]}: {cause}") from None


def _derived_again(statement: Derived, record: Record, deadline: float) -> Verdict:
    try:
        verdict = statement.derived_by(deadline)
    except NoRule as error:
        raise CertificateRejected(f"the statement is not derived, as {error}") from None
    if verdict.status == Status.UNKNOWN and not verdict.faulty:
        return verdict
    if verdict.certificate is None:
        raise CertificateRejected(f"the statement is not derived, but {verdict!r}")
    fresh = sealed({**verdict.certificate, "name": record.name})
    if changed := [
        key for key in {**fresh, **record.data} if fresh.get(key) != record.data.get(key)
    ]:
        raise CertificateRejected(
            f"a new derivation differs from the stored one in its {changed[0]}"
        )
    return replace(verdict, reason=f"it was derived again, by the same steps\n{verdict.reason}")


def _rejected(*causes: str) -> CertificateRejected:
    cut = (x[:_MOST_CHARACTERS] + "…" * (len(x) > _MOST_CHARACTERS) for x in causes)
    return CertificateRejected("the certificate does not prove the claim: " + "\n".join(cut))


def replay(claim: Statement, certificate: Certificate, seconds: float = REPLAY_SECONDS) -> Verdict:
    """Check a certificate by running the claim's code along its paths, with no solver.

    The verdict is "unknown" if a step rests on z3, or if the time runs out. A certificate that
    was changed, or that does not prove this claim, raises `CertificateRejected`. A statement
    that the rules give is derived again, and its steps are compared with the stored ones.

    Examples:
        >>> import proofs
        >>> stated = proofs.claim(x=proofs.reals("[0, 1]"))(lambda x: proofs.le(x * x, x))
        >>> replay(stated, stated.check().certificate).status
        'proved'
    """
    if not isinstance(claim, Claim | Derived):
        raise ClaimError(f"only a statement has a certificate to replay, and not {quoted(claim)}")
    contents, deadline = contents_of(certificate), monotonic() + read_seconds(seconds)
    if isinstance(contents, Record) and isinstance(claim, Derived):
        return _derived_again(claim, contents, deadline)
    if isinstance(claim, Check) and claim.shapes_suffice() and claim.can_prove_shapes():
        claim = claim.claim(claim.proved_size)
    if isinstance(contents, Record) or not isinstance(claim, Claim):
        raise CertificateRejected("the certificate is for another kind of statement")
    proof = Proof(claim.function, claim.domains, contents.cover)
    is_same_scope = _ADDRESS.sub("", contents.scope) == _ADDRESS.sub("", claim.scope)
    made_for = [] if is_same_scope else [f"It was made for {contents.scope}"]
    try:
        is_in_time = finishes(lambda: certificates.replay(proof, contents), deadline)
    except NoRule as error:
        raise _rejected(f"{proof.place}{error}", *made_for) from None
    if made_for:
        raise _rejected("it states another scope", *made_for)
    if not is_in_time:
        reason = f"{proof.place}the replay did not end within {seconds:g} s"
        return Verdict(Status.UNKNOWN, claim.scope, reason=reason)
    guard = claim.search(max(deadline - monotonic(), 1), evaluations=FIRST_TRIALS)
    if guard.status == Status.REFUTED or guard.faulty:
        raise CertificateRejected(f"a run on numbers contradicts the certificate: {guard!r}")
    verdict = claim.proved_by(proof)
    if solver_steps(proof):
        reason = f"all other steps are checked, but {verdict.reason.splitlines()[-1]}"
        return replace(verdict, status=Status.UNKNOWN, reason=reason, shapes=())
    return verdict


def smtlib(certificate: Certificate) -> list[str]:
    """Return an SMT-LIB script for each step that rests on z3. Each must be unsatisfiable."""
    contents = contents_of(certificate)
    shapes = contents.shapes if isinstance(contents, Contents) else []
    steps = (step for _, steps in shapes for step in steps)
    return [script(step) for step in steps if isinstance(step, Solver)]
