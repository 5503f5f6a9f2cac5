"""A designer's summary of a game: who it favours, how long it lasts, and whether its choices matter."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any, NamedTuple, TypeVar

from zermelo.algebra.conjecture import Conjecture
from zermelo.algebra.numbers import holds_symbol
from zermelo.errors import SettingError, TooLarge, Unsupported
from zermelo.model.shared_settings import shared_title
from zermelo.rules.game import Game
from zermelo.rules.impartial import Impartial
from zermelo.rules.strategies import at_random
from zermelo.solution.events.options import option_counts
from zermelo.solution.events.seats import comebacks, fair_share, wins_and_shares
from zermelo.solution.queries import facts_of, of_play, request_of
from zermelo.solution.solution import Solution
from zermelo.solution.solve import solve_from
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.studies.settings import Settings, request_for, solve_together
from zermelo.studies.sweep import sweep, values_to_try
from zermelo.support.notebook import drawn_by

T = TypeVar("T")

SHARE = "share"  # in place of the name of a total, where seats are compared by their shares of the wins
_QUANTILES = {"5%": Fraction(1, 20), "median": Fraction(1, 2), "95%": Fraction(19, 20)}
_LENGTHS = ("turns", "rounds")  # the tallies by which a game counts its own length


class Standing(NamedTuple):
    """How the seats fare: by `SHARE`, or by the mean of the total that is named. `fair` is what each would then get."""

    measure: str
    shares: tuple[Any, ...]
    fair: Any

    @property
    def gap(self) -> Any:
        """How far the seat that is furthest from fair is."""
        return max(abs(share - self.fair) for share in self.shares)


class Row(NamedTuple):
    """One of the settings that were tried, with its standing or else why the rules reject it."""

    settings: Settings
    standing: Standing | None
    rejected: str | None


@dataclass(frozen=True, eq=False, repr=False)
class Balance:
    """Made by `balance`. A part that the game lacks, or that cannot be found, is None; `str` gives the text."""

    shares: tuple[Any, ...]
    length: dict[str, Any] | None
    against_random: tuple[Any, ...] | None
    options: dict[str, Any] | None
    never_played: tuple[str, ...] | None
    comebacks: dict[Fraction, Any] | None
    fairest: dict[str, Any] | None
    _standing: Standing
    _title: str
    _exact: bool
    _unwon: dict[str, Any]  # the chances of a draw and of endless play, where they are proven not to be 0
    _tied: tuple[str, ...]
    _remarks: list[str]
    _rows: list[Row] = field(default_factory=list)
    _as_fair: list[Settings] = field(default_factory=list)  # the other settings that are as fair as the fairest
    _range_title: str = ""

    def __str__(self) -> str:
        return drawn_by("balance_text", self)

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return drawn_by("balance_html", self)


def balance(game: Game, over: Mapping[str, Iterable[Any]] | None = None, **options: Any) -> Balance:
    """Sum up a game under best play.

    over: values to try for some settings. The summary is then of the fairest.
    options: as for `solve`.
    """
    request, values = request_for(game, options), {} if over is None else values_to_try(game, over)
    if holds_symbol(game.settings) or holds_symbol(values):
        raise Unsupported("balance needs numbers, not symbols. Give the setting a range, or ask for break_even.")
    if request.average:
        raise Unsupported("balance sums up whole games, so it takes no mean a step. Leave out average=True.")
    if request.store is not None:
        raise SettingError("balance solves several games, and a store keeps one. Leave out store=.")
    if not values:
        return _summary(solve_together(request, [{}])[0])
    if empty := [name for name, listed in values.items() if not listed]:
        raise SettingError(f"Give at least one value for {empty[0]!r}.")
    table = sweep(game, {"standing ": _standing_of}, values, **options)
    settings = [dict(zip(values, row, strict=True)) for row in product(*values.values())]
    reasons = table[table._marks] if table._marks else [None] * len(settings)
    rows = list(map(Row, settings, table["standing "], reasons))
    fairest, *as_fair = _fairest(rows)
    summary = _summary(solve_together(request, [fairest])[0])
    is_exact = summary._exact and not any(_has_floats(row.standing.shares) for row in rows if row.standing)
    return replace(
        summary, fairest=dict(fairest), _exact=is_exact, _rows=rows, _as_fair=as_fair, _range_title=table._title
    )


def _proven(*answers: Any) -> tuple[Any, ...]:
    if any(isinstance(each, Conjecture) for each in answers):
        raise Unsupported("The game has no last position, and this figure is only a conjecture. Ask solve for it.")
    return answers


def _has_floats(answers: Iterable[Any]) -> bool:
    return any(isinstance(each, float) and math.isfinite(each) for each in answers)


def _fairest(rows: list[Row]) -> list[Settings]:
    """The settings whose gap is the least, or too close to it for floats to tell."""
    standings = [(row.settings, row.standing) for row in rows if row.standing is not None]
    if any(each.fair is None for _, each in standings) or len({each.measure for _, each in standings}) > 1:
        raise Unsupported("Nothing is won or scored at some of these settings, so none is the fairest. Use sweep.")
    if not all(math.isfinite(share) for _, each in standings for share in each.shares):
        raise Unsupported("A seat's payoff is infinite at some of these settings, so none is the fairest. Use sweep.")
    floats = [abs(share) for _, each in standings for share in each.shares if isinstance(share, float)]
    least = min(each.gap for _, each in standings) + (4 * ERROR_BOUND * max(1, *floats) if floats else 0)
    return [settings for settings, each in standings if each.gap <= least]


def _standing_of(solution: Solution) -> Standing:
    facts = facts_of(solution)
    players = facts.game.players
    if players == 1 and facts.objective.name in facts.known_tallies:
        return Standing(facts.objective.name, _proven(solution.value), None)
    if facts.has_payoffs or not facts.results:
        payoffs, alone = _proven(*solution.payoffs), 0 if facts.has_scores else None  # a lone player should break even
        return Standing(
            "payoff",
            payoffs,
            alone if players == 1 else sum(payoffs) / players,
        )
    return Standing(
        SHARE,
        _proven(*solution.payoffs) if players <= 2 else of_play(solution, wins_and_shares)[1],
        fair_share(players),
    )


def _summary(solution: Solution) -> Balance:
    facts, standing, remarks = facts_of(solution), _standing_of(solution), list[str]()
    is_by_share, fair = standing.measure == SHARE, standing.fair

    def part(name: str, find: Callable[[], T], applies: Any = True) -> T | None:
        try:
            return find() if applies else None
        except (Unsupported, TooLarge) as refusal:
            remarks.append(f"Left out: {name}. {str(refusal).splitlines()[0]}")
            return None

    unwon = part("draws and endless play", partial(_unwon, solution)) or {}
    length = part("the length", partial(_length, solution, remarks))
    against_random = part("play against random play", partial(_against_random, solution, standing), facts.deciders)
    counts = part("the options", partial(of_play, solution, option_counts), facts.deciders or facts.fixed)
    if counts is not None and counts.times is None:
        remarks.append("Left out: how often each option is played. There are too many to count in a game this large.")
    if counts is not None and isinstance(facts.game, Impartial):
        remarks.append("In an impartial game an option is the position that it leaves.")
    levels = (fair, fair / 2) if is_by_share else ()
    behind = part("comebacks", partial(_comebacks, solution, levels), is_by_share and facts.has_chance)
    if behind is not None and len(behind) < len(levels):
        remarks.append("Left out: some comebacks, where floats cannot tell who is behind. Try exact=True (--exact).")
    if facts.is_general and part("whether ties matter", lambda: solution.ties_matter or facts.may_not_be_unique):
        remarks.append("Other best play may give the seats other shares: see ties and equilibria in the manual.")
    return Balance(
        shares=standing.shares,
        length=length,
        against_random=against_random,
        options=counts and counts.times,
        never_played=counts and counts.never,
        comebacks=behind,
        fairest=None,
        _standing=standing,
        _title=shared_title(facts.game),
        _exact=solution.exact and not _has_floats(against_random or ()),
        _unwon=unwon,
        _tied=counts.tied if counts else (),
        _remarks=remarks,
    )


def _unwon(solution: Solution) -> dict[str, Any]:
    facts = facts_of(solution)
    chances = {"draw": solution.draw if "draw" in facts.results else 0, "endless": solution.endless}
    _proven(*chances.values())
    return {name: chance for name, chance in chances.items() if chance > solution.error_bound}


def _is_one_step(solution: Solution) -> bool:
    return solution.expected("steps") <= 1 + ERROR_BOUND and solution.variance("steps") <= ERROR_BOUND


def _comebacks(solution: Solution, levels: tuple[Fraction, ...]) -> dict[Fraction, Any]:
    if facts_of(solution).game._is_simulation:
        raise Unsupported("They are found by comparing the shares from turn to turn, and a simulation marks no turns.")
    if _is_one_step(solution):
        raise Unsupported("Shares are compared as each step starts, and the whole game is one. End turns with t.again.")
    return of_play(solution, partial(comebacks, levels=levels))


def _length(solution: Solution, remarks: list[str]) -> dict[str, Any] | None:
    """The spread of the game's own count of turns or rounds; or else of its steps, unless the whole game is one."""
    *own, name = facts_of(solution).tallies
    name = next((each for each in own if each.lower() in _LENGTHS), name)
    if name == "steps" and _is_one_step(solution):
        is_simulation = facts_of(solution).game._is_simulation
        advice = "return a variable called turns too" if is_simulation else 'count its turns with t.count("turns")'
        remarks.append(f"Left out: the length. The whole game is one call, so {advice}.")
        return None
    (mean,) = _proven(solution.expected(name))
    length = {"of": name, "mean": mean}
    if mean == math.inf:
        return length
    try:
        # By Cantelli's inequality, at most one game in 26 is more than five standard deviations over the mean.
        spread = solution.distribution(name, upto=math.ceil(mean + 5 * math.sqrt(solution.variance(name))) + 1)
        return length | {label: _proven(spread.quantile(share))[0] for label, share in _QUANTILES.items()}
    except (Unsupported, TooLarge) as refusal:
        remarks.append(f"Left out: the spread of the length. {refusal}")
        return length


def _against_random(solution: Solution, standing: Standing) -> tuple[Any, ...]:
    """What each seat gets by its best reply when all others play at random; for a lone player, by random play."""
    request = replace(request_of(solution), search=None)
    if facts_of(solution).edges is None:  # a sum or a search, of which random play may need far more than was listed
        request = replace(request, max_positions=request.max_positions or request.tuning.random_play_positions)
    players = range(request.game.players)

    def result(seat: int) -> Any:
        strategies = {other: at_random for other in players if other != seat or len(players) == 1}
        against = solve_from(replace(request, strategies=strategies), [request.game.start])[0]
        if standing.measure != SHARE:
            return against.payoffs[seat] if standing.measure == "payoff" else against.expected(standing.measure)
        if len(players) > 2:
            return of_play(against, wins_and_shares)[0][seat]
        return against.lose if seat else against.win

    return _proven(*map(result, players))
