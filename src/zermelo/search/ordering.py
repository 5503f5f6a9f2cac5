"""Kernels that choose the order in which moves are tested. They know nothing of the game, and change no answer.

Moves that score or keep the turn come first. Then comes a history of which moves have settled tests, kept by the
player, the move's name and how often that name has been played on the way here. Where tests are long, random plays
decide.
"""

from zermelo.model import branches as row
from zermelo.search import layout as at
from zermelo.support.native.pointers import copy, get, inlined, mix, put, shift_right

_LONGEST_PLAY = 300  # steps
_FEWEST_ROUNDS = 12  # of random plays from every choice; fewer say less than the history does
_MEMORY = 1_000  # tests, over which the mean work at a depth is taken


@inlined
def edge_of(s: int, branch: int) -> int:
    """The address of what the label of a branch that finishes a step does."""
    return get(s, at.EDGES) + 8 * at.EDGE_WORDS * get(branch, row.LABEL)


@inlined
def choice_at(frame: int, index: int) -> int:
    return get(frame, at.CHOICES) + 8 * at.CHOICE_WORDS * index


@inlined
def _played(branch: int) -> int:
    return at.PLAYED + shift_right(get(branch, row.NAME) * -0x61C8864680B583EB, 64 - at.NAME_BITS)


@inlined
def _history(s: int, frame: int, branch: int) -> int:
    chooser = get(frame, at.PLAYER) == get(frame, at.SIDE)
    hashed = mix(get(branch, row.NAME) << 4, (get(s, _played(branch)) & 7) << 1 | chooser)
    return at.HISTORY + shift_right(hashed, 64 - at.HISTORY_BITS)


@inlined
def count_as_played(s: int, branch: int, times: int) -> None:
    put(s, _played(branch), get(s, _played(branch)) + times)


@inlined
def priority(s: int, frame: int, branch: int) -> int:
    credit = get(s, _history(s, frame, branch))
    if branch == get(frame, at.STEP) + 8 * (row.KEY + get(s, at.WIDTH)) * get(s, at.ADVISED):
        return at.NOWHERE
    if get(branch, row.FIRST):
        return credit
    edge = edge_of(s, branch)
    return credit + (get(frame, at.SIDE) * (get(edge, at.GAIN) + get(edge, at.SIGN)) << 32)


@inlined
def credit_cutoff(s: int, frame: int, index: int) -> None:
    """Credit the choice that has settled a test, at the cost of those that were tried before it."""
    for each in range(index + 1 if index else 0):
        slot = _history(s, frame, get(choice_at(frame, each), at.CHOICE))
        put(s, slot, get(s, slot) + (index if each == index else -1))


@inlined
def bring_forward(frame: int, index: int) -> int:
    """Move the first of the remaining choices with the highest priority to `index`, and give its branch."""
    top = index
    for each in range(index + 1, get(frame, at.CHOICE_COUNT)):
        if get(choice_at(frame, each), at.PRIORITY) > get(choice_at(frame, top), at.PRIORITY):
            top = each
    branch = get(choice_at(frame, top), at.CHOICE)
    for each in range(top, index, -1):
        copy(choice_at(frame, each - 1), choice_at(frame, each), at.SAMPLE_SUM)
    put(choice_at(frame, index), at.CHOICE, branch)
    return branch


@inlined
def note_work(s: int, ways: int) -> None:
    """Take a finished test into the mean work at its depth."""
    ply = min(get(s, at.DEPTH), at.PLIES - 1)
    visits, mean = min(get(s, at.VISITS + ply) + 1, _MEMORY), get(s, at.MEAN_WAYS + ply)
    put(s, at.VISITS + ply, visits)
    put(s, at.MEAN_WAYS + ply, mean + ((ways << 10) - mean) // visits)


@inlined
def begins_sampling(s: int, frame: int) -> bool:
    """Whether tests at this depth are long enough to repay random plays. If so, they get a share of that work."""
    ply, count = min(get(s, at.DEPTH), at.PLIES - 1), get(frame, at.CHOICE_COUNT)
    expected = get(s, at.MEAN_WAYS + ply) >> 10
    if not get(s, at.VISITS + ply) and ply < at.PLIES - 1:
        expected = get(s, at.MOST_SAMPLED)
    if count < 2 or not get(s, at.MOST_SAMPLED) or expected < get(s, at.SAMPLE_FROM) * count * count:
        return False
    put(s, at.SAMPLE_UNTIL, get(s, at.WAYS) + min(expected // get(s, at.SAMPLE_SHARE), get(s, at.MOST_SAMPLED)))
    put(s, at.SAMPLE_INDEX, 0)
    put(s, at.SAMPLE_ROUNDS, 0)
    put(s, at.SAMPLE_STEPS, 0)
    return True


def play_on(s: int, frame: int, step: int) -> bool:
    """Go on with the random plays through the rows at `step`, or from the next choice if that is 0.

    Gives True if they need the step at SAMPLE_KEY, and False once they have set the priorities.
    """
    size = 8 * (row.KEY + get(s, at.WIDTH))
    while True:
        choice, branch = choice_at(frame, get(s, at.SAMPLE_INDEX)), step
        if not step:
            step, branch = get(frame, at.STEP), get(choice, at.CHOICE)
            put(s, at.SAMPLE_TOTAL, 0)
            put(s, at.SAMPLE_SIGN, get(frame, at.SIDE))
            put(s, at.SAMPLE_STEPS, 0)
        while get(branch, row.FIRST):
            put(s, at.SEED, get(s, at.SEED) + 1)
            drawn = shift_right(mix(0, get(s, at.SEED)), 32) * get(branch, row.ARITY) >> 32
            branch = step + size * (get(branch, row.FIRST) + drawn)
        edge = edge_of(s, branch)
        put(s, at.SAMPLE_TOTAL, get(s, at.SAMPLE_TOTAL) + get(s, at.SAMPLE_SIGN) * get(edge, at.GAIN))
        put(s, at.SAMPLE_SIGN, get(s, at.SAMPLE_SIGN) * get(edge, at.SIGN))
        put(s, at.SAMPLE_STEPS, get(s, at.SAMPLE_STEPS) + 1)
        if not get(edge, at.ENDS) and get(s, at.SAMPLE_STEPS) < _LONGEST_PLAY:
            copy(branch + 8 * row.KEY, get(s, at.SAMPLE_KEY), get(s, at.WIDTH))
            return True
        put(choice, at.SAMPLE_SUM, get(choice, at.SAMPLE_SUM) + get(s, at.SAMPLE_TOTAL))
        step = 0
        put(s, at.SAMPLE_INDEX, (get(s, at.SAMPLE_INDEX) + 1) % get(frame, at.CHOICE_COUNT))
        if not get(s, at.SAMPLE_INDEX):
            put(s, at.SAMPLE_ROUNDS, get(s, at.SAMPLE_ROUNDS) + 1)
            if get(s, at.WAYS) >= get(s, at.SAMPLE_UNTIL) or get(s, at.SAMPLE_ROUNDS) >= get(s, at.MOST_SAMPLED):
                break
    for index in range(get(frame, at.CHOICE_COUNT) if get(s, at.SAMPLE_ROUNDS) >= _FEWEST_ROUNDS else 0):
        put(choice_at(frame, index), at.PRIORITY, get(choice_at(frame, index), at.SAMPLE_SUM))
    return False
