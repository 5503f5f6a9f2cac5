"""`zermelo simulate`."""

import math
import warnings
from contextlib import suppress
from typing import Annotated, Any

import typer
from typer import Option

import zermelo
from zermelo.algebra.number_text import decimal_text
from zermelo.cli.numbers import parse_count
from zermelo.cli.options import Json, Named, SolvingKept, shared_options
from zermelo.cli.output import say, say_json
from zermelo.cli.workers import Workers
from zermelo.display.text.json import number_json
from zermelo.display.text.layout import columns
from zermelo.errors import CutOffWarning, RulesError, TooLarge, Unsupported
from zermelo.rules.game import Game
from zermelo.rules.text import counted
from zermelo.rules.titles import title_of

# A game that could be played without a solve is solved for comparison only if it is this small.
_WORTH_COMPARING = 100_000


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("simulate")
    @shared_options
    def simulate(
        named: Named,
        solving: SolvingKept,
        workers: Workers,
        games: Annotated[str, Option("--games", "-n", metavar="N", help="How many games to play.")] = "10000",
        seed: Annotated[int | None, Option(metavar="N", help="The same seed gives the same games.")] = None,
        max_steps: Annotated[
            str | None, Option(metavar="N", help="Cut a game off after this many steps. By default 100,000.")
        ] = None,
        compare: Annotated[
            bool, Option("--compare/--no-compare", help="Set the solved values beside the estimates, if within reach.")
        ] = True,
        as_json: Json = False,
    ) -> None:
        """Play many games, and compare with the solved values."""
        game, options = named.game(), solving.keywords()
        count = parse_count(games, "--games")
        limit = None if max_steps is None else parse_count(max_steps, "--max-steps")
        with workers.executor() as executor, warnings.catch_warnings(action="ignore", category=CutOffWarning):
            simulation = zermelo.simulate(game, count, seed=seed, executor=executor, max_steps=limit, **options)
        estimates = simulation._summary()
        solved = _solved(game, simulation, options, list(estimates)) if compare else {}
        if as_json:
            say_json(_json(game, simulation, estimates, solved))
        else:
            say(_text(game, simulation, estimates, solved))


def _solved(game: Game, simulation: Any, options: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """The solution's answers, for as many of the names as are within reach."""
    solved = {}
    with suppress(TooLarge, Unsupported, *[RulesError] * game._is_simulation):
        limit: dict[str, Any] = {} if simulation._record.deciders else {"max_positions": _WORTH_COMPARING}
        solution = simulation._solution or zermelo.solve(game, **limit | options)
        for name in names:
            tally = name.removeprefix("mean ")
            solved[name] = getattr(solution, name) if tally == name else solution.expected(tally)
    return solved


def _text(game: Game, simulation: Any, estimates: dict[str, Any], solved: dict[str, Any]) -> str:
    rows = []
    for name, estimate in estimates.items():
        if name == "value" and not simulation._has_own_value:
            continue
        width = estimate.high - estimate.low
        places = max(0, 2 - math.floor(math.log10(width))) if 0 < width < math.inf else 3
        row = [name, f"{estimate.mean:.{places}f}", f"{estimate.low:.{places}f} to {estimate.high:.{places}f}"]
        if solved:
            is_outside = name in solved and width > 0 and solved[name] not in estimate
            row.append(decimal_text(solved[name]) + " *" * is_outside if name in solved else "")
        rows.append(row)
    lines = [f"{title_of(game)}: {counted(simulation.games, 'game')}, seed {simulation.seed}"]
    if rows:
        lines.append(columns(rows, ["", "estimate", "95% interval", "solved"][: len(rows[0])], indent=2))
    if any(row[-1].endswith("*") for row in rows):
        lines.append("* Outside the interval, as about one value in twenty will be.")
    if simulation.cut_off:
        lines.append(
            f"Cut off after {counted(simulation.max_steps, 'step')}: {counted(simulation.cut_off, 'game')}. "
            "The intervals allow for any result in those; means would be biased, so there are none."
        )
    return "\n".join(lines)


def _json(game: Game, simulation: Any, estimates: dict[str, Any], solved: dict[str, Any]) -> dict[str, Any]:
    document = {name: getattr(simulation, name) for name in ("games", "seed", "cut_off", "max_steps")}
    document = {"game": game.name, **document, "expected": {}}
    for name, estimate in estimates.items():
        ends = {end: number if math.isfinite(number) else None for end, number in vars(estimate).items()}
        tally = name.removeprefix("mean ")
        place = document if tally == name else document["expected"]
        place[tally] = ends | {"solved": number_json(solved[name]) if name in solved else None}
    return document
