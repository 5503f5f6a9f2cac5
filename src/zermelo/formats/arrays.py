"""A graph as named arrays of numbers, and back. No array holds a pickle, so reading one runs nothing."""

import json
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from zermelo.errors import Unsupported
from zermelo.explore.native.keys import PackedKeys
from zermelo.graph.effects import Effect, Label
from zermelo.graph.graph import Graph, Origin
from zermelo.graph.keys import Keys, ListedKeys
from zermelo.graph.network import Network
from zermelo.rules.game import brief
from zermelo.support.kernel import Array

_SEQUENCES: dict[str, Any] = {"tuple": tuple, "frozenset": frozenset}
_FLAGS = ("tracks_players", "rounded", "has_payoffs", "engine")


def to_arrays(graph: Graph) -> dict[str, Array]:
    """All that a graph holds. What is not an array already goes into one, as the bytes of a JSON text."""
    network, keys = graph.network, graph.keys
    arrays = {"first": network.first, "target": network.target}
    arrays |= {"chooser": graph.chooser, "label": graph.label, "root": graph.root}
    rest = {name: getattr(graph, name) for name in _FLAGS} | {"origin": graph.origin, "labels": tuple(graph.labels)}
    if isinstance(keys, PackedKeys):
        arrays |= {"words": keys.words} | ({} if keys.masks is None else {"masks": keys.masks})
        rest |= {"atoms": tuple(keys.atoms), "items": keys.items}
    else:
        rest["keys"] = tuple(keys)
    text = json.dumps({name: _encoded(value) for name, value in rest.items()})
    return arrays | {"rest": np.frombuffer(text.encode(), np.uint8)}


def from_arrays(arrays: Mapping[str, Array]) -> Graph:
    """The graph that `to_arrays` was given."""
    rest = {name: _decoded(value) for name, value in json.loads(arrays["rest"].tobytes()).items()}
    keys: Keys
    if "keys" in rest:
        keys = ListedKeys(rest["keys"])
    else:
        keys = PackedKeys(arrays["words"], arrays.get("masks"), list(rest["atoms"]), rest["items"])
    return Graph(
        origin=Origin(*rest["origin"]),
        network=Network(arrays["first"], arrays["target"]),
        labels=[Label(weight, Effect(*effect)) for weight, effect in rest["labels"]],
        keys=keys,
        chooser=arrays["chooser"],
        label=arrays["label"],
        root=arrays["root"],
        **{name: rest[name] for name in _FLAGS},
    )


def _encoded(value: Any) -> Any:
    """Numbers are in hexadecimal, which Python writes at any length."""
    if value is None or type(value) in (bool, str):
        return value
    if type(value) in (int, float):
        return [type(value).__name__, hex(value) if type(value) is int else value.hex()]
    if type(value) is Fraction:
        return ["fraction", hex(value.numerator), hex(value.denominator)]
    if type(value) in (tuple, frozenset, Origin, Label, Effect):
        return ["frozenset" if type(value) is frozenset else "tuple", *map(_encoded, value)]
    raise Unsupported(f"{brief(value)} cannot be written as data. Use numbers, text, tuples and frozensets.")


def _decoded(value: Any) -> Any:
    if type(value) is not list:
        return value
    kind, *parts = value
    if kind in _SEQUENCES:
        return _SEQUENCES[kind](map(_decoded, parts))
    if kind == "float":
        return float.fromhex(parts[0])
    return int(parts[0], 16) if kind == "int" else Fraction(*(int(part, 16) for part in parts))
