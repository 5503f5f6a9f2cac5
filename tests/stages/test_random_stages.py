"""Small random games against brute force, solved in stages. ZERMELO_RANDOM_STAGED sets how many are tried."""

import os
import random
from collections import Counter

import pytest
from brute_force import BruteForce
from comparison import IN_STAGES, STAGED_PATHS, compare
from insides import tuned
from random_games import PASS, sample, with_stages

from zermelo import RulesError, Unsupported
from zermelo.support.tuning import Tuning

GAMES = int(os.environ.get("ZERMELO_RANDOM_STAGED", "45"))
BATCH = 15


@pytest.mark.parametrize("first", range(0, GAMES, BATCH))
def test_stages_agree_with_brute_force(first):
    paths, counts = list(STAGED_PATHS), Counter()
    for seed in range(first, first + BATCH):
        counts += compare(seed, [paths[seed % len(paths)]])
    assert sum(counts[path, "STAGES"] for path in paths) >= 2


def test_a_variance_given_what_cannot_happen_is_refused():
    assert compare(301_200, ["layers"])["layers", "STAGES"]


@pytest.mark.parametrize("seed", [1_108_000, 1_116_000])
def test_scoring_for_ever_that_helps_nobody(seed):
    assert compare(seed, ["stages"])["stages"]


def falls(drawn, stages):
    """Whether some step that can be played lowers the stage."""
    truth, starts = (
        BruteForce(drawn),
        {target for *_, ways in drawn.table for verb, target, _, _ in ways if 0 < verb <= PASS},
    )
    starts.add(0)

    def ends(state):
        for edge in truth.edges[state]:
            if edge.to is not None:
                yield from [edge.to[0]] if edge.to[0] in starts else ends(edge.to)

    return any(stages[end] < stages[state[0]] for state in truth.edges if state[0] in starts for end in ends(state))


@pytest.mark.parametrize("tuning", [Tuning(), IN_STAGES], ids=["whole", "staged"])
def test_a_stage_is_refused_just_when_it_falls(tuning):
    verdicts = Counter()
    for seed in range(GAMES // 3 if tuning is IN_STAGES else 2 * GAMES):
        drawn, rng = sample(seed), random.Random(seed)
        stages = [rng.choice((0, 0.5, 2)) for _ in drawn.table]
        try:
            tuned(with_stages(drawn.game, stages), tuning, compile=tuning is IN_STAGES, **drawn.request)
            is_refused = False
        except RulesError as refusal:
            is_refused = "stage= must never fall" in str(refusal)
        except Unsupported:
            continue
        assert is_refused == falls(drawn, stages), seed
        verdicts[is_refused] += 1
    assert verdicts[True] and verdicts[False]
