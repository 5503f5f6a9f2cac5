"""`read`: pick the reader for a file."""

import os
from pathlib import Path

from zermelo.errors import SettingError, ZermeloError
from zermelo.formats.readers.drn import read_model
from zermelo.formats.readers.efg import read_tree
from zermelo.formats.readers.gambit import Words
from zermelo.formats.readers.nfg import read_table
from zermelo.formats.readers.sheet import read_sheet
from zermelo.formats.readers.source import Source
from zermelo.formats.readers.workbook import read_workbook
from zermelo.rules.game import Game
from zermelo.support.files import PathLike
from zermelo.support.notes import warn_of


def _read_gambit(source: Source) -> Game:
    words = Words(source)
    if words.next not in ("EFG", "NFG"):
        raise words.wanted("EFG or NFG, with which a Gambit file begins")
    return read_tree(words) if words.next == "EFG" else read_table(words)


_READERS = {
    **dict.fromkeys((".efg", ".nfg"), _read_gambit),
    **dict.fromkeys((".csv", ".tsv", ".txt"), read_sheet),
    ".xlsx": read_workbook,
    ".drn": read_model,
}


def read(path: PathLike) -> Game:
    """The game in a file: Gambit's .efg or .nfg, a table of payoffs as .csv, .tsv, .txt or .xlsx, or Storm's .drn."""
    file = Path(os.path.expanduser(path))
    if (reader := _READERS.get(file.suffix.lower())) is None:
        raise SettingError(
            f"Cannot tell what {file} holds: the name must end in one of {', '.join(_READERS)}. "
            "Save a spreadsheet as .xlsx or .csv, and rules as .py."
        )
    try:
        source = Source(file)
        game = reader(source)
    except ZermeloError as refusal:
        raise refusal.with_traceback(None) from None
    warn_of(source.notes.values())
    return game
