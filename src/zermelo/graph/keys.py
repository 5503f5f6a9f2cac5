"""The positions of a graph, by number."""

from collections.abc import Iterable, Iterator
from typing import Protocol

# A position, followed by the player on turn in a graph that tracks players.
Key = tuple[object, ...]


class Keys(Protocol):
    """The positions of a graph, numbered in the order that they were found."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Key]: ...
    def __getitem__(self, number: int) -> Key: ...
    def find(self, key: Key) -> int | None: ...


class ListedKeys:
    """Positions in a list, and a dict to find them by."""

    def __init__(self, keys: Iterable[Key]) -> None:
        self._keys = list(dict.fromkeys(keys))
        self._numbers = {key: number for number, key in enumerate(self._keys)}

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Key]:
        return iter(self._keys)

    def __getitem__(self, number: int) -> Key:
        return self._keys[number]

    def find(self, key: Key) -> int | None:
        """A position's number, if it was reached."""
        return self._numbers.get(key)

    def add(self, key: Key) -> int:
        """A position's number, adding it if it is new."""
        count = len(self._keys)
        number = self._numbers.setdefault(key, count)
        if number == count:
            self._keys.append(key)
        return number
