"""The `zermelo` command."""

import gc
import io
import os
import sys

from zermelo.cli.interrupts import stop_at_once
from zermelo.support.collector import OBJECTS_BETWEEN_COLLECTIONS


def main() -> None:
    """Run the command line as this process's whole job."""
    stop_at_once()
    sys.set_int_max_str_digits(0)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # A small game's time is mostly that of starting: of threads and linking that no solver uses, and of collecting
    # no garbage.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.platform != "win32":
        sys.setdlopenflags(os.RTLD_LAZY)
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    from zermelo.cli.app import run

    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
