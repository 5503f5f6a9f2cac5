"""A loop that calls no verb is refused at its line, and slow rules that must end are left to finish."""

import itertools
import time
from functools import cache

import pytest

from zermelo import RulesError, game, impartial, simulate, solve


@pytest.fixture(autouse=True)
def short_wait(monkeypatch):
    monkeypatch.setattr("zermelo.model.watchdog.LONGEST_LOOP_SECONDS", 0.15)


@game
def stuck(t, total=0):
    die = t.roll(6)
    while total < 10:
        try:  # noqa: SIM105
            die += 1
        except Exception:
            pass
    return t.end()


@game
def searching(t):
    return t.end(next(n for n in itertools.count() if n < 0))


@impartial
def stuck_heap(size=3):
    while size:
        pass
    yield 0


@pytest.mark.parametrize("run", [solve, lambda rules: simulate(rules, 1)])
def test_an_endless_loop_is_refused_at_its_line(run):
    line = stuck.rules.__code__.co_firstlineno + 3
    with pytest.raises(RulesError, match=rf"(?s)line {line}: This loop .* without calling a verb.*position: total=0"):
        run(stuck)


@pytest.mark.parametrize("rules", [searching, stuck_heap, 2 * stuck_heap], ids=repr)
def test_other_endless_loops(rules):
    with pytest.raises(RulesError, match="without calling a verb"):
        solve(rules)


@pytest.fixture(scope="module")
def many_rounds():
    """So many rounds of an empty loop that the watchdog's short wait is over several times."""
    began = time.process_time()
    for _ in range(10**6):
        pass
    return int(10**6 * 0.8 / max(time.process_time() - began, 0.001))


def test_slow_rules_that_must_end_are_waited_for(many_rounds):
    @cache  # so that only the first run is slow
    def prize():
        for _ in range(many_rounds):
            pass
        return 1

    @game
    def slow(t):
        return t.end(prize())

    assert solve(slow).value == 1


def test_the_limit_can_be_lifted(many_rounds):
    @cache
    def prize():
        left = many_rounds
        while left:
            left -= 1
        return 1

    @game
    def slow(t):
        return t.end(prize())

    with pytest.raises(RulesError, match="without calling a verb"):
        solve(slow)
    assert solve(slow, max_positions=10).value == 1
