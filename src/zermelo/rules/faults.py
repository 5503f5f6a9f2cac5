"""Say where and why the rules have gone wrong."""

import dis
import inspect
import traceback
from collections.abc import Sequence
from types import TracebackType
from typing import Any, TypeVar

from zermelo.errors import (
    CrowdedStep,
    MixedEndings,
    RulesError,
    SettingError,
    TooLarge,
    UnfitSetting,
    ZermeloError,
    unknown,
)
from zermelo.rules.frozen import frozen
from zermelo.rules.game import Game, Position, brief, is_hashable, unhashable_field
from zermelo.rules.text import settings_text
from zermelo.rules.turn import Ending, Turn, not_returned
from zermelo.support.files import installed_folders
from zermelo.support.notes import is_catalogue, is_users

Error = TypeVar("Error", bound=ZermeloError)

CHANGED = (
    "The rules did something else when they were run again with the same events. They must have no randomness "
    "and no memory of their own: use t.flip, t.roll or t.chance, and keep all that changes in the position."
)
EQUAL_OPTIONS = (
    "Two of these options are equal, so a move cannot say which is meant, and the rules go on to change one. "
    "Choose an index, as in foes[t.choose(range(len(foes)))], or give each option a name."
)
EQUAL_SIGHTS = (
    "seeing= has been given objects that differ, but that their == holds equal, so the chooser may or may not tell "
    "them apart. Show the attributes that the chooser sees, as in seeing=(card.rank, card.suit)."
)
NO_SYMBOL_IN_POSITION = (
    "A position cannot hold a symbol. Keep the symbol in a keyword-only parameter, and let the position hold what it "
    "depends on, such as a count or an index."
)
_KEEP_LESS = "Keep less of what was drawn, or try smaller settings."

_USAGE = {
    "flip": "t.flip() or t.flip(0.3)",
    "roll": "t.roll(6) for one die from 1 to 6, t.roll(6, dice=2) for a sum, or t.chance(range(low, high + 1))",
    "dice": "t.dice(5), t.dice(5, sides=8) or t.dice(4, highest=3)",
    "faces": "for face, (mine, theirs) in t.faces([6] * 5, (12, 10, 8)), with the sides of each die in each pool",
    "flips": "t.flips(10) or t.flips(10, 0.3)",
    "deal": "t.deal(cards, 2), with the cards in one sequence or in a mapping from card to count",
    "shuffle": "deck = t.shuffle(cards), with the cards in one sequence",
    "uniform": "t.uniform() for a number between 0 and 1, or t.uniform(low, high)",
    "chance": "t.chance((a, b)) or t.chance((a, b), weights), with the options in one sequence",
    "choose": "t.choose((a, b)) or t.choose((a, b), by=1), with the options in one sequence",
    "simultaneous": "a, b = t.simultaneous(options_0, options_1), with a sequence of options for each seat",
    "count": 't.count("name") or t.count("name", 2)',
    "score": "t.score(x), or one payoff for each seat, without names",
    "say": 't.say("The pot is lost."), with one text',
    "again": "t.again(...) with every field of the next position, in order and without names",
    "pass_turn": "t.pass_turn(...) with every field of the next position, in order and without names",
    "win": "t.win() or t.win(seat=1); t.end(x) ends with a payoff",
    "lose": "t.lose() or t.lose(seat=1); t.end(x) ends with a payoff",
    "draw": "t.draw() to end in a draw; t.chance(...) draws lots",
    "end": "t.end() or t.end(x), or one payoff for each seat, without names",
}


def located(error: Error, game: Game, position: Position, events: Sequence[Any], where: str | None = None) -> Error:
    """`error`, with the place in the rules, the position and the step's events so far added."""
    shown = [brief(event) for event in events[:12]] + ["..."] * (len(events) > 12)
    kind: Any = type(error)
    if kind is RulesError and game._changed and is_catalogue(where or game.source):
        # The ready games are sound, so it is what was changed that is at fault.
        return UnfitSetting(f"{game.name} cannot be played with {settings_text(game._changed)}. {error}{_others(game)}")  # type: ignore[return-value]
    if (real := getattr(game, "real", game))._is_simulation:
        # The usual advice for a crowded step is on steps and verbs, of which a simulation has none.
        cause = f"The draws of {real.name} can go too many ways to list. {_KEEP_LESS}" if kind is CrowdedStep else error
        return kind(f"{where or game.source}: {cause}" + f"\n  draws so far: {', '.join(shown)}" * bool(shown))
    return kind(
        f"{where or game.source}: {error}\n"
        f"  position: {game.describe(position)}\n"
        f"  events so far in this step: {', '.join(shown) or 'none'}"
    )


def mixed_endings(game: Game) -> MixedEndings:
    """The error for a game that has a result in some ways through it, and a payoff in others."""
    if (real := getattr(game, "real", game))._is_simulation:
        return MixedEndings(
            f"{real.name} returns a result, such as True or 'win', in some games, and a number, None or other text in "
            "others. Return the same kind of thing on every way through it."
        )
    return MixedEndings(
        "The game mixes results (t.win, t.lose, t.draw) with payoffs (t.score, t.end). "
        "Use one kind: end with t.end(1) for a win, or keep points in a tally with t.count."
    )


