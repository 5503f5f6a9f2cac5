"""Moves made at once: what each chooser is shown, and the sign that a game needs the solver for secrets."""

from dataclasses import dataclass

from zermelo.errors import Unsupported


@dataclass(frozen=True)
class AllBefore:
    """In place of `seeing`: all of the step but its last `unseen` events, which are the earlier seats' moves."""

    unseen: int


class NeedsMixing(Unsupported):
    """Raised on the way to a graph of plain decisions. `solve` then starts again with the solver for secrets."""

    def __init__(
        self, message: str = "From here on players may have to mix. Solve the game with this position as its start."
    ) -> None:
        super().__init__(message)
