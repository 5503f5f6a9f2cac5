"""Tell a table's titles and names from its payoffs. A layout with a second reading is refused."""

import re
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise

from zermelo.algebra.number_text import short_text
from zermelo.algebra.numbers import Number
from zermelo.display.text.layout import columns as aligned
from zermelo.errors import TooLarge, ZermeloError
from zermelo.formats.readers.cells import Cell, Payoff, Style, payoffs_in, readings
from zermelo.formats.readers.nfg import TOO_MANY_CELLS, table_rules
from zermelo.formats.readers.source import Source, distinct, plain, quoted
from zermelo.rules.game import Game
from zermelo.rules.lotteries import MAX_WAYS

Row = dict[int, Cell]  # the cells that are not empty, by column

_SHOWN = 12  # rows, and columns
_CORNER = re.compile(r"(?!n/a$)\w.*?(\\|/ ?[^\W\d]|\bvs\b).*", re.IGNORECASE)
_REMARK = re.compile(r"#.*|.*:(\s.*)?", re.DOTALL)
_SUMMARY = re.compile(
    r"(grand |sub)?(totals?|sums?|average)|(row|col\.?|column)[ _]?(min|max|total|sum|mean|av)\w*|maxi?min|mini?max"
    r"|probabilit(y|ies)|expected( \w+)?",
    re.IGNORECASE,
)
# Words that may also name an option, such as the last of "Nice, Mean".
_LIKE_SUMMARY = re.compile(
    r"\b(min|max|minim\w+|maxim\w+|mean|median|avg|average|total|sum|worst|best|security|value|ev|prob|mix|weights?)\b",
    re.IGNORECASE,
)
_PAIR = re.compile(r"\(\d+,\d{1,2}\)")  # which could also be a negative amount with a decimal comma
_NAME_BOTH = "Name both the rows and the columns, and leave the corner empty."


def table_game(source: Source, rows: list[Row], separator: str) -> Game:
    """The game of a table's rows. `separator` parted the cells, and so hints at what a comma in one means."""
    table = _Table(source, rows)
    height = len(table.body)
    payoffs = payoffs_in(source, [_cell(row, column) for column in table.columns for row in table.body], separator)
    by_column = [payoffs[at : at + height] for at in range(0, len(payoffs), height)]
    by_row = [payoffs[at::height] for at in range(height)]
    names = table.names(table.side(), by_row, "row"), table.names(table.header, by_column, "column")
    table.check_has_one_reading(by_row, by_column)
    game = source.game(table_rules(names, payoffs), 2, about=table.remarks)
    game.as_read = _as_read(distinct(names[0]), distinct(names[1]), by_row)
    return game


def _as_read(rows: tuple[str, ...], columns: tuple[str, ...], payoffs: list[list[Payoff]]) -> str:
    is_zero_sum = not any(sum(each) for row in payoffs for each in row)

    def text(payoff: Payoff) -> str:
        return short_text(payoff[0]) if is_zero_sum else f"({', '.join(map(short_text, payoff))})"

    more = ["..."] * (len(columns) > _SHOWN)
    lines = [[name, *map(text, row[:_SHOWN]), *more] for name, row in zip(rows[:_SHOWN], payoffs, strict=False)]
    lines += [["..."]] * (len(rows) > _SHOWN)
    table = aligned(lines, ["", *columns[:_SHOWN], *more], indent=2, right=_SHOWN + 2)
    meaning = "what the column player pays the row player" if is_zero_sum else "the row player's payoff first"
    return f"The table was read as {len(rows):,} by {len(columns):,}, with {meaning}:\n{table}"


