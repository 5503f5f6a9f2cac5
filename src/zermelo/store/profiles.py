"""The mixed strategies of a game with secrets as an entry, and back; and hashes of the games that they are for."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import fmpq

from zermelo.graph.graph import Graph
from zermelo.graph.rounds import Round
from zermelo.solvers.mixed.induction import Profile
from zermelo.store.codec import Codec
from zermelo.store.entries import Entry
from zermelo.store.numbers import Fractions, packed_fractions

_FLAGS = ("is_exact", "is_opposed", "has_cycles", "can_stall")


def profile_entry(profile: Profile) -> Entry:
    """Each round's payoffs, then the chances in each of its situations. A size of -1 stands for no free player."""
    rounds = range(len(profile.mixes))
    sizes = [[-1 if mix is None else len(mix) for mix in profile.mixes[number]] for number in rounds]
    numbers = [each for at in rounds for row in (profile.payoffs[at], *profile.mixes[at]) for each in row or ()]
    facts = {name: bool(getattr(profile, name)) for name in _FLAGS} | {
        "sizes": sizes,
        "players": len(profile.payoffs[0]),
    }
    return Entry(
        facts,
        packed_fractions("numbers", map(fmpq, numbers))
        | {"error": np.array([profile.error[at] for at in rounds], float)},
    )


def profile_from(entry: Entry) -> Profile:
    """What `profile_entry` was given."""
    facts, arrays, _ = entry
    profile, table = Profile(**{name: facts[name] for name in _FLAGS}), Fractions("numbers", arrays)
    numbers = map(table.__getitem__, range(len(table)))
    for at, (sizes, error) in enumerate(zip(facts["sizes"], arrays["error"].tolist(), strict=True)):
        profile.payoffs[at], profile.error[at] = [next(numbers) for _ in range(facts["players"])], error
        profile.mixes[at] = [None if size < 0 else tuple(next(numbers) for _ in range(size)) for size in sizes]
    return profile


def rounds_checksum(trees: Sequence[Round]) -> str:
    """Equal for two games whose rounds have the same ways in the same order, and so the same equilibria."""
    checksum, codec, texts = hashlib.sha256(), Codec({}), dict[int, str]()

    def text(value: Any) -> str:
        if id(value) not in texts:
            texts[id(value)] = str(value and codec.encode(tuple(value)))
        return texts[id(value)]

    for tree in trees:
        for node in tree.nodes:
            seen = node.situation and (node.situation.number, node.situation.player)
            checksum.update(f"{len(node.children)}{seen}{node.exit}{text(node.weights)}{text(node.effect)};".encode())
    return checksum.hexdigest()


def shape_checksum(graph: Graph) -> str:
    """The same for a graph."""
    checksum = hashlib.sha256(
        str(Codec({}).encode(tuple((weight, *effect) for weight, effect in graph.labels))).encode()
    )
    for array in (graph.network.first, graph.network.target, graph.label, graph.chooser):
        checksum.update(array.astype("<i8").tobytes())
    return checksum.hexdigest()
