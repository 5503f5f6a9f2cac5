"""The options that share work out, and the executor that they ask for."""

import dataclasses
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from typer import Option

from zermelo.cli.interrupts import tidy_interrupt
from zermelo.errors import SettingError, Unsupported, ZermeloError

_MOST_JOBS = 1_024
_MOST_PROCESSES = {"win32": 61}  # ProcessPoolExecutor refuses more
_CONNECT_SECONDS = 5


@dataclasses.dataclass(eq=False, repr=False)
class Workers:
    """The options that name the processes or the cluster that share the work."""

    jobs: Annotated[
        int | None, Option("--jobs", metavar="N", min=1, max=_MOST_JOBS, help="Work in N processes on this machine.")
    ] = None
    scheduler: Annotated[
        str | None, Option("--scheduler", metavar="ADDRESS", help="Work on the Dask cluster with this scheduler.")
    ] = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.scheduler is not None:
            raise SettingError("Give --jobs or --scheduler, not both.")

    @contextmanager
    def executor(self) -> Iterator[Any]:
        """The executor, or None to work in this process."""
        if self.scheduler is not None:
            with _client(self.scheduler) as client, tidy_interrupt():
                yield client
        elif self.jobs in (None, 1):
            yield None
        else:
            from concurrent.futures import ProcessPoolExecutor
            from multiprocessing import get_context

            with (
                tidy_interrupt(),
                ProcessPoolExecutor(
                    min(self.jobs or 1, _MOST_PROCESSES.get(sys.platform, _MOST_JOBS)),
                    get_context("spawn"),
                    _start_worker,
                ) as pool,
            ):
                yield pool


def _start_worker() -> None:
    """A worker dies quietly at Ctrl-C, and what the rules print there stays out of the answer."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.stdout = sys.stderr


def _client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise Unsupported('--scheduler needs Dask. Install it with: pip install "dask[distributed]"') from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ZermeloError(f"No Dask scheduler answers at {address!r}: {error}") from None
