"""The Evolution of Trust, against published scores and against every history of a short match."""

import math
from fractions import Fraction
from itertools import combinations_with_replacement, product

import pytest
from command_line import zermelo

from zermelo import RulesError, SettingError, TooLarge, Unsupported, break_even, game, solve, symbol
from zermelo.trust import (
    CHARACTERS,
    CHEAT,
    COOPERATE,
    best_reply,
    character,
    cheater,
    coin_flipper,
    cooperator,
    copycat,
    detective,
    evolve,
    fixation,
    grudger,
    match,
    match_game,
    tournament,
)

TENTH = Fraction(1, 10)
PAYS = {"CC": 2, "CD": -1, "DC": 3, "DD": 0}

# The chance that each character means to cheat, from the whole history.
BY_HISTORY = {
    "copycat": lambda mine, theirs: theirs.endswith("D"),
    "cheater": lambda mine, theirs: 1,
    "cooperator": lambda mine, theirs: 0,
    "grudger": lambda mine, theirs: "D" in theirs,
    "detective": lambda mine, theirs: len(mine) == 1 if len(mine) < 4 else "D" not in theirs[:4] or theirs[-1] == "D",
    "copykitten": lambda mine, theirs: theirs.endswith("DD"),
    "simpleton": lambda mine, theirs: bool(mine) and (mine[-1] == "D") != (theirs[-1] == "D"),
    "coin_flipper": lambda mine, theirs: Fraction(1, 2),
}


def by_every_history(a, b, rounds):
    """Both scores at a noise of one tenth, with chances kept as twentieths."""
    histories, totals = {("", ""): 1}, [0, 0]
    for _ in range(rounds):
        following, totals = {}, [400 * total for total in totals]
        for (mine, theirs), weight in histories.items():
            cheats = int(2 + 16 * a(mine, theirs)), int(2 + 16 * b(theirs, mine))
            for (x, p), (y, q) in product(*({"D": each, "C": 20 - each}.items() for each in cheats)):
                following[mine + x, theirs + y] = chance = weight * p * q
                totals = [totals[0] + chance * PAYS[x + y], totals[1] + chance * PAYS[y + x]]
        histories = following
    return tuple(Fraction(total, 400**rounds) for total in totals)


def test_every_pair_against_every_history():
    for a, b in combinations_with_replacement(CHARACTERS, 2):
        truth = by_every_history(BY_HISTORY[a.name], BY_HISTORY[b.name], 6)
        assert match(a, b, rounds=6, noise=0.1) == truth, (a, b)


def test_a_match_is_a_game():
    solution = solve(match_game(detective, coin_flipper, rounds=30, noise=0.1, reward=2.5), compile=False)
    assert solution.payoffs == match(detective, coin_flipper, rounds=30, noise=0.1, reward=2.5)
    assert solve(match_game(cheater, copycat)).expected("cheats") == 19


def test_the_first_five():
    scores = tournament(CHARACTERS[:5])
    assert list(scores.items()) == [
        ("copycat", 57),
        ("grudger", 46),
        ("cheater", 45),
        ("detective", 45),
        ("cooperator", 29),
    ]


def test_two_copycats_with_noise():
    assert match(copycat, "Copycat", noise=0.05) == (Fraction(158618940391, 10**10),) * 2


@pytest.mark.parametrize(
    ("opponent", "rounds", "score"),
    [(copycat, 5, 11), (cheater, 4, 0), (cooperator, 4, 12), (grudger, 5, 11), (detective, 7, 15)],
)
def test_best_replies(opponent, rounds, score):
    solution = best_reply(opponent, rounds=rounds)
    assert solution.value == score
    solution.verify()


@character
def two_faced(t, mine, theirs, kind=None):
    """Decides in secret whether to be a cooperator or a grudger."""
    kind = kind or t.chance({"meek": 2, "calm": 1})
    kind = "angry" if kind == "calm" and theirs == CHEAT else kind
    return CHEAT if kind == "angry" else COOPERATE, kind


