"""Every statement of `why` is true, on random games whose answers are worked out here without Zermelo."""

import math
import random
import re
from contextlib import suppress
from fractions import Fraction
from functools import cache

import pytest
from brute_force import BruteForce
from general_games import random_spots, tabled
from random_games import CHANCE, sample
from secret_trees import event_by_event, in_one_step, random_tree, table, tree_of

from zermelo import game, solve, subtraction
from zermelo.display.content.why.blocks import TIMES, Steps, Table
from zermelo.display.content.why.reasoning import reasoning_of
from zermelo.errors import UndefinedTotal
from zermelo.studies.pattern import sentence_for_players
from zermelo.studies.reasons.averages import average_of
from zermelo.studies.reasons.gathering import AMPLE, BRIEF, reasons_of

HALF = Fraction(1, 2)
ENDINGS = {"win": 1, "draw": HALF, "lose": 0}


# Without chance. These read the sentences themselves.


@game(players=2)
def by_map(t, at=0, *, moves=()):
    """A move is a position or a result. A position with no moves is a result."""
    if isinstance(moves[at], str):
        return getattr(t, moves[at])()
    move = t.choose(moves[at])
    return getattr(t, move)() if isinstance(move, str) else t.pass_turn(move)


@game(players=2)
def by_map_in_fixed_seats(t, at=0, turn=0, *, moves=()):
    """The same game, where a field says who is to move."""
    move = moves[at] if isinstance(moves[at], str) else t.choose(moves[at], by=turn)
    if not isinstance(move, str):
        return t.again(move, 1 - turn)
    return t.draw() if move == "draw" else t.win(seat=turn if move == "win" else 1 - turn)


def random_map(seed):
    rng = random.Random(seed)
    size, loops, results = rng.randint(3, 14), rng.random() < 0.4, rng.choice((["lose"], ["win"], list(ENDINGS)))
    moves = [rng.choice(results)]
    for at in range(1, size):
        offered = [*range(max(0, at - 4), min(size, at + 2 * loops)), *results * (rng.random() < 0.2)]
        moves.append(tuple(rng.sample(offered, rng.randint(1, min(3, len(offered))))))
    return tuple(moves)


def values_of(moves):
    """By looking ahead as many moves as there are positions, and more. What is undecided by then is a draw."""
    values = [HALF] * len(moves)
    for _ in range(2 * len(moves) + 2):
        values = [
            ENDINGS[own] if isinstance(own, str) else max(worth_of(move, values) for move in own) for own in moves
        ]
    return values


def worth_of(move, values):
    return ENDINGS[move] if isinstance(move, str) else 1 - values[move]


def numbers(text):
    return {int(each) for each in re.findall(r"\d+", text)}


def check_findings(lines, moves, values):
    """Each sentence is true, and rests only on those before it. Returns the positions that they speak of."""
    known, last = set(), set()
    for line in lines:
        if found := re.fullmatch(r"At (.+) the game is over, and .*(won|lost|draw)\.", line):
            these, result = numbers(found[1]), {"won": "win", "lost": "lose", "draw": "draw"}[found[2]]
            assert {moves[at] for at in these} == {result}
        elif found := re.fullmatch(r"From (.+) you can (.+), so (it wins|they win)\.", line):
            these, left, result = numbers(found[1]), numbers(found[2]), "win"
            assert left <= known and all(values[at] == 0 for at in left)
            assert all(set(moves[at]) & {*left, *["win"] * ("win at once" in line)} for at in these)
        elif found := re.fullmatch(r"From (.+) neither player can force a win\.", line):
            these, result = numbers(found[1]), "draw"
        else:
            found = re.fullmatch(r"(?:Every move from )?(.+?) (?:loses: every move )?(leaves .+|loses at once\.)", line)
            these, result = numbers(found[1]), "lose"
            allowed = last if "one of those" in line else known if "above" in line else numbers(found[2])
            assert allowed <= known
            allowed = {at for at in allowed if values[at] == 1} | {*["lose"] * ("at once" in line)}
            assert all(set(moves[at]) <= allowed for at in these)
        assert these and not these & known and {values[at] for at in these} == {ENDINGS[result]}
        known, last = known | these, these
    return known


