"""Choose the pictures that suit a game. One that would be slow to make, or is refused, is left out."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from operator import ne
from typing import NamedTuple

from matplotlib.figure import Figure

from zermelo.algebra.number_text import is_formula
from zermelo.algebra.numbers import holds_symbol
from zermelo.display.charts import plots
from zermelo.display.charts.figures import COLOURS, literal, new_figure, whole_ticks
from zermelo.display.charts.shading import paint, paint_numbers_chart
from zermelo.display.content.grid import NO_MOVE, Grid, after_winning_move, grid_of, places_of, reached
from zermelo.display.content.histogram import as_float
from zermelo.display.content.measures import has_no_stake, main_tally, measure_of, verdict_at
from zermelo.display.content.moves import wording_of
from zermelo.display.content.scenes import Scenery
from zermelo.display.content.words import listed, name_text, plain_text
from zermelo.errors import SettingError, TooLarge, Unsupported
from zermelo.rules.heaps import HeapGame
from zermelo.solution.queries import facts_of, keys_of
from zermelo.solution.solution import Solution

_MOST_CELLS = 12_000
_FEW_CELLS = 200
_MOST_POSITIONS = 1_000_000  # to search for a map's cells
_MOST_EDGES = 20_000_000
_MOST_FIELDS = 4
_MOST_VALUES = 200  # of a lone field
_MOST_SPREADING = 5_000_000  # edges times the totals followed


class Picture(NamedTuple):
    """A figure, and a sentence on what it shows."""

    figure: Figure
    caption: str


def pictures_of(solution: Solution) -> list[Picture]:
    """A formula's curve; or else values and best moves over one or two fields, and the spread of a total."""
    makers: list[Callable[[Solution], Iterator[Picture]]] = [_maps, _one_field, _spread]
    pictures: list[Picture] = []
    for maker in [_formula] if holds_symbol(facts_of(solution).game.settings) else makers:
        with suppress(SettingError, TooLarge, Unsupported):
            pictures += maker(solution)
    return pictures


def _formula(solution: Solution) -> Iterator[Picture]:
    title, formula = measure_of(solution).title, solution.value
    if has_no_stake(solution):
        name = main_tally(solution)
        title, formula = f"average {name}", solution.expected(name)
    if is_formula(formula):
        yield Picture(plots.formulas(formula, ylabel=title), f"The {title}, as a formula.")


