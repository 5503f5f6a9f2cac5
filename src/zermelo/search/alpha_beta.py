"""The kernel that tests whether a position's score reaches a goal: alpha-beta search with a null window.

A chooser needs one move that reaches their aim, so the rest are never looked at; to fall short, every move must. Each
bound goes into a table, in which every branch is looked up before any is tested. At best the work is about the square
root of a listing's. The kernel keeps its own stack, so it can return to Python at any step and go on from there.
"""

from zermelo.model import branches as row
from zermelo.search import cycles, ordering, table
from zermelo.search import layout as at
from zermelo.search.edges import goal_after, score_before
from zermelo.search.layout import FAR
from zermelo.search.ordering import choice_at, edge_of
from zermelo.support.native.pointers import call, copy, get, inlined, put

RUN, BEGIN, LOOK_UP, REFILL, TAKE_IN = range(5)
_SHARED_WORK = 5  # bits; a bound that took fewer ways is found again as quickly as it is copied from a fresh table
_GO_ON = -1


@inlined
def _frame(s: int) -> int:
    return get(s, at.FRAMES) + 8 * at.FRAME_WORDS * get(s, at.DEPTH)


@inlined
def _lay_out(s: int, key: int, rows: int) -> int:
    """Put the rows of the step at a key at the address `rows`: those that Python has handed over, if it has."""
    put(s, row.SOURCE, key)
    put(s, row.ROWS, rows)
    if get(s, at.HANDED):
        words = get(s, at.HANDED_COUNT) * (row.KEY + get(s, at.WIDTH))
        if rows + 8 * words > get(s, row.END_OF_ROOM):
            return row.NEEDS_ROOM
        copy(get(s, at.HANDED), rows, words)
        put(s, row.COUNT, get(s, at.HANDED_COUNT))
        put(s, at.HANDED, 0)
    else:
        status = call(get(s, at.CODE), get(s, at.MACHINE), s) if get(s, at.CODE) else row.NEEDS_HELP
        if status != row.LAID_OUT:
            return status
    put(s, at.WAYS, get(s, at.WAYS) + get(s, row.COUNT) - 1)
    return row.LAID_OUT


@inlined
def _before(edge: int, score: int) -> int:
    return score_before(score, get(edge, at.GAIN), get(edge, at.SIGN), get(edge, at.LENGTH))


@inlined
def _give(s: int, bound: int, rests_on: int) -> None:
    """Finish the top frame with a bound, which is final unless it rests on an open test."""
    put(s, at.RESULT, bound)
    put(s, at.RESTS_ON, rests_on)
    put(s, at.DEPTH, get(s, at.DEPTH) - 1)
    put(s, at.STATE, at.RETURNING)


@inlined
def _offer(frame: int, branch: int, score: int) -> None:
    if score >= get(frame, at.BEST):
        put(frame, at.BEST, score)
        put(frame, at.BEST_BRANCH, branch)


@inlined
def _enter(s: int, frame: int) -> int:
    """Begin the test of a branch: of the decision that it leads to within its step, or of the next position."""
    branch, goal, width = get(frame, at.BRANCH), get(frame, at.GOAL), get(s, at.WIDTH)
    decision, key, hashed = branch, branch + 8 * row.KEY, 0
    put(frame, at.BEGAN, get(s, at.WAYS) - get(s, at.SAMPLED_WAYS))
    if get(s, at.DEPTH) + 2 >= get(s, at.MOST_DEPTH) or get(s, at.OPENED) >= get(s, at.MOST_OPENED):
        return row.NEEDS_ROOM
    if not get(branch, row.FIRST):
        hashed = table.hash_of(key, width)
        bounds = table.bounds_of(s, key, hashed) if get(s, at.DEPTH) >= get(s, at.NAMES_MOVE) else table.NO_BOUNDS
        if table.lower(bounds) >= goal or table.upper(bounds) < goal:
            _give(s, table.lower(bounds) if table.lower(bounds) >= goal else table.upper(bounds), at.NOWHERE)
            return _GO_ON
        earlier = cycles.find(s, key, hashed, goal)
        if earlier >= 0:
            _give(s, cycles.if_endless(s, goal), earlier)
            return _GO_ON
        decision = get(frame, at.TOP)
        status = _lay_out(s, key, decision)
        if status != row.LAID_OUT:
            return status
        put(s, at.POSITIONS, get(s, at.POSITIONS) + 1)
        put(s, at.DEEPEST, max(get(s, at.DEEPEST), get(s, at.DEPTH)))
        put(frame, at.HASH, hashed)
        put(frame, at.STEP, decision)
        put(frame, at.TOP, decision + 8 * (row.KEY + width) * get(s, row.COUNT))
    put(frame, at.CHOICES, get(frame, at.TOP))
    put(frame, at.TOP, choice_at(frame, get(decision, row.ARITY)))
    if get(frame, at.TOP) > get(s, row.END_OF_ROOM):
        return row.NEEDS_ROOM
    side = -1 if get(decision, row.SEAT) else 1
    put(frame, at.SIDE, side)
    put(frame, at.AIM, goal if side > 0 else 1 - goal)
    _list_choices(s, frame, decision)
    if not get(frame, at.CHOICE_COUNT) and get(decision, row.ARITY) == 1:  # too quick to be worth an entry
        _give(s, side * get(frame, at.BEST), at.NOWHERE)
        return _GO_ON
    put(frame, at.OPEN_INDEX, get(s, at.OPENED) if get(branch, row.FIRST) else cycles.begin(s, key, hashed, goal))
    put(frame, at.NEXT, 0)
    put(frame, at.LOW, at.NOWHERE)
    is_sampling = ordering.begins_sampling(s, frame) and ordering.play_on(s, frame, 0)
    put(s, at.STATE, at.SAMPLING if is_sampling else at.CHOOSING)
    return _GO_ON