@pytest.mark.parametrize("seed", range(50))
def test_working_back_is_sound_sentence_by_sentence(seed):
    moves = random_map(seed)
    start, values = len(moves) - 1, values_of(moves)
    solution = solve(by_map(at=start, moves=moves))
    blocks = reasoning_of(solution, AMPLE)._blocks
    known = check_findings(next(each for each in blocks if isinstance(each, Steps)).lines, moves, values)
    assert start in known and len(known) == solution.positions
    claim = {1: "the first player wins", 0: "the second player wins", HALF: "a draw|never ends"}[values[start]]
    assert re.search(claim, blocks[-1], re.IGNORECASE)

    findings = reasons_of(solve(by_map_in_fixed_seats(at=start, moves=moves))).discovery.findings
    assert {(at, ENDINGS[each.result]) for each in findings for at, _ in each.positions} == {
        (at, values[at]) for at in known
    }

    reasons = reasons_of(solution)
    for option, reply in reasons.replies:
        move = option.branch.option
        assert option.worth == worth_of(move, values)
        assert (reply is None) == (isinstance(move, str) or isinstance(moves[move], str))
        assert reply is None or (reply.option in moves[move] and worth_of(reply.option, values) == values[move])
    at = start
    for branch in reasons.best_game:
        assert branch.spot.position == (at,)
        if not isinstance(moves[at], str):
            assert branch.option in moves[at] and worth_of(branch.option, values) == values[at]
            at = branch.option
    assert reasons.best_game_then == "ends" or values[start] == HALF


@pytest.mark.parametrize("seed", range(12))
def test_a_pattern_holds_as_far_as_it_claims(seed):
    rng = random.Random(seed)
    take, misere, start = tuple(rng.sample(range(1, 7), rng.randint(1, 3))), seed % 2, rng.randint(30, 60)
    moves = tuple(tuple(n - k for k in take if k <= n) or ("win" if misere else "lose") for n in range(300))
    values = []
    for own in moves:
        values.append(ENDINGS[own] if isinstance(own, str) else max(1 - values[each] for each in own))
    declared = subtraction(take)(heap=start)
    for rules in (declared.misere() if misere else declared, by_map(at=start, moves=moves[: start + 1])):
        solution = solve(rules)
        found, text = reasons_of(solution).discovery.pattern, " ".join(str(solution.why()).split())
        assert ("(proved)" in text) == (rules.name == "subtraction")
        if found is not None:
            assert sentence_for_players(found) in text and (found.proved or "a conjecture" in text)
            assert found.values[:200] == values[found.start :][: min(200, len(found.values))]
            upto = (299 if found.proved else found.upto) - found.period
            assert all(values[n] == values[n + found.period] for n in range(found.preperiod, upto + 1))


# With chance.


def check_arithmetic(reasoning):
    """Each sum that is written out comes to what the text says, and each equation has the solution that it states."""
    lines = [line for each in reasoning._blocks for line in (each.lines if isinstance(each, Steps) else [each])]
    sums = [re.search(r"is worth (.+) = (.+)\.$", each) for each in lines if isinstance(each, str)]
    equations = [re.search(r"x = (.+), so x (?:=|is) (.+)\.$", each) for each in lines if isinstance(each, str)]
    for found in filter(None, sums + equations):
        left, right = (
            each.replace(TIMES, "*").replace("about ", "").replace(" from the others", "") for each in found.groups()
        )
        total = eval(right)
        assert eval(left, {"x": total}) == pytest.approx(
            total, rel=2e-3, abs=2e-3 * max(1, *map(float, re.findall(r"\d+\.\d+(?:e\+\d+)?", left + " 0.0")))
        ), found[0]
    return len([*filter(None, sums + equations)])


class TableOracle:
    """The worths and the chances of a random table game, by brute force."""

    def __init__(self, drawn):
        self.drawn, self.brute = drawn, BruteForce(drawn)

    def state(self, spot):
        node = spot.position[0]
        return (self.drawn.table[node][3][spot.events[0]][1] if spot.events else node), spot.player

    def seen_by(self, stake, value, has_ended=True):
        if stake.player == self.brute.player:
            return self.brute.sign * value
        return (1 if has_ended and not self.drawn.scored else 0) - value

    def worth(self, spot, stake):
        return self.seen_by(stake, self.brute.value[self.state(spot)])

    def edge(self, branch):
        state = self.state(branch.spot)
        edges, (who, _, weights, _) = self.brute.edges[state], self.drawn.table[state[0]]
        if who == CHANCE:
            return edges[sum(map(bool, weights[: branch.option]))]
        return edges[branch.option if state in self.brute.owner else 0]

    def move_worth(self, branch, stake):
        edge = self.edge(branch)
        return self.seen_by(stake, self.brute.amount(edge) + self.brute.value[edge.to])

    def check(self, average, close):
        stake, spot = average.stake, average.spot
        assert close(average.worth, self.move_worth(average.move, stake) if average.move else self.worth(spot, stake))
        for term in average.terms:
            assert close(term.chance, sum(math.prod(self.edge(each).chance for each in path) for path in term.paths))
            for path in term.paths:
                edges = list(map(self.edge, path))
                assert edges[-1].to == (term.to and self.state(term.to))
                assert [each.to for each in edges[:-1]] == [self.state(each.spot) for each in path[1:]]
                total = sum(map(self.brute.amount, edges)) + self.brute.value[edges[-1].to]
                assert close(term.gain + term.worth, self.seen_by(stake, total))
                for branch in path[average.move is not None :]:
                    assert not branch.spot.is_free or branch.option in self.brute.best(self.state(branch.spot))
            if term.back:
                assert term.to.position == spot.position and (term.to.player == spot.player) == (term.back > 0)
        assert close(sum(term.chance for term in average.terms), 1)


