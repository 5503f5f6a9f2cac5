"""Compare all that a solution says of a table game with brute force."""

import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

import pytest
from brute_force import INF, BruteForce
from insides import NO_EXACT_WORK, methods_of, tuned
from random_games import NOBODY, sample, stages_of, with_stages

from zermelo import Unsupported
from zermelo.solution.queries import facts_of, following
from zermelo.support.tuning import Tuning

BOUND = Fraction(1, 10**9)

# Tunings that send a small game down the paths of a large one: (exact, the tuning, methods that some game must use).
PATHS = {
    "exact": (True, Tuning(), {"RETROGRADE", "BLOCKS"}),
    "bounded": (False, Tuning(), {"FLOATS", "CLOSE_CALLS"}),
    "floats alone": (False, NO_EXACT_WORK, {"FLOATS"}),
    "sparse floats": (None, Tuning(exact_work=0, dense_states=0, float_column_positions=0), {"SPARSE"}),
    "guided by floats": (True, Tuning(unguided_edges=0), {"GUIDED"}),
    "layered and refined": (
        True,
        Tuning(layered_edges=0, edges_per_layer=0, dense_unknowns=0, most_fill=-INF),
        {"LAYERS", "REFINED"},
    ),
}
IN_STAGES = Tuning(staged_edges=0, whole_edges=0, edges_per_chunk=2, exact_work=0)
# These need compiled rules. Each has the threads, and how many blocks of positions share a stage; or no stage=.
STAGED_PATHS = {
    "layers": (IN_STAGES, 1, None),
    "stages": (replace(IN_STAGES, held_bytes=0), 3, 1),
    "coarse stages": (replace(IN_STAGES, held_bytes=0, spilled_bytes=0), 2, 2),
}
VERIFIED = ("exact", "floats alone")


def compare(seed, paths, compile=False):
    """Check one game along some paths, and count how each went and the methods that it used."""
    truth, counts, profiles = BruteForce(sample(seed)), Counter(), set()
    for path in paths:
        try:
            profiles |= _check(truth, seed, path, compile, counts)
            counts[path] += 1
        except Unsupported as refusal:
            is_unproven = path == "floats alone" and "exact=True" in str(refusal)
            assert is_unproven or (truth.refused and "From at=" in str(refusal)), refusal
            counts["unproven" if is_unproven else "refused"] += 1
    assert len(profiles) <= 1
    return counts


