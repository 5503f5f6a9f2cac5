"""Shared parts are worked out in lanes, and lead to tables of cases, with the answers of exact arithmetic."""

from dataclasses import replace
from fractions import Fraction

import long_turns
import numpy as np
import pytest
from insides import methods_of
from staged_games import STAGED, staged

from zermelo import RulesError, game, solve
from zermelo.stages import job, solving

TABLED = replace(STAGED, merge_after_ways=0, table_gain=0, edges_per_chunk=200)
UNTABLED = replace(TABLED, most_cases=-1)
TALLIES = {"card": ["triples"], "gamble": ["throws"], "tied": ["throws"]}
WITH_TABLES = ["card", "branches", "late_reads", "gamble", "duel", "twice", "race", "stalls", "carries_a_list", "tied"]
WITH_TABLES += ["endless_unless_guarded", "crosses_off"]


@pytest.fixture
def tables(monkeypatch):
    """The tables that have been made."""
    made, record = [], job.table_record
    monkeypatch.setattr(job, "table_record", lambda *given: made.append(record(*given)) or made[-1])
    return made


def answers(solution, name):
    tallies = map(solution.expected, TALLIES.get(name, ()))
    return solution.value, solution.expected("steps"), solution.variance("steps"), solution.variance("payoff"), *tallies


def stages_of(solution):
    return solution._backend.view.solved.stages


@pytest.mark.parametrize("name", [*WITH_TABLES, "guarded", "keeps_a_list", "reads_what_is_left"])
def test_the_answers_are_those_of_the_whole_steps(name, tables):
    rules = getattr(long_turns, name)
    rough, exact = staged(rules, TABLED), solve(rules, compile=False)
    assert methods_of(rough) == {"STAGES"} and exact.exact and bool(tables) == (name in WITH_TABLES)
    assert rough.positions == exact.positions
    stages = stages_of(rough)
    if rules.players == 1:
        for position, (value, error) in zip(stages.goal.outline.keys, stages.values.held[1:].tolist(), strict=True):
            true = exact.at(**dict(zip(rules.fields, position, strict=True))).value
            assert abs(abs(Fraction(value)) - true) <= error < 1e-11  # a value that is minimised is held negated
    assert answers(rough, name) == pytest.approx(tuple(map(float, answers(exact, name))), rel=1e-11, abs=1e-11)


def test_positions_share_tables_and_tables_change_no_value(tables):
    with_tables, without = (stages_of(staged(long_turns.card, each)) for each in (TABLED, UNTABLED))
    assert len(tables) == 15 < len(with_tables.values.held) / 5
    assert np.array_equal(with_tables.values.held[:, 0], without.values.held[:, 0])
    assert with_tables.goal.outline.size == without.goal.outline.size


@pytest.mark.parametrize("name", ["tied", "duel", "race"])
def test_lanes_give_the_values_and_errors_of_copied_parts_to_the_last_bit(name, monkeypatch):
    def columns(threads):
        totals, of_total = [], solving.Floats.of_total
        with monkeypatch.context() as patch:
            patch.setattr(solving.Floats, "of_total", lambda *given: totals.append(of_total(*given)) or totals[-1])
            patch.setattr(solving.Floats, "doubted", np.array([[0.0, 7.0]]))  # only some lanes' ties may be false
            answers(solution := staged(getattr(long_turns, name), TABLED, threads=threads), name)
        return [stages_of(solution).values.held, *(total.columns[-1].pairs for total in totals)]

    in_lanes, begin = columns(3), solving.Layers.__init__
    monkeypatch.setattr(
        solving.Layers, "__init__", lambda own, *rest: begin(own, *rest) or setattr(own, "_shared_nodes", 0)
    )
    assert name != "tied" or in_lanes[-1][:, 1].max() > 0.1  # the error covers each of the tied options
    assert len(in_lanes) > 2 and all(np.array_equal(*pair) for pair in zip(in_lanes, columns(1), strict=True))


def test_tables_serve_a_store_and_moves_that_are_made_again(tables, tmp_path):
    exact = solve(long_turns.card)
    rough = staged(long_turns.card, replace(TABLED, held_bytes=0, spilled_bytes=0, held_search_bytes=0), store=tmp_path)
    assert tables and answers(rough, "card") == pytest.approx(tuple(map(float, answers(exact, "card"))), rel=1e-11)


def test_an_opening_with_too_many_branches_gets_no_table(tables):
    rough = staged(long_turns.branches, replace(TABLED, most_rests=1))
    assert not tables and rough.value == pytest.approx(float(solve(long_turns.branches).value), rel=1e-11)


def test_a_fault_in_an_opening_is_reported_with_the_real_position():
    @game
    def faulty(t, left=3, total=0):
        dice = long_turns.thrown(t)
        gain = dice[t.choose((0, 1))] // (left - 1)
        return t.again(left - 1, total + gain)

    with pytest.raises(RulesError, match=r"(?s)ZeroDivisionError.*left=1"):
        staged(faulty, TABLED)
