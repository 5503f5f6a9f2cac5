"""What `solve` was asked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

from zermelo.errors import SettingError
from zermelo.model.models import Models
from zermelo.rules.game import Game
from zermelo.rules.strategies import Strategy
from zermelo.solvers.quantities import OWN_PAYOFF, Objective
from zermelo.support.files import PathLike
from zermelo.support.progress import Report
from zermelo.support.tuning import Tuning


@dataclass(frozen=True, eq=False, repr=False)
class Request:
    """A game, and the arguments that it is to be solved with."""

    game: Game
    objective: Objective = OWN_PAYOFF
    strategies: Mapping[int, Strategy] | None = None
    exact: bool | None = None
    compile: bool | None = None
    max_positions: int | None = None
    progress: bool | Report | None = None
    tuning: Tuning = field(default_factory=Tuning)
    average: bool = False
    threads: int | None = None
    search: bool | None = None
    store: PathLike | None = None
    executor: Any = None
    onlookers: tuple[Strategy, ...] = ()  # the functions, other than strategies, that will be shown decisions
    in_store: Any = None  # once that store is open, what solves a large game in it
    horizon: float = math.inf  # in a game with no last position, the edges after which a search stops

    def __post_init__(self) -> None:
        object.__setattr__(self, "game", self.game._played_for(self.objective.name, self.objective.minimize))
        for name in ("exact", "compile", "search"):
            if (setting := getattr(self, name)) not in (True, False, None):
                raise SettingError(f"{name}= must be True, False or None, not {setting!r}.")
            object.__setattr__(self, name, None if setting is None else bool(setting))
        if self.threads is not None and not (isinstance(self.threads, Integral) and self.threads >= 1):
            raise SettingError(f"threads= must be a whole number, at least 1, not {self.threads!r}.")
        if self.executor is not None and self.store is None:
            raise SettingError("Workers share a game through a store. Give store= (--store), a folder that all reach.")
        if self.average not in (True, False):
            raise SettingError(f"average= must be True or False, not {self.average!r}. Name a tally with maximize=.")

    def models(self, keeps_position: bool = False) -> Models:
        """What makes models of the rules. Players are tracked where they are not all treated alike."""
        is_uneven = bool(self.strategies) or self.objective != OWN_PAYOFF or self.horizon < math.inf
        tracks_players = self.game.players > 1 and is_uneven
        return Models(self.game, self.strategies, tracks_players, keeps_position, self.onlookers, self.tuning)