@inlined
def _list_choices(s: int, frame: int, decision: int) -> None:
    """Take what endings and the table say of a decision's branches, and list the others, unless one is enough."""
    width, side, aim, count = get(s, at.WIDTH), get(frame, at.SIDE), get(frame, at.AIM), 0
    size = 8 * (row.KEY + width)
    put(frame, at.BEST, -FAR)
    for index in range(get(decision, row.ARITY)):
        branch = get(frame, at.STEP) + size * (get(decision, row.FIRST) + index)
        if not get(branch, row.FIRST):
            if get(edge_of(s, branch), at.ENDS):
                _offer(frame, branch, side * _before(edge_of(s, branch), 0))
                continue
            hashed = table.hash_of(branch + 8 * row.KEY, width)
            table.fetch(s, hashed)
            put(choice_at(frame, count), at.PRIORITY, hashed)  # until the lookup below
        put(choice_at(frame, count), at.CHOICE, branch)
        count += 1
    kept = 0
    for index in range(count):
        if get(frame, at.BEST) >= aim and get(s, at.DEPTH) >= get(s, at.NAMES_MOVE):
            break
        branch = get(choice_at(frame, index), at.CHOICE)
        if not get(branch, row.FIRST):
            bounds = table.bounds_of(s, branch + 8 * row.KEY, get(choice_at(frame, index), at.PRIORITY))
            one = side * _before(edge_of(s, branch), table.lower(bounds))
            other = side * _before(edge_of(s, branch), table.upper(bounds))
            if min(one, other) >= aim or max(one, other) < aim:
                _offer(frame, branch, min(one, other) if one >= aim else max(one, other))
                continue
        put(choice_at(frame, kept), at.CHOICE, branch)
        put(choice_at(frame, kept), at.PRIORITY, ordering.priority(s, frame, branch))
        put(choice_at(frame, kept), at.SAMPLE_SUM, 0)
        kept += 1
    put(frame, at.CHOICE_COUNT, 0 if get(frame, at.BEST) >= aim else kept)


@inlined
def _descend(s: int, frame: int) -> None:
    """Begin a frame for the most promising choice that is left."""
    branch, child = ordering.bring_forward(frame, get(frame, at.NEXT)), frame + 8 * at.FRAME_WORDS
    goal, player = get(frame, at.GOAL), get(frame, at.PLAYER)
    if not get(branch, row.FIRST):
        edge = edge_of(s, branch)
        goal = goal_after(goal, get(edge, at.GAIN), get(edge, at.SIGN), get(edge, at.LENGTH))
        player *= get(edge, at.SIGN)
        if not get(s, at.IS_TIMED) and abs(goal) > FAR >> 1:
            put(s, at.OVERFLOWS, 1)
    ordering.count_as_played(s, branch, 1)
    put(child, at.BRANCH, branch)
    put(child, at.STEP, get(frame, at.STEP))
    put(child, at.TOP, get(frame, at.TOP))
    put(child, at.GOAL, goal)
    put(child, at.PLAYER, player)
    put(s, at.DEPTH, get(s, at.DEPTH) + 1)
    put(s, at.STATE, at.ENTERING)


