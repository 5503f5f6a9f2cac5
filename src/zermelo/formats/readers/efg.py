"""Gambit's trees. The game is one step, in which a chooser is shown the name of their information set.

A player of ours also remembers their own moves and all that they were shown. With perfect recall the information set
tells them that anyway, so the two games are the same. Without it they are not, and the file is refused.
"""

from typing import Any, NamedTuple

from zermelo.algebra.numbers import Number
from zermelo.errors import TooLarge, Unsupported
from zermelo.formats.readers.gambit import Words
from zermelo.formats.readers.source import distinct, plain, player_names
from zermelo.rules.game import Game, Rules
from zermelo.rules.lotteries import MAX_WAYS
from zermelo.rules.turn import EVERYTHING, MAX_EVENTS, Ending, Turn

_CHANCE = -1

Key = tuple[int, int]  # a player, and their number for an information set
Payoffs = tuple[Number, ...]


class _Set(NamedTuple):
    """An information set, as it was first described."""

    line: int
    name: str
    written: tuple[list[str], list[Number]]  # the moves, and any chances
    moves: tuple[str, ...]
    chances: tuple[Number, ...]
    last: Any  # its player's last information set and move before it


def read_tree(words: Words) -> Game:
    """The game of an .efg file."""
    title, players = words.heading()
    comment, tree = words.comment(), _Tree(words, player_names(players))
    tree.read()
    return words.source.game(_rules(*tree.as_data()), len(players), players, (title, comment))


def _rules(sets: tuple[Any, ...], nodes: tuple[Any, ...]) -> Rules:
    def tree(t: Turn) -> Ending:
        node = 0
        while nodes[node][0] is not None:
            player, moves, chances, seeing = sets[nodes[node][0]]
            move = t.chance(moves, chances) if player == _CHANCE else t.choose(moves, by=player, seeing=seeing)
            node = nodes[node][1][moves.index(move)]
        return t.end(*nodes[node][1])

    return tree


class _Tree:
    def __init__(self, words: Words, players: tuple[str, ...]) -> None:
        self.words, self.players = words, players
        self.sets: dict[Key, _Set] = {}
        self.outcomes: dict[int, tuple[int, Payoffs]] = {}
        self.nodes: list[tuple[Key | None, Any]] = []  # with their children, or at a leaf with all that was paid
        self.has_secrets = False

    def read(self) -> None:
        """The nodes come depth first. Each that is still to come has its siblings, what was paid and who last moved."""
        words, count, leaves = self.words, len(self.players), 0
        pending: list[tuple[list[int], Payoffs, tuple[Any, ...], int]] = [([], (0,) * count, (None,) * count, 0)]
        while pending:
            siblings, paid, lasts, depth = pending.pop()
            if words.next not in ("c", "p", "t"):
                raise words.wanted("a node, which begins with c, p or t")
            siblings.append(len(self.nodes))
            line, kind = words.line, words.take()
            words.text("the node's name")
            key = None if kind == "t" else self._set(kind, line, lasts)
            if (payoffs := self._outcome(line)) is not None:
                paid = tuple([old + new for old, new in zip(paid, payoffs, strict=True)]) if any(paid) else payoffs
            if key is None:
                self.nodes.append((None, paid))
                leaves += 1
                continue
            self.nodes.append((key, children := list[int]()))
            player, size = key[0], len(self.sets[key].moves)
            if depth >= MAX_EVENTS or leaves + len(pending) + size > MAX_WAYS:
                what = f"is more than {MAX_EVENTS:,} deep" if depth >= MAX_EVENTS else f"has over {MAX_WAYS:,} ends"
                raise words.source.fault(line, f"The tree {what}, which is the most that is read.", TooLarge)
            for move in reversed(range(size)):
                after = lasts if player == _CHANCE else (*lasts[:player], (key, move), *lasts[player + 1 :])
                pending.append((children, paid, after, depth + 1))
        words.end("tree")

    def as_data(self) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
        """The information sets and the nodes. Where nobody has a secret, every chooser sees everything."""
        names: dict[Key, Any] = {}
        for player in range(len(self.players) if self.has_secrets else 0):
            own = [key for key in self.sets if key[0] == player]
            names |= zip(own, distinct(map(self._name, own)), strict=True)
        sets = [(key[0], each.moves, each.chances, names.get(key, EVERYTHING)) for key, each in self.sets.items()]
        numbers: dict[Key | None, int] = {key: number for number, key in enumerate(self.sets)}
        return tuple(sets), tuple([(numbers.get(key), tuple(below)) for key, below in self.nodes])

    def _name(self, key: Key) -> str:
        return plain(self.sets[key].name) or f"information set {key[1]}"

    def _set(self, kind: str, line: int, lasts: tuple[Any, ...]) -> Key:
        words, source = self.words, self.words.source
        player = _CHANCE if kind == "c" else words.index("the player's number", 1, len(self.players)) - 1
        key = player, words.index("the number of an information set")
        last, known = None if kind == "c" else lasts[player], self.sets.get(key)
        name, texts = words.comment(), list[str]()
        written = None if words.next != "{" else self._lots(texts) if kind == "c" else (words.names("moves"), [])
        if known is None:
            if written is None:
                raise source.fault(line, f"Information set {key[1]} comes for the first time, but lists no moves.")
            chances = source.chances(line, written[1], texts) if kind == "c" else ()
            self.sets[key] = _Set(line, name, written, distinct(written[0]), chances, last)
            return key
        if written not in (None, known.written):
            what = "moves or chances" if kind == "c" else "moves"
            raise source.fault(line, f"Information set {key[1]} has other {what} here than on line {known.line}.")
        if last != known.last:
            raise source.fault(
                line,
                f"{self.players[player]} forgets what they knew or did: this node and that on line {known.line} are "
                f"both in their information set {key[1]}, but follow different moves of their own. Only games with "
                "perfect recall are solved.",
                Unsupported,
            )
        self.has_secrets |= kind == "p"
        return key

    def _lots(self, texts: list[str]) -> tuple[list[str], list[Number]]:
        """The outcomes of a chance node and their chances, which join `texts` as they are written."""
        words, moves, chances = self.words, list[str](), list[Number]()
        words.open("the chances")
        while not (moves and words.skip("}")):
            moves.append(words.text("the name of a chance move"))
            texts.append(words.next)
            chances.append(words.number("its chance"))
        return moves, chances

    def _outcome(self, line: int) -> Payoffs | None:
        words, source = self.words, self.words.source
        number = words.index("the number of an outcome")
        words.comment()
        payoffs = words.payoffs(len(self.players)) if words.skip("{") else None
        if not number:
            if payoffs and any(payoffs):
                raise source.fault(line, "Outcome 0 means that nothing is paid. Give these payoffs another number.")
            return None
        if payoffs is None and number not in self.outcomes:
            raise source.fault(line, f"Outcome {number} comes for the first time, but has no payoffs.")
        first, known = self.outcomes.setdefault(number, (line, payoffs or ()))
        if payoffs not in (None, known):
            raise source.fault(line, f"Outcome {number} has other payoffs here than on line {first}.")
        return known
