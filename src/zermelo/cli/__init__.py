"""The `zermelo` command."""

import gc
import io
import os
import sys

from zermelo.cli.interrupts import stop_at_once

# A solve makes many objects and keeps them. At Python's own threshold, looking through them for garbage takes a few
# percent of the time, and up to a third where every position has chances of its own.
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


def main() -> None:
    """Run the command line as this process's whole job. Only the command may change the settings of the process."""
    stop_at_once()
    sys.set_int_max_str_digits(0)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # A small game's time is mostly that of starting up, so skip the threads and the linking that no solver uses.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.platform != "win32":
        sys.setdlopenflags(os.RTLD_LAZY)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from zermelo.cli.app import run

    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
