"""A browser for the pages' tests: Chromium, or with ZERMELO_BROWSER=firefox the system's Firefox."""

import os
import shutil

import pytest
from pages import IN_CHROMIUM, report, written

# The page's dice, made repeatable.
SEEDED = "let seed = 12345; Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;"


@pytest.fixture
def no_pictures(request, monkeypatch):
    """They take most of the time, so only the tests that say so in their names look at them."""
    if "pictures" not in request.node.name:
        monkeypatch.setattr("zermelo.display.html.report.pictures_of", lambda _: [])
        monkeypatch.setattr("zermelo.display.content.why.without_chance.shading_of", lambda _: None)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") if IN_CHROMIUM else shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("The browser is not installed")
    api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    with api.sync_playwright() as playwright:
        if not IN_CHROMIUM:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=program, args=["--offline"])
        else:
            flags = ["--disable-background-networking", *["--no-sandbox"] * (os.geteuid() == 0)]
            yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a game's page. Afterwards nothing may have reached the console, and nothing else been asked for."""
    faults, pages = [], []

    def opened(line, game=None, reduced_motion="reduce", **device):
        address = (report(tmp_path, line, game) if isinstance(line, str) else written(tmp_path, line)).as_uri()
        if IN_CHROMIUM:
            page = browser.new_page(reduced_motion=reduced_motion, **device)
        else:  # Firefox cannot be told a page's media features
            page = browser.new_page(**device)
            page.add_init_script(f"window.matchMedia = () => ({{matches: {int(reduced_motion == 'reduce')}}});")
        pages.append(page)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda request: request.url.startswith((address, "data:")) or faults.append(request))
        page.add_init_script(SEEDED)
        page.goto(address)
        page.wait_for_selector("#table")
        return page

    yield opened
    for page in pages:
        page.close()
    assert faults == []
