"""Write a game's page, and read what a browser shows of it."""

import os
from pathlib import Path

from command_line import zermelo

import zermelo as package

AWKWARD = Path(__file__).parent / "awkward_games.py"
IN_CHROMIUM = os.environ.get("ZERMELO_BROWSER") != "firefox"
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


def tap(page, selector):
    """Playwright cannot touch Firefox's screen."""
    (page.tap if IN_CHROMIUM else page.click)(selector)


def double_click(page, selector):
    """Playwright's clicks are never counted as double in Firefox, so there the page is handed the events."""
    if IN_CHROMIUM:
        return page.dblclick(selector)
    page.locator(selector).first.evaluate("""(control) => {
        const {x, y} = control.getBoundingClientRect(), [clientX, clientY] = [x + 10, y + 10];
        for (const detail of [1, 2]) {
            const click = new MouseEvent("click", {detail, clientX, clientY, bubbles: true, cancelable: true});
            document.elementFromPoint(clientX, clientY).dispatchEvent(click);
        }
    }""")


def focused(page):
    return page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.firstChild.textContent")
