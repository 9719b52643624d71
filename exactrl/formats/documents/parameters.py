"""Declaring symbols in a document, with their ranges or SymPy assumptions."""

from itertools import count
from typing import Any

import sympy
from sympy.core.assumptions import assumptions as facts_of
from sympy.core.facts import InconsistentAssumptions

from exactrl.errors import ModelError
from exactrl.formats.documents.tables import require_keys, require_table
from exactrl.formats.numerals import is_spellable
from exactrl.formats.text import within
from exactrl.numbers import Parameter, quoted
from exactrl.numbers.inputs.parameters import parameter

# SymPy accepts any word as an assumption. It knows the ones that it can settle for a number.
_ASSUMPTIONS = sorted(facts_of(sympy.Integer(2)))


def read_parameters(given: Any) -> dict[str, sympy.Symbol]:
    symbols = {}
    for key, entry in require_table(given, "parameters").items():
        with within(f"the parameter {quoted(key)}"):
            if not is_spellable(sympy.Symbol(key)):
                raise ModelError("formulas cannot use that key. Choose another, and give name.")
            symbols[key] = _declared(key, entry)
    return symbols


def _declared(key: str, entry: Any) -> sympy.Symbol:
    if isinstance(entry, str):
        return parameter(key, entry)
    if not isinstance(entry, dict):
        raise ModelError(f'give a range in quotes, such as "[0, 1]", not {quoted(entry)}')
    require_keys(entry, [], ["range", "assumptions", "name"])
    name = entry.get("name", key)
    if not isinstance(name, str):
        raise ModelError(f"the name must be text, not {quoted(name)}")
    if "range" in entry:
        if "assumptions" in entry:
            raise ModelError("give a range or assumptions, not both")
        return parameter(name, entry["range"])
    assumptions = require_table(entry.get("assumptions", {}), "the assumptions")
    require_keys(assumptions, [], _ASSUMPTIONS)
    if not all(isinstance(holds, bool) for holds in assumptions.values()):
        raise ModelError(f"each assumption is true or false, unlike in {quoted(assumptions)}")
    try:
        symbol = sympy.Symbol(name, **assumptions)
    except InconsistentAssumptions:
        raise ModelError(f"the assumptions {quoted(assumptions)} contradict each other") from None
    if symbol.is_real is False:
        raise ModelError(f"no real number has the assumptions {quoted(assumptions)}")
    return symbol


def keyed(symbols: list[sympy.Symbol]) -> dict[str, sympy.Symbol]:
    """Give each symbol the key by which formulas name it: its own name, wherever that serves."""
    taken = {symbol.name for symbol in symbols}
    spare = (key for number in count(1) if (key := f"x{number}") not in taken)
    return {x.name if is_spellable(x) else next(spare): x for x in symbols}


def declaration(key: str, symbol: sympy.Symbol) -> Any:
    entry: dict[str, Any] = {} if key == symbol.name else {"name": symbol.name}
    if isinstance(symbol, Parameter):
        entry["range"] = str(symbol.range)
    elif type(symbol) is sympy.Symbol:
        stated = symbol.__getnewargs_ex__()[1].items()
        if assumptions := {k: v for k, v in stated if k != "commutative" and v is not None}:
            entry["assumptions"] = assumptions
    if _declared(key, entry) != symbol:
        raise ModelError(
            f"the symbol {symbol} is a {type(symbol).__name__}, which has no name to keep"
        )
    return entry["range"] if list(entry) == ["range"] else entry
