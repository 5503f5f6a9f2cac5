"""Stop rules that go round a loop for ever without calling a verb, which nothing in their own thread could notice.

A second thread looks at the stack now and then. Slow rules cannot be told from endless ones, so it stops only a loop
that has no end of its own: a `while`, or a `for` over an endless iterator from itertools.
"""

import ast
import ctypes
import gc
import itertools
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import CellType, FrameType, FunctionType

from zermelo.errors import RunawayStep
from zermelo.model.reading.verb_calls import constant_of, syntax_of
from zermelo.rules.faults import located
from zermelo.rules.game import Game
from zermelo.rules.running import run_step
from zermelo.support.files import installed_folders
from zermelo.support.notes import is_users

LONGEST_LOOP_SECONDS = 6.0  # of the processor's time
_MOST_GROWTH_BYTES = 600_000_000
_SECONDS_BETWEEN_LOOKS = 0.1
_ENDLESS = (itertools.count, itertools.cycle, itertools.repeat)


class _Endless(BaseException):
    """Raised inside an endless loop, to leave the rules past any `except Exception` of theirs."""


@contextmanager
def watching_loops(game: Game, max_positions: int | None) -> Iterator[None]:
    """Refuse an endless loop in any rules that are run meanwhile. A `max_positions` from the user lifts this limit."""
    if max_positions is not None:
        yield
        return
    watchdog = _Watchdog()
    watchdog.start()
    try:
        try:
            yield
        finally:
            watchdog.stop()
    except _Endless as stopped:
        frames = [frame for frame, _ in traceback.walk_tb(stopped.__traceback__)]
        run = next((each.f_locals for each in frames if each.f_code is run_step.__code__), None)
        fault = RunawayStep(
            f"This loop {watchdog.finding} without calling a verb, so it seems never to end. Check that its condition "
            "can change. If it only needs longer, work it out before solving, or give max_positions= (--max-positions)."
        )
        if run is None:
            raise RunawayStep(f"{watchdog.where}: {fault}") from None
        raise located(fault, game, run["position"], run["turn"]._events, watchdog.where) from None


class _Watchdog(threading.Thread):
    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.where = self.finding = ""
        self._watched, self._callers = threading.get_ident(), _stack(sys._getframe())
        self._stopped, self._lock = threading.Event(), threading.Lock()

    def stop(self) -> None:
        with self._lock:
            self._stopped.set()

    def run(self) -> None:
        since: dict[FrameType, tuple[float, int]] = {}  # when each frame of the rules was first seen, and the memory
        while not self._stopped.wait(_SECONDS_BETWEEN_LOOKS):
            stack = self._watched_stack()
            # Frames inside Zermelo's innermost one have called no verb, and started no other solve.
            inside = list(itertools.takewhile(lambda frame: is_users(frame.f_code.co_filename), stack))
            if inside and stack[len(inside) :] and inside[-1] not in self._callers:
                now = time.process_time(), _resident() if since.keys() & inside else 0
                since = {frame: since.get(frame, now) for frame in inside}
                if any(self._stops(frame, since, now) for frame in inside):
                    return
            else:
                since = {}

    def _watched_stack(self) -> list[FrameType]:
        """Python 3.11 can crash if it collects garbage while it makes the objects for another thread's frames."""
        collects = gc.isenabled()
        gc.disable()
        try:
            return _stack(sys._current_frames().get(self._watched))
        finally:
            if collects:
                gc.enable()

    def _stops(self, frame: FrameType, since: dict[FrameType, tuple[float, int]], now: tuple[float, int]) -> bool:
        started, memory = since[frame] = since[frame][0], since[frame][1] or now[1]
        is_long, is_large = now[0] - started > LONGEST_LOOP_SECONDS, now[1] - memory > _MOST_GROWTH_BYTES
        if not (is_long or is_large) or (line := _open_loop(frame)) is None:
            return False
        with self._lock:
            if not self._stopped.is_set():
                self.where = f"{frame.f_code.co_filename}, line {line}"
                self.finding = f"has run for {LONGEST_LOOP_SECONDS:g} s" if is_long else "is filling the memory"
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._watched), ctypes.py_object(_Endless))
        return True


def _stack(frame: FrameType | None) -> list[FrameType]:
    frames = []
    while frame is not None:
        frames.append(frame)
        frame = frame.f_back
    return frames


def _resident() -> int:
    import psutil

    return psutil.Process().memory_info().rss


def _as_function(frame: FrameType) -> FunctionType:
    cells = tuple(CellType() for _ in frame.f_code.co_freevars)
    return FunctionType(frame.f_code, frame.f_globals, closure=cells)


def _open_loop(frame: FrameType) -> int | None:
    """The first line of the loop with no end of its own that a frame is in. With no source, any line may be one."""
    if frame.f_code.co_filename.startswith(installed_folders()) or (line := frame.f_lineno) is None:
        return None
    if (tree := syntax_of(_as_function(frame))) is None:
        return None if frame.f_code.co_name in ("<genexpr>", "<listcomp>", "<setcomp>", "<dictcomp>") else line
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or line):
            heads = [node.iter] if isinstance(node, ast.For) else [] if hasattr(node, "body") else [node]
            calls = (each for head in heads for each in ast.walk(head) if isinstance(each, ast.Call))
            if isinstance(node, ast.While) or any(
                constant_of(each.func, frame.f_globals) in _ENDLESS for each in calls
            ):
                return node.lineno
    return None
