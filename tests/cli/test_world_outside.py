"""Answers survive the programs and the machines that they are handed to."""

import csv
import os
import subprocess
import sys
from fractions import Fraction

import pytest
from command_line import zermelo

from zermelo import game, solve
from zermelo.cli.app import run
from zermelo.cli.workers import Workers
from zermelo.formats.sheets import write_columns
from zermelo.games import craps
from zermelo.support.files import replacing

RULES = """
from zermelo import game
@game
def boards(t, board=2**60):
    move = t.choose(("caf\\xe9", "1-2", "March 3")) if board == 2**60 else None
    return t.again(board + len(move)) if move else t.end(t.roll(3) == board % 4)
"""


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "boards.py").write_text(RULES)
    return path


def test_a_number_of_many_digits_prints():
    value = solve(game(lambda t: t.end(Fraction(1, 10**5000)))).value
    assert (str(value), f"{value}") == ("1/1" + "0" * 5000,) * 2
    assert repr(value).startswith("Fraction(1, 1000")
    assert value == Fraction(1, 10**5000)


def test_json_keeps_whole_numbers_that_javascript_would_round(file):
    assert zermelo("solve --json", file).json["settings"]["board"]["exact"] == str(2**60)
    assert zermelo("solve --json", file, f"board={2**53 - 1}").json["settings"]["board"] == 2**53 - 1


def test_excel_reads_neither_dates_nor_garbled_text(file):
    zermelo("export", file, "--out", out := file.with_suffix(".csv"))
    assert out.read_bytes().isascii()
    (row,) = csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines())
    assert (row["move"], row["value_exact"], Fraction(row["value_exact"])) == (" 1-2", " 1/3", Fraction(1, 3))
    write_columns({"move": ["café", "March 3", "244/495"]}, out)
    assert out.read_bytes().decode() == "\ufeffmove\r\ncafé\r\n March 3\r\n244/495\r\n"


def test_there_may_be_no_standard_error(monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    assert solve(craps, progress=True).win == Fraction(244, 495)
    assert run(["solve", "no-such-game"]) == 2


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no device that is always full")
def test_output_to_a_full_disk():
    with open("/dev/full", "w") as full:
        ran = subprocess.run([sys.executable, "-m", "zermelo", "solve", "craps"], stdout=full, stderr=subprocess.PIPE)
    assert (ran.returncode, ran.stderr) == (1, b"Error: Cannot write the answer: No space left on device.\n")


def test_windows_gets_no_more_workers_than_it_allows(monkeypatch):
    from contextlib import nullcontext

    monkeypatch.setattr("concurrent.futures.ProcessPoolExecutor", lambda count, *_: nullcontext(count))
    monkeypatch.setattr("zermelo.cli.workers.sys", type("sys", (), {"platform": "win32"}))
    with Workers(jobs=100).executor() as count:
        assert count == 61


def test_a_file_is_drafted_in_its_own_folder(tmp_path):
    """On Windows it would keep the permissions of a private temporary one."""
    with replacing(tmp_path / "answer.csv") as draft:
        assert os.path.dirname(draft.name) == str(tmp_path)
    assert os.listdir(tmp_path) == ["answer.csv"]
