"""Events, against every play listed one by one, and against chains that are built by hand."""

import math
import pickle
import random
from fractions import Fraction

import pytest
import sympy
from brute_force import Chain, Edge
from command_line import zermelo
from insides import tuned
from merging import is_merged, merged
from random_games import sample
from staged_games import forks, staged
from with_secrets import goofspiel, liars_dice

from zermelo import SettingError, TooLarge, Unsupported, ZermeloError, game, games, simulate, solve, symbol
from zermelo.model.tree import Leaf
from zermelo.solution.queries import facts_of, following, in_play
from zermelo.support.tuning import Tuning


def ways(view):
    """Each way through a view's step, by the moves that the solution shows: its chance, its leaf, and the next view."""
    point = in_play(view).point()
    if isinstance(point, Leaf):
        yield 1, point, view if point.ending.position is None else following(view, 0), False
        return
    is_lot = point.chances is not None and not facts_of(view).is_mixed
    for index, share in (dict(enumerate(point.chances)) if is_lot else in_play(view).shares()).items():
        if not share:
            continue
        after, child = following(view, index), point.children[index]
        if isinstance(child, Leaf):
            yield share, child, after, True
        else:
            yield from ((share * chance, leaf, end, True) for chance, leaf, end, _ in ways(after))


def stepped(view):
    """The same, with the result and the totals of the step for player 0, and None for the view at the end."""
    facts = facts_of(view)
    for chance, ((verb, seat, position), log), after, had_events in ways(view):
        totals = {"steps": int(had_events or position is not None), "payoff": 0}
        for name, amount in log:
            totals[name or "payoff"] = totals.get(name or "payoff", 0) + (amount if name else amount[-facts.player])
        is_named = (seat + facts.player) % facts.game.players == 0
        result = verb if is_named or verb == "draw" else {"win": "lose", "lose": "win"}.get(verb)
        totals["payoff"] += {"win": 1, "draw": Fraction(1, 2)}.get(result, 0)
        yield chance, result, totals, None if position is None else after


def plays(view, chance=1, totals=None, places=()):
    """Every play of a game that ends: its chance, and the names with which Python can work out an event."""
    facts = facts_of(view)
    places = (*places, dict(zip(facts.game.fields, facts.position, strict=False), player=facts.player))
    for share, result, added, after in stepped(view):
        sums = {name: (totals or {}).get(name, 0) + added.get(name, 0) for name in (*facts.tallies, "payoff")}
        if after is not None:
            yield from plays(after, chance * share, sums, places)
            continue
        results = {name: name == result for name in ("win", "draw", "lose")}
        yield chance * share, sums | results | {"ever": lambda text: any(eval(text, {}, each) for each in places)}


def holds(event, names):
    """The tests write `ever` with brackets of its own, so that its argument can be put off."""
    return eval(event.replace("ever[", "ever('").replace("]]", "')"), {}, names)


def typed(event):
    return event.replace("ever[", "ever(").replace("]]", ")")


def check_against_plays(solution, events, total="steps"):
    listed = list(plays(solution))

    def about(truth):
        return truth if solution.exact else pytest.approx(float(truth), abs=1e-9, rel=1e-9)

    for event, other in zip(events, events[1:] + events[:1], strict=True):
        kept, given = [(chance, names) for chance, names in listed if holds(event, names)], typed(event)
        whole = sum((chance for chance, _ in kept), Fraction(0))
        assert solution.chance(given) == about(whole), event
        if not whole:
            with pytest.raises(Unsupported, match="no chance"):
                solution.expected(total, given=given)
            continue
        both = sum(chance for chance, names in kept if holds(other, names))
        assert solution.chance(typed(other), given=given) == about(both / whole), (other, event)
        mean, square = (sum(chance * names[total] ** power for chance, names in kept) / whole for power in (1, 2))
        assert solution.expected(total, given=given) == about(mean), event
        assert solution.variance(total, given=given) == about(square - mean**2), event
        spread = {}
        for chance, names in kept:
            spread[names[total]] = spread.get(names[total], 0) + chance / whole
        assert dict(solution.distribution(total, given=given)) == {key: about(each) for key, each in spread.items()}


