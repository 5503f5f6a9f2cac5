"""Periods, their proofs and their sentences."""

import pytest
from command_line import zermelo
from hypothesis import given, settings
from hypothesis import strategies as st
from impartial_search import grundy_sequence, least_period, octal_codes, octal_options, searcher

from zermelo import SettingError, Unsupported, game, impartial, octal, pattern, subtraction
from zermelo.games import calendar, chomp, coins, craps, kayles, nim, queen, rook
from zermelo.studies.pattern import sentence_for_players
from zermelo.sums.heaps import HeapValues

LOSES = "The player to move loses exactly when "
CANNOT = " A player who cannot take a listed number cannot move."


def found(result):
    return result.period, result.preperiod, result.proved


@pytest.mark.parametrize(
    ("played", "sentence"),
    [
        (coins, LOSES + "pile is 4x (proved)."),
        (coins.misere(), LOSES + "pile is 4x + 1 (proved)."),
        (coins(take=(2, 3, 4, 5)), LOSES + "pile is 7x or 7x + 1 (proved)." + CANNOT),
        (coins(take=(2, 3, 4, 5)).misere(), LOSES + "pile is 7x + 2 or 7x + 3 (proved)." + CANNOT),
        (kayles, LOSES + "heap is 0 (proved)."),
        (octal("0.1"), "The player to move loses unless heap is 1 (proved)."),
        (nim, LOSES + "heap is 0 (a conjecture, checked for heap from 0 to 200)."),
    ],
)
def test_sentences(played, sentence):
    assert str(pattern(played)) == sentence


def test_sentence_gives_the_early_exceptions():
    assert "34x + 25 or 34x + 29, or is 0, 1, 15 or 35 (proved)" in str(pattern(octal("0.07")))


@pytest.mark.parametrize(
    ("played", "period", "preperiod"),
    [
        (kayles, 12, 71),
        (octal("0.07"), 34, 53),
        (octal("0.16"), 149_459, 105_351),
        (subtraction({1, 3}), 2, 0),
        (subtraction({2, 5, 7}), 22, 0),
    ],
)
def test_published_periods(played, period, preperiod):
    assert found(pattern(played, "heap", of="grundy")) == (period, preperiod, True)


def test_proof_needs_the_whole_window():
    assert not pattern(octal("0.07"), "heap", of="grundy", upto=100).proved
    last = 2 * 53 + 2 * 34 + 2 - 1
    assert found(pattern(octal("0.07"), "heap", of="grundy", upto=last - 1)) == (34, 53, False)
    assert found(pattern(octal("0.07"), "heap", of="grundy", upto=last)) == (34, 53, True)
    late = subtraction((1, 2, 999))
    assert found(pattern(late, "heap", upto=900)) == (3, 0, False)
    assert found(pattern(late, "heap")) == (1000, 0, True)


def test_a_generator_is_never_proved():
    @impartial
    def trap(pile=10):
        yield from (pile - take for take in (1, 2) if take <= pile)
        if pile == 999_999:
            yield 0

    assert found(pattern(trap, "pile")) == found(pattern(trap, "pile", of="grundy", upto=30)) == (3, 0, False)


def test_no_period():
    result = pattern(nim, "heap", of="grundy", upto=50)
    assert found(result) == (None, None, False)
    assert str(result) == "No period shows in the Grundy value for heap from 0 to 50."
    assert str(pattern(kayles.misere(), "heap")).endswith("loses when heap is 1, 4, 9, 12 or 20.")


@settings(max_examples=60)
@given(st.sets(st.integers(1, 9), min_size=1, max_size=4), st.booleans(), st.integers(0, 12))
def test_subtraction_games_agree_with_plain_search(take, misere, start):
    search = searcher(lambda heap: [(heap - each,) for each in take if each <= heap], misere)
    results = [search(heap) for heap in range(450)]
    played = subtraction(take).misere() if misere else subtraction(take)
    for of, column in [("win", 0), ("grundy", 2)][: 2 - misere]:
        period, preperiod = least_period([result[column] for result in results])
        assert found(pattern(played, "heap", of=of, start=start)) == (period, max(start, preperiod), True)


@settings(max_examples=60)
@given(octal_codes, st.integers(0, 80))
def test_what_is_proved_holds_further_on(code, upto):
    values = grundy_sequence(code, 250)
    for of, expected in (("grundy", values), ("win", [min(value, 1) for value in values])):
        result = pattern(octal(code), "heap", of=of, upto=upto)
        assert result.values == expected[: result.upto + 1]
        assert not result.proved or (result.period, result.preperiod) == least_period(expected)


