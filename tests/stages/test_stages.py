"""Games solved in stages give the published answers, and those of the whole graph."""

import re
import threading
from dataclasses import replace
from fractions import Fraction

import as_simulated
import pytest
from insides import methods_of, tuned
from staged_games import STAGED, staged, tosses

from zermelo import RulesError, SettingError, TooLarge, ZermeloError, game, games, simulate, solve
from zermelo.explore.limits import Limits
from zermelo.stages import values
from zermelo.support import progress
from zermelo.support.tuning import Tuning

EARLY = Tuning(staged_edges=3_000, cyclic_edges=3_000, edges_per_round=0)
CARD = games.yahtzee(free=frozenset({"fours", "yahtzee"}), upper=50)


def close(number):
    return pytest.approx(number, rel=1e-9, abs=1e-9)


def test_ur_with_two_pieces():
    solution = staged(games.ur(pieces=2))
    assert solution.value == close(0.5185729074957) and methods_of(solution) == {"STAGES"}
    assert "layers, of which only the values are kept" in solution.explain()


def test_no_answer_depends_on_the_threads_or_on_the_moves_that_are_kept():
    def answers(threads, **tuning):
        solution = staged(games.pig(goal=20), replace(STAGED, **tuning), threads=threads)
        return solution.value, solution.variance("steps", given="win"), solution.at(mine=7, pot=9).moves

    assert answers(1) == answers(3, held_bytes=5_000, spilled_bytes=20_000, edges_per_chunk=70)


def test_a_game_without_chance_is_exact_and_played_as_on_the_whole_graph():
    rules = games.connect_four(width=4, height=3)
    view, whole = staged(rules), solve(rules)
    assert view.exact and view.positions == whole.positions and methods_of(view) == {"STAGES"}
    for event in (0, 1, 0, 2, 3, 3, 1):
        for name in ("moves", "best", "move", "remoteness"):
            assert getattr(view, name) == getattr(whole, name)
        view, whole = view.after(event), whole.after(event)
    assert staged(rules).table() == solve(rules).table()


