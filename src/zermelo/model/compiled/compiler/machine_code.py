"""Turn the text of compiled rules into machine code, first quickly and then well.

The first code can do all that the text can, and notes the detours that it takes. The optimised code gives up at any
other detour, and the kernel then runs that way again with the first. Without detours a number is known to stay one, so
most checks fall away, and there is much less to optimise.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
from llvmlite import binding

from zermelo.model.compiled.compiler.emitter import DETOUR
from zermelo.model.compiled.machine import layout as at
from zermelo.support.kernel import Array

_WORK_PER_LINE = 500  # the rules are optimised once they have done this much for each line of their LLVM
_LINES_PER_RETRY = 0.1  # and again once so many ways have needed detours that were left out
_MOST_GUESSES = 3  # after which none is left out


class MachineCode:
    """A module's function `rules`. `general` is the address of the first code, and `quick` that of the best so far."""

    def __init__(self, text: str) -> None:
        self._pieces, self._lines = text.split(f"\n{DETOUR}\n"), text.count("\n")
        self._taken = np.zeros(len(self._pieces) - 1, np.bool_)
        self._kept: Array | None = None  # the detours of the optimised code
        self._work = self._retries = 0
        self._coming: Future[Any] | None = None
        first = self._taken.ctypes.data
        notes = [f"store i8 1, ptr inttoptr (i64 {first + index} to ptr)" for index in range(len(self._taken))]
        self._engines = [_engine(self._text(notes), optimised=False)]  # they hold the code
        self.general = self.quick = self._engines[0].get_function_address("rules")

    def used(self, work: int, retries: int) -> None:
        """Count some use of the code, and optimise it if that has come to pay."""
        self._work, self._retries = self._work + work, self._retries + retries
        if self._coming is not None:
            if self._coming.done():
                self.wait()
        elif self._kept is None:
            if self._work >= _WORK_PER_LINE * self._lines:
                self._begin()
        elif self._retries * _LINES_PER_RETRY >= self._lines and (self._taken > self._kept).any():
            self._begin()

    def wait(self) -> None:
        """Take up any code that is being optimised."""
        if self._coming is not None:
            coming, self._coming = self._coming, None
            self._engines.append(coming.result())
            self.quick, self._retries = self._engines[-1].get_function_address("rules"), 0

    def _begin(self) -> None:
        """Optimise on another thread. LLVM lets the search go on meanwhile."""
        self._kept = self._taken | (len(self._engines) > _MOST_GUESSES)
        ends = ["" if is_kept else f"ret i64 {at.TRAP}\ncut{index}:" for index, is_kept in enumerate(self._kept)]
        pool = ThreadPoolExecutor(1, "llvm")
        self._coming = pool.submit(_engine, self._text(ends), optimised=True)
        pool.shutdown(wait=False)

    def _text(self, detours: list[str]) -> str:
        return "\n".join(each for pair in zip(self._pieces, [*detours, ""], strict=True) for each in pair)


def optimised_at_once(text: str) -> Any:
    """An engine that holds a short module whole."""
    return _engine(text, optimised=True)


def _engine(text: str, optimised: bool) -> Any:
    """A module as machine code."""
    module = binding.parse_assembly(text)
    module.verify()
    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    target = binding.Target.from_default_triple().create_target_machine(*processor, opt=int(optimised), jit=True)
    if optimised:
        passes = binding.create_new_module_pass_manager()  # LLVM's own list takes six times as long, for no better code
        passes.add_simplify_cfg_pass()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, binding.create_pass_builder(target, binding.create_pipeline_tuning_options(speed_level=1)))
    engine = binding.create_mcjit_compiler(module, target)
    engine.finalize_object()
    return engine
