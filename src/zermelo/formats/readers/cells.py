"""The payoffs in the cells of a spreadsheet.

A comma may mark decimals, part thousands or part a pair. One file has one style, so every cell is read in each, and a
style counts only if all the cells fit it.
"""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from zermelo.algebra.number_text import short_text
from zermelo.algebra.numbers import Number
from zermelo.errors import ZermeloError
from zermelo.formats.readers.source import LONGEST_NUMBER, Source, number_in, quoted

Payoff = tuple[Number, ...]  # one number, or a pair


class Style(IntEnum):
    """What a comma between digits means."""

    THOUSANDS = 1
    DECIMALS = 2
    PAIRS = 3


class Cell(NamedTuple):
    """Rows and columns are counted from 0."""

    line: int
    row: int
    column: int
    text: str

    @property
    def name(self) -> str:
        """As a spreadsheet has it: `B3`."""
        letters, rest = "", self.column + 1
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{letters}{self.row + 1}"


_PLAIN = str.maketrans(
    dict.fromkeys("\u2212\u2010\u2011\u2012\u2013\u2014\uff0d", "-")
    | dict.fromkeys("\u200b\u200e\u200f\ufeff")
    | {chr(ord(each) + 0xFEE0): each for each in "0123456789.,+/%()"}  # their full-width forms
    | {"\N{FRACTION SLASH}": "/", "\N{RIGHT SINGLE QUOTATION MARK}": "'"}
    | {each: " " + unicodedata.normalize("NFKC", each).replace("\u2044", "/") for each in "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}
)
_CURRENCY = re.compile(
    r"(?:US|[ACRS]|NZ|HK)?\$|[¢-¥\u20a0-\u20bf]|(?<![A-Za-z])(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|kr\.?|zł|Kč)"
)
_SIGNED = re.compile(r"(?:\$ ?(?=[-+]))?([-+]?) ?\$? ?(.+?) ?(%|\$|)")  # with $ for any currency
_FRACTION = re.compile(r"(?:(\d+) )?(\d+) ?/ ?(\d+)")
_GROUPED = {
    mark: re.compile(rf"[1-9]\d{{0,2}}([{parting} '])\d{{3}}(?:\1\d{{3}})*(?:[{mark}]\d*)?")
    for mark, parting in (".,", ",.")
}
_LAKHS = re.compile(r"[1-9]\d?(,)(?:\d\d,)+\d{3}(?:\.\d*)?")
_ACCOUNTING = re.compile(r"(?:\$ ?)?\( ?([^-+()]+?) ?\) ?(%?)\$?|([^-+()]*\d)-(?: ?\$)?")  # (250) and 250- are negative
_ACCOUNTING_ZERO = re.compile(r"\$ ?-|- ?\$")
_LIKE_AMOUNT = re.compile(r"\([1-9]\d{0,2}, ?\d{3}(\.\d+)?\)")
_BARE_COMMA = re.compile(r"\d,\d")
_ONLY_DECIMALS = re.compile(r"-0,.*|.*,0\d.*|[^%]*%|[^$]*\$[^$]*")  # nobody writes a pair so


@cache
def readings(text: str) -> dict[Style, Payoff]:
    """What a cell holds in each style that it fits. Whoever reads a file clears the cache afterwards."""
    if len(text) > LONGEST_NUMBER:
        return {}
    text = " ".join(text.translate(_PLAIN).removeprefix("'").split())
    text = _CURRENCY.sub("$", text)
    text = "0" if _ACCOUNTING_ZERO.fullmatch(text) else text
    negative = _ACCOUNTING.fullmatch(text)
    single = "-" + "".join(filter(None, negative.groups())) if negative else text
    is_bracketed = text[:1] + text[-1:] in ("()", "[]")
    text = text[1:-1].strip() if is_bracketed else text
    found: dict[Style, Payoff] = {}
    for style, mark in ((Style.THOUSANDS, "."), (Style.DECIMALS, ",")):
        if (number := _number(single, mark)) is not None:
            found[style] = (number,)
        elif pair := _pair(text, mark, (";", "|", ", ")):
            found[style] = pair
    pair = found.get(Style.THOUSANDS, ())
    if len(pair) < 2:
        pair = () if _ONLY_DECIMALS.fullmatch(text) and not is_bracketed else _pair(text, ".", (",",))
    if pair:
        found[Style.PAIRS] = pair
    if Style.PAIRS in found and (is_bracketed or not _BARE_COMMA.search(text)):
        found.setdefault(Style.THOUSANDS, found[Style.PAIRS])
    return dict(sorted(found.items()))


def payoffs_in(source: Source, cells: Sequence[Cell], separator: str) -> list[Payoff]:
    """The pair of payoffs in each cell."""
    firsts = list({cell.text: cell for cell in reversed(cells)}.values())
    firsts.sort()
    _check_one_currency(source, firsts)
    styles, last = set(Style), firsts[0]
    for cell in firsts:
        if not (own := readings(cell.text).keys()):
            what = f"holds {quoted(cell.text)}, which is neither a number nor a pair" if cell.text else "is empty"
            raise source.fault(cell.line, f"Cell {cell.name} {what}. Give it a payoff, such as 2, -1/2 or (3, 1).")
        if not styles & own:
            raise _unlike(
                source, cell, next((each for each in firsts if readings(each.text).keys().isdisjoint(own)), last)
            )
        if not styles <= own:
            styles, last = styles & own, cell
    tables = {style: [readings(cell.text)[style] for cell in firsts] for style in Style if style in styles}
    _settle_brackets(source, firsts, tables)
    tables = {style: table for style, table in tables.items() if len(set(map(len, table))) == 1} or tables
    table = tables[_style(source, firsts, tables, separator)]
    if len(set(map(len, table))) > 1:
        single, pair = (next(c for c, each in zip(firsts, table, strict=True) if len(each) == n) for n in (1, 2))
        if any(_BARE_COMMA.search(c.text) and len(each) == 1 for c, each in zip(firsts, table, strict=True)):
            raise _unlike(source, single, pair)
        if amount := next((cell for cell in firsts if _LIKE_AMOUNT.fullmatch(cell.text)), None):
            raise _unlike(source, single, amount)
        text = f"Cell {single.name} has one number among pairs. It was taken as what the second player pays the first."
        source.note("single", single.line, text)
    known = {c.text: each if len(each) == 2 else (each[0], -each[0]) for c, each in zip(firsts, table, strict=True)}
    return [known[cell.text] for cell in cells]


def _check_one_currency(source: Source, cells: list[Cell]) -> None:
    found = {currency: cell for cell in reversed(cells) for currency in _CURRENCY.findall(cell.text)}
    if len(found) > 1:
        one, other = sorted(found.values())[:2]
        text = f"Cell {other.name} holds {quoted(other.text)} and cell {one.name} {quoted(one.text)}. Use one currency."
        raise source.fault(other.line, text)


def _settle_brackets(source: Source, cells: list[Cell], tables: dict[Style, list[Payoff]]) -> None:
    """`(1,250)` is a pair, or an accountant's negative number. Drop the styles that the other cells rule out.

    Whoever puts pairs in brackets puts them all so, and an accountant has some amounts that are not negative.
    """
    bracketed = [at for at, cell in enumerate(cells) if cell.text.startswith("(") and "," in cell.text]
    as_pairs = [style for style, table in tables.items() if any(len(table[at]) == 2 for at in bracketed)]
    singles = [style for style, table in tables.items() if all(len(each) == 1 for each in table)]
    if not as_pairs or not singles:
        return
    if len(bracketed) == len(cells):
        ruled_out: list[Style] = [style for style in singles if style is Style.DECIMALS]
    elif Style.THOUSANDS in singles:
        ruled_out = as_pairs
    else:
        at = next(at for at in bracketed if len(tables[as_pairs[0]][at]) == 2)
        raise _in_doubt(source, cells[at], [table[at] for table in tables.values()])
    for style in ruled_out:
        del tables[style]


def _in_doubt(source: Source, cell: Cell, meanings: list[Payoff]) -> ZermeloError:
    return source.fault(
        cell.line,
        f"Cell {cell.name} holds {quoted(cell.text)}, which may be {' or '.join(dict.fromkeys(map(_told, meanings)))}. "
        "Write a pair as (3, 1), and a number as 1250, -1.25 or 5/4, with nothing between thousands.",
    )


def _style(source: Source, cells: list[Cell], tables: dict[Style, list[Payoff]], separator: str) -> Style:
    """Where the cells fit several styles and those differ, the separator may show which is meant."""
    doubts = (at for at in range(len(cells)) if len({table[at] for table in tables.values()}) > 1)
    if (at := next(doubts, None)) is None:
        style = next(iter(tables))
        if style is not Style.DECIMALS or separator != ",":
            return style
        at = next((at for at, cell in enumerate(cells) if "," in cell.text), 0)
    cell, likely = cells[at], dict(tables)
    if len(likely) > 1 and (separator == "," or (separator == " " and "," not in cell.text)):
        likely.pop(Style.DECIMALS, None)
    elif separator == ";" and "," in cell.text and Style.PAIRS not in likely:
        return Style.DECIMALS
    if len({table[at] for table in likely.values()}) > 1:
        raise _in_doubt(source, cell, [table[at] for table in tables.values()])
    style = next(iter(likely))
    if "," in cell.text:
        text = (
            f"Cell {cell.name}, {quoted(cell.text)}, was read as {_told(tables[style][at])}, and the others likewise."
        )
        source.note("comma", cell.line, text)
    return style


def _told(payoff: Payoff) -> str:
    return f"the number {short_text(payoff[0])}" if len(payoff) == 1 else f"the pair {' and '.join(map(str, payoff))}"


def _unlike(source: Source, cell: Cell, other: Cell) -> ZermeloError:
    return source.fault(
        cell.line,
        f"Cell {cell.name} holds {quoted(cell.text)} and cell {other.name} {quoted(other.text)}, so it is unclear what "
        "a comma or a point means. Write all decimals alike, and each pair as (3, 1).",
    )


def _pair(text: str, mark: str, partings: tuple[str, ...]) -> Payoff:
    for parting in partings:
        if len(halves := text.split(parting)) == 2:
            pair = tuple([_number(half.strip(), mark) for half in halves])
            return () if None in pair else pair
    return ()


def _number(text: str, mark: str) -> Number | None:
    """The number that a text is, if `mark` begins its decimals."""
    if not (signed := _SIGNED.fullmatch(text)) or signed[2][0] in "+-":
        return None
    sign, digits, unit = signed.groups()
    if fraction := _FRACTION.fullmatch(digits):
        whole, part = number_in(fraction[1] or "0"), number_in(f"{fraction[2]}/{fraction[3]}")
        number = None if whole is None or part is None else whole + part
    else:
        if grouped := _GROUPED[mark].fullmatch(digits) or (mark == "." and _LAKHS.fullmatch(digits)):
            digits = digits.replace(grouped[1], "")
        number = None if mark == "," and "." in digits else number_in(digits.replace(mark, "."))
    if number is None:
        return None
    number = Fraction(number, 100) if unit == "%" else number
    return -number if sign == "-" else number
