"""A notebook may be passed on, so its captions leave out the settings that a page leaves out."""

import pytest

from zermelo import game, solve, sweep


@game
def stop(t, *, sides=3, least=2, password="swordfish"):
    die = t.roll(sides)
    return t.end(die if t.choose(("keep", "swap")) == "keep" else least)


@pytest.mark.parametrize(
    "ask",
    [
        lambda: sweep(stop, ["value"], {"least": [1, 2]}),
        lambda: solve(stop).mistakes(lambda decision: "keep"),
        lambda: solve(stop).rule(),
    ],
    ids=["sweep", "mistakes", "rule"],
)
def test_a_caption_has_no_unused_setting(ask):
    result = ask()
    assert "sides=3" in result._repr_html_()
    assert "swordfish" not in result._repr_html_() + repr(result)