@pytest.mark.parametrize("stage", [None, lambda left: -left // 50])
@pytest.mark.parametrize("in_store", [False, True])
def test_a_long_game_outgrows_scores_of_one_byte(stage, in_store, tmp_path):
    @game(players=2, stage=stage)
    def race(t, left=401):
        left -= t.choose((1, 2))
        return t.pass_turn(left) if left > 0 else t.win()

    solution = staged(race, store=tmp_path if in_store else None)
    assert (solution.value, solution.move, solution.remoteness) == (1, 2, 267) and methods_of(solution) == {"STAGES"}


def test_points_and_shared_parts_stay_within_their_steps():
    rough, exact = staged(CARD), solve(CARD)
    assert exact.exact and methods_of(rough) == {"STAGES"} and rough.positions == exact.positions
    for move in (lambda view: view, lambda view: view.after((2, 4, 4, 5, 5), (4, 4), (1, 3, 4))):
        one, other = move(rough), move(exact)
        assert (one.value, one.variance("payoff")) == close((other.value, other.variance("payoff")))
        assert one.moves == close(other.moves) and (one.best, one.move) == (other.best, other.move)
    assert rough.at(dice=(1, 4, 4, 4, 4), _=1).move == (4, 4, 4, 4)
    assert rough.at(has_fifty=0).positions == rough.positions


@pytest.mark.parametrize("rules", [games.pig(goal=5), as_simulated.pig(goal=5)], ids=["positions", "points"])
def test_every_option_is_listed_as_on_the_whole_graph(rules):
    rough, exact = (each.policy(options=True) for each in (staged(rules), solve(rules)))
    assert len(exact["move"]) > 10 and sorted(rough["value"]) == close(sorted(map(float, exact["value"])))


@pytest.mark.parametrize("tuning", [EARLY, STAGED], ids=["early", "late"])
def test_a_whole_game_in_one_step(tuning, tmp_path):
    rules = as_simulated.pig(goal=12)
    rough, exact = staged(rules, tuning), solve(rules)
    assert methods_of(rough) == {"STAGES"} and rough.positions == 1
    for move in (lambda view: view.after(4, "roll", 1, 3), lambda view: view.at(scores=[2, 5], player=1, pot=3)):
        one, other = move(rough), move(exact)
        assert (one.value, one.variance("payoff")) == close((other.value, other.variance("payoff")))
        assert one.moves == close(other.moves) and one.best == other.best
    rough.save(tmp_path)
    assert solve(rules, store=tmp_path).value == close(exact.value)


def test_a_start_that_ends_in_many_zeros_is_packed_whole():
    @game
    def marks(t, left=1, row=(0,) * 12):
        return t.again(0, (t.roll(3), *row[1:])) if left else t.end(sum(row))

    solution = staged(marks)
    assert solution.value == close(2) and methods_of(solution) == {"STAGES"}


def test_positions_may_hold_records_and_floats():
    assert staged(tosses).value == close(solve(tosses).value)


def test_a_position_that_was_not_reached_is_solved_when_it_is_asked_for():
    rules = games.pig(goal=12)
    assert staged(rules).at(mine=1).moves == close(solve(rules(mine=1)).moves)


def test_simulated_play_follows_the_stages(monkeypatch):
    rules = games.pig(goal=8)
    on_the_graph, request = simulate(rules, 400, seed=1), staged(rules)._root().request
    monkeypatch.setattr("zermelo.studies.simulate.request_for", lambda *_: request)
    in_stages = simulate(rules, 400, seed=1)
    assert in_stages.win == on_the_graph.win and methods_of(in_stages._solution) == {"STAGES"}


@pytest.mark.parametrize(
    ("rules", "options", "methods"),
    [
        (games.pig(goal=20), {}, {"STAGES"}),
        (games.connect_four(width=4, height=3), {"exact": True}, {"STAGES"}),
        (games.pig(goal=9), {"exact": True}, set()),
        (games.chess_match(games=60), {}, set()),
    ],
)
def test_stages_are_taken_early_only_where_the_kind_of_answer_is_the_same(rules, options, methods):
    solution = tuned(rules, EARLY, compile=True, **options)
    assert methods_of(solution) & {"STAGES"} == methods


def test_what_sweeps_cannot_prove_is_left_to_the_whole_graph():
    @game
    def dawdle(t, at=0):
        if t.choose(("wait", "go")) == "wait":
            return t.again(at)
        return t.again(at + 1) if at < 5 and t.flip() else t.end(-1)

    solution = staged(dawdle)
    assert solution.value == 0 and "STAGES" not in methods_of(solution)
    assert "not a stage at a time: floats cannot prove" in solution.explain()


def test_a_long_shot_keeps_its_digits():
    @game
    def climb(t, height=0, rope=0):
        if t.flip(0.5):
            return t.again(height, (rope + 1) % 20)
        if not t.flip(t.choose((0.1, 0.2))):
            return t.lose()
        return t.win() if height == 49 else t.again(height + 1, rope)

    solution = tuned(climb, EARLY, compile=True)
    assert "STAGES" in methods_of(solution) and solution.value == pytest.approx(0.2**50, rel=1e-9, abs=0)
    assert solution.after(False).best == (0.2,)


def test_a_large_game_is_checked_at_a_sample_and_says_so():
    solution = staged(games.pig(goal=8), replace(STAGED, verified_edges=100))
    assert solution.verify()._sampled and "The others were not checked" in str(solution.verify())
    solution._backend.view.solved.stages.values.held[40, 0] += 1e-6
    solution._backend.view.solved._step.cache_clear()
    with pytest.raises(ZermeloError, match="fails its check"):
        solution.verify()


def test_a_sample_shows_a_move_that_is_not_the_best(monkeypatch):
    solution = tuned(games.pig(goal=8), Tuning(verified_edges=0))
    monkeypatch.setattr("zermelo.solution.graphs.placing.Step.played", lambda *_: 1)
    with pytest.raises(ZermeloError, match="the move played is worth"):
        solution.verify()


def test_a_question_that_needs_every_move_is_refused_where_they_do_not_fit(monkeypatch):
    solution = staged(games.pig(goal=20))
    monkeypatch.setattr(Limits, "holds_graph", lambda *_: False)
    with pytest.raises(TooLarge, match=r"needs every move of pig at once.* Ask at"):
        solution.policy()


@pytest.mark.parametrize(("stage", "advice"), [(None, r"Give @game\(stage="), (lambda *_: 0, "Make stage= finer")])
def test_a_refusal_for_memory_points_to_stages(stage, advice, monkeypatch):
    @game(stage=stage)
    def drift(t, x=0, y=0):
        dx, dy = t.chance(((1, 0), (0, 1), (-1, 0), (0, -1)))
        return t.again((x + dx) % 240, (y + dy) % 240) if t.flip() else t.end(x)

    monkeypatch.setattr(Limits, "_memory", 1_000_000)
    monkeypatch.setattr(Limits, "_resident", lambda _: 0)
    monkeypatch.setattr(Limits, "_resident_before", 0, raising=False)
    with pytest.raises(TooLarge, match=advice):
        staged(drift, replace(STAGED, edges_per_chunk=50_000))


def test_progress_has_a_bar_and_the_time_left(monkeypatch):
    lines = []
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    staged(games.connect_four(width=4, height=3), progress=lines.append)
    assert any(re.fullmatch(r"Solving: \[#+-+] \d+%, about \d+ s left", line) for line in lines)


@pytest.mark.parametrize("phase", ["Exploring: 1", "Solving"])
def test_an_interrupt_stops_every_thread(phase):
    def interrupt(line):
        if line.startswith(phase) and any(each.name.startswith("zermelo") for each in threading.enumerate()):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        staged(games.pig(goal=40), threads=3, progress=interrupt)
    assert not [each for each in threading.enumerate() if each.name.startswith("zermelo")]


@pytest.mark.parametrize("solver", [solve, staged])
def test_a_stage_that_falls_is_refused_with_both_positions(solver):
    rules = CARD()
    rules.stage = lambda free, upper, has_fifty: Fraction(len(free), 3)
    with pytest.raises(RulesError, match=r"must never fall, but it is 0\.66+ at free=.*, and 0\.33+ one step later"):
        solver(rules)


def test_slips_in_stage_and_threads():
    with pytest.raises(RulesError, match="stage= takes a function"):
        game(stage=3)(games.pig.rules)
    with pytest.raises(RulesError, match="stage= must give a number, not 'early'"):
        solve(game(players=2, stage=lambda *_: "early")(games.pig.rules)(goal=3))
    with pytest.raises(SettingError, match="threads= must be"):
        solve(games.craps, threads=0)


def test_threads_that_share_many_small_blocks_give_the_answers_of_one(monkeypatch):
    monkeypatch.setattr(values, "_FEW_ROWS", 0)
    one, many = (staged(games.pig(goal=25), replace(STAGED, run_positions=1), threads=threads) for threads in (1, 7))
    assert (one.value, one.expected("steps")) == (many.value, many.expected("steps"))
    assert one.value == close(solve(games.pig(goal=25), exact=False).value)
