"""Settings for every test."""

import gc

import pytest
from hypothesis import settings

from zermelo.explore import limits
from zermelo.support import progress

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """No catalogue game, and no example in the docs, draws a note."""
    for item in items:
        if item.path.parent.name in ("docs", "games") or item.path.stem in ("test_slips", "test_reading_numbers"):
            item.add_marker(pytest.mark.filterwarnings("error::zermelo.ZermeloWarning"))


def pytest_collection_finish():
    """Keep the collector from walking over all the tests and libraries, and have it run less often."""
    gc.freeze()
    gc.set_threshold(100_000)


@pytest.fixture(autouse=True)
def _small_machine(monkeypatch):
    """A game that runs away is refused as on a machine of 3 GB, and not once it has filled half of this one."""
    monkeypatch.setattr(limits, "cgroup_caps", lambda _: [3 << 30])


@pytest.fixture(autouse=True)
def _patience(monkeypatch):
    """What a command prints does not depend on how busy the machine is."""
    monkeypatch.setattr(progress, "LONG_WAIT_SECONDS", float("inf"))
