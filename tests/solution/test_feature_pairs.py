"""Every pair of features gives the answer of brute force, by the path that it should, or gets the planner's refusal."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations, product
from typing import NamedTuple

import pytest
from alike_tunings import is_counted
from both_explorers import game_from
from feature_games import source_of
from feature_oracle import Betting, impartial_wins
from insides import methods_of
from merging import is_merged
from reopening import files_in, opened
from staged_games import STAGED, staged

from zermelo import Unsupported, ZermeloError, solve, symbol
from zermelo.model.features import Feature
from zermelo.solution.plan import refusal_for
from zermelo.solution.queries import facts_of
from zermelo.support.tuning import Tuning


class Row(NamedTuple):
    """How a feature meets the others, which are listed by name. feature_games.py writes it into the rules."""

    needs: str = ""  # a game that has the feature has these too
    unwritable_with: str = ""  # no game has the feature and one of these
    passed_over_with: str = ""  # the feature only saves work, and beside one of these the engine may do without it


ROWS = {
    "HIDDEN": Row(needs="SEEING"),
    "SEEING": Row(),
    "AT_ONCE": Row(),
    "MIXING": Row(needs="SEEING"),
    "POINTS": Row(passed_over_with="SEEING IMPARTIAL"),
    "CANONICAL": Row(passed_over_with="HIDDEN AT_ONCE MIXING POINTS STRATEGIES"),
    "STAGES": Row(passed_over_with="HIDDEN AT_ONCE MIXING SYMBOLS AVERAGE THREE_PLAYERS IMPARTIAL"),
    "STORE": Row(passed_over_with="SYMBOLS SPLITS"),
    "SYMBOLS": Row(),
    "STRATEGIES": Row(),
    "AVERAGE": Row(),
    "THREE_PLAYERS": Row(),
    "COMPILING": Row(),
    "SEARCH": Row(),
    "FLOATS": Row(),
    # Impartial rules have two players and no `t`, so no secret, chance or payoff.
    "IMPARTIAL": Row(unwritable_with="HIDDEN SEEING AT_ONCE MIXING THREE_PLAYERS FLOATS"),
    "SPLITS": Row(needs="IMPARTIAL"),
    # Brute force needs a last position, so test_frontier.py pairs this feature with the others.
    "ENDLESS": Row(unwritable_with="ENDLESS"),
}
# The planner takes these pairs, since some games that have them can be solved. The games here meet a documented limit.
PAST_A_LIMIT = {
    frozenset({"AVERAGE", "THREE_PLAYERS"}): Unsupported(
        "needs one player who decides, or two whose scores add up to 0"
    ),
    frozenset({"COMPILING", "SPLITS", "IMPARTIAL"}): Unsupported("cannot be compiled: they yield a Sum"),
    # The game that is not impartial has chance. tests/search has these pairs without it.
    **{
        frozenset({"SEARCH", *others.split()}): Unsupported("Leave out search=True")
        for others in ("POINTS", "CANONICAL", "STAGES", "COMPILING", "SEEING", "AT_ONCE", "MIXING SEEING", "FLOATS")
    },
}
SYMBOL, USUAL_P = symbol("p", Fraction(3, 8), Fraction(4, 9)), Fraction(2, 5)
PILES = list(product(range(4), range(5)))  # every position of the impartial game


def features_with(pair):
    features = {*pair, *(needed for name in pair for needed in ROWS[name].needs.split())}
    # Two free choosers and a fixed one make three.
    return features | {"THREE_PLAYERS"} if {"MIXING", "STRATEGIES"} <= features else features


def numbers_of_players(features):
    """Each number for which the game can be written."""
    if any(features.intersection(ROWS[name].unwritable_with.split()) for name in features):
        return []
    return [3] if "THREE_PLAYERS" in features else [2] if features & {"AT_ONCE", "MIXING", "IMPARTIAL"} else [1, 2]


GAMES = [
    pytest.param(features_with(pair), players, id=f"{'-'.join(pair)}-{players}")
    for pair in combinations(ROWS, 2)
    for players in numbers_of_players(features_with(pair))
]


def solver_for(features, players):
    """`solve` for the game with these features, which waits only for `store=`."""
    source = source_of(features, players)
    rules = game_from(source)(p=SYMBOL if "SYMBOLS" in features else USUAL_P)
    options = {
        "strategies": {0: game_from(source, "habit")} if "STRATEGIES" in features else None,
        "average": "AVERAGE" in features,
        "compile": "COMPILING" in features or None,
        "search": "SEARCH" in features or None,
    }
    if not features & {"STAGES", "POINTS", "LABELS"}:
        return partial(solve, rules, **options)
    tuning = replace(STAGED, compile_after_edges=0) if "STAGES" in features else Tuning()
    tuning = replace(tuning, alike_in_rules=(0, 0)) if "LABELS" in features else tuning
    return partial(staged, rules, replace(tuning, merge_after_ways=0) if "POINTS" in features else tuning, **options)


def brute_force(features, players, p=USUAL_P, ignored=None):
    """Each player's payoff; or, in an impartial game, the chance of winning from each position."""
    source = source_of(features - {ignored} if ignored in ("FLOATS", "SPLITS") else features, players)
    fixed = [0] if "STRATEGIES" in features - {ignored} else []
    if "IMPARTIAL" in features:
        wins = impartial_wins(source, fixed)
        return [wins(a, b) for a, b in PILES]
    oracle = Betting(source, p, fixed, ignored)
    return list(oracle.means() if "AVERAGE" in features else oracle.totals())


