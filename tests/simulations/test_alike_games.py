"""The best-known problems at their full size, and counted labels beside choices and the other questions."""

import math
import pickle
import random
from fractions import Fraction

import alike_programs
import numpy as np
import pytest
from alike_tunings import ALWAYS, NEVER, WITH_OTHER_TIES, is_counted, payoffs
from insides import tuned
from simulations import birthday, coupons, lamps, largest_set, stickers

from zermelo import Unsupported, ZermeloWarning, from_simulation, game, simulate, solve
from zermelo.simulations.alike import rewriting, rounds
from zermelo.simulations.alike.values import Value
from zermelo.verify import Refuted, frequencies


def numpy_birthday(rng, people=23):
    days = rng.integers(1, 366, size=people)
    return len(np.unique(days)) < people


def numpy_bins(balls=6, bins=20):
    loads = np.zeros(bins, dtype=int)
    for _ in range(balls):
        loads[np.random.randint(bins)] += 1
    return (loads == 0).sum()


def numpy_tally(balls=6, bins=20):
    return np.count_nonzero(np.bincount(np.random.choice(bins, balls), minlength=bins) == 0)


def sticker_of_names(pack=5):
    names = [f"player {number}" for number in range(20)]
    album, packs = set(), 0
    while len(album) < len(names):
        album.update(random.sample(names, pack))
        packs += 1
    return packs


def numpy_packs(n=12):
    album, packs = np.zeros(n, dtype=bool), 0
    while not album.all():
        album[np.random.choice(n, 2, replace=False)] = True
        packs += 1
    return packs


def numpy_counts(people=6):
    _, counts = np.unique(np.random.randint(1, 366, size=people), return_counts=True)
    return (counts > 1).any()


def coupons_by_count(n=50):
    counts, bought = [0] * n, 0
    while min(counts) == 0:
        counts[random.randrange(n)] += 1
        bought += 1
    return bought


def birthday_by_count(people=23):
    counts = [0] * 365
    for _ in range(people):
        counts[random.randrange(365)] += 1
    return any(count >= 2 for count in counts)


def shared_birthday(people):
    return 1 - Fraction(math.perm(365, people), 365**people)


def packs_needed(n, pack):
    missed = (Fraction(math.comb(n - k, pack), math.comb(n, pack)) for k in range(1, n + 1))
    return sum((-1) ** (k + 1) * math.comb(n, k) / (1 - miss) for k, miss in enumerate(missed, 1))


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (from_simulation(birthday), shared_birthday(23)),
        (from_simulation(numpy_birthday), shared_birthday(23)),
        (from_simulation(coupons), packs_needed(50, 1)),
        (from_simulation(coupons_by_count), packs_needed(50, 1)),
        (from_simulation(coupons_by_count)(n=4), packs_needed(4, 1)),
        (from_simulation(numpy_counts), shared_birthday(6)),
        (from_simulation(numpy_packs), packs_needed(12, 2)),
        (from_simulation(stickers)(n=20), packs_needed(20, 5)),
        (from_simulation(sticker_of_names), packs_needed(20, 5)),
        (from_simulation(lamps)(rounds=3), 20 * (1 - Fraction(9, 10) ** 3)),
        (from_simulation(largest_set)(dice=4), Fraction(5_040 + 2 * 4_590 + 3 * 360 + 4 * 10, 10_000)),
        (from_simulation(numpy_bins), 20 * Fraction(19, 20) ** 6),
        (from_simulation(numpy_tally), 20 * Fraction(19, 20) ** 6),
    ],
    ids=lambda each: getattr(each, "name", ""),
)
def test_known_answers(rules, expected):
    assert solve(rules).value == expected


def test_ten_times_the_size_takes_ten_times_the_points():
    assert "500 points" in solve(from_simulation(coupons)(n=500)).explain()
    solution = solve(from_simulation(birthday)(people=230))
    assert solution.value == shared_birthday(230)
    assert "458 points" in solution.explain()


def test_counts_are_kept_only_as_far_as_they_are_read():
    solution = solve(from_simulation(birthday_by_count))
    assert solution.value == shared_birthday(23)
    assert "44 points" in solution.explain()


def test_explain_names_the_reduction_and_the_line_that_prevents_one():
    line = birthday.__code__.co_firstlineno + 1
    assert f"line {line}: The 365 labels that are drawn here" in solve(from_simulation(birthday)).explain()

    def neighbours():
        seen = set()
        for _ in range(4):
            day = random.randrange(10)
            if day + 1 in seen:
                return True
            seen.add(day)
        return False

    line = neighbours.__code__.co_firstlineno + 4
    assert f"line {line}: This may tell apart the labels drawn on" in solve(from_simulation(neighbours)).explain()


def test_small_games_keep_their_real_labels():
    assert set(solve(from_simulation(coupons)(n=4)).outcomes) == {0, 1, 2, 3}


@game
def press_your_luck(t, seen=frozenset(), *, n=40):
    if t.choose(("roll", "stop")) == "stop":
        return t.end(len(seen))
    face = t.roll(n)
    return t.end(0) if face in seen else t.again(seen | {face})


