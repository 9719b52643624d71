"""What a script has in place of `proofs`. It copies those of these functions that it uses."""

import io
import operator
import pickle
from typing import Any

import exactrl as rl
from exactrl.metrics import aligned


def compare(lhs: Any, symbol: str, test: Any, rhs: Any) -> bool:
    lhs, rhs = (x.squeeze().tolist() if hasattr(x, "squeeze") else x for x in (lhs, rhs))
    if any(hasattr(x, "__getitem__") and not isinstance(x, str) for x in (lhs, rhs)):
        return all(compare(a, symbol, test, b) for _, a, b in aligned(lhs, rhs))
    a, b = (x if isinstance(x, rl.Distribution) else rl.number(x) for x in (lhs, rhs))
    holds = bool(test(a, b))
    print(f"{a} {symbol} {b} is {holds}")
    return holds


def le(lhs: Any, rhs: Any) -> bool:
    return compare(lhs, "<=", operator.le, rhs)


def lt(lhs: Any, rhs: Any) -> bool:
    return compare(lhs, "<", operator.lt, rhs)


def ge(lhs: Any, rhs: Any) -> bool:
    return compare(lhs, ">=", operator.ge, rhs)


def gt(lhs: Any, rhs: Any) -> bool:
    return compare(lhs, ">", operator.gt, rhs)


def eq(lhs: Any, rhs: Any) -> bool:
    return compare(lhs, "==", operator.eq, rhs)


def each(parts: Any) -> Any:
    return parts[0] if len(parts) == 1 and hasattr(parts[0], "__iter__") else parts


def all_of(*parts: Any) -> bool:
    return all(each(parts))


def any_of(*parts: Any) -> bool:
    return any(each(parts))


def assume(condition: object) -> None:
    assert condition, "a hypothesis is not met"


def unpickled(data: bytes, *own: object) -> Any:
    """Rebuild an object that holds functions or classes of this script."""

    class Reader(pickle.Unpickler):
        def persistent_load(self, place: Any) -> object:
            return own[place]

    return Reader(io.BytesIO(data)).load()
