"""Solve a game in a store: carry on from what has been done, and start a task again where its entries were lost."""

import string
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from time import perf_counter
from typing import Any

from zermelo.errors import ZermeloError
from zermelo.graph.effects import Effect
from zermelo.model.compiled.chunks import NewObjects
from zermelo.model.compiled.listing import CompiledListing
from zermelo.model.obstacles import CannotStage
from zermelo.stages.job import Job, Stages
from zermelo.stages.kept.parts import FORM, INDEX, LostEntry, index_entry, opened_stages, writable
from zermelo.stages.kept.schedule import Schedule
from zermelo.stages.kept.tasks import Worker
from zermelo.store.codec import Codec, NotData
from zermelo.store.folder import WORK, Store
from zermelo.store.identity import fingerprint_of
from zermelo.store.syntax import digest
from zermelo.support.executors import workers_in
from zermelo.support.progress import Report

_LAYOUT = f"{WORK}plan"  # the entry that says how all workers number objects and split rounds
_MOST_TRIES = 20  # how often a solve starts again for any one cause


@dataclass
class InStore:
    """Solves a job in stages, keeping its work in `store`. The tasks go to `executor`, or run in this process."""

    store: Store
    codec: Codec
    executor: Any = None
    notes: list[str] = field(default_factory=list)  # remarks on the rules, to be stored with the solution
    why_not: str = "it is small, or of a kind that is solved whole"  # empty once the game has been solved here

    def damaged(self, name: str) -> ZermeloError:
        """The error for a damaged part that a question needs. Removes the index, so that the next solve mends it."""
        with suppress(ZermeloError):  # the folder may be read-only
            self.store.remove(INDEX)
        return ZermeloError(f"The store {self.store.path} is damaged in {name}. Solve with it again to mend it.")

    def __call__(self, job: Job, listing: CompiledListing, has_cycles: bool, report: Report) -> Stages | None:
        """Gives None for a game whose positions cannot be written as data."""
        try:
            stages = self._solve(job, listing, has_cycles, report)
        except (NotData, CannotStage) as obstacle:
            self.why_not = str(obstacle)
            self._clear(WORK)
            if isinstance(obstacle, NotData):
                return None
            raise
        self.why_not = ""
        self._clear(WORK)
        return stages

    def _solve(self, job: Job, listing: CompiledListing, has_cycles: bool, report: Report) -> Stages:
        tries, is_wide, heap = Counter[str](), False, listing.model.heap
        while True:
            index = self.store.read(INDEX)  # which another process may have written
            if index and (stages := opened_stages(job, self.codec, index, self.store.read, self.damaged)):
                return stages
            if max(tries.values(), default=0) > _MOST_TRIES:
                raise ZermeloError(f"The store {self.store.path} keeps losing {tries.most_common(1)[0][0]}.")
            known = heap.atoms() if listing.has_plain_keys else writable(heap.field_objects(), self.codec)
            kept = self.store.read(_LAYOUT)
            layout = kept.facts if kept else self._fix_layout(job, [*known, *string.printable])
            objects = list(map(self.codec.decode, layout["objects"]))
            mark = digest(str((FORM, layout["objects"], job.merges)), fingerprint_of(job.game, job.game.stage))[:8]
            worker = Worker(job, objects, self.store, self.codec.objects, mark)
            schedule = Schedule(worker, self.executor, layout["spread"], layout.get("shard_edges", 0), report)
            try:
                if self._do_tasks(schedule, objects, has_cycles, is_wide):
                    tries[INDEX] += 1
                else:
                    self._clear(f"part.{mark}.")
                    is_wide = True
            except NewObjects as new:
                tries[_LAYOUT] += 1
                if tries[_LAYOUT] > _MOST_TRIES:
                    raise NotData("new floats or the like keep turning up in its positions") from None
                self._clear(f"{WORK}{mark}.")
                self._fix_layout(job, [*objects, *new.objects])
            except LostEntry as lost:
                tries[lost.name] += 1
                schedule.forget(lost.name)

    def _do_tasks(self, schedule: Schedule, objects: list[Any], has_cycles: bool, is_wide: bool) -> bool:
        """Do every task, and write the index. Gives False, with no index, if a score overflows its byte."""
        job, began = schedule.job, perf_counter()
        encoded, totals = schedule.explore()
        effects, explored = [Effect(*self.codec.decode(each)) for each in encoded], perf_counter()
        job.check_found(job.goal(effects, totals), has_cycles)
        if (solved := schedule.solve(effects, totals, is_wide)) is None:
            return False
        parts, totals = solved
        goal = job.goal(effects, totals)
        goal.outline.effort.seconds, goal.outline.effort.solving_seconds = explored - began, perf_counter() - explored
        self.store.write(INDEX, index_entry(job, self.codec, objects, goal, parts, self.notes).facts, {})
        return True

    def _fix_layout(self, job: Job, objects: Iterable[Any]) -> Any:
        """Fix the numbers of the objects that positions may hold, and how rounds are split into shards."""
        members = [each for one in objects for each in (type(one) if isinstance(one, Enum) else [one])]
        encoded = {str(data): data for data in map(self.codec.encode, members) if data is not None}
        layout: dict[str, Any] = {"objects": [None, None, *encoded.values()], "spread": 2 * workers_in(self.executor)}
        layout["shard_edges"] = job.tuning.lone_shard_edges if self.executor is None else 0
        self.store.write(_LAYOUT, layout, {})
        return layout

    def _clear(self, prefix: str) -> None:
        for name in self.store.names(prefix):
            self.store.remove(name)
