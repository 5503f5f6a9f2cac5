"""The report page, played in Chromium."""

import os
import re
import shutil
from pathlib import Path

import pytest
from awkward_games import MARKUP, TEXTS
from command_line import zermelo

AWKWARD = Path(__file__).parents[1] / "helpers" / "awkward_games.py"
# The page's dice, made repeatable.
SEEDED = "let seed = 12345; Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;"


def report(tmp_path, line, game=None):
    ran = zermelo(f"report {line} --out", tmp_path / "page.html", *([f"{AWKWARD}:{game}"] if game else []))
    assert ran.status == 0, ran.err
    return tmp_path / "page.html"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("Chromium is not installed")
    api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--no-sandbox"] * (os.geteuid() == 0))


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a game's page. Afterwards nothing may have reached the console, and nothing else been asked for."""
    faults, pages = [], []

    def opened(line, game=None, reduced_motion="reduce", **device):
        address = report(tmp_path, line, game).as_uri()
        page = browser.new_page(reduced_motion=reduced_motion, **device)
        pages.append(page)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda request: request.url.startswith((address, "data:")) or faults.append(request))
        page.add_init_script(SEEDED)
        page.goto(address)
        return page

    yield opened
    for page in pages:
        page.close()
    assert faults == []


def status(page):
    return page.inner_text("#status")


def moves(page):
    return page.locator("#moves .label").all_text_contents()


def choose(page, label):
    page.locator("#moves button").nth(moves(page).index(label)).click()


def test_a_move_on_a_board_is_drawn_on_its_button(visit):
    page = visit("notakto board=XX.X.....")
    assert moves(page)[0] == "X X X\nX . .\n. . ."
    page.get_by_role("button", name="[XXX/X../...]").click()
    assert status(page).startswith("You lose")


def test_coins_are_won_by_following_the_colours(visit):
    page = visit("coins")
    assert "the first player wins in 13 steps" in page.inner_text("#answer")
    assert page.inner_text("#guarantee").startswith("Exact")
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True]
    left = []
    while "Your move" in status(page):
        assert page.locator("#moves .loses").all_inner_texts() == [
            text for text in page.locator("#moves button").all_inner_texts() if "▼ loses" in text
        ]
        left.append(page.inner_text("#moves .wins .label"))
        page.click("#moves .wins")
    assert left == [f"pile={pile}" for pile in range(24, -1, -4)]
    assert status(page) == "You win. You made no mistakes in 7 moves."


