"""The planner: from the features of a game and a request, to the kind of solution that takes them all, or a refusal.

Some features are declared, such as hidden fields. Others are only met in play, such as moves made at once. A solve
that meets one stops and hands it back, and the planner is asked again.
"""

from collections.abc import Collection, Mapping
from itertools import combinations
from typing import NamedTuple

from zermelo.algebra.numbers import holds_symbol
from zermelo.errors import SettingError, Unsupported, ZermeloError
from zermelo.model.features import Feature
from zermelo.rules.impartial import Impartial
from zermelo.solution.request import Request
from zermelo.solvers.quantities import ONLY_MEANS

F = Feature
Met = frozenset[Feature]  # what a solve gives back in place of a solution, once it has met features that it cannot take


class Kind(NamedTuple):
    """A kind of solution: the features that it takes, and the `QUESTIONS` that it lacks, each with its refusal."""

    name: str
    takes: frozenset[Feature]
    lacks: Mapping[str, str]

    def check(self, question: str, game: str) -> None:
        """Refuse a question, about the game with that name, that this kind of solution does not answer."""
        if question in self.lacks:
            raise Unsupported(self.lacks[question].format(question=f"{question}()", game=game))


# All kinds answer the other questions. Whatever lacks "chance" takes no event as `given=` either.
QUESTIONS = ("variance", "distribution", "chance", "remoteness", "grundy", "rule", "mistakes", "why")


_NO_GRUNDY = {"grundy": "Only impartial games have Grundy values, and {game} is not declared so."}
_ADVICE = ("rule", "mistakes")
_COMPARE = "Compare values by solving with strategies= instead."
_NO_ADVICE_IN_SYMBOLS = dict.fromkeys(
    (*_ADVICE, "why"), "{question} needs numbers, but a setting of {game} is a symbol."
)
_NOT_IN_MEANS = {
    **dict.fromkeys(("variance", "distribution", "chance"), ONLY_MEANS),
    **dict.fromkeys(_ADVICE, "{question} does not cover play for a mean a step. " + _COMPARE),
    "why": "why() works back from the end, and play for a mean a step has none. Ask for moves or long_run(...).",
}
_NOT_WITHOUT_END = {
    "why": "why() works back from the end, and {game} has no last position. Ask for moves, outcomes or after(...).",
    "chance": "Events are for games with a last position, which {game} lacks. Count the event in a tally instead.",
    "remoteness": 'Remoteness is for games with a last position, which {game} lacks. Ask for expected("steps").',
    "mistakes": "{question} lists every decision, and {game} has no last position. " + _COMPARE,
}
_NOT_WITH_SECRETS = {
    "remoteness": 'Remoteness is for games without secrets or moves made at once. Ask for expected("steps").',
    "grundy": "Only impartial games have Grundy values, and {game} has secrets.",
    **dict.fromkeys(_ADVICE, "{question} does not cover mixed strategies. " + _COMPARE),
}

# Merging, canonical= and stage= only save work, so a kind takes them even if it passes them over.
_ANY = frozenset({F.POINTS, F.CANONICAL, F.STAGES, F.STORE, F.STRATEGIES, F.THREE_PLAYERS, F.SEEING})
_NUMBERS = {F.COMPILING, F.FLOATS}
_SECRETS = {F.HIDDEN, F.AT_ONCE, F.MIXING}
_SUMS = {F.IMPARTIAL, F.SPLITS}

GRAPH = Kind("pure strategies", _ANY | _NUMBERS, _NO_GRUNDY)
IMPARTIAL = Kind("an impartial game", _ANY | _NUMBERS | {F.IMPARTIAL}, {})
SUM = Kind("a sum", _ANY | _NUMBERS | _SUMS, {})
AVERAGE = Kind("means a step", _ANY | _NUMBERS | {F.AVERAGE}, _NO_GRUNDY | _NOT_IN_MEANS)
MIXED = Kind("mixed play", _ANY | _SECRETS | {F.FLOATS}, _NOT_WITH_SECRETS)
FORMULAS = Kind("formulas", _ANY | _SUMS | {F.SYMBOLS}, _NO_GRUNDY | _NO_ADVICE_IN_SYMBOLS)
MIXED_FORMULAS = Kind("mixed formulas", _ANY | _SECRETS | {F.SYMBOLS}, _NOT_WITH_SECRETS | _NO_ADVICE_IN_SYMBOLS)
FRONTIER = Kind("up to a frontier", _ANY | _NUMBERS | {F.ENDLESS}, _NO_GRUNDY | _NOT_WITHOUT_END)
SEARCH = Kind("a search", frozenset({F.SEARCH, F.POINTS, F.CANONICAL, F.STAGES, F.COMPILING}), _NO_GRUNDY)
IMPARTIAL_SEARCH = Kind("an impartial search", SEARCH.takes | _SUMS, {})
# The simplest first.
KINDS = (
    GRAPH,
    IMPARTIAL,
    SUM,
    AVERAGE,
    MIXED,
    FORMULAS,
    MIXED_FORMULAS,
    FRONTIER,
    SEARCH,
    IMPARTIAL_SEARCH,
)

