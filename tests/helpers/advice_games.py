"""Games for the tests of advice."""

from fractions import Fraction

from zermelo import game

CARDS = {**dict.fromkeys(range(1, 10), 1), 10: 4}


@game
def orchard(t, age=0):
    if t.choose(("fell", "leave")) == "fell":
        t.score(age)
        t.count("felled")
        return t.again(0)
    t.score(2 * (age == 3))
    return t.again(0 if t.flip(Fraction(1, 5)) else min(age + 1, 3))


@game
def stop_or_roll(t, total=0):
    """Roll a die and add it up, but a 1 loses all."""
    if total >= 40 or t.choose(("roll", "stop")) == "stop":
        return t.end(total)
    die = t.roll(6)
    return t.end(0) if die == 1 else t.again(total + die)


def drawn(total, soft, card):
    total, soft = (total + 11, True) if card == 1 and total < 11 else (total + card, soft)
    return (total - 10, False) if total > 21 and soft else (total, soft)


@game
def blackjack(t, total=0, soft=False, dealer=0, cards=0, stake=1, house=0, house_soft=False):
    """An endless shoe; the dealer stands on 17, and two cards may be doubled."""
    if not dealer:
        return t.again(0, False, t.chance(CARDS), 0, 1, 0, False)
    if house >= 17:
        return t.end(stake * (1 if house > 21 else (total > house) - (total < house)))
    if house:
        return t.again(total, False, dealer, 0, stake, *drawn(house, house_soft, t.chance(CARDS)))
    move = "hit" if cards < 2 else t.choose(("hit", "stand", "double")[: 2 + (cards == 2)])
    if move != "stand":
        total, soft = drawn(total, soft, t.chance(CARDS))
    stake = 1 + (move == "double")
    if total > 21:
        return t.end(-stake)
    if move == "hit":
        return t.again(total, soft, dealer, min(cards + 1, 3), 1, 0, False)
    return t.again(total, False, dealer, 0, stake, *drawn(0, False, dealer))


@game(players=2)
def take_away(t, pile=21):
    take = t.choose(range(1, min(3, pile) + 1))
    return t.win() if take == pile else t.pass_turn(pile - take)


def hold_at(points):
    return lambda decision: "hold" if decision.position.pot >= points else "roll"
