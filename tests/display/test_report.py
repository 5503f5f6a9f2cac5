"""The report page, played in a browser."""

import re

import pytest
from awkward_games import MARKUP, TEXTS, hexapawn, remembering
from command_line import zermelo
from pages import IN_CHROMIUM, PHONE, choose, focused, log, moves, report, status, tap, written

import zermelo as package
from zermelo import SettingError, games, solve

pytestmark = pytest.mark.usefixtures("no_pictures")


def test_coins_are_won_by_following_the_hints_and_the_answer_has_pictures(visit):
    page = visit("coins")
    assert not re.search("wins in|multiple|best", page.inner_text("main"), re.IGNORECASE)
    page.click("#hints")
    assert "multiple" not in page.inner_text("main")
    page.click("#answer summary")
    assert "loses exactly when pile is a multiple of 4" in page.inner_text("#answer")
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]
    page.click("#why summary")
    assert "Every move from 4 leaves one of those, so it loses." in page.inner_text("#why")
    page.click("#why summary")
    assert moves(page) == ["take 1", "take 2", "take 3"]
    while "Your move" in status(page):
        page.click("#board .wins")
    assert re.findall(r"You take \d, leaving (\d+)", page.inner_text("#log")) == [str(n) for n in range(24, -1, -4)]
    assert (status(page), page.inner_text("#review")) == ("You win!", "You made no mistakes in 7 moves.")


def test_a_board_is_played_by_keyboard(visit):
    page = visit("tic-tac-toe board=XO.......")
    assert page.inner_text("#players").split()[:2] == ["X", "You"]
    for key in ("ArrowRight", "ArrowDown", "ArrowLeft", "h"):
        page.keyboard.press(key)
    assert focused(page) == "row 2, column 2" and page.locator("#board .sign:visible").count() == 7
    page.keyboard.press("Enter")
    assert log(page)[0] == "You choose row 2, column 2."
    page.keyboard.press("u")
    assert log(page) == [] and page.locator("#board .mark").count() == 2
    page.get_by_role("button", name="row 3, column 1").click()
    before = focused(page)
    page.keyboard.press("ArrowRight")
    assert before != focused(page) and focused(page).startswith("row")


def test_the_winning_disc_is_drawn(visit):
    page = visit("connect-four width=4 height=2 mine=73 filled=219")
    page.get_by_role("button", name="column 4").first.click()
    assert status(page) == "You win!" and page.locator("#board .mark").count() == 7


def test_a_board_of_plain_text_is_clicked_too(visit):
    page = visit(solve(hexapawn))
    assert page.inner_text("#players").split()[:2] == ["W", "You"]
    page.click("#square-0-1-1")
    assert log(page)[0] == "You play (7, 4)."


def test_heaps_stay_in_their_places(visit):
    page = visit("nim")
    page.click("#square-2-0-1")
    assert log(page) == ["You take 4 from 5.", "The computer takes 2 from 4."]
    assert page.locator("#board figcaption").all_text_contents() == ["3", "2", "1"]


def test_the_other_seat_meets_best_play(visit):
    page = visit("kayles heap=5")
    page.get_by_role("button", name="second player").click()
    assert log(page) == ["The computer takes 1, leaving 2 + 2."]
    assert page.locator("#stage .wins").count() == 0


def test_pig_is_played_on_a_phone_at_the_usual_pace(visit):
    page = visit("pig goal=7", reduced_motion="no-preference", **PHONE)
    assert (log(page), moves(page)) == ([], ["Roll"])
    while page.wait_for_selector("#moves button") and moves(page) != ["Play again"]:
        assert page.locator("#moves button").first.bounding_box()["height"] >= 44
        tap(page, "#moves .best, #moves .go")
    scores = list(map(int, page.locator("#players .value").all_text_contents()))
    assert (scores[0] >= 7) == (status(page) == "You win!") != (scores[1] >= 7)
    assert re.fullmatch("Your die: [1-6]", log(page)[0])