_NO_MIXED_MEANS = (
    Unsupported,
    (
        "average=True does not cover {other}, under which play may have to draw lots or go by beliefs. "
        "Limit the rounds in the position, and solve for the total."
    ),
)
_NOT_COMPILED = Unsupported, "The rules cannot be compiled: rules with {other} run as Python. Leave out compile=True."
# Why no kind takes a pair of features. `{other}` stands for the second.
_REASONS: dict[tuple[Feature, Feature], tuple[type[ZermeloError], str]] = {
    (F.AVERAGE, F.SYMBOLS): (Unsupported, "average=True needs numbers, not symbols. Sweep the setting instead."),
    (F.AVERAGE, F.IMPARTIAL): (
        SettingError,
        "average=True plays for the mean payoff or tally a step, not for a win or a loss.",
    ),
    **{(F.AVERAGE, other): _NO_MIXED_MEANS for other in (F.HIDDEN, F.AT_ONCE, F.MIXING)},
    (F.COMPILING, F.SYMBOLS): (
        Unsupported,
        "The rules cannot be compiled: compiled rules compute with numbers, and a setting is a symbol.",
    ),
    **{(F.COMPILING, other): _NOT_COMPILED for other in (F.HIDDEN, F.AT_ONCE, F.MIXING)},
    (F.SEARCH, F.STORE): (
        SettingError,
        "A store keeps every position, and a search leaves most out. Leave out search=True (--search) or the store.",
    ),
    **{
        (F.SEARCH, other): (Unsupported, "A search does not take {other}. Leave out search=True (--search).")
        for other in Feature
        if other not in IMPARTIAL_SEARCH.takes | {F.STORE}
    },
    (F.SYMBOLS, F.FLOATS): (
        Unsupported,
        "The game uses a float that is no simple fraction, so it has no exact formula. "
        "Write that number as a Fraction, or let a symbol of its own stand for it.",
    ),
}


def plan_for(request: Request, met: Collection[Feature] = ()) -> Kind:
    """The simplest kind of solution that takes all that a request declares and all that has been `met`."""
    features = declared_in(request).union(met)
    if (refusal := refusal_for(features)) is not None:
        raise refusal
    return next(kind for kind in KINDS if features <= kind.takes)


def refusal_for(features: set[Feature]) -> ZermeloError | None:
    """The error for features that no kind of solution takes together."""
    if _is_taken(features):
        return None
    for (one, other), (error, reason) in _REASONS.items():
        if one in features and other in features:
            return error(reason.format(other=other.value))
    ordered = [each for each in Feature if each in features]
    clash = next((pair for pair in combinations(ordered, 2) if not _is_taken(set(pair))), ordered)
    return Unsupported(f"No way of solving takes {' together with '.join(each.value for each in clash)}.")


def declared_in(request: Request) -> set[Feature]:
    """The features that are known before the rules are run."""
    game = request.game
    present = {
        F.HIDDEN: game.hidden,
        F.CANONICAL: game.canonical is not None,
        F.THREE_PLAYERS: game.players > 2,
        F.IMPARTIAL: isinstance(game, Impartial),
        F.SYMBOLS: holds_symbol(game.settings),
        F.STRATEGIES: request.strategies,
        F.AVERAGE: request.average,
        F.COMPILING: request.compile,
        F.SEARCH: request.search,
        F.STORE: request.store is not None,
        F.STAGES: game.stage is not None,
    }
    return {feature for feature, is_there in present.items() if is_there}


def _is_taken(features: set[Feature]) -> bool:
    return any(features <= kind.takes for kind in KINDS)
