"""The base of games whose positions include points: the places inside a step at which ways merge."""

from inspect import Parameter
from typing import Any

from zermelo.rules.game import Game, Rules


class GameWithPoints(Game):
    """The `real` game with one more field, which is None between real steps and holds the point inside a step."""

    def __init__(self, real: Game, rules: Rules) -> None:
        self.real = real
        super().__init__(rules, players=real.players, maximize=real.maximize, minimize=real.minimize)
        self.name, self.__doc__, self._player_names = real.name, real.__doc__, real._player_names
        self.hidden, self._changed = real.hidden, real._changed

    def _arguments(self) -> list[Parameter]:
        real = self.real
        fields = dict(zip(real.fields, real.start, strict=True)) | {"point" + "_" * ("point" in real.settings): None}
        return [
            *(Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=value) for name, value in fields.items()),
            *(Parameter(name, Parameter.KEYWORD_ONLY, default=value) for name, value in real.parameters.items()),
        ]

    @property
    def source(self) -> str:
        return self.real.source

    @property
    def settings(self) -> dict[str, Any]:
        return self.real.settings

    def _functions(self) -> list[Any]:
        return self.real._functions()
