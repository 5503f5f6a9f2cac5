"""A wrong answer that Zermelo 0.1.0 stored is never served, and its sound stores still open."""

import json
from fractions import Fraction
from functools import partial
from zipfile import ZipFile

import misjudged_rules
import pytest
from insides import tuned
from misjudged_rules import MENDED, OPTIONS, REFUSED, SOUND
from released_games import FOLDER
from reopening import files_in, opened

from zermelo import RulesError, SettingError, ZermeloWarning, game, solve
from zermelo.store.doubts import Doubts
from zermelo.support.tuning import Tuning

RIGHT = {
    "tied_bids": Fraction(1, 2 * 6**4),  # four sixes, and then either bidder alike
    "added_array": Fraction(4, 6**6),  # the first die needs 3 or more, and the others a 6
    "swap": (Fraction(21, 2) + 5 + 14) / 2,  # three dice and a high one, or else 14
    "changed_before_saving": Fraction(7, 2),
}


@pytest.fixture
def stored(name, tmp_path):
    """The rules, their store, and the value that the release gave."""
    with ZipFile(FOLDER / "misjudged" / "0.1.0.zip") as files:
        files.extractall(tmp_path, [each for each in files.namelist() if each.startswith(f"{name}/")])
        value = Fraction(json.loads(files.read("values.json"))[name])
    yield getattr(misjudged_rules, name), tmp_path / name, value
    misjudged_rules.reset()


@pytest.mark.filterwarnings("ignore::zermelo.ZermeloWarning")
@pytest.mark.parametrize("name", REFUSED)
def test_the_store_of_rules_that_were_misread_is_refused(stored):
    rules, store, _ = stored
    before = files_in(store)
    with pytest.raises((RulesError, SettingError), match=r"outlives the step|another game"):
        solve(rules, store=store)
    assert files_in(store) == before


@pytest.mark.parametrize("name", MENDED)
def test_a_wrong_answer_is_solved_again_once(name, stored):
    rules, store, wrong = stored
    before = files_in(store)
    with pytest.warns(ZermeloWarning, match="0.1.0.* solved again"):
        assert solve(rules, store=store, **OPTIONS[name]).value == RIGHT[name] != wrong
    inner = files_in(store / "solved-again")
    assert opened(store, partial(solve, rules, **OPTIONS[name])).value == RIGHT[name]
    assert files_in(store / "solved-again") == inner
    assert all((store / each).read_bytes() == before[each][0] for each in before)


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_store_opens_as_it_is(stored):
    rules, store, value = stored
    before = files_in(store)
    assert opened(store, partial(solve, rules)).value == value
    assert files_in(store) == before


@pytest.mark.parametrize("name", ["sound_property"])
def test_a_large_store_in_doubt_is_solved_again(stored):
    rules, store, value = stored
    with pytest.warns(ZermeloWarning, match="may have changed unnoticed"):
        assert tuned(rules, Tuning(relisted_store_edges=0), store=store).value == value


@game
def growing_queue(t):
    queue = [1]
    for size in queue:
        queue += [size + 1] * (size < 3 and t.flip())
    return t.end(len(queue))


@pytest.mark.parametrize("rules", [misjudged_rules.telling_adds_a_key, growing_queue])
def test_other_merges_that_could_be_wrong_are_doubted(rules):
    assert Doubts(rules, None).of_merging()


def test_objects_that_a_step_makes_and_changes_raise_no_doubt():
    doubts = Doubts(misjudged_rules.sound_fight, None)
    assert (doubts.of_state(), doubts.of_merging(), doubts.of_inputs()) == ("", "", "")
