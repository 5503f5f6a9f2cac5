"""A table of payoffs as a spreadsheet saves it: find the separator, and tell titles and names from payoffs."""

import csv
import re
from collections.abc import Iterator
from io import StringIO
from itertools import islice, pairwise

from zermelo.errors import RulesError, TooLarge, ZermeloError
from zermelo.formats.readers.cells import Cell, payoffs_in, readings
from zermelo.formats.readers.nfg import TOO_MANY_CELLS, table_rules
from zermelo.formats.readers.source import Source, quoted
from zermelo.rules.game import Game
from zermelo.rules.lotteries import MAX_WAYS

Row = dict[int, Cell]  # those that are not empty, by column

_SEPARATORS = "\t;,"
_SAMPLED_ROWS = 50
_STATED_SEPARATOR = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_CORNER = re.compile(r"(?!n/a$)\w.*?(\\|/ ?[^\W\d]|\bvs\b).*", re.IGNORECASE)
_REMARK = re.compile(r"#.*|.*:(\s.*)?|(\S+\s+){4}.*", re.DOTALL)
_SUMMARY = re.compile(
    r"(grand )?(totals?|sum|average|mean)|(row|col\.?|column) ?(min|max|total|sum)\w*|maximin|minimax", re.IGNORECASE
)


def read_sheet(source: Source) -> Game:
    """The game of a .csv file."""
    try:
        return _read(source)
    finally:
        readings.cache_clear()


def _read(source: Source) -> Game:
    stated = _STATED_SEPARATOR.match(source.text)
    separator = stated[1] if stated and stated[1] in _SEPARATORS + "|" else _separator(source)
    table = _Table(source, list(_rows(source, separator))[bool(stated) :])
    cells = [_cell(row, column) for column in table.columns for row in table.body]
    names = table.row_names(), table.column_names()
    return source.game(table_rules(names, payoffs_in(source, cells, separator)), 2, about=table.titles)


def _separator(source: Source) -> str:
    """The one that gives the most rows of payoffs. A comma comes last, as it has other uses."""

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
    """Those that are not empty."""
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
            joined[-1] += separator + text
        else:
            joined.append(text)
    return joined


