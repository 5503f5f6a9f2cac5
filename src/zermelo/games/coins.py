"""Taking coins from a pile (CEMC Math Circles, "Game Theory", 2021)."""

from zermelo import Board, subtraction


def picture(pile: int, *, take: tuple[int, ...]) -> Board:
    """The coins in rows of ten. A click takes a coin and all that come after it."""
    rows = ["o" * min(10, pile - first) for first in range(0, pile, 10)] if pile <= 50 else []
    moves = {divmod(pile - amount, 10): pile - amount for amount in take if rows and amount <= pile}
    return Board(rows, moves, caption=f"{pile} coin{'s' * (pile != 1)}")


coins = subtraction((1, 2, 3), field="pile", name="coins", show=picture)(pile=25)
coins.__doc__ = "Take turns to take {take:or} coins. A player who cannot do that loses."
