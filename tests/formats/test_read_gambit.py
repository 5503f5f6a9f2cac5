"""Gambit's trees and tables, read and written."""

from fractions import Fraction as F
from pathlib import Path

import pytest
from command_line import zermelo
from secret_trees import event_by_event, in_one_step, tree_of
from with_secrets import goofspiel, liars_dice, red_or_black

from zermelo import RulesError, TooLarge, Unsupported, ZermeloWarning, equilibria, game, games, read, solve
from zermelo.formats.export import export_rules

# The ante is an outcome on an inner node. Ann bluffs one time in three, and the game is worth 1/3 to her.
POKER = r"""EFG 2 R "One \"card\"" { "Ann" "McCoy" } "A comment
on two lines"
c "" 1 "" { "high" 0.5 "low" 1/2 } 1 "ante" { -1, -1 }
p "" 1 7 "holding \"high\"" { "bet" "fold" } 0
p "" 2 7 "" { "call" "fold" } 0
t "" 2 "" { 3 -1 }
t "" 3 "" { 2.0, 0 }
t "" 4 "" { 0, 2 }
p "" 1 8 "holding low" { "bet" "fold" } 0
p "" 2 7 0
t "" 5 "" { -1, 3e0 }
t "" 3
t "" 4
"""
BY_PAYOFFS = 'NFG 1 D "" { "A" "B" } { 3 2 }\n3 3 2 2 0 3 3 2 5 6 6 1'
BY_OUTCOMES = """NFG 1 R "" { "A" "B" } { { "x" "x" "" } { "l" "r" } } "comment"
{ { "" 3, 2 } { "a" 3 3 } { "" 2, 2 } { "" 0, 3 } { "" 5, 6 } { "" 6, 1 } }
2 3 4 1 5 6"""


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text, name="game.efg"):
    with open(name, "w", encoding="utf-8") as file:
        file.write(text)
    return read(name)


def back(rules, path, **options):
    export_rules(rules, Path(path), **options)
    return read(path)


def test_a_tree_with_secrets():
    solution = solve(saved(POKER))
    solution.verify()
    assert solution.payoffs == (F(1, 3), F(-1, 3))
    assert solution.after("low").mix == {"bet": F(1, 3), "fold": F(2, 3)}
    out = zermelo("solve game.efg").out
    assert "Ann is favoured" in out and "  McCoy\n" in out and 'seeing holding "high": bet' in out


@pytest.mark.parametrize("text", [BY_PAYOFFS, BY_OUTCOMES])
def test_both_kinds_of_table(text):
    found = {each.payoffs for each in equilibria(saved(text, "game.nfg"))}
    assert found == {(3, 3), (3, F(14, 5)), (4, F(8, 3))}


def test_repeated_and_missing_names_are_told_apart():
    assert list(solve(saved(BY_OUTCOMES, "game.nfg")).moves) == ["x", "x (2)", "3"]


def test_rounded_chances():
    text = 'EFG 2 R "" { "A" } c "" 1 "" { "a" 0.333333 "b" 0.333333 "c" 0.333333 } 0 t "" 1 "" { 1 } t "" 0 t "" 0'
    with pytest.warns(ZermeloWarning, match="taken as 1/3, 1/3, 1/3"):
        assert solve(saved(text)).value == F(1, 3)


def test_three_players_are_solved_unless_they_must_mix():
    head = 'NFG 1 R "" { "A" "B" "C" } { 2 2 2 }\n'
    cells = [(a, b, c) for c in (0, 1) for b in (0, 1) for a in (0, 1)]
    assert solve(saved(head + " ".join(f"{a} {b} {1 - c}" for a, b, c in cells))).payoffs == (1, 1, 1)
    with pytest.raises(Unsupported, match=r"game\.efg: .*three or more players must mix"):
        solve(saved(head + " ".join(f"{a == b:d} {b == c:d} {c != a:d}" for a, b, c in cells)))


@pytest.mark.parametrize(
    "body",
    [
        'p "" 2 1 "" { "exit" "on" } 0\nt "" 0\np "" 2 1 0 t "" 0 t "" 0',
        'p "" 2 1 "" { "l" "r" } 0\np "" 2 2 "" { "a" } 0 t "" 0\np "" 2 2 0 t "" 0',
    ],
)
def test_a_player_who_forgets_is_named(body):
    with pytest.raises(Unsupported, match="line 3: Driver forgets"):
        saved('EFG 2 R "" { "Other" "Driver" } ' + body)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("EFG 2", "EFG 3", "line 1: Expected the format's version"),
        ("1/2", "1/3", "line 3: The chances add up to 5/6"),
        ("0.5", "0.4", "line 3: The chances add up to 9/10"),
        ("1/2", "-1/2", "line 3: A chance cannot be -1/2"),
        ("{ 3 -1 }", "{ 3 }", r"line 6: The outcome has 1 payoff\(s\) for 2"),
        ("{ 3 -1 }", "{ 3 __import__ }", "line 6: Expected a payoff"),
        ('p "" 2 7 0', 'p "" 3 7 0', "line 10: Expected the player's number, from 1 to 2"),
        ('p "" 2 7 0', 'p "" 2 9 0', "line 10: Information set 9 comes for the first time"),
        ('p "" 2 7 0', 'p "" 2 7 "" { "call" } 0', "line 10: .* other moves here than on line 5"),
        ('t "" 3\n', 't "" 9\n', "line 12: Outcome 9 comes for the first time"),
        ('t "" 3\n', 't "" 3 "" { 1 1 }\n', "line 12: .* other payoffs here than on line 7"),
        ('t "" 4\n', "", "line 12: Expected a node.* the file ends"),
        ('t "" 4\n', 't "" 4\nt "" 4', "line 14: The tree is complete"),
        ('t "" 4\n', 't " 4', "line 13: A quotation mark opens"),
    ],
)
def test_a_broken_file_gets_its_line(old, new, message):
    with pytest.raises(RulesError, match=message):
        saved(POKER.replace(old, new))


