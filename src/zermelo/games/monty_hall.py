"""The Monty Hall problem (Steve Selvin, 1975)."""

from zermelo import Board, Ending, Turn, game

DOORS = (1, 2, 3)


def doors(names: dict[int, str], moves: dict[int, int | str], caption: str = "") -> Board:
    """The doors, with the name and the move of some."""
    row = [names.get(door, f"door {door}") for door in DOORS]
    return Board([row], {(0, door - 1): move for door, move in moves.items()}, caption=caption)


@game(show=lambda: doors({}, {door: door for door in DOORS}))
def monty_hall(t: Turn) -> Ending:
    """Pick one of three doors. The host opens another, never the car's. Stay or switch?

    Behind one door is a car, which wins. Behind the others are goats.
    """
    car = t.chance(DOORS)
    door = t.choose(DOORS, seeing=None)
    opened = t.chance([each for each in DOORS if each not in (car, door)])
    other = next(each for each in DOORS if each not in (door, opened))
    t.say(doors({opened: "goat"}, {door: "stay", other: "switch"}, f"You have door {door}."))
    if t.choose(("stay", "switch"), seeing=opened) == "switch":
        door = other
    t.say(doors({each: "car" if each == car else "goat" for each in DOORS}, {}, f"You have door {door}."))
    return t.win() if door == car else t.lose()
