"""Staged solves in a store: opened, resumed, damaged, and shared among workers."""

import os
import pickle
import random
import shutil
import signal
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from types import SimpleNamespace

import pytest
from insides import methods_of
from staged_games import STAGED, forks, staged, tosses

from zermelo import SettingError, ZermeloError, ZermeloWarning, games, solve
from zermelo.stages.job import Runner
from zermelo.stages.kept import tasks
from zermelo.store.folder import Store

FOUR = games.connect_four(width=4, height=3)
GAMES = {"layers": FOUR, "cycles": games.ur(pieces=1), "records": tosses, "points": games.yahtzee(boxes=2)}


def answers(view):
    """Those along one play."""
    found = [view.positions]
    for _ in range(5):
        found.append((view.value, view.moves, view.move))
        view = view.after(view.move if view.moves else list(view.outcomes)[-1])
    return found


def alike(one, other):
    pairs = zip(one[1:], other[1:], strict=True)
    return one[0] == other[0] and all(a == pytest.approx(b) for x, y in pairs for a, b in zip(x, y, strict=True))


@pytest.fixture
def no_search(monkeypatch):
    return lambda: monkeypatch.setattr(Runner, "__init__", None)


@pytest.mark.parametrize("name", GAMES)
def test_solved_in_a_store_or_saved_or_pickled_it_opens_with_the_same_answers(name, tmp_path, no_search):
    rules = GAMES[name]
    solution = staged(rules)
    solution.save(tmp_path / "saved")
    kept = staged(rules, store=tmp_path / "kept")
    assert not list(tmp_path.glob("kept/work.*")) and list(tmp_path.glob("kept/part.*"))
    assert kept.variance("payoff") == pytest.approx(solution.variance("payoff"))
    expected, pickled = answers(solution), pickle.dumps(solution)
    no_search()
    for opened in (kept, *(staged(rules, store=path) for path in tmp_path.iterdir()), pickle.loads(pickled)):
        assert methods_of(opened) == {"STAGES"} and alike(answers(opened), expected)


def test_a_store_of_version_1_opens(tmp_path, no_search):
    shutil.copytree(Path(__file__).parent / "version-1", tmp_path / "store")
    no_search()
    opened = solve(forks, store=tmp_path / "store")
    assert methods_of(opened) == {"STAGES"} and alike(answers(opened), answers(solve(forks)))


class Stop(BaseException):
    pass


def test_a_solve_that_is_stopped_carries_on_without_doing_a_task_again(tmp_path, monkeypatch):
    done, write, rng = [], Store.write, random.Random(5)

    def stopping(self, name, *rest):
        if ".found." in name or name.startswith("part."):
            if rng.random() < 0.1:
                raise Stop
            done.append(name)
        return write(self, name, *rest)

    monkeypatch.setattr(Store, "write", stopping)
    for stops in range(100):  # noqa: B007
        try:
            solution = staged(FOUR, store=tmp_path)
            break
        except Stop:
            pass
    assert stops > 2 and len(done) == len(set(done)) and answers(solution) == answers(solve(FOUR))


def solve_until_killed(path, writes):
    write = os.replace

    def counting(*arguments):
        nonlocal writes
        if (writes := writes - 1) < 0:
            os.kill(os.getpid(), signal.SIGKILL)
        write(*arguments)

    os.replace = counting
    staged(FOUR, store=path)


@pytest.mark.skipif(os.name == "nt", reason="needs fork")
def test_processes_that_share_a_store_and_are_killed_at_random_leave_the_same_answer(tmp_path):
    rng, context = random.Random(1), get_context("fork")
    for _ in range(3):
        pair = [context.Process(target=solve_until_killed, args=(tmp_path, rng.randrange(70))) for _ in range(2)]
        for each in pair:
            each.start()
        for each in pair:
            each.join()
        assert {each.exitcode for each in pair} <= {0, -signal.SIGKILL}
    assert answers(staged(FOUR, store=tmp_path)) == answers(solve(FOUR))


