"""Compile kernels, the Python functions that translator.py takes, to machine code, and keep that code on disk."""

import ctypes
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
from llvmlite import binding

from zermelo.support.kernel_cache import CachedCode
from zermelo.support.native import translator

binding.initialize_native_target()
binding.initialize_native_asmprinter()


@cache
def loaded(*entries: Callable[..., Any]) -> dict[Any, Any]:
    """A callable for each kernel, which takes integers and lets other threads run. Compiles only if not cached."""
    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    target = binding.Target.from_default_triple().create_target_machine(*processor, opt=2, jit=True)
    sources = [Path(each).read_bytes() for each in (__file__, translator.__file__)]
    cached = CachedCode(entries, (llvmlite.__version__, target.triple, processor, sources))
    if (code := cached.read()) is None:
        cached.write(code := _compiled(entries, target))
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target)
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    functions: dict[Any, Any] = {}
    for entry in entries:
        signature = ctypes.CFUNCTYPE(*[ctypes.c_int64] * (1 + entry.__code__.co_argcount))
        functions[entry] = signature(engine.get_function_address(translator.symbol(entry)))
        functions[entry].engine = engine  # holds its memory
    return functions


def _compiled(entries: tuple[Any, ...], target: Any) -> bytes:
    module = binding.parse_assembly(translator.translated(*entries))
    module.triple, module.data_layout = target.triple, str(target.target_data)
    module.verify()
    options = binding.create_pipeline_tuning_options(speed_level=2)
    options.loop_vectorization = options.loop_unrolling = options.loop_interleaving = False  # the loops are short
    builder = binding.create_pass_builder(target, options)
    builder.getModulePassManager().run(module, builder)
    return target.emit_object(module)