@game
def press_in_one_step(t, *, n=40):
    seen = []
    while t.choose(("roll", "stop")) == "roll":
        face = t.roll(n)
        if face in seen:
            return t.end(0)
        seen.append(face)
    return t.end(len(seen))


def best_haul(n, held=0):
    return max(held, Fraction(n - held, n) * best_haul(n, held + 1)) if held < n else n


def test_positions_are_counted_and_questions_take_real_labels():
    with pytest.warns(ZermeloWarning, match="Each row .* stands for all the positions"):
        solution = solve(press_your_luck)
    assert solution.value == best_haul(40)
    assert solution.positions == 41
    assert solution.after("roll", 17).after("roll", 33).value == best_haul(40, 2)
    assert solution.after("roll", 17).after("roll", 17).value == 0
    assert solution.at(seen=frozenset(range(20, 30))).move == "stop"
    assert len(solution.policy()["seen"]) == 41


def test_stand_ins_are_never_taken_for_real_labels():
    with pytest.warns(ZermeloWarning, match="stands for all that are alike"):
        solution = solve(press_in_one_step)
    assert solution.value == best_haul(40)
    with pytest.raises(Exception, match="stand-in 1 or one of 39 like it"):
        solution.after("roll", 17)
    assert solution.after("roll", "stand-in 1 or one of 39 like it").value == best_haul(40, 1)
    with pytest.raises(Unsupported, match="may tell labels apart"):
        solution.mistakes(lambda decision: "stop" if 17 in decision.variables.seen else "roll")
    with pytest.warns(ZermeloWarning), pytest.raises(Unsupported, match="may tell labels apart"):
        simulate(press_in_one_step, 10, seed=1)


def test_a_fixed_strategy_gets_real_labels():
    def until_a_three(decision):
        return "stop" if 3 in decision.position.seen or len(decision.position.seen) == 2 else "roll"

    solution = tuned(press_your_luck(n=4), ALWAYS, strategies={0: until_a_three})
    assert solution.value == Fraction(1, 4) + Fraction(3, 4) * Fraction(3, 4) * 2


@game
def place_the_ball(t, loads=(0, 0, 0, 0), balls=4):
    if not balls:
        return t.end(-max(loads))
    i = t.choose([t.roll(4) - 1, t.chance(range(4))])
    return t.again((*loads[:i], loads[i] + 1, *loads[i + 1 :]), balls - 1)


@game
def place_either(t, loads=(0, 0, 0, 0), balls=4):
    if not balls:
        return t.end(-max(loads))
    i = t.choose([t.chance(range(4)), t.chance(range(4))])
    return t.again(loads[:i] + (loads[i] + 1,) + loads[i + 1 :], balls - 1)  # noqa: RUF005


@game(players=2)
def claim_a_number(t, mine=frozenset(), theirs=frozenset()):
    if len(mine) == 2:
        return t.win()
    number = t.choose(range(1, 5)) if t.flip() else t.roll(4)
    return t.lose() if number in theirs else t.pass_turn(theirs, mine | {number})


@game
def light_the_lamps(t, lit=(False,) * 4, left=3):
    if not left or t.choose(("go", "stop")) == "stop":
        return t.end(sum(lit) ** 2 + left)
    return t.again(tuple(on != t.flip(0.25) for on in lit), left - 1)


@game
def lists_in_fields(t, counts=[0, 0, 0, 0], rolls=4):  # noqa: B006
    counts[t.chance(range(4))] += 1
    return t.again(counts, rolls - 1) if rolls > 1 else t.end(max(counts))


@game
def pools_and_hands(t):
    return t.end(len(set(t.dice(4)) | set(t.deal(range(1, 7), 2))))


@pytest.mark.filterwarnings("ignore::zermelo.ZermeloWarning")
@pytest.mark.parametrize(
    "rules", [place_the_ball, place_either, claim_a_number, light_the_lamps, lists_in_fields, pools_and_hands], ids=repr
)
def test_rules_give_the_same_answers_both_ways(rules):
    solution = tuned(rules, WITH_OTHER_TIES)
    assert solution.value == tuned(rules, NEVER).value
    assert is_counted(solution)


@game
def any_bin(t, loads=(0, 0, 0), left=4):
    if not left:
        return t.end(0)
    i = t.choose(range(3)) if left % 2 else t.chance(range(3))
    t.count("hits", loads[i])
    return t.again((*loads[:i], loads[i] + 1, *loads[i + 1 :]), left - 1)


@game
def any_load(t):
    loads = [0] * 3
    for _ in range(3):
        loads[t.chance(range(3))] += 1
        t.count("hits", t.choose(loads))
    return t.end(0)


@pytest.mark.parametrize("rules", [any_bin, any_load], ids=repr)
def test_the_first_listed_of_tied_options_is_played(rules, tmp_path):
    for _ in ("solved", "opened"):
        assert tuned(rules, ALWAYS, store=tmp_path / "store").distribution("hits") == tuned(rules, NEVER).distribution(
            "hits"
        )


