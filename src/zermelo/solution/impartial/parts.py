"""A point in play of a sum, answered from its pieces. The graph of the whole sum is built only on demand."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, islice
from typing import Any, NamedTuple

from zermelo.errors import SettingError, TooLarge, Unsupported, unknown
from zermelo.model.tree import Tree, listed_step
from zermelo.rules.game import Position, brief
from zermelo.rules.impartial import GameSum, Impartial
from zermelo.rules.pieces import Piece, Sum, each_apart, pieces_of
from zermelo.solution import plan
from zermelo.solution.backend import Backend, Facts, Policy
from zermelo.solution.graph_backend import FromViews
from zermelo.solution.graphs.solved_graphs import SolvedGraphs
from zermelo.solution.graphs.view import View
from zermelo.solution.request import Request
from zermelo.solvers.quantities import PAYOFF, STEPS, Quantity
from zermelo.solvers.tie_rule import preferred
from zermelo.sums.theory import Theory, Valuation
from zermelo.verify import Verified, sums
from zermelo.verify.sums import SumClaims


class _Option(NamedTuple):
    """A move, not yet named, since the name of one in a much-split position is long."""

    part: int
    game: Impartial
    others: tuple[Piece, ...] | None  # the part's other pieces, if it has split
    yielded: Any

    @property
    def own_name(self) -> Any:
        return self.yielded if self.others is None else self.game._joined(self.others, self.yielded)


class PartsBackend(FromViews):
    """The winner and the moves come from the values of the pieces. Other questions go to `whole`."""

    kind = plan.SUM

    def __init__(self, request: Request, theory: Theory, valuation: Valuation, position: Position, player: int) -> None:
        self.request, self.theory, self.valuation, self.game = request, theory, valuation, theory.game
        self.position, self.mover = position, player
        self._whole: View | None = None

    def facts(self) -> Facts:
        exact = self.request.exact is not False
        return Facts(self.game, self.position, self.mover, exact, self.valuation.positions, self.theory.engine)

    def value(self) -> Any:
        return self.payoff(0)

    def payoff(self, seat: int) -> Any:
        return self.chance("lose" if seat else "win")

    def chance(self, result: str | None) -> Any:
        return self._number(result == ("win" if self.valuation.wins(self._total) else "lose"))

    def mean(self, quantity: Quantity, given: str | None) -> Any:
        if given is None and quantity in (STEPS, PAYOFF):
            return self._number(self.remoteness()) if quantity == STEPS else self.value()
        return super().mean(quantity, given)

    def variance(self, quantity: Quantity, given: str | None) -> Any:
        return self._number(0) if given is None and quantity in (STEPS, PAYOFF) else super().variance(quantity, given)

    def only_play(self) -> list[tuple[Position, int]]:
        here, play = self, [(self.position, self.mover)]
        while here._options:
            here = here.follow(here._played())
            play.append((here.position, here.mover))
        return play

    def remoteness(self) -> int:
        small = self._search
        if small is None:
            moves = self.request.tuning.small_sum_moves
            raise self._too_large(f"a search of more than {moves:,} moves. Try smaller settings")
        assert small.search is not None
        return small.search.scores[small.total(self.theory.pieces(self.position))] // 2

    def grundy(self) -> int:
        check_normal_play(self.game)
        return self._total

    def point(self) -> Tree:
        return self._step

    @cached_property
    def _step(self) -> Tree:
        return listed_step(self.game, [(self._name(each), self._leads_to(each)) for each in self._options])

    def look_alikes(self) -> None:
        return None

    def outcomes(self) -> dict[Any, Any]:
        return {}

    def moves(self) -> dict[Any, Any]:
        values = self._number(0), self._number(1)
        return {self._name(option): values[wins] for option, wins in zip(self._options, self._wins, strict=True)}

    def move_value(self, index: int) -> Any:
        return self._number(self._wins[index])

    def best(self) -> tuple[Any, ...]:
        """The winning options; all of them, where none wins."""
        return tuple(dict.fromkeys(self._name(self._options[index]) for index in self._best))

    def move(self) -> Any:
        return self._name(self._options[self._played()]) if self._options else None

    def ties_matter(self) -> bool:
        return False

    def follow(self, index: int) -> PartsBackend:
        position = self._leads_to(self._options[index])
        following = PartsBackend(self.request, self.theory, self.valuation, position, 1 - self.mover)
        if vars(self).get("_search") is not None:
            following._search = self._search
        return following

    def after(self, event: Any) -> Backend:
        wanted, options = _as_name(event), self._options
        if not options:
            raise SettingError(f"The game is over before {brief(event)} can happen.")
        index = next((index for index, option in enumerate(options) if self._name(option) == wanted), None)
        if index is None:
            raise unknown("move", event, [repr(self._name(option)) for option in islice(options, 100)])
        return self.follow(index)

    def at(self, changes: Mapping[str, Any]) -> Backend:
        return self._from(self.game.moved(self.position, changes))

    def player(self) -> Policy:
        return lambda position, *_: self._from(position)._played()

    def whole(self) -> View:
        """Explores and solves every combination of the parts, if there are few enough."""
        if self._whole is None:
            limit = self.request.max_positions or self.request.tuning.sum_graph_positions
            refusal = self._too_large(
                f"more than {limit:,.0f} positions. "
                "Try smaller settings, or raise the limit with max_positions= (--max-positions)"
            )
            if self._search is None and not self.request.max_positions:
                raise refusal
            request = replace(self.request, game=self.game._as_one_graph(), compile=False, max_positions=limit)
            graphs = SolvedGraphs(request)
            try:
                with self.theory.running():
                    self._whole = View(graphs, *graphs.find(self.position, self.mover), self.position, self.mover)
            except TooLarge:
                raise refusal from None
        return self._whole

    def verify(self) -> Verified:
        valuation, monoid = self.valuation, self.valuation.monoid
        claims = SumClaims(
            self.game,
            self.position,
            valuation.kind,
            wins=bool(self.value()),
            moves={move: bool(value) for move, value in self.moves().items()},
            best=self.best(),
            move=self.move(),
            grundy=None if self.game.is_misere else self.grundy(),
            element=lambda part, piece: valuation.value(self.theory.family_of[part], piece),
            products=monoid.table.tolist() if monoid else [],
            losing=monoid.losing if monoid else [],
        )
        with self.theory.running():
            return sums.check_sum(claims)

    def _from(self, position: Position) -> PartsBackend:
        return PartsBackend(self.request, self.theory, self.theory.valuation([position]), position, self.mover)

    def _number(self, value: int) -> Any:
        return float(value) if self.request.exact is False else Fraction(value)

    def _played(self) -> int:
        """By the tie rule in a small sum, and the first of the best in a large one."""
        if len(self._best) < 2 or self._search is None:
            return self._best[0]
        assert self._search.search is not None
        scores = [self._search.search.scores[bag] for bag in self._totals(self._search)]
        return preferred({index: scores[index] // 2 for index in self._best}, self.value())

    def _leads_to(self, option: _Option) -> Position:
        position = option.game._position(option.own_name)
        return self.game._replaced(self.position, option.part, position) if isinstance(self.game, GameSum) else position

    def _too_large(self, size: str) -> TooLarge:
        return TooLarge(
            f"{self.game.name} is solved from its parts, which gives the winner and the best moves. This question "
            f"needs all their combinations: {size}."
        )

    @cached_property
    def _total(self) -> Any:
        return self.valuation.total(self.theory.pieces(self.position))

    @cached_property
    def _search(self) -> Valuation | None:
        if self.valuation.search:
            return self.valuation
        with self.theory.running():
            return self.theory.small_search([self.theory.pieces(self.position)])

    @cached_property
    def _options(self) -> list[_Option]:
        options = []
        with self.theory.running():
            for part, (game, own) in enumerate(self.game._parts(self.position)):
                for piece, others in each_apart(game._pieces(own)):
                    rest = others if type(own[0]) is Sum else None
                    options += [_Option(part, game, rest, each) for each, _ in game.moves(game._position(piece))]
        return options

    @cached_property
    def _wins(self) -> list[bool]:
        return [not self.valuation.wins(total) for total in self._totals(self.valuation)]

    @cached_property
    def _best(self) -> Sequence[int]:
        return [index for index, wins in enumerate(self._wins) if wins] or range(len(self._options))

    def _name(self, option: _Option) -> Any:
        return self.game._move_name(option.part, option.own_name)

    def _totals(self, valuation: Valuation) -> Iterator[Any]:
        """The value of what each option leaves."""
        add, families = valuation.add, self.theory.family_of

        def total(part: int, pieces: tuple[Piece, ...]) -> Any:
            return valuation.total((families[part], piece) for piece in pieces)

        parts = [total(part, game._pieces(own)) for part, (game, own) in enumerate(self.game._parts(self.position))]
        before = list(accumulate(parts, add, initial=valuation.nothing))
        behind = list(accumulate(reversed(parts), add, initial=valuation.nothing))[::-1]
        rest, last = None, None
        for option in self._options:
            if last is None or option.part != last.part or option.others is not last.others:
                rest = add(add(before[option.part], behind[option.part + 1]), total(option.part, option.others or ()))
            last = option
            yield add(rest, total(option.part, pieces_of(option.yielded)))


def _as_name(event: Any) -> Any:
    """A move as it is named: lists, as from JSON, become tuples."""
    return tuple(map(_as_name, event)) if type(event) in (list, tuple) else event


def check_normal_play(game: Impartial) -> None:
    """Refuse to give a misère game a Grundy value."""
    if game.is_misere:
        raise Unsupported(f"Grundy values are for normal play, and this is misère {game.name}. Ask for its quotient.")
