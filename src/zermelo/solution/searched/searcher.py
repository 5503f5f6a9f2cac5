"""The one search behind a solution: which model it runs, its limits, and what it has learnt so far."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from itertools import chain
from threading import RLock
from time import perf_counter
from typing import Any, TypeVar

from zermelo.algebra.meant import has_drifted
from zermelo.errors import TooLarge, Unsupported
from zermelo.explore.census import Census
from zermelo.explore.estimate import Size, estimated_afresh, estimated_by_variety
from zermelo.explore.limits import limits_for
from zermelo.explore.merging.crowding import CrowdWatch
from zermelo.graph.effects import Label
from zermelo.graph.keys import Key
from zermelo.model import Model, compile_model
from zermelo.model.branches import Brancher, checked_step
from zermelo.model.inputs import Inputs
from zermelo.model.models import Models
from zermelo.model.obstacles import CannotCompile, CannotMerge, CannotSearch, CrowdedSearch, SeesOrder
from zermelo.model.reading.verb_calls import mentions_only_payoffs
from zermelo.model.tree import Tree
from zermelo.model.watchdog import watching_loops
from zermelo.rules.frozen import parts_in
from zermelo.rules.game import Position
from zermelo.rules.symmetry import representative
from zermelo.rules.text import counted
from zermelo.search.adviser import Adviser
from zermelo.search.prover import Prover
from zermelo.search.scores import Rescaled, Scoring
from zermelo.solution.request import Request
from zermelo.support.progress import Doing, Report, reporting, silent
from zermelo.support.threads import cores

Answer = TypeVar("Answer")

_SHORT_KEY = 3  # words; a way to a longer position takes longer in proportion
_REMEMBERED_POINTS = 1 << 12


class OverAllowance(TooLarge):
    """A question that nobody insisted on would take much longer than the value did."""


class _WorthCompiling(Exception):
    """The search has grown too long for plain Python."""


class Searcher:
    """Searches in plain Python until that has grown long, and from point to point once a step is crowded.

    A search that nobody has insisted on has taken over from a listing, which may have guessed the game's `size`. Such a
    game is large, so its rules are compiled at once.
    """

    def __init__(
        self, request: Request, models: Models, inputs: Inputs, merges: bool = False, size: Size | None = None
    ) -> None:
        self.request, self.game, self.tuning, self.models = request, request.game, request.tuning, models
        self.inputs, self.merges, self._size = inputs, merges, size
        self.model = models.whole()
        self.scoring = Scoring(self.game.players, mentions_only_payoffs(self.game))
        self.has_cycles, self.not_compiled, self.seconds = False, "", 0.0
        self.most_work = math.inf  # in all, past which a question is given up
        self.ending_places: set[Position | None] = set()  # from which the first-listed best moves end the game
        self._compiles = bool(request.compile or (not request.search and request.compile is None))
        self._is_advised = False  # whether compiled rules that ignore the order of sets advise the plain search
        self._watch = CrowdWatch(models, self.tuning)
        self._prover: Prover | None = None
        self._earlier_ways = self._earlier_positions = 0  # of the provers that have been given up
        self._lock, self._is_asked, self._has_answered = RLock(), False, False
        self._report: Report = silent
        # The work after which a search that has met a cycle asks whether the listing should go on instead.
        self._next_doubt = math.inf if request.search else self.tuning.cyclic_search_ways
        self._size_after = lru_cache(1)(self._guess_after)
        self._census = lru_cache(2)(lambda key: Census(self._searched, key, self.tuning))
        self._point_tree = lru_cache(_REMEMBERED_POINTS)(lambda place: checked_step(self._points, place, None))

    @property
    def ways(self) -> int:
        """The work so far, counted in ways through steps."""
        return self._earlier_ways + (self._prover.ways if self._prover else 0)

    @property
    def work(self) -> float:
        """The same, with each way of a present search in plain Python counted as the many that take as long."""
        adviser = self._prover and self._prover.adviser
        slowness = 1 if self._compiles else self.tuning.plain_slowness
        own = self._prover.ways * slowness if self._prover else 0
        return self._earlier_ways + own + (adviser.prover.ways if adviser else 0)

    @property
    def positions(self) -> int:
        """How many positions have been searched, counting each time."""
        return max(1, self._earlier_positions + (self._prover.positions if self._prover else 0))

    @property
    def prover(self) -> Prover:
        """The prover, for use inside `answer`."""
        if self._prover is None:
            terms = self.scoring, self.tuning, self._look, self.request.threads or cores()
            adviser = Adviser(Prover(self._brancher(is_compiled=True), *terms)) if self._is_advised else None
            self._prover = Prover(self._brancher(self._compiles), *terms, adviser)
        return self._prover

    @property
    def size(self) -> Size | None:
        """A guess at the size of the whole game, if one can be made."""
        return self._size or self._own_guess

    def looks_to_have(self, positions: float) -> bool:
        """Whether the game seems to have at least so many positions: by its `size`, or else by random play."""
        if self.size:
            is_large = positions >= self.tuning.census_positions
            return self.size.positions >= positions and (
                not is_large or self._is_shown_large(self.key(self.game.start))
            )
        with self.inputs.running():
            is_ruled_out = self._rough_size and self._rough_size.positions < positions
            return not is_ruled_out and self._census(self.key(self.game.start)).shows(positions, self._tell_progress)

    def unlistable_size(self, position: Position) -> Size | None:
        """A guess at what can follow a position, if that is far too much to list."""
        key = self.key(position)
        if position == self.game.start:
            size = self.size
        else:
            size = self.answer(lambda: estimated_afresh(self._searched, key, self.tuning))
        return size if size and size.positions > self.tuning.listable_positions and self._is_shown_large(key) else None

    def _is_shown_large(self, key: Key) -> bool:
        """A guess can be far too high where many lines lead to one position, so nothing is refused on a guess alone."""
        with self.inputs.running():
            return self._census(key).shows(self.tuning.census_positions, self._tell_progress)

    @property
    def engine(self) -> str:
        return "compiled" if self._compiles else "plain"

    def labels(self) -> list[Label]:
        """What the ways through the steps so far do."""
        return self._prover.brancher.labels.table if self._prover else []

    def key(self, position: Position) -> Key:
        """The key under which a position is searched."""
        if self.merges:
            return (*position, None)
        return representative(self.game, position) if self.model.uses_symmetry else position

    def tree(self, position: Position) -> Tree:
        """The real step at a position, for use inside `answer`."""
        if not self.merges:
            return checked_step(self.model, position, self._watch)
        from zermelo.model.points.unfolding import unfolded

        return unfolded(checked_step(self._points, (*position, None), None), self._point_tree)

    def answer(self, question: Callable[[], Answer]) -> Answer:
        """Ask a question that runs tests, and again whenever the search has had to change its model or its scores."""
        with self._lock:
            if self._is_asked:
                return question()
            with self._working():
                while True:
                    try:
                        answer = question()
                        self._check_floats()
                        self._has_answered = True
                        return answer
                    except Rescaled:
                        pass
                    except _WorthCompiling:
                        self._compiles = True
                    except CannotCompile as obstacle:
                        self._stop_compiling(obstacle)
                    except CrowdedSearch:
                        self._merge()
                    self._forget()

    @contextmanager
    def limited_to(self, work: float) -> Iterator[None]:
        """A context in which a question raises `OverAllowance` once so much more work has been done."""
        with self._lock:
            before, self.most_work = self.most_work, min(self.most_work, self.work + work)
            try:
                yield
            finally:
                self.most_work = before

    def saw_cycles(self) -> bool:
        """Whether any line of play so far has come to a position twice."""
        return self.has_cycles or bool(self._prover and self._prover.has_cycles)

    @contextmanager
    def _working(self) -> Iterator[None]:
        if changed := self.inputs.changed():
            raise self.inputs.refusal(changed)
        began, self._is_asked = perf_counter(), True
        try:
            with (
                reporting(self.request.progress) as self._report,
                self.inputs.running(),
                watching_loops(self.game, self.request.max_positions),
            ):
                yield
        except CannotMerge as obstacle:
            raise CannotSearch(f"its ways through a step cannot be merged: {obstacle}") from None
        except CannotSearch:
            self._forget()  # its table may hold bounds that the obstacle has made false
            raise
        finally:
            self._is_asked, self.seconds = False, self.seconds + perf_counter() - began
            self._rest()

    @cached_property
    def _points(self) -> Model:
        return self.models.points()

    @property
    def _searched(self) -> Model:
        return self._points if self.merges else self.model

    @cached_property
    def _own_guess(self) -> Size | None:
        return estimated_afresh(self._searched, self.key(self.game.start), self.tuning)

    @cached_property
    def _rough_size(self) -> Size | None:
        return self.size or estimated_by_variety(self._searched, self.key(self.game.start))

    def _brancher(self, is_compiled: bool) -> Brancher:
        model, watch = self._searched, None if self.merges else self._watch
        self._limits = limits_for(model.game, self.request.max_positions)
        if not is_compiled:
            return Brancher(model, watch, self._limits.check_growth)
        from zermelo.model.compiled.brancher import CompiledBrancher

        compiled, insist = compile_model(model, self.tuning), bool(self.request.compile)
        return CompiledBrancher(compiled, watch, self._limits.check_growth, insist, any_order=self._is_advised)

    def _rest(self) -> None:
        if self._prover:
            self._prover.brancher.rest()
            if self._prover.adviser:
                self._prover.adviser.prover.brancher.rest()

    def _forget(self) -> None:
        self._rest()
        self._earlier_ways, self._earlier_positions = self.ways, self.positions
        self.has_cycles, self._prover = self.saw_cycles(), None

    def _stop_compiling(self, obstacle: CannotCompile) -> None:
        if self.request.compile and not isinstance(obstacle, SeesOrder):
            raise Unsupported(f"The rules cannot be compiled: {obstacle}") from None
        self._compiles, self.not_compiled = False, self.not_compiled or str(obstacle)
        self._is_advised = isinstance(obstacle, SeesOrder)

    def _merge(self) -> None:
        from zermelo.explore.merging.checks import check_plays_alike

        check_plays_alike(self.model, self._points, self.game.start)
        self.merges = True

    def _check_floats(self) -> None:
        """Floats that the rules round are left to a listing, which has the means to solve the game as it was meant."""
        model, brancher = self._searched, self._prover.brancher if self._prover else None
        objects = [*(brancher.new_objects() if brancher else ())]
        objects += self.models.point_game.states.values.values() if self.merges and self.models.point_game else ()
        while objects:
            if any(isinstance(each, float) and has_drifted(each) for each in objects):
                raise CannotSearch("a float in its positions has been rounded")
            parts = chain.from_iterable(map(_parts_of, objects))
            objects = [each for each in parts if type(each) not in (int, str)]
        if self.model.rounded or model.rounded or (brancher and brancher.rounded):
            raise CannotSearch("it uses a float that is no simple fraction")

    def _look(self) -> None:
        """Pass on the progress, and stop a search that has come to one of its limits."""
        request, tuning, brancher, name = self.request, self.tuning, self.prover.brancher, self.game.name
        if request.compile is None and not (self._compiles or self.not_compiled):  # noqa: SIM102
            if self.ways > tuning.compile_after_edges:
                raise _WorthCompiling
        if len(brancher.keys) and request.max_positions is None:
            self._limits.check("plain", brancher.keys, brancher.labels.table, 0, 0)
        if request.max_positions is not None and self.positions > request.max_positions:
            raise TooLarge(
                f"{self.game.source}: The search of {name} has passed {int(request.max_positions):,} positions. "
                "Try smaller settings, or raise the limit with max_positions= (--max-positions)."
            )
        if not self._has_answered:
            self._check_hope()
        if self.work > self.most_work:
            raise OverAllowance("That would take a much longer search.")
        self._tell_progress()

    def _tell_progress(self) -> None:
        if self._is_asked:
            self._report(Doing(f"Searching for a proof: {counted(self.positions, 'position')}", self._outlook))

    def _check_hope(self) -> None:
        """Give up the search for the first answer if the game looks far too large, or a listing looks quicker."""
        tuning, work = self.tuning, self.work * max(1, self.prover.brancher.width / _SHORT_KEY)
        if work > tuning.hopeless_after_ways and self.request.max_positions is None:
            most = tuning.hopeless_positions * (tuning.hopeless_after_ways / work) ** tuning.hopeless_power
            if size := self._size_if_over(max(most, tuning.daunting_positions)):
                raise TooLarge(
                    f"{self.game.source}: {self.game.name} looks to have about {size}, and no quick win. Even a "
                    "search, which needs at least about the square root of that, is hopeless. Try smaller settings or "
                    "a later position, or search on regardless by giving max_positions= (--max-positions)."
                )
        if self.work > self._next_doubt and (self.saw_cycles() or not self.size):
            self._next_doubt = 3 * self.work
            # A lone player's search gains only by a quick win, since no opponent's reply cuts it short.
            if self.game.players == 1 or not self.looks_to_have(
                min(tuning.positions_per_cyclic_way * self.ways, tuning.most_shown_positions)
            ):
                raise CannotSearch("its play goes round or lasts long, so a listing looks quicker")

    def _size_if_over(self, positions: float) -> Size | None:
        """A guess at what follows the position under test, if that is more. A late position may be in easy reach."""
        size, key = self._rough_size, self.prover.tested
        if size and size.positions > positions and key not in (None, self.key(self.game.start)):
            size = self._size_after(key)
        return (
            size if size and size.positions > positions and self.looks_to_have(self.tuning.census_positions) else None
        )

    def _guess_after(self, key: Key) -> Size | None:
        return estimated_afresh(self._searched, key, self.tuning) or estimated_by_variety(self._searched, key)

    def _outlook(self) -> str:
        size = f"The whole game looks to have about {self._rough_size}. " if self._rough_size else ""
        slow = f" Its rules run as plain Python, which is slower: {self.not_compiled}" if self.not_compiled else ""
        return (
            f"{size}A search leaves out most positions, but cannot tell how long it will take. "
            f"Smaller settings, a later position or a canonical= for the game's symmetry would help.{slow}"
        )


def _parts_of(value: Any) -> Iterable[Any]:
    if isinstance(value, tuple | frozenset):
        return value
    is_record = dataclasses.is_dataclass(value) and not isinstance(value, type)
    return [getattr(value, each.name) for each in dataclasses.fields(value)] if is_record else parts_in(value)
