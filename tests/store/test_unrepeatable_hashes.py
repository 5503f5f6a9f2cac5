"""The hash of a text differs between processes, so no store may depend on one."""

import pytest

from zermelo import Unsupported, game, solve


class Card:
    def __init__(self, rank):
        self.rank = rank

    def __hash__(self):
        return hash(self.rank)


def test_rules_that_call_hash_are_not_stored(tmp_path):
    @game
    def lucky(t):
        return t.end(hash(t.chance(("ann", "bob"))) % 7)

    with pytest.raises(Unsupported, match="differs in each run of Python"):
        solve(lucky, store=tmp_path / "store")
    assert not (tmp_path / "store").exists()


def test_a_class_may_define_its_hash(tmp_path):
    @game
    def draw(t):
        return t.end(Card(t.roll(3)).rank)

    assert solve(draw, store=tmp_path / "store").value == 2
