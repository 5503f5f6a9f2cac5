"""A damaged file is refused with its line, or makes a game that can be solved. Nothing else may happen.

Set ZERMELO_DAMAGED_FILES to try more.
"""

import os
import random
import re

import pytest
from test_read_gambit import BY_OUTCOMES, BY_PAYOFFS, POKER
from test_read_storm import MODEL

from zermelo import SettingError, ZermeloError, read, solve

SAMPLES = [
    ("efg", POKER),
    ("nfg", BY_PAYOFFS),
    ("nfg", BY_OUTCOMES),
    ("drn", MODEL),
    ("csv", "A game\n,L,R\nU,1.5,-2\nD,1/3,25%\n"),
    ("csv", ';1;2\n1;"(3, 3)";0,5\n2;5,0;1,1'),
    ("csv", "1,2\n3,4"),
]
ODDITIES = [*'{}[]()",;:\\\n\t \0-+./%@$0²٣', "1e999", "1e-999", "1/0", "9" * 30, "nan", "sep=", '""', "0.0001", "x"]


def damaged(text, rng):
    words = re.findall(r"\w+|\W", text)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(words) + 1)
        words[at : at + rng.choice([0, 1, 1, 1, 3, 12])] = rng.choice(
            [[], [rng.choice(ODDITIES)], rng.choices(words or " ", k=1)]
        )
    return "".join(words)


@pytest.mark.parametrize(("kind", "text"), SAMPLES, ids=range(len(SAMPLES)))
def test_damaged_files(kind, text, tmp_path):
    rng, path, refused = random.Random(0), tmp_path / f"game.{kind}", 0
    for _ in range(int(os.environ.get("ZERMELO_DAMAGED_FILES", 100))):
        path.write_text(damaged(text, rng), encoding="utf-8")
        try:
            game = read(path)
        except ZermeloError as refusal:
            assert re.search(r", line \d+: ", str(refusal))
            refused += 1
            continue
        try:
            solve(game).verify()
        except SettingError:
            assert kind == "drn"  # it has lost its start or its target
    assert refused
