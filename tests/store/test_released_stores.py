"""Every store that a release wrote opens, is not solved again, and gives the answers that the release gave."""

import json
from zipfile import ZipFile

import pytest
from insides import methods_of
from merging import is_merged
from released_games import FOLDER, answers, cases

from zermelo import TooLarge, solve
from zermelo.solvers.average.solved import solve_average
from zermelo.solvers.methods import solve_graph
from zermelo.solvers.mixed.induction import solve_rounds


def recorded_in(archive):
    with ZipFile(archive) as files:
        return json.loads(files.read("answers.json"))


RECORDED = {archive.stem: recorded_in(archive) for archive in sorted(FOLDER.glob("*.zip"))}


def unpacked(release, name, folder):
    with ZipFile(FOLDER / f"{release}.zip") as files:
        files.extractall(folder, [each for each in files.namelist() if each.startswith(f"{name}/")])
    return folder / name


def files_in(store):
    """Each file's bytes, and what would show that the same bytes had been written again."""
    return {each.name: (each.read_bytes(), each.stat().st_ino, each.stat().st_mtime_ns) for each in store.iterdir()}


class SolvedAgain(BaseException):
    pass


def opened(case, store, monkeypatch):
    """The solution in a store. It raises if a solver runs for what the store holds, or a stored graph is explored."""

    def fail(*_, error=SolvedAgain, **__):
        raise error

    entries = {each.stem for each in store.glob("*.entry")}
    limit = {"max_positions": 1} if entries & {"graph", "stages"} else {}
    with monkeypatch.context() as patch:
        # With its code replaced, a solver fails under whatever name it was imported.
        for solver in (solve_graph, solve_rounds, solve_average) if entries else ():
            patch.setattr(solver, "__code__", fail.__code__)
            patch.setattr(solver, "__kwdefaults__", fail.__kwdefaults__)
        return solve(case.game, store=store, **case.options, **limit)


@pytest.mark.parametrize(("release", "name"), [(release, name) for release in RECORDED for name in RECORDED[release]])
def test_a_released_store_opens_with_its_answers(release, name, tmp_path, monkeypatch):
    case, store = cases()[name], unpacked(release, name, tmp_path)
    before = files_in(store)
    solution = opened(case, store, monkeypatch)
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
def test_solving_again_would_be_noticed(name, entry, error, tmp_path, monkeypatch):
    store = unpacked("0.1.0", name, tmp_path)
    (store / f"{entry}.entry").write_bytes(b"damaged")
    with pytest.raises(error):
        opened(cases()[name], store, monkeypatch)