@game
def swap_or_not(t, marked=frozenset(), is_set_up=False):
    if not is_set_up:
        return t.again(frozenset({t.roll(2)}), True)
    is_marked = t.roll(2) in marked
    t.count("hits", is_marked == (t.choose(("keep", "swap")) == "keep"))
    return t.end(0)


@pytest.mark.filterwarnings("ignore::zermelo.ZermeloWarning")
def test_a_mirror_image_plays_its_first_listed_option():
    assert is_counted(solution := tuned(swap_or_not, ALWAYS))
    assert {solution.after(first, second).move for first in (1, 2) for second in (1, 2)} == {"keep"}


@game
def buy_one(t, have=frozenset()):
    if len(have) == 4:
        return t.end(0)
    is_single = t.choose(("pack", "single")) == "single"
    t.score(-2.5 if is_single else -1)
    return t.again(
        have | {t.choose([each for each in range(4) if each not in have]) if is_single else t.chance(range(4))}
    )


def test_labels_that_are_chosen_are_counted_if_tied_ones_are_alike():
    with pytest.warns(ZermeloWarning, match="take real labels.$"):
        solution = tuned(buy_one, ALWAYS)
    assert (solution.value, solution.positions) == (-1 - Fraction(4, 3) - 2 - Fraction(5, 2), 5)
    assert solution.at(have=frozenset({0, 2})).after("single").move == 1


def test_ties_change_only_in_a_game_that_cannot_be_listed_and_with_a_note(tmp_path):
    for _ in ("solved", "opened"):
        with pytest.warns(ZermeloWarning, match="need not be the first listed"):
            solution = tuned(any_bin, ALWAYS, max_positions=20, store=tmp_path / "store")
        assert solution.positions == 11


def test_questions_about_fields_that_hold_stand_ins_are_refused():
    with pytest.warns(ZermeloWarning):
        solution = tuned(light_the_lamps, ALWAYS)
    with pytest.raises(Unsupported, match="may tell labels apart"):
        solution.chance("ever(lit[0] == True)")
    with pytest.raises(Unsupported, match="solved with 4 items in lit"):
        solution.at(lit=(False, True))


@pytest.mark.filterwarnings("ignore::zermelo.ZermeloWarning")
@pytest.mark.parametrize("rules", [from_simulation(coupons), press_your_luck, press_in_one_step], ids=repr)
def test_stores_and_pickles(rules, tmp_path):
    solution = solve(rules)
    solution.save(tmp_path / "saved")
    assert solve(rules, store=tmp_path / "saved").value == solution.value
    assert pickle.loads(pickle.dumps(solution)).value == solution.value


def test_a_store_with_every_label_listed_still_opens(tmp_path):
    listed = tuned(press_your_luck(n=5), NEVER, store=tmp_path / "store")
    opened = tuned(press_your_luck(n=5), ALWAYS, store=tmp_path / "store")
    assert (opened.value, opened.positions) == (listed.value, 32)


@pytest.fixture
def few_plays(monkeypatch):
    monkeypatch.setattr(frequencies, "_MOST_PLAYS", 1_000)


def test_the_check_passes_a_true_reduction(few_plays):
    solution = tuned(from_simulation(alike_programs.early_return), ALWAYS)
    assert "1,000 seeded games each way" in repr(solution.verify())


def test_the_check_plays_a_sample_with_too_many_orders_to_list(monkeypatch):
    def lottery():
        return len(set(random.sample(range(49), 6)) & {1, 2, 3})

    monkeypatch.setattr(frequencies, "_MOST_PLAYS", 50)
    assert "on 50 seeded games each way" in repr(solve(from_simulation(lottery)).verify())


def blind_to_arithmetic(patch):
    patch.setattr(Value, "as_count", lambda self, _: self)
    return from_simulation(alike_programs.the_least)


def with_wrong_weights(patch):
    patch.setattr(rewriting, "_chances", lambda _, blocks: tuple((at, 1 + 9 * at) for at in range(len(blocks))))
    return from_simulation(alike_programs.a_rare_coupon)


def blind_to_order(patch):
    patch.setattr(rounds, "accumulates", lambda *_: True)
    return from_simulation(alike_programs.bins_in_order)


def blind_in_positions(patch):
    patch.setattr(Value, "as_count", lambda self, _: self)

    @game
    def highest(t, seen=frozenset()):
        return t.end(sum(seen)) if len(seen) == 2 else t.again(seen | {t.roll(4)})

    return highest


@pytest.mark.parametrize("damage", [blind_to_arithmetic, with_wrong_weights, blind_to_order, blind_in_positions])
def test_the_check_catches_a_wrong_reduction(damage, monkeypatch, few_plays):
    solution = tuned(rules := damage(monkeypatch), ALWAYS)
    assert payoffs(solution) != payoffs(tuned(rules, NEVER))
    with pytest.raises(Refuted):
        solution.verify()


def test_few_labels_are_counted_once_listing_them_is_refused(tmp_path):
    @game
    def different_faces(t):
        rolls = [t.roll(10) for _ in range(30)]
        return t.end(len(set(rolls)))

    for store in None, tmp_path, tmp_path:
        assert solve(different_faces, store=store).value == 10 * (1 - Fraction(9, 10) ** 30)
