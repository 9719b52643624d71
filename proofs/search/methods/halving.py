"""Closing in on where a claim about two like arguments is steepest, or jumps.

If f stretches a segment by some factor, it stretches one half of it at least as much.
"""

from proofs.search.edits import replaying
from proofs.search.methods.sampling import Pairs, mirrored
from proofs.search.probes import MEASURED, Gauge, Probe, Walk

_MOST_HALVINGS, _MOST_SETBACKS = 12, 2


def halved(start: Probe, pairs: Pairs, gauge: Gauge) -> Walk[Probe]:
    """Move one argument or the other to their midpoint, again and again. Return the highest."""
    best = probe = start
    setbacks = 0
    for _ in range(_MOST_HALVINGS):
        values = probe.values
        links = {key: mirrored(key, pairs) for key in probe.reals}
        links = {k: m for k, m in links.items() if m in values and values[k] != values[m]}
        if not links or setbacks == _MOST_SETBACKS or probe.rank(gauge)[0] != MEASURED:
            break
        middles = [(values[key] + values[other]) / 2 for key, other in links.items()]
        halves = []
        for side in (links.keys(), links.values()):
            halves.append((yield replaying({**values, **dict(zip(side, middles, strict=True))})))
        low, probe = sorted(halves, key=lambda half: half.rank(gauge))
        if probe.rank(gauge) > best.rank(gauge):
            best = probe
        else:
            setbacks += 1
        if low.rank(gauge) == probe.rank(gauge):
            break
    return best
