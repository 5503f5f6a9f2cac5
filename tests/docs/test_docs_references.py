"""The reference pages list what the code has: no more and no less."""

import inspect
import re
import tomllib
from pathlib import Path

import features_table
import pytest
from typer.main import get_command

import zermelo
from zermelo.cli.app import build
from zermelo.cli.loading import catalogue
from zermelo.rules.text import settings_text

ROOT = Path(__file__).parents[2]
COMMANDS = get_command(build()).commands


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def section(title):
    return page("docs/reference/commands.md").split(f"\n## {title}\n")[1].split("\n## ")[0]


def options_in(text):
    return set(re.findall(r"`(--[a-z-]+)", text))


def options_of(command):
    own = {name for each in command.params for name in (*each.opts, *each.secondary_opts) if name.startswith("--")}
    return own.union(*map(options_of, getattr(command, "commands", {}).values()))


def test_each_command_has_a_section():
    assert set(re.findall(r"^## `(.+)`$", page("docs/reference/commands.md"), re.MULTILINE)) == set(COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_section_lists_its_options(name):
    listed, solving = options_in(section(f"`{name}`")), section("Options for solving")
    if f"`{name}`" in solving.split("take these")[0]:
        listed |= options_in(solving)
    if f"`{name}`" in section("Keeping a solution"):
        listed |= {"--store", "--scheduler"}
    if "--plot" in listed:
        listed |= options_in(section("Pictures"))
    if any(each.name == "words" for each in COMMANDS[name].params):
        listed |= options_in(section("Naming a game"))
    assert listed == options_of(COMMANDS[name])


def test_the_catalogue_lists_each_game_with_its_settings_and_source():
    text = page("docs/start/catalogue.md")
    rows = re.findall(r"^\| `(.+?)` \| .+ \| `?(.+?)`? \| `?(.+?)`? \| .+ \|$", text, re.MULTILINE)
    assert sorted(rows) == [
        (name, ", ".join(game.fields) or "none", settings_text(game.parameters) or "none")
        for name, game in sorted(catalogue().items())
    ]


def first_cells(text):
    """The names in the first column of a text's tables."""
    cells = re.findall(r"^\| (`.+?) \|", text, re.MULTILINE)
    return sorted(name for cell in cells for name in re.findall(r"`([\w.]+)`", cell))


def python_index(title):
    return page("docs/reference/python.md").split(f"# {title}\n")[1].split("\n## ")[0]


def test_the_python_index_lists_each_public_name_with_a_link():
    text = python_index("The Python interface")
    assert first_cells(text) == sorted(zermelo.__all__)
    assert [row for row in text.splitlines() if row.startswith("| `") and "](" not in row] == []


def test_the_python_index_lists_each_public_module_with_its_names():
    rows = dict(re.findall(r"^\| `zermelo\.(\w+)` \| (.+) \|$", python_index("Modules"), re.MULTILINE))
    public = re.search(r"with the modules (.+), are public", zermelo.__doc__)[1]
    assert set(rows) == set(re.findall(r"`(\w+)`", public))
    del rows["games"]  # the catalogue lists these
    for name, row in rows.items():
        assert sorted(re.findall(r"`(\w+)`", row)) == sorted(getattr(zermelo, name).__all__)


def test_each_optional_extra_has_a_row():
    extras = tomllib.loads(page("pyproject.toml"))["project"]["optional-dependencies"]
    assert first_cells(python_index("Optional extras")) == sorted(extras)


def test_each_argument_of_solve_has_a_row():
    table = page("docs/reference/answers.md").split("\n## `Solution`")[0]
    assert first_cells(table) == sorted(set(inspect.signature(zermelo.solve).parameters) - {"game"})


def test_the_index_leads_to_every_page():
    pages = {each.relative_to(ROOT / "docs").as_posix() for each in (ROOT / "docs").rglob("*.md")} - {"README.md"}
    assert sorted(each for each in pages if f"({each})" not in page("docs/README.md")) == []
    assert "(docs/README.md)" in page("README.md")


def test_the_table_of_features_is_the_planners():
    assert page("docs/reference/features.md") == features_table.page(), "run tests/helpers/features_table.py"
