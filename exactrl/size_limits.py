"""Limits on the size of a job, and the way to change them."""

from contextlib import AbstractContextManager

from exactrl.errors import LimitExceeded, NumberError

_LIMITS = {
    "atoms": 5_000_000,
    "steps": 1_000_000,
    "digits": 10_000_000,
    "total_digits": 6_000_000_000,
    "digit_operations": 1_000_000_000_000,
    "terms": 1_000_000,
    "equations": 5_000,
    "cases": 1_000,
}


def limits(**changes: int) -> AbstractContextManager[None]:
    """Change size limits: for good, or until the end of a `with` block.

    `atoms` bounds the atoms held at once, `steps` a horizon or a number of backups, `digits` the
    length of a power, `total_digits` that of all the values of one linear solve,
    `digit_operations` the estimated work of a horizon, `terms` the size of a formula that is a
    power, a text or a distance, `equations` the states that are solved for together by a dense or
    symbolic method, and `cases` the cases that a result with symbols is worked out in.

    Examples:
        >>> with limits(atoms=10):
        ...     current_limit("atoms")
        10
    """
    for name, value in changes.items():
        if name not in _LIMITS:
            raise NumberError(f"there is no limit {name!r}; the limits are {', '.join(_LIMITS)}")
        if not isinstance(value, int) or value < 1:
            raise NumberError(f"the limit on {name} must be a positive int, not {value!r}")
    before = dict(_LIMITS)
    _LIMITS.update(changes)
    return _Change(before)


class _Change(AbstractContextManager[None]):
    def __init__(self, before: dict[str, int]) -> None:
        self._before = before

    def __enter__(self) -> None:
        return None

    def __exit__(self, *_: object) -> None:
        _LIMITS.update(self._before)

    def __repr__(self) -> str:
        return f"limits({', '.join(f'{name}={value:_}' for name, value in _LIMITS.items())})"


def current_limit(name: str) -> int:
    return _LIMITS[name]


def require_within(name: str, size: int, job: str) -> None:
    """Refuse a job of this size if it passes the named limit."""
    if size > _LIMITS[name]:
        shown = f"{size:,}" if size < 10**18 else "more than 10^18"
        raise LimitExceeded(
            f"{job} needs {shown} {name}, and the limit is {_LIMITS[name]:,}. "
            f"To raise it, call exactrl.limits({name}=...)."
        )