@settings(max_examples=40)
@given(st.text("0123", min_size=1, max_size=4))
def test_misere_octal_games_without_splits(digits):
    search = searcher(octal_options("0." + digits), misere=True)
    expected = least_period([search(heap)[0] for heap in range(120)])
    assert found(pattern(octal("0." + digits).misere())) == (*expected, True)


@pytest.mark.parametrize("code", ["0.16", "0.6", "0.007", "4.045", "0.644"])
def test_sparse_space_method_changes_no_value(code):
    heaps = HeapValues(octal(code)._takes, compiled=True)
    assert [heaps[heap] for heap in range(700)] == grundy_sequence(code, 700)


def test_other_games_give_conjectures():
    @game
    def parity(t, left=0):
        return t.again(left - 2) if left > 1 else t.win() if t.flip(0.25 if left else 0.5) else t.lose()

    result = pattern(parity, "left", upto=20)
    assert found(result) == (2, 0, False)
    assert "0.5, 0.25 (a conjecture, checked for left from 0 to 20)" in str(result)
    assert pattern(parity, "left", of="steps", upto=20).period is None
    assert found(pattern(rook(left=3), "up", upto=30)) == (1, 4, False)


def test_two_fields():
    assert [pattern(each).rule for each in (rook, calendar, queen)] == ["up = left", "day = month + 19", None]
    assert pattern(queen).losing == ((0, 0), (1, 2), (2, 1), (3, 5), (5, 3), (7, 4))
    assert "exactly when" in str(pattern(calendar)) and not pattern(calendar).proved
    assert pattern(2 * nim(heap=4)).rule == "heap_0 = heap_1"
    assert pattern(rook(up=1, left=1)).rule is None


def test_a_rule_that_winning_positions_fit_too_says_so():
    @impartial
    def diagonal(a=12, b=7):
        yield from [(a - 2, b - 1)] * (a > 0)

    assert "loses only when 2 * b = a + 2, but not always" in str(pattern(diagonal))


def test_refusals():
    with pytest.raises(SettingError, match="Did you mean 'pile'"):
        pattern(coins, "pyle")
    with pytest.raises(SettingError, match="at least 0"):
        pattern(coins, "pile", upto=-1)
    with pytest.raises(Unsupported, match="normal play"):
        pattern(coins.misere(), "pile", of="grundy")
    with pytest.raises(SettingError, match="Name the field"):
        pattern(rook, upto=20)
    with pytest.raises(SettingError, match="not a game"):
        pattern(craps.rules, "point")


def test_display():
    result = pattern(kayles, of="grundy")
    assert repr(result) == "<Pattern of grundy over heap: period 12 from 71, proved>"
    assert "period 12" in result._repr_html_() and "up = left" in pattern(rook)._repr_html_()


@pytest.mark.parametrize(
    ("take", "is_misere", "words"),
    [
        ((1, 2, 3), False, "a multiple of 4 (proved)"),
        ((2, 3, 4, 5), False, "a multiple of 7, or 1 more than a multiple of 7 (proved)"),
        ((2, 3, 4, 5), True, "2 or 3 more than a multiple of 7 (proved)"),
    ],
)
def test_players_are_told_remainders_in_words(take, is_misere, words):
    played = coins(take=take).misere() if is_misere else coins(take=take)
    assert sentence_for_players(pattern(played)).startswith(f"{LOSES}pile is {words}")


def test_command(tmp_path):
    assert "Here x is any of 0, 1, 2" in zermelo("pattern coins").out
    assert zermelo("pattern coins pile take=2,3,4,5").out.startswith(LOSES + "pile is 7x or 7x + 1 (proved).")
    answer = zermelo("pattern octal:0.77 --of grundy --json").json
    assert (answer["period"], answer["preperiod"], answer["proved"]) == (12, 71, True)
    assert zermelo("pattern calendar --json").json["rule"] == "day = month + 19"
    assert "(3, 5), (5, 3)" in zermelo("pattern queen").out
    assert zermelo("pattern coins --upto 2.5").status == 2
    for name in ("coins", "rook"):
        assert zermelo(f"pattern {name} --plot", tmp_path / f"{name}.svg").status == 0
        assert "<svg" in (tmp_path / f"{name}.svg").read_text()


def test_a_board_cannot_be_counted_through():
    with pytest.raises(SettingError, match="Name one of: rows, columns"):
        pattern(chomp)