def random_race(seed):
    """A short race with two lanes that play alike, in which marks go up and down."""
    rng = random.Random(seed)
    players, scored, mirrored = rng.choice((1, 2, 2, 3)), rng.random() < 0.4, rng.random() < 0.4
    odds, marks = [Fraction(rng.randint(1, 4), 5) for _ in range(3)], [rng.choice((-2, -1, 0, 1, 3)) for _ in range(3)]

    @game(players=players, canonical=(lambda left, a, b: (left, *sorted((a, b)))) if mirrored else None)
    def race(t, left=3, a=0, b=0):
        if not left:
            return t.end() if scored else (t.win, t.draw, t.win if players == 3 else t.lose)[(a + b + a * b) % 3]()
        lane = t.choose(("a", "b"))
        height = a if lane == "a" else b
        hit = t.flip(odds[height % 3])
        t.count("hits", hit)
        t.count("marks", Fraction(marks[height % 3], 2) * t.roll(2) if hit else 0)
        if scored:
            t.score(*[hit * (height + 1), -hit * (height + 1), 0][:players])
        a, b = a + (hit and lane == "a"), b + (hit and lane == "b")
        return t.again(left - 1, a, b) if hit and height else t.pass_turn(left - 1, a, b, to=1 % players)

    clauses = [
        *("hits >= 2", "marks < 0.5", "marks == hits", "2 * marks - hits > -1", "hits % 2 == 1", "hits * marks > 0"),
        *("0 < hits <= 2", "abs(marks) >= 1", "hits in (0, 3)", "payoff > 0.5", "steps - hits != 1"),
        *("ever[a > b]]", "ever[b == 1 and player == 0]]", "ever[player == 1 and a + b >= 2]]", "ever[left == 3]]"),
        *(() if scored else ("win", "lose", "draw")),
    ]
    forms = ("{}", "not {}", "{} and {}", "{} or {}", "({} or {}) and not {}")
    return race, [rng.choice(forms).format(*rng.sample(clauses, 3)) for _ in range(3)]


@pytest.mark.parametrize("seed", range(24))
def test_random_events_match_every_play_listed(seed):
    race, events = random_race(seed)
    options = {"exact": seed % 3 > 0, "strategies": {0: "random"} if seed % 5 == 0 else None}
    solution = (merged if seed % 4 == 0 else solve)(race, **options)
    check_against_plays(solution, events, ("marks", "payoff")[seed % 2])


@pytest.mark.parametrize("seed", range(40))
def test_games_that_go_round_match_a_chain_that_holds_the_flag_and_the_count(seed):
    drawn = sample(seed)
    try:
        solution = solve(drawn.game, exact=True, **drawn.request)
    except ZermeloError:
        pytest.skip("this game has no solution")
    edges, pending = {}, [(solution, False, 0)]
    for view, seen, steps in pending:
        facts = facts_of(view)
        if (state := (facts.position, facts.player, seen, steps)) not in edges:
            seen, edges[state] = seen or (facts.position[0] > 0 and facts.player == drawn.players - 1), []
            for chance, result, totals, after in stepped(view):
                later = min(3, steps + totals["steps"])
                to = after and (facts_of(after).position, facts_of(after).player, seen, later)
                fails = after is None and not (later == 3 and result != "win")
                edges[state].append(Edge(chance, to, 0, marks=int(after is None and not seen), score=int(fails)))
                pending += [(after, seen, later)] if after else []
    chain, start = Chain(edges), next(iter(edges))
    unseen_for_ever = {state for state in chain.recurrent if not state[2]}
    sinks = {state: [Edge(1, None, 0, marks=1)] for state in unseen_for_ever}
    never = Chain(edges | sinks).total(lambda edge: edge.marks)[start]
    assert solution.chance(f"ever(at > 0 and player == {drawn.players - 1})") == 1 - never
    event = "steps >= 3" + " and not win" * (not facts_of(solution).has_payoffs)
    assert solution.chance(event) == 1 - chain.total(lambda edge: edge.score)[start]


