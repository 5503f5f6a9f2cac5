"""Refuse rules whose play depends on the order of a set that a field holds, as by `tiles.pop()`.

Equal sets are one position, though a simulation's sets may each have their own order. Where the syntax does not show
that no order is read, each position's step is played with every order that play or a solve can give it, and all must
have one form. That is a proof. A game that is too large for it is tested along seeded games instead.
"""

import random
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import repeat
from typing import Any

from zermelo.errors import RulesError, ZermeloError
from zermelo.explore.sizes import length
from zermelo.graph.keys import contents_of
from zermelo.model.histories import Form, History, Player, Way
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.set_flow import SetFlow, may_have_sets
from zermelo.rules.faults import located
from zermelo.rules.following import Offer
from zermelo.rules.frozen import sets_in, thawed, with_items
from zermelo.rules.game import Game, Position, brief, key_of
from zermelo.rules.strategies import Strategy, at_random
from zermelo.rules.symmetry import representative
from zermelo.support.tuning import Tuning

_MOST_GROWTH = 10_000  # bytes, past which a position is left to the solve, which refuses fields that grow for ever
_LONGEST_GAME = 200  # steps, after which a seeded game gives way to the next

Strategies = Mapping[int, Strategy] | None


def order_readers(game: Game, starts: list[Position], strategies: Strategies) -> SetFlow | None:
    """What the rules do with sets, if they may read the order of one that a field has held."""
    if not game.fields or game._lists_moves or game.is_from_file:
        return None
    if not may_have_sets(starts, reach := Reach.of(game, strategies)):
        return None
    is_asked = isinstance(strategies, Mapping) and any(each is not at_random for each in strategies.values())
    flow = SetFlow(game, starts, reach, is_asked or bool(game.hidden))
    return flow if flow.reads and (flow.is_kept or flow.is_lost) else None


def check_set_orders(
    game: Game, starts: list[Position], strategies: Strategies, flow: SetFlow, tuning: Tuning, solves: bool = True
) -> None:
    """Raise `RulesError` if two orders of a set in a field are seen to give different steps.

    Unless it `solves`, the caller hands each frozenset on as it is, so only sets that can change are in doubt.
    """
    trial = _Trial(Player(game, strategies), starts, flow, tuning)
    is_met = flow.is_kept or trial.meets(set, frozenset) if solves else trial.meets(set)
    if is_met and not trial.proves():
        trial.sample()


