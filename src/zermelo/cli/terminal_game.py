"""One game in the terminal, between a person and best play."""

import random
import sys
from collections.abc import Sequence
from textwrap import fill, indent
from typing import Any, NamedTuple

from zermelo.algebra.conjecture import MARK, holds_conjecture
from zermelo.algebra.number_text import short_text
from zermelo.cli.output import say
from zermelo.cli.typed_moves import are_squares, exact_moves, is_drawn, is_numbered, shortened_moves, why_not
from zermelo.display.content.hints import Hints
from zermelo.display.content.marks import marks_of
from zermelo.display.content.narration import Line
from zermelo.display.content.players import player_name
from zermelo.display.content.points import Point, Way
from zermelo.display.content.words import name_text
from zermelo.display.text.layout import columns
from zermelo.display.text.scenes import line_text, scene_text
from zermelo.graph.effects import Effect
from zermelo.rules.text import counted, side_by_side, value_text
from zermelo.solution.solution import Solution

QUIET_STEPS = 1_000  # with nothing for the person to decide, before they are asked whether to go on
MOST_LISTED = 40
_WIDTH = 79

HELP = """\
Type a move, enough of its start to tell it apart, or #3 for the third in the list. Also:
  hint, ?   what each move is worth
  undo      take back your last move; chance is drawn afresh
  moves     list every move
  quit      stop, and see what your mistakes cost
If a move has the name of one of these, write /hint, /undo or /quit."""

_COMMANDS = {"?": "hint", "hints": "hint", "back": "undo", "exit": "quit", "list": "moves"} | {
    name: name for name in ("hint", "undo", "moves", "quit", "help")
}
_INITIALS = {"h": "hint", "u": "undo", "m": "moves", "q": "quit"}


class Made(NamedTuple):
    """A move of the person's, and how things stood before it."""

    point: Point
    way: Way
    totals: dict[Any, Any]
    shown: dict[Any, Any]
    kept: list[Line]
    known: list[Line]


class Left(Exception):
    """The person quit, or their input ended."""


