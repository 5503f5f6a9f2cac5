"""The words for a game's players, positions, events and worths."""

import math
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from zermelo.algebra.number_text import decimal_text, exact_text
from zermelo.display.content.boards import board_at, board_in_field, board_name, in_a_line
from zermelo.display.content.measures import Measure, measure_of
from zermelo.display.content.naming import owned
from zermelo.display.content.narration import Given, Narrator, Telling
from zermelo.display.content.players import player_name
from zermelo.display.content.scenes import Scenery
from zermelo.display.content.words import is_readable, name_text, plain_text
from zermelo.graph.graph import CHANCE
from zermelo.model.tree import is_point
from zermelo.rules.board import Board
from zermelo.rules.game import Position
from zermelo.rules.impartial import GameSum, Impartial
from zermelo.rules.pieces import Sum
from zermelo.rules.secrets import public_fields, public_part
from zermelo.rules.text import value_text
from zermelo.rules.titles import has_positions
from zermelo.simulations.returns import returned_in
from zermelo.simulations.translated import played_source, program_of
from zermelo.solution.queries import variables_in
from zermelo.studies.reasons.gathering import Room
from zermelo.studies.reasons.spots import Branch, Spot, Stake, Worth

_LONGEST_FRACTION = 9
_LONGEST_NAME = 44
_UNCHANGED = "the starting position"
_NOUNS = {"chance": "outcome"}  # for an event that has only its verb as a name
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_DIGITS = 4
_MOST_DIGITS = 8


def truth_text(name: str, truth: bool) -> str:
    """`ill` or `not ill`."""
    return name if truth else f"not {name}"


def event_text(name: str, outcome: str) -> str:
    """An event with its outcome: `die 4`; or for a comparison, what turned out to be true: `r >= 0.2`."""
    parts = re.split(r" ([<>]=?) ", name)
    if len(parts) == 3 and outcome in ("yes", "no"):
        return name if outcome == "yes" else f"{parts[0]} {_OPPOSITES[parts[1]]} {parts[2]}"
    return f"{name}{' is' * name.endswith(')')} {outcome}".strip()


def no_better(count: int) -> str:
    """The sentence for the moves that are not shown."""
    return "The one other move is no better." if count == 1 else f"The other {count:,} moves are no better."


def digits_for(worths: Iterable[Worth]) -> int:
    """How many digits it takes to tell some worths apart, as far as the bound on floats allows."""
    finite = [each for each in worths if abs(each) != math.inf]
    counts = {
        digits: len({decimal_text(each, digits) for each in finite}) for digits in range(_DIGITS, _MOST_DIGITS + 1)
    }
    return max(counts, key=counts.__getitem__)


