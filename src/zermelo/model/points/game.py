"""The rules cut at their points, as a game whose positions are the real ones and the points between them.

A cut is a place in the code, just before a chance or a choice. A point is a cut with the values of the variables that
the rules can still read there, which are called live. Ways through a step that come to the same point merge.

The game's last field is None at a real position. At a point it is the state: the cut's number, then its live variables.
The other fields are then None too, so that equal points of different steps are one, unless a strategy may yet see them.
"""

import ast
import builtins
import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from types import FunctionType
from typing import Any, NamedTuple

from zermelo.errors import RulesError, TooLarge
from zermelo.model.marks import RESUMED, TABLE, Missing
from zermelo.model.obstacles import CannotMerge
from zermelo.model.points.base import GameWithPoints
from zermelo.model.points.cutting.cuts import Cut, before_choices, cuts_of, written
from zermelo.model.points.cutting.helpers import cards_in_order, helpers_for
from zermelo.model.points.cutting.loops import Loops
from zermelo.model.points.cutting.names import TURN
from zermelo.model.points.cutting.orders import hands, in_any_order, shown_at_choices
from zermelo.model.points.cutting.reruns import Rerun, is_data, is_plain
from zermelo.model.points.cutting.sharing import shared_parts
from zermelo.model.points.cutting.splitting import Split, split_exits
from zermelo.model.points.cutting.statements import flow_of
from zermelo.model.points.cutting.states import THE_TURN, Changeable, Overgrown, State, States, piles_in
from zermelo.model.points.cutting.summaries import summarise
from zermelo.model.python.enumerator import Enumerator
from zermelo.model.reading.effects import Effects
from zermelo.model.reading.onlookers import Onlookers
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.state import StateReading
from zermelo.model.reading.traits import Traits
from zermelo.rules.derived import DerivedGame
from zermelo.rules.frozen import frozen, thawed
from zermelo.rules.game import Game, Position, described
from zermelo.rules.strategies import Strategy
from zermelo.rules.turn import Ending, Turn, uniform_draws
from zermelo.rules.variables import Variables

_RESUMED_LOG = ((RESUMED, 1),)
_FEW_OPTIONS = 8
# By the cut at which a shared part begins (see parts.py): the tally that marks the part, and the states at its exits.
Jumps = dict[int, tuple[str, tuple[State, ...]]]


class Fan(NamedTuple):
    """An event that stands for a shared part, each of whose edges has weight 1 and goes on at once from some cut."""

    read: tuple[int, ...]  # the indices of the items of the part's first state that decide the edges
    numbers: Callable[[State], tuple[int, ...]]  # of the edges, given those items; the edge -n only names table n
    head: Callable[[int], tuple[Any, ...]]  # given an edge's number: its cut, and the variables that are not carried


def live_only_for_telling(game: Game) -> set[str]:
    """The variables that a point forgets, though `t.say` or `final=` may read them later."""
    effects = Effects(Traits(Reach.of(game)))
    told, silent = (
        {(cut.line, flow.labels[name]) for cut in cuts_of(flow).values() for name in cut.variables}
        for flow in (flow_of(game, effects, tells=True), flow_of(game, effects))
    )
    return {name for _, name in told - silent}


