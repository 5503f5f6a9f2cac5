"""Tables as CSV or JSON, a row at a time."""

import csv
import json
import math
import re
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from numbers import Integral
from shutil import copyfileobj
from typing import IO, Any

from zermelo.algebra.conjecture import Conjecture
from zermelo.algebra.number_text import decimal_text, exact_text
from zermelo.display.text.json import jsonable, number_json
from zermelo.rules.text import value_text
from zermelo.support.files import TABLES, PathLike, output_path, writing

Row = Mapping[str, Any]

# With the full-width forms, which some spreadsheets read alike.
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")
_MONTH = r"(?:0?[1-9]|1[0-2]|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)"
_DAY_OR_YEAR = r"(?:\d\d?|(?:19|[2-9]\d)\d\d)"
_DATE = re.compile(
    rf"(?:{_DAY_OR_YEAR}[-/ ])?{_MONTH}[-/ ]{_DAY_OR_YEAR}(?:[-/ ]{_DAY_OR_YEAR})?"
    rf"|{_DAY_OR_YEAR}[-/ ]{_MONTH}|\d+:\d\d?",
    re.IGNORECASE,
)


def write_columns(columns: Mapping[str, Sequence[Any]], path: PathLike) -> None:
    """Write a dict of columns. Those that a sweep was asked for hold answers."""
    rows = (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))
    exact = [name for name, cells in columns.items() if any(isinstance(cell, Fraction) for cell in cells)]
    write_rows(list(columns), rows, path, exact=exact, answers=getattr(columns, "_asked", ()))


def write_rows(
    names: Sequence[str],
    rows: Iterable[Row],
    path: PathLike,
    *,
    exact: Collection[str] = (),
    answers: Collection[str] = (),
) -> int:
    """Write rows as they come, and return how many there were.

    In CSV each column in `exact` is a decimal and is followed by its fraction. In JSON each float in `answers` is
    marked as bounded.
    """
    path = output_path(path, TABLES)
    with writing(path) as file:
        if path.suffix.lower() != ".csv":
            return _write_json(file, names, rows, answers)
        count = _write_csv(file, names, rows, exact)
    _mark_for_excel(path)
    return count


def _mark_for_excel(path: PathLike) -> None:
    """Excel takes a file for UTF-8 only after a byte-order mark, which other readers are spared where all is ASCII."""
    with open(path, "rb") as plain:
        if all(line.isascii() for line in plain):
            return
    with writing(path, binary=True) as marked, open(path, "rb") as plain:
        marked.write(BOM_UTF8)
        copyfileobj(plain, marked)


def _write_csv(file: IO[str], names: Sequence[str], rows: Iterable[Row], exact: Collection[str]) -> int:
    writer = csv.writer(file)
    header = []
    for name in names:
        header += [name, _unused(f"{name}_exact", names)] if name in exact else [name]
    writer.writerow(map(_as_text, header))
    count = 0
    for row in rows:
        cells = []
        for name in names:
            cell = row[name]
            cells.append(_csv_cell(cell, name in exact))
            if name in exact:
                cells.append(_no_date(exact_text(cell)) if isinstance(cell, Fraction | int) else "")
        writer.writerow(cells)
        count += 1
    return count


def _write_json(file: IO[str], names: Sequence[str], rows: Iterable[Row], answers: Collection[str]) -> int:
    count = 0
    file.write("[")
    for row in rows:
        cells = {name: _answer_json(row[name]) if name in answers else jsonable(row[name]) for name in names}
        file.write(("," if count else "") + "\n  " + json.dumps(cells, allow_nan=False))
        count += 1
    file.write("\n]\n")
    return count


def _answer_json(cell: Any) -> Any:
    if isinstance(cell, tuple):
        return [_answer_json(each) for each in cell]
    return number_json(cell) if isinstance(cell, float) else jsonable(cell)


def _csv_cell(cell: Any, as_decimal: bool) -> str:
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return str(cell)
    if isinstance(cell, Integral) or (isinstance(cell, Fraction) and cell.denominator == 1):
        return exact_text(cell)
    if isinstance(cell, Conjecture):
        return _as_text(str(cell))
    if isinstance(cell, float):
        return repr(float(cell)) if math.isfinite(cell) else _as_text(str(cell))
    if isinstance(cell, Fraction) and as_decimal:
        near = number_json(cell)["float"]
        return repr(near) if near else decimal_text(cell, 17)
    return _as_text(cell if isinstance(cell, str) else _in_full(cell))


def _in_full(cell: Any) -> str:
    if type(cell) is tuple or isinstance(cell, list):
        return f"({', '.join(map(_in_full, cell))})"
    return exact_text(cell) if type(cell) in (int, Fraction) else value_text(cell)


def _as_text(text: str) -> str:
    """A leading apostrophe tells a spreadsheet that a cell is text."""
    return (
        "'" + text
        if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r", "\n"))
        else _no_date(text)
    )


def _no_date(text: str) -> str:
    """A spreadsheet reads 1/3 as a date, but not after a space, which `Fraction` and `float` pass over."""
    return " " + text if _DATE.fullmatch(text) else text


def _unused(name: str, taken: Collection[str]) -> str:
    return _unused(name + "_", taken) if name in taken else name
