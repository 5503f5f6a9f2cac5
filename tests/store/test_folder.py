"""A store's files are whole or absent, whatever happens to the writer or to the folder."""

import hashlib
import json
import os
import pickle
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from zermelo import SettingError, ZermeloError
from zermelo.store.folder import Store

PIG = {"rules": "#1", "setting goal": "100"}
WRITER = """
import itertools, sys, numpy as np
from zermelo.store.folder import Store
store = Store.open(sys.argv[1], {"rules": "#1", "setting goal": "100"})
for n in itertools.count():
    store.write("a", n, {"x": np.full(100_000, n)})
    if not n:
        print(flush=True)
"""


def contents(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir()}


@pytest.mark.parametrize("size", [3, 100_000])
def test_an_entry_comes_back_aligned_and_read_only(tmp_path, size):
    arrays = {"odd": np.arange(size, dtype=np.int8), "table": np.eye(3)[:, :2], "none": np.zeros((0, 2), bool)}
    arrays["swapped"] = np.arange(3, dtype=">i4")
    store = Store.open(tmp_path / "new" / "pig", PIG)
    checksum = store.write("stage-1", {"é": [1, None]}, arrays)
    entry = pickle.loads(pickle.dumps(store)).read("stage-1")
    assert (entry.facts, entry.checksum) == ({"é": [1, None]}, checksum)
    for name, array in entry.arrays.items():
        assert np.array_equal(array, arrays[name]) and array.shape == arrays[name].shape
        assert not array.flags.writeable and not (array.size and array.ctypes.data % 64)
    store.read("stage-1", writable=True).arrays["odd"][0] = 7
    assert store.read("stage-1").arrays["odd"][0] == 0
    store.write("graph", None, {})
    assert (store.names(), store.names("stage")) == (["graph", "stage-1"], ["stage-1"])
    store.remove("stage-1")
    assert store.read("stage-1") is None


def test_the_documented_layout_is_enough_to_read_an_entry(tmp_path):
    Store.open(tmp_path, PIG).write("a", "hello", {"x": np.arange(3.0), "y": np.array([5, 6], np.int16)})
    manifest, data = json.loads((tmp_path / "zermelo.json").read_text()), (tmp_path / "a.entry").read_bytes()
    assert manifest["checksum"] == hashlib.sha256(b'{"rules":"#1","setting goal":"100"}').hexdigest()
    assert data[:40] == b"ZERMELO1" + hashlib.sha256(f"{manifest['checksum']}\na\n".encode() + data[40:]).digest()
    end = 48 + int.from_bytes(data[40:48], "little")
    assert json.loads(data[48:end])["arrays"]["y"] == {"type": "<i2", "shape": [2], "offset": 64}
    assert data[end + 64 : end + 68] == b"\5\0\6\0"


def test_an_entry_that_is_cut_altered_or_moved_is_absent(tmp_path):
    store, other = Store.open(tmp_path / "a", PIG), Store.open(tmp_path / "b", {"rules": "#2"})
    store.write("a", 1, {"x": np.arange(9)})
    file = store.path / "a.entry"
    whole = file.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :], whole + b"\0"):
            file.write_bytes(damaged)
            assert store.read("a") is None
    (store.path / "b.entry").write_bytes(whole)
    (other.path / "a.entry").write_bytes(whole)
    assert store.read("b") is None and other.read("a") is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"version": 1', '"version": 2'), "version 2"),
        (lambda text: text.replace('"100"', '"50"'), "damaged"),
        (lambda text: text[:40], "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: "", "damaged"),
    ],
)
def test_a_manifest_that_is_newer_or_damaged_is_refused(tmp_path, change, message):
    Store.open(tmp_path, PIG).write("a", 1, {})
    manifest = tmp_path / "zermelo.json"
    manifest.write_text(change(manifest.read_text()))
    before = contents(tmp_path)
    with pytest.raises(SettingError, match=message):
        Store.open(tmp_path, PIG)
    assert contents(tmp_path) == before


def test_what_is_not_a_store_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for path, message in [(tmp_path, "notes.txt"), (tmp_path / "notes.txt", "is a file"), ("", "path"), (True, "path")]:
        with pytest.raises(SettingError, match=message):
            Store.open(path, PIG)
    assert contents(tmp_path) == {"notes.txt": b"mine"}


def test_of_games_that_race_for_a_folder_one_gets_it(tmp_path):
    def claim(folder, goal):
        try:
            return Store.open(folder, PIG | {"setting goal": str(goal)}).write("a", goal, {})
        except SettingError as refusal:
            assert f"there, {goal} here)" in str(refusal)

    with ThreadPoolExecutor(4) as pool:
        for turn in range(20):
            assert sum(map(bool, pool.map(claim, [tmp_path / str(turn)] * 4, range(4)))) == 1


def test_two_writers_that_are_killed_at_random_leave_a_whole_entry(tmp_path):
    store, chance = Store.open(tmp_path, PIG, create=False), random.Random(1)
    for _ in range(3):
        writers = [subprocess.Popen([sys.executable, "-c", WRITER, tmp_path], stdout=subprocess.PIPE) for _ in "ab"]
        try:
            assert all(writer.stdout.readline() for writer in writers)
            for writer in writers:
                time.sleep(chance.random() / 20)
                assert writer.poll() is None
                writer.kill()
                entry = store.read("a")
                assert (entry.arrays["x"] == entry.facts).all()
        finally:
            for writer in writers:
                writer.kill()
                writer.communicate()
    assert Store.open(tmp_path, PIG).names() == ["a"]


def test_only_old_drafts_are_cleared(tmp_path):
    old, new = tmp_path / f".zermelo-{'0' * 16}", tmp_path / f".zermelo-{'1' * 16}"
    old.touch(), new.touch()
    Store.open(tmp_path, PIG)
    (notes := tmp_path / "notes.txt").touch()
    os.utime(old, (0, 0)), os.utime(notes, (0, 0))
    Store.open(tmp_path, PIG)
    assert set(contents(tmp_path)) == {new.name, "notes.txt", "zermelo.json"}


def test_a_full_disk_is_named_and_leaves_the_old_entry(tmp_path):
    resource = pytest.importorskip("resource")
    store = Store.open(tmp_path / "a", PIG)
    store.write("a", "old", {})
    before, limits = contents(store.path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50, limits[1]))
    try:
        with pytest.raises(ZermeloError, match="Cannot write"):
            store.write("a", "new", {"x": np.arange(10_000)})
        with pytest.raises(ZermeloError, match="Cannot write"):
            Store.open(tmp_path / "b", PIG)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(store.path) == before and not contents(tmp_path / "b")
