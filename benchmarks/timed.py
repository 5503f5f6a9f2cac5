"""Time one function after its imports: `timed.py MODULE FUNCTION` prints the seconds, then the answer."""

import sys
import time
from importlib import import_module

# What Zermelo would import on first use.
LAZY_IMPORTS = ["scipy.sparse.linalg", "sympy", "zermelo.support.numba_cache"]

if __name__ == "__main__":
    module, name = sys.argv[1:]
    function = getattr(import_module(module), name)
    for lazy in LAZY_IMPORTS * (module in ("workloads", "natural")):
        import_module(lazy)
    start = time.perf_counter()
    answer = function()
    print(time.perf_counter() - start)
    sys.set_int_max_str_digits(0)
    print(answer() if callable(answer) else answer)
