"""Solutions in folders and in pickles."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from zermelo.errors import Unsupported, ZermeloError
from zermelo.model.reading.watching import watching
from zermelo.solution.backend import Backend
from zermelo.solution.keeping import check_unchanged, keep, opened
from zermelo.solution.request import Request
from zermelo.solution.root import Root
from zermelo.stages.kept.in_store import InStore
from zermelo.stages.kept.parts import LostEntry
from zermelo.store.codec import Codec, NotData
from zermelo.store.entries import Entry
from zermelo.store.folder import Store, WrongFolder
from zermelo.store.identity import Subject, settings_text
from zermelo.support.files import PathLike
from zermelo.support.notes import warn_of

# The identity that a pickle's entries were made under, and those entries.
Carried = tuple[dict[str, str], dict[str, Entry]]


def from_store(request: Request, path: PathLike, solve: Callable[[Request], Backend]) -> Backend:
    """Open what a store holds, solve the rest, and keep that too. A solve that fails leaves no new folder."""
    subject = _subject(request)
    identity = subject.identity(Store.identity_at(path))
    store, codec = Store.open(path, identity.parts, create=False), identity.codec
    with watching() as accesses:
        in_store = InStore(store, codec, request.executor)
        store.before_writing = lambda: subject.check_accesses(accesses)
        request = replace(request, in_store=in_store)
        # Compiled kernels are made for arrays that can be written to.
        read = partial(store.read, writable=True)
        if identity.unrecorded and store.names():
            return _vouched_for(lambda: opened(request, codec, read, in_store.damaged), store, identity.unrecorded)
        if found := opened(request, codec, read, in_store.damaged):
            backend, is_kept = found
        else:
            backend, is_kept = solve(request), not in_store.why_not
            if request.executor is not None and in_store.why_not:
                warn_of([f"{request.game.name} was solved in this process, not by the workers: {in_store.why_not}."])
    subject.check_accesses(accesses)
    if not is_kept:
        subject.check_still(identity)
        _write(store, codec, backend)
    return backend


def _vouched_for(open_it: Callable[[], tuple[Backend, bool] | None], store: Store, unrecorded: str) -> Backend:
    """The solution in a store whose identity leaves out something that the rules use, if it passes the whole check."""
    try:
        if (found := open_it()) and not found[0].verify()._sampled:
            return found[0]
        reason = "cannot be checked at every position"
    except ZermeloError:
        reason = "does not pass the check against the rules as they are now"
    raise WrongFolder(
        f"{store.path} was written by Zermelo 0.1.0, which kept no record of {unrecorded}, and its solution {reason}. "
        "Name another folder, or delete this one."
    )


def for_row(request: Request, row: Mapping[str, Any]) -> Request:
    """The request for one row of a study, with that row's own store in place of the study's folder."""
    assert request.store is not None
    return replace(request, store=Store.path_for_row(request.store, settings_text(request.game, row)))


def save(root: Root, path: PathLike) -> None:
    """Keep a solution in a folder."""
    if not root.is_what_solve_finds:
        raise Unsupported("A store holds the one equilibrium that solve finds. To keep this one, pickle it.")
    if root.backend.facts().is_searched:  # a store holds every position
        root = root._replace(backend=root.solve(replace(root.own_request(), search=False)))
    check_unchanged(root.backend)
    identity = _subject(root.own_request()).identity(Store.identity_at(path))
    _write(Store.open(path, identity.parts), identity.codec, root.backend)


def carried(root: Root) -> tuple[Request, Carried | None]:
    """For a pickle: the request, and the entries that a store would hold, if it could."""
    request, entries = replace(root.own_request(), store=None, executor=None), dict[str, Entry]()
    request = replace(request, progress=False) if callable(request.progress) else request
    check_unchanged(root.backend)

    def write(name: str, entry: Entry) -> str:
        entries[name] = entry._replace(checksum=name)
        return name

    with suppress(Unsupported, NotData):
        parts, codec, _ = _subject(request).identity()
        if root.is_what_solve_finds:
            keep(root.backend, codec, write)
            return request, (parts, entries)
    return request, None


def from_carried(request: Request, kept: Carried | None) -> Backend | None:
    """The solution that a pickle holds, unless the rules have come to mean something else."""
    found: Any = None
    if kept is not None and (identity := _subject(request).identity()).parts == kept[0]:
        found = opened(request, identity.codec, kept[1].get, LostEntry)
    return found and found[0]


def _subject(request: Request) -> Subject:
    return Subject(request.game, request.objective, request.strategies, request.average)


def _write(store: Store, codec: Codec, backend: Backend) -> None:
    store.create()
    try:
        keep(backend, codec, lambda name, entry: store.write(name, entry.facts, entry.arrays))
    except NotData as obstacle:
        kinds = "numbers, text, tuples, lists, sets, dicts, enums, named tuples and frozen dataclasses"
        warn_of([f"{store.path} holds no values, so the game will be solved again: {obstacle}. It can hold {kinds}."])