def test_coins_are_lost_and_undone_by_keyboard(visit):
    page = visit("coins pile=6")
    for key in ("ArrowRight", "Enter", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert status(page) == "You lose: the computer wins. You made 1 mistake in 2 moves."
    assert page.inner_text("#review") == "Move 1: pile=5 loses, but pile=4 wins"
    for key in ("u", "u", "h"):
        page.keyboard.press(key)
    assert (page.inner_text("#board").split("\n")[0], page.inner_text("#log")) == ("6 coins", "")
    assert page.locator("#moves .worth, #moves .wins").count() == 0


def test_the_other_seat_meets_best_play(visit):
    page = visit("kayles heap=5")
    page.select_option("#seat", "1")
    assert page.inner_text("#log") == "The computer moves to 2 + 2."
    assert page.locator("#moves .wins").count() == 0


def test_pig_is_played_on_a_phone_at_the_usual_pace(visit):
    phone = {"viewport": {"width": 340, "height": 640}, "has_touch": True, "is_mobile": True}
    page = visit("pig goal=10", reduced_motion="no-preference", **phone)
    for _ in range(50):
        page.wait_for_selector("#moves button")
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        if "Your move" not in status(page):
            break
        assert page.locator("#moves .best").bounding_box()["height"] >= 44
        page.tap("#moves .best")
    assert re.match(r"You (win|lose).* no mistakes in [1-9]", status(page))
    assert re.search(r"Chance, on your turn: [1-6]\nYou play roll\.", page.inner_text("#log"))


def test_the_dice_of_the_page_give_the_solved_chance(visit):
    page = visit("craps point=4")
    wins = page.evaluate("""() => Array.from({length: 300}, () => {
        document.getElementById("restart").click();
        document.querySelector("#moves button:last-child").click();
        return document.getElementById("status").textContent;
    }).filter(text => text === "You win.").length""")
    assert 76 <= wins <= 124  # a third, within three standard deviations


def test_nothing_before_the_end_depends_on_the_secret(visit):
    games = visit("", "blind").evaluate("""() => Array.from({length: 40}, () => {
        const first = () => document.querySelector("#moves button").click();
        document.getElementById("restart").click();
        first();
        const look = document.getElementById("table").innerHTML;
        first();
        return [look, document.getElementById("table").innerText];
    })""")
    assert len({look for look, _ in games}) == 1
    assert {"You win." in end for _, end in games} == {True, False}
    assert not any("ZEBRA" in end or "YAK" in end for _, end in games)


def test_undo_draws_the_secret_afresh(visit):
    page, seen = visit("", "guess"), set()
    for _ in range(10):
        choose(page, "stripes")
        seen.add(status(page))
        page.click("#undo")
    assert seen == {"You see: right. Your move.", "You see: wrong. Your move."}


def test_endless_play_waits(visit):
    page = visit("", "spin")
    choose(page, "Play on")
    assert moves(page) == ["Next step", "Play on"]


def test_text_stays_text(visit):
    page = visit("", "texts")
    assert "Rules with <b>tags</b> & </pre> in them." in page.inner_text("#rules")
    assert page.inner_text("#board") == f"{MARKUP} 0 0"
    assert moves(page)[:5] == list(TEXTS[:5])
    choose(page, MARKUP)
    assert "=total <i> 2" in page.inner_text("#totals")
    assert page.locator("b, i, img:not(figure img)").count() == 0


@pytest.mark.parametrize(
    ("line", "reason"), [("notakto --copies 9", "more than 100,000 moves"), ("code-set p=?", "a setting is a symbol")]
)
def test_a_page_says_why_it_cannot_be_played(tmp_path, line, reason):
    text = report(tmp_path, line).read_text(encoding="utf-8")
    assert re.search(f"The playable game is left out, because [^<]*{reason}", text)
    assert "<script" not in text


def test_a_bounded_answer_says_so(tmp_path):
    assert "proven to within 1e-9" in report(tmp_path, "monty-hall --bounded").read_text(encoding="utf-8")


def test_a_position_with_too_many_moves_to_list_gets_a_plain_sentence(tmp_path, monkeypatch):
    monkeypatch.setattr("zermelo.rules.impartial.MAX_WAYS", 50)
    page = report(tmp_path, "kayles heap=1000").read_text(encoding="utf-8")
    assert "left out, because it has more than" in page and "heaps.py" not in page


def test_poker_is_played_by_lot_and_shows_no_card_early(visit):
    page = visit("kuhn-poker")
    page.select_option("#seat", "1")
    openings = set()
    for _ in range(12):
        (own,) = re.findall(r"\b[JQK]\b", page.inner_text("#table"))
        choose(page, moves(page)[0])
        theirs, shown = re.findall(r"Chance was: (\w)", page.inner_text("#log"))
        assert shown == own != theirs
        openings.add(re.search(r"The computer played (\w+)", page.inner_text("#log"))[1])
        choose(page, "Play again")
    assert openings == {"check", "bet"}


def test_hidden_fields_stay_off_the_page_until_the_end(visit):
    page = visit("liars-dice sides=2")
    choose(page, "(1, 1)")
    while "Play again" not in moves(page):
        assert "theirs" not in page.inner_text("#table")
        choose(page, "liar")
    assert "theirs=" in page.inner_text("#log")
