"""Making a counterexample smaller: fewer states, actions and atoms, then simpler numbers."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from flint import fmpq, fmpz

from exactrl.numbers import ONE, simplest_between
from proofs.claims.choices import Choices, Key, Role
from proofs.search.edits import SIMPLE, complexity, replaying, simplest, without
from proofs.search.probes import Values

_LONG_BITS, _LONGEST_RUN, _FAR = 24, 10**12, 16
# Two numbers that must stay close could otherwise take turns at small steps for ever.
_MOST_PASSES = 5


class Shrinker:
    """Offers simpler choices to `accepts`, and goes on from each one that it does accept."""

    def __init__(
        self, found: Choices, accepts: Callable[[Choices], bool], spent: Callable[[], bool]
    ) -> None:
        self._found, self._accepts, self._spent = found, accepts, spent
        self._refused: set[str] = set()

    def shrink(self) -> None:
        for _ in range(_MOST_PASSES):
            before = self._found
            for key in before.slots:
                while self._has(key, Role.LENGTH) and any(map(self._takes, self._shorter(key))):
                    pass
            self._flatten(
                [key for key, slot in self._found.slots.items() if slot.role is Role.REAL]
            )
            self._round_together()
            self._shift_together()
            for key in list(self._found.slots):
                if self._has(key, Role.REAL) or self._has(key, Role.INTEGER):
                    self._simplify(key)
            if before is self._found:
                return

    def _has(self, key: Key, role: Role) -> bool:
        return key in self._found.slots and self._found.slots[key].role is role

    def _takes(self, values: Values) -> bool:
        if self._spent() or (text := str(values)) in self._refused:
            return False
        if is_taken := self._accepts(candidate := replaying(values)):
            self._found = candidate
        else:
            self._refused.add(text)
        return is_taken

    def _moves(self, keys: Sequence[Key], y: fmpq) -> bool:
        values, slots = self._found.values, self._found.slots
        keys = [key for key in keys if key in slots and y in slots[key].span]
        is_simpler = bool(keys) and all(complexity(y) < complexity(values[key]) for key in keys)
        return is_simpler and self._takes({**values, **dict.fromkeys(keys, y)})

    def _shorter(self, key: Key) -> Iterator[Values]:
        found = self._found
        length = int(found.values[key].p)
        if length > 2:
            yield {**found.values, key: ONE}
        for item in reversed(range(length if length > 1 else 0)):
            yield without(found.values, found.slots, key, item)

    def _flatten(self, keys: list[Key]) -> None:
        """Most numbers do not matter, so whole runs of them are tried at their simplest."""
        values, slots = self._found.values, self._found.slots
        plain = {key: simplest(slots[key].span) for key in keys}
        keys = [key for key in keys if complexity(plain[key]) < complexity(values[key])]
        if len(keys) > 2 and not self._takes({**values, **{key: plain[key] for key in keys}}):
            self._flatten(keys[: len(keys) // 2])
            self._flatten(keys[len(keys) // 2 :])

    def _round_together(self) -> None:
        """On a ridge no number can move far alone."""
        values = self._found.values
        long = {k: x for k, x in values.items() if type(x) is fmpq and x.q >= 2**_LONG_BITS}

        def rounds(bits: int) -> bool:
            unit = fmpq(1, 2**bits)
            near = {key: simplest_between(x - unit, x + unit) for key, x in long.items()}
            is_simpler = sum(x.q for x in near.values()) < sum(x.q for x in long.values())
            return not is_simpler or self._takes({**values, **near})

        if len(long) > 1:
            bisect_left(range(2 * max(x.q.bit_length() for x in long.values())), True, key=rounds)

    def _shift_together(self) -> None:
        """Where only differences matter, a cluster of large numbers can move towards 0 as one."""
        values, slots = self._found.values, self._found.slots
        reals = {k: x for k, x in values.items() if slots[k].role is Role.REAL and type(x) is fmpq}
        far = max(reals.values(), key=abs, default=ONE)
        cluster = {key: x - far for key, x in reals.items() if abs(x - far) * 2 < abs(far)}
        if abs(far) > _FAR and len(cluster) > 1:
            self._takes({**values, **cluster})

    def _simplify(self, key: Key) -> None:
        values, slots = self._found.values, self._found.slots
        x, slot = values[key], slots[key]
        if complexity(x) <= complexity(simplest(slot.span)):
            return
        # A tie may be what makes the claim fail, so equal numbers also move together.
        twins = [k for k, y in values.items() if slots[k].role is slot.role and y == x]
        groups = [[key], twins][: len(twins)]
        options = [y for y in (*SIMPLE, simplest(slot.span)) if slot.role is Role.REAL or y.q == 1]
        if any(self._moves(keys, y) for y in sorted(options, key=complexity) for keys in groups):
            return
        for keys in groups if type(x) is fmpq else ():
            if self._moves(keys, -x) or _approach(x, partial(self._moves, keys)):
                return


def _digits(n: int) -> int:
    return len(str(fmpz(n)))


def _approach(x: fmpq, moves: Callable[[fmpq], bool]) -> bool:
    """Move to the simplest fraction of an interval around x, by bisection.

    It is on the Stern-Brocot path to x, whose runs close in from below and above in turn.
    """
    side, rest = (1 if x > 0 else -1), abs(x)
    runs: list[tuple[int, int, int, int, int]] = []
    p0, q0, p1, q1 = 0, 1, 1, 0
    while True:
        length = int(rest.floor())
        last = length - (rest == length)
        if rest == length and last >= _LONGEST_RUN:
            last -= last % 10 ** (_digits(last) - 1)  # Or each pass would gain one step.
        runs.append((last, p0, q0, p1, q1))
        if rest == length:
            break
        p0, q0, p1, q1, rest = p1, q1, length * p1 + p0, length * q1 + q0, 1 / (rest - length)

    def reaches(run: tuple[int, int, int, int, int], count: int) -> bool:
        _, p0, q0, p1, q1 = run
        return moves(side * fmpq(count * p1 + p0, count * q1 + q0))

    has_moved = False
    for chain in ([run for run in runs[start::2] if run[0]] for start in (0, 1)):
        if not chain:
            continue
        first = bisect_left(chain, True, key=lambda run: reaches(run, run[0]))
        if first < len(chain):
            length, has_moved = chain[first][0], True
            digits = range(_digits(length))
            power = bisect_left(digits, True, key=lambda k: reaches(chain[first], 10**k))
            unit = 1 if length < _LONGEST_RUN else 10 ** max(power - 1, 0)
            counts = range(unit, min(length, 10**power), unit)
            bisect_left(counts, True, key=partial(reaches, chain[first]))
    return has_moved
