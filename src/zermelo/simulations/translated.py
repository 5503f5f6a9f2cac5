"""The game that is solved in place of a simulation, or of rules that draw from `random` or NumPy."""

import ast
import inspect
from collections.abc import Mapping, Sequence
from types import FunctionType
from typing import Any, Self

from zermelo.errors import SettingError, Unsupported
from zermelo.model.reading import known
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.verb_calls import verb_calls
from zermelo.rules.decks import Dealing, Decks
from zermelo.rules.game import Game, Position
from zermelo.simulations.bags import shrink_bags
from zermelo.simulations.callees import PARAMETER, ROOT
from zermelo.simulations.close_calls import guard_close_calls
from zermelo.simulations.copies import Copies
from zermelo.simulations.counters import count_attributes, count_by_adding
from zermelo.simulations.decks.entry import check_no_shuffle_is_seen, with_decks
from zermelo.simulations.families import family_for, name_generator, name_made_generators
from zermelo.simulations.game import RNG, Simulated
from zermelo.simulations.grand_totals import keep_grand_totals
from zermelo.simulations.histories import shorten_histories
from zermelo.simulations.program import Program, Source, arguments_of, bound_in, function_of, load
from zermelo.simulations.reductions import reduce_as_drawn
from zermelo.simulations.returns import reading_of
from zermelo.simulations.seeds import seeds_in
from zermelo.simulations.stand_ins import member_of, unknown_text
from zermelo.simulations.translation import Translation, Written, is_unknown
from zermelo.simulations.unread import drop_unread


class Translated(Game):
    """Ordinary rules that play as the game that was `_written` does."""

    _written: Game
    _copied_classes: set[str]  # by qualified name

    def __call__(self, /, *unnamed: Any, **settings: Any) -> Self:
        reach = Reach([("", each) for each in settings.values()], {})
        is_held = RNG in settings or not self._decks.settings.isdisjoint(settings)
        if reach.functions or is_held or any(known.is_random(each.value) for each in reach.unknown):
            return translated(self._written(*unnamed, **settings), [], self._decks.dealing)  # type: ignore[return-value]
        changed = super().__call__(*unnamed, **settings)
        changed._written = self._written(**settings)
        return changed

    def __repr__(self) -> str:
        return repr(self._written)

    def moved(self, position: Position, changes: Mapping[str, Any]) -> Position:
        self._check_fields(changes.values())
        return super().moved(position, changes)

    def _check_fields(self, values: Any) -> None:
        """Refuse a position that holds an object whose class was copied, as it would equal none of the rules' own."""
        for kind in Reach([("", each) for each in values], {}).classes:
            if kind.__qualname__ in self._copied_classes:
                raise SettingError(
                    f"{self.source}: a field cannot be given a {kind.__name__}, since that class draws from a "
                    "generator. Hand its methods t, and draw with t.roll, t.flip or t.chance."
                )


def program_of(game: Game, starts: Sequence[Position] = ()) -> Program:
    """The code that a simulation or some rules can reach, with their parameters and from some positions."""
    function = game._function if isinstance(game, Simulated) else game.rules
    roots = [(ROOT, function), *((PARAMETER, each) for each in (*game.parameters.values(), *starts))]
    return Program(Reach(roots, getattr(inspect.unwrap(game.rules), "__globals__", {})))


def played_source(game: Simulated, program: Program) -> Source | None:
    """The function that plays the game, under any decorator, `partial` or object that it is bound to."""
    function = inspect.unwrap(game.rules)
    return program.source_of(getattr(function, "__func__", function))


def translated(game: Game, starts: list[Position], dealing: Dealing = Dealing.BY_KIND) -> Game:
    """The game with each draw as a chance event. Rules that seed a generator for themselves mean its very numbers."""
    program = program_of(game)
    if not isinstance(game, Simulated) and any(seeds_in(program)):
        if any(call.verb == "shuffle" for call in verb_calls(game)):
            check_no_shuffle_is_seen(program, f"{game.source}: the rules seed a generator of their own")
        return game
    made, _ = _copy_of(game, program, starts, dealing)
    made._check_fields(starts)
    return made


def with_guards(game: Game, starts: list[Position], dealing: Dealing) -> tuple[Game, list[Position]]:
    """A copy of some rules that raises `Drifted` wherever rounding steers play, and the copies of some positions."""
    made, copies = _copy_of(game, program_of(game, starts), starts, dealing)
    return made, [*map(copies.of, starts)]


