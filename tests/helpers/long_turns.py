"""Small games whose steps have a shared part, each followed by another shape of code."""

from collections import Counter
from fractions import Fraction

from zermelo import game

BOXES = frozenset({"ones", "twos", "pair", "sum"})


def thrown(t):
    dice = t.dice(3, sides=3)
    keep = t.choose({(), dice[:1], dice[1:], dice[2:], dice})
    return tuple(sorted(keep + t.dice(3 - len(keep), sides=3)))


def worth(box, dice):
    if box == "pair":
        return 4 * (max(Counter(dice).values()) > 1)
    return sum(dice) if box == "sum" else dice.count(1) if box == "ones" else 2 * dice.count(2)


@game
def card(t, free=BOXES, upper=0, lucky=False):
    if not free:
        return t.end()
    dice = thrown(t)
    box = t.choose(free)
    alike, points = dice[0] == dice[2], worth(box, dice)
    total = min(6, upper + points) if box in ("ones", "twos") else upper
    t.score(points + 5 * (upper < 6 <= total) + 3 * (alike and lucky))
    t.count("triples", alike)
    return t.again(free - {box}, total, lucky or alike)


@game
def branches(t, free=(0, 1, 2), upper=0):
    """Each branch reads the dice, and only one reads the total."""
    if not free:
        return t.end(7 * (upper >= 6))
    dice = thrown(t)
    box = t.choose(free)
    if box < 2:
        points = (box + 1) * dice.count(box + 1)
        upper += points
    else:
        points = (0, 0, sum(dice))[box] // (box - 1)
    t.score(points)
    return t.again(tuple(each for each in free if each != box), upper)


@game
def late_reads(t, free=BOXES, upper=0, lucky=False):
    """The dice are read again after the total is."""
    if not free:
        return t.end()
    dice = thrown(t)
    box = t.choose(free)
    t.score(worth(box, dice) + upper // 4)
    if lucky and dice[0] == dice[2]:
        t.score(3)
    return t.again(free - {box}, min(8, upper + worth(box, dice)), lucky or dice[0] == dice[2])


@game
def guarded(t, left=3, total=0):
    """What the dice are worth cannot be worked out in every case, though it can wherever the rules ask for it."""
    if not left:
        return t.end(total)
    dice = thrown(t)
    die = t.choose((0, 1, 2))
    gain = 6 // (dice[die] - 1) if total + dice[die] > total + 1 else 1
    return t.again(left - 1, min(9, total + gain))


def halvings(number):
    count = 0
    while number % 2 == 0:
        number, count = number // 2, count + 1
    return count


@game
def endless_unless_guarded(t, left=3, total=1):
    """The work on the dice would have no end in a case in which the rules do not ask for it."""
    if not left:
        return t.end(total)
    dice = thrown(t)
    die = t.choose((0, 1, 2))
    if total and dice[die] > 1:
        total += halvings(dice[die] - 1)
    if total and dice[die] < 2:
        total += 7 ** (dice[die] ** 25) % 5
    return t.again(left - 1, total)


@game
def gamble(t, left=4, total=0):
    """Chance follows the shared part, which itself scores and counts."""
    if not left:
        return t.end(total * total)
    first = t.roll(3)
    if t.choose(("keep", "again")) == "again":
        t.score(Fraction(-1, 3))
        t.count("throws")
        first = t.roll(3)
    first += t.flip()
    gain = (first * t.roll(2 + left % 2)) % 4
    return t.again(left - 1, total + gain)


@game(players=2)
def duel(t, left=4, lead=0):
    """The other player chooses inside the shared part, and after it."""
    if not left:
        return t.win() if lead > 0 else t.lose() if lead < 0 else t.draw()
    dice = t.dice(2, sides=3)
    spoiled = t.choose((0, 1), by=1)
    dice = (dice[1 - spoiled], t.roll(3))
    sign = t.choose((1, -1), by=1 if left % 2 else 0)
    gain = abs(dice[0] + sign * dice[1]) % 3
    return t.pass_turn(left - 1, -lead - gain)


@game
def twice(t, left=2, total=0):
    """Two shared parts in one step."""
    if not left:
        return t.end(total % 7)
    dice = thrown(t)
    gain = dice[t.choose((0, 2))]
    total += gain
    more = thrown(t)
    gain = more[t.choose((0, 1))] % 2
    return t.again(left - 1, total + gain)


@game(minimize="steps")
def race(t, total=0, odd=False):
    """Positions of one round lead to each other, but play cannot go round."""
    if total >= 14:
        return t.end()
    dice = thrown(t)
    gain = dice[t.choose((0, 1, 2))] + (dice[0] == dice[2])
    return t.again(total + gain + odd, gain == 2)


@game(players=2)
def stalls(t, mine=0, theirs=0):
    """Play can go round."""
    dice = thrown(t)
    gain = dice.count(t.choose((1, 2))) // 2 * dice[1]
    return t.win() if mine + gain >= 3 else t.pass_turn(theirs, mine + gain)


@game
def tied(t, left=3, total=0):
    """Options that are worth the same differ in what they count, in the shared part and after it."""
    if not left:
        return t.end(total)
    die = t.roll(3)
    if t.choose(("again", "keep")) == "again":  # a tie on a 2
        t.count("throws")
        die = t.roll(3)
    dice = (die, t.roll(2))
    side = t.choose((1, 0))
    gain = dice[0] + (side if dice[1] > 1 else 0)
    t.count("throws", side + total)
    return t.again(left - 1, total + gain)


@game
def crosses_off(t, free={0, 1, 2}, total=0, lucky=False):  # noqa: B006
    """A field is changed in place, before the dice are read for the last time."""
    if not free:
        return t.end(total // 2 + lucky)
    dice = thrown(t)
    box = t.choose(free)
    gain = dice[box] + len(free)
    total += gain
    free.remove(box)
    return t.again(free, total, lucky or dice[0] == dice[2])


@game
def reads_what_is_left(t, free=[0, 1, 2], total=0):  # noqa: B006
    """The dice are read with a list, under another name, after that list has been changed."""
    if not free:
        return t.end(total // 2)
    dice = thrown(t)
    box = t.choose(free)
    left = free if dice[0] else None
    total += 1
    free.remove(box)
    return t.again(free, total + dice[len(left)])


@game
def keeps_a_list(t, left=2, total=0):
    """A case would hold a list, which the rules go on to change."""
    if not left:
        return t.end(total)
    dice = thrown(t)
    drop = t.choose((0, 1))
    kept = [die % 2 for die in dice[drop:]]
    kept.append(total % 3)
    return t.again(left - 1, total + sum(kept) % 3)


@game
def carries_a_list(t, free=(0, 1, 2), total=0):
    """A list is carried through the shared part, read with the dice, and changed later."""
    if not free:
        return t.end(total // 2)
    boxes = list(free)
    dice = thrown(t)
    box = t.choose(boxes)
    gain = dice[box] + len(boxes)
    total += gain
    boxes.remove(box)
    return t.again(tuple(boxes), total)
