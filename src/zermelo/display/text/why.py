"""A reasoning as text for a terminal."""

import re
import textwrap

from zermelo.display.content.why.blocks import TIMES, Block, Drawings, Heading, Reasoning, Steps, Table
from zermelo.display.text.layout import columns
from zermelo.rules.text import side_by_side

_WIDTH = 100
_UNBROKEN = re.compile(rf"(?:\S+ {TIMES} )?\([^()]{{1,30}}\)|\S+ {TIMES} \S+|1 - \w")  # kept on one line
_NO_BREAK = "\N{NO-BREAK SPACE}"


def reasoning_text(reasoning: Reasoning) -> str:
    """The title, then each heading at the margin with what belongs to it indented."""
    lines = [reasoning._title]
    for block in reasoning._blocks:
        lines += ["", _wrapped(block.text, "", "")] if isinstance(block, Heading) else [_indented(block)]
    return "\n".join(lines)


def _indented(block: Block) -> str:
    if isinstance(block, Steps):
        return "\n".join(_wrapped(line, " " * 4, " " * 6) for line in block.lines)
    if isinstance(block, Table):
        return columns(block.rows, block.header, indent=4)
    if isinstance(block, Drawings):
        return textwrap.indent(side_by_side(block.boards), " " * 4)
    return _wrapped(str(block), "  ", "  ")


def _wrapped(text: str, first: str, later: str) -> str:
    held = _UNBROKEN.sub(lambda found: found[0].replace(" ", _NO_BREAK), text)
    wrapper = textwrap.TextWrapper(_WIDTH, first, later, break_long_words=False, break_on_hyphens=False)
    return wrapper.fill(held).replace(_NO_BREAK, " ")
