"""Sweeps and simulations on threads, processes and a Dask cluster, with games that no worker can import."""

import importlib
import os
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest

from zermelo import RulesError, Unsupported, ZermeloError, game, simulate, solve, sweep
from zermelo.games import pig
from zermelo.support.executors import run_jobs

FILE = '''
import os
from functools import cache

from zermelo import game


@cache
def triangle(n):
    return n and n + triangle(n - 1)


def stumble(mark):
    """End the first worker process that gets here."""
    if mark and not os.path.exists(mark):
        open(mark, "w").close()
        os._exit(1)


@game
def darts(t, *, sides=2, mark=None):
    if sides == 4:
        stumble(mark)
    return t.end(triangle(t.roll(sides)))
'''
SIDES = {"sides": range(1, 9)}
MEANS = [(n + 1) * (n + 2) / 6 for n in range(1, 9)]


@pytest.fixture
def darts(tmp_path):
    """A game from a file in a folder that is on no worker's path."""
    (tmp_path / "my_darts.py").write_text(FILE)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        module = importlib.import_module("my_darts")
    yield module.darts
    del sys.modules["my_darts"]


def check(executor, darts):
    assert sweep(darts, "value", SIDES, executor=executor)["value"] == pytest.approx(MEANS)
    strategies = {1: lambda decision: dict.fromkeys(decision.options, 1)}
    here, there = (
        simulate(pig(goal=8), 750, seed=3, strategies=strategies, executor=each) for each in (None, executor)
    )
    assert (here.win, here.expected("steps")) == (there.win, there.expected("steps"))
    assert sweep(darts, "value", {"sides": [1, 0]}, executor=executor)["rejected"][1].startswith("With sides=0: ")
    with pytest.raises(RulesError, match=r"With sides=0: .*my_darts.py, line 24"):
        sweep(darts, "value", {"sides": [0, -1]}, executor=executor)
    assert list(run_jobs(executor, lambda rules: solve(rules, compile=True).value, [darts])) == [2]


def test_threads(darts):
    with ThreadPoolExecutor(3) as threads:
        check(threads, darts)


def test_spawned_processes_and_the_loss_of_one(darts, tmp_path):
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        check(pool, darts)
        with pytest.raises(ZermeloError, match="worker died"):
            sweep(darts(mark=str(tmp_path / "died")), "value", SIDES, executor=pool)


def test_a_dask_cluster_carries_on_without_a_lost_worker(darts, tmp_path):
    from command_line import zermelo

    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None, "local_directory": tmp_path}
    local["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        cluster.get_client() as client,
    ):
        check(client, darts)
        table = sweep(darts(mark=str(tmp_path / "died")), "value", SIDES, executor=client)
        assert (tmp_path / "died").exists() and table["value"] == pytest.approx(MEANS)
        ran = zermelo(
            "sweep", tmp_path / "my_darts.py", "sides=1..8", "--json", "--scheduler", cluster.scheduler_address
        )
        assert [row["value"]["float"] for row in ran.json["rows"]] == pytest.approx(MEANS)
        cluster.scheduler.allowed_failures = 0
        with pytest.raises(ZermeloError, match="killed each Dask worker"):
            list(run_jobs(client, os._exit, [1]))


def test_a_game_typed_at_the_prompt():
    program = FILE + (
        "from concurrent.futures import ProcessPoolExecutor\n"
        "from multiprocessing import get_context\n"
        "from zermelo import sweep\n"
        "with ProcessPoolExecutor(1, get_context('spawn')) as pool:\n"
        "    print(*sweep(darts, 'value', {'sides': [1, 2]}, compile=True, executor=pool)['value'])\n"
    )
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert ran.stdout == "1 2\n", ran.stderr


def test_a_game_that_cannot_be_sent():
    lock = threading.Lock()

    @game
    def locked(t):
        with lock:
            return t.win()

    with ThreadPoolExecutor(1) as threads, pytest.raises(Unsupported, match="cannot be sent"):
        simulate(locked, 1, executor=threads)