def test_averages_and_equations_match_brute_force():
    counts = dict.fromkeys(("averages", "returns", "swaps", "choices", "sums"), 0)
    for seed in range(220):
        drawn = sample(seed)
        if (oracle := TableOracle(drawn)).brute.refused:
            continue
        exact = seed % 4 > 0

        def close(one, other, exact=exact):
            return one == other if exact else one == pytest.approx(other, rel=1e-8, abs=1e-8)

        solution = solve(drawn.game, exact=exact, **drawn.request)
        reasons = reasons_of(solution, AMPLE)
        assert close(reasons.worth, oracle.worth(reasons.start, reasons.stake)), seed
        for average in filter(None, [reasons.opening, *reasons.averages, *reasons.returns]):
            oracle.check(average, close)
        for choice in filter(None, [reasons.decision, *reasons.choices]):
            for option in choice.options:
                assert close(option.worth, oracle.move_worth(option.branch, choice.stake))
                assert not (option.share and exact) or option.branch.option in oracle.brute.best(
                    oracle.state(choice.spot)
                )
        if all(map(math.isfinite, oracle.brute.value.values())):
            assert average_of(reasons.start, None, reasons.stake, None) is not None, seed
        counts["averages"] += len(reasons.averages)
        counts["returns"] += len(reasons.returns)
        counts["swaps"] += any(term.back < 0 for each in reasons.returns for term in each.terms)
        counts["choices"] += len(reasons.choices)
        with suppress(UndefinedTotal):  # with nothing at stake the text is about a tally, which may have no mean
            counts["sums"] += check_arithmetic(solution.why())
    assert min(counts.values()) >= 5, counts


# With secrets.


class TreeOracle:
    """Bayes' rule on a random tree, given only the solution's mixes. A path is the events from the root."""

    def __init__(self, tree, solution, is_timed):
        self.tree, self.is_timed = tree, is_timed
        self.mix = cache(lambda path: solution.after(*path).mix)

    def node(self, path):
        return self.node(path[:-1])[-1][path[-1]] if path else self.tree

    def chances(self, path):
        node = self.node(path)
        if node[0] == "chance":
            return {way: Fraction(weight, sum(node[1])) for way, weight in enumerate(node[1])}
        return self.mix(path)

    def payoff(self, path, player):
        if (node := self.node(path))[0] == "end":
            return node[1][player]
        return sum(chance * self.payoff((*path, way), player) for way, chance in self.chances(path).items())

    def knowledge(self, path, player):
        own = [at for at in range(len(path) + 1) if self.node(path[:at])[:2] == ("choose", player)]
        return [(self.node(path[:at])[2], at * self.is_timed, path[at : at + 1]) for at in own]

    def reached(self, path=(), chance=Fraction(1)):
        yield path, chance
        if self.node(path)[0] != "end":
            for way, share in self.chances(path).items():
                yield from self.reached((*path, way), chance * share)

    def cases(self, path):
        """The chance of each row of results, at the decisions that look like this one."""
        player, rows = self.node(path)[1], {}
        for other, chance in self.reached():
            if self.node(other)[:2] == ("choose", player) and self.knowledge(other, player) == self.knowledge(
                path, player
            ):
                row = tuple(self.payoff((*other, way), player) for way in (0, 1))
                rows[row] = rows.get(row, 0) + chance
        return {row: chance / sum(rows.values()) for row, chance in rows.items()}

    def averages(self, path):
        return [sum(chance * row[way] for row, chance in self.cases(path).items()) for way in (0, 1)]