def _others(game: Game) -> str:
    others = {name: value for name, value in game.parameters.items() if name not in game._changed}
    return f" Its other parameters are {settings_text(others)}." if others else ""


def blamed(
    error: Exception, game: Game, position: Position, events: Sequence[Any], culprit: str = "rules"
) -> ZermeloError:
    """What to raise for an exception that came out of a user's function, which the message calls the `culprit`."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_users(frame.filename)]
    own = [frame for frame in frames if not frame.filename.startswith(installed_folders())] or frames
    where = f"{own[-1].filename}, line {own[-1].lineno}" if own else None
    if isinstance(error, MemoryError):
        error = TooLarge("The memory ran out. Bound any field that keeps growing, or try smaller settings.")
    if isinstance(error, ZermeloError):
        return located(error, game, position, events, where)
    summary = "".join(traceback.format_exception_only(error)).strip()
    if mend := _misused_verb(error):
        return located(RulesError(mend), game, position, events, where)
    refusal = located(RulesError(f"The {culprit} raised {summary}"), game, position, events, where)
    calls = "".join(traceback.format_list(frames[-20:]))
    if not frames or isinstance(refusal, SettingError):
        return refusal
    return RulesError(f"{refusal}\nIn the {culprit} (most recent call last):\n{calls}{summary}")


def _misused_verb(error: Exception) -> str | None:
    """How to mend a call of a verb that does not exist, or with arguments that it does not take."""
    if isinstance(error, AttributeError) and isinstance(error.obj, Turn):
        return str(unknown("verb", error.name, _USAGE))
    called = _failed_call(error) if isinstance(error, TypeError) else None
    if inspect.ismethod(called) and isinstance(called.__self__, Turn):
        for verb, usage in _USAGE.items():
            if getattr(called.__self__, verb) == called:
                return f"t.{verb} cannot be called so. Write {usage}."
    return None


def _failed_call(error: Exception) -> object:
    """What was being called, if a user's call such as `self.t.roll(...)` failed before its function was entered."""
    last = error.__traceback__
    while last is not None and last.tb_next is not None:
        last = last.tb_next
    if last is None or not is_users((frame := last.tb_frame).f_code.co_filename):
        return None
    *before, call = (each for each in dis.get_instructions(frame.f_code) if each.offset <= last.tb_lasti)
    if "CALL" not in call.opname or call.positions is None:
        return None
    # The instructions that load the function are those whose source begins where the call's does, and ends sooner.
    line, _, column, _ = span = call.positions
    loads = [each for each in before if (at := each.positions) and at != span and at[::2] == (line, column)]
    found: object = None
    for each in loads:
        if each.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            found = getattr(found, each.argval, None)
        elif each.opname != "PUSH_NULL":
            found = frame.f_locals.get(each.argval) if each.opname.startswith(("LOAD_FAST", "LOAD_DEREF")) else None
    return found


def cause_of(error: Exception) -> Exception | None:
    """The user's exception without our frames; None for one of ours, whose message is carried over."""
    if isinstance(error, ZermeloError):
        return None
    kept = None
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if is_users(frame.f_code.co_filename):
            kept = TracebackType(kept, frame, frame.f_lasti, line)
    return error.with_traceback(kept)


def bad_ending(game: Game, returned: Any, made: Ending | None) -> RulesError:
    """The error for a step that `returned` something other than a sound ending, having `made` that one."""
    if made is None:
        what = "nothing" if returned is None else brief(returned)
        if isinstance(getattr(returned, "__self__", None), Turn):
            return RulesError(f"The step returned t.{returned.__name__} without calling it. Add the brackets.")
        if inspect.isgenerator(returned):
            return RulesError("The rules yield. Declare a generator of moves with @impartial, not @game.")
        return RulesError(
            f"The step returned {what}. Every way through it must return t.again(...), t.pass_turn(...), "
            "t.win(), t.lose(), t.draw() or t.end(...)."
        )
    if returned is not made or made.position is None:
        return not_returned(made)
    if len(made.position) != len(game.fields):
        return RulesError(
            f"The next position has {len(made.position)} field(s), {brief(made.position)}, but the game has "
            f"{len(game.fields)}: ({', '.join(game.fields)}). Pass each field, in that order.{_star_hint(game, made)}"
        )
    pairs = zip(game.fields, map(frozen, made.position), strict=True)
    return RulesError(next(unhashable_field(name, value) for name, value in pairs if not is_hashable(value)))


def _star_hint(game: Game, made: Ending) -> str:
    left_out = game.fields[len(made.position or ()) :]
    if not left_out:
        return ""
    heading = ", ".join(["t", *game.fields[: -len(left_out)], "*", *left_out])
    never = f"{left_out[0]} never changes" if len(left_out) == 1 else f"{', '.join(left_out)} never change"
    return f" If {never}, put * before the parameters: def {game.name}({heading})."
