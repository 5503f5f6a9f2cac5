"""A game's rules as a tree or a table in Gambit's formats. Nothing is solved for this."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product
from math import prod

from zermelo.algebra.number_text import exact_text
from zermelo.algebra.numbers import Number
from zermelo.display.content.rules import summary_line
from zermelo.errors import TooLarge
from zermelo.formats.readers.source import distinct, plain
from zermelo.formats.trees import InformationSet, Node, Tree
from zermelo.graph.graph import CHANCE
from zermelo.model.shared_settings import shared_title
from zermelo.rules.lotteries import MAX_WAYS

Plan = dict[int, int]  # a pure strategy: the move at each information set that it does not itself rule out

_MOST_SUMMED = 5_000_000  # leaves, over all the cells of a table


def efg_lines(tree: Tree) -> Iterator[str]:
    """The lines of the tree's file."""
    yield f"EFG 2 R {_heading(tree)}"
    yield from (_text(summary_line(tree.game)), "")
    sets: dict[tuple[int, int], str] = {}
    for player, own in tree.sets.items():
        for each, name in zip(own, _names([each.name for each in own]), strict=True):
            moves = list(map(_text, each.moves))
            if player == CHANCE:
                moves = [f"{move} {exact_text(chance)}" for move, chance in zip(moves, each.chances, strict=True)]
            head = 'c ""' if player == CHANCE else f'p "" {player + 1}'
            sets[player, each.number] = f"{head} {each.number} {name if each.name else _text('')} {_list(moves)} 0"
    outcomes: dict[tuple[Number, ...], int] = {}
    for node in tree.nodes:
        if node.set:
            yield sets[node.set.player, node.set.number]
        else:
            number = outcomes.setdefault(node.payoffs, len(outcomes) + 1)
            yield f't "" {number} "Outcome {number}" {{ {", ".join(map(exact_text, node.payoffs))} }}'


def nfg_lines(tree: Tree) -> Iterator[str]:
    """The lines of the file of the reduced normal form."""
    sets = [tree.sets[player] for player in range(tree.game.players)]
    cells = prod(map(_count_plans, sets))
    if cells > MAX_WAYS or cells * _breadth(tree) > _MOST_SUMMED:
        raise TooLarge(f"{tree.game.name} has too many strategies for a table. Write its tree, as .efg.")
    plans = list(map(_plans, sets))
    yield f"NFG 1 R {_heading(tree)}"
    names = (_names([_plan_name(own, plan) for plan in each]) for own, each in zip(sets, plans, strict=True))
    yield from (_list(map(_list, names)), _text(summary_line(tree.game)), "")
    for backwards in product(*reversed(plans)):
        yield " ".join(map(exact_text, _payoffs(tree.nodes[0], backwards[::-1])))


def _count_plans(sets: list[InformationSet]) -> int:
    after: dict[tuple[int, int] | None, int] = {}
    for each in reversed(sets):
        ways = sum(after.get((each.number, move), 1) for move in range(len(each.moves)))
        after[each.earlier] = min(after.get(each.earlier, 1) * ways, MAX_WAYS + 1)
    return after.get(None, 1)


def _breadth(tree: Tree) -> int:
    """The most leaves that one cell adds up."""
    below: list[int] = []
    for node in reversed(tree.nodes):
        own = [below.pop() for _ in node.children]
        below.append(1 if not node.set else sum(own) if node.set.player == CHANCE else max(own))
    return below[0]


def _plans(sets: list[InformationSet]) -> list[Plan]:
    plans: list[Plan] = [{}]
    for each in sets:
        grown: list[Plan] = []
        for plan in plans:
            is_met = each.earlier is None or each.earlier in plan.items()
            grown += [plan | {each.number: move} for move in range(len(each.moves))] if is_met else [plan]
        plans = grown
    return plans


def _plan_name(sets: list[InformationSet], plan: Plan) -> str:
    return ", ".join(sets[number - 1].moves[move] for number, move in plan.items())


def _payoffs(root: Node, plans: tuple[Plan, ...]) -> list[Number]:
    totals: list[Number] = [0] * len(plans)
    pending: list[tuple[Node, Number]] = [(root, 1)]
    while pending:
        node, chance = pending.pop()
        if node.set is None:
            totals = [total + chance * payoff for total, payoff in zip(totals, node.payoffs, strict=True)]
        elif node.set.player == CHANCE:
            pending += [(child, chance * share) for child, share in zip(node.children, node.set.chances, strict=True)]
        else:
            pending.append((node.children[plans[node.set.player][node.set.number]], chance))
    return totals


def _heading(tree: Tree) -> str:
    game, first = tree.game, tree.on_turn
    names = list(game._player_names or [""] * game.players)
    return f"{_text(shared_title(game))} {_list(_names(names[first:] + names[:first], 'Player '))}"


def _list(items: Iterable[str]) -> str:
    return f"{{ {' '.join(items)} }}"


def _names(names: Iterable[str], blank: str = "") -> list[str]:
    return list(map(_text, distinct(names, blank)))


@lru_cache(maxsize=1 << 14)
def _text(text: str) -> str:
    """Gambit has no way to write a backslash before another or before a quotation mark, so that gets a look-alike."""
    safe = re.sub(r'\\(?=["\\]|$)', "\N{REVERSE SOLIDUS OPERATOR}", plain(text))
    return '"' + safe.replace('"', '\\"') + '"'
