"""Say where the time and memory of a solve went."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from zermelo.explore.explain import explanation
from zermelo.explore.limits import limits_for
from zermelo.graph.graph import Graph
from zermelo.model.models import Models
from zermelo.model.reading.reach import Reach
from zermelo.rules.text import counted
from zermelo.rules.titles import has_positions
from zermelo.solvers.solved import Solved

_largest: ContextVar[list[tuple[int, Callable[[], str]]] | None] = ContextVar("largest", default=None)


class Explanation(str):
    """Text that shows itself without quotes."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


@contextmanager
def explaining() -> Iterator[Callable[[], str]]:
    """Gives a function that explains the largest graph that is solved meanwhile."""
    largest: list[tuple[int, Callable[[], str]]] = []
    token = _largest.set(largest)
    try:
        yield lambda: largest[0][1]() if largest else "No graph of a game was solved in this process."
    finally:
        _largest.reset(token)


def offer(solved: Solved, models: Models) -> None:
    """Let any enclosing `explaining` know of a solved graph."""
    offer_text(solved.outline.size, lambda: explanation_of(solved, models))


def offer_text(size: int, text: Callable[[], str]) -> None:
    """Let any enclosing `explaining` know of a solved game with `size` moves and outcomes."""
    if (largest := _largest.get()) is not None:
        largest[:] = [max([*largest, (size, text)], key=lambda each: each[0])]


def explanation_of(solved: Solved, models: Models) -> Explanation:
    """The size of a graph, the time that it took, what made it so, and what to try."""
    outline = solved.outline
    effort, keys = outline.effort, outline.keys if outline.points is None else outline.points.keys
    game = (outline.points and models.point_game) or models.game
    sizes = [counted(len(outline.keys), "position")] * has_positions(game)
    merged = f"at which ways through {'a step' if has_positions(game) else 'the game'} are merged"
    if outline.points is not None:
        sizes.append(f"{counted(outline.points.count, 'point')} {merged}")
    if isinstance(outline, Graph):
        arrays = outline.network.first, outline.network.target, outline.label, outline.chooser, outline.root
        held = f"which take {sum(each.nbytes for each in arrays) / 1e6:,.1f} MB"
    else:
        from zermelo.stages.outline import StagedOutline  # a small game never imports it

        assert isinstance(outline, StagedOutline)
        totals = outline.totals
        sizes += [f"{counted(totals.points, 'point')} {merged}"] * bool(totals.points)
        held = f"worked out in {counted(totals.layers, 'layer')}, of which only the values are kept"
    sizes.append(f"{'and ' * bool(sizes)}{outline.size:,} moves and outcomes")
    unknown = Reach.of(models.game).unknown if effort.not_merged or effort.not_compiled else []
    lines = [
        f"{outline.origin.name}: {', '.join(sizes)}, {held}.",
        f"Exploring took {effort.seconds:.2f} s, {'compiled' if outline.engine == 'compiled' else 'in plain Python'}. "
        f"Solving took {effort.solving_seconds:.2f} s, {'exactly' if solved.exact else 'in floats'}.",
        *dict.fromkeys(f"{each}." for each in unknown if each.place),
        *models.game._decks.told,
        *models.game._alike.told,
        *explanation(effort, keys, limits_for(game, None).values_of),
    ]
    if game is not models.game and models.point_game and (doubt := models.point_game.flow.effects.doubt):
        lines.append(f"Fewer ways may have merged, since reading a value may change something: {doubt}.")
    if solved.exact and not solved.is_staged and effort.solving_seconds > max(1, effort.seconds):
        lines.append("Try: exact=False (--bounded), for floats within a proven bound.")
    return Explanation("\n".join(lines))
