"""What a refusal for size says, what `explain` says, and where the memory's cap is read."""

import pytest
from both_explorers import game_from
from command_line import zermelo
from insides import tuned

from zermelo import RulesError, TooLarge, game, solve
from zermelo.explore.limits import cgroup_caps
from zermelo.rules import turn
from zermelo.support.tuning import Tuning


@pytest.mark.parametrize(
    ("start", "grown", "compile"),
    [
        *((start, "x * x", compile) for start in ("2", "Fraction(2, 3)") for compile in (None, True)),
        ("'a'", "x + x", None),
        ("(1,)", "(x, x)", None),
    ],
)
def test_a_field_that_doubles_is_refused_at_once(start, grown, compile):
    rules = game_from(f"@game\ndef rules(t, x={start}):\n    return t.again({grown}) if t.flip() else t.end()")
    with pytest.raises(TooLarge, match="Still growing: x"):
        solve(rules, compile=compile)


@pytest.mark.parametrize("most", [100, 1_000])
def test_bounded_fields_are_not_said_to_grow(most):
    @game
    def rules(t, dice=(), other=(), left=2):
        return t.again(t.dice(4), dice, left - 1) if left else t.end(sum(other))

    with pytest.raises(TooLarge, match=r"(?s)Try smaller settings.*Most values.*: dice") as refusal:
        solve(rules, max_positions=most)
    assert "growing" not in str(refusal.value)


def test_a_wide_event_is_listed_a_few_times_only(monkeypatch):
    calls, listed = [], turn.listed
    monkeypatch.setattr(turn, "listed", lambda *given: calls.append(1) or listed(*given))
    assert solve(game(lambda t: t.end(t.choose(range(2_000)) % 7)), compile=False).value == 6
    assert len(calls) < 20


def test_explain_names_the_line_and_the_field():
    source = """
        @game
        def rules(t, n=0, odd=False):
            with open(os.devnull):
                return t.again(n + 1, t.flip()) if n < 30 else t.end()
        import os
    """
    text = tuned(game_from(source), Tuning(compile_after_edges=10)).explain()
    assert "Most values: n 31, odd 2." in text
    assert "plain Python: " in text
    assert "line 8" in text


@pytest.mark.parametrize("command", ["solve craps", "sweep pig goal=2..3"])
def test_the_flag_explains_after_the_answer(command):
    assert "Exploring took" in zermelo(f"{command} --explain").out
    ran = zermelo(f"{command} --explain --json")
    assert ("Exploring took" in ran.out, "Exploring took" in ran.err) == (False, True)


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/a/b/c", {"a/memory.max": "500", "a/b/memory.max": "900", "a/b/c/memory.max": "max", "d/memory.max": "1"}),
        ("0::/", {"memory.max": "500"}),
        (
            "4:memory:/slurm/job\n3:cpu:/d",
            {"memory/slurm/memory.limit_in_bytes": "500", "memory/d/memory.limit_in_bytes": "1"},
        ),
        ("4:memory:/docker/not-mounted\n0::/", {"memory/memory.limit_in_bytes": "500"}),
    ],
)
def test_the_lowest_cap_on_the_way_up_counts(groups, files, tmp_path):
    for name, text in {
        "proc/self/cgroup": groups,
        **{f"sys/fs/cgroup/{name}": text for name, text in files.items()},
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert min(cgroup_caps(tmp_path)) == 500


def test_no_cgroups_is_no_cap(tmp_path):
    assert cgroup_caps(tmp_path) == []


@pytest.mark.parametrize(
    ("start", "line", "blamed"),
    [
        ("10**30", "h = h * 3 + t.roll(3)", "line 8: Python has to work out new whole numbers of more than 17 digits"),
        ("0", "h = h * 3 + t.roll(3) + 0 * pow(h, 5, 11)", "line 8: 365 calls went to Python, for new calls of pow()"),
        ("0", "h = h * 3 + t.roll(3); t.score(h)", "Python: rules: Python has to work out new scores"),
    ],
)
def test_explain_says_what_python_was_needed_for(start, line, blamed):
    source = (
        f"@game\ndef rules(t, n=0, h={start}):\n    if n == 6: return t.end()\n    {line}\n    return t.again(n + 1, h)"
    )
    assert blamed in tuned(game_from(source), Tuning(compile_after_edges=10, free_answers=20)).explain()


def test_two_wide_throws_get_advice_that_they_have_not_followed_already():
    runs = []

    @game
    def rules(t):
        mine, theirs = t.dice(4, sides=16), t.dice(4, sides=16)
        runs.append(None)
        return t.end(mine > theirs)

    with pytest.raises(RulesError, match=r"3,876 x 3,876 options\. Draw only what matters"):
        solve(rules)
    assert 0 < len(runs) < 20_000
