"""`zermelo solve`: what it prints, and its exit status."""

from fractions import Fraction

import pytest
from command_line import zermelo

from zermelo.explore.symmetry_check import SymmetryTest
from zermelo.solution import as_meant


@pytest.fixture
def solve_rules(tmp_path):
    def solve_rules(body, *more, declared=""):
        (tmp_path / "g.py").write_text(
            f"from zermelo import game\n@game({declared})\ndef g(t, n=0, *, p=0.5):\n    {body}\n"
        )
        return zermelo("solve", tmp_path / "g.py", *more)

    return solve_rules


def says(ran, *phrases):
    assert ran.status == 0, ran.err
    return all(phrase in " ".join(ran.out.split()) for phrase in phrases)


def test_the_answer_has_its_fraction_decimal_tallies_and_kind():
    assert says(
        zermelo("solve craps"),
        "You win 49.29%",
        "0.4929292929 (244/495)",
        "rolls 3.375757576 (557/165)",
        "Exact (7 pos",
    )
    assert says(zermelo("solve beer-pong"), "685/12 throws")


def test_json_holds_each_number_in_both_forms():
    answer = zermelo("solve craps --json").json
    assert answer["value"] == answer["win"] == {"exact": "244/495", "float": 244 / 495}
    assert (answer["draw"]["exact"], answer["lose"]["exact"]) == ("0", "251/495")
    assert answer["expected"]["rolls"]["exact"] == answer["expected"]["steps"]["exact"] == "557/165"
    assert (answer["positions"], answer["error_bound"], answer["exact"]) == (7, 0, True)
    assert "win" not in zermelo("solve beer_pong --json").json


def test_a_bounded_answer_says_so():
    answer = zermelo("solve craps --bounded --json").json
    assert answer["win"]["exact"] is None
    assert abs(answer["win"]["float"] - 244 / 495) <= answer["error_bound"] <= 1e-9
    assert says(zermelo("solve craps --bounded"), "win 0.4929292929 lose", "proven to within 1e-9")


def test_the_first_decision_is_shown_even_after_chance():
    assert says(zermelo("solve pig goal=10"), "the first player is favoured", "for example after 2", ") best hold")


def test_a_secret_is_not_shown_with_the_first_decision():
    assert says(zermelo("solve monty-hall"), "First decision, seeing nothing")
    assert says(zermelo("solve monty-hall --after 1,1,2"), "stay 0.3333333333 (1/3)", "switch 0.6666666667 (2/3) best")


@pytest.mark.parametrize(
    "events", ["--after 3,hold,4", "--after 3 --after HOLD --after 4", "--after '3, hold, 4'", "--after '3 hold 4'"]
)
def test_after_speaks_of_whoever_is_then_on_turn(events):
    answer = zermelo(f"solve pig goal=10 --json {events}").json
    same = zermelo("solve pig goal=10 theirs=3 pot=4 --json").json
    assert (answer["player"], answer["after"]) == (1, [3, "hold", 4])
    assert (answer["win"], answer["moves"], answer["best"]) == (same["win"], same["moves"], ["roll"])
    assert says(zermelo(f"solve pig goal=10 {events}"), "the second player is favoured")


def test_a_move_that_is_a_pair_needs_no_brackets():
    assert zermelo("solve queen --json --after 2,1").json["lose"]["exact"] == "1"
    assert zermelo("solve queen --json --after '(2, 1),(2,0)'").json["win"]["exact"] == "1"


def test_after_reads_moves_as_play_does():
    assert zermelo("solve coins --json --after 'take 1,take 3'").json["after"] == [24, 21]
    assert zermelo("solve calendar --json --after '20 January'").json["after"] == [[1, 20]]
    assert says(zermelo("solve nim --after 5+1+4"), "after 1 + 4 + 5")
    assert "no move '20 Smarch'" in zermelo("solve calendar --after '20 Smarch'").err


def test_a_bounded_game_without_chance_still_names_its_winner():
    assert says(zermelo("solve coins --bounded"), "the first player wins in 13 steps")
    ran = zermelo("solve tic-tac-toe board=XO....... --bounded")
    assert says(ran, "the first player wins in 5 steps") and "about" not in ran.out
    assert zermelo("solve coins --bounded --json").json["win"] == {"exact": None, "float": 1.0}


