"""What has been done about the things that a game's rules cannot tell apart."""

from __future__ import annotations

from collections.abc import Mapping, Sized
from typing import TYPE_CHECKING, Any, NamedTuple

from zermelo.errors import Unsupported

if TYPE_CHECKING:
    from zermelo.rules.game import Game


class Alike(NamedTuple):
    told: tuple[str, ...] = ()  # for an explanation
    listed: Game | None = None  # the same game with every label listed, if this one counts them
    settings: frozenset[str] = frozenset()  # the parameters whose values the counting rests on
    has_stand_ins: bool = False  # whether the rules were rewritten, so that a label stands for all that are alike
    fields: tuple[str, ...] = ()  # that hold labels
    note: str = ""  # on what a row stands for
    lengths: tuple[tuple[str, Any], ...] = ()  # of the fields whose lengths the counting takes for constants
    is_held_back_by_ties: bool = False  # whether more could be counted if any of several tied moves might be played
    needs_like_ties: bool = (
        False  # whether the order of options was given up, which is safe only if tied ones are alike
    )

    def check_lengths(self, changes: Mapping[str, Any]) -> None:
        """Refuse a position that the counting does not cover."""
        for name, length in self.lengths:
            if name in changes and not (isinstance(changes[name], Sized) and len(changes[name]) == length):
                raise Unsupported(
                    f"This game was solved with {length} items in {name}. Solve it from the new position."
                )

    def check_real(self, question: str, *fields: str) -> None:
        """Refuse a question that may tell labels apart, unless it reads only some `fields` that hold none."""
        if self.has_stand_ins and not (fields and set(fields).isdisjoint(self.fields)):
            raise Unsupported(
                f"{question} may tell labels apart, but this game was solved by counting those that are alike, so "
                "its labels are stand-ins. Put the question in the rules as a tally, or solve with strategies=."
            )
