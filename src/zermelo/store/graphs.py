"""Turn a graph into an entry of a store, which is JSON facts and arrays, and turn the entry back into the graph."""

import json
from typing import Any

import numpy as np

from zermelo.explore.merging.assembly import PointTable, Positions
from zermelo.graph.effects import Effect, Label
from zermelo.graph.graph import Graph, Origin
from zermelo.graph.keys import Keys, ListedKeys
from zermelo.graph.network import Network
from zermelo.model.compiled.keys import PackedKeys
from zermelo.model.points.game import PointGame
from zermelo.model.points.parts import Part
from zermelo.rules.turn import Turn
from zermelo.store.codec import Codec, NotData
from zermelo.store.entries import Entry
from zermelo.store.syntax import digest, form_of
from zermelo.support.kernel import Array

_FLAGS = ("tracks_players", "rounded", "has_payoffs", "engine")
_PACKING = 1  # to be raised with any change to how model/compiled/machine/packing.py lays out a position


def graph_entry(graph: Graph, codec: Codec, merged: PointGame | None = None) -> Entry:
    """The entry for a graph. One with points needs the game that it was `merged` from. May raise `NotData`."""
    network, keys = graph.network, graph.keys
    arrays = {"first": network.first, "target": network.target}
    arrays |= {"chooser": graph.chooser, "label": graph.label, "root": graph.root}
    facts = {name: getattr(graph, name) for name in _FLAGS}
    facts["labels"] = [codec.encode((weight, *effect)) for weight, effect in graph.labels]
    if graph.points is not None:
        assert isinstance(graph.points, PointTable) and isinstance(keys, Positions) and merged is not None
        facts["points"] = _points_facts(graph.points, codec, merged)
        arrays |= {"positions": keys._numbers, "point_root": graph.points.root}
        keys = graph.points.keys
    if isinstance(keys, PackedKeys):
        arrays |= {"words": keys.words} | ({} if keys.masks is None else {"masks": keys.masks})
        facts |= {"packing": _PACKING, "atoms": list(map(codec.encode, keys.atoms)), "items": int(keys.items)}
    else:
        text = json.dumps([list(map(codec.encode, key)) for key in keys], separators=(",", ":"))
        arrays["keys"] = np.frombuffer(text.encode(), np.uint8)
    return Entry(facts, arrays)


def graph_from(entry: Entry, origin: Origin, codec: Codec, merged: PointGame | None = None) -> Graph:
    """The graph that an entry holds. Raises `NotData` if its positions or points would now be laid out otherwise."""
    facts, arrays, _ = entry
    keys, root, points = _keys(facts, arrays, codec), arrays["root"], None
    if "points" in facts:
        points = _points(facts["points"], keys, arrays["point_root"], codec, merged)
        keys = Positions(keys, arrays["positions"], len(origin.fields))
    return Graph(
        origin=origin,
        network=Network(arrays["first"], arrays["target"]),
        labels=[Label(weight, Effect(*effect)) for weight, *effect in map(codec.decode, facts["labels"])],
        keys=keys,
        chooser=arrays["chooser"],
        label=arrays["label"],
        root=root,
        points=points,
        **{name: facts[name] for name in _FLAGS},
    )


def _keys(facts: Any, arrays: dict[str, Array], codec: Codec) -> Keys:
    if "keys" in arrays:
        listed = ListedKeys(())
        for key in json.loads(arrays["keys"].tobytes()):
            listed.add(tuple(map(codec.decode, key)))
        return listed
    if facts["packing"] != _PACKING:
        raise NotData("the positions are packed in another way")
    return PackedKeys(arrays["words"], arrays.get("masks"), list(map(codec.decode, facts["atoms"])), facts["items"])


def _cuts(merged: PointGame) -> str:
    """A digest of how the rules were cut at their points. A stored point is valid only under the very same cuts."""
    return digest(form_of(merged.definitions), str([cut.variables for cut in merged.cuts]))


def _points_facts(points: PointTable, codec: Codec, merged: PointGame) -> dict[str, Any]:
    parts = [
        (entry, tuple(sorted(part.cuts)), part.carried, tuple(part.nodes.items()))
        for entry, part in points._parts.items()
    ]
    tokens = [
        [token, codec.encode(value)] for token, value in merged.states.values.items() if not isinstance(value, Turn)
    ]
    return {"cuts": _cuts(merged), "count": points.count, "parts": list(map(codec.encode, parts)), "tokens": tokens}


def _points(facts: Any, keys: Keys, root: Array, codec: Codec, merged: PointGame | None) -> PointTable:
    if merged is None or facts["cuts"] != _cuts(merged):
        raise NotData("the rules are taken apart in another way")
    if not all(merged.has_token(codec.decode(value), token) for token, value in facts["tokens"]):
        raise NotData("a variable's value cannot be made again")
    parts, none = {}, np.zeros(0, np.int32)  # a part's edges are in the graph by now
    for entry, cuts, carried, nodes in map(codec.decode, facts["parts"]):
        parts[entry] = Part(set(cuts), carried, none, none, none, none, [], dict(nodes), (), False)
    return PointTable(keys, root, parts, facts["count"])
