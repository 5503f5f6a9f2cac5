"""A reasoning as HTML, for a page or a notebook. All text in it is escaped."""

from html import escape

from zermelo.display.content.why.blocks import Block, Drawings, Heading, Reasoning, Steps, Table

_CELL = 'style="text-align: left; width: auto; padding: 0.2em 1.2em 0.2em 0"'
_BOARD = 'style="display: inline-block; margin: 0.3em 1.5em 0.3em 0; line-height: 1.25; vertical-align: top"'


def reasoning_fragment(reasoning: Reasoning, with_picture: bool = True) -> str:
    """The blocks, with the shaded pile or board after the first list of steps."""
    parts = list(map(_html, reasoning._blocks))
    if with_picture and reasoning._shading is not None:
        from zermelo.display.charts.discovery import CAPTION, paint_discovery
        from zermelo.display.charts.figures import embedded

        image = f'<img src="data:image/svg+xml;base64,{embedded(paint_discovery(reasoning._shading))}" alt="{CAPTION}">'
        after = next(at for at, block in enumerate(reasoning._blocks) if isinstance(block, Steps))
        parts.insert(after + 1, f"<figure>{image}<figcaption>{CAPTION}</figcaption></figure>")
    # These classes keep a notebook's MathJax from reading a user's dollar signs.
    return f'<div class="why tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _html(block: Block) -> str:
    if isinstance(block, Heading):
        return f"<h4>{escape(block.text)}</h4>"
    if isinstance(block, Steps):
        return f"<ol>{''.join(f'<li>{escape(line)}</li>' for line in block.lines)}</ol>"
    if isinstance(block, Drawings):
        return f"<div>{''.join(f'<pre {_BOARD}>{escape(board)}</pre>' for board in block.boards)}</div>"
    if isinstance(block, Table):
        rows = [_row(cells, "td") for cells in block.rows]
        total = f"<tfoot>{rows.pop()}</tfoot>" if block.has_total else ""
        table = f"<table><thead>{_row(block.header, 'th')}</thead><tbody>{''.join(rows)}</tbody>{total}</table>"
        return f'<div style="overflow-x: auto">{table}</div>'
    return f"<p>{escape(block)}</p>"


def _row(cells: list[str], tag: str) -> str:
    return f"<tr>{''.join(f'<{tag} {_CELL}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"
