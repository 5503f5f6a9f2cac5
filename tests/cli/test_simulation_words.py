"""What the commands say of a simulation is in its author's terms."""

import csv
import re

import pytest
from command_line import zermelo

SOURCE = """
import random

import numpy as np


def shot(p=0.25):
    return random.random() > p


def prize():
    return random.choice([5, 10, 20])


def wheel():
    size = np.random.choice([1, 2, 10], p=[0.5, 0.4, 0.1])
    return size


def rare():
    return "small" if random.randrange(1000) < 300 else "big"


def hand():
    return sum(random.sample([10, 20, 30], 2))


def darts(rng):
    total = rng.integers(1, 7, size=3).sum()
    return total


def stick():
    a, b = sorted([random.random(), random.random()])
    longest = max(a, b - a, 1 - b)
    return longest < 0.5


def flips():
    count = 0
    while count < 4 and random.choice("HT") == "T":
        count += 1
    return count > 3


def series():
    wins = losses = 0
    while wins < 4 and losses < 4:
        if random.random() < 0.6:
            wins += 1
        else:
            losses += 1
    won, games = wins == 4, wins + losses
    return won, games


class Walker:
    def __init__(self):
        self.place = 2

    def walk(self):
        stride = random.choice((-1, 1))
        self.place += stride


def walk():
    walker = Walker()
    while 0 < walker.place < 5:
        walker.walk()
    return walker.place == 5
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trials.py").write_text(SOURCE)

    def run(command, name, more=""):
        _, out, err = zermelo(f"{command} trials.py:{name} {more}")
        return " ".join((out + err).split())

    return run


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("shot", ["random() > p chance", "yes 3/4 you win", "no 1/4 you lose"]),
        ("prize", ["choice([5, 10, 20]) chance", "20 1/3 the game ends 20"]),
        ("wheel", ["size chance", "10 1/10 the game ends 10", "The average of size is 23/10"]),
        ("rare", ["0 to 299 3/10", 'The chance that it returns "big" is 7/10']),
        ("hand", ["10 then 30, or 30 then 10 1/3 the game ends 40"]),
        ("darts", ["integers(1, 7, size=3) chance"]),
        ("stick", ["longest < 0.5 chance then worth yes 1/4 you win"]),
        ("flips", ["T (4 times) 1/16 you win"]),
        ("series", ["yes 3/5 wins 1", "no 2/5 losses 1"]),
        ("walk", ["stride chance", "-1 1/2 place 1 1/5", "1 1/2 place 3 3/5"]),
    ],
)
def test_why_names_draws_and_outcomes_as_they_are_written(run, name, phrases):
    said = run("why", name)
    assert [each for each in phrases if each not in said] == [], said


@pytest.mark.parametrize(
    "line",
    [
        "solve --explain --verify",
        "solve --max-positions 1",
        "why",
        "balance",
        "simulate -n 20",
        "play --seed 1",
        "export --out walk.csv",
    ],
)
def test_a_game_of_one_call_has_no_positions_or_steps(run, line):
    command, _, more = line.partition(" ")
    said = run(command, "walk", more)
    assert said and not re.search(r"(?<![-_])\b(positions?|steps?)\b| at 0x", said), said


def test_an_export_holds_what_is_returned(run, tmp_path):
    run("export", "series", "--out series.csv")
    (row,) = csv.DictReader((tmp_path / "series.csv").read_text().splitlines())
    assert row == {"games": "5.69728", "games_exact": "17804/3125", "won": "0.710208", "won_exact": "11097/15625"}
