"""Every store that a release wrote opens, is not solved again, and gives the answers that the release gave."""

import json
from functools import partial
from zipfile import ZipFile

import pytest
from insides import methods_of
from merging import is_merged
from released_games import FOLDER, answers, cases
from reopening import SolvedAgain, files_in, opened

from zermelo import TooLarge, solve


def recorded_in(archive):
    with ZipFile(archive) as files:
        return json.loads(files.read("answers.json"))


RECORDED = {archive.stem: recorded_in(archive) for archive in sorted(FOLDER.glob("*.zip"))}


def unpacked(release, name, folder):
    with ZipFile(FOLDER / f"{release}.zip") as files:
        files.extractall(folder, [each for each in files.namelist() if each.startswith(f"{name}/")])
    return folder / name


@pytest.mark.parametrize(("release", "name"), [(release, name) for release in RECORDED for name in RECORDED[release]])
def test_a_released_store_opens_with_its_answers(release, name, tmp_path):
    case, store = cases()[name], unpacked(release, name, tmp_path)
    before = files_in(store)
    solution = opened(store, partial(solve, case.game, **case.options))
    assert case.method != "stages" or methods_of(solution) == {"STAGES"}
    assert case.method != "points" or is_merged(solution)
    assert answers(solution) == {
        question: pytest.approx(answer, rel=1e-9) if isinstance(answer, float) else answer
        for question, answer in RECORDED[release][name].items()
    }
    assert files_in(store) == before


@pytest.mark.parametrize(
    ("name", "entry", "error"),
    [
        ("pig", "exact", SolvedAgain),
        ("average", "exact", SolvedAgain),
        ("kuhn_poker", "exact", SolvedAgain),
        ("pig", "graph", TooLarge),
        ("ur-in-stages", "stages", TooLarge),
    ],
)
def test_solving_again_would_be_noticed(name, entry, error, tmp_path):
    case, store = cases()[name], unpacked("0.1.0", name, tmp_path)
    (store / f"{entry}.entry").write_bytes(b"damaged")
    with pytest.raises(error):
        opened(store, partial(solve, case.game, **case.options))
