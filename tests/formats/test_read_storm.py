"""Storm's models."""

import math
from fractions import Fraction as F
from pathlib import Path

import pytest
from command_line import zermelo

from zermelo import RulesError, SettingError, Unsupported, ZermeloWarning, read, solve

# Walking costs 1 + 2 and arrives one time in three. Jumping costs 1, and ends in a pit half the time.
MODEL = """// A comment
@type: MDP
@value_type: double
@parameters

@placeholders
$0 : 1/3
@reward_models
fuel steps
@nr_states
3
@nr_choices
4
@model
state 0 [1, 0] init
//[x=0]
\taction walk [2, 5]
\t\t0 : 0.66666666666666663
\t\t1 : $0
\taction __NOLABEL__ [0, 0]
\t\t1 : 0.5
\t\t2 : 0.5
state 1 [7, 0] target "far away"
\taction 0 [0, 0]
\t\t1 : 1
state 2 [0, 0] pit
\taction 0 [0, 0]
\t\t2 : 1
"""


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text):
    Path("model.drn").write_text(text)
    return read("model.drn")


def test_chances_and_rewards():
    with pytest.warns(ZermeloWarning, match="The reward model steps is the tally steps_"):
        model = saved(MODEL)
    assert (solve(model).value, solve(model).move, solve(model, minimize="win").value) == (1, "walk", F(1, 2))
    cheapest = solve(model, minimize="fuel")  # the jump is cheaper, but may never arrive
    cheapest.verify()
    assert (cheapest.value, cheapest.expected("steps_"), cheapest.expected("steps")) == (9, 15, 3)
    assert solve(model(target="far away")).value == 1
    assert solve(model(target="pit")).value == F(1, 2)
    assert solve(model(target="pit"), minimize="fuel").value == math.inf
    assert solve(model, compile=True).value == 1


def written(names, *states):
    """A model whose state 1 is the goal. A state is its rewards, and each action's chances by the next state."""
    lines = ["@type: MDP", "@value_type: double", "@reward_models", names, "@nr_states", str(len(states)), "@model"]
    for at, (rewards, *actions) in enumerate(states):
        lines.append(f"state {at} {rewards} {('init', 'goal', '')[min(at, 2)]}")
        for number, chances in enumerate(actions):
            lines += [f"action a{number}", *(f"{state} : {chance}" for state, chance in chances.items())]
    return saved("\n".join(lines))


@pytest.mark.parametrize(("names", "time"), [(" time ", 2), ("time  ", 200), (" time", 2), ("time x ", 200)])
def test_a_reward_model_with_no_name_keeps_its_place(names, time):
    model = written(names, ([100, 1], {0: 0.5, 1: 0.5}), ([0, 0], {1: 1}))
    assert solve(model, minimize="time").value == time


def test_a_name_whose_place_is_lost_is_refused():
    with pytest.raises(RulesError, match="Give each one a name"):
        written("time", ([100, 1], {1: 1}), ([0, 0], {1: 1}))


def test_an_objective_is_the_files_reward_model_of_that_name():
    model = written("payoff steps win ", ([7, 10, 1], {0: 0.5, 1: 0.5}), ([0, 0, 0], {1: 1}))
    assert [solve(model, minimize=name).value for name in ("steps", "payoff", "win_")] == [20, 14, 2]
    assert solve(model).value == 1
    with pytest.raises(SettingError, match="For the reward write win_"):
        solve(model, minimize="win")


def test_a_total_is_infinite_where_the_target_may_be_missed():
    trap = written("time ", ([1], {0: 0.5, 1: 0.5}, {1: 0.25, 2: 0.75}), ([0], {1: 1}), ([0], {2: 1}))
    dawdle = written("time ", ([1], {2: 1}), ([0], {1: 1}), ([0], {1: 1}, {2: 1}))
    chain = written("time ", ([1], {1: 0.5, 2: 0.5}), ([0], {1: 1}), ([0], {2: 1}))
    for model, least in ((trap, 2), (dawdle, 1), (chain, math.inf)):
        most = solve(model, maximize="time")
        most.verify()
        assert (most.value, solve(model, minimize="time").value) == (math.inf, least)
    assert (solve(chain).value, solve(chain).expected("time")) == (F(1, 2), math.inf)


@pytest.mark.parametrize("leaving", [F(1, 3), F(2, 7), F(1, 10**12), F(3, 10**11), F(1, 48768), F(1, 2**20), F(5, 11)])
def test_ten_digits_are_read_as_the_fraction_that_was_printed(leaving):
    chances = {0: f"{float(1 - leaving):.10g}", 1: f"{float(leaving):.10g}"}
    solution = solve(written("time ", ("[0.1428571429]", chances), ([0], {1: 1})))
    assert (solution.value, solution.expected("time")) == (1, 1 / leaving / 7)