class Names:
    """Names things for one reasoning, and remembers whether any number had to be rounded."""

    def __init__(self, start: Spot, room: Room) -> None:
        self.start, self.game, self.room = start, start.facts.game, room
        self.narrator = Narrator(self.game)
        self.wording, self._scenery = self.narrator.wording, Scenery(self.game)
        self.has_rounded = False
        self.noun = "position" if has_positions(self.game) else "situation"

    # Numbers.

    def is_whole(self, number: Worth) -> bool:
        """Whether a number is shown exactly."""
        return abs(number) == math.inf or (
            not isinstance(number, float) and len(exact_text(number)) <= _LONGEST_FRACTION
        )

    def number(self, number: Worth, digits: int = _DIGITS) -> str:
        """A short exact number as a fraction. Any other is a decimal, so that a decimal is always a rounded number."""
        if self.is_whole(number):
            return decimal_text(number) if isinstance(number, float) else exact_text(number)
        self.has_rounded = True
        text = decimal_text(number if isinstance(number, float) else Fraction(number), digits)
        return f"about {round(number)}" if " " in text else f"about {text}" if text.lstrip("-").isdecimal() else text

    def about(self, number: Worth, digits: int = _DIGITS) -> str:
        """A number in a sentence: `1/3`, or `about 0.5306`."""
        text = self.number(number, digits)
        return text if self.is_whole(number) else f"about {text.removeprefix('about ')}"

    def measure(self, stake: Stake) -> Measure:
        """What kind of number a worth is."""
        is_played_for = stake.name in ("payoff", self.start.facts.objective.name)
        return measure_of(self.start.view, stake.player) if is_played_for else Measure("average", stake.name)

    def meaning(self, stake: Stake, whose: str = "") -> str:
        """What a worth is, as in `your chance to win`."""
        measure, whose = self.measure(stake), whose or self.whose(stake.player)
        mean = "average " * self.start.facts.has_chance
        if measure.kind == "chance":
            return f"{whose} chance to {measure.name}"
        if measure.kind != "average":
            return f"{whose} {mean}result, counting a win as 1, a draw as 1/2 and a loss as 0"
        if self.game._is_simulation:
            return self._returned(measure.name)
        if measure.name == "payoff":
            return f"{whose} {mean}payoff from there on"
        return f"the {mean}total of {measure.name} still to come"

    def _returned(self, name: str) -> str:
        """What a simulation's payoff or tally is to its author."""
        written: Any = self.game._written or self.game
        returned = returned_in(played_source(written, program_of(written)))
        if name in returned.words:
            return f"the chance that it returns {returned.words[name]}"
        what = returned.variable or "what it returns" if name == "payoff" else name
        return f"the average of {what} from there on"

    # Players.

    def player(self, player: int) -> str:
        """`you` or `the first player`."""
        return player_name(player, self.game)

    def whose(self, player: int) -> str:
        """`your` or `the first player's`."""
        return "your" if self.game.players == 1 else f"{self.player(player)}'s"

    def verb(self, verb: str) -> str:
        """A verb as it goes with a player's name."""
        return verb if self.game.players == 1 else f"{verb}s"

    def does(self, player: int, verb: str) -> str:
        """`you win` or `the first player wins`."""
        return f"{self.player(player)} {self.verb(verb)}"

    # Positions.

    def position(self, position: Position, player: int | None = None) -> str:
        """The game's own words for a position if they fit on a line, and else its public fields.

        Given the `player` on turn, a field that changes hands with the turn is named after its owner.
        """
        game, first = self.game, position[0] if position else None
        if own := self._own_name(position, player or 0):
            return own
        if isinstance(game, Impartial) and (type(first) is Sum or (len(position) == 1 and type(first) is not int)):
            return self.wording.text(first).removeprefix(f"{game.fields[0]}=")
        values = dict(zip(public_fields(game), public_part(game, position), strict=True))
        if not game.show and (found := board_in_field(game, position)) and (rows := in_a_line(found[1])):
            return ", ".join([rows, *self._fields({k: v for k, v in values.items() if k != found[0]}, player)])
        texts = self._fields(values, player)
        if len(", ".join(texts)) > _LONGEST_NAME:
            at_start = dict(zip(game.fields, self.start.position, strict=True))
            was = self._fields(at_start, None if player is None else self.start.player)
            return ", ".join(text for text in texts if text not in was) or _UNCHANGED
        return ", ".join(texts)

    def _fields(self, values: dict[str, object], player: int | None) -> list[str]:
        """`pot 4`, or `first player 20`. The players' own fields come first, in the order of the players."""
        texts = []
        for (owner, words, _), (name, value) in zip(
            self._scenery.tiles(values, player or 0), values.items(), strict=True
        ):
            if owner is None or player is None:
                texts.append((self.game.players, f"{name_text(name)} {self._field(value)}"))
            else:
                whose = f"{self.whose(owner)} {words}" if words else self.player(owner)
                texts.append((owner, f"{whose.removeprefix('the ')} {self._field(value)}"))
        return [text for _, text in sorted(texts, key=lambda pair: pair[0])]

    def _own_name(self, position: Position, player: int) -> str:
        """What `show` calls a position, if anything."""
        game = self.game
        if (name := board_name(game, position, player)) or not game.show or game.hidden or Sum in map(type, position):
            return name
        drawn = game._shown(position, player)
        if isinstance(drawn, Board):  # a caption such as "25 coins" names a pile, but another may name many boards
            is_pile = len(position) == 1 and type(position[0]) is int and str(position[0]) in drawn.caption.split()
            if is_pile and not drawn.caption.isdecimal():
                return drawn.caption
        elif "\n" not in (text := str(drawn)):
            return text if len(text) <= _LONGEST_NAME and any(map(str.isalpha, text)) else ""
        # An impartial game of numbers is reasoned about by those numbers. In any other they may only be a code.
        board = None if self.wording.are_positions else board_at(game, position, player)
        return f"[{text}]" if board and not board.caption and (text := in_a_line(board)) else ""

    @staticmethod
    def _field(value: object) -> str:
        if type(value) is tuple and len(value) > 3 and all(type(each) is str and len(each) == 1 for each in value):
            return "".join(value)
        return value_text(tuple(value)) if type(value) in (tuple, list) and value else plain_text(value)  # type: ignore[arg-type]

    def place(self, spot: Spot) -> str:
        """Where play stands, as in `pot 4, after die 6`. Empty at the start of a game with no fields."""
        events = self.events(spot)
        return ", ".join(filter(None, [self.position(spot.position, spot.player), events and f"after {events}"]))

    def start_place(self, spot: Spot) -> str:
        """Where play stands at the start, if a few words say it. A drawn board's marks or fields do not."""
        is_raw = (
            self.game.show and not self.wording.are_positions and self._own_name(spot.position, spot.player)[:1] in "["
        )
        place = "" if is_raw else self.place(spot)
        return place if len(place) <= _LONGEST_NAME and _UNCHANGED not in place else ""

    def turn(self, spot: Spot) -> str:
        """A position, with the player on turn where turns pass."""
        where = self.position(spot.position, spot.player)
        whose = f"{self.whose(spot.player)} turn" if self.game.players > 1 and self.narrator.seats_turn else ""
        # A counter keeps its first value in a merged step, so only variables that have changed are told.
        first = self._variables(self.start)
        variables = [(name, value) for name, value in self._variables(spot).items() if value != first.get(name, 0)]
        live = ", ".join(f"{name.replace('_', ' ')} {self._field(value)}" for name, value in variables)
        live = live if len(live) <= _LONGEST_NAME else f"after {self.events(spot)}"
        if where := ", ".join(filter(None, [where, live])):
            return f"{whose}: {where}" if whose else where
        return whose or ("the same again" if spot.key == self.start.key else "play goes on")

    def _variables(self, spot: Spot) -> dict[str, object]:
        """The author's variables that a person can read. An object gives its attributes."""
        found = variables_in(spot.view)
        if self.game._is_simulation and not is_point(spot.point):
            scope = self.telling(spot).scopes[0]
            found = {name: value for name, value in scope.items() if name not in self.game.parameters}
        objects = {id(each): (name, each) for name, each in found.items() if hasattr(each, "__dict__")}
        for name, each in objects.values():
            found |= {f"{name} {key}" if len(objects) > 1 else key: value for key, value in vars(each).items()}
        return {
            name: value
            for name, value in found.items()
            if isinstance(value, int | str | tuple | list) and is_readable(value) and not name.startswith("_")
        }

    def ending(self, branch: Branch) -> str:
        """How a branch that ends the game does so."""
        results = branch.effect.results
        if not results:
            return "the game ends"
        if results[0] == "draw":
            return "a draw"
        if "win" in results and results.count("win") == 1:
            return self.does(results.index("win"), "win")
        return self.does(results.index("lose"), "lose")

    # Events.

    def telling(self, spot: Spot, *more: Branch) -> Telling:
        """The step of a spot as the rules tell it, up to the spot or past one of its branches."""
        events = (*spot.events, *(branch.option for branch in more))
        return self.narrator.tell(spot.position, [*map(Given, events)])

    def move(self, branch: Branch) -> str:
        """An option as it is offered: `hold`, `take 2`, `column 3`, or `bid 4` where the move is a bare number."""
        if name := self.wording.name(branch.spot.position, branch.option):
            return name
        offer = self.wording.offer(branch.spot.position, branch.option)
        if self.wording.are_positions:
            return offer if self.wording.taking(branch.spot.position, branch.option) else self._destination(branch)
        return offer if isinstance(branch.option, str) else " ".join(filter(None, self.event(branch)))

    def _destination(self, branch: Branch) -> str:
        position = branch.leaf.ending.position if branch.leaf else None
        if position is None or isinstance(self.game, GameSum):
            return self.wording.left(branch.option)
        return f"to {self.brief(position)}"

    def brief(self, position: Position) -> str:
        """A position as an item of a list: `5`, `(1, 2)`, or the game's own words for it."""
        if not all(type(value) is int for value in position):
            text = self.position(position)
            return f"[{text}]" if len(position) > 1 and "," in text else text.removeprefix(f"{self.game.fields[0]} ")
        if len(position) == 1:
            return value_text(position[0])
        return self._own_name(position, 0) or value_text(position)

    def event(self, branch: Branch) -> tuple[str, str]:
        """What the rules call the event of a branch, and how it goes there: ("die", "4")."""
        if self.game._lists_moves:
            return "", self.move(branch)
        return self.told(self.telling(branch.spot, branch), len(branch.spot.events), branch.spot.player)

    def told(self, telling: Telling, at: int, player: int) -> tuple[str, str]:
        """The name and the outcome of one event of a step. What the rules say of an outcome serves as its name."""
        if at >= len(telling.events):
            return "", ""
        heard, lines = telling.events[at], self.narrator.lines(telling, at, player)
        option = heard.options[heard.index]
        if heard.seat != CHANCE:
            line = lines[0]
            offer = self.wording.offer(telling.position, option)
            return ("", offer) if isinstance(option, str) else (line.text.removesuffix(offer).strip(": "), offer)
        outcomes = [line for line in lines if line.kind == "outcome"]
        if len(outcomes) == 1 and type(option) is bool and heard.naming.is_direct:
            return "", truth_text(outcomes[0].head, option)
        if len(outcomes) == 1:
            is_owned = heard.naming.names and owned(heard.naming.names[0])[0] is not None  # as `their_card` is
            owner = outcomes[0].who if is_owned else None
            whose = "" if owner is None or self.game.players != 2 else f"{self.whose(owner)} "
            return whose + _NOUNS.get(outcomes[0].head, outcomes[0].head), outcomes[0].text
        if outcomes:
            return ", ".join(heard.naming.names).replace("_", " "), plain_text(option)
        said = lines[0].text.rstrip(".") if lines else ""
        if said and len(said) <= _LONGEST_NAME:
            return "", said[0].lower() + said[1:]
        return (heard.naming.argument or "").replace("_", " "), plain_text(option)

    def events(self, spot: Spot) -> str:
        """The events of the step so far, as in `die 4, hold`."""
        if not spot.events:
            return ""
        telling = self.telling(spot)
        return ", ".join(" ".join(filter(None, self.told(telling, at, spot.player))) for at in range(len(spot.events)))

    def path(self, branches: Iterable[Branch]) -> list[tuple[str, str]]:
        """The events along some branches, without those that could go only one way."""
        return [self.event(each) for each in branches if len(each.spot.branches) > 1]

    def outcomes(self, branches: Iterable[Branch]) -> list[tuple[str, str]]:
        """The events along some branches that the solved play leaves to chance."""
        return [self.event(each) for each in branches if len(each.spot.played) > 1]

    def story(self, branches: Iterable[Branch]) -> str:
        """The events along some branches, as in `die 4, roll, die 1`."""
        return ", ".join(event_text(*event) for event in self.path(branches))
