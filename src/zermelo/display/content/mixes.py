"""What to play how often in each situation of a game with secrets, in the rules' own names."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from zermelo.algebra.number_text import is_formula, percent_text, short_text
from zermelo.algebra.numbers import holds_symbol
from zermelo.display.content.boards import board_name
from zermelo.display.content.moves import wording_of
from zermelo.display.content.words import fields_text, listed
from zermelo.rules.game import Game
from zermelo.rules.secrets import public_fields, public_part
from zermelo.rules.text import value_text
from zermelo.solution.knowledge import Sight
from zermelo.solution.queries import facts_of, in_play
from zermelo.solution.solution import Solution

MOST_SITUATIONS = 24
_MOST_SEARCHED = 2_000  # situations, of which many may have only one option
_MOST_OPTIONS = 12


class Advice(NamedTuple):
    """One player's play in one situation."""

    player: int
    situation: str
    play: str


def advice_for(solution: Solution) -> tuple[list[Advice], bool]:
    """The earliest situations that play comes to, by player, and whether those are all."""
    start = facts_of(solution)
    game = start.game
    if not start.is_known or holds_symbol(game.settings):
        return [], True
    rows: list[Advice] = []
    ahead, wording = in_play(solution).decisions_ahead(), wording_of(game)
    for decision in islice(ahead, _MOST_SEARCHED):
        if not decision.has_choice:
            continue
        if len(rows) == MOST_SITUATIONS:
            return sorted(rows, key=lambda row: row.player), False
        fields = public_part(game, decision.position)
        is_start = fields == public_part(game, start.position) and decision.on_turn == start.player
        place = board_name(game, decision.position, decision.on_turn) or _fields(game, fields)
        told, where = _told(game, decision.sights), [f"at {place}"] * (bool(fields) and not is_start)
        situation = ", ".join(told + where if game.hidden else where + told)
        play = mix_text(decision.mix, partial(wording.offer, decision.position))
        rows.append(Advice(decision.chooser, situation or "at the start", play))
    return sorted(rows, key=lambda row: row.player), next(ahead, None) is None


def mix_text(mix: Mapping[Any, Any], label: Callable[[Any], str] = value_text) -> str:
    """`fold`, or `check (2/3) or bet (1/3)`."""
    if len(mix) == 1:
        return label(next(iter(mix)))
    first, *rest = [f"{label(move)} ({share_text(chance)})" for move, chance in mix.items()]
    more = [f"{len(mix) - _MOST_OPTIONS:,} others"] if len(mix) > _MOST_OPTIONS else []
    return " or ".join([first, *rest[: _MOST_OPTIONS - 1], *more])


def share_text(chance: Any) -> str:
    """A short fraction, or else a percentage."""
    text = short_text(chance)
    return percent_text(chance) if not is_formula(chance) and (isinstance(chance, float) or len(text) > 7) else text


def _fields(game: Game, fields: tuple[Any, ...]) -> str:
    return fields_text(dict(zip(public_fields(game), fields, strict=True)))


def _sight(shown: Any, earlier: Any) -> str:
    """`seeing Q and bet`; or `then seeing bet`, for a player who was shown the Q before."""
    parts, known = (each if type(each) is tuple else (each,) for each in (shown, earlier))
    is_more = earlier is not None and 0 < len(known) < len(parts) and parts[: len(known)] == known
    news = listed([value_text(each) for each in parts[len(known) * is_more :]])
    return f"{'then ' * is_more}seeing {news or 'nothing'}"


def _told(game: Game, sights: list[Sight]) -> list[str]:
    """What a player knows, without what they are only shown again."""
    parts: list[str] = []
    latest: dict[str, Any] = {"shown": None}
    for kind, what in sights:
        if kind == "played":
            parts.append(f"played {value_text(what)}")
        elif kind == "events":
            parts += [f"after {', '.join(map(value_text, what))}"] * bool(what)
        elif what is not None and what != latest.get(kind):
            parts.append(_sight(what, latest["shown"]) if kind == "shown" else _fields(game, what))
        latest[kind] = what
    return parts
