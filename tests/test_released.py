"""A program written against a release keeps working, and only `solution` reads a solution's insides."""

import re
from pathlib import Path

import pytest
from surface import released, surface

import zermelo


def test_all_that_was_released_is_still_there():
    assert sorted(released() - surface()) == []


@pytest.mark.parametrize("name", zermelo.__all__)
def test_each_public_name_can_be_imported(name):
    assert getattr(zermelo, name) is not None


def test_results_are_of_the_types_that_can_be_imported():
    assert isinstance(zermelo.games.nim, zermelo.Impartial)
    assert isinstance(zermelo.pattern(zermelo.games.coins), zermelo.Pattern)
    assert isinstance(zermelo.simulate(zermelo.games.craps, 10, seed=1), zermelo.Simulation)
    assert type(zermelo.solve(2 * zermelo.games.nim)) is zermelo.Solution
    assert zermelo.Solution.__subclasses__() == []


def test_nothing_outside_its_package_reads_a_backend():
    root = Path(zermelo.__file__).parent
    readers = {
        path.relative_to(root).parts[0] for path in root.rglob("*.py") if re.search(r"\._backend\b", path.read_text())
    }
    assert readers == {"solution"}
