"""One page that needs no server and no network: the rules, the answer, pictures, and the game to play."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from zermelo.algebra.number_text import decimal_text, short_text
from zermelo.algebra.numbers import holds_symbol
from zermelo.display.charts.figures import embedded
from zermelo.display.charts.gallery import pictures_of
from zermelo.display.content.lessons import Lesson, lesson_of
from zermelo.display.content.rules import MISERE, rule_paragraphs, settings_sentence, without_overturned
from zermelo.display.content.sections import sections_of
from zermelo.display.content.summary import summarise
from zermelo.display.content.why.blocks import Heading, Table
from zermelo.display.content.why.pirates import HOW_TO_PROPOSE, reasoning_of_division, rules_of, verdict_of
from zermelo.display.content.why.reasoning import reasoning_of
from zermelo.display.content.words import name_text
from zermelo.display.html.play_data import MOST_EDGES, play_data
from zermelo.display.html.records import MOST_BYTES, too_large
from zermelo.display.html.why import reasoning_fragment
from zermelo.display.text import pirates
from zermelo.display.text.answers import answer_rows, answer_text, move_rows, notes
from zermelo.display.text.excerpt import source_of
from zermelo.display.text.verdict import verdict
from zermelo.errors import SettingError, TooLarge, ZermeloError
from zermelo.pirates import Division
from zermelo.rules.game import brief
from zermelo.rules.secrets import public_picture
from zermelo.solution.queries import facts_of, on_whole_graph
from zermelo.solution.solution import Solution
from zermelo.studies.reasons.gathering import BRIEF
from zermelo.support.files import PathLike, output_path, writing
from zermelo.support.progress import reporting

PAGES = (".html", ".htm")

_NO_LESSON = "No short rule, and no early decision that matters, was found. In zermelo play, hint values each move."
_SMALL_WORDS = ("a", "and", "in", "of", "or", "the", "to")


def report(solution: Solution | Division, path: PathLike) -> str:
    """Write a web page with the rules, the game to play and the answer. Returns why it cannot be played, or ""."""
    path = output_path(path, PAGES)
    if not isinstance(solution, Solution | Division):
        raise SettingError(f"report takes a solution, as in report(solve(game), path), not {brief(solution)}.")
    if isinstance(solution, Division):
        page, left_out = pirates_page(solution), ""
    else:
        page, left_out = report_page(solution, source_of(facts_of(solution).game))
    with writing(path) as file:
        file.write(page)
    return left_out


def report_page(solution: Solution, source: str) -> tuple[str, str]:
    """The page, and the sentence that says why it cannot be played, if it cannot."""
    facts, summary = facts_of(solution), summarise(solution, in_haste=True)
    game, has_symbol = facts.game, holds_symbol(facts.game.settings)
    answers = [*answer_rows(summary), *move_rows(summary)]
    lesson = lesson_of(solution)
    sections = sections_of(_as_played(solution), has_rule=bool(lesson.paragraphs))
    pictures = [] if facts.is_endless else pictures_of(solution)
    rendered = partial(
        _template("report.html").render,
        name=_heading(game.name),
        paragraphs=[each for each in rule_paragraphs(game) if each != MISERE],
        settings=settings_sentence(game),
        start=public_picture(game, facts.position, facts.player),
        misere=MISERE * getattr(game, "is_misere", False),
        source=without_overturned(game, source),
        verdict=verdict(summary),
        answers=[(name_text(label), *_in_two_parts(answer)) for label, answer in answers],
        guarantee=" ".join(notes(summary, with_size=False)),
        lesson=lesson if lesson.paragraphs or sections else Lesson([_NO_LESSON], []),
        sections=sections,
        why=_why(solution),
        pictures=[{"svg": embedded(each.figure), "caption": each.caption} for each in pictures],
    )
    left_out = "The playable game is left out, because a setting is a symbol and has no value to play with."
    try:
        if not has_symbol:
            with reporting(None) as progress:
                room = MOST_BYTES - len(rendered(book={"seats": [0]}, to_try="game").encode(errors="replace"))
                book = play_data(solution, room, progress)
            page = rendered(book=book, to_try="game" * bool(book["seats"]))
            if len(page.encode(errors="replace")) > MOST_BYTES:
                raise too_large()
            return page, ""
    except TooLarge as reason:
        left_out = f"The playable game is left out, because {reason}. The command zermelo play takes larger games."
    return rendered(book=None, to_try="", left_out=left_out), left_out


def pirates_page(division: Division) -> str:
    """The page for the pirates' vote: the puzzle, and folded away, the reasoning and every plan in one table."""
    reasoning = reasoning_of_division(division, BRIEF.choices)
    header, rows, key = pirates.reasoning(division)
    blocks = [*reasoning._blocks[:-2], Heading("The plans in one table"), key, Table(header, rows)]
    why = reasoning_fragment(replace(reasoning, _blocks=blocks))
    return _template("pirates.html").render(
        name="The Pirates' Vote",
        paragraphs=rules_of(division),
        to_try="puzzle",
        verdict=verdict_of(division),
        lesson=Lesson([HOW_TO_PROPOSE], []),
        sections=[],
        why=why,
    )


def _as_played(solution: Solution) -> Solution:
    """The solution on its whole graph, where the playable game needs that anyway: it is quicker to walk than stages."""
    facts = facts_of(solution)
    if not facts.is_endless and not facts.is_searched and 0 < (facts.edges or 0) <= MOST_EDGES:
        with suppress(TooLarge):
            return on_whole_graph(solution)
    return solution


def _why(solution: Solution) -> str:
    """The reasoning as HTML, or nothing where it is refused."""
    try:
        return reasoning_fragment(reasoning_of(solution))
    except ZermeloError:
        return ""


def _template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader("zermelo.display.html", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.get_template(name)


def _heading(name: str) -> str:
    words = name.split("_")
    return " ".join(
        word if at and word in _SMALL_WORDS else word[:1].upper() + word[1:] for at, word in enumerate(words)
    )


def _in_two_parts(answer: Any) -> tuple[str, str]:
    """A long fraction goes in small print under its decimal."""
    if isinstance(answer, Fraction) and len(short_text(answer)) > 12:
        return decimal_text(answer), short_text(answer)
    return answer_text(answer), ""
