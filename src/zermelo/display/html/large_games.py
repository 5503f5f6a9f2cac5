"""The records of a game with up to millions of edges: one for each step, read straight from the solved graph.

Running the rules is what takes the time. They are run to make a step's `Form`: its record, with blanks for the scenes,
the worths and the next steps. Steps that have the same edges and agree in the fields behind their events share a form.
"""

from collections.abc import Sequence
from contextlib import suppress
from operator import attrgetter
from typing import Any

import numpy as np

from zermelo.display.content.naming import Naming
from zermelo.display.content.narration import Heard, Narrator, Telling, name_of
from zermelo.display.content.points import News
from zermelo.display.content.scenes import Scene, Scenery
from zermelo.display.content.words import item_text
from zermelo.display.html.forms import LAST_SCENES, NEXT_STEP, SCENES, WORTH, Block, Draft, Form
from zermelo.display.html.packing import BLOCK, flattened
from zermelo.display.html.records import ONWARD, OVER, WITHIN, Records, squares_by_option, too_large
from zermelo.display.html.worths import Worths
from zermelo.graph.graph import CHANCE, END
from zermelo.graph.keys import signature
from zermelo.model.reading.event_fields import fields_behind_events
from zermelo.model.reading.reach import Reach
from zermelo.rules.board import Board
from zermelo.rules.game import Position, key_of
from zermelo.rules.turn import EVERYTHING
from zermelo.solution.queries import Edges, facts_of
from zermelo.solution.solution import Solution
from zermelo.support.progress import Report

_REMEMBERED = 1 << 16
_NO_EVENT = Heard((None,), (1,), CHANCE, EVERYTHING, "", Naming())
_moves_of = attrgetter("moves")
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


class _Replayer(Narrator):
    """Follows a whole path to see how the game ends, and spends no time on what its events are called."""

    def _called(self, options: tuple[Any, ...]) -> tuple[str, Naming]:
        return "", _NO_EVENT.naming


