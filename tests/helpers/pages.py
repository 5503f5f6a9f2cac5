"""Write a game's page, and read what a browser shows of it."""

from pathlib import Path

from command_line import zermelo

import zermelo as package

AWKWARD = Path(__file__).parent / "awkward_games.py"
PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True}


def report(tmp_path, line, game=None):
    ran = zermelo(f"report {line} --out", tmp_path / "page.html", *([f"{AWKWARD}:{game}"] if game else []))
    assert ran.status == 0, ran.err
    return tmp_path / "page.html"


def written(tmp_path, solution):
    assert package.report(solution, tmp_path / "page.html") == ""
    return tmp_path / "page.html"


def status(page):
    return page.inner_text("#status")


def log(page):
    return page.locator("#log li").all_text_contents()


def moves(page):
    return page.locator("#moves button:visible .label").all_text_contents()


def choose(page, label):
    page.locator("#moves button:visible").nth(moves(page).index(label)).click()


def focused(page):
    return page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.firstChild.textContent")
