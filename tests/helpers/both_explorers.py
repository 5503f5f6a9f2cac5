"""Run both explorers on a game, and make games from source text."""

import dataclasses
import itertools
import linecache
from functools import partial
from textwrap import dedent

from zermelo import ZermeloError
from zermelo.explore.limits import Limits
from zermelo.explore.plain import PlainListing
from zermelo.model import compile_model
from zermelo.model.compiled.compiler import machine_code
from zermelo.model.compiled.listing import CompiledListing
from zermelo.model.features import Status
from zermelo.solution.request import Request
from zermelo.support.tuning import Context, Tuning

_files = itertools.count()
PRELUDE = """\
import dataclasses, enum, functools, itertools, math, typing
from collections import Counter, defaultdict, namedtuple
from fractions import Fraction
from zermelo import *
"""


def game_from(source, name="rules"):
    """The game in some text, whose source can be found as that of a notebook's cell can."""
    text, filename = PRELUDE + dedent(source), f"<game {next(_files)}>"
    linecache.cache[filename] = len(text), None, text.splitlines(keepends=True), filename
    namespace = {"__name__": "written"}
    exec(compile(text, filename, "exec"), namespace)
    return namespace[name]


def optimise_after(monkeypatch, work_per_line):
    """Have optimised code take over at a set point, and be made again as soon as it has given up a way."""
    begin = machine_code.MachineCode._begin
    monkeypatch.setattr(machine_code, "_WORK_PER_LINE", work_per_line)
    monkeypatch.setattr(machine_code, "_LINES_PER_RETRY", 1e6)
    monkeypatch.setattr(machine_code.MachineCode, "_begin", lambda self: (begin(self), self.wait()))


def _typed(value):
    """A value with the type of each part, but without the order of its sets."""
    if isinstance(value, set | frozenset):
        return type(value).__name__ + "{" + ", ".join(sorted(map(_typed, value))) + "}"
    if isinstance(value, dict):
        return f"{value.kind.__name__}({value.factory}, {', '.join(map(_typed, value.items()))})"
    parts = [getattr(value, name) for name in value.__match_args__] if dataclasses.is_dataclass(value) else value
    if isinstance(parts, tuple | list):
        return f"{type(value).__name__}({', '.join(map(_typed, parts))})"
    return repr(value)


def _contents(explore):
    """All that a graph holds, with the types in its positions; or the message that refuses it."""
    try:
        graph = explore()
    except ZermeloError as error:
        return type(error), str(error)
    arrays = graph.network.first, graph.network.target, graph.chooser, graph.root
    labels = [graph.labels[label] for label in graph.label]
    return [array.tolist() for array in arrays], labels, list(map(_typed, graph.keys)), graph.rounded, graph.has_payoffs


def listed_plainly(model):
    listing = PlainListing(model, [model.start], Limits(model.game, None), Context())
    listing.run()
    return listing.graph()


def listed_compiled(model):
    """The graph that a compiled model lists."""
    listing = CompiledListing(model, [model.start], True, Limits(model.game, None).check_growth)
    while (status := listing.run()) is Status.PAUSED:
        pass
    if status is not Status.DONE:
        raise model.refusal()
    return listing.graph()


def steps_redone_for_equal_graphs(game, strategies=None, merges=False, **tuning):
    """Assert that both explorers give the same, and return how many steps the compiled one left to Python."""
    models = Request(game, strategies=strategies).models()
    model = partial(models.points, skips_parts=True) if merges else models.whole
    compiled = compile_model(model(), Tuning(**tuning))
    assert _contents(lambda: listed_compiled(compiled)) == _contents(lambda: listed_plainly(model()))
    return compiled.redone_at.total()
