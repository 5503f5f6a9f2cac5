"""Tell which family of generator a variable holds: an argument named `rng`, or a generator that a function makes."""

import ast
import inspect
from types import ModuleType

import numpy as np

from zermelo.errors import SettingError
from zermelo.model.reading import known
from zermelo.model.reading.traits import last_name
from zermelo.simulations.game import RNG, Simulated
from zermelo.simulations.program import Program, Source, bound_in, load, mentions, replace_nodes
from zermelo.simulations.stand_ins import MAKERS, Generator, member_of

_BY_WORD = {"random": [Generator.PYTHON], "numpy": [Generator.NUMPY, Generator.NUMPY_MODULE]}


def family_for(game: Simulated, program: Program) -> Generator | None:
    """None if there is no such argument, if it is given a generator, or if the simulation makes one for itself."""
    given, function = game.parameters.get(RNG), inspect.unwrap(game.rules)
    if RNG not in game._defaults or not isinstance(given, str | None):
        return None
    if given is not None and given not in _BY_WORD:
        raise SettingError(f"{RNG} takes a generator, or the word random or numpy, not {given!r}.")
    source = program.source_of(getattr(function, "__func__", function))
    if given is None and game._defaults[RNG] is None and source and bound_in(source.tree)[RNG] > 1:
        return None
    nodes = [node for each in program.sources.values() for node in ast.walk(each.tree)]
    methods = {each.attr for each in nodes if isinstance(each, ast.Attribute) and last_name(each.value) == RNG}
    annotation = function.__annotations__.get(RNG)
    annotated = [family for name, family in MAKERS.items() if f"{name}'" in f"{annotation}'".replace(" ", "'")]
    families = _BY_WORD[given] if given else annotated[:1] or list(Generator)
    families = [each for each in families if all(hasattr(each.real(), name) for name in methods)] or families
    if Generator.PYTHON not in families or len(families) == 1:
        return families[0]
    libraries = {
        known.library_name(each).partition(".")[0]
        for each in function.__globals__.values()
        if isinstance(each, ModuleType) or (callable(each) and known.is_random(each))
    }
    if "numpy" not in libraries or "random" not in libraries:
        return families[-1 if "numpy" in libraries else 0]
    # Python's randint includes its upper end, and NumPy's does not. Their other draws differ only in what they accept.
    calls = [each for each in nodes if isinstance(each, ast.Call) and isinstance(each.func, ast.Attribute)]
    calls = [each for each in calls if last_name(each.func.value) == RNG]  # type: ignore[attr-defined]
    if any(each.arg in ("size", "p", "replace", "low", "high") for call in calls for each in call.keywords):
        return families[-1]
    if any(last_name(call.func) == "random" and call.args for call in calls):
        return families[-1]
    if any(isinstance(each, ast.Attribute) and each.attr == "randint" for each in nodes) and len(families) > 1:
        raise SettingError(
            f"{game.source}: {RNG}.randint includes its upper end in Python, and leaves it out in NumPy, and this file "
            f"could mean either. Give {RNG} a value: {RNG}=random or {RNG}=numpy."
        )
    return families[0]


def name_generator(source: Source, name: str, family: Generator) -> None:
    """Let the syntax show which draw each `name.method(...)` is, for a variable that holds one generator throughout."""
    real = source.program.constant(np.random.default_rng(0) if family is Generator.NUMPY else family.real(), RNG)
    reads = [each for each in mentions(name, source.tree) if isinstance(each.ctx, ast.Load)]
    replace_nodes(source.tree, {each: load(real.id) for each in reads})


def name_made_generators(source: Source) -> None:
    """Do so for each variable that is set once, before any use, as in `rng = np.random.default_rng()`."""
    body = source.tree.body
    for at, line in enumerate(body):
        match line:
            case ast.Assign([ast.Name(name)], ast.Call(maker) as call) if member := member_of(source.value_of(maker)):
                is_set_once = name in source.locals and bound_in(source.tree)[name] == 1
                if member[1] in MAKERS and is_set_once and not any(mentions(name, x) for x in (*body[:at], call)):
                    name_generator(source, name, MAKERS[member[1]])
