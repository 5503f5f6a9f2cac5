"""Names for the edges of a graph."""

from collections.abc import Iterator

from zermelo.display.content.moves import wording_of
from zermelo.rules.text import value_text
from zermelo.rules.turn import EVERYTHING
from zermelo.solution.diagram import Diagram, DrawnStep


def named_nodes(diagram: Diagram, step: DrawnStep) -> Iterator[tuple[int, str, list[str]]]:
    """Each node of a position's step, what its chooser sees if there are secrets, and a name for each of its edges."""
    wording = wording_of(diagram.game)
    nothing = "only the position" if diagram.game.fields else "nothing"
    for node, seeing, options in step.nodes():
        sees = "" if seeing is EVERYTHING else nothing if seeing is None else value_text(seeing)
        yield node, sees, [""] * len(diagram.graph.edges(node)) if options is None else [*map(wording.text, options)]
