"""Yahtzee for one. A further Yahtzee earns 100, and may go in any free box."""

from itertools import combinations

from zermelo import Ending, SettingError, Turn, game

FACES = ("ones", "twos", "threes", "fours", "fives", "sixes")
BOXES = (*FACES, "three alike", "four alike", "full house", "small straight", "large straight", "yahtzee", "chance")
BONUS_AT, BONUS = 63, 35

Dice = tuple[int, ...]


def new_card(boxes: int) -> dict[str, frozenset[str]]:
    """The start."""
    if not 1 <= boxes <= len(BOXES):
        raise SettingError(f"A card has 1 to {len(BOXES)} boxes.")
    return {"free": frozenset(BOXES[-boxes:])}


def worth(box: str, dice: Dice, is_joker: bool) -> int:
    """What some dice score in a box. A joker counts as a full house or a straight."""
    if box in FACES:
        return sum(die for die in dice if FACES[die - 1] == box)
    alike = max(dice.count(die) for die in dice)
    run = max(size for size in range(1, 6) for low in dice if all(low + step in dice for step in range(size)))
    if box == "full house":
        return 25 * (is_joker or (alike == 3 and len(set(dice)) == 2))
    if box == "small straight":
        return 30 * (is_joker or run >= 4)
    if box == "large straight":
        return 40 * (is_joker or run == 5)
    if box == "yahtzee":
        return 50 * (alike == 5)
    return sum(dice) * (alike >= (3 if box == "three alike" else 4 if box == "four alike" else 1))


@game(start=new_card)
def yahtzee(t: Turn, free: frozenset[str], upper: int = 0, has_fifty: bool = False, *, boxes: int = 2) -> Ending:
    """Throw five dice, keep some and throw the rest, twice, and then fill a box. The real card has 13 boxes.

    Chance scores the sum of the dice, as do three or four alike. A full house scores 25, a run of four 30, a run of
    five 40, and a Yahtzee, which is five alike, 50. The ones to sixes score their own dice, and 35 more once their
    total, upper, is 63. Score as much as you can.
    """
    dice = t.dice(5)
    for _ in range(2):
        keep = t.choose({some for size in range(6) for some in combinations(dice, size)})
        dice = tuple(sorted(keep + t.dice(5 - len(keep))))
    box = t.choose(free)
    is_yahtzee = dice[0] == dice[4]
    points = worth(box, dice, is_yahtzee and "yahtzee" not in free and FACES[dice[0] - 1] not in free)
    total = min(BONUS_AT, upper + points * (box in FACES))
    t.score(points + BONUS * (upper < BONUS_AT == total) + 100 * (is_yahtzee and has_fifty))
    if len(free) == 1:
        return t.end()
    return t.again(free - {box}, total, has_fifty or (box == "yahtzee" and is_yahtzee))
