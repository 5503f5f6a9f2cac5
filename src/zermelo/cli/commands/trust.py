"""`zermelo trust match|tournament|evolve`."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from zermelo.algebra.number_text import decimal_text, fraction_text, is_formula
from zermelo.cli.loading import load_module, split_spec
from zermelo.cli.numbers import parse_number
from zermelo.cli.options import Json, shared_options
from zermelo.cli.output import say, say_json
from zermelo.cli.pictures import Title, picture_path, save_picture
from zermelo.cli.values import parse_value
from zermelo.display.text.json import number_json
from zermelo.display.text.layout import columns
from zermelo.errors import SettingError, unknown
from zermelo.rules.text import settings_text

_WHO = "copycat, cheater, cooperator, grudger, detective, copykitten, simpleton, coin-flipper or FILE.py[:NAME]"


@dataclasses.dataclass(frozen=True)
class Terms:
    """The terms of each match."""

    rounds: Annotated[str, Option("--rounds", metavar="N", help="The rounds of a match.")] = "10"
    noise: Annotated[str, Option("--noise", metavar="P", help="The chance that a move is flipped; ? for a symbol.")] = (
        "0"
    )
    reward: Annotated[str, Option("--reward", metavar="X", help="What each gets if both cooperate.")] = "2"
    temptation: Annotated[str, Option("--temptation", metavar="X", help="What a lone cheater gets.")] = "3"
    sucker: Annotated[str, Option("--sucker", metavar="X", help="What a lone cooperator gets.")] = "-1"
    punishment: Annotated[str, Option("--punishment", metavar="X", help="What each gets if both cheat.")] = "0"

    def read(self) -> dict[str, Any]:
        """The values that were typed."""
        return {
            name: parse_value(text, name, 0) if "?" in text else parse_number(text, f"--{name}")
            for name, text in dataclasses.asdict(self).items()
        }


def register(app: typer.Typer) -> None:
    """Add the commands."""
    group = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
    app.add_typer(group, name="trust", help="Play out the Evolution of Trust, with exact scores.")
    for command in (match, tournament, evolve):
        group.command()(shared_options(command))


def match(
    a: Annotated[str, Argument(metavar="CHARACTER", help=f"{_WHO}.")],
    b: Annotated[str, Argument(metavar="OPPONENT", help="Another, or the same.")],
    terms: Terms,
    as_json: Json = False,
) -> None:
    """The expected scores of two characters."""
    from zermelo import trust

    pair, settings = [_only_character(a), _only_character(b)], terms.read()
    names, scores = [each.name for each in pair], trust.match(*pair, **settings)
    if as_json:
        say_json({"settings": settings, "characters": names, "scores": list(map(number_json, scores))})
    else:
        say(settings_text(settings), _score_table(zip(names, scores, strict=True)))


def tournament(
    terms: Terms,
    words: Annotated[
        list[str] | None, Argument(metavar="CHARACTER[=COUNT]", help=f"{_WHO}; all for the eight, as by default.")
    ] = None,
    as_json: Json = False,
) -> None:
    """The expected totals when all play all."""
    from zermelo import trust

    settings = terms.read()
    scores = trust.tournament(_population(words or ["all"]), **settings)
    if as_json:
        say_json({"settings": settings, "scores": {name: number_json(each) for name, each in scores.items()}})
    else:
        say(settings_text(settings), _score_table(scores.items()))


def evolve(
    words: Annotated[list[str], Argument(metavar="CHARACTER=COUNT", help=f"{_WHO}; all for each of the eight.")],
    terms: Terms,
    generations: Annotated[int, Option(metavar="N", help="Stop after this many generations.")] = 100,
    replace: Annotated[int, Option(metavar="N", help="How many of the lowest give way to the highest.")] = 5,
    seed: Annotated[int, Option(metavar="N", help="The seed for drawing lots between tied players.")] = 0,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw the population, as .png or .svg.")] = None,
    title: Title = None,
    as_json: Json = False,
) -> None:
    """Let the best scorers replace the worst."""
    from zermelo import trust

    path, settings = picture_path(plot, title), terms.read() | {"replace": replace, "seed": seed}
    history = trust.evolve(_population(words), generations=generations, **settings)
    if path:
        from zermelo import plots

        save_picture(plots.populations(history.table(), title=str(history)), path, title)
    if as_json:
        scores = [{name: number_json(score) for name, score in each.items()} for each in history.scores]
        answers = {"winner": history.winner, "populations": history.populations, "scores": scores}
        say_json({"settings": settings} | answers)
        return
    rows = [
        [str(number), *(f"{count} ({decimal_text(own[name], 6)})" if count else "0" for name, count in counts.items())]
        for number, (counts, own) in enumerate(zip(history.populations, history.scores, strict=True))
    ]
    table = columns(rows, ["generation", *history.populations[0]])
    say(settings_text(settings), table, "Each cell is a head count and one player's score.", f"{history}.")


def _score_table(scores: Iterable[tuple[str, Any]]) -> str:
    """Each name with its score as a decimal, and then exactly where that says more."""
    from zermelo.display.text.answers import answer_text

    rows = []
    for name, score in scores:
        near, exact = (answer_text(score), "") if is_formula(score) else (decimal_text(score), fraction_text(score))
        rows.append((name, near, "" if exact == near else exact))
    return columns(rows, ("character", "average score", "exactly" * any(exact for *_, exact in rows)))


def _population(words: list[str]) -> dict[Any, Any]:
    """Characters with their counts. Commas may part them too."""
    counts: dict[Any, Any] = {}
    for word in words:
        for item in [word] if ".py" in word else filter(str.strip, word.split(",")):
            spec, _, count = item.rpartition("=") if "=" in item else (item, "", "1")
            for each in _characters(spec.strip()):
                counts[each] = counts.get(each, 0) + parse_number(count, spec)
    return counts


def _only_character(spec: str) -> Any:
    found = _characters(spec)
    if len(found) > 1:
        raise SettingError(f"{spec} holds several characters: {', '.join(map(str, found))}. Name one, as FILE.py:NAME.")
    return found[0]


def _characters(spec: str) -> list[Any]:
    """One of the eight, all of them, the one that `file.py:name` names, or all that a file makes."""
    from zermelo.trust import CHARACTERS, Character
    from zermelo.trust.cast import as_character

    path, name = split_spec(spec)
    if not path.suffix and len(path.parts) <= 1:
        return list(CHARACTERS) if spec.lower() == "all" else [as_character(spec)]
    members = vars(load_module(path))
    made = {key: each for key, each in members.items() if isinstance(each, Character)}
    if name is not None:
        if name not in members:
            raise unknown(f"character in {path} called", name, made)
        if name in made:
            return [made[name]]
    elif own := [each for each in made.values() if each not in CHARACTERS]:
        return list(dict.fromkeys(own))
    raise SettingError(f"{spec} is no character. Put @character, from zermelo.trust, above its function.")