def _check(truth, seed, path, compile, counts):
    """Returns the strategy that was played, if it must be the same on every path."""
    game, request = truth.sample.game, truth.sample.request
    if path in STAGED_PATHS:
        (tuning, request["threads"], coarseness), exact, compile = STAGED_PATHS[path], None, True
        if coarseness:
            game = with_stages(game, [stage // coarseness for stage in stages_of(truth.sample)])
    else:
        exact, tuning, _ = PATHS[path]
    solution = tuned(game, tuning, exact=exact, compile=compile, **request)
    if truth.refused:  # stages may prove that scoring for ever helps nobody, where the whole graph refuses
        assert methods_of(solution) == {"STAGES"}
        assert agrees(solution, solution.value, _as_reported(truth, truth.value[0, 0], 0))
        return set()
    assert solution.engine == ("compiled" if compile else "plain")
    assert exact is None or solution.exact == exact
    settles_ties = tuning.exact_work > 0 or (solution.exact and path in STAGED_PATHS)
    views = _views(solution, truth)
    pair = truth.pair({state: views[state].move for state in truth.owner})
    _check_strategy(views, truth, pair, settles_ties)
    _check_values(views, truth)
    _check_tables(solution, views)
    state = sorted(views)[seed % len(views)]
    _check_totals(views[state], state, truth, pair)
    assert path not in VERIFIED or solution.verify()
    counts.update((path, method) for method in methods_of(solution))
    return {pair} if settles_ties else set()


def agrees(view, answer, truth):
    if not math.isfinite(truth):
        return answer == truth
    if view.exact:
        return type(answer) is Fraction and answer == truth
    return type(answer) is float and abs(Fraction(answer) - truth) <= BOUND * max(1, abs(Fraction(answer)))


def _views(solution, truth):
    """The view from each state, come to by `after` where play allows it."""
    views, pending = {(0, 0): solution}, [(0, 0)]
    for state in pending:
        who, degree, weights, _ = truth.sample.table[state[0]]
        events = [index for index in range(degree) if who >= 0 or weights[index]][-len(truth.edges[state]) :]
        for event, edge in zip(events, truth.edges[state], strict=True):
            if edge.to is not None and edge.to not in views:
                view = views[state]
                views[edge.to] = view.after(event) if who != NOBODY else following(view, 0)
                pending.append(edge.to)
    return views


def _as_reported(truth, value, player):
    """A value as `player` is told it: their own payoff, or else the named objective."""
    if truth.sample.objective != "payoff" or truth.sample.minimize or player == truth.player:
        return truth.sign * value
    return 2 * truth.endless_pay - value


def _check_values(views, truth):
    for state, view in views.items():
        assert agrees(view, view.value, _as_reported(truth, truth.value[state], state[1])), (state, view.value)
        if state in truth.owner:
            outcomes = [truth.amount(edge) + truth.value[edge.to] for edge in truth.edges[state]]
            for answer, outcome in zip(view.moves.values(), outcomes, strict=True):
                assert agrees(view, answer, _as_reported(truth, outcome, truth.owner[state])), (state, view.moves)


def _check_tables(solution, views):
    """Whole columns are read in another way than single answers, and must say the same."""
    by_position = {(node, player): view for (node, player), view in views.items() if not facts_of(view).events}
    table, policy = (
        [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        for columns in (solution.table(), solution.policy())
    )
    assert {row["at"] for row in table} == {node for node, _ in by_position}
    for row in table + policy:
        at = row.pop("at")
        view = by_position[at, row.pop("player", 0 if (at, 0) in by_position else 1)].after(*row.pop("seen", ()))
        for name, cell in row.items():
            answer = view.moves[view.move] if name == "value" and "move" in row else getattr(view, name)
            assert type(cell) is type(answer)
            assert cell == (answer if view.exact else pytest.approx(answer, rel=2e-9, abs=2e-9))


def _check_strategy(views, truth, pair, settles_ties):
    assert truth.shortfall(pair) <= (0 if settles_ties else BOUND)
    for state in truth.owner:
        best = views[state].best
        assert views[state].move in best
        assert best == truth.best(state) if views[state].exact else set(best) >= set(truth.best(state))
    if not settles_ties:
        return
    chain, optimal = truth.chains[pair], [each for each in truth.chains if not truth.shortfall(each)]
    races = not truth.has_chance and not truth.sample.scored and not truth.sample.minimize
    if races and truth.sample.objective in ("payoff", "win"):
        return _check_race(truth, pair)
    first = truth.pair({state: truth.best(state)[0] for state in truth.owner})
    if first in optimal and not truth.chains[first].recurrent:
        assert pair == first
    if not truth.own[1]:
        for state in (state for state in truth.edges if truth.value[state] < INF):
            assert None in chain.reach[state] or not any(None in truth.chains[each].reach[state] for each in optimal)


def _check_race(truth, pair):
    """The winner hurries and the loser stalls: no change of plan that keeps the result does better on steps."""
    steps = {each: chain.total(lambda edge: edge.steps) for each, chain in truth.chains.items()}
    for state in truth.edges:
        value = truth.value[state]
        if value == 1 or (value == 0 and truth.sample.objective == "payoff"):
            for side, result in enumerate((value, 1 - value)):
                others = [each for each in steps if each[1 - side] == pair[1 - side]]
                lengths = [steps[each][state] for each in others if truth.totals[each][state] == value]
                longest = max(lengths)  # a lone loser who could stall for ever makes progress instead
                assert steps[pair][state] == (min(lengths) if result else longest) or (longest == INF and not result)


def _check_totals(view, state, truth, pair):
    for (member, *arguments), keywords, expected in _totals(state, truth, pair):

        def ask(member=member, arguments=arguments, keywords=keywords):
            answer = getattr(view, member)
            return (
                answer[arguments[0]] if member == "payoffs" else answer(*arguments, **keywords) if arguments else answer
            )

        if expected != expected:
            with pytest.raises(Unsupported):
                ask()
        else:
            assert agrees(view, ask(), expected), (state, member, arguments, keywords, expected)


@lru_cache(maxsize=4)
def _totals(state, truth, pair):
    """Questions to ask at a state, as (member and arguments, keywords, the answer or NaN for a refusal)."""
    chain, drawn, viewer = truth.chains[pair], truth.sample, state[1]
    totals = [(("endless",), {}, chain.total(lambda edge: 0, 1)[state])]
    for seat in range(drawn.players):
        payoff = truth.amounts("payoff", (viewer + seat) % 2)
        totals.append((("payoffs", seat), {}, chain.total(payoff, truth.endless_pay)[state]))
    for result in () if drawn.scored else ("win", "draw", "lose"):
        totals.append(((result,), {}, chain.total(truth.amounts(result, viewer))[state]))
    given = None if drawn.scored else ("win", "draw", "lose")[state[0] % 3]
    questions = [("steps", None, None), ("marks", given, None), ("marks", None, drawn.players - 1)]
    for name, given, player in [*questions, ("payoff", None, None)]:
        amount = truth.amounts(name, viewer, player)
        base = truth.endless_pay if name == "payoff" else 0
        seen = {"win": "lose", "lose": "win"}.get(given, given) if viewer else given
        moments = chain.moments(lambda edge, amount=amount, base=base: amount(edge) - base * (edge.to is None), seen)
        chance, first, second = (moment[state] for moment in moments)
        mean = first / Fraction(chance) if chance else math.nan
        variance = second / Fraction(chance) - mean**2 if math.isfinite(mean) else abs(mean)
        keywords = {"given": given, "player": player}
        totals += [(("expected", name), keywords, mean + base), (("variance", name), keywords, variance)]
    return totals
