"""Rules with objects, sets and dicts that change, on which compiled and plain rules must build equal graphs."""

import os
import random
import re
from fractions import Fraction

import pytest
from both_explorers import game_from, steps_redone_for_equal_graphs
from merging import merged

from zermelo import RulesError, Unsupported, solve
from zermelo.model.obstacles import CannotMerge

EXAMPLES = int(os.environ.get("ZERMELO_RANDOM_RULES", 6))
FIRST_SEED = int(os.environ.get("ZERMELO_RANDOM_SEED", 0))

# In a template, each capital stands for an expression of one kind: Number, Boolean, Unit, Key, Dict, Set or List.
TEMPLATES = {
    "N": [
        *("a", "1", "2", "8", "True", "hero.hp", "other.hp", "U.hp", "U.power", "U.armour", "U.total(N)", "len(U.bag)"),
        *("(N + N)", "(N - N)", "(N % 3)", "(N if B else N)", "sum(L)", "len(D)", "len(S)", "D.get(K, 0)", "box.n"),
        *("sum(u.hp for u in team)", "max(D.values(), default=0)", "min(S, default=0)", "team.count(U)", "grid[1][0]"),
        *("next(iter_of(S), 0)", "len(str(next(iter_of(D), 0)))", "sum(sorted(S)[:1])", "box.next.next.n"),
    ],
    "B": [
        *("N < N", "U == U", "U != U", "U in team", "D == D", "D in [D, D]", "K in D", "N in S", "S <= S", "not U"),
        *("isinstance(U, Knight)", "type(U) == Unit", "box == box.next", "box.next != None", "hero.alive()"),
    ],
    "U": [
        *("hero", "other", "team[0]", "team[-1]", "hero", "other", "Unit(N)", "Knight(N, bag=L)", "Unit.fresh()"),
        *("max(team, key=lambda u: u.hp)", "dataclasses.replace(hero, hp=N)", "Scout(N)", "(U if B else U)"),
    ],
    "K": ["'x'", "'y'", "1", "10", "(N % 3)", "(1, 'x')", "max(stock, key=stock.get)"],
    "D": ["stock", "stock", "counts", "spare", "{K: N, K: N}", "dict(D)", "{}", "Counter(L)", "dict.fromkeys(L, N)"],
    "S": ["seen", "seen", "marks", "{N % 3, 8}", "set(L)", "(S | S)"],
    "L": ["grid[0]", "grid[1]", "hero.bag", "[N]", "U.bag"],
}
STATEMENTS = [
    *("U.hp += N", "U.hp = N % 4", "other = U", "team.append(U)", "team[0] = U", "U.heal(N)", "U.power = N", "a = N"),
    *("U.bag.append(N % 3)", "U.bag = L", "U.armour = N", "grid[1] = L", "grid[0][0] += 1", "team.reverse()"),
    *("stock[K] = N", "counts[K] += 1", "spare = D", "spare = stock", "spare[K] = N", "counts.pop(K, 0)", "a += B"),
    *("seen.add(N % 5 * 8)", "seen.discard(N % 2 * 8)", "marks = S", "marks.add(N % 11)", "words.add(str(N % 2))"),
    *(
        "box.next = box if B else Box(N)",
        "box.next.n += 1",
        "box = box.next if B else Crate()",
        "team.sort(key=lambda u: u.hp)",
    ),
    *("if B:\n    hero.hp -= 1", "lists[N % 2].append(N % 2)", "team = [u for u in team if u.alive()] + [hero]"),
]
IDENTITIES = ["a += U is U", "a += box.next is not box", "team = [u for u in team if u is not other] + [hero]"]
EVENTS = [
    *("a = t.roll(2)", "U.strike(t, U)", "other = t.chance(team[:2])", "spare = t.choose([{9: 9}, spare])"),
    *("U.hp -= t.chance([1, 0, 1, True])", "a += t.chance([*L, 1, 0, 1])", "a += Die(t).roll()", "U.bag += [t.flip()]"),
    "for key, count in [*stock.items()][:2]:\n    stock[key] = count + t.flip()",
    *("for key in pair:\n    pair[key] += t.flip()", "for each in {N % 2, 8}:\n    a += each * t.flip()"),
    *("for key, count in pair.items():\n    a += count * t.flip()", "for u in team[:2]:\n    u.hp += t.flip()"),
]
CAPITAL = re.compile(rf"\b[{''.join(TEMPLATES)}]\b")
SOURCE = """
@dataclasses.dataclass
class Unit:
    hp: int
    bag: list = dataclasses.field(default_factory=list)
    name: str = dataclasses.field(default="unit", compare=False)
    armour = 1

    @property
    def power(self):
        return self.hp + len(self.bag)

    @power.setter
    def power(self, value):
        self.hp = value % 3

    @classmethod
    def fresh(cls):
        return cls(2, name="fresh")

    def alive(self):
        return self.hp > 0

    def total(self, more):
        return sum(self.bag) + more

    def heal(self, by):
        self.hp = min(self.hp + by, 3)

    def strike(self, t, foe):
        foe.hp -= t.flip() * self.armour

@dataclasses.dataclass
class Knight(Unit):
    armour: int = 2

    def __post_init__(self):
        self.bag.append(self.armour)

    def heal(self, by):
        super().heal(by + 1)

class Scout(Unit):
    def __init__(self, hp):
        self.armour = 0
        super().__init__(hp % 2)

class Box:
    __slots__ = "n", "next"

    def __init__(self, n):
        self.n, self.next = n % 3, self

    def __repr__(self):
        return "box"

class Crate(Box):
    __slots__ = ()

    def __init__(self):
        Box.__init__(self, 2)

class Die:
    def __init__(self, t):
        self.t, self.sides = t, 2

    def roll(self):
        return self.t.roll(self.sides)

def iter_of(items):
    return (item for item in items)

@game
def rules(t, left=1):
    a, hero, box, grid = left, Unit(2), Box(1), [[0], [1]]
    other, team, stock, spare, pair = Knight(1), [hero, Unit(2)], {"y": 1, "x": 2}, {}, {"q": 0, 2: 1}
    counts, lists, seen, marks, words = Counter(), defaultdict(list), {8 * left, 1}, set(), set()
{body}
    t.score(int(N + 3 * N + 5 * len(words) + len(lists) + pair["q"] + 7 * (B)))
    return t.again(left - 1) if left and B else t.end(int(N))
"""


