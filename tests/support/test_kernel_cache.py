"""A cache of kernels never loads old code, and any fault in it only costs time."""

import io
import sys

import numpy as np
import pytest
from numba.core.compiler import CompileResult

from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine import runtime, search
from zermelo.support import kernel_cache
from zermelo.support.kernel_cache import CachedCode
from zermelo.support.numba_cache import jitted

STEP = 1


def stepped(values):
    return values[0] + STEP


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    return tmp_path / "zermelo"


def run():
    """The kernel's result, and whether it came from the cache."""
    compiled = jitted(stepped, ())
    return compiled(np.ones(1)), bool(compiled.stats.cache_hits)


def test_a_kernel_is_kept_until_a_constant_changes(folder, monkeypatch):
    assert [run(), run()] == [(2, False), (2, True)]
    monkeypatch.setitem(globals(), "STEP", 5)
    assert run() == (6, False)


@pytest.mark.parametrize("kept", [0, 20, -1])
def test_a_file_that_is_cut_short_is_made_again(folder, kept):
    run()
    (path,) = folder.iterdir()
    path.write_bytes(path.read_bytes()[:kept])
    assert [run(), run()] == [(2, False), (2, True)]


def test_folders_that_cannot_be_written_are_passed_over(tmp_path, monkeypatch):
    """A file in a folder's place stops even the superuser."""
    (source := tmp_path / "kernel.py").write_text("def kernel(values):\n    return values[0]")
    exec(compile(source.read_text(), source, "exec"), namespace := {"__name__": __name__})
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    (tmp_path / "__pycache__").touch()
    for home, is_kept in ((source, False), (tmp_path / "home", True)):
        monkeypatch.setenv("XDG_CACHE_HOME", str(home))
        first, second = (jitted(namespace["kernel"], ()) for _ in range(2))
        assert (first(np.ones(1)), second(np.ones(1)), bool(second.stats.cache_hits)) == (1, 1, is_kept)


def test_numba_may_change_its_private_parts(folder, monkeypatch):
    run()
    monkeypatch.delattr(CompileResult, "_rebuild")
    monkeypatch.delattr(CompileResult, "_reduce")
    assert run() == (2, False)


@pytest.mark.parametrize(("module", "name"), [(runtime, "TRAP"), (at, "LOG"), (search, "WAYS_BEFORE_ESTIMATE")])
def test_the_explorers_kernels_depend_on_their_constants(module, name, monkeypatch):
    before = CachedCode((search.command, runtime.service), ()).paths
    assert CachedCode((search.command, runtime.service), ()).paths == before
    monkeypatch.setattr(module, name, getattr(module, name) + 1)
    assert not set(CachedCode((search.command, runtime.service), ()).paths) & set(before)


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(("stream", "lines"), [(Terminal(), 1), (io.StringIO(), 0), (None, 0)])
def test_the_wait_is_explained_once_on_a_terminal(folder, stream, lines, monkeypatch):
    kernel_cache._explain_the_wait.cache_clear()
    monkeypatch.setattr(sys, "stderr", stream)
    assert [CachedCode([stepped], each).read() for each in range(2)] == [None, None]
    assert (stream.getvalue() if stream else "").count("compiling") == lines
