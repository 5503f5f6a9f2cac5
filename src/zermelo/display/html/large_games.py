"""The records of a game with up to millions of edges: one for each step, read straight from the solved graph."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from zermelo.display.content.measures import measure_of
from zermelo.display.content.naming import Naming
from zermelo.display.content.narration import Heard, Narrator, Telling, name_of
from zermelo.display.content.points import News
from zermelo.display.content.scenes import Scene, Scenery
from zermelo.display.html.packing import BLOCK
from zermelo.display.html.records import ONWARD, OVER, WITHIN, Records, squares_by_option, too_large
from zermelo.graph.graph import CHANCE, END
from zermelo.model.reading.reach import Reach
from zermelo.rules.game import Position, key_of
from zermelo.rules.turn import EVERYTHING
from zermelo.solution.queries import Edges, facts_of
from zermelo.solution.solution import Solution
from zermelo.support.progress import Report

_REMEMBERED = 1 << 18
_NO_EVENT = Heard((None,), (1,), CHANCE, EVERYTHING, "", Naming())
_SAMPLES = 5  # of blocks, which tell early that a game will not fit


class _Runner(Narrator):
    """Goes on to the end of the step by the first way that can happen."""

    edges: Edges
    player = 0
    has_secrets = False  # whether a step has used seeing=, so that the graph's nodes are not its events

    def _unplanned(self, event: Heard) -> int | None:
        if event.seeing is not EVERYTHING:
            self.has_secrets = True
            return None
        chooser = (self.player + event.seat) % self._players
        if event.seat == CHANCE or chooser not in self.edges.fixed.by_player:
            return 0
        events = tuple([each.options[each.index] for each in self._telling.events])
        asked = self.edges.fixed.ask(chooser, self._telling.position, event.options, events, EVERYTHING)
        shares = dict(zip(asked.outcomes, asked.chances, strict=True))
        event.chances = [shares.get(index, 0) for index in range(len(event.options))]
        return next(index for index, share in enumerate(event.chances) if share)


class LargeGame:
    """Positions are written in sorted order, where neighbours are most alike."""

    def __init__(self, solution: Solution, edges: Edges) -> None:
        self.facts = facts = facts_of(solution)
        self.game, self.edges, self.scenery = facts.game, edges, Scenery(facts.game)
        self.runner = _Runner(facts.game)
        self.runner.edges = edges
        self.measures = [measure_of(solution, player) for player in range(facts.game.players)]
        self.keys: list[Any] = list(edges.keys)
        self.player = 0  # on turn, if the graph tells
        self.order = list(range(len(self.keys)))
        with suppress(TypeError):
            self.order = sorted(self.order, key=self.keys.__getitem__)
        self.rank = np.argsort(self.order)
        self.record_at = np.where(edges.number < 0, -1, self.rank[edges.number]).data  # for the first node of each step
        self.speaks = Reach.of(facts.game).may_name("say")
        names_player = "player" in facts.game._show_names and not edges.tracks_players
        self.viewers = range(facts.game.players if names_player else 1)
        self.choosers: set[int] = set()
        self._begin()

    def written(self, room: int, report: Report) -> dict[str, Any] | None:
        """What `play_data` needs; None if a step turns out to have secrets."""
        blocks = [self.order[first : first + BLOCK] for first in range(0, len(self.order), BLOCK)]
        if len(blocks) > 4 * _SAMPLES:
            for sample in range(_SAMPLES):
                if not self._add(blocks[len(blocks) * (2 * sample + 1) // (2 * _SAMPLES)]):
                    return None
            if self.records.size * len(blocks) / _SAMPLES > 1.5 * room:
                raise too_large()
            self._begin()
        for done, block in enumerate(blocks):
            report(f"Writing: {done * BLOCK:,} of {len(self.order):,} positions")
            if not self._add(block):
                return None
            if self.records.size > room:
                raise too_large()
        seats = range(self.game.players) if self.facts.turns and self.choosers else sorted(self.choosers)
        start = [int(self.rank[self.edges.start]), 0 if self.edges.tracks_players else self.facts.player]
        return {"records": self.records.text(), "start": start, "seats": list(seats), "alike": []}

    def _begin(self) -> None:
        self.records = Records()
        self._heads: dict[Any, tuple[int, ...]] = {}  # of ways, by all that they depend on
        self._worth = lru_cache(_REMEMBERED)(self._worth_of)

    def _add(self, block: list[int]) -> bool:
        """Write the steps of some positions, unless one has secrets."""
        steps = list(map(self._step, block))
        if not self.runner.has_secrets:
            self.records.add(steps)
        return not self.runner.has_secrets

    def _step(self, number: int) -> list[int]:
        key, fields = self.keys[number], len(self.game.fields)
        position: Position = key[:fields]
        self.player = self.runner.player = key[fields] if self.edges.tracks_players else 0
        if len(self._heads) > _REMEMBERED:
            self._heads.clear()
        scenes = [self.scenery.scene(position, self.player + viewer) for viewer in self.viewers]
        record: list[int] = []
        self._point(record, self.runner.tell(position, ()), [], self.edges.root[number], scenes)
        return record

    def _point(self, record: list[int], telling: Telling, path: list[int], node: int, scenes: Sequence[Scene]) -> None:
        """`telling` goes by `path`, and from there to the end of the step by the first ways."""
        if self.runner.has_secrets:
            return
        edges, records, runner, player, depth = self.edges, self.records, self.runner, self.player, len(path)
        event = telling.events[depth] if telling.events else _NO_EVENT
        options, chances, first = event.options, event.chances, edges.first[node]
        indices = range(len(options))
        if chances is not None and event.seat != CHANCE:
            indices = [index for index in indices if chances[index]]  # type: ignore[assignment]
        chooser = None if event.seat == CHANCE else (player + event.seat) % self.game.players
        record += records.point(
            player,
            chooser,
            len(indices),
            lots=((edges.choice[node] - first, 1),) if chances is None else (),
            name=runner.wording.noun(telling.position, options, name_of(event)),
            verb=event.verb,
            opening=runner.lines(telling, -1, player) if telling.opening and not depth else (),
            starts_step=not depth,
        )
        if (board := telling.board_after(depth) if self.speaks else None) is not None:
            scenes = [scene.with_board(board) for scene in scenes]
        record += records.scenes(scenes if board or not depth else ())
        squares = squares_by_option(scenes) if chances is None else {}
        site = event.naming, event.verb, chooser, player, len(options), *[each.seat for each in telling.events[:depth]]
        for edge, index in enumerate(indices, first):
            target, label, option = edges.target[edge], edges.label[edge], options[index]
            leads = OVER if target == END else WITHIN if self.record_at[target] < 0 else ONWARD
            if edge > first and (leads != ONWARD or self.speaks):
                telling = runner.tell(telling.position, [*path, index])
                if runner.has_secrets:
                    return
            elif edge > first:  # the graph knows all the rest
                telling.events[depth].index = index
            clicked = squares.get(key_of(option), ()) if squares else ()
            called = "" if chooser is None else runner.wording.name(telling.position, option)
            said = telling.events[depth].said if telling.events else ()
            key = site, label, leads, repr(option), called, clicked, *said
            if (head := self._heads.get(key)) is None:
                head = self._heads[key] = records.way(
                    leads,
                    runner.wording.offer(telling.position, option) if chances is None else "",
                    None if chances is None else chances[index],
                    News(tuple(runner.lines(telling, depth, player)) if telling.events else ()),
                    None if leads == WITHIN else edges.effect(label),
                    squares=clicked,
                )
            record += head
            if chances is None:
                record += self._worth(label, target, chooser, edges.best[edge])
            if leads == WITHIN:
                self._point(record, telling, [*path, index], target, scenes)
            elif leads == ONWARD:
                record.append(self.record_at[target])
            else:
                record += records.scenes([self.scenery.last_scene(telling, player + each) for each in self.viewers])

    def _worth_of(self, label: int, target: int, chooser: int, is_best: bool) -> tuple[int, ...]:
        self.choosers.add(chooser)
        facts, measure, value = self.facts, self.measures[chooser], self.edges.value(label, target, chooser)
        steps = None if facts.has_chance or facts.is_average else self.edges.steps(label, target)
        return self.records.worth(
            measure.grade(value, is_best), is_best, measure.outlook(value, steps, facts.is_average)
        )
