"""`zermelo sweep`, `smallest` and `simulate`."""

import csv

import pytest
from command_line import zermelo


def test_sweep_prints_a_table_and_writes_files(tmp_path):
    ran = zermelo(
        "sweep beer-pong cups=2..3 --ask rounds,throws --out", tmp_path / "a.csv", "--plot", tmp_path / "a.svg"
    )
    cells = [line.split()[:3] for line in ran.out.splitlines()]
    assert cells == [["cups", "rounds", "throws"], ["2", "2.4", "(12/5)"], ["3", "4.171348315", "(1485/356)"]]
    rows = csv.DictReader((tmp_path / "a.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [float(row["throws"]) for row in rows] == [6, 16.5]
    picture = (tmp_path / "a.svg").read_text()
    assert "throws" in picture and "cups=5" not in picture


def test_sweep_in_steps_on_two_processes():
    rows = zermelo("sweep tennis-game p=0..1:1/3 --ask win --ask payoffs,positions --json --jobs 2").json["rows"]
    assert [row["win"]["exact"] for row in rows] == ["0", "35/243", "208/243", "1"]
    assert rows[2]["payoffs"] == [rows[2]["win"]] and rows[0]["positions"] == 4


def test_sweep_says_when_it_is_bounded():
    assert "proven" in zermelo("sweep craps point=4,5 --bounded").out
    assert "proven" not in zermelo("sweep craps point=4,5").out


@pytest.mark.parametrize(
    ("test", "games"),
    [("win>=30%", 2), ("win > 0.3", 3), ("3/10 ≤ win", 2), ("win>draw and steps>=2", 4), ("win>1/2 or steps=5", 5)],
)
def test_smallest_reads_conditions(test, games):
    assert zermelo("smallest chess-match games --json --until", test).json["smallest"] == games


def test_smallest_says_what_it_found_or_where_it_looked():
    assert zermelo("smallest chess-match games win=.3 draw=.6 lose=.1 --until win>0.4").out.startswith("games=2 ")
    ran = zermelo("smallest chess-match games --until win>=75% --stop 10")
    assert ran.status == 0 and "No value of games from 1 to 10" in ran.out


def test_simulate_sets_estimates_beside_solved_values():
    found = zermelo("simulate craps -n 2000 --seed 1 --json").json
    assert found["win"]["solved"]["exact"] == "244/495" and found["win"]["mean"] == pytest.approx(0.493, abs=0.05)
    assert found["expected"]["rolls"]["solved"]["exact"] == "557/165"
    assert "0.4929292929" in zermelo("simulate craps -n 200").out
    assert "solved" not in zermelo("simulate craps -n 200 --no-compare").out


def test_simulate_serves_a_game_too_large_to_solve():
    ran = zermelo(
        "simulate connect-four width=7 height=6 -n 20 --strategy 0=random --strategy 1=random --max-positions 99"
    )
    assert ran.status == 0 and "win" in ran.out and "solved" not in ran.out


def test_simulate_reports_games_cut_off():
    ran = zermelo("simulate craps -n 200 --seed 1 --max-steps 1")
    assert "Cut off after 1 step" in ran.out and "mean rolls" not in ran.out and not ran.err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sweep beer-pong cups=3", "several values"),
        ("sweep beer-pong cups=1..2 --ask throw", "Did you mean 'throws'"),
        ("sweep beer-pong cups=1..2 --out table.doc", ".csv"),
        ("sweep beer-pong cups=1..2 --jobs 2 --scheduler x", "not both"),
        ("smallest chess-match --until win>0", "Name one setting"),
        ("smallest chess-match games games=3 --until win>0", "--start"),
        ("smallest chess-match games --until win", "in quotes"),
        ("smallest chess-match games --until win>=75", "75%"),
        ("smallest chess-match games --until wim>0", "Did you mean 'win'"),
        ("smallest chess-match games --until len(win)>0", "no function 'len'"),
        ("simulate craps -n 0", "at least 1"),
    ],
)
def test_wrong_calls(line, message):
    ran = zermelo(line)
    assert ran.status == 2 and message in ran.err


SWEPT = """
from zermelo import game

@game
def slow(t, *, n=1):
    if n == 3:
        raise KeyboardInterrupt
    t.count("tries", n + 0 * t.roll(2))
    return t.end({payoff})
"""


@pytest.mark.parametrize(("payoff", "header"), [("n", "value"), ("", "tries")])
def test_a_long_sweep_prints_each_row_as_it_is_found(payoff, header, tmp_path, monkeypatch):
    monkeypatch.setattr("zermelo.cli.growing_table.WAIT_SECONDS", 0)
    (rules := tmp_path / "slow.py").write_text(SWEPT.format(payoff=payoff))
    ran = zermelo("sweep", rules, "n=1..4")
    assert ran.status == 130
    assert [line.split() for line in ran.out.splitlines()] == [["n", header], ["1", "1"], ["2", "2"]]


def test_rows_that_are_printed_as_they_are_found_make_the_same_table(monkeypatch):
    command = "sweep chess-match games=1..3 --ask win,steps"
    whole = zermelo(command).out
    monkeypatch.setattr("zermelo.cli.growing_table.WAIT_SECONDS", 0)
    assert list(map(str.split, zermelo(command).out.splitlines())) == list(map(str.split, whole.splitlines()))
