"""A designer's summary, against tallies in the rules, every play listed, and figures worked out by hand."""

from fractions import Fraction

import pytest
from command_line import zermelo
from dive import dive
from merging import merged
from with_secrets import odd_or_even

from zermelo import SettingError, Unsupported, balance, game, games, solve, symbol
from zermelo.display.charts.balance import balance_figure
from zermelo.solution.events.options import option_counts
from zermelo.solution.queries import of_play


@game(players=lambda n: n, start=lambda n: {"heights": (0,) * n})
def race(t, heights=(0, 0), left=5, *, n=2, top=4):
    if not left:
        return t.draw()
    move = t.choose(("walk", "leap", "rest"))
    t.count(move)
    height = heights[0] + (1 if move == "walk" else 3 * t.flip(Fraction(2, 5)) if move == "leap" else 0)
    return t.win() if height >= top else t.pass_turn((*heights[1:], height), left - 1, to=1 % n)


def plays(view, players, mover=0):
    """Each play of the race: its chance, its winner, and each player's lowest share at the start of a step."""
    paid = view.payoffs
    wins = [each - view.draw / 2 for each in paid]
    shares = paid if players == 1 else [win + view.draw / players for win in wins]
    shares = [shares[(player - mover) % players] for player in range(players)]
    if view.move is None:
        yield 1, None, shares
        return
    moved = view.after(view.move)
    for chance, after in [(chance, moved.after(way)) for way, chance in moved.outcomes.items()] or [(1, moved)]:
        if after.move is None and after.win == 1:
            yield chance, mover, shares
            continue
        for rest, winner, lowest in plays(after, players, (mover + 1) % players):
            yield chance * rest, winner, list(map(min, shares, lowest))


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize(("players", "left"), [(1, 3), (2, 5), (2, 8), (3, 7)])
def test_a_summary_matches_every_play_listed(players, left, exact):
    rules = race(n=players, left=left)
    solution, summary = solve(rules), balance(rules, exact=exact)
    listed = list(plays(solution, players))
    wins = [sum(chance for chance, winner, _ in listed if winner == player) for player in range(players)]
    fair = Fraction(1, max(2, players))
    shares = [win + (1 - sum(wins)) * fair for win in wins]
    comebacks = {
        level: sum(chance for chance, winner, lowest in listed if winner is not None and lowest[winner] < level)
        / sum(wins)
        for level in (fair, fair / 2)
    }
    times = {move: solution.expected(move) for move in ("walk", "leap", "rest")}

    def about(truth):
        return truth if exact else pytest.approx(truth, abs=1e-9)

    assert list(summary.shares) == about(shares)
    assert summary.comebacks == about(comebacks)
    assert summary.options == about({move: each for move, each in times.items() if each})
    assert summary.never_played == tuple(move for move, each in times.items() if not each)
    assert summary.length["median"] == solution.distribution("steps").quantile(0.5)


def test_the_dive_is_never_reckless():
    summary, clean = balance(dive(goal=5)), Fraction(5, 6) ** 5
    assert "reckless" in summary.never_played and "Never played: deep, reckless, surface." in str(summary)
    assert summary.shares == (1 / (2 - clean), 1 - 1 / (2 - clean))
    assert summary.length == {"of": "turns", "mean": 1 / clean, "5%": 1, "median": 2, "95%": 6}
    assert summary.options == {"shallow": solve(dive(goal=5)).expected("shallow")}
    assert summary.against_random[1] == solve(dive(goal=5), strategies={0: "random"}).lose
    assert summary.comebacks[Fraction(1, 2)] == 1 - clean


def test_options_are_counted_where_ways_merge():
    solution = merged(dive(goal=4, bonus=2), strategies={1: "random"})
    times = of_play(solution, option_counts).times
    assert [times[move] for move in ("shallow", "deep", "reckless")] == [
        solution.expected(move) for move in ("shallow", "deep", "reckless")
    ]


def test_an_option_that_only_loses_a_tie_is_told_from_a_bad_one():
    @game
    def doors(t):
        return t.win() if t.flip(0.1 if t.choose(("left", "right", "trap")) == "trap" else 0.6) else t.lose()

    text = str(balance(doors))
    assert "Never played: trap." in text and "as good as what is: right." in text
    assert "Random play wins 43.33%" in text


def test_mixed_play_and_payoffs():
    summary = balance(odd_or_even)
    assert summary.shares == (Fraction(1, 12), Fraction(-1, 12))
    assert summary.options == {"1": Fraction(7, 6), "2": Fraction(5, 6)}
    assert summary.against_random == (Fraction(1, 2), Fraction(1, 2))
    assert summary.comebacks is None and summary.length is None


def test_a_range_names_the_fairest_and_draws_every_seat():
    summary = balance(dive(goal=4), {"bonus": range(4)})
    gaps = [abs(solve(dive(goal=4, bonus=bonus)).win - Fraction(1, 2)) for bonus in range(4)]
    assert summary.fairest == {"bonus": gaps.index(min(gaps))}
    assert abs(summary.shares[0] - Fraction(1, 2)) == min(gaps)
    (axes,) = balance_figure(summary).axes
    first, second, fair, _ = (list(line.get_ydata()) for line in axes.lines)
    assert [abs(share - 0.5) for share in first] == pytest.approx(gaps)
    assert [1 - share for share in first] == pytest.approx(second) and fair == [0.5, 0.5]
    assert "<img" in summary._repr_html_()


def test_the_command(tmp_path):
    ran = zermelo("balance pig goal=6,8 --plot", tmp_path / "pig.svg")
    assert "The fairest is goal=8." in ran.out and (tmp_path / "pig.svg").exists()
    document = zermelo("balance craps --json").json
    assert document["shares"] == [{"exact": "244/495", "float": 244 / 495}] and document["options"] is None


def test_what_has_no_balance_is_refused():
    with pytest.raises(Unsupported, match="numbers"):
        balance(games.tennis_game(p=symbol("p")))
    with pytest.raises(SettingError, match="Did you mean 'goal'"):
        balance(games.pig, {"gaol": [5]})
    with pytest.raises(SettingError, match="at least one"):
        balance(games.pig, {"goal": []})
    with pytest.raises(Unsupported, match="none is the fairest"):
        balance(games.beer_pong, {"cups": [1, 2]})
