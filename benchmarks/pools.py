"""Three questions on large pools of dice, written with `t.faces`."""

from zermelo import game, solve


@game
def longest_run(t, *, dice=20, sides=12):
    run = longest = 0
    for _, (count,) in t.faces([sides] * dice):
        run = run + 1 if count else 0
        longest = max(longest, run)
    return t.end(longest)


@game
def largest_set(t, *, dice=30, sides=10):
    return t.end(max(count for _, (count,) in t.faces([sides] * dice)))


@game
def pairs_won(t, *, dice=10):
    """Both pools are sorted and paired off. `ahead` counts the dice that still wait for a partner."""
    ahead = 0
    for _, (mine, theirs) in t.faces([6] * dice, [6] * dice):
        t.score(min(max(ahead, 0), theirs))
        ahead += mine - theirs
    return t.end()


def runs() -> float:
    return float(solve(longest_run).value)


def sets() -> float:
    return float(solve(largest_set).value)


def pairs() -> float:
    return float(solve(pairs_won).value)
