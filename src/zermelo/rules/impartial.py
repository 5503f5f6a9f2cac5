"""Impartial games, in which a generator lists the moves that both players have, and their sums."""

from __future__ import annotations

import copy
import functools
import inspect
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import accumulate, groupby, islice
from numbers import Integral
from typing import Any, Self

from zermelo.errors import RulesError, SettingError, TooLarge, ZermeloError, unknown
from zermelo.rules.faults import blamed, cause_of, located
from zermelo.rules.frozen import frozen, thawed
from zermelo.rules.game import Game, Position, Rules, brief, is_hashable, unhashable_field
from zermelo.rules.lookout import LOOKOUT
from zermelo.rules.lotteries import MAX_WAYS
from zermelo.rules.pieces import Piece, Sum, each_apart, pieces_of, rank
from zermelo.rules.symmetry import representative
from zermelo.rules.text import added_up, side_by_side
from zermelo.rules.turn import Ending, Turn

Move = tuple[Any, Position]  # its name, and where it leads

MAX_PARTS = 10_000


class Impartial(Game):
    """A game of two players with the same moves. Whoever cannot move loses, or in misère play wins."""

    _lists_moves = True
    _may_split = True  # when False, exploring stops at the first move that yields a Sum

    def __init__(self, function: Rules, *, misere: bool = False, **options: Any) -> None:
        self._function, self.is_misere = function, bool(misere)
        # What the compiled model may run in place of `moves`.
        self._generator = function if inspect.isgeneratorfunction(function) else None
        super().__init__(_as_step(function), players=2, **options)

    def _arguments(self) -> list[inspect.Parameter]:
        arguments = list(inspect.signature(self._function).parameters.values())
        if not arguments or arguments[0].kind == arguments[0].KEYWORD_ONLY:
            raise RulesError(f"{self.source}: the rules take the position, as in `def {self.name}(pile=25)`.")
        if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in arguments):
            raise RulesError(f"{self.source}: name each field and parameter; * and ** arguments have no names.")
        return arguments

    def __call__(self, /, *unnamed: Any, **settings: Any) -> Self:
        changed = super().__call__(*unnamed, **settings)
        changed._may_split = True
        return changed

    def __repr__(self) -> str:
        return super().__repr__() + self._convention()

    def _convention(self) -> str:
        return ".misere()" if vars(self).get("_made_misere") else ""

    def __add__(self, other: Impartial) -> Impartial:
        return _added(self, other)

    def __radd__(self, other: Any) -> Impartial:
        """Lets the built-in `sum` start from 0."""
        return self if type(other) is int and other == 0 else _added(other, self)

    def __mul__(self, copies: int) -> Impartial:
        return _repeated(self, copies)

    __rmul__ = __mul__

    def misere(self) -> Self:
        """The same game, where whoever cannot move wins."""
        return self if self.is_misere else self._with(is_misere=True, _made_misere=True)

    @property
    def _stuck(self) -> Ending:
        """How the game ends for a player who cannot move."""
        return Ending("win" if self.is_misere else "lose")

    def moves(self, position: Position) -> list[Move]:
        """Each move's name, and the position that it leads to."""
        try:
            return self._moves(position)
        except Exception as error:
            raise blamed(error, self, position, ()) from cause_of(error)

    def describe(self, position: Position) -> str:
        """A position as `name=value` pairs; the pieces of a split one are joined by plus signs."""
        if not position or any(type(value) is not Sum for value in position):
            return super().describe(position)
        pieces = [(piece,) if len(self.fields) == 1 else piece for piece in position[0].parts]
        return added_up([Game.describe(self, each) if type(each) is tuple else brief(each) for each in pieces])

    def picture(self, position: Position, *, player: int = 0) -> str:
        """A position as text for a person, with the pieces of a split one side by side."""
        if self.show is None or type(position[0]) is not Sum:
            return super().picture(position, player=player)
        pieces = map(self._position, self._pieces(position))
        return side_by_side([Game.picture(self, piece, player=player) for piece in pieces])

    def describe_move(self, move: Any) -> str:
        """A move in one line, for a person: the position that it leads to."""
        if type(move) is Sum:
            return added_up([self.describe_move(piece) for piece in move.parts])
        position = self._position(move)
        text = self.picture(position)
        is_a_name = len(text) <= 40 and any(map(str.isalnum, text)) and "\n" not in text + self.picture(self.start)
        return text if is_a_name else self.describe(position)

    def _with(self, **attributes: Any) -> Self:
        changed = copy.copy(self)
        vars(changed).update(attributes)
        return changed

    def _parts(self, position: Position) -> list[tuple[Impartial, Position]]:
        """The games that were added to make this one, each with its own position."""
        return [(self, position)]

    def _move_name(self, part: int, move: Any) -> Any:
        return move

    def _pieces(self, position: Position) -> tuple[Piece, ...]:
        """What a position has split into; itself, if it has not."""
        if Sum not in map(type, position):
            return (position[0] if len(position) == 1 else position,)
        if position.count(position[0]) < len(position):
            raise SettingError(f"In a split position every field holds the same Sum. Set all of {self.fields}.")
        return position[0].parts

    def _position(self, option: Any) -> Position:
        """Where a yielded value leads."""
        count = len(self.fields)
        if type(option) is Sum:
            positions = [self._position(piece) for piece in option.parts]
            return positions[0] if len(positions) == 1 else (option,) * count
        if count > 1 and not (isinstance(option, tuple) and len(option) == count):
            raise RulesError(
                f"A move gave {brief(option)}, but the game has {count} fields. "
                f"Yield a tuple of ({', '.join(self.fields)}), or a Sum of such tuples."
            )
        position = frozen((option,) if count == 1 else tuple(option))
        if not is_hashable(position):
            pairs = zip(self.fields, position, strict=True)
            raise RulesError(next(unhashable_field(name, value) for name, value in pairs if not is_hashable(value)))
        return position

    def _options(self, piece: Piece) -> Iterator[Any]:
        """What the rules yield at a piece."""
        position = (piece,) if len(self.fields) == 1 else piece
        options = self._function(*thawed(position), **self.parameters)
        if not isinstance(options, Iterable):
            raise RulesError(f"The rules returned {brief(options)}. They must yield each position one move away.")
        return map(frozen, sorted(options, key=rank) if isinstance(options, set | frozenset) else options)

    def _listed(self, piece: Piece) -> list[Any]:
        if not self._has_too_many_moves(piece):
            options = list(islice(self._options(piece), MAX_WAYS + 1))
            if lookout := LOOKOUT.get():
                lookout.after_run(self, self._position(piece))
            if len(options) <= MAX_WAYS:
                return options
        raise TooLarge(f"This position has more than {MAX_WAYS:,} moves, which is too many to list.")

    def _has_too_many_moves(self, piece: Piece) -> bool:
        """Whether a piece is known to have too many moves, without listing them."""
        return False

    def _joined(self, others: Iterable[Piece], option: Any) -> Any:
        """The name of a move in one piece of a split position: all that it leaves."""
        return Sum(*others, *pieces_of(option))

    def _moves(self, position: Position) -> list[Move]:
        pieces = self._pieces(position)
        if type(position[0]) is not Sum:
            names = self._listed(pieces[0])
        else:
            names = [
                self._joined(others, option) for piece, others in each_apart(pieces) for option in self._listed(piece)
            ]
        return [(name, self._position(name)) for name in names]

    def _representative(self, piece: Piece) -> Piece:
        return self._pieces(representative(self, self._position(piece)))[0]

    def _merged(self, position: Position) -> Position:
        """The representative of a position that may be split: pieces with no move left are dropped."""
        pieces = [self._representative(piece) for piece in self._pieces(position)]
        if len(pieces) > 1:
            pieces = [piece for piece in pieces if self.moves(self._position(piece))] or pieces[:1]
        return self._position(Sum(*pieces))

    def _as_one_graph(self) -> Impartial:
        """This game, ready to be explored through all its splits."""
        merged = functools.lru_cache(1 << 16)(self._merged)
        return self._with(_generator=None, canonical=lambda *position: merged(position), _may_split=True)

    def _plays_like(self, other: Impartial) -> bool:
        """Whether this game and `other` differ at most in where they start."""
        if (self._function, self.canonical) != (other._function, other.canonical):
            return False
        mine, theirs = self.parameters, other.parameters
        return all(mine[name] is theirs[name] or _same(mine[name], theirs[name]) for name in mine)

    def _fault(self, error: Exception, piece: Piece) -> ZermeloError:
        """What to raise for an exception that came from the moves of a piece."""
        position = self._position(piece)
        self.moves(position)
        return located(RulesError(f"The rules raised {error!r}, but not when they were run again."), self, position, ())


