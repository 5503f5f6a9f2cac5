"""The truel, a duel of three."""

from zermelo import Board, Ending, Turn, game


def picture(shooter: int, alive: tuple[int, ...]) -> Board:
    """Who is still standing."""
    row = [f"player {player}" if player in alive else "out" for player in range(3)]
    return Board([row], {(0, player): player for player in range(3)})


@game(players=3, show=picture)
def truel(
    t: Turn, shooter: int = 0, alive: tuple[int, ...] = (0, 1, 2), *, aims: tuple[float, ...] = (1 / 3, 2 / 3, 1)
) -> Ending:
    """Shoot in turn, weakest first, until one is left. Only the weakest may fire in the air.

    The aims are the chances that players 0, 1 and 2 hit.
    """
    rivals = [player for player in alive if player != shooter]
    target = t.choose([*rivals, "air"] if shooter == 0 else rivals, by=shooter)
    hit = target != "air" and t.flip(aims[shooter])
    t.say(
        f"Player {shooter} "
        + ("fires in the air." if target == "air" else f"{'hits' if hit else 'misses'} player {target}.")
    )
    if hit:
        alive = tuple(player for player in alive if player != target)
    if len(alive) == 1:
        return t.win(seat=shooter)
    return t.again(alive[(alive.index(shooter) + 1) % len(alive)], alive)
