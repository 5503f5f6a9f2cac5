"""A table of payoffs as a spreadsheet saves it in text: find the separator, and cut the text into cells."""

import csv
import re
from collections.abc import Iterator
from io import StringIO
from itertools import islice

from zermelo.errors import RulesError, TooLarge
from zermelo.formats.readers.cells import Cell, readings
from zermelo.formats.readers.layout import Row, table_game
from zermelo.formats.readers.nfg import TOO_MANY_CELLS
from zermelo.formats.readers.source import Source
from zermelo.rules.game import Game
from zermelo.rules.lotteries import MAX_WAYS

_SEPARATORS = "\t;,"
_SAMPLED_ROWS = 50
_STATED_SEPARATOR = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)


def read_sheet(source: Source) -> Game:
    """The game of a .csv, .tsv or .txt file."""
    try:
        stated = _STATED_SEPARATOR.match(source.text)
        separator = stated[1] if stated and stated[1] in _SEPARATORS + "|" else _separator(source)
        return table_game(source, list(_rows(source, separator))[bool(stated) :], separator)
    finally:
        readings.cache_clear()


def _separator(source: Source) -> str:
    """The separator that gives the most rows of payoffs. A comma comes last, as it has other uses."""

    def fit(separator: str) -> int:
        try:
            rows = [[cell.text for cell in row.values()] for row in islice(_rows(source, separator), _SAMPLED_ROWS)]
        except RulesError:
            return 0
        return sum(1 for first, *rest in rows if rest and first[-1] not in ",;" and all(map(readings, rest)))

    if fit(best := max(_SEPARATORS, key=fit)):
        return best
    return next((each for each in _SEPARATORS if each in source.text), " " if fit(" ") else ",")


def _rows(source: Source, separator: str) -> Iterator[Row]:
    """The rows that are not empty."""
    reader, count = csv.reader(StringIO(source.text), delimiter=separator, skipinitialspace=True), 0
    try:
        for number, texts in enumerate(reader):
            count += len(texts)
            if count > 4 * MAX_WAYS:
                raise source.fault(reader.line_num, TOO_MANY_CELLS, TooLarge)
            cells = enumerate(map(str.strip, _bracketed(texts, separator)))
            if row := {column: Cell(reader.line_num, number, column, text) for column, text in cells if text}:
                yield row
    except csv.Error as error:
        raise source.fault(reader.line_num, f"This is not a table: {error}.") from None


def _bracketed(texts: list[str], separator: str) -> list[str]:
    """Whoever types `(3,1),(0,5)` leaves out the quotation marks that would keep each pair in one cell."""
    joined: list[str] = []
    for text in texts:
        last = joined[-1].lstrip() if joined else ""
        if last.startswith(("(", "[")) and not last.rstrip().endswith((")", "]")) and readings(last + separator + text):
            joined[-1] += f"{separator} {text}"  # with a space, as no spreadsheet saves one number so
        else:
            joined.append(text)
    return joined
