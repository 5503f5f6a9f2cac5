"""The library leaves the settings of the whole process as it finds them. Only the command changes them."""

import gc
import os
import signal
import sys
import threading
import warnings

import flint
import numpy as np
import pytest

from zermelo import game, solve


@pytest.fixture(autouse=True)
def _nothing_frozen():
    """The count of the objects that the suite has frozen is slow to take, and falls as they are freed."""
    gc.unfreeze()
    yield
    gc.freeze()


def settings():
    return {
        "collector": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "stack": (sys.getrecursionlimit(), threading.stack_size()),
        "digits": sys.get_int_max_str_digits(),
        "linking": getattr(sys, "getdlopenflags", int)(),
        "environment": (dict(os.environ), os.getcwd()),
        "warnings": (list(warnings.filters), warnings.showwarning),
        "interrupts": signal.getsignal(signal.SIGINT),
        "numbers": (np.geterr(), flint.ctx.prec),
    }


def watched(note):
    def rules(t, left=3):
        note()
        if not left:
            return t.end()
        t.score(t.roll(t.choose((2, 3))))
        return t.pass_turn(left - 1)

    return game(players=2)(rules)


@pytest.mark.parametrize("exact", [True, False])
def test_solve_and_verify_change_no_setting_while_the_rules_run(exact):
    solve(watched(lambda: None), exact=exact).verify()  # libraries add filters of warnings when they are first imported
    before, during = settings(), set()
    rules = watched(lambda: during.add(tuple(name for name, now in settings().items() if now != before[name])))
    solution = solve(rules, exact=exact)
    assert during == {()}
    during.clear()
    solution.verify()
    assert during == {()}
    assert settings() == before
