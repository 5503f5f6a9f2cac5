"""`t.faces`, against every throw of the dice."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product

import pytest
from merging import is_merged, merged, unmerged

from zermelo import RulesError, TooLarge, game, simulate, solve


def digest(faces):
    """A number that depends on every face and count, and on their order."""
    total = 0
    for face, counts in faces:
        total = (3 * total + face * (counts[0] + 5 * counts[-1] ** 2)) % 7
    return total


@game
def digested(t, *, pools, lowest_first):
    total = 0
    for face, counts in t.faces(*pools, lowest_first=lowest_first):
        total = (3 * total + face * (counts[0] + 5 * counts[-1] ** 2)) % 7
    return t.end(total)


@game
def digested_by_helper(t, *, pools, lowest_first):
    return t.end(digest(t.faces(*pools, lowest_first=lowest_first)))


def by_every_throw(pools, lowest_first):
    throws = list(product(*(product(*(range(1, sides + 1) for sides in pool)) for pool in pools)))
    faces = sorted(range(1, max(max(pool, default=0) for pool in pools) + 1), reverse=not lowest_first)
    totals = Counter(digest((face, [pool.count(face) for pool in throw]) for face in faces) for throw in throws)
    return {total: Fraction(count, len(throws)) for total, count in totals.items()}


@pytest.mark.parametrize("lowest_first", [False, True])
@pytest.mark.parametrize("pools", [[(4, 4, 4)], [(6, 2, 4, 1), (3, 5)], [(), [3, 3]], [(4,) * 3, (4,) * 3]])
def test_faces_match_every_throw(pools, lowest_first):
    expected = by_every_throw(pools, lowest_first)
    for rules, compiles in ((digested, False), (digested, True), (digested_by_helper, False)):
        solution = solve(rules(pools=pools, lowest_first=lowest_first), compile=compiles)
        assert dict(solution.distribution("payoff")) == expected


@game
def largest_set(t, *, dice=12, sides=8):
    return t.end(max(count for _, (count,) in t.faces([sides] * dice)))


def test_a_large_pool_is_merged():
    @cache
    def throws(dice, sides, most):  # in which no face shows more than `most` times
        if not sides:
            return int(not dice)
        ways, total = 1, 0
        for count in range(min(most, dice) + 1):
            total, ways = total + ways * throws(dice - count, sides - 1, most), ways * (dice - count) // (count + 1)
        return total

    solution = solve(largest_set)
    assert is_merged(solution)
    assert solution.value == sum(1 - Fraction(throws(12, 8, most), 8**12) for most in range(12))
    assert float(simulate(largest_set, 500, seed=1).value) == pytest.approx(solution.value, abs=0.15)


@game
def call_the_faces(t, *, dice=5):
    for face, (count,) in t.faces([6] * dice):
        if count and t.choose(("take", "wait")) == "take":
            return t.end(face * count)
    return t.end(0)


@pytest.mark.parametrize("compiles", [False, True])
def test_a_chooser_sees_only_the_faces_so_far(compiles):
    def best(throws, face):
        """The total payoff over some throws that look alike so far."""
        groups = [[each for each in throws if each.count(face) == count] for count in range(6)] if face else []
        return sum(max(face * count * len(each), best(each, face - 1)) for count, each in enumerate(groups) if each)

    solution = solve(call_the_faces, compile=compiles)
    assert solution.value == Fraction(best(list(product(range(1, 7), repeat=5)), 6), 6**5)
    assert compiles or solution.verify()


@pytest.mark.parametrize("pools", [(), (6,), ([6, 0],), ({6: 2},)])
def test_bad_pools_are_refused(pools):
    with pytest.raises(RulesError, match=r"pool|number of sides"):
        solve(digested(pools=pools, lowest_first=False))


def test_too_many_dice_are_refused_with_their_faces():
    with pytest.raises(TooLarge, match=r"t.faces\(\[10\] \* 30\)"):
        solve(game(lambda t: t.end(len(set(t.dice(30, sides=10))))))


@game
def named_roll(t, *, dice):
    roll = t.faces([7] * dice, (2,))
    total = t.roll(2)
    for face, counts in roll:
        total = (3 * total + face * counts[0] + counts[1]) % 7
    return t.end(total)


@game
def named_roll_in_two_rounds(t, *, dice):
    roll, total = None, t.roll(2)
    other = t.faces([4] * dice)
    for _ in range(2):
        for face, (count,) in other:  # which goes on from where it stopped
            if count:
                roll = face
                break
    return t.end(total * roll)


def test_a_roll_may_be_named_before_its_loop():
    assert is_merged(solve(named_roll(dice=8)))
    for rules in (named_roll(dice=2), named_roll_in_two_rounds(dice=3)):
        assert dict(merged(rules).distribution("payoff")) == dict(unmerged(rules).distribution("payoff"))


@game
def best_five_of_thirty(t):
    rolls = [t.roll(10) for _ in range(30)]
    return t.end(sum(sorted(rolls)[-5:]))


@game
def rises(t):
    rolls = [t.roll(10) for _ in range(12)]
    return t.end(sum(rolls[at] < rolls[at + 1] for at in range(11)))


@game
def two_sorted_pools(t):
    mine = sorted(t.roll(10) for _ in range(10))
    theirs = sorted(t.roll(10) for _ in range(10))
    return t.end(sum(mine[at] > theirs[at] for at in range(10)))


@pytest.mark.parametrize("rules", [best_five_of_thirty, rises, two_sorted_pools])
def test_too_many_dice_in_lists_are_refused_with_their_faces(rules):
    with pytest.raises(TooLarge, match=r"outcomes of chance at once.*t.faces\(\[10\] \* n\)"):
        solve(rules)


@game
def largest_on_the_way(t):
    rolls = []
    while sum(rolls) < 18:
        rolls.append(t.roll(10))
    return t.end(max(rolls))


def test_a_list_that_only_some_rolls_make_long_is_not_refused():
    @cache
    def mean(total, most):
        return Fraction(most) if total >= 18 else sum(mean(total + die, max(most, die)) for die in range(1, 11)) / 10

    assert solve(largest_on_the_way).value == mean(0, 0)


def test_the_advice_for_a_large_hand_from_counts_works():
    cards = dict.fromkeys(range(13), 4)
    with pytest.raises(TooLarge, match=r"t.shuffle\(Counter\(cards\).elements\(\)\)\[:20\]"):
        solve(game(lambda t: t.end(t.deal(cards, 20).count(0))))

    @game
    def aces(t):
        hand = t.shuffle(Counter(cards).elements())[:20]
        return t.end(sum(card == 0 for card in hand))

    assert solve(aces).value == Fraction(20, 13)
