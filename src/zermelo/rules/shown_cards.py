"""The rules' variables as a person is shown them, where they may hold shuffled cards."""

from typing import Any

from zermelo.rules.card_kinds import Kinds
from zermelo.rules.cards import SEQUENCES, Card, attributes_of, counts_text, face_of


def as_shown(value: Any, counts_decks: bool = False, within: tuple[int, ...] = ()) -> Any:
    """A value with each card as its face, or as "?". An object that holds cards gives a dict of its attributes.

    With `counts_decks`, a list of face-down cards is told by what they may be, as in `2 of {'B': 2, 'R': 1}`. That
    shows which cards have been drawn, so it is not for a game with secrets.
    """
    if type(value := face_of(value)) is Card:
        return "?"
    if type(value) in (int, str) or id(value) in within:
        return value
    within = (*within, id(value))
    if not isinstance(value, SEQUENCES):
        parts = value if isinstance(value, dict) else attributes_of(value)
        shown = {name: as_shown(each, counts_decks, within) for name, each in parts.items()}
        return value if all(shown[name] is each for name, each in parts.items()) else shown
    piles = {each.pile if type(each) is Card else None for each in map(face_of, value)}
    if counts_decks and len(piles) == 1 and (pile := piles.pop()) and isinstance(pile.kinds, Kinds):
        return f"{len(value)} of {counts_text(pile.kinds, pile.left)}"
    items = [as_shown(each, counts_decks, within) for each in value]
    if all(new is old for new, old in zip(items, value, strict=True)):
        return value
    return tuple.__new__(type(value), items) if isinstance(value, tuple) else items