def test_steps_that_are_left_out_are_pointed_to(monkeypatch):
    assert "--json" not in zermelo("solve pig goal=5").out
    monkeypatch.setattr("zermelo.display.content.summary._LARGE", 10)
    assert says(zermelo("solve pig goal=5"), "steps takes another solve: --json")
    assert "steps" in zermelo("solve pig goal=5 --json").json["expected"]


def test_a_formula_of_a_game_with_only_tallies_is_drawn_as_one(solve_rules, tmp_path):
    until_heads = "t.count('tosses'); return t.end() if t.flip(p) else t.again(0)"
    assert says(solve_rules(until_heads, "p=?1/2..1", "--plot", tmp_path / "a.svg"), "g (p=?)")
    assert "average tosses" in (tmp_path / "a.svg").read_text()


def test_objectives_and_strategies():
    assert zermelo("solve beer-pong-aim cups=3 --minimize rounds --json").json["value"]["exact"] == "465/266"
    assert zermelo("solve monty-hall --maximize lose --json").json["lose"]["exact"] == "2/3"
    assert zermelo("solve monty-hall --strategy 0=random --json").json["win"]["exact"] == "1/2"


def test_a_game_without_chance_names_its_winner():
    assert says(zermelo("solve tic-tac-toe board=XO......."), "the first player wins in 5 steps")
    assert says(zermelo("solve connect-four width=4 height=1"), "the game is a draw")


def test_a_near_certainty_is_not_shown_as_certain(solve_rules):
    tails = "return t.lose() if n == 200 else t.win() if t.flip() else t.again(n + 1)"
    assert says(solve_rules(tails), ">99.99%", "win 1 - 6.223e-61 (a")
    assert says(solve_rules(tails, "--bounded"), ">99.99%", "win about 1")


def test_an_answer_of_ten_thousand_digits(solve_rules):
    rare = "return t.win() if n == 1250 else t.again(n + 1) if t.flip(1e-8) else t.lose()"
    assert len(solve_rules(rare, "--exact").out) < 1_000
    assert solve_rules(rare, "--exact", "--json").json["win"] == {"exact": "1/1" + "0" * 10_000, "float": 0.0}


def test_endless_play_and_infinite_means(solve_rules):
    pit = "return t.again(1) if n or t.flip() else t.win()"
    assert says(solve_rules(pit), "never ends 0.5 (1/2)", "steps infinite")
    assert solve_rules(pit, "--json").json["expected"]["steps"] == {"exact": "inf", "float": None}


def test_one_mean_without_an_answer_leaves_the_others(solve_rules):
    both_ways = "t.count('x', n); return t.again(n or t.chance((1, -1)))"
    assert says(solve_rules(both_ways), "x no answer:")
    assert "refused" in solve_rules(both_ways, "--json").json["expected"]["x"]


def test_payoffs(solve_rules):
    assert says(solve_rules("return t.end(t.roll(6))"), "average payoff is 7/2")
    assert says(solve_rules("return t.end(-t.roll(2))", declared="players=2"), "The second player is favoured")


def test_text_from_the_rules_stays_text(solve_rules):
    ran = solve_rules("t.count('[red]x[/]'); return t.end(len(t.choose(['[/b]', ':pig:'])))")
    assert says(ran, "[red]x[/] 1", "[/b] 4", ":pig: 5 best")


def test_of_many_moves_the_best_are_shown(solve_rules):
    ran = solve_rules("return t.end(-abs(t.choose(range(100)) - 80))")
    assert says(ran, "79 -1 80 0 best 81 -1", "and 88 more")


def test_three_players():
    assert says(
        zermelo("solve truel"), "the first player is favoured", "25/63", "8/21", "2/9", "may not be the only one"
    )
    assert [each["exact"] for each in zermelo("solve truel --json").json["payoffs"]] == ["25/63", "8/21", "2/9"]


def test_ties_that_matter_are_pointed_out(solve_rules):
    entry = (
        "return t.end(*t.choose([(2, 0), (0, 0)], by=1)) if t.choose(['enter', 'stay out']) == 'enter' else t.end(1, 1)"
    )
    assert says(solve_rules(entry, declared="players=2"), "Ties matter")


