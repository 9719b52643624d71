import sys
from time import monotonic

from proofs.claims.deadlines import finishes


def test_an_interrupt_that_lands_in_a_finaliser_is_not_reported(monkeypatch):
    class Slow:
        def __del__(self):
            while True:
                pass

    def work():
        Slow()
        while True:
            pass

    reports = []
    monkeypatch.setattr(sys, "unraisablehook", reports.append)

    assert not finishes(work, monotonic())
    assert reports == []
