"""The truel, a duel of three."""

from zermelo import Board, Ending, Turn, game

PLAYERS: dict[object, str] = {0: "first player", 1: "second player", 2: "third player"}


def picture(shooter: int, alive: tuple[int, ...]) -> Board:
    """Who is still standing."""
    row = [PLAYERS[player] if player in alive else "out" for player in range(3)]
    out = " and ".join(f"the {PLAYERS[player]}" for player in range(3) if player not in alive)
    standing = f"a duel without {out}" if out else "a duel of three"
    return Board([row], {(0, player): player for player in range(3)}, name=standing)


def target_name(target: object) -> str:
    """A move in words."""
    return f"a shot at the {PLAYERS[target]}" if target in PLAYERS else "a shot in the air"


@game(players=3, show=picture, name_move=target_name)
def truel(
    t: Turn, shooter: int = 0, alive: tuple[int, ...] = (0, 1, 2), *, aims: tuple[float, ...] = (1 / 3, 2 / 3, 1)
) -> Ending:
    """Shoot in turn, weakest first, until one is left. Only the weakest may fire in the air.

    The first, second and third players hit with the chances {aims}.
    """
    rivals = [player for player in alive if player != shooter]
    target = t.choose([*rivals, "air"] if shooter == 0 else rivals, by=shooter)
    hit = target != "air" and t.flip(aims[shooter])
    if target != "air":
        t.say(f"A hit: the {PLAYERS[target]} is out." if hit else "A miss.")
    if hit:
        alive = tuple(player for player in alive if player != target)
    if len(alive) == 1:
        return t.win(seat=shooter)
    return t.again(alive[(alive.index(shooter) + 1) % len(alive)], alive)