@pytest.mark.parametrize("compile", [False, True])
def test_ten_digits_that_are_near_no_simple_fraction_give_no_exact_answer(compile):
    with pytest.warns(ZermeloWarning, match="may be rounded"):
        model = written("time ", ([1], {1: "0.3678794412", 2: "0.6321205588"}), ([0], {1: 1}), ([0], {2: 1}))
    solution = solve(model, compile=compile)
    assert not solution.exact and solution.value == pytest.approx(math.exp(-1), abs=1e-9)
    solution.verify()


def test_the_target_must_be_clear():
    with pytest.raises(SettingError, match="Did you mean 'pit'"):
        solve(saved(MODEL)(target="pits"))
    with pytest.raises(SettingError, match=r"Say which label .* It has: far away, pit"):
        solve(saved(MODEL.replace("target", "")))
    assert zermelo("solve model.drn target=pit --json").json["value"]["exact"] == "1/2"
    with pytest.raises(SettingError, match="state="):
        solve(saved(MODEL.replace("pit", "init")))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("MDP", "CTMC", "line 2: The model is a continuous-time Markov chain"),
        ("MDP", "Markov Automaton", "a Markov automaton"),
        ("MDP", "POMDP", "partially observable"),
        ("@parameters\n", "@parameters\np q", "parametric, in 'p q'"),
        ("double", "double-interval", "interval model"),
        ("1 : 0.5", "1 : [0.4, 0.6]", "interval model"),
    ],
)
def test_other_kinds_are_refused_by_name(old, new, message):
    with pytest.raises(Unsupported, match=message):
        saved(MODEL.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1 : 0.5", "1 : 0.4", "line 20: The chances add up to 9/10"),
        ("1 : 0.5", "3 : 0.5", "line 21: Expected a state below 3"),
        ("1 : 0.5", "1 : exit()", "line 20: Expected a number"),
        ("state 2", "state 3", "line 26: Expected state 2"),
        ("[2, 5]", "[2]", "line 17: There are 1 reward"),
        ("\t\t2 : 1\n", "", "line 27: The action has no transition"),
        ("@nr_states\n3", "@nr_states\n99999999999", "line 10: @nr_states is 99,999,999,999, but the model has 3"),
        ("MDP", "DTMC", "line 20: A state of a DTMC has one action"),
        ("@model", "", "The file ends before @model"),
    ],
)
def test_a_broken_file_gets_its_line(old, new, message):
    with pytest.raises(RulesError, match=message):
        saved(MODEL.replace(old, new))


@pytest.mark.parametrize(
    "line",
    [
        "craps",
        "chess-match games=3",
        "beer-pong-aim cups=2",
        "monty-hall --minimize win",
        "pig goal=6 --strategy 0=random --strategy 1=random",
        "kuhn-poker",
    ],
)
def test_what_is_written_is_read_back(line):
    assert zermelo(f"export {line} --out out.drn").status == 0
    ours, back = zermelo(f"solve {line} --json").json, zermelo("solve out.drn --json").json
    assert back["value"] == ours["value"]
    assert solve(read("out.drn")).expected("steps_") == F(ours["expected"]["steps"]["exact"])


def test_a_model_that_storm_wrote():
    stormpy = pytest.importorskip("stormpy", reason="stormpy is not installed")
    Path("walk.prism").write_text(
        "mdp module m x : [0..5] init 2;"
        "[timid] x>0 & x<5 -> 0.4:(x'=x+1) + 0.6:(x'=x-1);"
        "[bold] x>1 & x<5 -> 1/3:(x'=min(5,x+2)) + 2/3:(x'=x-2); endmodule "
        'label "rich" = x=5; label "over" = x=0|x=5; rewards "fee" [bold] true : 2.5; x=2 : 1; endrewards'
    )
    model = stormpy.build_model(stormpy.parse_prism_program("walk.prism"))
    pytest.importorskip("stormpy.io").export_to_drn(model, "walk.drn")
    for formula, target, aim in [
        ('Pmax=? [F "rich"]', "rich", {}),
        ('Pmin=? [F "rich"]', "rich", {"minimize": "win"}),
        ('Rmax=? [F "over"]', "over", {"maximize": "fee"}),
        ('Rmin=? [F "over"]', "over", {"minimize": "fee"}),
    ]:
        theirs = stormpy.model_checking(model, stormpy.parse_properties(formula)[0])[model.initial_states[0]]
        assert solve(read("walk.drn")(target=target), **aim).value == pytest.approx(
            float(getattr(theirs, "value", theirs)), 1e-4
        )