def test_cases_and_lots_follow_bayes_rule():
    counts = dict.fromkeys(("tables", "lots", "sights"), 0)
    for seed in range(90):
        players, is_timed = 1 + (seed % 3 > 0), seed % 2 == 1
        tree = tree_of(seed, players=players, opposed=seed % 5 > 0)
        if seed % 4 == 0:  # chance deals the first player one of two signals
            rng = random.Random(seed)
            first = [("choose", 0, signal, (tree, random_tree(rng, 2, players, seed % 5 > 0))) for signal in "abb"]
            tree = "chance", (1, 2), (first[0], ("chance", (3, 1), tuple(first[1:])))
        solution = solve((event_by_event if is_timed else in_one_step)(tree=tree, players=players))
        oracle, reasons = TreeOracle(tree, solution, is_timed), reasons_of(solution, AMPLE)
        for situation in reasons.situations:
            path, rows = tuple(branch.option for branch in situation.path), {}
            for case in situation.cases:
                rows[tuple(case.worths)] = rows.get(tuple(case.worths), 0) + case.chance
            assert rows == oracle.cases(path) or (not rows and not situation.case_count), seed
            assert [each.worth for each in situation.options] == oracle.averages(path)
            assert {each.branch.option: each.share for each in situation.choice.played} == oracle.mix(path)
            assert {each.worth for each in situation.choice.played} == {max(oracle.averages(path))}
            if rival := situation.indifferent:
                assert rival.choice.stake.player != situation.choice.stake.player
                assert len(set(oracle.averages(tuple(branch.option for branch in rival.path)))) == 1
            counts["tables"] += len(rows) > 1
            counts["lots"] += rival is not None
        for sight in reasons.first_sights:
            path = tuple(branch.option for branch in sight.path)
            alike = [
                chance
                for other, chance in oracle.reached()
                if oracle.node(other)[:2] == ("choose", 0) and oracle.knowledge(other, 0) == oracle.knowledge(path, 0)
            ]
            assert (sight.chance, sight.worth) == (sum(alike), max(oracle.averages(path)))
            counts["sights"] += 1
        check_arithmetic(solution.why())
    assert min(counts.values()) >= 4, counts


@pytest.mark.parametrize("seed", range(10))
def test_each_player_of_a_table_of_payoffs_faces_the_others_mix(seed):
    rng = random.Random(seed)
    rows, columns = (tuple(tuple(rng.randint(-4, 4) for _ in range(3)) for _ in range(2)) for _ in range(2))
    solution = solve(table(rows=rows, columns=columns))
    mixes = solution.mix, solution.after(0).mix
    payoffs = [[list(each) for each in zip(*rows, strict=True)], [list(each) for each in columns]]
    tables = [each for each in solution.why()._blocks if isinstance(each, Table)]
    for situation, shown in zip(reasons_of(solution).situations, tables, strict=True):
        player = situation.choice.stake.player
        wanted = [(mixes[1 - player].get(move, 0), row) for move, row in enumerate(payoffs[player])]
        assert [(case.chance, case.worths) for case in situation.cases] == wanted
        assert [(Fraction(row[1]), [*map(int, row[2:])]) for row in shown.rows[:-1]] == wanted
        assert (situation.indifferent is not None) == (len(mixes[player]) > 1)
    assert len(tables) == 2


# With several players.


@pytest.mark.parametrize("seed", range(30))
def test_each_players_reasoning_comes_after_that_of_later_players(seed):
    spots = random_spots(seed, cycles=False, size=7)
    solution = solve(tabled(spots=spots))
    players = len(solution.payoffs)
    choices = reasons_of(solution, BRIEF._replace(choices=40)).choices
    picks = {}

    def payoffs(at, on_turn, way=None):
        """Each player's payoff. It fails at a later decision that has not been reasoned about yet."""
        seat, ways = spots[at]
        if way is None and seat is None:
            parts = [[each.chance * own for own in payoffs(at, on_turn, each)] for each in ways]
            return [sum(column) for column in zip(*parts, strict=True)]
        way = way or ways[picks[at, on_turn] if len(ways) > 1 else 0]
        later = [0] * players if way.to is None else payoffs(way.to, (on_turn + way.turn) % players)
        return [later[player] + way.reward[(player - on_turn) % players] for player in range(players)]

    for choice in choices:
        (at,), on_turn = choice.spot.position, choice.spot.player
        chooser = (on_turn + spots[at].seat) % players
        worths = [payoffs(at, on_turn, way)[chooser] for way in spots[at].ways]
        assert choice.stake.player == chooser and [each.worth for each in choice.options] == worths
        assert [each.is_best for each in choice.options] == [each == max(worths) for each in worths]
        picks[at, on_turn] = choice.played[0].branch.option
        assert worths[picks[at, on_turn]] == max(worths)
    if choices or players > 2:
        assert tuple(payoffs(0, 0)) == solution.payoffs
    check_arithmetic(solution.why())
