"""Games on which solvers of this kind have gone wrong."""

from zermelo import game


def pick(t, first, second, order, by=0):
    return t.choose((first, second) if order > 0 else (second, first), by=by)


@game
def hub(t, arm=0, square=0, *, offer=False, order=1):
    if arm == 0:
        if offer and pick(t, "play", "take", order) == "take":
            return t.win() if t.flip(0.699999) else t.lose()
        return t.again(1 if t.flip(0.7) else 2, 0)
    if not t.flip():
        return t.again(0, 0)
    if square == 19:
        return t.win() if arm == 1 else t.lose()
    return t.again(arm, square + 1)


@game
def rarely_ends(t):
    t.score(1)
    return t.end() if t.flip(1e-9) else t.again()


@game
def wait_or_go(t, *, order=1):
    if pick(t, "wait", "go", order) == "wait":
        return t.again()
    return t.win() if t.flip(0.4) else t.lose()


@game(players=2)
def resign_or_wait(t, *, order=1):
    return t.lose() if pick(t, "resign", "wait", order) == "resign" else t.again()


@game(players=2)
def pass_back(t, holder=0, *, order=1):
    if pick(t, "pass", "stop", order, holder) == "pass":
        return t.again(1 - holder)
    return t.end(2 / 3 if holder else 1 / 3)


@game(minimize="steps")
def shortcut(t, place=0, *, order=1):
    if place < 0:
        return t.again(place)
    if place == 0 and pick(t, "shortcut", "road", order) == "shortcut":
        return t.end() if t.flip(0.99) else t.again(-1)
    return t.end() if place == 10 else t.again(place + 1)


@game(minimize="steps")
def stay_or_try(t, *, order=1):
    return t.end() if pick(t, "stay", "try", order) == "try" and t.flip(0.25) else t.again()


@game
def stop_or_score(t, *, order=1):
    if pick(t, "stop", "score", order) == "stop":
        return t.end()
    t.score(1)
    return t.again()
