"""Where the text of a user's function may be. Whoever reads one checks it against the code that Python runs."""

import ast
import linecache
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_received: dict[str, dict[str, None]] = {}  # on a worker, by the name of the file


def texts_of(filename: str, namespace: dict[str, Any] | None = None) -> Iterator[str]:
    """The texts that code with this file's name may have been compiled from, likeliest first."""
    linecache.checkcache(filename)
    if lines := linecache.getlines(filename, namespace):
        yield "".join(lines)
    yield from reversed(list(_received.get(filename, ())))
    if filename == "<string>":  # the program after -c, which may be joined to other flags and to the program itself
        for argument, following in zip(sys.orig_argv, [*sys.orig_argv[1:], ""], strict=True):
            if flags := re.match("-[A-Zabd-z]*c", argument):
                yield argument[flags.end() :] or following
    if filename.startswith("<timed "):  # IPython keeps a %%time cell only as a string in a call
        for cell in reversed(vars(sys.modules["__main__"]).get("_ih", ())):
            with suppress(SyntaxError, ValueError):
                for node in ast.walk(ast.parse(cell)) if "_magic('time'" in cell else ():
                    if isinstance(node, ast.Constant) and isinstance(node.value, str):
                        yield re.sub(r"\A\s*\n", "", node.value)


def receive(filename: str, texts: list[str]) -> None:
    """Keep the texts that came with code from another process."""
    _received.setdefault(filename, {}).update(dict.fromkeys(texts))
