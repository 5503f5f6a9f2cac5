"""The search for all of a game's positions: in plain Python while the game is small, and compiled once it is large."""

from __future__ import annotations

import math
import random
import sys
from collections.abc import Generator
from time import perf_counter
from typing import TYPE_CHECKING

import numpy as np

from zermelo.errors import Unsupported
from zermelo.explore.limits import Limits
from zermelo.explore.plain import PlainListing
from zermelo.explore.repeats import REPEATED_WAYS, check_no_draws, check_repeats
from zermelo.graph.graph import Graph
from zermelo.graph.keys import Key
from zermelo.model import Model, compile_model
from zermelo.model.features import Status
from zermelo.model.model import Watch
from zermelo.model.moves import Moves
from zermelo.model.obstacles import CannotCompile
from zermelo.model.points.base import GameWithPoints
from zermelo.rules.titles import exploring_text, has_positions
from zermelo.support.progress import Doing
from zermelo.support.tuning import Context

if TYPE_CHECKING:
    from zermelo.explore.estimate import Size
    from zermelo.model.compiled.chunks import ChunkMoves
    from zermelo.model.compiled.listing import CompiledListing


class Search:
    """A search that can pause: each `run` goes on from the last. The keys in `starts` get the first numbers.

    While it is `PAUSED`, `listing` is the compiled listing so far. Once it is `DONE`, `graph` is the game.
    """

    listing: CompiledListing
    graph: Graph

    def __init__(
        self,
        model: Model,
        starts: list[Key],
        limits: Limits,
        compile: bool | None,
        context: Context,
        watch: Watch | None = None,
    ) -> None:
        self.model, self._starts, self._limits, self._compile = model, starts, limits, compile
        self._context, self._watch = context, watch
        limits.follow(model, context.tuning)
        self._statuses = self._search()

    def run(self) -> Status:
        """Go on until the search is done, pauses or meets something that the caller must decide on."""
        return next(self._statuses)

    def finish(self) -> Status:
        """Go on to the end, or until the model stops."""
        while (status := self.run()) in (Status.PAUSED, Status.NOT_COMPILED):
            pass
        return status

    def size(self) -> Size | None:
        """A guess at the size of the game, from the listing so far, if one can be made."""
        from zermelo.explore.estimate import estimated, listed_layers

        moves = self._moves_so_far()
        layers = listed_layers(*map(np.asarray, (moves.root, moves.first, moves.target)))
        return estimated(self.model, self._starts[0], layers, self._context.tuning)

    def rough_size(self) -> Size | None:
        """A guess that needs no end to the lines of play. It tends to be far too high."""
        from zermelo.explore.estimate import Size, estimated_by_variety

        moves, size = self._moves_so_far(), estimated_by_variety(self.model, self._starts[0])
        return size and Size(size.positions, size.positions * len(moves.target) / max(1, len(moves.root)))

    def _moves_so_far(self) -> ChunkMoves | Moves:
        return self.listing.moves_so_far() if hasattr(self, "listing") else self._plain.moves

    def _outlook(self) -> str:
        """What to tell someone who has waited long for the listing."""
        game = self.model.game
        if self._limits.horizon < math.inf:
            return f"{game.name} seems to have no last position, so only its nearest are being listed."
        if not has_positions(game):
            return f"Every way that {game.name} can go is being listed. For a quick estimate, use simulate."
        looks = "how many there are cannot be told yet"
        if hasattr(self, "_plain") and len(self._starts) == 1 and not isinstance(game, GameWithPoints):
            if size := self.size():
                looks = f"it looks to have about {size}"
            elif (size := self.rough_size()) and size.positions > len(self._moves_so_far().root):
                looks = f"the values of its fields allow about {size}"
        return (
            f"Every position of {game.name} is being listed, and {looks}. Nothing is wrong so far, and a game that "
            "cannot fit will be refused. For a shorter wait, smaller settings, fewer fields or a canonical= for its "
            "symmetry would help, as --search may if it has no chance."
        )

    def close(self) -> None:
        """Give up a search that has paused."""
        self._statuses.close()
        vars(self).pop("_plain", None)

    def _search(self) -> Generator[Status, None, None]:
        tuning, compile, effort, began = self._context.tuning, self._compile, self._limits.effort, perf_counter()
        plain, randomness = (
            PlainListing(self.model, self._starts, self._limits, self._context, self._watch),
            random.getstate(),
        )
        self._plain = plain
        looks_ahead = compile is None and self._limits.horizon > tuning.compile_after_edges
        status = plain.run(0 if compile else tuning.compile_after_edges, looks_ahead=looks_ahead)
        graph = None
        if status is Status.PAUSED:
            self._context.report(Doing(exploring_text(self.model.game, len(plain.moves.keys)), self._outlook))
        if status in (Status.DONE, Status.PAUSED):
            _check_first_steps(self.model, plain.moves, may_draw=random.getstate() != randomness)
            if compile or (compile is None and status is Status.PAUSED):
                status, graph = yield from self._compiled()
        self._limits.stays_plain = True
        if status is Status.NOT_COMPILED:
            yield status
            if compile:
                raise Unsupported(f"The rules cannot be compiled: {effort.not_compiled}")
            if (status := plain.run(tuning.notice_after_edges)) is Status.PAUSED:
                print(f"zermelo: running as plain Python, which is slower: {effort.not_compiled}", file=sys.stderr)
        if graph is None and status in (Status.DONE, Status.PAUSED):
            try:
                status = plain.run()
            except MemoryError:
                raise self._limits.out_of_memory(plain.moves.keys) from None
        if status is Status.DONE:
            self.graph = graph or plain.graph()
            self.graph.effort, effort.seconds = effort, perf_counter() - began
        del plain, self._plain, graph
        yield status

    def _compiled(self) -> Generator[Status, None, tuple[Status, Graph | None]]:
        """Run the compiled listing. A game that only looked large is left to the plain listing, with no graph."""
        from zermelo.model.compiled.listing import CompiledListing

        limits, context = self._limits, self._context
        try:
            model = compile_model(self.model, context.tuning)
            model.watch, limits.effort.questions, limits.effort.redone = self._watch, model.questions, model.redone_at
            limits.effort.asked_about = model.asked_about
            try:
                listing = self.listing = CompiledListing(model, self._starts, bool(self._compile), limits.check_growth)
                while (status := listing.run()) in (Status.PAUSED, Status.DONE):
                    limits.check("compiled", listing.keys, model.labels.table, listing.edges, listing.depth)
                    limits.check_pace("compiled", listing.keys, listing.explored, listing.edges)
                    context.report(exploring_text(self.model.game, len(listing.keys)))
                    yield Status.PAUSED
                    if status is Status.DONE or limits.is_past_horizon(
                        listing.explored, listing.edges, model.labels.table
                    ):
                        status = Status.DONE
                        is_large = self._compile or listing.edges > context.tuning.compile_after_edges
                        is_large = is_large or listing.explored < len(listing.keys)
                        return status, listing.graph() if is_large else None
                return status, None
            except MemoryError:
                raise limits.out_of_memory(model.machine) from None
            finally:
                vars(self).pop("listing", None)
                model.code.wait()  # a process that forks must not find LLVM at work
        except CannotCompile as obstacle:
            limits.effort.not_compiled = str(obstacle)
            return Status.NOT_COMPILED, None


def _check_first_steps(model: Model, moves: Moves, may_draw: bool) -> None:
    """Run the first steps again, to see that they repeat. `may_draw`: some thread has used the random module."""
    explored = len(moves.root)
    for number in range(explored):
        if may_draw:
            check_no_draws(model, moves.keys[number])
        before = moves.first[moves.root[number]]
        if before < REPEATED_WAYS:
            edges = (moves.first[moves.root[number + 1]] if number + 1 < explored else len(moves.target)) - before
            check_repeats(model, moves.keys[number], times=max(1, 32 // (explored * edges)))
        elif not may_draw:
            return
