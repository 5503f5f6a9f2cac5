"""The arguments and options that several commands share."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

from typer import Argument, Option

import zermelo
from zermelo.cli.loading import load_function, load_game
from zermelo.cli.numbers import parse_count
from zermelo.cli.output import say
from zermelo.cli.settings import parse_settings, parse_swept_settings
from zermelo.cli.values import parse_values
from zermelo.errors import SettingError
from zermelo.rules.game import Game
from zermelo.rules.impartial import Impartial
from zermelo.rules.strategies import Strategy, at_random

Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
GameName = Annotated[
    str,
    Argument(
        metavar="GAME",
        help="A name from `zermelo list`, FILE.py[:FUNCTION], a .csv, .efg, .nfg or .drn file, or octal:0.77.",
    ),
]


@dataclasses.dataclass(eq=False, repr=False)
class Named:
    """A game as the command line names it."""

    spec: GameName
    words: Annotated[
        list[str] | None,
        Argument(metavar="NAME=VALUE", help="Settings, such as goal=50, p=70%, p=7/10 or take=2,3,5."),
    ] = None
    misere: Annotated[bool, Option("--misere", help="In an impartial game, whoever cannot move wins.")] = False
    copies: Annotated[
        str | None, Option("--copies", metavar="N", help="Play the sum of N copies of an impartial game.")
    ] = None

    def game(self) -> Game:
        """The game, with its settings."""
        base = load_game(self.spec)
        settings = parse_settings(base, self.words or (), is_copied=max(self._counts) > 1)
        of_parts = {name: settings.pop(name) for name in list(settings) if name not in base._defaults}
        game = self.varied(base(**settings))
        return game(**of_parts) if of_parts else game

    def swept(self) -> tuple[Game, dict[str, list[Any]]]:
        """The game with the settings that were given one value, and the values to try for the others."""
        base = load_game(self.spec)
        fixed, swept = parse_swept_settings(base, self.words or ())
        if len(self._counts) == 1:
            return self.varied(base(**fixed)), swept
        if "copies" in base._defaults:
            raise SettingError(f"{base.name} has a setting called copies, so --copies takes one number.")
        return dataclasses.replace(self, copies="1").varied(base(**fixed)), swept | {"copies": self._counts}

    def counting(self, example: str) -> tuple[str, Game]:
        """The one setting that is named as a bare word, and the game with the others."""
        words = self.words or []
        bare, others = [word for word in words if "=" not in word], [word for word in words if "=" in word]
        if len(bare) != 1:
            raise SettingError(f"Name one setting to search, with no value: {example}.")
        name = bare[0].replace("-", "_")
        if any(word.partition("=")[0].strip() == name for word in others):
            raise SettingError(f"{name} is being searched, so it takes no value. Say where to begin with --start.")
        return name, dataclasses.replace(self, words=others).game()

    def varied(self, game: Any) -> Game:
        """A game after --misere and --copies."""
        if (self.misere or self.copies is not None) and not isinstance(game, Impartial):
            flag = "--misere" if self.misere else "--copies"
            raise SettingError(f"{flag} is for impartial games, and {game.name} is not declared with @impartial.")
        copies, *more = self._counts
        if more:
            raise SettingError(f"--copies takes one number, not {self.copies}. To try each, use `zermelo sweep`.")
        game = game.misere() if self.misere else game
        return game if copies == 1 else copies * game

    @property
    def _counts(self) -> list[int]:
        """The numbers of copies."""
        if self.copies is None:
            return [1]
        counts = parse_values(self.copies, "--copies", 1) or [parse_count(self.copies, "--copies")]
        if not all(isinstance(count, int) and count >= 1 for count in counts):
            raise SettingError(f"--copies must be 1 or more, not {self.copies}.")
        return counts


@dataclasses.dataclass(eq=False, repr=False)
class Solving:
    """How to solve."""

    exact: Annotated[
        bool | None,
        Option(
            "--exact/--bounded", help="Insist on fractions, or take floats with a proven bound.", show_default=False
        ),
    ] = None
    maximize: Annotated[
        str | None, Option("--maximize", metavar="NAME", help="Play for the most payoff, win, lose or of a tally.")
    ] = None
    minimize: Annotated[str | None, Option("--minimize", metavar="NAME", help="Play for the least of it.")] = None
    average: Annotated[
        bool, Option("--average", help="In a game that never ends, play for the best long-run mean a step.")
    ] = False
    strategy: Annotated[
        list[str] | None,
        Option("--strategy", metavar="PLAYER=RULE", help="Fix a player's play: 0=FILE.py:FUNCTION or 1=random."),
    ] = None
    max_positions: Annotated[
        str | None, Option("--max-positions", metavar="N", help="Refuse a game with more positions than this.")
    ] = None
    compile: Annotated[
        bool | None,
        Option("--compile/--no-compile", help="Insist on compiling the rules, or forbid it.", show_default=False),
    ] = None
    search: Annotated[
        bool | None,
        Option("--search/--no-search", help="Insist on a search for a proof, or on listing.", show_default=False),
    ] = None
    threads: Annotated[
        int | None, Option("--threads", metavar="N", help="Share a large game among N threads, not one for each core.")
    ] = None
    explain: Annotated[bool, Option("--explain", help="Say where the time and memory went, and what to try.")] = False

    def strategies(self) -> dict[int, Strategy] | None:
        """The fixed strategies, by player."""
        strategies: dict[int, Strategy] = {}
        for text in self.strategy or ():
            player, _, rule = (part.strip() for part in text.partition("="))
            if not player.isdecimal() or not rule:
                raise SettingError(
                    f"Write --strategy as 0=FILE.py:FUNCTION or 1=random, with players counted from 0, not {text!r}."
                )
            if int(player) in strategies:
                raise SettingError(f"Player {player} is given two strategies.")
            strategies[int(player)] = at_random if rule.lower() == "random" else load_function(rule)
        return strategies or None

    def keywords(self) -> dict[str, Any]:
        """The keyword arguments for `solve` that were given."""
        most = None if self.max_positions is None else parse_count(self.max_positions, "--max-positions")
        given = {"exact": self.exact, "maximize": self.maximize, "minimize": self.minimize, "compile": self.compile}
        given_too = {"strategies": self.strategies(), "max_positions": most, "average": self.average or None}
        given_too |= {"threads": self.threads, "search": self.search}
        return {name: value for name, value in (given | given_too).items() if value is not None}

    def solve(self, game: Game) -> "zermelo.Solution":
        """The solution of a game."""
        return zermelo.solve(game, **self.keywords())


@dataclasses.dataclass(eq=False, repr=False)
class SolvingKept(Solving):
    """How to solve one game, and the store in which its solution may be kept."""

    store: Annotated[
        str | None, Option("--store", metavar="PATH", help="Keep the solution in this folder, or open it from there.")
    ] = None

    def keywords(self) -> dict[str, Any]:
        return super().keywords() | ({} if self.store is None else {"store": self.store})


@dataclasses.dataclass(eq=False, repr=False)
class SolvingOne(SolvingKept):
    """How to solve one game, with the workers that may share the solve."""

    scheduler: Annotated[
        str | None,
        Option("--scheduler", metavar="ADDRESS", help="Share a large game among a Dask cluster, through --store."),
    ] = None

    def solve(self, game: Game) -> "zermelo.Solution":
        if self.scheduler is None:
            return super().solve(game)
        if self.store is None:
            raise SettingError("Workers share a game through a store. Add --store, with a folder that all reach.")
        from zermelo.cli.workers import Workers

        with Workers(scheduler=self.scheduler).executor() as executor:
            return zermelo.solve(game, **self.keywords(), executor=executor)


def shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take `Named` or `Solving` as one parameter, while Typer sees their fields."""
    groups: dict[str, Any] = {}
    flat: list[inspect.Parameter] = []
    for parameter in inspect.signature(command, eval_str=True).parameters.values():
        if dataclasses.is_dataclass(parameter.annotation):
            groups[parameter.name] = parameter.annotation
            flat += inspect.signature(groups[parameter.name]).parameters.values()
        else:
            flat.append(parameter)

    @functools.wraps(command)
    def regrouped(**given: Any) -> None:
        made = {
            name: group(**{field.name: given.pop(field.name) for field in dataclasses.fields(group)})
            for name, group in groups.items()
        }
        if not any(isinstance(each, Solving) and each.explain for each in made.values()):
            command(**given, **made)
            return
        from zermelo.solution.queries import explaining

        with explaining() as explanation:
            command(**given, **made)
        (print if given.get("as_json") else say)(f"\n{explanation()}")  # `print` goes to standard error

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in flat]
    regrouped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    regrouped.__annotations__ = {each.name: each.annotation for each in flat}
    return regrouped
