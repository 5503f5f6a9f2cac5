"""Misère quotients, against published ones and plain search."""

import re
from itertools import combinations_with_replacement
from math import prod

import pytest
from command_line import zermelo
from hypothesis import given, reject, settings
from impartial_search import searcher, tabled, tables

from zermelo import SettingError, Sum, TooLarge, Unsupported, octal, quotient
from zermelo.games import coins, craps, kayles, nim, notakto


def test_notakto():
    found = quotient(notakto)
    assert (found.order, len(found.losing), len(found.generators), found.proved) == (18, 4, 4, True)
    c = found.element()
    assert c * c in found.losing and c not in found.losing and c**4 == c**2 != c**3
    assert found.element(board="....X....") == c**2
    assert found.element(board="XXX......") == c**0
    assert quotient(3 * notakto).element(board_2="....X....") == c**4


@pytest.mark.parametrize(
    ("game", "order"),
    [
        (octal("0.123"), 20),
        (kayles(heap=40), 40),
        (nim(heap=0), 1),
        (nim(heap=1), 2),
        (nim(heap=3), 6),
        (nim(heap=9), 18),
        (octal("0.07")(heap=Sum(23, 24)), 24),
        (octal("0.07")(heap=Sum(25, 26)), 144),
    ],
)
def test_published_orders(game, order):
    assert quotient(game).order == order


@settings(max_examples=80)
@given(tables(size=7))
def test_quotient_predicts_plain_search_and_is_reduced(table):
    nodes = range(len(table))
    try:
        found = quotient(tabled(node=Sum(*nodes), table=table), max_order=60)
    except TooLarge:
        reject()
    search, elements = searcher(table.__getitem__, misere=True), [found.element(node=node) for node in nodes]
    for pieces in combinations_with_replacement(nodes, 3):
        assert (prod((elements[node] for node in pieces), start=elements[0]) in found.losing) != search(*pieces)[0]
    company = {tuple(one * other in found.losing for other in found.elements) for one in found.elements}
    assert len(company) == found.order


@pytest.mark.parametrize("game", [notakto, kayles, octal("0.123")])
def test_relations_hold_and_leave_just_the_elements(game):
    found = quotient(game)
    letters = dict(zip("abcdefgh", found.generators, strict=False))

    def powers(word):
        return {letter: int(power or 1) for letter, power in re.findall(r"([a-z])\^?(\d*)", word)}

    def value(word):
        return prod((letters[letter] ** power for letter, power in powers(word).items()), start=found.elements[0])

    sides = [relation.split(" = ") for relation in found.relations]
    assert all(value(left) == value(right) for left, right in sides)
    assert all(value(str(element)) == element for element in found.elements)
    irreducible, pending = set(), [""]
    while pending and len(irreducible) <= found.order:
        word = pending.pop()
        if not any(all(word.count(letter) >= power for letter, power in powers(left).items()) for left, _ in sides):
            irreducible.add(word)
            pending += [word + letter for letter in letters if letter >= word[-1:]]
    assert len(irreducible) == found.order


def test_refusals():
    with pytest.raises(TooLarge, match="more than 17 elements"):
        quotient(notakto, max_order=17)
    with pytest.raises(TooLarge, match="may be infinite"):
        quotient(octal("0.31011"))
    with pytest.raises(SettingError, match="cannot be reached"):
        quotient(coins).element(pile=26)
    with pytest.raises(Unsupported, match="Only impartial"):
        quotient(craps)


def test_display_and_command():
    found = quotient(nim)
    assert repr(found) == "<Quotient of nim: order 10, 2 losing, proved>"
    assert "a^2 = 1" in found._repr_html_()
    assert "order 18 (proved)" in zermelo("quotient notakto").out
    answer = zermelo("quotient octal:0.123 heap=12 --json").json
    assert (answer["order"], answer["proved"], len(answer["losing"])) == (20, True, 5)
    assert zermelo("quotient kayles --max-order 10").status == 1
    answer = zermelo("solve notakto --copies 101 --json").json
    part, board = answer["move"]
    boards = quotient(notakto)
    assert answer["win"]["exact"] == "1" and part == 0
    assert boards.element(board=board) * boards.element() ** 100 in boards.losing
