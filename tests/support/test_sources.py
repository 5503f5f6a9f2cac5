"""Rules compile wherever their text can be found."""

import ast
import asyncio
import linecache
import subprocess
import sys

import pytest

from zermelo import solve

CELL = "from zermelo import game\n@game\ndef rules(t):\n    return t.end(t.roll(3))\n"


@pytest.mark.parametrize("flags", [["-uc", ""], ["-X", "faulthandler", "-Bc"]])
def test_a_program_after_several_flags(flags):
    program = CELL + "from zermelo import solve\nprint(solve(rules, compile=True).value)"
    ran = subprocess.run([sys.executable, *flags[:-1], flags[-1] + program], capture_output=True, text=True)
    assert ran.stdout == "2\n", ran.stderr


def test_a_cell_with_await(monkeypatch):
    text, namespace = "import asyncio\nawait asyncio.sleep(0)\n" + CELL, {}
    monkeypatch.setitem(linecache.cache, "<cell>", (len(text), None, text.splitlines(True), "<cell>"))
    asyncio.run(eval(compile(text, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), namespace))
    assert solve(namespace["rules"], compile=True).value == 2


def test_a_timed_cell_as_ipython_runs_it(monkeypatch):
    cells = [f"get_ipython().run_cell_magic('time', '', {text!r})" for text in ("\n" + CELL, CELL.replace("3", "5"))]
    monkeypatch.setattr(sys.modules["__main__"], "_ih", cells, raising=False)
    exec(compile(CELL, "<timed exec>", "exec"), namespace := {})
    assert solve(namespace["rules"], compile=True).value == 2
