"""Turn the LLVM text of compiled rules into machine code, first quickly and then well.

A slow path is a branch that the common case does not take. The first code has every slow path, and notes those that it
takes. The optimised code keeps only the noted ones and gives up at any other, and the kernel then runs that way through
the step again with the first code. Without slow paths a number is known to stay a number, so most checks fall away, and
there is much less to optimise.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
from llvmlite import binding

from zermelo.model.compiled.compiler.emitter import SLOW_PATH
from zermelo.model.compiled.machine import layout as at
from zermelo.support.kernel import Array

_WORK_PER_LINE = 500  # the rules are optimised once they have done this much for each line of their LLVM
_LINES_PER_RETRY = 0.1  # the rules are optimised again once the retries times this reach their number of lines
_MOST_GUESSES = 3  # optimised versions that leave slow paths out; the next version keeps them all


class MachineCode:
    """The function `rules` of an LLVM module. `general` is its first code's address, and `quick` its best so far."""

    def __init__(self, text: str) -> None:
        self._pieces, self._lines = text.split(f"\n{SLOW_PATH}\n"), text.count("\n")
        self._taken = np.zeros(len(self._pieces) - 1, np.bool_)
        self._kept: Array | None = None  # which slow paths the optimised code has
        self._work = self._retries = 0
        self._coming: Future[Any] | None = None
        first = self._taken.ctypes.data
        notes = [f"store i8 1, ptr inttoptr (i64 {first + index} to ptr)" for index in range(len(self._taken))]
        self._engines = [_engine(self._text(notes), optimised=False)]  # they hold the code
        self.general = self.quick = self._engines[0].get_function_address("rules")

    def used(self, work: int, retries: int) -> None:
        """Count work, and ways retried for want of a slow path. Optimise the code once that pays."""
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
        """Wait for any code that is being optimised, and use it from now on."""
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

    def _text(self, slow_paths: list[str]) -> str:
        return "\n".join(each for pair in zip(self._pieces, [*slow_paths, ""], strict=True) for each in pair)


def optimised_at_once(text: str) -> Any:
    """An LLVM engine with the optimised code of a short module, slow paths included."""
    return _engine(text, optimised=True)


def _engine(text: str, optimised: bool) -> Any:
    """An LLVM engine that holds the machine code for a module's text."""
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