@pytest.mark.parametrize("noise", [0, TENTH])
def test_the_best_reply_cannot_read_a_secret_memory(noise):
    def best(theirs_by_kind, mine, left):
        """The most score to come, weighted by the chance of this history under each kind."""
        if not left:
            return 0
        results = {}
        for x, y in product("CD", repeat=2):
            meant = ("C", "D" if "D" in mine else "C")
            weights = [w * (1 - noise if y == each else noise) for w, each in zip(theirs_by_kind, meant, strict=True)]
            results[x] = results.get(x, 0) + sum(weights) * PAYS[x + y] + best(weights, mine + x, left - 1)
        return max((1 - noise) * results[x] + noise * results[y] for x, y in ("CD", "DC"))

    assert best_reply(two_faced, rounds=5, noise=noise).value == best([Fraction(2, 3), Fraction(1, 3)], "", 5)


def test_a_memory_that_keeps_growing():
    @character
    def majority(t, mine, theirs, seen=()):
        seen = (*seen, theirs)
        return CHEAT if seen.count(CHEAT) > seen.count(COOPERATE) else COOPERATE, seen

    truth = by_every_history(lambda mine, theirs: theirs.count("D") > theirs.count("C"), BY_HISTORY["grudger"], 5)
    assert match(majority, grudger, rounds=5, noise=0.1) == truth


def test_a_character_with_a_memory_outside_the_match_is_refused():
    wrongs = []

    @character
    def resentful(t, mine, theirs):
        wrongs.extend([theirs] * (theirs == CHEAT))
        return CHEAT if len(wrongs) > 100 else COOPERATE

    with pytest.raises(RulesError, match="The rules change wrongs"):
        match(resentful, cheater, rounds=200)


def test_a_script_that_ends_with_the_match():
    @character
    def scripted(t, mine, theirs, played=0):
        return (COOPERATE, COOPERATE, CHEAT)[played], played + 1

    assert match(scripted, copycat, rounds=3) == (7, 3)
    with pytest.raises(RulesError, match="IndexError"):
        match(scripted, copycat, rounds=4)


def test_a_chance_that_is_no_fraction_gives_floats():
    first, _ = match(cooperator, cooperator, noise=math.exp(-3))
    assert type(first) is float
    assert first == pytest.approx(20 - 20 * math.exp(-3))
    with pytest.raises(Unsupported, match="exact scores"):
        evolve({copycat: 5, cheater: 5}, noise=math.exp(-3))


def test_symbols():
    noise, reward = symbol("noise", 0, 0.5), symbol("reward", 0, 3)
    scores = tournament(CHARACTERS[:5], noise=noise)
    assert {name: each.subs(noise, TENTH) for name, each in scores.items()} == tournament(CHARACTERS[:5], noise=0.1)
    (point,) = break_even(scores["copycat"], scores["cheater"])
    for side, leader in ((-1, "copycat"), (1, "cheater")):
        near = tournament(CHARACTERS[:5], noise=round(float(point) + side * 1e-6, 7))
        assert max(["copycat", "cheater"], key=near.get) == leader
    assert match(copycat, copycat, reward=reward) == (10 * reward, 10 * reward)


def test_copycats_take_over():
    history = evolve({cooperator: 15, cheater: 5, copycat: 5})
    assert history.scores[0] == {"cooperator": 330, "cheater": 465, "copycat": 375}
    assert history.populations[1] == {"cooperator": 10, "cheater": 10, "copycat": 5}
    assert history.winner == "copycat"
    assert history.table()["copycat"][-1] == 25
    assert "copycat takes over" in repr(history)
    assert "<table" in history._repr_html_()


@pytest.mark.parametrize(("rounds", "winner"), [(10, "copycat"), *((rounds, "cheater") for rounds in range(1, 6))])
def test_short_matches_favour_cheaters(rounds, winner):
    for seed in range(3):
        assert evolve({cooperator: 23, cheater: 1, copycat: 1}, rounds=rounds, seed=seed).winner == winner


