"""Games as people first write them."""

from zermelo import game


@game
def beer_pong(t, *, n=5):
    cups = [None] * n  # None is empty; otherwise, whether the cup holds a ball of its own number
    while None in cups:
        t.count("rounds")
        while None in cups:
            t.count("throws")
            ball, cup = t.roll(n) - 1, t.roll(n) - 1
            cups[cup] = bool(cups[cup]) or ball == cup
        cups = [right or None for right in cups]
    return t.end()


@game(players=2)
def pig(t, *, goal=100):
    scores, player = [0, 0], 0
    while True:
        pot = 0
        while (die := t.roll(6)) > 1:
            pot += die
            if scores[player] + pot >= goal:
                return t.win(seat=player)
            if t.choose(("roll", "hold"), by=player) == "hold":
                scores[player] += pot
                break
        player = 1 - player


@game
def thresholds(t, left=8, a=2, b=1):
    if left == 0:
        return t.end(a * b)
    a += t.chance(range(1001)) >= 300
    b += t.chance(range(1001)) >= 640
    return t.again(left - 1, a, b)


@game
def last_coin(t, coins=32):
    """Toss the coins and put the tails aside, until none is left."""
    return t.again(sum(t.flip() for _ in range(coins))) if coins else t.end()
