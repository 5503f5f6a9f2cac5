"""Solutions in folders and in pickles."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from zermelo.errors import TooLarge, Unsupported, ZermeloError
from zermelo.model.inputs import Inputs
from zermelo.model.reading.watching import watching
from zermelo.solution.backend import Backend
from zermelo.solution.keeping import check_unchanged, holds_listing, holds_merges, keep, lists_alike, opened
from zermelo.solution.request import Request
from zermelo.solution.root import Root
from zermelo.stages.kept.in_store import InStore
from zermelo.stages.kept.parts import LostEntry
from zermelo.store.codec import Codec, NotData
from zermelo.store.doubts import Doubts
from zermelo.store.entries import Entry
from zermelo.store.folder import Store, WrongFolder, is_released
from zermelo.store.identity import Identity, Subject, settings_text
from zermelo.support.files import PathLike
from zermelo.support.notes import warn_of

# The identity that a pickle's entries were made under, and those entries.
Carried = tuple[dict[str, str], dict[str, Entry]]
Open = Callable[[], tuple[Backend, bool] | None]  # gives what `opened` gives

_SOLVED_AGAIN = "solved-again"  # the store inside one of Zermelo 0.1.0 whose answers are in doubt


def from_store(request: Request, path: PathLike, solve: Callable[[Request], Backend]) -> Backend:
    """Open what a store holds, solve the rest, and keep that too. A solve that fails leaves no new folder."""
    subject = _subject(request)
    identity = subject.identity(Store.identity_at(path))
    store, codec = Store.open(path, identity.parts, identity.variant, create=False), identity.codec
    with watching() as accesses:
        in_store = InStore(store, codec, request.executor)
        store.before_writing = lambda: subject.check_accesses(accesses)
        given, request = request, replace(request, in_store=in_store)
        # Compiled kernels are made for arrays that can be written to.
        read = partial(store.read, writable=True)
        open_it = partial(opened, request, codec, read, in_store.damaged)
        if is_released(identity.parts) and store.names():
            doubts = Doubts(request.game, request.strategies) if holds_listing(store) else None
            doubt = doubts and (doubts.of_state() or (holds_merges(store) and doubts.of_merging()) or identity.doubt)
            if identity.unrecorded and not doubt:
                return _vouched_for(open_it, store, identity.unrecorded)
            if doubt := doubt or (doubts and doubts.of_inputs()):
                return _if_listed_alike(request, open_it, store) or _solved_anew(given, store, doubt, solve)
        if found := open_it():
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


def _vouched_for(open_it: Open, store: Store, unrecorded: str) -> Backend:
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


def _if_listed_alike(request: Request, open_it: Open, store: Store) -> Backend | None:
    """The solution in a store, if its graph is small, and listing the game again gives the very same graph.

    Rules that keep state are refused here, since a later solve would start from the state that these runs leave.
    """
    if (store.path / _SOLVED_AGAIN).exists():
        return None
    with suppress(TooLarge, Unsupported):
        with Inputs(request.game, request.strategies, request.tuning).running():
            found = open_it()
        if found and lists_alike(found[0]):
            return found[0]
    return None


def _solved_anew(request: Request, store: Store, doubt: str, solve: Callable[[Request], Backend]) -> Backend:
    """Leave the entries of Zermelo 0.1.0 as they are, and use a store of today's inside its folder if possible."""
    inner, note = store.path / _SOLVED_AGAIN, f"{store.path} was written by Zermelo 0.1.0, which could go wrong where"
    is_new = not inner.exists()
    try:
        _subject(request).identity()
        can_keep = not is_new or os.access(store.path, os.W_OK)
    except Unsupported:
        can_keep = False
    if is_new:
        warn_of([f"{note} {doubt}. So the game is solved again{f', into {inner}' * can_keep}."])
    return from_store(request, inner, solve) if can_keep else solve(request)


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
    _write(Store.open(path, identity.parts, identity.variant), identity.codec, root.backend)


def carried(root: Root) -> tuple[Request, Carried | None]:
    """For a pickle: the request, and the entries that a store would hold, if it could."""
    request, entries = replace(root.own_request(), store=None, executor=None), dict[str, Entry]()
    request = replace(request, progress=False) if callable(request.progress) else request
    check_unchanged(root.backend)

    def write(name: str, entry: Entry) -> str:
        entries[name] = entry._replace(checksum=name)
        return name

    with suppress(Unsupported, NotData):
        identity = _subject(request).identity()
        if root.is_what_solve_finds:
            keep(root.backend, identity.codec, write)
            return request, (_in_full(identity), entries)
    return request, None


def from_carried(request: Request, kept: Carried | None) -> Backend | None:
    """The solution that a pickle holds, unless the rules have come to mean something else."""
    found: Any = None
    if kept is not None and _in_full(identity := _subject(request).identity()) == kept[0]:
        found = opened(request, identity.codec, kept[1].get, LostEntry)
    return found and found[0]


def _in_full(identity: Identity) -> dict[str, str]:
    return identity.parts | ({"variant": identity.variant} if identity.variant else {})


def _subject(request: Request) -> Subject:
    return Subject(request.game, request.objective, request.strategies, request.average)


def _write(store: Store, codec: Codec, backend: Backend) -> None:
    store.create()
    try:
        keep(backend, codec, lambda name, entry: store.write(name, entry.facts, entry.arrays))
    except NotData as obstacle:
        kinds = "numbers, text, tuples, lists, sets, dicts, enums, named tuples and frozen dataclasses"
        warn_of([f"{store.path} holds no values, so the game will be solved again: {obstacle}. It can hold {kinds}."])
