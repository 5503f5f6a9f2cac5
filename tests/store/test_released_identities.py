"""Stores of 0.1.0 outlast edits to the narration of Zermelo's games, and are never served for rules that differ."""

import decimal
import importlib.util
import json
import re
from functools import partial
from importlib import import_module
from pathlib import Path
from zipfile import ZipFile

import pytest
import unrecorded_rules
from released_games import FOLDER, cases
from reopening import files_in, opened

from zermelo import SettingError, solve, trust
from zermelo.solvers.quantities import OWN_PAYOFF
from zermelo.store.identity import Subject


def unpacked(archive, name, folder):
    with ZipFile(archive) as files:
        files.extractall(folder, [each for each in files.namelist() if each.startswith(f"{name}/")])
    return folder / name


def edited(module, edits, folder):
    """A copy of one of the catalogue's modules, under the same name, with some patterns replaced."""
    text = Path(import_module(name := f"zermelo.games.{module}").__file__).read_text()
    for pattern, new in edits:
        text, count = re.subn(pattern, new, text, count=1)
        assert count, pattern
    (path := folder / f"{module}.py").write_text(text)
    spec = importlib.util.spec_from_file_location(name, path)
    spec.loader.exec_module(copy := importlib.util.module_from_spec(spec))
    return copy


RETOLD = [
    (r"Throw 0 to 4", "Throw four two-sided dice"),
    (r"A capture", "A hit"),
    (r"a new piece", "a waiting piece"),
    (r"final=\(mine, theirs\)", "final=(theirs, mine)"),
    (r"(    throw = t.flips\(4\)\n)", r"\1    t.say(told(throw))\n    if not throw:\n        t.say('Bad luck.')\n"),
    (r"@game\(", "WORDS = 'none one two three four'.split()\ndef told(n):\n    return WORDS[n]\n@game("),
]


@pytest.mark.parametrize("name", ["ur", "ur-in-stages"])
def test_ur_opens_after_its_narration_is_edited(name, tmp_path):
    store = unpacked(FOLDER / "0.1.0.zip", name, tmp_path)
    before = files_in(store)
    solution = opened(store, partial(solve, edited("ur", RETOLD, tmp_path).ur(pieces=1)))
    recorded = json.loads(ZipFile(FOLDER / "0.1.0.zip").read("answers.json"))[name]["0 value"]
    assert recorded in (repr(solution.value), pytest.approx(solution.value, rel=1e-9))
    assert files_in(store) == before


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        ((r"t.flips\(4\)", "t.flips(3)"), "the rules"),
        ((r"\(4, 8, 14\)", "(4, 8)"), "ROSETTES"),
        ((r"square > HOME", "square >= HOME"), "is_open"),
    ],
)
def test_ur_is_refused_after_its_rules_are_edited(edit, named, tmp_path):
    with pytest.raises(SettingError, match=f"another game.*{named}"):
        solve(
            edited("ur", [*RETOLD, edit], tmp_path).ur(pieces=1), store=unpacked(FOLDER / "0.1.0.zip", "ur", tmp_path)
        )


def test_a_helper_that_only_narration_used_may_go(tmp_path):
    copy = edited("monty_hall", [(r"t.say\(doors.*", "t.say('A goat.')")] * 2 + [("def doors", "def gone")], tmp_path)
    store = unpacked(FOLDER / "0.1.0.zip", "monty_hall", tmp_path)
    assert opened(store, partial(solve, copy.monty_hall)).value == solve(copy.monty_hall).value


def test_a_new_store_of_the_catalogue_outlasts_such_edits_too(tmp_path):
    plain, retold = cases()["ur"].game, edited("ur", RETOLD, tmp_path).ur(pieces=1)
    assert Subject(plain, OWN_PAYOFF).identity().parts == Subject(retold, OWN_PAYOFF).identity().parts


def test_a_match_opens_after_the_characters_are_described_anew(tmp_path, monkeypatch):
    monkeypatch.setattr(trust.copycat, "__doc__", "Tit for tat.")
    monkeypatch.setattr(type(trust.copycat), "portrait", lambda self: "", raising=False)
    store = unpacked(FOLDER / "0.1.0.zip", "trust", tmp_path)
    assert opened(store, partial(solve, cases()["trust"].game)).payoffs == solve(cases()["trust"].game).payoffs


def test_a_best_reply_can_be_saved(tmp_path):
    trust.best_reply("grudger", rounds=3).save(tmp_path)
    with pytest.raises(SettingError, match="setting a"):
        trust.best_reply("copycat", rounds=3).save(tmp_path)


CHANGES = {
    "by_subclass": lambda patch: patch.setattr(unrecorded_rules.Gold, "worth", 2),
    "by_property": lambda patch: patch.delitem(vars(unrecorded_rules.TABLE), "prize"),
    "by_context": lambda patch: patch.setattr(decimal.getcontext(), "rounding", decimal.ROUND_HALF_UP),
    "by_file": lambda patch: Path("prize.ini").write_text("[game]\nprize = 2"),
}


@pytest.mark.parametrize("name", CHANGES)
def test_what_the_release_did_not_record_is_checked(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rules, store = getattr(unrecorded_rules, name), unpacked(FOLDER / "unrecorded" / "0.1.0.zip", name, tmp_path)
    before, value = files_in(store), solve(rules).value
    assert opened(store, partial(solve, rules)).value == value
    CHANGES[name](monkeypatch)
    assert solve(rules).value != value
    with pytest.raises(SettingError, match=r"kept no record of .* does not pass the check"):
        solve(rules, store=store)
    assert files_in(store) == before