class TerminalGame:
    """Totals are kept by tally, and payoffs by player."""

    def __init__(self, solution: Solution, you: int, seed: int | None) -> None:
        self.point, self.you, self.dice = Point(solution), you, random.Random(seed)
        self.players = self.point.game.players
        self.made: list[Made] = []
        self.totals: dict[Any, Any] = {}
        self.shown = self.totals  # as they stood when there was last no secret
        self.kept: list[Line] = []  # the lines that wait until there is no secret
        self.known: list[Line] = []  # those of this step that were told all the same
        self._quiet = 0

    def play(self) -> None:
        """Play to the end, or until the person leaves."""
        if marks := marks_of(self.point):
            say(f"Marks: {', '.join(f'{mark} for {self._name(player)}' for player, mark in sorted(marks.items()))}.")
        try:
            while self._go_on():
                pass
        except Left:
            say("You left the game.")
        say(self._review(), end="")

    def _go_on(self) -> bool:
        """Play one event. False once the game is over."""
        point = self.point
        self._tell(point.opening)
        if point.chooser == self.you and point.is_free:
            self._tell(_without(point.known, self.known))
            self.known = point.known
            way, point = self._ask(), self.point
            self.made.append(Made(point, way, self.totals, self.shown, self.kept, self.known))
            self._quiet = 0
        else:
            lots = point.lots if point.is_free else [(way, way.chance) for way in point.ways]
            way = lots[0][0] if point.is_free and len(lots) == 1 else self._draw(lots)
        self._tell_news(way)
        if (effect := point.done_on(way)) is not None:
            self._add(effect)
            self.shown = self.totals if point.settles(way) else self.shown
            self.known, self._quiet = [], self._quiet + 1
        if (following := point.after(way)) is None:
            assert effect is not None
            self._finish(effect, way)
            return False
        self.point = following
        if not point.facts.deciders and following.scene != point.scene and _is_short(picture := self._picture()):
            say(picture)
        return self._quiet < QUIET_STEPS or self._pause()

    def _draw(self, weighted: Sequence[tuple[Any, Any]]) -> Any:
        total = sum(weight for _, weight in weighted)
        return self.dice.choices([each for each, _ in weighted], [float(weight / total) for _, weight in weighted])[0]

    def _tell_news(self, way: Way) -> None:
        def is_own(line: Line) -> bool:
            return line.kind == "move" and line.who == self.you

        news = self.point.news(way)
        self._tell([line for line in news.lines if not news.is_private or line.kind != "move" or is_own(line)])
        self.kept = self.kept + [line for line in _without(news.kept, self.known) if not is_own(line)]
        if news.reveals:
            self._tell(self.kept, is_late=True)
            self.kept = []

    def _tell(self, lines: Sequence[Line], is_late: bool = False) -> None:
        for line in lines:
            say(line_text(line, self._name, is_late))

    def _ask(self) -> Way:
        """The person's move. An undo changes the point that it is made at."""
        self._show_decision()
        while True:
            text = _read("Your move> ").strip()
            word = text.casefold().removeprefix("/")
            ways = exact_moves(self.point, text)
            if not ways and word not in _COMMANDS:
                ways = shortened_moves(self.point, text)
            if len(ways) == 1:
                return ways[0]
            if ways:
                numbered = [f"#{self.point.ways.index(way) + 1} {self._in_full(way)}" for way in ways[:6]]
                say(f"That could be {' or '.join(numbered)}{' or others' * (len(ways) > 6)}.")
            elif command := _COMMANDS.get(word) or _INITIALS.get(word):
                self._obey(command)
            else:
                say(why_not(self.point, text) if text else "Type a move, hint, undo, quit or help.")

    def _in_full(self, way: Way) -> str:
        is_taking = self.point.wording.amount(self.point.position, way.option)
        return way.label + f" (leaving {way.option})" * bool(is_taking)

    def _obey(self, command: str) -> None:
        if command == "quit":
            raise Left
        if command == "undo":
            self._undo()
        else:
            say(self._hint() if command == "hint" else self._list(None) if command == "moves" else HELP)

    def _undo(self) -> None:
        if not self.made:
            say("There is no move to take back.")
            return
        point, way, self.totals, self.shown, self.kept, self.known = self.made.pop()
        # What was seen since must tell nothing, so the secret is drawn again from what the chooser knew.
        self.point, self.kept = (self._draw(alike), []) if (alike := point.redrawn()) else (point, self.kept)
        say(f"You take back {way.label}.{' What you cannot see is drawn afresh.' * bool(alike)}")
        self._show_decision()

    def _show_decision(self) -> None:
        lines = [self._picture(is_own=True), self._score(), self.point.sight, self._list(MOST_LISTED)]
        say("", *filter(None, lines))

    def _picture(self, is_own: bool = False) -> str:
        point = self.point
        scene, ways = (point.own_scene, point.ways) if is_own else (point.scene, [])
        return indent(scene_text(scene, self._name, [(way.option, way.label) for way in ways]), "  ")

    def _list(self, most: int | None) -> str:
        point = self.point
        ways, heading = point.ways[:most], f"Which {point.name}?" if point.name else "Moves:"
        wording, first = point.wording, (point.position, ways[0].option)
        if wording.are_positions and not (wording.name(*first) or wording.taking(*first)):
            heading = "Move to:"
        labels = [way.label for way in ways]
        if most and are_squares(point):
            return f"Type a row and a column, such as {labels[0].replace('row ', '').replace(', column', '')}."
        if all(is_drawn(point, way) for way in ways):
            drawings = [wording.drawing(way.option) for way in ways]
            boards = side_by_side([f"#{number}\n{drawing}" for number, drawing in enumerate(drawings, 1)])
            text = f"{heading}\n{indent(boards, '  ')}"
        elif is_numbered(point) and any(len(label) > 9 or not label.isalpha() for label in labels):
            text = f"{heading}\n{_numbered(labels)}"
        else:
            text = " | ".join(label.replace(" ", "\0") for label in labels).replace(" |", "\0|")  # a move stays whole
            text = fill(
                f"{heading} {text}", _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
            )
        rest = len(point.ways) - len(ways)
        return text.replace("\0", " ") + (f"\n  and {rest:,} more: type moves to list them all" if rest else "")

    def _hint(self) -> str:
        point, hints = self.point, Hints(self.point)
        worths = hints.worths
        ranked = sorted(point.ways, key=lambda way: (way != point.played, worths[way.number].cost))
        is_lost = hints.measure.kind == "verdict" and not worths[ranked[0].number].value
        rows, mark = [], "best" + MARK * holds_conjecture([each.value for each in worths.values()])
        for way in ranked[:MOST_LISTED]:
            value, is_best, _ = worths[way.number]
            outlook, exact = hints.outlook(way), short_text(value)
            shows_fraction = (
                "/" in exact and len(exact) < 16 and exact not in outlook and hints.measure.kind != "verdict"
            )
            label = f"#{point.ways.index(way) + 1} " * is_drawn(point, way) + way.label
            rows.append((label, outlook + f" ({exact})" * shows_fraction, mark * (is_best and not is_lost)))
        rest = len(ranked) - len(rows)
        return columns(rows, indent=2) + (f"\n  and {rest:,} more, none of them better" if rest else "")

    def _add(self, effect: Effect) -> None:
        amounts = [*effect.shown_counts, *enumerate(effect.payoffs)]
        self.totals = self.totals | {key: self.totals.get(key, 0) + n for key, n in amounts}

    def _score(self) -> str:
        parts = [
            f"{name_text(name)}: {value_text(total)}" for name, total in self.shown.items() if isinstance(name, str)
        ]
        if any(self.shown.get(player) for player in range(self.players)):
            whose = ["payoff:"] if self.players == 1 else [f"{self._name(each)}:" for each in range(self.players)]
            parts = [f"{name} {value_text(self.shown[each])}" for each, name in enumerate(whose)] + parts
        return f"Totals: {', '.join(parts)}." if parts else ""

    def _pause(self) -> bool:
        """After a long run with nothing to decide: whether to go on."""
        self._quiet = 0
        say("\n".join(filter(None, [f"{QUIET_STEPS:,} steps went by with no move of yours.", self._score()])))
        others_only = not self.point.facts.turns and self.you not in self.point.facts.deciders
        if others_only and self.point.solution.endless == 1:
            say("Play never ends from here.")
            return False
        if _read("Press Enter to go on, or type quit> ").strip().casefold().removeprefix("/") in ("q", "quit", "exit"):
            raise Left
        return True

    def _finish(self, effect: Effect, way: Way) -> None:
        winners = [player for player, result in enumerate(effect.results) if result == "win"]
        if not effect.results:
            verdict = "The game is over."
        elif effect.results[self.you] != "lose":
            verdict = "You win." if winners else "The game is a draw."
        else:
            verdict = f"You lose: {self._name(winners[0])} wins." if winners else "You lose."
        scene = self.point.last_scene(way)
        picture = scene_text(scene, self._name) + "\n(before the last step)" * scene.is_stale
        say("", *filter(None, [indent(picture, "  "), verdict, self._score()]))

    def _review(self) -> str:
        """What each mistake cost."""
        if not self.made:
            return ""
        lines = [
            f"  move {number}{self._place(point)}: {regret}\n"
            for number, (point, way, *_) in enumerate(self.made, 1)
            if (regret := Hints(point).regret(way))
        ]
        first = self.made[0].point
        is_lost = not lines and self.players == 2 and first.is_free and Hints(first).is_lost
        heading = "This seat cannot win against best play: every first move loses.\n" * is_lost
        heading += f"You made {counted(len(lines), 'mistake') if lines else 'no mistakes'} in "
        mark = MARK * (
            self.point.facts.is_endless and any(holds_conjecture(each.point.solution.moves) for each in self.made)
        )
        return f"{heading}{counted(len(self.made), 'move')}{mark}{':' if lines else '.'}\n{''.join(lines)}"

    def _place(self, point: Point) -> str:
        """Where a move was made, if that takes only a few words."""
        return f", at {picture}" if _is_short(picture := scene_text(point.own_scene, self._name)) else ""

    def _name(self, player: int) -> str:
        if player == self.you:
            return "you"
        return "the computer" if self.players == 2 else player_name(player, self.point.game)


def _numbered(labels: list[str]) -> str:
    """Labels after their numbers, in as many columns as fit."""
    digits = len(str(len(labels)))
    cells = [f"{f'#{number}':>{digits + 1}}  {label}  " for number, label in enumerate(labels, 1)]
    across = max(1, _WIDTH // (max(map(len, cells)) + 2))
    return columns([cells[first : first + across] for first in range(0, len(cells), across)], indent=2)


def _is_short(picture: str) -> bool:
    return 0 < len(picture) <= 50 and "\n" not in picture


def _without(lines: Sequence[Line], others: Sequence[Line]) -> list[Line]:
    """The lines that are left once one is taken out for each of the others."""
    left = list(lines)
    for line in others:
        if line in left:
            left.remove(line)
    return left


def _read(prompt: str) -> str:
    """A line of input. What comes from a pipe is echoed, so that the output reads as a game."""
    try:
        say(prompt, end="")
        text = input()
    except (EOFError, KeyboardInterrupt):
        say()
        raise Left from None
    except UnicodeDecodeError:
        say("\nThat input is not UTF-8 text.")
        raise Left from None
    if not sys.stdin.isatty():
        say("".join(filter(str.isprintable, text)))
    return text