def test_entries_that_are_lost_midway_are_made_again(tmp_path, monkeypatch):
    solve_shard, rng, harmed = tasks.Worker._worked_out, random.Random(2), []

    def harming(self, *arguments):
        self._held.clear()
        if len(harmed) < 3:
            with monkeypatch.context() as patch:  # the harm stands for another process's, so it is not the rules'
                patch.setattr("zermelo.model.reading.watching._watches", [])
                for pattern in ("work.*.keys.*", "part.*"):
                    for path in rng.sample(found := sorted(tmp_path.glob(pattern)), min(2, len(found))):
                        path.write_bytes(path.read_bytes()[:-9])
            harmed.append(True)
        return solve_shard(self, *arguments)

    monkeypatch.setattr(tasks.Worker, "_worked_out", harming)
    assert answers(staged(FOUR, store=tmp_path)) == answers(solve(FOUR))


def test_a_full_disk_is_named_and_loses_nothing(tmp_path, monkeypatch):
    replace_file, left = os.replace, iter(range(30))

    def filling(*arguments):
        if next(left, None) is None:
            raise OSError(28, "No space left on device")
        replace_file(*arguments)

    with monkeypatch.context() as patch, pytest.raises(ZermeloError, match="No space left"):
        patch.setattr(os, "replace", filling)
        staged(FOUR, store=tmp_path)
    assert list(tmp_path.glob("work.*.found.*")) and staged(FOUR, store=tmp_path).value == solve(FOUR).value


@pytest.mark.parametrize("is_large", [False, True])
def test_an_altered_part_is_solved_again(is_large, tmp_path):
    expected = answers(staged(FOUR, store=tmp_path))
    [path] = tmp_path.glob("part.*.0-2-*")
    content = path.read_bytes()
    path.write_bytes(content[:-64] + bytes(each ^ 1 for each in content[-64:]))
    if is_large:
        with pytest.raises(ZermeloError, match=r"is damaged in part.*again to mend it"):
            answers(staged(FOUR, replace(STAGED, checked_store_positions=0), store=tmp_path))
    assert answers(staged(FOUR, store=tmp_path)) == expected and path.read_bytes() == content


class Recorder:
    """An executor that notes the tasks which it is given together."""

    def __init__(self):
        self.waves = [[]]

    def submit(self, function, *arguments):
        self.waves[-1].append(pickle.loads(arguments[1]))

        def result():
            self.waves.append([])
            return function(*arguments)

        return SimpleNamespace(result=result, cancel=lambda: None)

    def together(self, kind):
        return [[task.shard for task in wave] for wave in self.waves if wave and isinstance(wave[0], kind)]


def test_a_layer_is_split_and_stages_that_wait_for_no_other_go_side_by_side(tmp_path):
    split, beside = Recorder(), Recorder()
    assert staged(FOUR, store=tmp_path / "four", executor=split).value == solve(FOUR).value
    assert all(max(map(len, split.together(kind))) >= 4 for kind in (tasks.Explore, tasks.Solve))
    assert staged(forks, store=tmp_path / "forks", executor=beside).value == pytest.approx(solve(forks).value)
    assert len({shard.stage for shard in beside.together(tasks.Solve)[0]}) == 8


def test_a_dask_cluster_that_loses_a_worker(tmp_path):
    distributed = pytest.importorskip("distributed")
    local = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with distributed.LocalCluster(**local) as cluster, cluster.get_client() as client:
        pids = list(client.run(os.getpid).values())

        def kill_one(line):
            if line.startswith("Solving") and len(pids) == 2:
                os.kill(pids.pop(), signal.SIGKILL)

        solution = staged(FOUR, store=tmp_path, executor=client, progress=kill_one)
    assert len(pids) == 1 and answers(solution) == answers(solve(FOUR))


def test_workers_need_a_store_and_a_large_game(tmp_path):
    with pytest.raises(SettingError, match="Give store="):
        solve(games.craps, executor=Recorder())
    with pytest.warns(ZermeloWarning, match="solved in this process, not by the workers: it is small"):
        solve(games.craps, store=tmp_path, executor=Recorder())