class _Table:
    """The payoffs lie in the `columns` of the rows of the `body`. All other text is in names or in `remarks`."""

    def __init__(self, source: Source, rows: list[Row]) -> None:
        self.source = source
        filled = [at for at, row in enumerate(rows) if any(readings(cell.text) for cell in row.values())]
        if not filled:
            raise source.fault(1, "There are no payoffs. Give a row of numbers for each option of the first player.")
        above, self.body = rows[: filled[0]], rows[filled[0] : filled[-1] + 1]
        self.columns = sorted({column for row in self.body for column in row})
        if len(self.body) * len(self.columns) > 4 * MAX_WAYS:
            raise source.fault(_first(self.body[-1]).line, TOO_MANY_CELLS, TooLarge)
        worded = []
        while not any(readings(_cell(row, self.columns[0]).text) for row in self.body):
            worded.append(self.columns.pop(0))
        self.names_column = worded.pop() if worded else None
        beside = [self._beside(column) for column in worded]
        self.header: list[Cell] = []
        top = _first(self.body[0]).row
        if self._find_header(above):
            top = self.header[0].row
        else:
            self._find_header_of_numbers()
        if len(self.body) * len(self.columns) > MAX_WAYS:
            raise source.fault(_first(self.body[-1]).line, TOO_MANY_CELLS, TooLarge)
        self._check_titles(above, top)
        below = [row for row in rows[filled[-1] + 1 :] if self._is_remark(row)]
        self.remarks = [", ".join(cell.text for cell in row.values()) for row in above + below] + beside

    def side(self) -> list[Cell]:
        """The cells that name the rows, if any do."""
        return [] if self.names_column is None else [_cell(row, self.names_column) for row in self.body]

    def names(self, cells: list[Cell], lines: list[list[Payoff]], kind: str) -> list[str]:
        """The options that `cells` name. `lines` holds the payoffs of each, and `kind` is "row" or "column"."""
        seen: set[str] = set()
        for cell in cells:
            if not cell.text:
                raise self._fault(cell, f"is empty, but the other {kind}s have names. Give it one.")
            if re.search(r"[^\d\s][,;]-?\d+$", cell.text):
                raise self._fault(cell, f"holds {quoted(cell.text)}, a name and a payoff. Part all the cells alike.")
            if plain(cell.text) in seen:
                raise self._fault(
                    cell,
                    f"names a second {kind} {quoted(cell.text)}. Give each option one {kind} and a name of its own, "
                    "with both players' payoffs in one cell, as (3, 1).",
                )
            seen.add(plain(cell.text))
        for at, cell in enumerate(cells):
            is_last, is_like = at == len(cells) - 1, len(cells) > 2 and _LIKE_SUMMARY.search(cell.text)
            if _SUMMARY.fullmatch(cell.text) or (is_last and is_like):
                raise self._fault(cell, f"names a {kind} {quoted(cell.text)}. Remove it, or rename the option.")
            if (is_last or is_like) and (what := _summary_in(lines[at], lines[:at] + lines[at + 1 :])):
                raise self._fault(
                    cell,
                    f"names a {kind}, {quoted(cell.text)}, that holds the {what} of the other {kind}s. Remove it; "
                    f"or if it is an option, {'rename it' if is_like else 'put it before the others'}.",
                )
        return [cell.text for cell in cells] or [""] * len(lines)

    def check_has_one_reading(self, by_row: list[list[Payoff]], by_column: list[list[Payoff]]) -> None:
        """Refuse numbers along an edge that may be names, and halves that may be a table for each player."""
        top, left = [_cell(self.body[0], c) for c in self.columns], [_cell(row, self.columns[0]) for row in self.body]
        for kind, edge, lines, names, other_names, places in (
            ("column", top, by_row, self.header, self.side(), [cell.row for cell in left]),
            ("row", left, by_column, self.side(), self.header, [cell.column for cell in top]),
        ):
            is_index = [cell.text for cell in edge] == [*map(str, range(len(lines) - 1))]
            # Without that edge there must still be a choice to make, and a pair names nothing.
            if not names and len(lines) > 2 and (other_names or is_index) and not _has_pairs(edge, lines[0]):
                text = f"begins a run of numbers that may be payoffs, or names for the {kind}s. {_NAME_BOTH}"
                raise self._fault(edge[0], text)
            gaps = [at for at, (one, other) in enumerate(pairwise(places), 1) if other > one + 1]
            if not other_names and len(lines) > 2 and [2 * at for at in gaps] == [len(lines)]:
                raise self._fault(
                    (left if edge is top else top)[gaps[0]],
                    "begins what may be a second table. Close the gap, or put both payoffs in one cell, as (3, 1).",
                )

    def _beside(self, column: int) -> str:
        """Left of the rows' names there may be one word, such as the player's name."""
        first, *others = [row[column] for row in self.body if column in row]
        if others:
            raise self._fault(first, "begins a second column of names. Keep one, and a column for each option.")
        return first.text

    def _check_titles(self, above: list[Row], top: int) -> None:
        """Several cells in a row just above the table, which begins in row `top`, may be more names."""
        for row in reversed(above):
            first = _first(row)
            is_apart = first.row < top - 1 and first.column < max(self.columns[0], 1)
            if len(row) > 1 and not is_apart and not _REMARK.fullmatch(first.text):
                raise self._fault(
                    first,
                    "begins a second row of names. Keep one, with both players' payoffs in one cell, as (3, 1). If it "
                    "is a title, put an empty row below it.",
                )
            top = first.row if first.row == top - 1 else top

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

    def _is_remark(self, row: Row) -> bool:
        """Whether text under the table is a remark. If not, it joins the body as an option that lacks payoffs."""
        first = _first(row)
        is_apart, is_marked = first.row > _first(self.body[-1]).row + 1, bool(_REMARK.fullmatch(first.text))
        if len(row) > 1:
            is_remark = is_marked and (is_apart or first.text.startswith("#"))
        else:
            is_remark = is_marked or is_apart or self.names_column is None or len(first.text.split()) > 4
        if not is_remark:
            self.body.append(row)
        elif not is_marked:
            self.source.note("remark", first.line, f"Cell {first.name}, {quoted(first.text)}, was taken as a remark.")
        return is_remark

    def _fault(self, cell: Cell, text: str) -> ZermeloError:
        return self.source.fault(cell.line, f"Cell {cell.name} {text}")


