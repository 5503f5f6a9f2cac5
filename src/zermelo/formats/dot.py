"""A small game's graph in Graphviz's language, with its values and best moves."""

from collections.abc import Iterator

from zermelo.algebra.number_text import short_text
from zermelo.display.content.measures import has_no_stake, measure_of
from zermelo.display.content.moves import wording_of
from zermelo.errors import TooLarge
from zermelo.formats.branches import named_nodes
from zermelo.graph.effects import Effect
from zermelo.graph.graph import CHANCE, END, Graph
from zermelo.model.shared_settings import shared_title
from zermelo.rules.text import value_text
from zermelo.solution.diagram import Diagram
from zermelo.solution.queries import diagram_of
from zermelo.solution.solution import Solution

MOST_EDGES = 5_000
_LONGEST_LABEL = 2_000
_MOST_NAMES = 8  # on one arrow
_BEST = 'color="#0072B2", fontcolor="#0072B2", penwidth=2'
_WORSE = 'color="#777777", fontcolor="#555555", style=dashed'
_FILLS = {"wins": "#CFE6F5", "draws": "#F7F2B0", "loses": "#F5C9A8"}


def dot_lines(solution: Solution) -> Iterator[str]:
    """A box for each position, a diamond for a later decision in its step, and a dot for a later chance."""
    diagram = diagram_of(solution)
    game, graph = diagram.game, diagram.graph
    if len(graph.label) > MOST_EDGES:
        raise TooLarge(
            f"This game has {len(graph.label):,} moves and outcomes, and a .dot file takes at most {MOST_EDGES:,}. "
            "Export a smaller setting, or the strategy as .csv."
        )
    measure, has_values = measure_of(solution), not has_no_stake(solution)
    key = "Values are for the player on turn. " * (graph.players > 1) + "Best moves are bold." * bool(graph.deciders)
    yield "digraph game {"
    yield f"  graph [label={_quoted(shared_title(game), key)}, labelloc=t, fontname=Helvetica];"
    yield '  node [fontname=Courier, shape=box, style="rounded,filled", fillcolor=white];'
    yield "  edge [fontname=Helvetica, fontsize=11];"
    endings: dict[str, int] = {}
    for here in diagram.steps():
        value = measure.text(here.value()) if has_values else ""
        for node, sees, names in named_nodes(diagram, here):
            chooser = _chooser(graph, node, sees)
            if node == here.node:
                whose = f"player {here.player} on turn" * graph.tracks_players
                label = _quoted(game.picture(here.position), whose, value, chooser)
                start = ", peripheries=2" * (node == diagram.start)
                yield f'  n{node} [label={label}, fillcolor="{_FILLS.get(value, "white")}"{start}];'
            elif graph.chooser[node] == CHANCE:
                yield f"  n{node} [shape=point, width=0.12, fillcolor=black];"
            else:
                yield f"  n{node} [shape=diamond, style=solid, label={_quoted(chooser)}];"
            yield from _edges(diagram, node, names, endings)
    for text, number in endings.items():
        yield f'  end{number} [shape=ellipse, fillcolor="#E8E8E8", label={_quoted(text)}];'
    yield "}"


def _chooser(graph: Graph, node: int, sees: str) -> str:
    seat = int(graph.chooser[node])
    is_plain = seat == CHANCE or (seat == 0 and max(graph.deciders, default=0) == 0)
    who = "" if is_plain else f"{'seat' if graph.turns else 'player'} {seat} decides"
    return ", ".join(filter(None, (who, sees and f"sees {sees}")))


def _edges(diagram: Diagram, node: int, names: list[str], endings: dict[str, int]) -> Iterator[str]:
    """Branches that do the same thing share one arrow."""
    graph, are_positions = diagram.graph, wording_of(diagram.game).are_positions
    is_chance = graph.chooser[node] == CHANCE
    arrows: dict[tuple[int, Effect], list[tuple[int, str]]] = {}
    for edge, name in zip(graph.edges(node), names, strict=True):
        way = int(graph.network.target[edge]), graph.labels[graph.label[edge]].effect
        arrows.setdefault(way, []).append((edge, name))
    for (target, effect), branches in arrows.items():
        head = f"n{target}" if target != END else f"end{endings.setdefault(_ending(graph, effect), len(endings))}"
        # In an impartial game the box that a move leads to is its name.
        text = "" if are_positions else ", ".join(name for _, name in branches[:_MOST_NAMES] if name)
        text += ", ..." * bool(text and len(branches) > _MOST_NAMES)
        if is_chance and (chance := sum(graph.labels[graph.label[edge]].weight for edge, _ in branches)) != 1:
            text = f"{text} ({short_text(chance)})" if text else short_text(chance)
        label = _quoted(text, _gains(effect), "turn passes" * bool(effect.turn and not are_positions))
        is_best = any(diagram.best[edge] for edge, _ in branches)
        yield f"  n{node} -> {head} [label={label}{'' if is_chance else ', ' + (_BEST if is_best else _WORSE)}];"


def _gains(effect: Effect) -> str:
    gains = [f"{name} {'+' * (n > 0)}{value_text(n)}" for name, n in effect.shown_counts if n]
    pays = [f"pays {', '.join(map(value_text, effect.payoffs))}"] if any(effect.payoffs) else []
    return ", ".join(gains + pays)


def _ending(graph: Graph, effect: Effect) -> str:
    if not effect.results:
        return "end"
    if graph.players == 1 or "win" not in effect.results:
        return effect.results[0]
    winner = effect.results.index("win")
    if not graph.turns:
        return f"player {winner} wins"
    return f"the player on turn {('wins', 'loses')[winner]}" if graph.players == 2 else f"seat {winner} wins"


def _quoted(*texts: str) -> str:
    """Lines of a label. Graphviz reads backslashes and, even in a plain label, HTML's entities."""
    blocks = []
    for text in filter(None, texts):
        lines = text[:_LONGEST_LABEL].splitlines()
        width = max(map(len, lines))
        blocks += [line.ljust(width) for line in lines]  # each line is centred, so a board's must be equally long
    plain = ("".join(each if each.isprintable() else " " for each in line) for line in blocks)
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in plain)
    return '"' + "\\n".join(escaped) + '"'