@inlined
def _take_result(s: int, frame: int) -> None:
    index, score = get(frame, at.NEXT), get(s, at.RESULT)
    branch = get(choice_at(frame, index), at.CHOICE)
    score = get(frame, at.SIDE) * (score if get(branch, row.FIRST) else _before(edge_of(s, branch), score))
    ordering.count_as_played(s, branch, -1)
    if score >= get(frame, at.AIM):
        ordering.credit_cutoff(s, frame, index)
    _offer(frame, branch, score)
    put(frame, at.LOW, min(get(frame, at.LOW), get(s, at.RESTS_ON)))
    put(frame, at.NEXT, index + 1)
    put(s, at.STATE, at.CHOOSING)


@inlined
def _leave(s: int, frame: int) -> None:
    branch, goal, bound = get(frame, at.BRANCH), get(frame, at.GOAL), get(frame, at.SIDE) * get(frame, at.BEST)
    ways = get(s, at.WAYS) - get(s, at.SAMPLED_WAYS) - get(frame, at.BEGAN)
    ordering.note_work(s, ways)
    is_as_if_endless = (bound >= goal) == (goal <= get(s, at.ENDLESS))
    if is_as_if_endless and get(frame, at.LOW) < get(frame, at.OPEN_INDEX):
        _give(s, cycles.if_endless(s, goal), get(frame, at.LOW))
        return
    if get(branch, row.FIRST):  # a decision inside a step has no open test of its own
        cycles.close(s, get(frame, at.OPEN_INDEX), False, ways)
    else:
        cycles.close(s, get(frame, at.OPEN_INDEX), is_as_if_endless, ways)
        table.record(s, branch + 8 * row.KEY, get(frame, at.HASH), goal, bound, ways)
    _give(s, bound, at.NOWHERE)


def _run(s: int) -> int:
    while get(s, at.DEPTH) >= 0:
        frame, state = _frame(s), get(s, at.STATE)
        if state == at.RETURNING:
            _take_result(s, frame)
        elif state == at.CHOOSING:
            if get(frame, at.BEST) >= get(frame, at.AIM) or get(frame, at.NEXT) == get(frame, at.CHOICE_COUNT):
                _leave(s, frame)
            else:
                _descend(s, frame)
        elif get(s, at.WAYS) >= get(s, at.PAUSE_AT) and not get(s, at.HANDED):
            return at.PAUSED
        elif state == at.ENTERING:
            status = _enter(s, frame)
            if status != _GO_ON:
                return status
        else:
            status = _lay_out(s, get(s, at.SAMPLE_KEY), get(frame, at.TOP))
            if status != row.LAID_OUT:
                return status
            put(s, at.SAMPLED_WAYS, get(s, at.SAMPLED_WAYS) + get(s, row.COUNT) - 1)
            if not ordering.play_on(s, frame, get(frame, at.TOP)):
                put(s, at.STATE, at.CHOOSING)
    return at.DONE


def begin(s: int, branch: int, goal: int) -> None:
    """Give up any test that is under way, and begin one of the key in a row."""
    cycles.close(s, 0, False, 0)
    for index in range(at.PLAYED, at.HISTORY if get(s, at.DEPTH) >= 0 else 0):
        put(s, index, 0)
    put(s, at.DEPTH, 0)
    put(s, at.HANDED, 0)
    put(s, at.STATE, at.ENTERING)
    put(_frame(s), at.BRANCH, branch)
    put(_frame(s), at.TOP, branch + 8 * (row.KEY + get(s, at.WIDTH)))
    put(_frame(s), at.GOAL, goal)
    put(_frame(s), at.PLAYER, 1)


def command(s: int, order: int, a: int, b: int, c: int) -> int:
    """RUN on; BEGIN a test of the first row, at `a`, for goal `b`; LOOK_UP the key at `a`; or fill the table.

    To fill it, REFILL from an old table or TAKE_IN a fresh one: at `a`, with `b` entries and keys of width `c`.
    """
    if order == LOOK_UP:
        return table.bounds_of(s, a, table.hash_of(a, get(s, at.WIDTH)))
    if order == RUN:
        return _run(s)
    if order == BEGIN:
        begin(s, a, b)
    else:
        table.refill(s, a, b, c, 1 if order == REFILL else _SHARED_WORK)
    return at.DONE