def _copy_of(game: Game, program: Program, starts: list[Position], dealing: Dealing) -> tuple[Translated, Copies]:
    guard_close_calls(program, game, starts or [game.start])
    rules: Any
    if isinstance(game, Simulated):
        translation, rules, decks = _of_simulation(game, program, dealing)
    else:
        decks = with_decks(program, game, source := program.source_of(game.rules), dealing)
        check_no_shuffle_is_seen(program, decks.obstacle)
        translation = Translation(program, None)
        rules = translation.rules(source) if source else game.rules
    copies = Copies(program, translation.plain_versions())
    made = object.__new__(Translated)
    vars(made).update(game.__getstate__(), _written=game, rules=copies.of(rules), _is_simulation=game._is_simulation)
    vars(made).pop("_function", None)
    parameters = {
        name: copies.of(value) for name, value in game.parameters.items() if name != RNG or not game._is_simulation
    }
    made._defaults = {
        name: parameters.get(name, x) for name, x in game._defaults.items() if name in (*parameters, *game.fields)
    }
    made._changed = {name: parameters.get(name, x) for name, x in game._changed.items() if name in made._defaults}
    made._copied_classes = {each.__qualname__ for each in program.reach.classes if id(each) in copies.originals}
    made._decks = decks._replace(dealing=dealing)
    made._draws_unseen = not game._is_simulation
    made._unseen_verbs = frozenset({"uniform"} if translation.callees.may_draw_uniformly() else ())
    _check_all_followed(made, program, copies)
    return made, copies


def _of_simulation(game: Simulated, program: Program, dealing: Dealing) -> tuple[Translation, Written, Decks]:
    family, played = family_for(game, program), played_source(game, program)
    reading = reading_of(played)
    constants = {RNG: family or game.parameters.get(RNG)} if RNG in game._defaults else {}
    signature = inspect.signature(game._function, follow_wrapped=False).parameters.values()
    is_plain = type(game._function) is FunctionType and [each.name for each in signature] == [*game._defaults]
    if not is_plain or (root := program.source_of(game._function)) is None:
        root = _caller_of(game, program)
    if constants and (member := (family, "") if family else member_of(constants[RNG])):
        program.constant(member[0])  # so that it is among the generators that a method may be called on
        if bound_in(root.tree)[RNG] == 1:
            name_generator(root, RNG, member[0])
    for source in program.sources.values():
        name_made_generators(source)
    drop_unread(program)
    if is_shortened := game._is_shortened and not program.traits.unknown:
        count_attributes(root, reading)
        for source in program.sources.values():
            count_by_adding(source)
            keep_grand_totals(source)
            reduce_as_drawn(source)
            shorten_histories(source)
            shrink_bags(source)
    decks = with_decks(program, game, root, dealing)
    translation = Translation(program, reading, is_shortened)
    return translation, translation.simulation(root, constants), decks


def _caller_of(game: Simulated, program: Program) -> Source:
    """A function with the game's parameters that only calls the simulation, for one that has no plain signature."""
    like = inspect.unwrap(game.rules)
    like, line = getattr(like, "__func__", like), like.__code__.co_firstlineno
    signature = inspect.signature(game._function).parameters
    by_place = [name for name in game._defaults if signature[name].kind == inspect.Parameter.POSITIONAL_ONLY]
    named = [ast.keyword(name, load(name)) for name in game._defaults if name not in by_place]
    call = ast.Call(program.constant(game._function, game.name), [*map(load, by_place)], named)
    at = ast.Pass(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
    return Source(program, like, function_of(game.name, arguments_of(game._defaults), [ast.Return(call)], at))


def _check_all_followed(game: Translated, program: Program, copies: Copies) -> None:
    """Refuse a translation from which a real generator can still be reached, by a way that could not be copied."""
    reach = Reach([(ROOT, game.rules), *game.parameters.items()], getattr(game.rules, "__globals__", {}))
    for link in reach.found.values():
        value = link.value
        is_original = id(value) in copies.originals and isinstance(value, FunctionType | type)
        is_hidden = known.is_random(value) or (
            game._is_simulation and is_unknown(program, value) and not _is_repr(value)
        )
        if is_hidden:
            raise Unsupported(f"{link.place or game.source}: {unknown_text(link.name)}")
        if is_original:
            raise Unsupported(
                f"{link.place or game.source}: {link.name} extends, or is held or made by, a library or a metaclass, "
                "so its draws cannot be followed. Use a plain function or class, in a list or a dict."
            )


def _is_repr(value: Any) -> bool:
    return isinstance(value, FunctionType) and value.__name__ == "__repr__" and hasattr(value, "__wrapped__")
