"""Checking the functions that users write."""

from __future__ import annotations

import inspect
from contextlib import suppress
from types import FunctionType
from typing import Any

from exactrl.errors import ModelError
from exactrl.numbers.outputs.display import quoted


def require_function(function: Any, place: str, *arguments: str) -> None:
    """Check that a user's function can be called with these arguments."""
    code = function.__code__ if type(function) is FunctionType else None
    if code and code.co_argcount == len(arguments) and not code.co_kwonlyargcount:
        return  # Making a signature takes 20 microseconds or more.
    try:
        with suppress(ValueError):  # Some built-in functions have no signature.
            inspect.signature(function).bind(*arguments)
    except TypeError:
        raise ModelError(
            f"{place} must be a function of ({', '.join(arguments)}), not {quoted(function)}"
        ) from None
