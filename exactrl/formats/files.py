"""Loading and saving a model, in the format that the file's name ends with."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import sympy

from exactrl.errors import ModelError
from exactrl.formats.contents import Contents, Request
from exactrl.formats.documents.schema import document_of, read_document
from exactrl.formats.documents.syntax import json_text, read_toml_or_json, toml_text
from exactrl.formats.explicit.drn import read_drn
from exactrl.formats.explicit.drn_export import drn_text
from exactrl.formats.explicit.prism import read_prism
from exactrl.formats.text import within, write_text
from exactrl.mdp import MDP
from exactrl.mdp.model import require_mdp
from exactrl.numbers import NumberLike, quoted, without_collection

_WRITTEN = (".toml", ".json", ".drn")
READ = (*_WRITTEN, ".tra", ".pexp")


class LossWarning(UserWarning):
    """A file was saved in a format that cannot hold all of the model."""


@without_collection()
def load(
    path: str | os.PathLike[str],
    gamma: NumberLike = None,
    *,
    start: Any = None,
    reward: str | None = None,
    until: str | None = None,
    reach: str | None = None,
) -> MDP:
    """Return the MDP in a .toml, .json, .drn (Storm), .tra or .pexp (PRISM) file.

    `gamma` and `start` replace the file's own. Storm's and PRISM's files need `gamma`, and they
    alone take the rest. `reward` names a reward model, where there are several. Episodes end in
    the states with the label `until`. With `reach`, the only reward is 1 for getting to that
    label, so at gamma = 1 a value is the probability of getting there.
    """
    file = _file(path, READ)
    if reward is not None and reach is not None:
        raise ModelError("reach= sets the rewards, so it cannot go with reward=")
    contents = _contents(file, Request(reward, until, reach), gamma)
    with within(file):
        if gamma is None and contents.gamma is None:
            raise ModelError("the file has no discount. Give one with gamma=.")
        return MDP(
            contents.transitions,
            contents.gamma if gamma is None else gamma,
            contents.start if start is None else start,
        )


def _contents(file: Path, request: Request, gamma: NumberLike) -> Contents:
    ending = file.suffix.lower()
    if ending == ".drn":
        symbols = gamma.free_symbols if isinstance(gamma, sympy.Expr) else ()
        return read_drn(file, request, {symbol.name: symbol for symbol in symbols})
    if ending in (".tra", ".pexp"):
        return read_prism(file, request)
    document = read_toml_or_json(file)
    with within(file):
        if given := [name for name, value in request._asdict().items() if value is not None]:
            raise ModelError(f"{given[0]}= applies only to Storm's and PRISM's files")
        return read_document(document)


@without_collection()
def save(mdp: MDP, path: str | os.PathLike[str]) -> None:
    """Write an MDP to a .toml, .json or .drn file. A failure leaves any old file as it was.

    TOML and JSON hold the whole model. A `LossWarning` lists what DRN leaves out.
    """
    require_mdp(mdp)
    file = _file(path, _WRITTEN)
    ending = file.suffix.lower()
    with within(f"cannot save {file}"):
        if ending == ".drn":
            text, losses = drn_text(mdp)
        else:
            text, losses = (toml_text if ending == ".toml" else json_text)(document_of(mdp)), []
    if losses:
        message = f"{file} loses part of the model: {'; '.join(losses)}. TOML and JSON keep it all."
        warnings.warn(message, LossWarning, stacklevel=3)
    write_text(file, text)


def _file(path: object, endings: Sequence[str]) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise ModelError(f"a file is given by its path, not by {quoted(path)}")
    file = Path(path)
    if file.suffix.lower() not in endings:
        raise ModelError(f"{file}: the name must end in one of {', '.join(endings)}")
    return file
