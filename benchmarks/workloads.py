"""What Zermelo is timed on. Each function returns its answer, or a function that reads it off after the clock stops."""

from fractions import Fraction

import sympy

from zermelo import break_even, closed_form, game, octal, pattern, pirates, quotient, smallest, solve, symbol, trust
from zermelo.games import beer_pong, chess_match, grid_walk, notakto, pig, solitaire_pig, tennis_set, the_code


def chess_from_rules() -> object:
    return solve(chess_match(games=773), exact=True).win


def chess_repeated(games: int = 773) -> object:
    return solve(chess_match(games=1)).distribution("margin").repeated(games).above(0)


def solitaire() -> object:
    return solve(solitaire_pig(goal=300), exact=True).value


def walk_exact() -> object:
    return solve(grid_walk(size=41), exact=True).expected("steps")


def walk_bounded() -> object:
    return solve(grid_walk(size=501), exact=False).expected("steps")


def tennis() -> object:
    formula = solve(tennis_set(p=symbol("p"))).win
    return lambda: formula.subs(symbol("p"), sympy.Rational(11, 20))


def chess_thresholds() -> object:
    chances = Fraction(3, 4), Fraction(9, 10), Fraction(99, 100)
    return [smallest(chess_match, "games", lambda match, least=least: match.win >= least) for least in chances]


def code_break_evens() -> object:
    show = solve(the_code(p=symbol("p")))
    pairs = [((1, 1), (0, 1)), ((2, 2), (0, 2)), ((1, 2), (0, 2)), ((2, 2), (1, 2)), ((2, 3), (0, 3))]
    points = [break_even(*(show.at(found=found, guesses=guesses).win for found, guesses in pair)) for pair in pairs]
    return [round(float(point), 4) for (point,) in points]


def chess_5000() -> object:
    return round(float(chess_repeated(5_000)), 6)


def octal_period() -> object:
    found = pattern(octal("0.16"), "heap", of="grundy", upto=520_000)
    return found.period, found.preperiod, found.proved


def notakto_quotient() -> object:
    found = quotient(notakto)
    return found.order, found.proved


def round_robin() -> object:
    return len(trust.tournament(trust.CHARACTERS, rounds=200, noise=0.05))


def pirates_500() -> object:
    return pirates.divide(500).drowned


def pirates_5000() -> object:
    return pirates.divide(5_000).drowned


def pig_rule() -> object:
    """Whether it beats Neller and Presser's rule, going first against the best reply."""
    return solve(pig).rule().value > 0.5168


def pig_mistakes() -> object:
    solution = solve(pig)
    found = solution.mistakes(lambda decision: "hold" if decision.position.pot >= 20 else "roll")
    return round(solution.value - sum(found["loss"]), 4)


def beer_pong_formula() -> object:
    return closed_form(beer_pong, "cups", of="throws").expression


def pig_verified() -> object:
    return solve(pig(goal=30)).verify()._positions


def last_turn() -> object:
    @game(players=2)
    def rules(t, mine=0, theirs=0, pot=0, starter=True):
        """A 6 wipes out the pot. The second player always gets a last turn, so the first may go well past 50."""
        if pot and t.choose(("roll", "stop")) == "stop":
            mine += pot
        elif (die := t.roll(6)) != 6:
            return t.again(mine, theirs, pot + die, starter)
        if not starter and max(mine, theirs) >= 50:
            return t.win() if mine > theirs else t.lose()
        return t.pass_turn(theirs, mine, 0, not starter)

    return round(solve(rules).win, 9)
