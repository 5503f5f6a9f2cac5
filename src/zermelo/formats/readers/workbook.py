"""A table of payoffs in an Excel workbook. A line in a message is a row of the sheet."""

import warnings
from collections.abc import Iterator
from fractions import Fraction
from io import BytesIO
from zipfile import ZipFile

from zermelo.algebra.numbers import meant_by
from zermelo.errors import TooLarge, ZermeloError
from zermelo.formats.readers.cells import Cell, readings
from zermelo.formats.readers.layout import Row, table_game
from zermelo.formats.readers.nfg import TOO_MANY_CELLS
from zermelo.formats.readers.source import MOST_BYTES, Source, quoted
from zermelo.rules.game import Game
from zermelo.rules.lotteries import MAX_WAYS


def read_workbook(source: Source) -> Game:
    """The game of an .xlsx file, in which just one sheet may hold numbers."""
    try:
        sheets = _sheets(source)
        tables = [name for name, rows in sheets.items() if any(readings(c.text) for row in rows for c in row.values())]
        if len(tables) > 1:
            raise source.fault(
                1,
                f"The sheets {', '.join(map(quoted, tables))} all hold numbers. Save the game's sheet in a file of its "
                "own, with both players' payoffs in one cell, as (3, 1), if they differ by more than the sign.",
            )
        return table_game(source, sheets[tables[0]] if tables else [], "\t")
    finally:
        readings.cache_clear()


def _sheets(source: Source) -> dict[str, list[Row]]:
    """The rows of each sheet. A formula stands for the result that was saved with it."""
    try:
        if sum(each.file_size for each in ZipFile(BytesIO(source.data)).infolist()) > MOST_BYTES:
            raise TooLarge(f"{source.path} unpacks to more than {MOST_BYTES // 10**6} MB, the most that is read.")
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which are not needed
            results = {(sheet, cell.row, cell.column): cell for sheet, cell in _cells(source, results=True)}
            written = list(_cells(source, results=False))
    except (ZermeloError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise source.fault(1, f"This is not a whole .xlsx workbook ({error}). Save it again as one.") from None
    sheets: dict[str, dict[int, Row]] = {}
    for sheet, cell in written:
        if (result := results.get((sheet, cell.row, cell.column))) is None:
            raise source.fault(
                cell.line,
                f"Cell {cell.name} of sheet {quoted(sheet)} holds a formula with no saved result. Open the file in a "
                "spreadsheet program and save it, or write the number there.",
            )
        sheets.setdefault(sheet, {}).setdefault(cell.row, {})[cell.column] = result
    return {sheet: list(rows.values()) for sheet, rows in sheets.items()}


def _cells(source: Source, results: bool) -> Iterator[tuple[str, Cell]]:
    """Each cell that holds anything, with its sheet's name: with the `results` of formulas, or their text."""
    from openpyxl import load_workbook

    count = 0
    for sheet in load_workbook(BytesIO(source.data), read_only=True, data_only=results).worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly, and rows would be cut off
        for row, values in enumerate(sheet.iter_rows(values_only=True)):
            if (count := count + len(values)) > 4 * MAX_WAYS:
                raise source.fault(row + 1, TOO_MANY_CELLS, TooLarge)
            for column, value in enumerate(values):
                if value is not None and (text := _text(value)):
                    yield sheet.title, Cell(row + 1, row, column, text)


def _text(value: object) -> str:
    """A number is written as a fraction, which has neither a comma nor a point to be in doubt about."""
    return str(meant_by(value) or Fraction(repr(value))) if isinstance(value, float) else str(value).strip()