def test_craps_by_hand():
    craps = solve(games.craps)
    assert craps.chance("win and rolls == 1") == Fraction(2, 9)
    assert craps.chance("win", given="ever(point == 4)") == Fraction(1, 3)
    assert craps.expected("rolls", given="ever(point == 4)") == 1 + 4
    stays = {Fraction(6, 36): Fraction(27, 36), Fraction(8, 36): Fraction(26, 36), Fraction(10, 36): Fraction(25, 36)}
    assert craps.chance("rolls % 2 == 0") == sum(point / (1 + stay) for point, stay in stays.items())
    spread = craps.distribution("rolls", given="ever(point == 4)", upto=3)
    assert (dict(spread), spread.rest, spread.mean) == ({2: Fraction(1, 4), 3: Fraction(3, 16)}, Fraction(9, 16), 5)
    assert pickle.loads(pickle.dumps(spread)) == spread


def test_a_view_counts_from_where_it_stands():
    race, _ = random_race(1)
    solution = solve(race)
    assert solution.chance("ever(left == 3)") == 1
    assert solution.after("a").chance("ever(left == 3)") == 0
    later = solution.after("a", True)
    assert later.chance("hits == 2") == later.distribution("hits").get(2, 0)
    assert solution.at(left=1).chance("ever(left == 2) or steps != 1") == 0
    pig = solve(games.pig(goal=6)).after(1)
    assert pig.chance("ever(player == 1)") == 1
    assert pig.chance("win and steps > 0") == pig.win


@game(players=2, canonical=lambda piles: (tuple(sorted(piles)),))
def two_piles(t, piles=(2, 2)):
    if not any(piles):
        return t.lose()
    pile = t.choose([index for index in (0, 1) if piles[index]])
    return t.pass_turn(tuple(size - (index == pile) for index, size in enumerate(piles)))


def test_mirror_images_are_told_apart():
    solution = solve(two_piles)
    assert solution.move == 0
    assert solution.chance("ever(piles == (1, 2))") == 1
    check_against_plays(solution.at(piles=(3, 2)), ["ever[piles[0] > 2]]", "ever[piles == (1, 2)]]"])


@game
def long_turn(t, total=0):
    t.count("rolls", 0)
    while total < 4 and t.choose(("go", "stop")) == "go":
        total += t.roll(2)
        t.count("rolls")
        if t.flip(Fraction(1, 4)):
            return t.again(total)
    return t.end(total)


def test_ever_looks_only_at_the_start_of_real_steps():
    solution = merged(long_turn)
    assert is_merged(solution)
    check_against_plays(solution, ["ever[total == 1]]", "ever[total >= 4]] or rolls == 2", "steps == 2"], "rolls")


@game(hidden=("secret", "unread"))
def guess(t, secret=None, unread=0):
    if secret is None:
        return t.again(t.chance((0, 1), (2, 1)), t.roll(3))
    return t.win() if t.choose((0, 1), seeing=None) == secret else t.lose()


def test_mixed_play():
    check_against_plays(solve(goofspiel(n=3)), ["payoff > 0", "ever[mine == {1}]]", "payoff == 0"], "payoff")
    check_against_plays(solve(liars_dice(sides=2)), ["ever[bid[0] == 2 and player == 1]]", "ever[mine == 2]]"])
    check_against_plays(solve(guess), ["ever[unread == 3]]", "win", "ever[unread == 2 and secret == 1]]"])
    with pytest.raises(Unsupported, match="cannot tell which position"):
        solve(guess).after(0, 2).chance("ever(unread == 3)")
    assert solve(guess).after(0, 2).chance("win and steps == 1") == Fraction(2, 3)