def test_ties_are_drawn_by_the_seed():
    def run(seed):
        return evolve({copycat: 10, grudger: 10}, seed=seed, generations=3)

    assert run(1) == run(1)
    assert len({run(seed).populations[-1]["copycat"] for seed in range(10)}) > 2
    assert all(sum(each.values()) == 20 for each in run(1).populations)


@pytest.mark.parametrize("selection", [0, 1, Fraction(1, 7)])
def test_fixation_against_the_moran_process_as_a_game(selection):
    size, kinds = 6, (copycat, cheater)
    scores = {(a, b): match(a, b, noise=0.1)[0] for a, b in product(kinds, repeat=2)}

    @game
    def moran(t, mutants=1):
        if mutants in (0, size):
            return t.win() if mutants else t.lose()
        players = [copycat] * mutants + [cheater] * (size - mutants)
        totals = [sum(scores[a, b] for b in players) - scores[a, a] for a in players]
        fitness = [1 + selection * (total / (size - 1) / 10 + 1) for total in totals]
        born = t.chance(players, [each / sum(fitness) for each in fitness])
        return t.again(mutants + (born is copycat) - (t.chance(players) is copycat))

    assert fixation(copycat, cheater, size, noise=0.1, selection=selection) == solve(moran).win


def test_fixation_with_a_symbol():
    noise = symbol("noise")
    formula = fixation(copycat, cheater, 4, rounds=3, noise=noise)
    assert formula.subs(noise, TENTH) == fixation(copycat, cheater, 4, rounds=3, noise=0.1)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda t, mine, theirs: theirs, "first round"),
        (lambda t, mine, theirs, angry=False: CHEAT, "then angry"),
        (lambda t, mine, theirs, seen=(): (CHEAT, [theirs]), "Use a tuple"),
        (lambda t, mine, theirs: t.choose((COOPERATE, CHEAT)), r"not t\.choose"),
        (lambda mine, theirs: CHEAT, "must take the turn"),
    ],
)
def test_wrong_characters(rule, message):
    with pytest.raises(RulesError, match=message):
        match(character(rule), copycat)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: match("copycta", cheater), SettingError, "Did you mean 'copycat'"),
        (lambda: match(copycat, cheater, noise=5), SettingError, "from 0 to 1"),
        (lambda: match(copycat, cheater, round=5), SettingError, "Did you mean 'rounds'"),
        (lambda: match(copycat, cheater, rounds=10**9), TooLarge, "at most 10,000"),
        (lambda: tournament([copycat]), SettingError, "at least 2"),
        (lambda: tournament([copycat, character(lambda t, a, b: CHEAT, name="copycat")]), SettingError, "apart"),
        (lambda: evolve({copycat: 2, cheater: 2}), SettingError, "from 1 to 3"),
    ],
)
def test_wrong_settings(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_the_commands(tmp_path):
    file = tmp_path / "my characters.py"
    file.write_text(
        "from zermelo.trust import *\n"
        "@character\n"
        "def contrary(t, mine, theirs):\n"
        "    return COOPERATE if theirs == CHEAT else CHEAT\n"
    )
    scores = zermelo("trust match copycat copycat --noise 5% --json").json["scores"]
    assert scores[0]["exact"] == "158618940391/10000000000"
    assert [each["exact"] for each in zermelo("trust match --json cooperator", file).json["scores"]] == ["-10", "30"]
    assert len(zermelo("trust tournament --json all", f"{file}:contrary").json["scores"]) == 9
    history = zermelo("trust evolve cooperator=15,cheater=5 copycat=5 --json --plot", tmp_path / "evolution.svg").json
    assert (history["winner"], history["scores"][0]["cheater"]["exact"]) == ("copycat", "465")
    assert "copycat" in (tmp_path / "evolution.svg").read_text()
    assert zermelo("trust evolve copycat=6", f"{file}=2.5").status == 2
