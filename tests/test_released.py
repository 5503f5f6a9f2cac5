"""What is public is what the manual shows, a program written against a release keeps working,
and only `solution` reads a solution's insides."""

import inspect
import re
from pathlib import Path

import pytest
from surface import members, released, results, surface

import zermelo
from zermelo import pirates, trust

INDEX = Path(__file__).parents[1] / "docs" / "reference" / "python.md"
MODULES = zermelo, pirates, trust


def test_all_that_was_released_is_still_there():
    assert sorted(released() - surface()) == []


def test_nothing_is_public_that_is_not_pinned():
    assert sorted(surface() - released()) == []


def section_on(kind):
    """The part of the manual to which the index of the Python interface sends the reader for a type."""
    rows = INDEX.read_text(encoding="utf-8").splitlines()
    row = next(row for row in rows if row.startswith("|") and f"`{kind.__name__}`" in row)
    page, _, anchor = re.search(r"\]\((.+?)\)", row)[1].partition("#")
    text = (INDEX.parent / page).read_text(encoding="utf-8")
    sections = {part.split("\n")[0].lower().replace(" ", "-"): part for part in text.split("\n## ")}
    return sections[anchor] if anchor else text


def test_the_manual_shows_each_member_where_it_describes_the_type():
    unshown = []
    for name, thing in results().items():
        public = [kind for kind in type(thing).__mro__ if any(kind.__name__ in each.__all__ for each in MODULES)]
        text = "".join(map(section_on, public or [getattr(zermelo, name)]))  # or else the function that makes it
        unshown += [f"{name}.{member}" for member in members(thing) if not re.search(rf"[`.]{member}\b", text)]
    assert unshown == []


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
    assert {each.__name__ for each in zermelo.Solution.__subclasses__()} <= {"Guarded"}  # for the test of `smallest`


def test_nothing_outside_its_package_reads_a_backend():
    root = Path(zermelo.__file__).parent
    readers = {
        path.relative_to(root).parts[0] for path in root.rglob("*.py") if re.search(r"\._backend\b", path.read_text())
    }
    assert readers == {"solution"}
