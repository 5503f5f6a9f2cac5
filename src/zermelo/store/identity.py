"""What a store is the solution of, part by part, so that a refusal can name the difference.

Equal identities must mean equal answers. So rules that reach anything which `model/reading` does not know to be safe
have no identity, and cannot be stored.
"""

import dis
import inspect
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from zermelo.errors import Unsupported
from zermelo.model.reading import known
from zermelo.model.reading.effects import Effects
from zermelo.model.reading.links import Place, codes_in, instructions, line_of
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.traits import Traits
from zermelo.model.reading.watching import Access
from zermelo.rules.game import Game
from zermelo.rules.strategies import FixedStrategies, Strategy
from zermelo.solvers.quantities import Objective
from zermelo.store.codec import Codec, NotData
from zermelo.store.fingerprints import Fingerprints, Unreadable
from zermelo.store.folder import SCHEME, is_released
from zermelo.store.released import ReleasedFingerprints
from zermelo.store.supplements import check_caches, supplemented
from zermelo.store.syntax import digest
from zermelo.store.variants import orders_read, variant_of

_INSIDES = {"__globals__", "f_globals", "f_locals", "__closure__", "__code__", "__builtins__"}
_INSIDES |= {"__reduce__", "__reduce_ex__", "__getstate__"}  # which give attributes in the order that they were set


class Identity(NamedTuple):
    """The parts for a manifest, and the codec that knows the classes and objects which the rules refer to."""

    parts: dict[str, str]
    codec: Codec
    unrecorded: str = ""  # in an identity of Zermelo 0.1.0, something that the rules use and that no part covers
    # A hash of what entries depend on besides the parts, which may change though the game is still the user's own:
    # the rules that the user's code is translated into, and what `variants.py` lists.
    variant: str = ""
    doubt: str = ""  # in an identity of Zermelo 0.1.0, why only listing the game again can show that it is the same


@dataclass
class Subject:
    """All that answers depend on. How the game is explored, told, shown or rounded is no part of it."""

    game: Game
    objective: Objective
    strategies: Mapping[int, Strategy] | None = None
    average: bool = False

    def identity(self, stored: Mapping[str, str] | None = None) -> Identity:
        """The identity, under the same scheme as a `stored` one that it is to be compared with."""
        with _refusing(self.game):
            if stored is not None and is_released(stored):
                return self._as_released()
            prints, parts, _ = self._hashed()
            check_caches(prints)
            return self._identity(prints, parts)

    def check_still(self, identity: Identity) -> None:
        """Refuse to store a solve after which the identity is no longer what it was before."""
        if is_released(identity.parts):
            return
        with _refusing(self.game):
            now, old = self._identity(*self._hashed()[:2]), identity.parts
            changed = [name for name in now.parts | old if now.parts.get(name) != old.get(name)]
            if changed := changed or ["something"] * (now.variant != identity.variant):
                raise Unreadable(f"{changed[0]}, which changed while the game was solved")

    def check_accesses(self, accesses: Iterable[Access]) -> None:
        """Refuse to store a solve during which the user's code read a file or the like."""
        with _refusing(self.game):
            for access in list(accesses):
                if access.reads:
                    raise Unreadable(f"{access.path or access.event} ({access.place})")

    def _identity(self, prints: Fingerprints, parts: dict[str, str]) -> Identity:
        """A translated game is known by the code as written, so that its store outlasts a change to the translator."""
        assert prints.reach is not None
        variant = variant_of(prints, prints.reach)
        if (written := self.game._written) is None:
            return Identity(SCHEME | parts, Codec(prints.objects), variant=digest(*variant) if variant else "")
        from zermelo.store.written import WrittenFingerprints

        own = WrittenFingerprints(_home_of(written), reach=Reach.of(written, self.strategies))
        as_written = replace(self, game=written)._asked(own) | supplemented(own)[0]
        return Identity(
            SCHEME | as_written, Codec(prints.objects), variant=digest(str(sorted(parts.items())), *variant)
        )

    def _asked(self, prints: Fingerprints) -> dict[str, str]:
        prints.reach = prints.reach or Reach.of(self.game, self.strategies)
        parts = prints.of_game(self.game)
        parts["objective"] = f"{'minimize' if self.objective.minimize else 'maximize'} {self.objective.name}"
        parts["average"] = str(bool(self.average))
        for player, strategy in sorted(FixedStrategies(self.game, self.strategies).by_player.items()):
            parts[f"strategy of player {int(player)}"] = prints.shown(strategy)
        return parts

    def _hashed(self) -> tuple[Fingerprints, dict[str, str], list[str]]:
        """The hashes, the parts, and the supplements' names. Raises `Unreadable` for what no hash can cover."""
        _check_known(reach := Reach.of(self.game, self.strategies))
        prints = Fingerprints(_home_of(self.game), Effects(Traits(reach)))
        prints.reach = reach
        parts = self._asked(prints)
        reads, supplements = supplemented(prints)
        if prints.consulted:
            _check_known(Reach([("a solution's game", each) for each in prints.consulted], prints.home))
        return prints, parts | reads, supplements

    def _as_released(self) -> Identity:
        try:
            prints, _, unrecorded = self._hashed()
            check_caches(prints)
            orders = prints.reach and orders_read(prints, prints.reach)
        except Unreadable as error:
            unrecorded, orders = [str(error)], []
        prints = ReleasedFingerprints(_home_of(self.game))
        parts, doubt = self._asked(prints) | prints.reads(), "the rules may read the order of a set" * bool(orders)
        return Identity(parts, Codec(prints.objects), "".join(unrecorded[:1]), doubt=doubt)


def fingerprint_of(game: Game, function: Any) -> str:
    """What stands for one more function of a game's, with all that it reads."""
    prints = Fingerprints(_home_of(game))
    try:
        return str((prints.shown(function), sorted(supplemented(prints)[0].items())))
    except (Unreadable, RecursionError) as error:
        raise NotData(f"stage= uses {error}") from None


def settings_text(game: Game, settings: Mapping[str, Any]) -> str:
    """A text that tells some settings from any other values of theirs."""
    prints = Fingerprints(_home_of(game))
    with _refusing(game):
        texts = [f"{name}={prints.shown(settings[name])}" for name in sorted(settings)]
        return ",".join(texts + [f"{name}={text}" for name, text in sorted(supplemented(prints)[0].items())])


def _home_of(game: Game) -> dict[str, Any]:
    return getattr(inspect.unwrap(game.rules), "__globals__", {})


def _check_known(reach: Reach) -> None:
    for name, value, place in reach.unknown:
        if not known.only_writes_out(value):
            raise Unreadable(f"{name} ({place})" if place else name)
    for owner, link in reach.links_to.get(id(hash), ()):
        if getattr(owner, "__name__", "") != "__hash__":  # which only places an object in a set or a dict
            raise Unreadable(f"hash ({link.place}), whose result for text differs in each run of Python")
    for code in (each for function in reach.functions for each in codes_in(function.__code__)):
        for step in instructions(code) if _INSIDES.intersection(code.co_names) else ():
            if step.opcode in dis.hasname and step.argval in _INSIDES:
                raise Unreadable(f"{step.argval} ({Place(code.co_filename, line_of(step, code))})")


@contextmanager
def _refusing(game: Game) -> Iterator[None]:
    try:
        yield
    except (Unreadable, RecursionError) as error:
        what = error if isinstance(error, Unreadable) else "data that is nested too deeply"
        raise Unsupported(
            f"{game.name} cannot be stored: its rules or strategies use {what}, so a change could go unnoticed. "
            "Work that out before solving, and hand it over as plain data, in a global or a setting."
        ) from None