class GameSum(Impartial):
    """Games side by side. Its fields are its parts' fields, numbered: `pile_0`, `pile_1`.

    A setting named without a number goes to every part that has it. A move is `(part, the move in that part)`.
    """

    def __init__(self, games: tuple[Impartial, ...]) -> None:
        super().__init__(games[0]._function, misere=games[0].is_misere)
        self._generator = None
        self._games = games
        self.name = _terms([game.name for game in games])
        self.__doc__ = " ".join(["Move in any one part.", *dict.fromkeys(game.__doc__ or "" for game in games)]).strip()
        self.fields = tuple(f"{field}_{index}" for index, game in enumerate(games) for field in game.fields)
        self._offsets = [0, *accumulate(len(game.fields) for game in games)]
        self._defaults = {name: value for game in reversed(games) for name, value in game._defaults.items()}

    def __call__(self, /, *unnamed: Any, **settings: Any) -> Self:
        if unnamed:
            raise SettingError(f"Give the settings of {self.name} by name: {', '.join(self._defaults)}.")
        shares = self._shared_out(settings, f"setting of {self.name} called")
        return type(self)(tuple(game(**own) if own else game for game, own in zip(self._games, shares, strict=True)))

    def __repr__(self) -> str:
        return _terms([repr(game) for game in self._games])

    def misere(self) -> Self:
        """The same sum, where whoever cannot move in any part wins."""
        return type(self)(tuple(game.misere() for game in self._games))

    @cached_property
    def parameters(self) -> dict[str, Any]:
        """The parts' parameters; numbered, where parts differ in them."""
        owners: dict[str, dict[int, Any]] = {}
        for index, game in enumerate(self._games):
            for name, value in game.parameters.items():
                owners.setdefault(name, {})[index] = value
        merged = {}
        for name, values in owners.items():
            if len(set(map(repr, values.values()))) == 1:
                merged[name] = next(iter(values.values()))
            else:
                merged |= {f"{name}_{index}": value for index, value in values.items()}
        return merged

    @cached_property
    def start(self) -> Position:
        """The parts' starts, one after another."""
        return tuple(value for game in self._games for value in game.start)

    def _given_start(self) -> Position:
        return self.start  # parts never share a list, even if they were given the same one

    def moved(self, position: Position, changes: Mapping[str, Any]) -> Position:
        """`position` with some fields changed."""
        shares = zip(self._parts(position), self._shared_out(changes, "field"), strict=True)
        return tuple(value for (game, own), changed in shares for value in game.moved(own, changed))

    def describe(self, position: Position) -> str:
        """The parts' positions, joined by plus signs."""
        return added_up([game.describe(own) for game, own in self._parts(position)])

    def picture(self, position: Position, *, player: int = 0) -> str:
        """The parts side by side, each under its number. A long run of equal ones is drawn once."""
        pictures, first = [], 0
        for picture, run in groupby(game.picture(own, player=player) for game, own in self._parts(position)):
            numbers = range(first, first := first + len(list(run)))
            labels = [f"parts {numbers[0]} to {numbers[-1]}"] if len(numbers) > 5 else map("part {}".format, numbers)
            pictures += [f"{label}\n{picture}" for label in labels]
        return side_by_side(pictures)

    def describe_move(self, move: Any) -> str:
        """A move in one line, for a person: its part, and the position that it leaves there."""
        index, own = move
        return f"part {index}: {self._games[index].describe_move(own)}"

    def moves(self, position: Position) -> list[Move]:
        """Each move's name, and the position that it leads to."""
        return [
            ((index, name), self._replaced(position, index, following))
            for index, (game, own) in enumerate(self._parts(position))
            for name, following in game.moves(own)
        ]

    _moves = moves

    def _parts(self, position: Position) -> list[tuple[Impartial, Position]]:
        offsets = self._offsets
        return [(game, position[offsets[index] : offsets[index + 1]]) for index, game in enumerate(self._games)]

    def _move_name(self, part: int, move: Any) -> Any:
        return part, move

    def _functions(self) -> list[Any]:
        return list(self._games)

    def _replaced(self, position: Position, part: int, own: Position) -> Position:
        return position[: self._offsets[part]] + own + position[self._offsets[part + 1] :]

    def _as_one_graph(self) -> Impartial:
        """Parts that play alike are sorted, so that their order makes no new positions."""
        groups: list[list[int]] = []
        for index, game in enumerate(self._games):
            group = next((group for group in groups if game._plays_like(self._games[group[0]])), None)
            groups.append([index]) if group is None else group.append(index)
        merges = [functools.lru_cache(1 << 16)(self._games[group[0]]._merged) for group in groups]
        ranked = functools.lru_cache(1 << 16)(rank)

        def canonical(*position: Any) -> Position:
            owns = [own for _, own in self._parts(position)]
            for group, merged in zip(groups, merges, strict=True):
                for index, own in zip(group, sorted([merged(owns[at]) for at in group], key=ranked), strict=True):
                    owns[index] = own
            return tuple(value for own in owns for value in own)

        return self._with(canonical=canonical)

    def _shared_out(self, settings: Mapping[str, Any], kind: str) -> list[dict[str, Any]]:
        """Each part's settings. A numbered name goes before a plain one."""
        shares: list[dict[str, Any]] = [{} for _ in self._games]
        for name, value in settings.items():
            stem, _, number = name.rpartition("_")
            if number.isdecimal() and int(number) < len(shares) and stem in self._games[int(number)]._defaults:
                shares[int(number)][stem] = value
            elif name in self._defaults:
                for share, game in zip(shares, self._games, strict=True):
                    if name in game._defaults:
                        share.setdefault(name, value)
            else:
                raise unknown(kind, name, [*self._defaults, *self.fields])
        return shares


