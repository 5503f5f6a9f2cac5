"""`zermelo solve`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

import zermelo
from zermelo.algebra.number_text import is_formula
from zermelo.algebra.numbers import holds_symbol
from zermelo.cli.numbers import parse_number
from zermelo.cli.options import Json, Named, SolvingOne, shared_options
from zermelo.cli.output import say, say_json
from zermelo.cli.pictures import Title, picture_path, save_picture
from zermelo.cli.values import split_items
from zermelo.display.text.json import number_json
from zermelo.errors import SettingError
from zermelo.rules.game import Game
from zermelo.rules.text import value_text
from zermelo.rules.titles import title_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(eq=False, repr=False)
class Asked:
    """The chances of events and the distribution that are asked for, if any are."""

    chance: Annotated[
        list[str] | None,
        Option("--chance", metavar="EVENT", help='Also give the chance of an event, such as "win and steps <= 3".'),
    ] = None
    names: Annotated[
        str | None,
        Option("--distribution", metavar="NAME", help="Also show the spread of a tally or payoff; of two, as A,B."),
    ] = None
    given: Annotated[
        str | None,
        Option("--given", metavar="EVENT", help="Limit the chances and the distribution to the plays of an event."),
    ] = None
    upto: Annotated[str | None, Option("--upto", metavar="N", help="Stop the distribution at this total.")] = None

    def __post_init__(self) -> None:
        if self.names is None and (self.upto is not None or (self.given is not None and not self.chance)):
            raise SettingError(
                "--given and --upto shape a distribution, so name one: --distribution steps. "
                "--given also goes with --chance EVENT."
            )

    def chances(self, solution: "zermelo.Solution") -> dict[str, Any]:
        """The chance of each event."""
        return {event: solution.chance(event, given=self.given) for event in self.chance or ()}

    def distribution(self, solution: "zermelo.Solution") -> Any:
        """The distribution, or None."""
        if self.names is None:
            return None
        names = tuple(split_items(self.names))
        upto = None if self.upto is None else parse_number(self.upto, "--upto")
        return solution.distribution(names[0] if len(names) == 1 else names, given=self.given, upto=upto)


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("solve")
    @shared_options
    def solve(
        named: Named,
        solving: SolvingOne,
        asked: Asked,
        after: Annotated[
            list[str] | None, Option(metavar="EVENTS", help="Answer after these outcomes and moves: 6,roll,4.")
        ] = None,
        verify: Annotated[bool, Option("--verify", help="Check the answer against the rules, by other code.")] = False,
        plot: Annotated[
            str | None,
            Option(metavar="FILE", help="Draw the distribution, the formula or a two-field map as .png or .svg."),
        ] = None,
        title: Title = None,
        as_json: Json = False,
    ) -> None:
        """Find the chances, the averages and the best move."""
        # Before the user's file runs, so that a neighbour of it cannot stand in for a library that the solvers need.
        from zermelo.display.content.summary import summarise

        game = named.game()
        if path := picture_path(plot, title):
            _check_plot(game, asked)
        solution = solving.solve(game)
        events: tuple[Any, ...] = ()
        labels: tuple[str, ...] = ()
        checked = solution.verify() if verify else None
        if after:
            from zermelo.cli.typed_moves import follow

            solution, events, labels = follow(solution, after)
        chances, distribution = asked.chances(solution), asked.distribution(solution)
        if path:
            save_picture(_figure(solution, game, distribution), path, title)
        if as_json:
            from zermelo.display.text.summary_json import summary_json

            more: dict[str, Any] = {} if distribution is None else {"distribution": _distribution_json(distribution)}
            more |= {"chances": _chances_json(chances, asked.given)} if chances else {}
            more |= {"sampled": checked._positions} if checked and checked._sampled else {}
            say_json(summary_json(solution) | {"after": events, "verified": verify} | more)
            return
        from zermelo.display.text.summary import summary_text
        from zermelo.solution.queries import facts_of

        summary = summarise(solution, in_haste=True)
        if as_read := getattr(game, "as_read", ""):
            say(as_read + "\n")
        extras = [_chances_text(chances, asked.given)] if chances else []
        extras += [] if distribution is None else [_distribution_text(distribution)]
        say(summary_text(summary, labels, "\n\n".join(extras)))
        if checked:
            is_partial = checked._sampled or facts_of(solution).is_endless
            say(checked._sentence if is_partial else "Verified against the rules by an independent check.")
            if checked._caveat:
                say(checked._caveat)


def _check_plot(game: Game, asked: Asked) -> None:
    if asked.names is None and not holds_symbol(game.settings) and len(game.fields) != 2:
        raise SettingError(
            "--plot draws a distribution (--distribution NAME), a formula (p=?) or a game with two fields. "
            "To draw two of several fields, use `zermelo map`."
        )


def _figure(solution: "zermelo.Solution", game: Game, distribution: Any) -> "Figure":
    from zermelo import plots
    from zermelo.display.content.measures import has_no_stake, main_tally, value_title

    title = title_of(game)
    if distribution is not None:
        figure = plots.distribution(distribution, name=distribution._label, title=title)
    elif holds_symbol(game.settings):
        name = main_tally(solution) if has_no_stake(solution) else None
        formula = solution.expected(name) if name else solution.value
        figure = plots.formulas(formula, ylabel=f"average {name}" if name else value_title(solution), title=title)
    else:
        figure = plots.positions(solution, title=title)
    return figure


def _chances_text(chances: dict[str, Any], given: str | None) -> str:
    from zermelo.display.text.summary import answers_text

    heading = "The chance of:" if given is None else f"Given {given}, the chance of:"
    return f"{heading}\n{answers_text(chances.items())}"


def _chances_json(chances: dict[str, Any], given: str | None) -> list[dict[str, Any]]:
    return [{"event": event, "given": given, "chance": number_json(chance)} for event, chance in chances.items()]


def _distribution_text(distribution: Any) -> str:
    from zermelo.display.text.drawings import draw_distribution
    from zermelo.display.text.summary import answers_text

    if any(map(is_formula, distribution.values())):
        chances = [(value_text(total), chance) for total, chance in distribution.items()]
        rest = [("more", distribution.rest)] if distribution.rest != 0 else []
        return f"The chance of each total of {distribution._label}:\n{answers_text(chances + rest)}"
    return draw_distribution(distribution, distribution._label)


def _distribution_json(distribution: Any) -> dict[str, Any]:
    return {
        "of": distribution._names,
        "chances": [{"total": total, "chance": number_json(chance)} for total, chance in distribution.items()],
        "rest": number_json(distribution.rest),
    }