@pytest.mark.parametrize("strategies", [None, {1: lambda decision: "hold"}])
def test_a_large_game_is_packed_with_the_same_play_and_values(visit, monkeypatch, strategies):
    monkeypatch.setattr("zermelo.display.html.play_data._FEW_EDGES", 0)
    for module in ("play_data", "large_games"):
        monkeypatch.setattr(f"zermelo.display.html.{module}.BLOCK", 16)
    solution = solve(games.pig(goal=12), strategies=strategies, exact=False)
    page, decisions = visit(solution), 0
    if not strategies:
        page.get_by_role("button", name="second player").click()
    played = page.evaluate("""() => Array.from({length: 70}, (_, turn) => {
        const texts = (selector) => [...document.querySelectorAll(selector)].map(each => each.textContent);
        const seen = [texts("#players .value, #tiles .value"), texts("#moves .worth")];
        const buttons = document.querySelectorAll("#moves button");
        buttons[turn % 5 % 2 % buttons.length].click();
        return seen;
    })""")
    for scores, worths in (each for each in played if each[1]):
        mine, theirs, pot = map(int, scores if strategies else (scores[1], scores[0], scores[2]))
        values = solution.at(mine=mine, theirs=theirs, pot=pot).moves.values()
        assert [re.search(r"[\d.]+%", each)[0] for each in worths] == [f"{value:.2%}" for value in values]
        decisions += 1
    assert decisions > 20


@pytest.mark.skipif(not IN_CHROMIUM, reason="Playwright cannot count clicks in Firefox")
def test_a_double_tap_does_not_wipe_the_game(visit):
    page = visit("coins pile=2 take=2,1", **PHONE)
    box = page.locator("#moves button").first.bounding_box()
    page.mouse.move(box["x"] + 20, box["y"] + 20)
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        # Whatever the layout, the next control is now under the finger.
        page.evaluate(
            """([x, y]) => document.querySelector("#moves button").style.cssText =
            `position: fixed; left: ${x}px; top: ${y}px`""",
            [box["x"], box["y"]],
        )
    assert status(page) == "You win!"
    page.click("#restart")
    page.click("#undo")
    assert status(page) == "You win!"


@pytest.mark.skipif(not IN_CHROMIUM, reason="Playwright loses track of a page that Firefox has cached")
def test_the_controls_agree_with_the_game_after_back(visit):
    page = visit("coins")
    page.get_by_role("button", name="second player").click()
    page.click("#hints")
    page.goto("about:blank")
    page.go_back()
    page.wait_for_selector("#table")
    is_second = page.get_by_role("button", name="second player").get_attribute("aria-pressed") == "true"
    assert is_second == bool(log(page))
    assert (page.get_attribute("#hints", "aria-pressed") == "true") == page.is_visible("#moves .worth >> nth=0")


SMALL = {
    "beer_pong": "cups=2",
    "beer_pong_aim": "cups=2",
    "calendar": "month=11 day=20",
    "chomp": "rows=2 columns=7",
    "code_digits": "digits=4",
    "connect_four": "height=1",
    "grid_walk": "size=5",
    "kayles": "heap=9",
    "liars_dice": "sides=2",
    "mastermind": "pegs=2 colours=2",
    "oshi_zumo": "mine=3 theirs=3",
    "notakto": "board=X...X....",
    "pig": "goal=6",
    "queen": "up=2 left=7",
    "rook": "up=2 left=7",
    "solitaire_pig": "goal=8",
    "tennis_set": "won=5 lost=5",
    "the_code": "found=2 guesses=7",
    "tic_tac_toe": "board=XO..X....",
    "ur": "pieces=1",
}


@pytest.mark.parametrize("name", [each for each in games.__all__ if each not in ("leduc_poker", "yahtzee")])
def test_each_game_of_the_catalogue_is_played_out_on_a_phone(visit, name):
    page = visit(f"{name} {SMALL.get(name, '')}", **PHONE)
    cut_off = page.evaluate("""() => {
        const faults = [];
        for (let turn = 0; turn < 400 && !document.getElementById("table").dataset.result; turn++) {
            const parts = [...document.querySelectorAll("#table *")].filter(each => each.offsetParent);
            faults.push(...parts.filter(each => each.getBoundingClientRect().right > 390).map(each => each.outerHTML));
            const buttons = parts.filter(each => each.matches("#stage button"));
            buttons[Math.floor(Math.random() * buttons.length)].click();
        }
        return faults;
    }""")
    assert cut_off == [] and moves(page) == ["Play again"]
    assert log(page) and not re.search(r"\b(True|False|None|undefined|null|Chance:)", page.inner_text("#table"))


def test_the_dice_of_the_page_give_the_solved_chance(visit):
    page = visit("craps point=4")
    wins = page.evaluate("""() => Array.from({length: 100}, () => {
        document.getElementById("restart").click();
        document.querySelector("#moves button:last-child").click();
        return document.getElementById("status").textContent;
    }).filter(text => text === "You win!").length""")
    assert 19 <= wins <= 48  # a third, within three standard deviations


def test_nothing_before_the_end_depends_on_the_secret(visit):
    plays = visit("", "blind").evaluate("""() => Array.from({length: 20}, () => {
        const first = () => document.querySelector("#moves button").click();
        document.getElementById("restart").click();
        first();
        const look = ["things", "totals", "sight", "moves", "log"].map(id => document.getElementById(id).innerHTML);
        first();
        return [look.join(), document.getElementById("table").innerText];
    })""")
    assert len({look for look, _ in plays}) == 1
    assert {("You win!" in end, "card was ZEBRA" in end) for _, end in plays} == {(True, True), (False, False)}