def filled(template, choose, depth):
    """A template with a random expression for each capital that stands alone."""

    def expression(capital):
        options = [each for each in TEMPLATES[capital[0]] if depth or not CAPITAL.search(each)]
        text = filled(choose(options), choose, depth - 1)
        return f"({text})" if capital[0] == "B" else text

    return CAPITAL.sub(expression, template)


def random_rules(seed):
    choose, statements = random.Random(seed).choice, STATEMENTS + IDENTITIES * 3 * (seed % 5 == 4)
    lines = [choose(each) for _ in range(3) for each in (statements, statements, EVENTS)] + [choose(statements)]
    body = "\n".join("    " + line for statement in lines for line in statement.splitlines())
    return filled(SOURCE.replace("{body}", body), choose, depth=2)


def test_objects_compile_in_whole_steps_and_at_points():
    redone = []
    for seed in range(FIRST_SEED, FIRST_SEED + EXAMPLES):
        try:
            redone.append(steps_redone_for_equal_graphs(game_from(random_rules(seed)), merges=seed % 3))
        except CannotMerge:  # as for a set whose order cannot be rebuilt
            continue
        except Exception as error:
            error.add_note(f"Seed {seed}:\n{random_rules(seed)}")
            raise
    assert redone.count(0) > EXAMPLES / 2, "most rules should run wholly compiled, or this shows little"


AMBUSH = """
@dataclasses.dataclass
class Goblin:
    name: str
    hp: int

@game
def rules(t):
    foes = [Goblin("a", 2), Goblin("b", 3)]
    for _ in range(2):
        t.choose(foes).hp -= t.roll(3)
    return t.end(sum(foe.hp <= 0 for foe in foes))
"""


def test_an_option_may_change_once_it_is_chosen():
    solution = solve(game_from(AMBUSH))
    # The weaker goblin falls to two rolls in three, and then the other to one in three; or else to the second roll.
    assert solution.value == Fraction(2, 3) * (1 + Fraction(1, 3)) + Fraction(1, 3)
    assert [foe.hp for foe in solution.after(solution.best[0], 1).best] == [1]
    solution.verify()
    with pytest.raises(RulesError, match="options are equal"):
        solve(game_from(AMBUSH.replace('Goblin("b", 3)', 'Goblin("a", 2)')))


def test_an_outcome_that_is_listed_again_leads_to_the_same():
    source = """
    @game
    def rules(t, deck=(*[1, True, 2, 1, 3] * 14, 2), total=0):
        card = t.chance(deck)
        bonus = t.chance([0, 0, 1, 0]) if card == 2 else card is True
        return t.again(deck[1:], total + card + bonus) if total < 3 and card < 3 else t.end(total)
    """
    assert steps_redone_for_equal_graphs(game_from(source)) == 0


OWN_CODE = """
class Purse:
    def __init__(self, coins):
        self.coins = coins

    {member}

@game
def rules(t):
    mine, yours = Purse(t.roll(2) - 1), Purse(1)
    return t.end(int({result}))
"""


@pytest.mark.parametrize(
    ("member", "result"),
    [
        ("def __eq__(self, other): return self.coins == other.coins", "mine in [yours]"),
        ("def __len__(self): return self.coins", "bool(mine)"),
        ("worth = functools.cached_property(lambda self: self.coins)", "mine.worth"),
        ("def coins(self): return 5", "mine.coins"),
    ],
)
def test_python_runs_a_class_s_own_code(member, result):
    rules = game_from(OWN_CODE.format(member=member, result=result))
    assert steps_redone_for_equal_graphs(rules) == 1
    assert solve(rules).value == 0.5


def test_explain_names_the_point_that_holds_what_the_machine_cannot():
    source = """
    @game
    def rules(t):
        hand, row = [1], (1, 2)
        total = t.roll(2)
        total += t.roll(2) + (hand is row)
        return t.end(total + row[0])
    """
    assert re.search(r"line 10: \d+ steps were run again", merged(game_from(source), compile=True).explain())


SCRATCH = """
class Pad:
    n = 0

PADS = [Pad(), Pad()]

@game
def rules(t, left=2):
    pad = PADS[left % 2]
    pad.n = t.roll(2)
    return t.again(left - 1) if left else t.end(pad.n)
"""
SAME_CARD = """
@dataclasses.dataclass(frozen=True)
class Card:
    rank: int

ACE = Card(1)

@game
def rules(t, card=None):
    return t.again(ACE) if card is None else t.end(int(card is ACE))
"""
HOOKED = OWN_CODE.format(member="def __setattr__(self, name, value): vars(self)[name] = 3", result="mine.coins")


@pytest.mark.parametrize(
    ("source", "value", "why"), [(SCRATCH, 1.5, "change PADS"), (SAME_CARD, 1, "`is`"), (HOOKED, 3, "calling Purse")]
)
def test_what_is_not_known_to_be_safe_is_named_by_its_line(source, value, why):
    assert solve(game_from(source)).value == value
    with pytest.raises(Unsupported, match=rf"line \d+: .*{why}"):
        solve(game_from(source), compile=True)
