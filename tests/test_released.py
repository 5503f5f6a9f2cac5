"""What is public is what the manual shows, a program written against a release keeps working,
and only `solution` reads a solution's insides."""

import inspect
import re
from pathlib import Path

import pytest
from surface import released, results, surface

import zermelo
from zermelo import pirates, trust

INDEX = Path(__file__).parents[1] / "docs" / "reference" / "python.md"
MODULES = zermelo, pirates, trust


def test_all_that_was_released_is_still_there():
    assert sorted(released() - surface()) == []


def test_nothing_is_public_that_is_not_pinned():
    assert sorted(surface() - released()) == []


def test_each_public_type_has_its_members_pinned():
    offered = [getattr(module, name) for module in MODULES for name in module.__all__]
    types = {each for each in offered if inspect.isclass(each) and not issubclass(each, Exception)}
    assert types - {type(thing) for thing in results().values()} == set()


def test_the_manual_shows_each_argument():
    pages = [page for page in INDEX.parents[1].rglob("*.md") if page.name != "architecture.md"]
    code = re.findall(r"```.*?```|`[^`]+`", "".join(page.read_text(encoding="utf-8") for page in pages), re.DOTALL)
    words = {"self", *re.findall(r"\w+", " ".join(code))}
    by_name = [re.search(r"\((\w+).*: (positional or )?keyword", line) for line in sorted(surface())]
    assert [found.string for found in by_name if found and found[1] not in words] == []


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
