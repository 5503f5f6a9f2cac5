"""The ways in: the plain model of a game, and the two transforms of it, which compile it and cut it at points."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from zermelo.model.model import Model
from zermelo.model.obstacles import CannotCompile, CannotMerge
from zermelo.model.points.base import GameWithPoints
from zermelo.model.python.model import PythonModel
from zermelo.rules.game import Game
from zermelo.rules.strategies import FixedStrategies, Strategy, at_random
from zermelo.support.tuning import DEFAULT_TUNING, Tuning

if TYPE_CHECKING:
    from zermelo.model.compiled.model import CompiledModel
    from zermelo.model.points.cutting.splitting import Split
    from zermelo.model.points.game import PointGame
    from zermelo.model.points.model import PointModel
    from zermelo.model.points.parts import Part


def model_of(
    game: Game,
    strategies: Mapping[int, Strategy] | None = None,
    *,
    tracks_players: bool = False,
    may_mix: bool = False,
    remembers: bool = False,
) -> PythonModel:
    """The model that runs a game's rules as they were written.

    may_mix: take moves made at once, which otherwise stop a search as a new feature.
    remembers: under hidden fields, show fixed strategies what they saw in earlier steps.
    """
    return PythonModel(game, strategies, tracks_players, may_mix, remembers)


def compile_model(model: Model, tuning: Tuning = DEFAULT_TUNING, objects: Sequence[Any] = ()) -> CompiledModel:
    """The same model in machine code. Raises `CannotCompile`.

    Models that are given the same `objects` pack their positions alike, in any process.
    """
    if (game := getattr(model.game, "real", model.game))._decks.lie_face_down:
        raise CannotCompile(f"{game.source}: shuffled cards are not among what compiles.")
    from zermelo.model.compiled.model import CompiledModel

    if isinstance(model.game, GameWithPoints):
        from zermelo.model.points.compiled import CompiledPoints

        return CompiledPoints(model, tuning, objects)
    return CompiledModel(model, tuning, objects)


class Models:
    """Makes models of one game with its fixed strategies: of its whole steps, or of the ways from point to point.

    All share one cutting of the rules, so that a point means the same to each. With `keeps_position`, no two steps
    share a point, as is always so where a strategy may look at the position. `onlookers` are any other functions that
    will be shown decisions, such as the features of a rule.
    """

    def __init__(
        self,
        game: Game,
        strategies: Mapping[int, Strategy] | None,
        tracks_players: bool,
        keeps_position: bool = False,
        onlookers: Sequence[Strategy] = (),
        tuning: Tuning = DEFAULT_TUNING,
    ) -> None:
        self.game, self.strategies, self.tracks_players = game, strategies, tracks_players
        self._keeps_position, self._onlookers, self._tuning = keeps_position, onlookers, tuning
        self.obstacle = ""  # why the ways through a step are not merged, once that has been tried

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker cuts the rules for itself."""
        cutting = self._keeps_position, self._onlookers, self._tuning
        return Models, (self.game, self.strategies, self.tracks_players, *cutting)

    @cached_property
    def point_game(self) -> PointGame | None:
        """The rules cut at their points, if they can be."""
        from zermelo.model.points.game import PointGame

        fixed = [
            each for each in FixedStrategies(self.game, self.strategies).by_player.values() if each is not at_random
        ]
        try:
            return PointGame(self.game, bool(fixed) or self._keeps_position, onlookers=[*fixed, *self._onlookers])
        except CannotMerge as obstacle:
            self.obstacle = str(obstacle)
            return None

    @cached_property
    def parts(self) -> dict[int, Part]:
        """The parts of a step that are the same at every position, by the numbers of the cuts at which they begin."""
        from zermelo.model.points.parts import shared_part

        model, most = self.points(), self._tuning.shared_part_edges
        entries = () if self.tracks_players else model.game.shared
        return {entry: part for entry in entries if (part := shared_part(model, entry, most))}

    def splits(self, tuning: Tuning) -> dict[int, Split]:
        """How to split the code after each shared part where that can be done, by the cut at which the part begins."""
        assert self.point_game is not None
        return self.point_game.splits({entry: part.exits for entry, part in self.parts.items()}, tuning.most_rests)

    def live_names(self, line: int) -> set[str] | None:
        """The variables that the rules can still read after the choices on a line, where that is known."""
        return self.point_game.names_at(line) if self.point_game else None

    def whole(self) -> PythonModel:
        """A new model of whole steps."""
        model = model_of(self.game, self.strategies, tracks_players=self.tracks_players)
        model.fixed.live = self.live_names
        return model

    def points(self, skips_parts: bool = False) -> PointModel:
        """A new model of the ways from point to point. If it `skips_parts`, one event stands for each shared part."""
        from zermelo.model.points.model import PointModel

        assert self.point_game is not None
        return PointModel(self.point_game, self.strategies, self.tracks_players, self.parts if skips_parts else {})

    def searched(self, merges: bool) -> PythonModel:
        """A new model of the kind that a search goes through."""
        return self.points(skips_parts=True) if merges else self.whole()
