"""The policy of a merged game, which is read off its graph, says what playing up to each decision says."""

import pytest
from dive import dive
from merging import is_merged

from zermelo import solve


def rows_of(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


@pytest.mark.parametrize(("goal", "exact", "has_points"), [(4, True, False), (8, True, True), (8, False, True)])
def test_each_row_is_what_play_comes_to(goal, exact, has_points, tmp_path):
    solution = solve(dive(goal=goal), exact=exact, store=tmp_path)
    policy = solution.policy()
    assert is_merged(solution) and ("haul" in policy) == has_points
    if has_points:  # each pair of scores, with each haul that stays short of the goal
        assert len(policy["move"]) == goal * goal * (goal + 1) // 2
    for row in rows_of(policy)[::3]:
        there = solution.at(scores=row["scores"]).after(*row["seen"])
        assert (row["move"], row["value"]) == (there.move, pytest.approx(there.value))
    for row in rows_of(solution.policy(options=True))[::11]:
        there = solution.at(scores=row["scores"]).after(*row["seen"])
        assert row["value"] == pytest.approx(there.moves[row["move"]])
        assert (row["best"], row["played"]) == (row["move"] in there.best, row["move"] == there.move)
    assert solve(dive(goal=goal), exact=exact, store=tmp_path).policy() == policy
