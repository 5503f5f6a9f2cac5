"""Games that Zermelo makes from a solution, to answer a question about that solution."""

from typing import Any

from zermelo.rules.game import Game


class DerivedGame(Game):
    """A game whose rules are Zermelo's own and run no code of a user's, so there is nothing in them to read.

    Rules that have not been read are neither merged nor compiled.
    """

    def _functions(self) -> list[Any]:
        return []
