"""What every game in the catalogue must do."""

import inspect
import random
from functools import cache

import cloudpickle
import pytest
from command_line import zermelo

from zermelo import Game, games, solve

SMALL = {
    "beer_pong_aim": {"cups": 3},
    "code_digits": {"digits": 4},
    "connect_four": {"width": 4, "height": 2},
    "grid_walk": {"size": 7},
    "liars_dice": {"sides": 3},
    "mastermind": {"pegs": 2},
    "oshi_zumo": {"mine": 5, "theirs": 4},
    "pig": {"goal": 8},
    "solitaire_pig": {"goal": 12},
    "tic_tac_toe": {"board": tuple("X...O....")},
    "ur": {"pieces": 1},
    "yahtzee": {"boxes": 1},
}
# After a move that is never played, nothing says what the other player should believe.
BLUFFING = ("kuhn_poker", "leduc_poker", "liars_dice")

pytestmark = pytest.mark.parametrize("name", games.__all__)


def small(name):
    return getattr(games, name)(**SMALL.get(name, {}))


def typed(name):
    pairs = SMALL.get(name, {}).items()
    return [f"{key}={','.join(value) if isinstance(value, tuple) else value}" for key, value in pairs]


@cache
def solved(name):
    return solve(small(name), exact=True)


def test_is_a_described_game(name):
    game = getattr(games, name)
    assert isinstance(game, Game)
    assert inspect.cleandoc(game.__doc__).endswith((".", "?"))
    assert game.picture(game.start).strip()
    assert f"\n{name.replace('_', '-')} " in "\n" + zermelo("list").out


def test_passes_the_independent_check(name):
    solved(name).verify()


def test_bounded_answers_lie_within_their_bound(name):
    exact, bounded = solved(name), solve(small(name), exact=False)
    for rough, true in zip((bounded.value, *bounded.payoffs), (exact.value, *exact.payoffs), strict=True):
        assert abs(rough - true) <= bounded.error_bound * max(1, abs(rough))


def test_can_be_played_to_its_end(name):
    """On the way, chances sum to 1, and each move that is played is among the best and as good as any."""
    lots, view = random.Random(1), solved(name)
    for _ in range(5_000):
        if moves := view.moves:
            assert view.mix.keys() <= set(view.best) and sum(view.mix.values()) == 1
            assert {moves[move] for move in view.mix} == {(min if small(name).minimize else max)(moves.values())}
            view = view.after(lots.choice(list(view.mix if name in BLUFFING else moves)))
        elif outcomes := view.outcomes:
            assert sum(outcomes.values()) == 1
            view = view.after(*lots.choices(list(outcomes), list(outcomes.values())))
        else:
            assert view.expected("steps") == 0
            return
    pytest.fail("Play did not end.")


def test_survives_pickling(name):
    assert solve(cloudpickle.loads(cloudpickle.dumps(small(name)))).value == solved(name).value


def test_the_command_gives_the_same_answer(name):
    assert zermelo("solve --exact --json", name, *typed(name)).json["value"]["exact"] == str(solved(name).value)
    assert "\nExact" in zermelo("solve --exact", name.replace("_", "-"), *typed(name)).out


def test_its_shown_rules_use_the_public_interface_and_run_alone(name, tmp_path):
    rules = zermelo("show", name).out
    assert "from zermelo." not in rules
    (tmp_path / "my_game.py").write_text(rules, encoding="utf-8")
    answer = zermelo("solve --exact --json", tmp_path / "my_game.py", *typed(name)).json
    assert answer["value"]["exact"] == str(solved(name).value)
