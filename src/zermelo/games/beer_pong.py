"""Beer pong with numbered cups and balls (The Riddler, FiveThirtyEight, 16 November 2018).

A round lasts until no cup is empty; then each ball in a cup of another number is removed. The game ends when that
leaves no cup empty. A cup is `right` once it holds a ball of its own number, and `wrong` while it holds only others.
"""

from zermelo import Board, Ending, Turn, game


def kinds(right: int, wrong: int, cups: int) -> dict[str, int]:
    """How many cups there are of each kind."""
    return {"right": right, "wrong": wrong, "empty": cups - right - wrong}


def picture(right: int, wrong: int, *, cups: int) -> Board:
    """The cups, in rows of ten."""
    marks = ("✓" * right + "✗" * wrong).ljust(cups, ".") if cups <= 40 else ""
    counts = ", ".join(f"{count} {kind}" for kind, count in kinds(right, wrong, cups).items())
    return Board([marks[first : first + 10] for first in range(0, len(marks), 10)], caption=f"cups: {counts}")


def land(t: Turn, right: int, wrong: int, cups: int, cup: str, matches: bool) -> Ending:
    """A ball lands in a right, wrong or empty cup, whose number it matches or not."""
    t.say(f"The ball lands in a cup that is {cup}, and their numbers {'match' if matches else 'differ'}.")
    if cup != "right" and matches:
        right, wrong = right + 1, wrong - (cup == "wrong")
    elif cup == "empty":
        wrong += 1
    if right + wrong < cups:
        return t.again(right, wrong)
    t.count("rounds")
    if right == cups:
        return t.end(final=(cups, 0))
    t.say("No cup is empty, so the round ends and the wrong cups are emptied.")
    return t.again(right, 0)


@game(show=picture)
def beer_pong(t: Turn, right: int = 0, wrong: int = 0, *, cups: int = 5) -> Ending:
    """Throw balls with random numbers into random cups until every cup holds a ball of its own number.

    A cup is right once it holds such a ball, and wrong while it holds only others. When no cup is empty, the round
    ends and the wrong cups are emptied.
    """
    t.count("throws")
    cup = t.chance(kinds(right, wrong, cups))
    return land(t, right, wrong, cups, cup, t.chance({True: 1, False: cups - 1}))


@game(minimize="throws", show=picture)
def beer_pong_aim(
    t: Turn, right: int = 0, wrong: int = 0, *, cups: int = 5, aim: float = 0.5, miss: float = 0.1
) -> Ending:
    """Beer pong where you see the ball's number and name a cup: its own, or another that is right, wrong or empty.

    Get a ball of its own number into every cup, in the fewest throws. A cup is right once it holds one, and wrong while
    it holds only others. When no cup is empty, the wrong cups are emptied. A throw may miss the table, or stray.
    """
    t.count("throws")
    own_cup = t.chance(kinds(right, wrong, cups))
    others = kinds(right - (own_cup == "right"), wrong - (own_cup == "wrong"), cups - 1)
    cup = t.choose(["own"] + [kind for kind in others if others[kind]])
    missed = t.flip(miss)
    if missed:
        return t.again(right, wrong)
    on_target = t.flip(aim)
    if not on_target:
        cup = t.chance({"own": 1, **others})
    return land(t, right, wrong, cups, own_cup if cup == "own" else cup, cup == "own")