def test_limits():
    def chain(depth):
        nodes = (f'p "" {1 + at % 2} {at} "" {{ "stop" "on" }} 0 t "" 0\n' for at in range(depth))
        return 'EFG 2 R "" { "A" "B" }\n' + "".join(nodes) + 't "" 1 "" { 1 1 }'

    saved(chain(1000))
    with pytest.raises(TooLarge, match="line 1002: The tree is more than 1,000 deep"):
        saved(chain(1001))
    with pytest.raises(TooLarge, match="more than 1,000,000 cells"):
        saved('NFG 1 R "" { "A" "B" } { 99999999999 99999999999 } 1 2')


@pytest.mark.parametrize(
    "rules",
    [games.kuhn_poker, games.monty_hall, games.nim(heaps=(2, 3)), red_or_black, goofspiel(n=3), liars_dice(sides=3)],
    ids=lambda rules: rules.name,
)
def test_a_tree_that_is_written_is_read_back(rules):
    assert solve(back(rules, "out.efg")).value == solve(rules).value


@pytest.mark.parametrize("seed", range(12))
def test_random_trees_keep_their_equilibria(seed):
    tree, timed = tree_of(seed, opposed=seed % 2 == 0), seed % 3 == 0
    rules = (event_by_event if timed else in_one_step)(tree=tree)
    found = {each.payoffs for each in equilibria(rules)}
    for path in ("out.efg", "out.nfg"):
        assert {each.payoffs for each in equilibria(back(rules, path))} == found


def test_what_is_played_for_and_fixed_strategies_are_written():
    ran = zermelo("export kuhn-poker --out k.nfg --strategy 1=random")
    assert ran.status == 0
    assert (
        zermelo("solve k.nfg --json").json["value"]
        == zermelo("solve kuhn-poker --strategy 1=random --json").json["value"]
    )
    assert "Its payoff is minus win." in zermelo("export monty-hall --out m.efg --minimize win").out
    assert solve(read("m.efg")).value == F(-1, 3)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("pig --out x.efg", "play can come back to"),
        ("chomp --out x.efg", "more than 1,000,000 ends"),
        ("leduc-poker --out x.nfg", "too many strategies for a table"),
    ],
)
def test_what_gambit_cannot_hold(line, message, tmp_path):
    assert message in zermelo(f"export {line}").err
    assert not list(tmp_path.iterdir())


@game(players=2)
def awkward_names(t):
    a, b = t.simultaneous(['é "q"', "end\\", "a  b", "a b", 1, "1"], ["<b>", '\\"', "", "x\ny"])
    return t.end(len(str(a)) * len(b) % 5)


@pytest.mark.parametrize("rules", [games.kuhn_poker, awkward_names], ids=lambda rules: rules.name)
@pytest.mark.parametrize("kind", ["efg", "nfg"])
def test_gambit_agrees(rules, kind):
    assert solve(back(rules, f"out.{kind}")).value == solve(rules).value
    gambit = pytest.importorskip("pygambit", reason="pygambit is not installed")
    theirs = getattr(gambit, f"read_{kind}")(f"out.{kind}")
    assert gambit.nash.lp_solve(theirs, rational=True).equilibrium.payoffs["Player 1"] == solve(rules).value


def test_names_stay_text():
    name = r"=1+1</script><img src=x onerror=alert(1)>{{7*7}}\"); import os #" + "\x1b[2J"
    saved(POKER.replace("Ann", name).replace("bet", name).replace("holding low", name).replace("A comment", name))
    assert "\x1b" not in zermelo("solve game.efg").out
    assert zermelo("report game.efg --out page.html").status == 0
    with open("page.html", encoding="utf-8") as page:
        assert "<img src=x" not in (text := page.read()) and "{{7*7}}" in text
    assert zermelo("export game.efg --out plan.csv").status == 0
    with open("plan.csv", encoding="utf-8-sig") as plan:
        assert "'=1+1" in (text := plan.read()) and ",=1+1" not in text and ',"=1+1' not in text
    assert solve(back(read("game.efg"), "again.efg")).value == F(1, 3)
