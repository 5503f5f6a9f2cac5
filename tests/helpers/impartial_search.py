"""Plain search through impartial games, and random games to run it on. It shares nothing with the solvers."""

from functools import cache

from hypothesis import strategies as st

from zermelo import Sum, impartial


def searcher(options, misere=False):
    """`options(piece)` lists tuples of pieces. Gives a sum's (mover wins, moves to the end, Grundy value)."""

    @cache
    def search(pieces):
        results = [
            search(tuple(sorted(pieces[:at] + pieces[at + 1 :] + option)))
            for at, piece in enumerate(pieces)
            for option in options(piece)
        ]
        if not results:
            return misere, 0, 0
        grundy = min(set(range(len(results) + 1)) - {value for _, _, value in results})
        lost = [steps for wins, steps, _ in results if not wins]
        return bool(lost), 1 + (min(lost) if lost else max(steps for _, steps, _ in results)), grundy

    return lambda *pieces: search(tuple(sorted(pieces)))


def octal_options(code):
    digits = [int(digit) for digit in code.replace(".", "")]

    def options(heap):
        for taken, digit in enumerate(digits):
            rest = heap - taken
            yield from [()] * (digit % 2 == 1 and rest == 0)
            yield from [(rest,)] * (digit % 4 >= 2 and rest > 0)
            yield from ((left, rest - left) for left in range(1, rest) if digit >= 4)

    return options


def grundy_sequence(code, count):
    options, values = octal_options(code), []
    for heap in range(count):
        seen = {
            values[option[0]] ^ values[option[1]] if len(option) == 2 else 0
            for option in options(heap)
            if len(option) != 1
        }
        seen |= {values[option[0]] for option in options(heap) if len(option) == 1}
        values.append(min(set(range(len(seen) + 1)) - seen))
    return values


def least_period(values):
    """(period, preperiod) of a sequence whose last two thirds repeat at least twice."""
    third = len(values) // 3
    period = next(p for p in range(1, third + 1) if values[third:-p] == values[third + p :])
    return period, next(n for n in range(third + 1) if values[n:-period] == values[n + period :])


@st.composite
def tables(draw, size=6, splits=True):
    """For each node, its options: tuples of smaller nodes."""
    table = [()]
    for node in range(1, draw(st.integers(2, size))):
        option = st.lists(st.integers(0, node - 1), min_size=1, max_size=2 if splits else 1)
        option = option.filter(lambda parts, node=node: sum(parts) <= node).map(tuple)
        table.append(tuple(draw(st.lists(option, max_size=4))))
    return tuple(table)


octal_codes = st.tuples(st.sampled_from("0004"), st.text("01234567", min_size=1, max_size=4)).map(".".join)


@impartial
def tabled(node=0, *, table=()):
    for option in table[node]:
        yield option[0] if len(option) == 1 else Sum(*option)
