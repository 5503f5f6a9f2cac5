"""Write all that the rules can learn of a card as views: functions that `rules/card_kinds.py` tries on each card."""

import ast
import copy
import re

from zermelo.model.marks import MADE_UP
from zermelo.rules.card_kinds import Methods
from zermelo.simulations.decks.flow import Flow
from zermelo.simulations.decks.values import ANY, Step
from zermelo.simulations.program import arguments_of, function_of, load
from zermelo.simulations.translation import Written

_CARD = "card"
_MOST_TOLD = 4


def reading_syntax(flow: Flow, has_kinds: bool) -> ast.expr:
    """The syntax of the `CardReading` for a shuffle."""
    program, reading = flow.program, flow.constants.reading
    if not has_kinds:
        return program.constant(reading, "reading")
    reading = reading._replace(takes_tables=ANY not in flow.shuffled)  # whose every change would have been seen
    # What the rules work out and never read can still tell cards apart, by raising an error for some.
    read = _observed(flow)
    paths = {each.steps for each in flow.parts}
    unread = [path for path in sorted(paths - {*read}) if not any(x[: len(path)] == path != x for x in paths)]
    chains = [[flow.steps[number] for number in path] for path in read]
    chains += [[*(flow.steps[number] for number in path), (_nothing, ())] for path in unread]
    distinct = {ast.dump(each): each for each in map(_chain_syntax, chains)}
    views = ast.Tuple([distinct[text] for text in sorted(distinct)], ast.Load())
    tree = copy.deepcopy(function_of("views", arguments_of([]), [ast.Return(views)], flow.root.tree))
    for node in ast.walk(tree):
        ast.copy_location(node, flow.root.tree)
    written = program.constant(Written(tree, flow.root.source.function, False), "views")
    return program.call(type(reading), written, *(program.constant(each, "reading") for each in reading[1:]))


def _nothing(_: ast.expr) -> ast.expr:
    return ast.Constant(None)


def _chain_syntax(chain: list[tuple[Step, Methods]]) -> ast.expr:
    links: list[ast.expr] = []
    for step, methods in chain:
        named = ast.parse(repr(methods), mode="eval").body
        links.append(ast.Tuple([ast.Lambda(arguments_of([_CARD]), step(load(_CARD))), named], ast.Load()))
    return ast.Tuple(links, ast.Load())


def told_apart_by(flow: Flow) -> str:
    """The views as a person would list them."""
    texts = list(dict.fromkeys(f"`{_text(_syntax(flow, each))}`" for each in _observed(flow)))
    texts = [each for each in texts if not each.startswith(("`type(", "`len("))] or texts
    more = f" and {len(texts) - _MOST_TOLD} more" * (len(texts) > _MOST_TOLD)
    return ", ".join(texts[:_MOST_TOLD]) + more or "nothing"


def reads_a_part(flow: Flow) -> bool:
    """Whether the rules do more with a card than test if it equals a constant, as they would with a ball's colour."""
    firsts = (_syntax(flow, each[:1]) for each in _observed(flow))
    return any(not isinstance(x, ast.Compare) or not isinstance(x.ops[0], ast.Eq | ast.NotEq) for x in firsts)


def _observed(flow: Flow) -> list[tuple[int, ...]]:
    """The observed parts, but for those that follow from a larger one."""
    return [path for path in flow.observed if not any(path[:size] in flow.observed for size in range(len(path)))]


def _syntax(flow: Flow, steps: tuple[int, ...]) -> ast.expr:
    made: ast.expr = load(_CARD)
    for number in steps:
        made = flow.steps[number][0](made)
    return made


def _text(view: ast.expr) -> str:
    text = re.sub(rf"{MADE_UP}(\w*)_\d+", r"\1", ast.unparse(view))
    text = re.sub(r"^bool\((.*)\)$", r"\1", text).replace("tuple(card)", "card")
    while (plain := re.sub(r"plain_attribute\(([^(),]*), '(\w+)'\)", r"\1.\2", text)) != text:
        text = plain
    return text