def _maps(solution: Solution) -> Iterator[Picture]:
    """Over a game's only two fields; or the two whole-number ones with the most cells, if those fill the map well."""
    facts = facts_of(solution)
    game, start = facts.game, facts.position
    are_positions = wording_of(game).are_positions
    is_pair = len(game.fields) == 2
    kinds = (int, bool, str) if is_pair and game.show is None else (int,)
    fields = [name for name, value in zip(game.fields, start, strict=True) if type(value) in kinds]
    if len(game.fields) > _MOST_FIELDS or solution.positions > _MOST_POSITIONS or (facts.edges or 0) > _MOST_EDGES:
        return
    if len(fields) < 2 or facts.is_searched:
        return
    sizes = {}
    near = None if facts.edges is None else list(reached(solution, lambda position: sum(map(ne, position, start)) <= 2))
    for pair in combinations(fields, 2):
        with suppress(TooLarge):
            places = places_of(solution, *pair, near)
            width, height = (len({place[side] for place in places}) for side in (0, 1))
            is_full = min(width, height) > 2 and width * height / 4 <= len(places)
            is_small = is_pair and min(width, height) > 1 and max(width, height) <= _MOST_VALUES
            if (is_full or is_small) and len(places) <= _MOST_CELLS:
                sizes[pair] = len(places)
    if not sizes:
        return
    if facts.deciders and not are_positions:
        for pair in sorted(sizes, key=lambda pair: -sizes[pair]):
            with suppress(Unsupported):
                if near and sizes[pair] > _FEW_CELLS:  # a sample is refused at once if nobody decides on this map
                    grid_of(solution, *pair, "move", near[:: sizes[pair] // _FEW_CELLS])
                grid = grid_of(solution, *pair, "move", near)
                if 2 <= len(set(grid.kinds) - {NO_MOVE}) <= len(COLOURS):
                    yield _map(solution, grid, "The best move")
                    sizes = {pair: 0}
                    break
    pair = max(sizes, key=sizes.__getitem__)
    grid = grid_of(solution, *(pair[::-1] if len(game.fields) == 2 and are_positions else pair), "value", near)
    what = f"How {grid.meaning} fares" if grid.kinds else f"The {grid.meaning}"
    yield _map(solution, grid, what)


def _map(solution: Solution, grid: Grid, what: str) -> Picture:
    """A map whose axes and caption have the fields in a player's words."""
    facts = facts_of(solution)
    words = Scenery(facts.game).field_words(facts.position, facts.player)
    values = zip(facts.game.fields, facts.position, strict=True)
    held = [f"{words[name]} is {plain_text(value)}" for name, value in values if name not in (grid.x, grid.y)]
    grid = replace(grid, x=words[grid.x], y=words[grid.y], title="")
    return Picture(paint(grid, None), f"{what}, by {grid.x} and {grid.y}{f', where {listed(held)}' * bool(held)}.")


def _one_field(solution: Solution) -> Iterator[Picture]:
    """A game of one whole-number field: its answer at each value of the field."""
    facts = facts_of(solution)
    if len(facts.position) != 1 or type(facts.position[0]) is not int or facts.is_searched:
        return
    (field,), (start,) = facts.game.fields, facts.position
    if isinstance(facts.game, HeapGame):
        values = list(range(min(start, _MOST_VALUES - 1) + 1))
    elif facts.edges is not None and facts.positions <= 2 * _MOST_VALUES:
        values = sorted({key[0] for key in keys_of(solution) if type(key[0]) is int})
    else:
        return
    if len(values) < 3 or values[-1] - values[0] >= _MOST_VALUES:
        return
    noun = name_text(field)
    views, measure = {value: solution.at(**{field: value}) for value in values}, measure_of(solution)
    if facts.edges is None and not facts.game.is_misere:  # type: ignore[attr-defined]
        title, heights = "Grundy value", {value: here.grundy for value, here in views.items()}
    elif has_no_stake(solution):
        name = main_tally(solution)
        title, heights = f"average {name}", {value: here.expected(name) for value, here in views.items()}
    elif measure.kind == "verdict":
        whose = "the player on turn" if facts.game.players > 1 else "the player"
        verdicts = {value: verdict_at(here) for value, here in views.items()}
        play = [start, *(after_winning_move(solution) or ())]
        yield Picture(paint_numbers_chart(verdicts, noun, whose, play), f"How {whose} fares at each {noun}.")
        return
    else:
        title, heights = measure.title, {value: here.value for value, here in views.items()}
    if any(abs(height) == math.inf for height in heights.values()):
        return
    figure, (axes,) = new_figure(None, (3.6,))
    axes.bar(list(heights), list(map(as_float, heights.values())), color=COLOURS[0])
    axes.set(xlabel=literal(noun), ylabel=literal(title))
    whole_ticks(axes.xaxis)
    if all(type(height) is int for height in heights.values()):
        whole_ticks(axes.yaxis)
    yield Picture(figure, f"The {title} at each {noun}.")


def _spread(solution: Solution) -> Iterator[Picture]:
    facts = facts_of(solution)
    if facts.edges is None or not facts.has_chance or facts.edges > _MOST_SPREADING / 20:
        return
    pays = facts.objective.name == "payoff" and facts.has_scores
    name = "payoff" if pays else main_tally(solution)
    mean, deviation = as_float(solution.expected(name)), math.sqrt(as_float(solution.variance(name)))
    if not 0 < deviation < math.inf or (abs(mean) + 5 * deviation) * facts.edges > _MOST_SPREADING:
        return
    try:
        chances = solution.distribution(name)
    except SettingError:  # it has no end
        chances = solution.distribution(name, upto=math.ceil(mean + 5 * deviation))
    yield Picture(
        plots.distribution(chances),
        f"The spread of {name_text(name)} in one game{' of best play' * bool(facts.deciders)}.",
    )
