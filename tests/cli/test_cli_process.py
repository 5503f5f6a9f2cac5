"""The command as a process: what it loads, Ctrl-C, and a reader that goes away."""

import os
import signal
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "zermelo"]
HEAVY = {"numba", "llvmlite", "sympy", "scipy", "matplotlib", "jinja2", "rich"}

needs_signals = pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")


def packages_loaded_by(*words):
    ran = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], *words], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in ran.stderr.splitlines()}


def test_help_loads_no_solver():
    assert {"typer"} == packages_loaded_by("--help") & {"typer", "numpy", "flint", *HEAVY}


@pytest.mark.parametrize("game", ["craps", "beer-pong", "coins"])
def test_a_small_exact_game_loads_nothing_heavy(game):
    assert {"flint"} >= packages_loaded_by("solve", game) & {"flint", *HEAVY}


def interrupted(tmp_path, rules):
    """The status and standard error of a solve that gets Ctrl-C once its file says "ready"."""
    (tmp_path / "slow.py").write_text(rules)
    with subprocess.Popen(
        [*COMMAND, "solve", tmp_path / "slow.py"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stderr.readline() == "ready\n"
            process.send_signal(signal.SIGINT)
            return process.wait(60), process.stderr.read()
        finally:
            process.kill()


@needs_signals
def test_ctrl_c_stops_code_that_never_returns_to_python(tmp_path):
    stuck = "import itertools\nsum(map(bool, itertools.chain(map(print, ['ready']), itertools.repeat(1))))"
    assert interrupted(tmp_path, stuck) == (-signal.SIGINT, "")


@needs_signals
def test_ctrl_c_lets_work_that_asks_for_it_clean_up(tmp_path):
    tidy = (
        "from zermelo.cli.interrupts import tidy_interrupt\n"
        "with tidy_interrupt():\n"
        "    try:\n"
        "        print('ready')\n"
        "        while True: pass\n"
        "    finally:\n"
        "        print('tidied')\n"
    )
    assert interrupted(tmp_path, tidy) == (130, "tidied\n")


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    ran = subprocess.run([*COMMAND, "solve", "craps"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ran.returncode, ran.stderr) == (1, b"")