class _Table:
    """The payoffs lie in the `columns` of the rows of the `body`."""

    def __init__(self, source: Source, rows: list[Row]) -> None:
        self.source = source
        filled = [at for at, row in enumerate(rows) if any(readings(cell.text) for cell in row.values())]
        if not filled:
            raise source.fault(1, "There are no payoffs. Give a row of numbers for each option of the first player.")
        above, self.body = rows[: filled[0]], rows[filled[0] : filled[-1] + 1]
        self.columns = sorted({column for row in self.body for column in row})
        if len(self.body) * len(self.columns) > 4 * MAX_WAYS:
            raise source.fault(_first(self.body[-1]).line, TOO_MANY_CELLS, TooLarge)
        self.names_column: int | None = None
        while not any(readings(_cell(row, self.columns[0]).text) for row in self.body):
            self.names_column = self.columns.pop(0)
        self.header: list[Cell] = []
        if not self._find_header(above):
            self._find_header_of_numbers()
        self.titles = [", ".join(cell.text for cell in row.values()) for row in above]
        if len(self.body) * len(self.columns) > MAX_WAYS:
            raise source.fault(_first(self.body[-1]).line, TOO_MANY_CELLS, TooLarge)
        for row in rows[filled[-1] + 1 :]:
            self._below(row)

    def row_names(self) -> list[str]:
        """The first player's options."""
        if self.names_column is None:
            return [""] * len(self.body)
        return self._names([_cell(row, self.names_column) for row in self.body], "row")

    def column_names(self) -> list[str]:
        """The second player's options."""
        return self._names(self.header, "column") if self.header else [""] * len(self.columns)

    def _names(self, cells: list[Cell], kind: str) -> list[str]:
        for cell in cells:
            if not cell.text:
                raise self._fault(cell, f"is empty, but the other {kind}s have names. Give it one.")
            if re.search(r"[^\d\s][,;]-?\d+$", cell.text):
                raise self._fault(cell, f"holds {quoted(cell.text)}, a name and a payoff. Part all the cells alike.")
        if _SUMMARY.fullmatch(cells[-1].text):
            raise self._fault(cells[-1], f"names a {kind} {quoted(cells[-1].text)}. Remove it, or rename the option.")
        return [cell.text for cell in cells]

    def _find_header(self, above: list[Row]) -> bool:
        """Take from the rows above the payoffs the one that names the columns, if one does."""
        for at in reversed(range(len(above))):
            row, first = above[at], _first(above[at])
            cells = [cell for cell in row.values() if cell.column >= self.columns[0]]
            if len(row) == 1 and (len(self.columns) > 1 or not cells or self.names_column is None):
                continue
            if first.text.startswith("#") or first.text.endswith(":"):
                continue
            if self.names_column == first.column and len(row) == len(self.columns):  # no cell is left for the corner
                cells = list(row.values())
            elif cells and len(cells) == len(self.columns) - 1 and first.column == self.columns[1]:
                self.names_column = self.columns.pop(0)
            elif [cell.column for cell in cells] != self.columns:
                if not first.column and (at + 1 < len(above) or _first(self.body[0]).row > first.row + 1):
                    continue  # a title with a separator in it
                self.columns = sorted({*self.columns, *[cell.column for cell in cells]})
                cells = [_cell(row, column) for column in self.columns]
            elif self.names_column is None and len(self.columns) > 1:
                side = [_cell(each, self.columns[0]) for each in self.body]
                if self._are_names(side, cells[0], _cell(self.body[0], self.columns[1]), "rows"):
                    self.names_column, cells = self.columns.pop(0), cells[1:]
            self.header, self.body = cells, above[at + 1 :] + self.body
            del above[at:]
            return True
        return False

    def _find_header_of_numbers(self) -> None:
        """The first row with numbers may name the columns, as its corner then shows."""
        if len(self.body) < 2 or (self.names_column is None and len(self.columns) < 2):
            return
        top, rest, columns = self.body[0], self.body[1:], self.columns[self.names_column is None :]
        corner = _cell(top, self.columns[0] if self.names_column is None else self.names_column)
        cells, inner = [_cell(top, column) for column in columns], _cell(rest[0], columns[0])
        side = [_cell(row, corner.column) for row in rest]
        if readings(corner.text) or (_CORNER.fullmatch(corner.text) and _CORNER.fullmatch(side[0].text)):
            return
        if self.names_column is not None and corner.text:
            if not self._are_names(cells, corner, inner, "columns"):
                return
        elif not _is_corner(corner, cells[0], inner):
            runs = [_numbers(each) for each in (cells, side) if all(readings(cell.text) for cell in each)]
            if self.names_column is None and not all(map(_is_in_order, runs)):
                what = f"holds {quoted(corner.text)}" if corner.text else "is empty"
                mend = "Give it a payoff, or write rows\\columns there if its row and column name the options."
                raise self._fault(corner, f"{what}. {mend}")
            if not (runs and (all(map(_counts, runs)) or runs[:1] == runs[1:])):
                text = f"Cell {corner.name} holds no payoff, so its row and column were taken to name the options."
                self.source.note("corner", corner.line, text)
        self.header, self.body, self.columns, self.names_column = cells, rest, columns, corner.column

    def _are_names(self, cells: list[Cell], corner: Cell, inner: Cell, kind: str) -> bool:
        """Whether numbers beside a corner with text name the rows or the columns."""
        if _is_corner(corner, cells[0], inner):
            return True
        if _counts(_numbers(cells)):
            raise self._fault(
                cells[0],
                f"begins a run of numbers that may be payoffs, or names for the {kind}. If they are names, empty "
                f"cell {corner.name}; if not, add names for the {kind}.",
            )
        return False

    def _below(self, row: Row) -> None:
        """Text under the table is a remark, unless it may be an option whose payoffs are missing."""
        first = _first(row)
        is_apart = len(row) == 1 and first.row > _first(self.body[-1]).row + 1
        if _REMARK.fullmatch(first.text) or (len(row) == 1 and self.names_column is None):
            return
        if is_apart:
            self.source.note("remark", first.line, f"Cell {first.name}, {quoted(first.text)}, was taken as a remark.")
        else:
            self.body.append(row)

    def _fault(self, cell: Cell, text: str) -> ZermeloError:
        return self.source.fault(cell.line, f"Cell {cell.name} {text}")


def _first(row: Row) -> Cell:
    return next(iter(row.values()))


def _cell(row: Row, column: int) -> Cell:
    return row.get(column) or _first(row)._replace(column=column, text="")


def _is_corner(corner: Cell, beside: Cell, inner: Cell) -> bool:
    """Whether a cell is surely the corner between names: it reads `A\\B`, or single numbers stand beside pairs."""
    sizes = [set(map(len, readings(cell.text).values())) for cell in (beside, inner)]
    return bool(_CORNER.fullmatch(corner.text)) or sizes == [{1}, {2}]


def _numbers(cells: list[Cell]) -> list[float]:
    """The cells' numbers, if each has just one."""
    found = [next(iter(readings(cell.text).values()), ()) for cell in cells]
    return [each[0] for each in found] if all(len(each) == 1 for each in found) else []


def _is_in_order(numbers: list[float]) -> bool:
    return len(numbers) > 1 and all(0 <= one < other for one, other in pairwise(numbers))


def _counts(numbers: list[float]) -> bool:
    """Whether numbers rise evenly, as those that name options do."""
    steps = {other - one for one, other in pairwise(numbers)}
    return numbers == [1, 2] or (len(numbers) > 2 and len(steps) == 1 and _is_in_order(numbers))
