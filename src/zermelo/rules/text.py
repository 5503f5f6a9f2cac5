"""Moves, outcomes, settings and positions as text."""

from enum import Enum
from fractions import Fraction
from itertools import groupby, zip_longest
from typing import Any

from zermelo.algebra.conjecture import Conjecture
from zermelo.algebra.number_text import decimal_text, short_text
from zermelo.algebra.numbers import holds_symbol, meant_by

_PICTURE_WIDTH = 78


def value_text(value: Any) -> str:
    """A move, an outcome or a setting, as one could type it: `hold`, `0.7`, `1/3`, `(2, 1)`."""
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, str):
        return value if value.isprintable() and value.strip() == value and value else repr(value)
    if isinstance(value, Conjecture):
        return str(value)
    if isinstance(value, float):
        meant = meant_by(value) if abs(value) < float("inf") and len(repr(value)) > 12 else None
        return repr(value) if meant is None else value_text(meant)
    if isinstance(value, Fraction):
        return decimal_text(value) if 10**4 % value.denominator == 0 and abs(value) < 10**5 else short_text(value)
    if type(value) is tuple or isinstance(value, list):
        return f"({', '.join(map(value_text, value))})"
    if isinstance(value, set | frozenset):
        return f"{{{', '.join(sorted(map(value_text, value)))}}}"
    return short_text(value) if type(value) is int else str(value)


def settings_text(settings: dict[str, Any]) -> str:
    """Settings as text, as in `goal=100, p=0.7`. A symbol with its setting's name is `p=?`."""
    texts = {name: value_text(value) for name, value in settings.items()}
    return ", ".join(
        f"{name}={'?' if text == name and holds_symbol(settings[name]) else text}" for name, text in texts.items()
    )


def counted(count: int, noun: str) -> str:
    """A count with its noun, as in `1 position` or `1,024 positions`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def added_up(texts: list[str]) -> str:
    """Texts joined by plus signs, with long runs counted and a long list cut short."""
    terms: list[str] = []
    for text, run in groupby(texts):
        count = len(list(run))
        terms += [text] * count if count < 3 else [f"{count} * ({text})"]
    terms = terms if len(terms) <= 8 else [*terms[:6], "...", terms[-1]]
    return " + ".join(terms) or "nothing left"


def side_by_side(pictures: list[str]) -> str:
    """Pictures in rows that fit a terminal."""
    rows: list[list[list[str]]] = []
    used = _PICTURE_WIDTH
    for picture in pictures:
        lines = picture.splitlines() or [""]
        width = max(map(len, lines))
        if used + width > _PICTURE_WIDTH or not rows:
            rows.append([])
            used = 0
        rows[-1].append([line.ljust(width) for line in lines])
        used += width + 3
    blocks = [
        "\n".join(
            "   ".join(cell or " " * len(lines[0]) for cell, lines in zip(cells, row, strict=True)).rstrip()
            for cells in zip_longest(*row)
        )
        for row in rows
    ]
    return ("\n\n" if any("\n" in block for block in blocks) else "\n").join(blocks) or "nothing left"