class LargeGame:
    """Positions are written in sorted order, where neighbours are most alike."""

    def __init__(self, solution: Solution, edges: Edges) -> None:
        self.facts = facts = facts_of(solution)
        self.game, self.edges, self.scenery = facts.game, edges, Scenery(facts.game)
        self.runner, self.replayer, self.worths = _Runner(facts.game), _Replayer(facts.game), Worths(solution, edges)
        self.runner.edges = edges
        self.keys: list[Any] = list(edges.keys)
        self.order = list(range(len(self.keys)))
        with suppress(TypeError):
            self.order = sorted(self.order, key=self.keys.__getitem__)
        self.rank = np.argsort(self.order)
        self.record_at = np.where(edges.number < 0, -1, self.rank[edges.number]).data  # for the first node of each step
        self.speaks = Reach.of(facts.game).may_name("say")
        names_player = "player" in facts.game._show_names and not edges.tracks_players
        self.viewers = range(facts.game.players if names_player else 1)
        behind = fields_behind_events(facts.game)
        is_own = len(behind) == len(facts.game.fields) or edges.fixed.by_player or self.runner.wording.goes_by_position
        self.behind = None if is_own else behind  # None if each step has a form of its own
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
        self._forms: dict[Any, Form] = {}  # likewise
        self._endings: dict[Any, list[int]] = {}  # the last scenes, by their `final=`

    def _add(self, numbers: list[int]) -> bool:
        """Write the steps of some positions, unless one has secrets."""
        for remembered in (self._heads, self._forms, self._endings):
            if len(remembered) > _REMEMBERED:
                remembered.clear()
        keys = list(map(self.keys.__getitem__, numbers))
        places = [(key[:-1], key[-1]) if self.edges.tracks_players else (key, 0) for key in keys]
        scenes = [[self.scenery.scene(position, player + each) for each in self.viewers] for position, player in places]
        forms = list(map(self._form, numbers, places, scenes))
        if self.runner.has_secrets:
            return False
        edges, records = self.edges, self.records
        block = Block(forms, np.asarray(edges.first)[np.asarray(edges.root)[numbers]])
        block.fill(NEXT_STEP, np.asarray(self.record_at)[np.asarray(edges.target)[block.edges(NEXT_STEP)]])
        block.fill(WORTH, *flattened(self.worths.written(records, block.edges(WORTH))))
        shown = [scenes[at] if board is None else _with_board(scenes[at], board) for at, board in block.blanks(SCENES)]
        block.fill(SCENES, *flattened(list(map(records.scenes, shown))))
        last = [self._last_scenes(places[at], path) for at, path in block.blanks(LAST_SCENES)]
        block.fill(LAST_SCENES, *flattened(last))
        records.add(*block.records())
        return True

    def _last_scenes(self, place: tuple[Position, int], path: Sequence[int]) -> list[int]:
        position, player = place
        telling = self.replayer.tell(position, path)
        final = None if telling.final is None or telling.board else (signature(telling.final), player)
        if final is None or final not in self._endings:
            scenes = [self.scenery.last_scene(telling, player + each) for each in self.viewers]
            self._endings[final] = self.records.scenes(scenes)
        return self._endings[final]

    def _form(self, number: int, place: tuple[Position, int], scenes: list[Scene]) -> Form:
        (position, player), shared = place, None
        if self.behind is not None and not any(map(_moves_of, scenes)):
            shared = self.edges.shape(number), player, signature([position[at] for at in self.behind])
            if (form := self._forms.get(shared)) is not None:
                return form
        self.runner.player, root = player, self.edges.root[number]
        self._draft = Draft(self.edges.first[root])
        self._point(self.runner.tell(position, ()), [], root, scenes)
        form = self._draft.form()
        if shared is not None:
            self._forms[shared] = form
        return form

    def _point(self, telling: Telling, path: list[int], node: int, scenes: Sequence[Scene]) -> None:
        """Add a point to the form. `telling` goes by `path`, and then to the end of the step by the first ways."""
        if self.runner.has_secrets:
            return
        edges, records, runner, depth = self.edges, self.records, self.runner, len(path)
        event, player = telling.events[depth] if telling.events else _NO_EVENT, runner.player
        options, chances, first = event.options, event.chances, edges.first[node]
        indices: Sequence[int] = range(len(options))
        if chances is not None and event.seat != CHANCE:
            indices = [index for index in indices if chances[index]]
        chooser = None if event.seat == CHANCE else (player + event.seat) % self.game.players
        self._draft.numbers += records.point(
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
            scenes = _with_board(scenes, board)
        if board is not None or not depth:
            self._draft.leave_blank(SCENES, first, board)
        else:
            self._draft.numbers += records.scenes(())
        squares = squares_by_option(scenes) if chances is None else {}
        naming, meanings = event.naming._replace(outcomes=()), event.naming.outcomes
        site = naming, event.verb, chooser, player, len(options), *[each.seat for each in telling.events[:depth]]
        for edge, index in enumerate(indices, first):
            target, label, option = edges.target[edge], edges.label[edge], options[index]
            leads = OVER if target == END else WITHIN if self.record_at[target] < 0 else ONWARD
            if edge > first and (leads == WITHIN or self.speaks):
                telling = runner.tell(telling.position, [*path, index])
                if runner.has_secrets:
                    return
            elif edge > first:  # the graph knows all the rest
                telling.events[depth].index = index
            clicked = squares.get(key_of(option), ()) if squares else ()
            called = "" if chooser is None else runner.wording.name(telling.position, option)
            said = telling.events[depth].said if telling.events else ()
            meaning = item_text(meanings[option], index) if len(meanings) else None
            key = site, label, leads, repr(option), meaning, called, clicked, *said
            if (head := self._heads.get(key)) is None:
                head = self._heads[key] = records.way(
                    leads,
                    runner.wording.offer(telling.position, option) if chances is None else "",
                    None if chances is None else chances[index],
                    News(tuple(runner.lines(telling, depth, player)) if telling.events else ()),
                    None if leads == WITHIN else edges.effect(label),
                    squares=clicked,
                )
            self._draft.numbers += head
            if chances is None and chooser is not None:
                self.choosers.add(chooser)
                self._draft.leave_blank(WORTH, edge)
            if leads == WITHIN:
                self._point(telling, [*path, index], target, scenes)
            else:
                self._draft.leave_blank(NEXT_STEP if leads == ONWARD else LAST_SCENES, edge, (*path, index))


def _with_board(scenes: Sequence[Scene], board: Board) -> list[Scene]:
    return [scene.with_board(board) for scene in scenes]