class _Trial:
    def __init__(self, player: Player, starts: list[Position], flow: SetFlow, tuning: Tuning) -> None:
        self._player, self._game, self._flow, game = player, player.game, flow, player.game
        factor = tuning.set_order_pick_factor if any(flow.reads.values()) else 1
        self._runs, self._sample_runs = tuning.set_order_runs * factor, tuning.set_order_sample_runs * factor
        self._starts = [History.at_start(game) if each is game.start else History.as_solved(each, 0) for each in starts]
        self._longest = max(map(length, starts)) + _MOST_GROWTH
        self._random = random.Random(0)

    def meets(self, *kinds: type) -> bool:
        """Whether a field comes to hold a set of these kinds in a few seeded games."""
        return any(
            isinstance(x, kinds) for at, _ in self._games(self._sample_runs // 5) for _, x in sets_in(at.position)
        )

    def proves(self) -> bool:
        """Whether every order at every position can be tried. Gives up once those in view would take too many runs."""
        player, limit, began = self._player, self._player.runs + self._runs, self._player.runs
        forms: dict[tuple[Any, int], tuple[History, Form]] = {}
        pending, seen, done = deque[tuple[History, bool]](), set[Any](), 0

        def add(at: History, is_real: bool) -> None:
            """A solve's own orders lead only to more of those, so only a `real` history is followed further."""
            if (key := (contents_of(at.position), at.player, at.orders, is_real)) not in seen:
                seen.add(key)
                pending.append((at, is_real))

        def add_all(at: History, is_real: bool) -> None:
            solved = at if at.is_as_solved else History.as_solved(at.position, at.player)
            if not is_real or solved.orders != at.orders:
                add(solved, False)
            if is_real:
                add(at, True)
            if self._game.canonical is not None and not player.fixed.by_player:
                with suppress(ZermeloError):
                    add(History.as_solved(representative(self._game, at.position), 0), False)

        for start in self._starts:
            add_all(start, True)
        while pending:
            (at, is_real), ways = pending.popleft(), list[Way]()
            if length(at.position) > self._longest or len(seen) * (player.runs - began) > self._runs * done:
                return False
            if (form := player.form(at, min(limit, player.runs + self._sample_runs), ways)) is None:
                return False
            first, known = forms.setdefault((contents_of(at.position), at.player), (at, form))
            if form != known and not self._refuse_if_repeatable(first, at):
                return False
            for following in filter(None, (player.after(at, way) for way in ways)):
                add_all(following, is_real)
            done += 1
        return True

    def sample(self) -> None:
        """Along seeded games, try each way with other orders too, and where that goes otherwise, the whole step."""
        player = self._player
        for at, way in self._games(self._sample_runs):
            for other in _reordered(at):
                if player.way(other, partial(_as_on, way)).result == way.result:
                    continue
                forms = [player.form(each, player.runs + self._sample_runs, []) for each in (at, other)]
                # In a step that is too long to list, the same events may only have come in another order.
                differs = not self._flow.draws_in_order if None in forms else forms[0] != forms[1]
                if differs:
                    self._refuse_if_repeatable(other, at)

    def _games(self, runs: int) -> Iterator[tuple[History, Way]]:
        """Each step of seeded games in which all options are as likely, until so many runs have been made."""
        player, limit = self._player, self._player.runs + runs
        while player.runs < limit:
            at: History | None = self._random.choice(self._starts)
            fields = None
            for _ in range(_LONGEST_GAME):
                if at is None or player.runs >= limit or length(at.position) > self._longest:
                    break
                way = player.way(at, self._at_random, fields)
                following, fields = player.after(at, way), way.following
                yield at, way
                at = following

    def _at_random(self, _: int, offer: Offer) -> int:
        return self._random.randrange(len(offer.options))

    def _refuse_if_repeatable(self, one: History, other: History) -> bool:
        """Refuse the rules, unless a way also differs from itself, as one that puts `object()` in a field does."""
        player, flow = self._player, self._flow
        for _ in range(8):
            way = player.way(one, self._at_random)
            if player.way(one, partial(_as_on, way)).result != way.result:
                return False
        fields = zip(self._game.fields, thawed(player.built(one)), thawed(player.built(other)), strict=True)
        pairs = [
            (name, [*x], [*y]) for name, a, b in fields for (_, x), (_, y) in zip(sets_in(a), sets_in(b), strict=False)
        ]
        if not pairs:
            return False
        name, a, b = max(pairs, key=lambda pair: (pair[1] != pair[2], len(pair[1])))
        how = f"as {brief(a)} or as {brief(b)}" if a != b else "in another order after the next change"
        error = RulesError(
            f"The rules depend on the order of a set in the field {name!r}. That order comes from how the set was "
            f"built, which a position does not record: Python may go through this one {how}. Go through sorted(...) "
            "of the set, take min(...) in place of pop(), or keep a list in the field."
        )
        lines = sorted(flow.reads, key=lambda line: (not flow.reads[line], line == self._game.source))
        raise located(error, self._game, one.position, (), lines[0])


def _as_on(way: Way, depth: int, offer: Offer) -> int | None:
    """The option that another way took, if this event offers the same ones as its did, in whatever order."""
    if depth >= len(way.offers) or offer.seat != (old := way.offers[depth]).seat:
        return None
    for name in (key_of, _in_any_order):
        new, known = ([*zip(map(name, x.options), x.chances or repeat(1), strict=False)] for x in (offer, old))
        if new == known:
            return way.picked[depth]
        if Counter(new) == Counter(known):
            return new.index(known[way.picked[depth]])
    return None


def _in_any_order(option: Any) -> Any:
    """What (1, 8) and (8, 1) share, as `combinations` may give either."""
    return frozenset(map(key_of, option)) if isinstance(option, tuple | list) else key_of(option)


def _reordered(at: History) -> list[History]:
    """The position with other orders that a solve may give it: a frozenset has the order in which it was first met."""
    orders: list[Callable[[list[Any]], Any]] = [partial(sorted, key=hash), reversed]
    positions = [at.position] * (not at.is_as_solved) + [_refilled(order, at.position) for order in orders if at.orders]
    found = {each.orders: each for each in (History.as_solved(position, at.player) for position in positions)}
    return [each for orders, each in found.items() if orders != at.orders]


def _refilled(order: Callable[[list[Any]], Any], value: Any) -> Any:
    refill = partial(_refilled, order)
    return frozenset(order([*map(refill, value)])) if type(value) is frozenset else with_items(value, refill)
