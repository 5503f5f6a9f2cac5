"""Tabletop games whose rules hold objects, dicts and lists across a chance or a choice."""

import random
from dataclasses import dataclass

from zermelo import game


@dataclass
class Fighter:
    name: str
    hp: int
    ac: int
    bonus: int
    die: int

    def attack(self, t, other):
        roll = t.roll(20)
        if roll == 20 or roll + self.bonus >= other.ac:
            other.hp -= t.roll(self.die, dice=2 if roll == 20 else 1) + 2


@game
def combat(t, *, hp=12, goblins=2):
    hero = Fighter("hero", hp, 16, 5, 8)
    foes = [Fighter("goblin", 7, 13, 4, 6) for _ in range(goblins)]
    potions = 1
    while True:
        t.count("rounds")
        action = t.choose(list(range(len(foes))) + ["potion"] * potions)
        if action == "potion":
            potions -= 1
            hero.hp = min(hp, hero.hp + t.roll(4, dice=2) + 2)
        else:
            hero.attack(t, foes[action])
        foes = [foe for foe in foes if foe.hp > 0]
        if not foes:
            return t.win()
        for foe in foes:
            foe.attack(t, hero)
        if hero.hp <= 0:
            return t.lose()


def damage(t, bonus, ac, die):
    roll = t.roll(20)
    if roll == 20 or roll + bonus >= ac:
        return t.roll(die, dice=2 if roll == 20 else 1) + 2
    return 0


@game
def combat_in_numbers(t, *, top=12, goblins=2):
    hp, foes, potions = top, [7] * goblins, 1
    while True:
        action = t.choose(list(range(len(foes))) + [-1] * potions)
        if action == -1:
            potions -= 1
            hp = min(top, hp + t.roll(4, dice=2) + 2)
        else:
            foes[action] -= damage(t, 5, 13, 8)
        foes = [foe for foe in foes if foe > 0]
        if not foes:
            return t.win()
        for _ in range(len(foes)):
            hp -= damage(t, 4, 16, 6)
        if hp <= 0:
            return t.lose()


@game(minimize="turns", start=lambda sides: {"saved": (0,) * (2 * sides - 1)})
def cant_stop(t, saved=(), *, sides=3, length=2, need=3):
    t.count("turns")
    runners = {}
    while True:
        a, b, c, d = t.dice(4, sides=sides)
        options = []
        for pair in [(a + b, c + d), (a + c, b + d), (a + d, b + c)]:
            for order in (pair, pair[::-1]):
                new = dict(runners)
                for col in order:
                    height = new.get(col, saved[col - 2])
                    if height < length and (col in new or len(new) < 3):
                        new[col] = height + 1
                if new != runners and new not in options:
                    options.append(new)
        if not options:
            return t.again(saved)
        runners = t.choose(options)
        if t.choose(["roll", "stop"]) == "stop":
            saved = tuple(runners.get(i + 2, h) for i, h in enumerate(saved))
            return t.end() if saved.count(length) >= need else t.again(saved)


def value(hand):
    total = sum(hand)
    return total + 10 if 1 in hand and total <= 11 else total


def draw(t, deck):
    card = t.chance(deck)
    deck.remove(card)
    return card


@game
def blackjack(t):
    deck = [min(rank, 10) for rank in range(1, 14)] * 4
    hand = [draw(t, deck), draw(t, deck)]
    dealer = [draw(t, deck)]
    bet = 1
    natural = value(hand) == 21
    while value(hand) < 21:
        move = t.choose(["hit", "stand"] + (["double"] if len(hand) == 2 else []))
        if move == "stand":
            break
        hand.append(draw(t, deck))
        if move == "double":
            bet = 2
            break
    if value(hand) > 21:
        return t.end(-bet)
    while value(dealer) < 17:
        dealer.append(draw(t, deck))
    if value(dealer) == 21 and len(dealer) == 2:
        return t.end(0 if natural else -bet)
    if natural:
        return t.end(1.5)
    if value(dealer) > 21 or value(hand) > value(dealer):
        return t.end(bet)
    return t.end(0 if value(hand) == value(dealer) else -bet)


def orchard(fruit=10, pieces=9):
    """The children's game of Orchard as a simulation. A basket picks twice from the fullest tree."""
    trees = {"apple": fruit, "pear": fruit, "plum": fruit, "cherry": fruit}
    raven = 0
    while True:
        face = random.choice(["apple", "pear", "plum", "cherry", "basket", "raven"])
        if face == "raven":
            raven += 1
            if raven == pieces:
                return False
        elif face == "basket":
            for _ in range(2):
                fullest = max(trees, key=trees.get)
                if trees[fullest] > 0:
                    trees[fullest] -= 1
        elif trees[face] > 0:
            trees[face] -= 1
        if sum(trees.values()) == 0:
            return True