def check_answers(solution, features, players):
    answers = [solution.at(a=a, b=b).win for a, b in PILES] if "IMPARTIAL" in features else solution.payoffs
    for p in (USUAL_P, Fraction(3, 7)) if "SYMBOLS" in features else (USUAL_P,):
        numbers = [float(each.subs(SYMBOL, p) if "SYMBOLS" in features else each) for each in answers]
        assert numbers == pytest.approx(brute_force(features, players, p), abs=1e-9)


def must_use(name, features):
    return name in features and not features.intersection(ROWS[name].passed_over_with.split())


def check_path(solution, features, players):
    is_staged = "STAGES" in methods_of(solution)
    assert solution.exact == (not is_staged and "FLOATS" not in features)
    if must_use("STAGES", features):
        assert is_staged
    if must_use("COMPILING", features):
        assert solution.engine == "compiled"
    if must_use("POINTS", features):
        assert "point" in solution.table() if "AT_ONCE" in features else is_merged(solution)
    if must_use("CANONICAL", features):
        assert solution.positions < solver_for(features - {"CANONICAL"}, players)().positions


def test_every_feature_has_a_row():
    assert set(ROWS) == set(Feature.__members__)
    assert {name for row in ROWS.values() for names in row for name in names.split()} <= set(ROWS)


@pytest.mark.parametrize(("features", "players"), GAMES)
def test_a_pair_matches_brute_force_or_gets_the_planners_refusal(features, players, tmp_path):
    solver, store = solver_for(features, players), tmp_path / "store" if "STORE" in features else None
    if refusal := PAST_A_LIMIT.get(frozenset(features)) or refusal_for({Feature[name] for name in features}):
        with pytest.raises(ZermeloError) as raised:
            solver(store=store)
        assert type(raised.value) is type(refusal) and str(refusal) in str(raised.value)
        return
    solutions = [solver(store=store)]
    if store:
        assert list(store.glob("*.entry")) or not must_use("STORE", features)
        before = files_in(store)
        solutions.append(opened(store, solver))
        assert files_in(store) == before
    for solution in solutions:
        check_path(solution, features, players)
        check_answers(solution, features, players)
        assert solution.verify()


# The planner knows nothing of these two savings. Beside the features that are named, the engine does without them.
SAVINGS = {"LABELS": "HIDDEN SEEING AT_ONCE MIXING CANONICAL STAGES STRATEGIES COMPILING", "DECK": ""}


@pytest.mark.filterwarnings("ignore::zermelo.ZermeloWarning")
@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", [each for each in ROWS if each not in ("SEARCH", "IMPARTIAL", "SPLITS", "ENDLESS")])
def test_counting_beside_a_feature_matches_brute_force(saving, name, tmp_path):
    features = features_with({name})
    players, features = numbers_of_players(features)[0], features | {saving}
    solver, store = solver_for(features, players), tmp_path / "store" if name == "STORE" else None
    if (saving, name) == ("DECK", "COMPILING"):
        with pytest.raises(Unsupported, match="shuffled cards are not among what compiles"):
            solver()
        return
    solution = solver(store=store)
    solution = opened(store, solver) if store else solution
    is_used = is_counted(solution) if saving == "LABELS" else facts_of(solution).game._decks.lie_face_down
    assert is_used == (name not in SAVINGS[saving].split())
    check_answers(solution, features, players)


def test_three_players_have_means_if_only_one_is_free():
    source = source_of({"AVERAGE"}, 3)
    solution = solve(game_from(source), average=True, strategies=dict.fromkeys((0, 2), game_from(source, "habit")))
    assert solution.payoffs == pytest.approx(list(Betting(source, USUAL_P, fixed=(0, 2)).means()), abs=1e-9)
    assert solution.verify()


@pytest.mark.parametrize("name", ["HIDDEN", "SEEING", "AT_ONCE", "MIXING", "STRATEGIES", "FLOATS", "SPLITS"])
def test_an_engine_that_ignored_a_feature_would_give_another_answer(name):
    for features in (features_with({name, *beside}) for beside in ([], ["THREE_PLAYERS"], ["STRATEGIES"])):
        for players in numbers_of_players(features)[-1:]:
            answer = brute_force(features, players)
            assert brute_force(features, players, ignored=name) != pytest.approx(answer, abs=1e-4)