def _terms(names: list[str]) -> str:
    runs = [(name, len(list(run))) for name, run in groupby(names)]
    terms = [name if count == 1 else f"{count} * {name}" for name, count in runs]
    return " + ".join(terms if len(terms) <= 6 else [*terms[:4], "...", terms[-1]])


def _games_in(game: Any) -> tuple[Impartial, ...]:
    if not isinstance(game, Impartial):
        raise SettingError(f"Only impartial games can be added, and {brief(game)} is not declared with @impartial.")
    return game._games if isinstance(game, GameSum) else (game(),)


def _check_size(parts: int) -> None:
    if parts > MAX_PARTS:
        raise SettingError(f"A sum has at most {MAX_PARTS:,} parts, not {parts:,}.")


def _added(one: Any, other: Any) -> Impartial:
    """The sum of two games."""
    games = _games_in(one) + _games_in(other)
    if one.is_misere != other.is_misere:
        misere, normal = (one, other) if one.is_misere else (other, one)
        raise SettingError(
            f"A sum has one convention, but {misere.name} is misère and {normal.name} is not. Call .misere() on both."
        )
    _check_size(len(games))
    return GameSum(games)


def _repeated(game: Impartial, copies: Any) -> Impartial:
    """The sum of copies of a game."""
    if not isinstance(copies, Integral) or copies < 1:
        raise SettingError(f"The number of copies of {game.name} must be a whole number, at least 1, not {copies!r}.")
    _check_size(int(copies) * len(_games_in(game)))
    return game if copies == 1 else GameSum(_games_in(game) * int(copies))


def _same(one: Any, other: Any) -> bool:
    return type(one) is type(other) and (one == other) is True


def _as_step(function: Rules) -> Rules:
    """The ordinary rules of one step, which take their moves and their convention from the game being played."""

    @functools.wraps(function)
    def step(t: Turn, /, *position: Any, **_: Any) -> Ending:
        game: Any = t._game
        moves = game._moves(position)
        if not moves:
            return t.win() if game.is_misere else t.lose()
        return t.pass_turn(*dict(moves)[t.choose([name for name, _ in moves])])

    return step