def _has_pairs(cells: list[Cell], payoffs: list[Payoff]) -> bool:
    return any(payoff in readings(cell.text).values() for cell, payoff in zip(cells, payoffs, strict=True))


def _summary_in(line: list[Payoff], others: list[list[Payoff]]) -> str:
    """What a row or column holds of the others, such as "sum", or "". A copy of another changes no value."""
    if len(others) < 2 or len(line) < 2 or line in others:
        return ""
    summaries: dict[str, Callable[[list[Number]], Number]] = {
        "least": min,
        "greatest": max,
        "sum": sum,
        "mean": lambda numbers: Fraction(sum(numbers), len(numbers)),
    }
    for what, summary in summaries.items():
        if all(own[0] == summary([other[at][0] for other in others]) for at, own in enumerate(line)):
            return what
    return ""


def _first(row: Row) -> Cell:
    return next(iter(row.values()))


def _cell(row: Row, column: int) -> Cell:
    return row.get(column) or _first(row)._replace(column=column, text="")


def _is_corner(corner: Cell, beside: Cell, inner: Cell) -> bool:
    """Whether a cell is surely the corner between names: it reads `A\\B`, or single numbers stand beside pairs."""
    sizes = [{len(each) for each in readings(cell.text).values()} for cell in (beside, inner)]
    sizes[1] -= {1} if Style.DECIMALS in readings(inner.text) and _PAIR.fullmatch(inner.text) else set()
    return bool(_CORNER.fullmatch(corner.text)) or sizes == [{1}, {2}]


def _numbers(cells: list[Cell]) -> list[Number]:
    """The cells' numbers, if each has just one."""
    found = [next(iter(readings(cell.text).values()), ()) for cell in cells]
    return [each[0] for each in found] if all(len(each) == 1 for each in found) else []


def _is_in_order(numbers: list[Number]) -> bool:
    return len(numbers) > 1 and all(0 <= one < other for one, other in pairwise(numbers))


def _counts(numbers: list[Number]) -> bool:
    """Whether numbers rise evenly, as those that name options do."""
    steps = {other - one for one, other in pairwise(numbers)}
    return numbers == [1, 2] or (len(numbers) > 2 and len(steps) == 1 and _is_in_order(numbers))
