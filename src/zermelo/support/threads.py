"""Threads for kernels, which let other threads run. Python's own work stays in the thread that called."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, Self, TypeVar

import numpy as np

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_BETWEEN_LOOKS = 0.1


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Threads:
    """A pool for one piece of work. Leaving it, as on Ctrl-C, sets `stop[0]`, which long kernels look at."""

    def __init__(self, count: int | None) -> None:
        self.count, self.stop = count or cores(), np.zeros(1, np.int64)
        self._pool = ThreadPoolExecutor(self.count, "zermelo")
        self.submit = self._pool.submit

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop[0] = 1
        self._pool.shutdown(cancel_futures=True)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """The results in order. Only a few items are taken ahead."""
        ahead: deque[Future[Result]] = deque()
        for item in items:
            ahead.append(self.submit(function, item))
            if len(ahead) > (2 * self.count if self.count > 1 else 0):
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()

    def watch(self, works: Iterable[Callable[[], Result]], look: Callable[[], Any]) -> list[Result]:
        """The results of a few long pieces of work, with a call of `look` now and then."""
        futures = list(map(self.submit, works))
        while wait(futures, _SECONDS_BETWEEN_LOOKS).not_done:
            look()
        look()
        return [future.result() for future in futures]
