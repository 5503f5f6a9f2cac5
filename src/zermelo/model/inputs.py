"""Hold the rules to their inputs: all that they can read besides their position and their events.

While rules run, they must not change an input that they also read, as that is state which the position leaves out.
Between runs, the user may change an input, and an answer that was found before must then not be mixed with new runs.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from zermelo.errors import RulesError, Unsupported
from zermelo.graph.keys import TOLD_BY_IDENTITY
from zermelo.model.obstacles import CannotMerge
from zermelo.model.reading import known
from zermelo.model.reading.fills import Filling
from zermelo.model.reading.links import Place
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.repeatability import unrepeatable
from zermelo.model.reading.shared_results import shared_result
from zermelo.model.reading.snapshot import Attributes, Holder, Items, Opaque, are_same, as_dict, holders_in, holders_of
from zermelo.model.reading.state import StateReading
from zermelo.model.reading.watching import Access, stamp, watching
from zermelo.model.sharing import judging_shared
from zermelo.rules.faults import located
from zermelo.rules.frozen import Frozen, parts_in
from zermelo.rules.game import Game, Position
from zermelo.rules.lookout import LOOKOUT
from zermelo.support.tuning import Tuning

_DRAW = "Use t.flip, t.roll or t.chance for every chance. A strategy may return a dict from option to weight."
_KEEP = (
    "Each step is run many times and in no fixed order, so rules must have no memory of their own. Keep all that "
    "changes in the position, and make any list or object that a step needs inside it. For a memo, use functools.cache."
)


class Inputs:
    """A record of what a game and its strategies can read."""

    def __init__(self, game: Game, strategies: Any = None, tuning: Tuning | None = None) -> None:
        self._game, self._strategies, self._tuning = game, strategies, tuning or Tuning()
        self._accesses: dict[Access, Any] = {}
        self.record()

    def record(self) -> None:
        """Take things as they are now."""
        self._reach = Reach.of(self._game, self._strategies)
        self._reading = reading = StateReading(self._reach)
        self._suspects = reading.suspects()
        self._growing = [each for each in reading.holders if reading.only_grows(each)]
        self._constant = [each for each in reading.holders if each not in self._growing]
        self._unseen = [each for each in self._constant if isinstance(each, Opaque) and each.is_unseen]
        self._accesses = {access: stamp(access.path) for access in self._accesses}
        self._trial: Any = None  # a `StateTrial`, once the rules have changed a suspect
        self._in_position: tuple[Position | None, list[Holder]] = None, []
        self._is_running = False

    def changed(self) -> list[str]:
        """The names of what is no longer as it was recorded, and of what cannot be seen to be."""
        if self._is_running:
            return []
        names = [name for each in self._changed_holders() + self._unseen for name in each.changed_names()]
        for holder in self._growing:
            if holder.has_changed():
                old = {key: each for key, each in as_dict(holder.recorded).items() if key in holder.target}
                names += [holder.name] * (not are_same([holder.target[key] for key in old], [*old.values()]))
        for access, old_stamp in self._accesses.items():
            if access.reads and (access.path is None or stamp(access.path) != old_stamp):
                names.append(access.path or f"what {access.event} gives")
        return list(dict.fromkeys(names))

    def refusal(self, names: list[str]) -> Unsupported:
        """The error for a question that needs the rules as they were."""
        is_sure = not self._unseen and all(each.path for each in self._accesses)
        mend = "Solve it again, or put that back. To compare several values, make it a keyword-only parameter."
        return Unsupported(
            f"{', '.join(names[:5])} {'changed' if is_sure else 'may have changed'} after {self._game.name} was "
            f"solved, and this question runs the rules again. "
            + (mend if is_sure else "Read what the rules need into lists or dicts before solving.")
        )

    @contextmanager
    def running(self) -> Iterator[None]:
        """A context in which the rules run. Raises `RulesError` if they are not repeatable or keep state."""
        if self._is_running:
            yield
            return
        self._check_repeatable()
        fillable = [each.target for each in self._growing + self._suspects if isinstance(each, Items)]
        filling = Filling(self._reach, fillable + self._reading.logs, self._reading.scratch)
        token = LOOKOUT.set(self if self._suspects or self._reading.may_change_positions else None)
        identities = TOLD_BY_IDENTITY.set(self._reach.objects if self._reach.tests_identity else None)
        self._is_running = True
        try:
            with watching() as accesses, judging_shared(self._game, self._tuning, self._reach):
                yield
        finally:
            self._is_running = False
            LOOKOUT.reset(token)
            TOLD_BY_IDENTITY.reset(identities)
        self._accesses |= accesses
        self._check_no_state(accesses)
        filling.note(self._constant)
        for holder in self._growing:
            holder.recorded = holder.read()

    def before_run(self, position: Position) -> None:
        if self._reading.may_change_positions and position is not self._in_position[0]:
            self._in_position = position, list(self._holders_in(position))

    def after_run(self, game: Game, position: Position, events: Sequence[Any] = ()) -> None:
        for holder in self._in_position[1] if position is self._in_position[0] else ():
            if holder.has_changed():
                raise self._fault(
                    self._reading.place_of(holder),
                    f"The rules change {holder.changed_names()[0]}, which is inside their position and is shared by "
                    "every way through the step. Change a copy, or hold a tuple or a frozen dataclass in the field.",
                )
        if self._trial is None:
            for holder in self._suspects:
                if holder.has_changed():
                    return self._try_states(holder, game, position, events)
        elif hasattr(game, "real") or position not in self._trial.positions:
            self._try_states(next(iter(self._trial.changed), self._suspects[0]), game, position, events)

    def _holders_in(self, position: Position) -> Iterator[Holder]:
        """The holders inside a position, such as the attributes of an object in a field."""
        reader, seen = self._reach.reader, set()
        pending = [pair for pair in zip(self._game.fields, position, strict=False) if not known.is_atom(pair[1])]
        for name, value in pending:  # grows as it goes
            if type(value) in (tuple, frozenset) or isinstance(value, Frozen):
                pending += [(name, each) for each in parts_in(value) or value if type(each) not in known.ATOMS]
            elif id(value) not in seen and id(value) not in self._reach.found:
                seen.add(id(value))
                yield from holders_in(value, name, reader, set())
                pending += [(each.name, each.value) for each in reader.links(value, name) if each.how != "inner"]
                pending += [(name, cell) for cell in getattr(value, "__closure__", None) or ()]

    def _try_states(self, holder: Holder, game: Game, position: Position, events: Sequence[Any]) -> None:
        """Refuse the rules for changing a holder, unless that makes no difference from a position on."""
        from zermelo.model.harmless import Matters, StateTrial

        place, restorable = self._reading.place_of(holder), [each for each in self._suspects if each.can_restore]
        refusal = located(RulesError(_why_state(holder)), game, position, events, str(place or game.source))
        if not holder.can_restore:
            raise refusal
        if hasattr(game, "real"):  # rules cut at points, whose runs stop halfway through a step
            for each in restorable if self._trial is None else ():
                if each.has_changed():
                    each.restore(each.recorded)
            raise CannotMerge(f"{place or game.source}: the rules change {holder.name}")
        is_by_key, token = self._reading.is_used_by_key, LOOKOUT.set(None)
        try:
            trial = self._trial or StateTrial(game, restorable, self._reach.objects, is_by_key, self._tuning)
            trial.extend(position)
        except Matters:
            raise refusal from None
        finally:
            LOOKOUT.reset(token)
        if holder not in trial.changed or self._is_reached_by_others(trial.changed):
            raise refusal
        self._trial = trial
        self._growing += [each for each in trial.growing if each in trial.changed and each not in self._growing]
        self._constant = [each for each in self._constant if each not in self._growing]

    def _is_reached_by_others(self, holders: set[Holder]) -> bool:
        """Whether some holders are within reach of what a trial leaves out: strategies, `canonical=` and caches."""
        fixed = self._strategies.values() if isinstance(self._strategies, Mapping) else ()
        remembering = self._reading.remembering()
        if remembering and any(isinstance(each, Attributes) for each in holders):
            return True  # a method reaches its object through `self`
        others = Reach([("", each) for each in (*fixed, self._game.canonical, *remembering)], self._reach.reader.home)
        return not {each.identity for each in holders_of(others, set())}.isdisjoint(each.identity for each in holders)

    def _changed_holders(self) -> list[Holder]:
        changed = [each for each in self._constant if each.has_changed()]
        if changed and self._trial and self._trial.is_in_tried_state():
            return [each for each in changed if each not in self._trial.changed]
        return changed

    def _check_repeatable(self) -> None:
        if unknown := unrepeatable(self._reading):
            mend = _DRAW if known.is_random(unknown.value) else f"Make what it gives a parameter. {_DRAW}"
            raise self._fault(unknown.place, f"The rules use {unknown.name}, so no two runs need be alike. {mend}")
        for holder in self._unseen:
            if isinstance(holder.target, Iterator):
                raise self._fault(
                    self._reading.place_of(holder),
                    f"The rules use the iterator {holder.name}, which each run would find further on. "
                    "Read it into a tuple before solving, and keep an index in the position.",
                )

    def _check_no_state(self, accesses: dict[Access, Any]) -> None:
        for holder in self._changed_holders():
            raise self._fault(self._reading.place_of(holder), _why_state(holder))
        for access, first in accesses.items():
            is_written = any(each.path == access.path and each.writes for each in accesses)
            if access.reads and access.path and (is_written or stamp(access.path) != first):
                raise self._fault(access.place, f"The rules read {access.path}, which changed while they ran. {_KEEP}")
        if shared := shared_result(self._reading):
            raise self._fault(
                shared[1],
                f"{shared[0]} gives every run the same list or object, and this line may change it. "
                "Remember a tuple in its place, or change a copy.",
            )

    def _fault(self, place: Place | None, text: str) -> RulesError:
        return RulesError(f"{place or self._game.source}: {text}")


def _why_state(holder: Holder) -> str:
    name = (holder.changed_names() or [holder.name])[0]
    if known.is_random(holder.target):
        return f"The rules draw from {name}, so no two runs need be alike. {_DRAW}"
    return f"The rules change {name}, which outlives the step and may be read again. {_KEEP}"
