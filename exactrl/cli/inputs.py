"""Finding the model and the policy that the command line names."""

import inspect
import json
from pathlib import Path
from typing import Any

from exactrl import examples
from exactrl.errors import ModelError
from exactrl.formats import from_gymnasium, load
from exactrl.formats.documents.syntax import parsed, read_toml_or_json
from exactrl.formats.documents.tables import by_name, require_keys
from exactrl.formats.files import READ
from exactrl.formats.names import read_name
from exactrl.formats.numerals import symbols_by_name
from exactrl.formats.text import within
from exactrl.mdp import MDP
from exactrl.mdp.policies import PolicyLike
from exactrl.numbers import quoted
from exactrl.numbers.text import spellings


def model_for(name: str, gamma: str | None, options: dict[str, str], **of_files: Any) -> MDP:
    """`options` go to an example or an environment, and `of_files` to `load`."""
    if Path(name).suffix or Path(name).is_file():
        if options:
            raise ModelError("--option is for a ready model or a Gymnasium id, not for a file")
        return load(name, gamma, **of_files)
    if given := [option for option, value in of_files.items() if value is not None]:
        raise ModelError(f"--{given[0]} is for a file, and {quoted(name)} is not one")
    if name in examples.__all__:
        example = getattr(examples, name)
        with within(name):
            require_keys(options, [], list(inspect.signature(example).parameters))
            return example(**(options if gamma is None else options | {"gamma": gamma}))  # type: ignore[no-any-return]
    env = _environment(name, options)
    if gamma is None:
        raise ModelError(f"{name} has no discount. Give one with gamma=.")
    return from_gymnasium(env, gamma)


def _environment(name: str, options: dict[str, str]) -> Any:
    unknown = (
        f"{quoted(name)} is not a file ending in {', '.join(READ)}, or one of the ready models "
        f"{', '.join(examples.__all__)}."
    )
    try:
        import gymnasium
    except ModuleNotFoundError:
        extra = 'A Gymnasium id needs the extra: pip install "exactrl[gymnasium]"'
        raise ModelError(f"{unknown} {extra}") from None
    try:
        return gymnasium.make(name, **{key: _argument(text) for key, text in options.items()})
    except gymnasium.error.UnregisteredEnv as error:
        raise ModelError(f"{unknown} Gymnasium says: {error}") from None
    except Exception as error:  # An environment may raise anything at arguments that it dislikes.
        raise ModelError(f"Gymnasium cannot make {name}: {type(error).__name__}: {error}") from None


def _argument(text: str) -> Any:
    try:
        # As text, Python's False would be true.
        return json.loads({"True": "true", "False": "false", "None": "null"}.get(text, text))
    except json.JSONDecodeError:
        return text


def with_values(mdp: MDP, values: dict[str, str]) -> MDP:
    if not values:
        return mdp
    names = [symbol.name for symbol in symbols_by_name(mdp)]
    for name in values:
        if spellings(name).isdisjoint(names):
            known = f"the parameters are {', '.join(names)}" if names else "the model has none"
            raise ModelError(f"--set: there is no parameter {quoted(name)}; {known}")
    result: MDP = mdp.subs(values)
    return result


def policy_for(given: str) -> PolicyLike:
    """Read "uniform", JSON text, or the name of a TOML or JSON file."""
    if given == "uniform":
        return given
    if given.lstrip().startswith(("{", "[")):
        with within("--policy"):
            return _policy(parsed(given, is_toml=False))
    if Path(given).suffix.lower() not in (".toml", ".json"):
        raise ModelError(
            f'--policy is optimal, uniform, JSON such as {{"x": "stay"}} or [0, 3, 1], or a .toml '
            f"or .json file, not {quoted(given)}"
        )
    document = read_toml_or_json(Path(given))
    with within(given):
        return _policy(document)


def _policy(document: Any) -> PolicyLike:
    def entry(given: Any) -> Any:
        if isinstance(given, list):
            return given  # The probabilities of the actions, in order.
        return by_name(given) if isinstance(given, dict) else read_name(given)

    if isinstance(document, dict):
        return {state: entry(given) for state, given in by_name(document).items()}
    return list(map(entry, document)) if isinstance(document, list) else document
