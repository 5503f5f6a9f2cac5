"""Small HTML tables for a notebook. All text in them is escaped."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from html import escape
from typing import Any

from zermelo.algebra.number_text import is_formula, number_text
from zermelo.rules.text import value_text

MOST_ROWS = 40
_LONGEST_CELL = 400

# These classes keep a notebook's MathJax from reading a user's dollar signs.
_OPENING = '<table class="tex2jax_ignore mathjax_ignore">'


def html_table(columns: Mapping[str, Sequence[Any]], *, caption: str = "", note: str = "") -> str:
    """A dict of columns, with the middle of a long one left out. A sweep's settings are shown as they are typed."""
    count = min(map(len, columns.values()), default=0)
    settings, marks = getattr(columns, "_settings", ()), getattr(columns, "_marks", None)

    def row(at: int) -> str:
        cells = {name: value_text(each[at]) if name in settings else each[at] for name, each in columns.items()}
        return _row(["" if marks and cell is None else cell for cell in cells.values()])

    if count <= MOST_ROWS:
        body = [row(at) for at in range(count)]
    else:
        half = MOST_ROWS // 2
        gap = _across(f"{count - MOST_ROWS:,} more rows", len(columns))
        body = [*map(row, range(half)), gap, *map(row, range(count - half, count))]
    return _table(caption, f"<thead>{_row(list(columns), 'th')}</thead>", body, note, len(columns))


def html_facts(facts: Mapping[str, Any], *, caption: str = "", note: str = "") -> str:
    """A label and a value on each row."""
    body = [f"<tr>{_cell(label, 'th')}{_cell(value, 'td')}</tr>" for label, value in facts.items()]
    return _table(caption, "", body, note, 2)


def html_lines(text: str) -> str:
    """Text with its lines kept."""
    return f'<pre class="tex2jax_ignore mathjax_ignore" style="white-space: pre-wrap">{escape(text)}</pre>'


def _table(caption: str, head: str, body: list[str], note: str, width: int) -> str:
    title = f'<caption style="caption-side: top; text-align: left">{escape(caption)}</caption>' if caption else ""
    foot = f"<tfoot>{_across(note, width)}</tfoot>" if note else ""
    return f"{_OPENING}{title}{head}<tbody>{''.join(body)}</tbody>{foot}</table>"


def _row(cells: Sequence[Any], tag: str = "td") -> str:
    return f"<tr>{''.join(_cell(cell, tag) for cell in cells)}</tr>"


def _across(text: str, width: int) -> str:
    return f'<tr><td colspan="{width}" style="text-align: left"><i>{escape(text)}</i></td></tr>'


def _cell(value: Any, tag: str) -> str:
    text = _text(value)
    shown = text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "..."
    return f'<{tag} style="text-align: left">{escape(shown)}</{tag}>'


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if type(value) is tuple:
        return f"({', '.join(map(_text, value))})"
    return number_text(value) if isinstance(value, Fraction | float) or is_formula(value) else value_text(value)
