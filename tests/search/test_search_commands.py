"""What the command says of a searched game and of a long wait, and what the checker makes of a false proof."""

from fractions import Fraction
from typing import NamedTuple

import pytest
from command_line import zermelo
from insides import tuned

from zermelo import game, games, solve
from zermelo.display.content.summary import summarise
from zermelo.display.text.summary import summary_text
from zermelo.display.text.summary_json import summary_json
from zermelo.support import progress
from zermelo.support.progress import silent
from zermelo.support.tuning import Tuning
from zermelo.verify import Refuted
from zermelo.verify.proof import Proof, check_proof

FOUR = games.connect_four(width=3, height=4)


def test_json_has_the_keys_and_answers_of_a_listing():
    searched, listed = (zermelo(f"solve connect-four width=3 height=3 {flag} --json").json for flag in ("--search", ""))
    assert searched | {"positions": 0} == listed | {"positions": 0}


def test_what_would_take_much_longer_is_left_out():
    hasty = Tuning(fully_shown_positions=0, listed_positions=0, free_search_ways=0, later_search_share=0)
    solution, best = tuned(FOUR, hasty, search=True), solve(FOUR).best
    text, document = summary_text(summarise(solution, in_haste=True)), summary_json(tuned(FOUR, hasty, search=True))
    assert "the game is a draw" in text and "First decision" not in text
    assert any(f"A move that achieves this for the first player: column {move + 1}" in text for move in best)
    assert document["move"] in best and "moves" not in document


@pytest.mark.parametrize(("flag", "doing"), [("--search", "Searching for a proof"), ("", "is being listed")])
def test_a_long_wait_is_explained_where_output_is_piped(flag, doing, monkeypatch):
    assert not zermelo(f"solve connect-four height=3 {flag}").err
    monkeypatch.setattr(progress._Wait, "due_for_news", lambda _: 10)
    said = " ".join(zermelo(f"solve connect-four {flag}").err.split())
    assert doing in said and "looks to have about" in said and "would help" in said


@game(players=2)
def take(t, left=4):
    """Whoever takes the last counter wins. A player may also pass."""
    taken = t.choose([each for each in (1, 2, 0) if each <= left])
    return t.win() if taken == left else t.pass_turn(left - taken)


class Always(NamedTuple):
    """A guide that always plays the option with one index."""

    aim: int

    def move(self):
        return self.aim

    def after(self, index):
        return self


@pytest.mark.parametrize(("index", "fault"), [(0, "go round|off the value"), (2, "go round"), (7, "has no move")])
def test_a_false_proof_is_refuted(index, fault):
    with pytest.raises(Refuted, match=fault):
        check_proof(Proof(take, (9,), [Fraction(1), Fraction(0)], False, [Always(index)] * 2), 1_000, silent)


def test_a_loop_inside_a_step_is_checked_along_seeded_lines():
    @game(players=2)
    def round_and_round(t):
        total = player = 0
        while (total := (total + t.choose((0, 1), by=player)) % 4) != 3:
            player = 1 - player
        return t.win(seat=player)

    solution = solve(round_and_round, search=True)
    assert solution.value == Fraction(1, 2) and "seeded lines of play" in repr(solution.verify())


def test_saving_lists_the_game(tmp_path):
    rules = games.connect_four(width=3, height=2)
    solve(rules, search=True).save(tmp_path / "store")
    assert list((tmp_path / "store").glob("*.entry"))
    assert solve(rules, store=tmp_path / "store").table() == solve(rules).table()


def test_a_large_proof_is_checked_along_seeded_lines():
    verified = tuned(games.connect_four(width=2, height=2), Tuning(verified_proof_ways=3), search=True).verify()
    assert "seeded lines of play" in repr(verified)


def test_a_page_and_a_map_list_a_searched_game(tmp_path):
    small = "connect-four width=2 height=2 --search"
    zermelo(f"report {small} --out {tmp_path / 'page.html'}")
    assert "draw" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert zermelo(f"map {small}").out == zermelo(f"map {small.removesuffix(' --search')}").out != ""