class PointGame(GameWithPoints):
    """The same game as `real`, in shorter steps. Raises `CannotMerge` if the rules cannot be cut at points.

    `onlookers` are the functions that will be shown decisions. A variable keeps its order wherever one may read it.
    """

    def __init__(
        self, real: Game, keeps_position: bool, may_mix: bool = False, onlookers: Sequence[Strategy] = ()
    ) -> None:
        if not isinstance(real.rules, FunctionType) or real._lists_moves or isinstance(real, DerivedGame):
            raise CannotMerge("the rules are not a plain function")
        super().__init__(real, self._run)
        self.keeps_position = keeps_position
        traits = Traits(reach := Reach.of(real))
        if traits.unknown:
            raise CannotMerge(f"{traits.unknown}; call it from a function under functools.cache, or use plain data")
        self.states, self.tests_identity = States(traits), reach.tests_identity
        self.classes = reach.classes
        self._outside = StateReading(reach).suspects()  # what a run may change, though no point holds it
        self._may_split = all(reach.only_starts(real, each.target) for each in self._outside)
        self.helpers = helpers_for(Loops(reach.objects))
        if real._decks.lie_face_down:
            self.helpers["in_order"] = cards_in_order
        reading = Onlookers(
            onlookers, Effects(Traits(Reach.of(real, dict(enumerate(onlookers)))) if onlookers else traits)
        )
        try:
            self.flow = flow = flow_of(real, Effects(traits))
            self.hands = hands(flow, shown_at_choices(flow, reading.may_read_order))
            unordered = in_any_order(flow, shown_at_choices(flow, reading.may_read))
            summarise(flow, self.hands)
            cuts = cuts_of(flow)
            self.cuts = list(cuts.values())
            self.draws_uniformly = "uniform" in reach.names or any(cut.verb == "uniform" for cut in self.cuts)
            self.shared = {} if keeps_position or self.draws_uniformly else shared_parts(self.cuts)
            self.definitions = written(flow, cuts, self.hands)
            self._from_cut = self.functions(self.definitions, self.helpers)
        except (RecursionError, SyntaxError) as error:
            raise CannotMerge(f"the rules cannot be written out again ({error})") from None
        for node in (each for definition in self.definitions for each in ast.walk(definition)):
            if isinstance(node, ast.keyword) and node.arg == "seeing":
                raise CannotMerge("a choice has seeing=, which hides what came before it")
            if (
                not may_mix
                and isinstance(node, ast.Attribute)
                and getattr(node.value, "id", "") == TURN
                and node.attr == "simultaneous"
            ):
                raise CannotMerge("moves are made at once")
        self.keeps_fields = (keeps_position,) * len(cuts)
        if keeps_position and not flow.turn_attributes:
            self.keeps_fields = before_choices(self.cuts, self.definitions)
        self._unordered = [{at for at, name in enumerate(cut.variables, 1) if name in unordered} for cut in self.cuts]
        self.blank: Position = (None,) * len(real.fields)
        self.jumps: Jumps = {}
        self.fans: dict[int, Fan] = {}  # by the cut at which a shared part begins; with no edges, its jump is taken
        self.resumed = set(range(1, len(cuts)))  # the cuts from which the rules may be run
        self._thawed: tuple[Any, Any] = None, None
        self._rerun: tuple[Any, Any, Any] = None, None, None
        self._reruns: dict[int, tuple[Rerun, Any]] = {}

    @cached_property
    def named(self) -> Callable[[Position], Any]:
        return lambda place: self.real.named(place[:-1])

    def describe(self, position: Position) -> str:
        state = position[len(self.blank)]
        if state is None:
            return self.real.describe(position)
        variables = self.variables(state)
        shown = f", with {described(tuple(variables), tuple(variables.values()))}" if variables else ""
        return f"line {self.cuts[state[0]].line}{shown}"

    def jumping(self, jumps: Jumps) -> "PointGame":
        """A copy of this game in which one event stands for each of the shared parts in `jumps`."""
        game = copy.copy(self)
        game.jumps, game.rules = jumps, game._run
        game.resumed = self.resumed.difference(*(self.shared[entry] for entry in jumps))
        return game

    def splits(self, exits: Mapping[int, Iterable[State]], most_rests: int) -> dict[int, Split]:
        """The splits that can be made after the shared parts that have these `exits`. Their cuts follow the game's."""
        found: dict[int, Split] = {}
        for entry, states in exits.items() if self._may_split else ():
            code = [(self.cuts[number], self.definitions[number]) for number in sorted({each[0] for each in states})]
            first_number = len(self.cuts) + sum(len(each.cuts) for each in found.values())
            if split := split_exits(self.flow, self.cuts[entry], code, first_number, most_rests):
                found[entry] = split
        return found

    def with_splits(self, splits: Iterable[Split]) -> "PointGame":
        """A copy of this game that also has the cuts of all that `splits` gave."""
        game = self.jumping(self.jumps)
        for split in splits:
            game.cuts, game.definitions = game.cuts + split.cuts, game.definitions + split.definitions
            game.keeps_fields += (False,) * len(split.cuts)
            game._unordered = game._unordered + [set() for _ in split.cuts]
        game._from_cut = game.functions(game.definitions, game.helpers)
        return game

    def fanning(self, fans: dict[int, Fan], resumed: set[int]) -> "PointGame":
        """A copy of this game that takes `fans` in place of jumps, and is run only from the cuts in `resumed`."""
        game = self.jumping(self.jumps)
        game.fans, game.resumed = fans, resumed
        return game

    def apart(self) -> "PointGame":
        """A copy of this game that can be run on any values, without this one's states getting tokens for them."""
        game = self.jumping(self.jumps)
        game.states, game._thawed = self.states.apart(), (None, None)
        return game

    def values_of(self, key: tuple[Any, ...]) -> dict[str, Any]:
        """The fields at a position, or the live variables at a point."""
        state = key[len(self.blank)]
        return dict(zip(self.real.fields, key, strict=False)) if state is None else self.variables(state)

    def functions(self, definitions: list[ast.FunctionDef], helpers: dict[str, Any]) -> list[Any]:
        """Compile definitions into functions that see the rules' globals and `helpers`, and keep the rules' lines."""
        scope = {"__builtins__": builtins, "__name__": self.real.rules.__module__, **self.flow.namespace}
        scope |= {f"{name}@": helper for name, helper in helpers.items()}
        made = []
        for definition in definitions:
            definition.name = self.name
            exec(compile(ast.Module([definition], []), self.real.rules.__code__.co_filename, "exec"), scope)
            made.append(scope.pop(self.name))
            made[-1].__definition__ = definition
        return made

    def labels(self, cut: Cut) -> dict[str, int]:
        """The index in a state of each of a cut's variables, by the user's name. A helper's names hide its caller's."""
        flow, places = self.flow, {name: index for index, name in enumerate(cut.variables, 1)}
        live = [name for name in flow.labels if name in places]
        named = {flow.indices[name]: places[name] for name in live if flow.indices.get(name)}
        return named | {flow.labels[name]: places[name] for name in live if flow.labels[name]}

    def piles_in(self, state: State) -> Iterator[tuple[Any, tuple[int, ...]]]:
        """The kinds of each pile of face-down cards at a point, and how many of each are left."""
        return piles_in(state)

    def variables(self, state: State) -> Variables:
        """The live variables at a point."""
        return Variables(self.picked(state, self.labels(self.cuts[state[0]])))

    def picked(self, state: State, indices: Mapping[str, int]) -> dict[str, Any]:
        """Those of the variables at some indices in a state that are set, each under the name given for its index."""
        found = {name: state[index] for name, index in indices.items()}
        if {*map(type, found.values())} <= {int}:  # which are not changed by freezing
            return found
        values = self.states.thaw(state)[0]
        return {name: values[index] for name, index in indices.items() if values[index] is not Missing.VALUE}

    @cached_property
    def unchanged(self) -> set[str]:
        """The fields that the rules never set, that hold no list, set or dict, and whose names nothing else has."""
        inside = (each for definition in self.definitions for each in ast.walk(definition))
        stored = {each.id for each in inside if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
        fixed = {name for name, value in zip(self.real.fields, self.real.start, strict=True) if thawed(value) is value}
        return fixed - {self.flow.labels.get(name) for name in stored}

    def names_at(self, line: int) -> set[str] | None:
        """The names of the variables that are live at the choices on a line; None if it has no choice."""
        cuts = [cut for cut in self.cuts if cut.line == line and cut.verb == "choose"]
        return {name for cut in cuts for name in self.labels(cut)} if cuts else None

    @cached_property
    def sorted_names(self) -> set[str]:
        """The names of the lists that may be sorted at a choice."""
        choices = [cut for cut in self.cuts if cut.verb == "choose"]
        return {self.flow.labels[name] for cut in choices for name in cut.variables if name in self.hands}

    def as_kept(self, variables: Mapping[str, Any]) -> dict[str, Any]:
        """Variables by their names in the rules, with each list sorted that the points keep sorted."""
        names, in_order = self.sorted_names, self.helpers["in_order"]
        return {name: in_order(copy.copy(value)) if name in names else value for name, value in variables.items()}

    def frozen(self, values: tuple[Any, ...]) -> State:
        """The hashable state for `values`: a cut's number, and then its live variables."""
        try:
            return self.states.freeze(values, self._unordered[values[0]])
        except Overgrown as overgrown:
            name = self.flow.labels[self.cuts[values[0]].variables[overgrown.args[0] - 1]] or "a number"
            advice = "If that has no end, bound it: cap it, or move it to a tally with t.count."
            raise TooLarge(f"A number has passed a million digits. Still growing: {name}. {advice}") from None
        except RecursionError:
            raise CannotMerge("a variable holds objects that are nested too deeply") from None

    def has_token(self, value: Any, token: str) -> bool:
        """Whether a value gets the `token` that stood for it in another process's states. Tokens are given in order."""
        try:
            return self.states.token(value) == token
        except (Changeable, CannotMerge):
            return False

    def _for_reruns(self, state: State, options: tuple[Any, ...]) -> tuple[Any, State]:
        """The function and state that run a point's later ways, without working out its options again if safe."""
        if (number := state[0]) not in self._reruns:
            made = Rerun(self.definitions[number], self.flow.namespace)
            self._reruns[number] = made, self.functions([made.definition], self.helpers)[0]
        (rerun, function), (values, can_change) = self._reruns[number], self.states.thaw(state)
        holds_objects = can_change and not all(map(is_data, values))
        if not rerun.is_possible or holds_objects or (can_change and rerun.may_change_objects) or not is_plain(options):
            return self._from_cut[number], state
        pairs = zip(self.cuts[number].variables, values[1:], strict=True)
        return function, self.frozen((number, *(value if name in rerun.names else None for name, value in pairs)))

    def _check_outside(self) -> None:
        """Whole steps may use a global list as scratch paper. At a point it would hold what another way had written."""
        for holder in self._outside:
            if holder.has_changed():
                raise CannotMerge(f"the rules change {holder.name}, which is none of their own variables")

    def _run(self, t: Turn, /, *place: Any, **_: Any) -> Any:
        state = place[-1]
        given = frozen(place[:-1]) if self.keeps_position else self.blank  # before the rules can change a list there
        if self.flow.turn_attributes or self.draws_uniformly:
            self.states.values[THE_TURN] = t
        if state is None:
            reached = self._from_cut[0](t, *place[:-1])
        elif (fan := self.fans.get(state[0])) and (numbers := fan.numbers(tuple(state[index] for index in fan.read))):
            t._log = _RESUMED_LOG
            if (number := t._happen(numbers, (1,) * len(numbers))) < 0:
                t.count(self.jumps[state[0]][0])
                t.count(TABLE, -number)
                return t.again(*place)
            cut, *values = fan.head(number)
            reached = self._from_cut[cut](t, *values, *self.states.thaw(state)[0][1:])
        else:
            t._log = _RESUMED_LOG
            self._check_outside()
            if state[0] in self.jumps:
                tally, exits = self.jumps[state[0]]
                t.count(tally)
                return t.again(*self.blank, t.chance(exits) + state[1:])
            function, event = self._from_cut[state[0]], t.first_event() if isinstance(t, Enumerator) else None
            may_skip = not self.draws_uniformly and not self.real._draws_unseen
            if event is not None and len(event.options) > _FEW_OPTIONS and may_skip:
                if (rerun := self._rerun)[0] is not event:
                    rerun = self._rerun = event, *self._for_reruns(state, event.options)
                function, state = rerun[1:]
            known, values = self._thawed
            if known is not state:
                (_cut, *values), can_change = self.states.thaw(state)
                self._thawed = (None if can_change else state), values
                if can_change and self.draws_uniformly:
                    uniform_draws().take_over(t, can_change)
            reached = function(t, *values)
            while reached[0] and not t._events:  # t.uniform is no event in itself, and every point must begin with one
                if self.cuts[reached[0]].verb in ("choose", "simultaneous"):
                    raise CannotMerge("a choice comes between a uniform draw and the first look at it")
                reached = self._from_cut[reached[0]](t, *reached[1:])
        if reached[0]:
            self._check_outside()
            if t._ending is not None:
                raise CannotMerge("an ending is made before a chance or a choice")
            fields = given if self.keeps_fields[reached[0]] else self.blank
            t._ending = tuple.__new__(Ending, ("again", 0, (*fields, self.frozen(reached))))
            return t._ending
        ending = reached[1]
        if ending is t._ending and ending is not None and ending[2] is not None:
            if len(ending[2]) != len(self.blank):
                raise RulesError(
                    f"The next position has {len(ending[2])} field(s), but the game has {len(self.blank)}: "
                    f"({', '.join(self.real.fields)}). Pass each field, in that order."
                )
            t._ending = ending = tuple.__new__(Ending, ("again", ending[1], (*ending[2], None)))
        return ending
