"""Many exact numbers of any length as arrays, from which one can be read without the others."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from flint import fmpq

from zermelo.support.kernel import Array


def packed_wholes(name: str, numbers: Iterable[int]) -> dict[str, Array]:
    """Whole numbers one after another, as signed little-endian bytes, and where each starts."""
    pieces = [each.to_bytes(each.bit_length() // 8 + 1, "little", signed=True) for each in map(int, numbers)]
    starts = np.cumsum([0, *map(len, pieces)], dtype=np.int64)
    return {f"{name}.bytes": np.frombuffer(b"".join(pieces), np.uint8), f"{name}.starts": starts}


def packed_fractions(name: str, numbers: Iterable[Any]) -> dict[str, Array]:
    """Fractions, with 1/0, -1/0 and 0/0 for the infinities and for their difference."""
    pairs = [
        ((each > 0) - (each < 0), 0) if type(each) is float else (each.numerator, each.denominator) for each in numbers
    ]
    denom: dict[int, int] = {}
    which = np.array([denom.setdefault(int(denominator), len(denom)) for _, denominator in pairs], np.int32)
    return over_denominators(name, [numerator for numerator, _ in pairs], which, denom)


def over_denominators(
    name: str, numerators: Iterable[int], which: Array, denominators: Iterable[int]
) -> dict[str, Array]:
    """Fractions, each over the denominator that `which` numbers."""
    return (
        packed_wholes(f"{name}.above", numerators)
        | packed_wholes(f"{name}.below", denominators)
        | {f"{name}.which": which}
    )


class Fractions:
    """Reads what `packed_fractions` or `over_denominators` wrote."""

    def __init__(self, name: str, arrays: Mapping[str, Array]) -> None:
        self._which = arrays[f"{name}.which"]
        self._numer, self._denom = (
            (arrays[f"{name}.{side}.bytes"], arrays[f"{name}.{side}.starts"]) for side in ("above", "below")
        )

    @property
    def has_infinities(self) -> bool:
        """Whether any denominator is 0."""
        data, starts = self._denom
        return bool(((np.diff(starts) == 1) & (data[starts[:-1]] == 0)).any())

    def __len__(self) -> int:
        return len(self._which)

    def __getitem__(self, index: int) -> Any:
        denom, numer = _whole(*self._denom, self._which[index]), _whole(*self._numer, index)
        return fmpq(numer, denom) if denom else numer * math.inf


def _whole(data: Array, starts: Array, index: int) -> int:
    return int.from_bytes(data[starts[index] : starts[index + 1]].tobytes(), "little", signed=True)
