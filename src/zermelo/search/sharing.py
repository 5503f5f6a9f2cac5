"""Kernels that give a partner, a second search, a branch that the leading search is likely to need later.

Once one choice has fallen short of its chooser's aim, the others usually do too, and then all must be tested. The
leader takes them from the most promising down, and the partner from the least promising up. All that the leader learns
from the partner comes through the table, so the choice of a branch changes only the time.
"""

from zermelo.model import branches as row
from zermelo.search import alpha_beta, cycles, table
from zermelo.search import layout as at
from zermelo.search.edges import goal_after
from zermelo.search.ordering import choice_at, count_as_played, edge_of
from zermelo.support.native.pointers import copy, get, inlined, put


@inlined
def _frame_at(s: int, depth: int) -> int:
    return get(s, at.FRAMES) + 8 * at.FRAME_WORDS * depth


def _goal_of(s: int, frame: int, branch: int) -> int:
    edge = edge_of(s, branch)
    return goal_after(get(frame, at.GOAL), get(edge, at.GAIN), get(edge, at.SIGN), get(edge, at.LENGTH))


def _go_back(s: int, depth: int, choice: int) -> None:
    """Give up the tests below a frame, and take one of its choices next."""
    cycles.close(s, get(_frame_at(s, depth + 1), at.OPEN_INDEX), False, 0)
    for deeper in range(get(s, at.DEPTH), depth, -1):
        count_as_played(s, get(_frame_at(s, deeper), at.BRANCH), -1)
    put(choice, at.PRIORITY, at.NOWHERE)
    put(s, at.DEPTH, depth)
    put(s, at.STATE, at.CHOOSING)


def _last_branch(s: int, depth: int) -> int:
    """A frame's least promising branch to a position whose test is undecided, or 0.

    If the table shows that one of its branches reaches the aim, the search goes back to take that one.
    """
    frame, last = _frame_at(s, depth), 0
    for index in range(get(frame, at.NEXT) + 1, get(frame, at.CHOICE_COUNT)):
        choice = choice_at(frame, index)
        branch = get(choice, at.CHOICE)
        if get(branch, row.FIRST):
            continue
        key, goal = branch + 8 * row.KEY, _goal_of(s, frame, branch)
        bounds = table.bounds_of(s, key, table.hash_of(key, get(s, at.WIDTH)))
        if table.lower(bounds) < goal <= table.upper(bounds):
            last = choice if not last or get(choice, at.PRIORITY) <= get(last, at.PRIORITY) else last
        elif (table.lower(bounds) >= goal) == (get(frame, at.SIDE) == get(edge_of(s, branch), at.SIGN)):
            _go_back(s, depth, choice)
            return 0
    return get(last, at.CHOICE) if last else 0


def _assign(s: int, partner: int, depth: int, branch: int) -> None:
    """Have the partner test a branch, unless it is doing so. It orders its moves as the leader would there."""
    frame, first, width = _frame_at(s, depth), _frame_at(partner, 0), get(s, at.WIDTH)
    goal, key = _goal_of(s, frame, branch), get(first, at.BRANCH) + 8 * row.KEY
    if (
        get(partner, at.DEPTH) >= 0
        and get(first, at.GOAL) == goal
        and table.are_equal(key, branch + 8 * row.KEY, width)
    ):
        return
    copy(branch + 8 * row.KEY, key, width)
    alpha_beta.begin(partner, get(first, at.BRANCH), goal)
    put(first, at.PLAYER, get(frame, at.PLAYER) * get(edge_of(s, branch), at.SIGN))
    copy(s + 8 * at.PLAYED, partner + 8 * at.PLAYED, at.WORDS - at.PLAYED)
    copy(s + 8 * (at.MEAN_WAYS + depth + 1), partner + 8 * at.MEAN_WAYS, at.PLIES - depth - 1)
    copy(s + 8 * (at.VISITS + depth + 1), partner + 8 * at.VISITS, at.PLIES - depth - 1)
    for deeper in range(get(s, at.DEPTH), depth, -1):
        count_as_played(partner, get(_frame_at(s, deeper), at.BRANCH), -1)
    count_as_played(partner, branch, 1)


def hand_out(s: int, partner: int, fewest_ways: int) -> bool:
    """Find the partner a branch near the start of the leader's line, whose like have taken at least so many ways."""
    depth = 0
    while depth < min(get(s, at.DEPTH) - 1, at.PLIES):
        frame, below = _frame_at(s, depth), _frame_at(s, depth + 1)
        tested, ways = get(frame, at.NEXT), get(below, at.BEGAN) - get(frame, at.BEGAN)
        # Where as many replies to the present choice have failed, that choice will likely make the rest needless.
        is_needed = tested > get(below, at.NEXT)
        branch = _last_branch(s, depth) if is_needed and ways >= tested * fewest_ways else 0
        if branch:
            _assign(s, partner, depth, branch)
            return True
        depth += 1
    return False
