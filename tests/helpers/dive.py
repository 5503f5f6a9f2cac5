"""A push-your-luck game with options that best play never takes. It is written as users write it, and stays so."""
# ruff: noqa: RUF005

from zermelo import game


@game(players=lambda n: n, start=lambda n, bonus: {"scores": tuple([0] + [bonus] * (n - 1))})
def dive(t, scores=(0, 0), *, n=2, goal=8, bonus=0):
    t.count("turns")
    haul = 0
    while True:
        move = t.choose(["shallow", "deep", "reckless"] + (["surface"] if haul else []))
        if move == "surface":
            break
        t.count(move)
        die = t.roll(6)
        if die <= {"shallow": 1, "deep": 2, "reckless": 4}[move]:
            haul = 0
            break
        haul += {"shallow": 1, "deep": 2, "reckless": 3}[move]
        if scores[0] + haul >= goal:
            return t.win()
    return t.pass_turn(scores[1:] + (scores[0] + haul,))
