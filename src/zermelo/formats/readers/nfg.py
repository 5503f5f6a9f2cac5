"""Gambit's tables, with payoffs or with numbered outcomes, and the rules of any table."""

from collections.abc import Sequence
from math import prod

from zermelo.algebra.numbers import Number
from zermelo.errors import TooLarge
from zermelo.formats.readers.gambit import Words
from zermelo.formats.readers.source import distinct
from zermelo.rules.game import Game, Rules
from zermelo.rules.lotteries import MAX_WAYS
from zermelo.rules.turn import Ending, Turn

TOO_MANY_CELLS = f"The table has more than {MAX_WAYS:,} cells, which is the most that is read."


def table_rules(names: Sequence[Sequence[str]], cells: Sequence[tuple[Number, ...]]) -> Rules:
    """All choose at once. In the list of cells, the first player's option changes fastest."""
    options, payoffs = tuple(map(distinct, names)), tuple(cells)
    strides = [prod(map(len, options[:seat])) for seat in range(len(options))]
    offsets = [{name: at * stride for at, name in enumerate(own)} for own, stride in zip(options, strides, strict=True)]

    def table(t: Turn) -> Ending:
        moves = t.simultaneous(*options)
        return t.end(*payoffs[sum([offsets[seat][move] for seat, move in enumerate(moves)])])

    return table


def read_table(words: Words) -> Game:
    """The game of an .nfg file."""
    title, players = words.heading()
    count, line, names = len(players), words.line, []
    words.open("the strategies")
    if words.next == "{":
        names = words.until_brace(lambda: words.names("strategies"))
    sizes = list(map(len, names)) or words.until_brace(lambda: words.index("} or a number of strategies", 1))
    if len(sizes) != count:
        raise words.source.fault(line, f"There are {count} player(s), but strategies for {len(sizes)}.")
    if (size := prod(sizes)) > MAX_WAYS:
        raise words.source.fault(line, TOO_MANY_CELLS, TooLarge)
    comment = words.comment()
    if words.skip("{"):
        outcomes = [(0,) * count, *words.until_brace(lambda: _outcome(words, count))]
        wanted = f"the outcome of each of the {size:,} cells"
        cells = [outcomes[words.index(wanted, 0, len(outcomes) - 1)] for _ in range(size)]
    else:
        wanted = f"{size * count:,} payoffs in all"
        cells = [tuple([words.number(wanted) for _ in players]) for _ in range(size)]
    words.end("table")
    rules = table_rules(names or [[""] * each for each in sizes], cells)
    return words.source.game(rules, count, players, (title, comment))


def _outcome(words: Words, players: int) -> tuple[Number, ...]:
    words.open("an outcome")
    words.text("the outcome's name")
    return words.payoffs(players)