def test_symbols_give_formulas_that_follow_the_best_move():
    @game
    def bet(t, streak=0, *, p=0.5):
        if streak == 2:
            return t.win()
        t.count("risks", risky := t.choose(("coin", "risk")) == "risk")
        return t.again(streak + 1) if t.flip(p if risky else 0.5) else t.lose()

    p = symbol("p")
    solution = solve(bet(p=p))
    for at in (Fraction(1, 3), Fraction(3, 4)):
        numeric = solve(bet(p=at))
        for event, given in (("risks == 2", None), ("ever(streak == 1)", "lose"), ("win", "steps > 1")):
            assert sympy.sympify(solution.chance(event, given=given)).subs(p, at) == numeric.chance(event, given=given)
        assert solution.expected("steps", given="not win").subs(p, at) == numeric.expected("steps", given="lose")
    assert solution.chance("risks == 2").subs(p, Fraction(3, 4)) == Fraction(3, 4)


def test_symbols_with_mixed_play():
    @game(players=2)
    def pennies(t, last=None, *, prize=1):
        if last is not None:
            return t.end(prize if last == (0, 0) else int(last == (1, 1)))
        return t.again(t.simultaneous((0, 1), (0, 1)))

    prize = symbol("prize", 1, 5)
    assert sympy.simplify(solve(pennies(prize=prize)).chance("ever(last == (0, 0))") - 1 / (1 + prize) ** 2) == 0
    with pytest.raises(Unsupported, match="symbol"):
        solve(pennies(prize=prize)).chance("payoff > 2")


def test_a_staged_game_a_search_and_a_sum():
    check_against_plays(solve(two_piles, search=True), ["ever[piles == (1, 2)]]", "steps == 4", "win"])
    event = "win and ever(path == 3 and player == 0)"
    assert staged(forks).chance(event) == pytest.approx(float(solve(forks).chance(event)), abs=1e-9)
    kayles = solve(2 * games.kayles(heap=3))
    assert kayles.chance(f"lose and steps == {kayles.remoteness} and ever(player == 1)") == 1
    assert kayles.expected("steps", given="not win") == kayles.remoteness
    with pytest.raises(Unsupported, match="no chance"):
        kayles.chance("lose", given="steps == 0")


@game
def trap(t, stuck=False):
    if stuck:
        t.count("swing", 1 if t.flip() else -1)
        return t.again(True)
    t.count("tries")
    return (t.win, lambda: t.again(True), lambda: t.again(False))[t.roll(3) - 1]()


def test_endless_play_has_no_result_and_keeps_what_it_has_counted():
    solution = solve(trap)
    assert solution.chance("not (win or draw or lose)") == solution.endless == solution.chance("ever(stuck)")
    assert solution.chance("steps > 2") == 1 - Fraction(1, 3) - Fraction(1, 9)
    assert solution.expected("tries", given="not win") == Fraction(3, 2)
    assert solution.expected("steps", given="tries == 1") == math.inf
    assert dict(solution.distribution("steps", given="tries == 1")) == {1: Fraction(1, 2), math.inf: Fraction(1, 2)}
    assert solution.chance("win and steps % 2 == 1") == Fraction(3, 8)
    for event in ("steps % 2 == 1", "swing > 0"):
        with pytest.raises(Unsupported):
            solution.chance(event)


@game
def tosses(t):
    t.count("heads" if t.flip() else "tails")
    return t.end() if t.flip(Fraction(1, 2)) else t.again()


