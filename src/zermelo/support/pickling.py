"""Objects that hold a user's functions, which `pickle` cannot find by name once a decorator has taken it."""

import copy
from typing import Any, Self, SupportsIndex


class HoldsCode:
    """Is pickled together with the user's code, and copied as any other object is."""

    _holds_code = True  # which tells the pickler of code to treat it as any other

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        from zermelo.support.executors import reduced_with_code

        return reduced_with_code(self)

    def __copy__(self) -> Self:
        other = object.__new__(type(self))
        vars(other).update(self.__getstate__())  # type: ignore[call-overload]
        return other

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        other = memo[id(self)] = object.__new__(type(self))
        vars(other).update(copy.deepcopy(self.__getstate__(), memo))  # type: ignore[call-overload]
        return other


class Parcel(HoldsCode):
    """Anything, to be pickled so."""

    def __init__(self, content: Any) -> None:
        self.content = content
