"""The one way from a result back to `display`, which a notebook or the prompt takes when it shows the result."""

from typing import Any


def drawn_by(drawer: str, result: Any) -> Any:
    """What the function of that name in `display.html.notebook` makes of a result."""
    from zermelo.display.html import notebook

    return getattr(notebook, drawer)(result)