def test_undo_draws_the_secret_afresh(visit):
    page, seen = visit("", "guess"), set()
    choose(page, "Start")
    for _ in range(10):
        choose(page, "stripes")
        seen.add(page.inner_text("#sight"))
        page.click("#undo")
    assert seen == {"You see: right.", "You see: wrong."}


def test_merged_ways_each_say_their_own(visit):
    plays = visit(solve(remembering)).evaluate("""() => Array.from({length: 12}, () => {
        document.getElementById("restart").click();
        document.querySelector("#moves button:last-child").click();
        return document.getElementById("log").innerText;
    })""")
    pairs = {re.search(r"(?s)first: (\d).*began with a (\d)", each).groups() for each in plays}
    assert len(pairs) > 1 and all(rolled == said for rolled, said in pairs)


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
    assert "=total <i>: 2" in page.inner_text("#totals")
    assert page.locator("b, i, img:not(figure img)").count() == 0


def test_poker_is_played_by_lot_and_shows_no_card_early(visit):
    page = visit("kuhn-poker")
    page.get_by_role("button", name="second player").click()
    openings = set()
    for _ in range(12):
        (own,) = set(re.findall(r"\b[JQK]\b", page.inner_text("#table")))
        openings.add(re.search(r"The computer plays (\w+)", page.inner_text("#log"))[1])
        choose(page, moves(page)[0])
        assert own != re.search(r"The computer's card was (\w)", page.inner_text("#log"))[1]
        choose(page, "Play again")
    assert openings == {"check", "bet"}


def test_hidden_fields_stay_off_the_page_until_the_end(visit):
    page = visit("liars-dice sides=2")
    choose(page, "Start")
    choose(page, moves(page)[0])
    while "Play again" not in moves(page):
        assert page.locator("#players .value").all_text_contents()[1] == "?"
        choose(page, "liar")
    assert page.locator("#players .value").all_text_contents()[1] in ("1", "2")


@pytest.mark.parametrize(
    ("line", "words"),
    [("nim", "add them without carrying"), ("notakto", ". . .\n. X .\n. . ."), ("pig goal=8", "Always roll")],
)
def test_a_page_states_the_strategy(tmp_path, line, words):
    assert words in report(tmp_path, line).read_text(encoding="utf-8").split('id="strategy"')[1].split("</section>")[0]


@pytest.mark.parametrize(
    ("line", "reason"),
    [("nim heaps=99,98,97", "more than 5,000 moves"), ("code-set p=?", "a setting is a symbol")],
)
def test_a_page_says_why_it_cannot_be_played(tmp_path, monkeypatch, line, reason):
    monkeypatch.setattr("zermelo.display.html.play_data.MOST_WAYS", 5_000)
    text = report(tmp_path, line).read_text(encoding="utf-8")
    assert re.search(f"The playable game is left out, because [^<]*{reason}", text)
    assert "<script" not in text


def test_a_game_that_does_not_fit_points_to_the_terminal(tmp_path, monkeypatch):
    monkeypatch.setattr("zermelo.display.html.report.MOST_BYTES", 30_000)
    assert "zermelo play" in package.report(solve(games.craps), tmp_path / "page.html")


def test_a_bounded_answer_says_so(tmp_path):
    assert "proven to within 1e-9" in report(tmp_path, "monty-hall --bounded").read_text(encoding="utf-8")


def test_a_position_with_too_many_moves_to_list_gets_a_plain_sentence(tmp_path, monkeypatch):
    monkeypatch.setattr("zermelo.rules.impartial.MAX_WAYS", 50)
    page = report(tmp_path, "kayles heap=1000").read_text(encoding="utf-8")
    assert "left out, because it has more than" in page and "heaps.py" not in page


def test_python_writes_what_the_commands_do(tmp_path):
    solution = solve(games.solitaire_pig(goal=4))
    assert package.export(solution, tmp_path / "one.csv") == "the moves at 2 decisions."
    zermelo("export solitaire-pig goal=4 --out", tmp_path / "two.csv")
    assert (tmp_path / "one.csv").read_bytes() == (tmp_path / "two.csv").read_bytes()
    assert written(tmp_path, solution).read_bytes() == report(tmp_path, "solitaire-pig goal=4").read_bytes()
    with pytest.raises(SettingError, match="takes a solution"):
        package.report(games.craps, tmp_path / "page.html")
