"""Keep standard output for the answer, whatever a user's rules print, and put the notes on it there too."""

import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from typing import Any, TextIO

from zermelo.display.text.json import json_text
from zermelo.errors import ZermeloWarning

# Where the answer goes, and for each note so far whether it has been told.
_answers: ContextVar[tuple[TextIO, dict[str, bool]]] = ContextVar("answers")


@contextmanager
def answering() -> Iterator[None]:
    """While this lasts, only `say` reaches standard output, and `print` goes to standard error."""
    notes: dict[str, bool] = {}
    token, show = _answers.set((sys.stdout, notes)), warnings.showwarning

    def keep(message: Warning | str, category: type[Warning], *more: Any, **named: Any) -> None:
        if issubclass(category, ZermeloWarning):
            notes.setdefault(str(message), False)
        else:
            show(message, category, *more, **named)

    try:
        with redirect_stdout(sys.stderr), warnings.catch_warnings(action="always", category=ZermeloWarning):
            warnings.showwarning = keep
            yield
    finally:
        _answers.reset(token)


def say(*lines: object, end: str = "\n") -> None:
    """Write lines of the answer, after any notes that are still untold."""
    notes = [f"Note: {note}\n" for note in _untold()]
    print(*notes, *lines, sep="\n", end=end, file=_answers.get()[0], flush=True)


def say_json(document: Mapping[str, Any]) -> None:
    """Write the answer as one JSON object, with "notes" if there are any."""
    notes = _untold()
    say(json_text({**document, "notes": notes} if notes else document))


def _untold() -> list[str]:
    notes = _answers.get()[1]
    untold = [note for note, is_told in notes.copy().items() if not is_told]  # another thread may add one
    notes.update(dict.fromkeys(untold, True))
    return untold