def test_impartial_games():
    assert says(zermelo("solve queen"), "the first player wins in 3 steps", "Grundy value", "row 3, column 2")
    assert says(zermelo("solve coins --misere"), "misère", "the second player wins")
    assert says(zermelo("solve notakto --copies 101"), "the first player wins", "Winning move")
    assert says(zermelo("solve kayles heap=1e9"), "the first player wins", "Grundy value 1", "too many moves")
    assert says(zermelo("solve nim"), "leaving: 1 + 4 + 5")
    assert says(zermelo("solve notakto"), "(1 of 9): row 2, column 2")
    assert zermelo("solve octal:0.77 heap=11 --json").json["grundy"] == 6


def test_one_copy_may_have_its_own_setting():
    answer = zermelo("solve coins --copies 2 pile=6 pile_1=3 --json").json
    assert (answer["settings"]["pile_0"], answer["settings"]["pile_1"], answer["grundy"]) == (6, 3, 2 ^ 3)
    assert zermelo("solve coins --copies 2 pile_2=3").status == zermelo("solve coins pile_0=3").status == 2


def test_a_formula():
    assert says(zermelo("solve code-set level=3 p=?"), "win 1/3 + 2p/3")
    assert says(zermelo("solve chess-match games=1 win=? draw=0 lose=1-?win --distribution margin"), "-1 1 - win 1 win")
    assert zermelo("solve code-set level=3 p=? --json").json["win"]["float"] is None


def test_a_best_move_that_depends_on_a_symbol_is_given_for_each_range(solve_rules):
    sure_or_not = "return t.win() if t.flip(p if t.choose(['try', 'toss']) == 'try' else 0.5) else t.lose()"
    assert says(solve_rules(sure_or_not, "p=?"), "0 < p < 1/2: toss", "1/2 < p < 1: try")
    assert says(solve_rules("return t.win() if t.flip(1 / 3) else t.lose()", "p=?", declared="players=2"), "66.67%")


def test_a_distribution():
    spread = zermelo("solve craps --distribution rolls --upto 2 --given win --json").json["distribution"]
    assert spread["chances"][0]["total"] == 1
    assert Fraction(spread["chances"][0]["chance"]["exact"]) == Fraction(8, 36) / Fraction(244, 495)
    assert sum(Fraction(each["exact"]) for each in (spread["rest"], *(row["chance"] for row in spread["chances"]))) == 1
    assert says(zermelo("solve craps --distribution rolls --upto 2"), "33.3")


@pytest.mark.parametrize("call", ["craps --distribution rolls --upto 9", "tennis-game p=?", "rook"])
def test_a_picture(call, tmp_path):
    assert zermelo(f"solve {call} --plot", tmp_path / "a.png").status == 0
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_verify_reports_the_check(solve_rules, monkeypatch):
    monkeypatch.setattr(as_meant, "tried_symmetry", lambda *_: SymmetryTest())  # or solve would not use a false one
    assert says(zermelo("solve craps --verify"), "Verified")
    walk = "return t.win() if n == 2 else t.lose() if n == -2 else t.again(n + t.chance((1, -1)))"
    ran = solve_rules(walk, "--verify", declared="canonical=abs")
    assert (ran.status, ran.out) == (1, "")


@pytest.mark.parametrize(
    ("call", "status", "message"),
    [
        ("solve crabs", 2, "Did you mean 'craps'"),
        ("solve", 2, "GAME"),
        ("solv craps", 2, "solve"),
        ("solve craps --jsn", 2, "--json"),
        ("solve tennis-game p=0,7", 2, "more than one way"),
        ("solve craps --after 13", 2, "Choose from: 2, 3"),
        ("solve craps --after 7,7", 2, "The game is over"),
        ("solve craps --minimize rols", 2, "Did you mean 'rolls'"),
        ("solve craps --strategy random", 2, "1=random"),
        ("solve craps --strategy 1=random", 2, "no player 1"),
        ("solve craps --misere", 2, "impartial"),
        ("solve coins --copies 0", 2, "1 or more"),
        ("solve craps --upto 3", 2, "--distribution"),
        ("solve craps --plot a.png", 2, "--distribution"),
        ("solve craps --max-positions 3", 1, "more than 3 positions"),
        ("solve craps --max-positions 2.5", 2, "a whole number"),
        ("solve coins take=1 2", 2, "commas"),
        ("solve tic-tac-toe board=xo.......", 2, "nine squares"),
        ("solve tennis-game p=1.5", 1, "cannot be played with p=1.5"),
    ],
)
def test_a_refusal_has_a_message_and_a_status(call, status, message):
    ran = zermelo(call)
    assert (ran.status, ran.out) == (status, "")
    assert message in ran.err
