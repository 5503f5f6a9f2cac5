"""A page's buttons, keys and layout, and what it tells a player as the game goes on."""

import re

import pytest
from pages import IN_CHROMIUM, PHONE, choose, double_click, log, moves, status, tap

from zermelo import game, solve

pytestmark = pytest.mark.usefixtures("no_pictures")


def play_out(page):
    while "Play again" not in moves(page):
        page.evaluate("""document.querySelector("#moves .best, #moves button").click()""")


def test_undo_in_a_second_game_does_not_bring_back_the_first(visit):
    page = visit("pig goal=4")
    play_out(page)
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    assert log(page)
    page.keyboard.press("u")
    assert (status(page), log(page)) == ("Your turn.", [])
    assert page.get_attribute("#undo", "aria-disabled") == "true"


@pytest.mark.parametrize("motion", ["reduce", "no-preference"])
def test_a_double_click_on_a_card_makes_one_move(visit, motion):
    page = visit("code-set level=2", reduced_motion=motion)
    choose(page, "Start")
    double_click(page, "#square-0-0-0")
    assert [line for line in log(page) if line.startswith("You choose")] == ["You choose pair 1."]
    assert status(page).startswith("Your move")


def test_a_double_click_rolls_once(visit):
    page = visit("solitaire-pig goal=20")
    double_click(page, "#moves button")
    assert len([line for line in log(page) if line.startswith("die")]) == 1


def test_the_new_position_is_in_sight_on_a_phone(visit):
    page = visit("calendar month=11 day=1", viewport={"width": 390, "height": 400})
    page.click("#hints")
    page.locator("#moves button").nth(20).click()
    for part in ("#board", "#status"):
        box = page.locator(part).bounding_box()
        assert 0 <= box["y"] <= 400 - box["height"]


def test_every_listed_key_works_from_the_start(visit):
    page = visit("coins pile=6")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    assert log(page)[0].startswith("You take")
    page = visit("craps")
    assert page.text_content("#keys") == "Keys: Enter to go on, N for a new game."
    page.keyboard.press("Enter")
    assert page.locator("#dice .pip").count() == int(re.search(r"\d+", log(page)[0])[0])
    page.keyboard.press("n")
    assert log(page) == []


def test_print_has_the_board_and_the_answer(visit):
    page = visit("tic-tac-toe board=XO..X....")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.is_visible("#first-moves")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert not page.is_visible("#first-moves")
    if IN_CHROMIUM:
        page.emulate_media(media="print")
        assert page.is_visible("#board") and not page.is_visible("#bar")


def test_a_lost_seat_is_told_so_and_the_line_is_marked(visit):
    page = visit("tic-tac-toe board=XO.XX.O..", **PHONE)
    tap(page, "#hints")
    assert page.inner_text("#key") == "▼ loses"
    assert page.locator("#board .axis").all_text_contents() == [*"123", *"123"]
    tap(page, "#square-0-2-2")
    assert page.eval_on_selector_all("#board .line", "all => all.map(each => each.id)") == [
        f"square-0-1-{column}" for column in range(3)
    ]
    assert page.inner_text("#review").startswith("This seat cannot win against best play")
    assert "no mistakes" not in page.inner_text("#review")


def test_ur_is_played_on_a_board_that_keeps_still(visit):
    page = visit("ur pieces=1", **PHONE)
    tops, ways_to_click = page.evaluate("""() => {
        const [tops, counts] = [new Set(), new Set()];
        for (let turn = 0; turn < 60; turn++) {
            const squares = document.querySelectorAll("#board button");
            counts.add(squares.length);
            (squares[turn % 2] ?? document.querySelector("#moves button")).click();
            tops.add(document.getElementById("board").getBoundingClientRect().top + scrollY);
        }
        return [[...tops], [...counts].sort()];
    }""")
    assert len(tops) == 1 and ways_to_click == [0, 2]  # the piece, and where it lands


def test_a_survived_set_is_shown_face_up_and_set_apart(visit):
    page = visit("the-code found=2 guesses=2 p=1")
    choose(page, "Start")
    while "Go on" not in moves(page):
        page.evaluate("""document.querySelector("#moves .best, #moves button").click()""")
    cards = [text.split()[-1] for text in page.locator("#board .mark").all_text_contents()]
    assert sorted(cards) == ["right", "wrong", "wrong"]
    assert "You survive the set" in page.inner_text("#log .ends-round")


def test_poker_has_a_pot_a_total_and_each_moves_share(visit):
    page = visit("kuhn-poker")
    choose(page, "Start")
    assert "pot: 2" in page.inner_text("#board")
    assert all("played" in each for each in page.locator("#moves .worth").all_text_contents())
    payoffs = []
    for _ in range(2):
        play_out(page)
        payoffs.append(int(re.search(r"Your payoff is (-?\d)", status(page))[1]))
        page.keyboard.press("n")
    assert re.fullmatch(rf"So far: a total of \+?{sum(payoffs)} in 2 games", page.inner_text("#record"))


@game(players=2)
def touching(t, board=(("", "", ""), ("", "", ""))):
    """Whoever makes two of their own marks touch in a row loses."""
    free = [(row, column) for row in range(2) for column in range(3) if not board[row][column]]
    if not free:
        return t.draw()
    mark, square = "XO"[len(free) % 2], t.choose(free)
    new = tuple(tuple(mark if (row, at) == square else board[row][at] for at in range(3)) for row in range(2))
    return t.lose() if any(mark * 2 in "".join(each or "." for each in row) for row in new) else t.pass_turn(new)


def test_a_board_with_no_help_from_its_author_shows_the_last_move(visit):
    page = visit(solve(touching(board=(("X", "", ""), ("O", "", "")))))
    assert page.locator("#board button").count() == 4
    page.click("#square-0-0-1")
    assert log(page) == ["You choose row 1, column 2."]
    assert status(page).startswith("You lose") and page.inner_text("#square-0-0-1") == "X"
