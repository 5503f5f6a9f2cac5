"""The manual's table of what each kind of solution takes, from the planner. Run this file to write it again."""

from pathlib import Path

from zermelo.model.features import Feature
from zermelo.solution.plan import KINDS, QUESTIONS

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "features.md"


def table():
    rows = [["", *(kind.name for kind in KINDS)], ["---"] * (1 + len(KINDS))]
    for feature in Feature:
        name = f"`{feature.value}`" if "=" in feature.value and " " not in feature.value else feature.value
        rows.append([name, *("yes" if feature in kind.takes else "" for kind in KINDS)])
    rows += [[f"asking `{each}`", *("" if each in kind.lacks else "yes" for kind in KINDS)] for each in QUESTIONS]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def page():
    """The page with today's table, which is its last part."""
    return PAGE.read_text(encoding="utf-8").partition("\n|")[0] + "\n" + table()


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