def test_totals_that_wander_are_bounded_or_refused():
    with pytest.raises(Unsupported, match="exact=False"):
        solve(tosses).chance("heads == tails")
    assert solve(tosses).chance("steps <= 2 and heads == tails") == Fraction(1, 8)
    assert solve(tosses, exact=False).chance("heads == tails") == pytest.approx(2 / math.sqrt(3) - 1, abs=1e-9)
    with pytest.raises(Unsupported, match="round and round"):
        solve(tosses, exact=False).expected("steps", given="heads == tails")


def test_too_many_states_and_means_a_step_are_refused():
    with pytest.raises(TooLarge, match="states"):
        tuned(games.craps, Tuning(event_states=100)).chance("rolls > 5000")
    with pytest.raises(Unsupported, match="means a step"):
        solve(trap(stuck=True), average=True).chance("steps > 1")


def test_a_total_that_holds_a_uniform_draw_is_not_compared():
    @game
    def stick(t):
        t.count("length", x := t.uniform())
        t.count("short", x < 0.5)
        return t.end()

    assert solve(stick).expected("length", given="short == 1") == Fraction(1, 4)
    assert solve(stick).variance("length", given="short == 1") == Fraction(1, 48)
    with pytest.raises(Unsupported, match="uniform draw"):
        solve(stick).chance("length < 0.3")
    assert 0.1 in simulate(stick, 400, seed=1).expected("length", given="length < 0.2")


@pytest.mark.parametrize(
    ("event", "message"),
    [
        ("wni", "Did you mean 'win'"),
        ("rols > 2", "Did you mean 'rolls'.*rolls, steps, payoff"),
        ("ever(pont == 4)", "Did you mean 'point'.*point, player"),
        ("point == 4", "inside ever"),
        ("ever(rolls > 1)", "outside ever"),
        ("rolls", "compare it"),
        ("rolls = 2", "Write =="),
        ("ever(point + 2)", "neither True nor False"),
        ("ever(point[0] == 1)", "no answer at point"),
        ("evr(point == 4)", "Did you mean 'ever'"),
        ("ever(open('x') == 1)", "no function 'open'"),
        ("ever(point.real == 1)", "no part"),
        ("rolls ** 2 > 1", "cannot be part"),
        ("ever(ever(point == 4))", "cannot be part"),
        ("", "cannot be read"),
        (len, "An event is text"),
    ],
)
def test_a_slip_is_named(event, message):
    with pytest.raises(SettingError, match=message):
        solve(games.craps).chance(event)


def test_a_simulation_is_given_events_too():
    craps, played = solve(games.craps), simulate(games.craps, 2_000, seed=3)
    assert played.expected("rolls", given="not lose") == played.expected("rolls", given="win")
    for event in ("ever(point == 4)", "rolls % 2 == 0 or payoff == 1"):
        assert craps.expected("rolls", given=event) in played.expected("rolls", given=event)
    with pytest.raises(Unsupported, match="held in none"):
        played.variance("rolls", given="rolls > 1000")


def test_random_names_a_strategy():
    command = zermelo("solve tic_tac_toe --strategy 1=random --json").json
    assert str(solve(games.tic_tac_toe, strategies={1: "random"}).win) == command["win"]["exact"] == "191/192"
    assert 191 / 192 in simulate(games.tic_tac_toe, 200, seed=1, strategies={1: "random"}).win
    with pytest.raises(SettingError, match='or "random"'):
        solve(games.tic_tac_toe, strategies={1: "rnd"})


def test_the_command():
    assert "win and rolls == 1  0.2222222222 (2/9)" in zermelo("solve craps --chance 'win and rolls == 1'").out
    (row,) = zermelo("solve craps --chance win --given 'ever(point == 4)' --json").json["chances"]
    assert (row["event"], row["given"], row["chance"]["exact"]) == ("win", "ever(point == 4)", "1/3")
    assert "rolls given rolls > 1" in zermelo("solve craps --distribution rolls --given 'rolls > 1' --upto 3").out
    assert zermelo("solve craps --chance 'rols > 1'").status == 2
