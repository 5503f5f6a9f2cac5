"""The kernels as machine code, compiled once and kept on disk."""

import ctypes
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite
from llvmlite import binding

from zermelo.explore.native import runtime, search, translator
from zermelo.support.kernel_cache import CachedCode

_ENTRIES = search.command, runtime.service

binding.initialize_native_target()
binding.initialize_native_asmprinter()


class Kernels(NamedTuple):
    """The two entry points."""

    command: Any  # `search.command`, for Python to call
    service: int  # the address of `runtime.service`
    engine: Any  # holds their memory


@cache
def kernels() -> Kernels:
    """Load the kernels, compiling them if no cache has them whole."""
    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    target = binding.Target.from_default_triple().create_target_machine(*processor, opt=2, jit=True)
    sources = [Path(each).read_bytes() for each in (__file__, translator.__file__)]
    cached = CachedCode(_ENTRIES, (llvmlite.__version__, target.triple, processor, sources))
    if (code := cached.read()) is None:
        cached.write(code := _compiled(target))
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target)
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    command, service = (engine.get_function_address(translator.symbol(each)) for each in _ENTRIES)
    return Kernels(ctypes.CFUNCTYPE(*[ctypes.c_int64] * 5)(command), service, engine)


def _compiled(target: Any) -> bytes:
    module = binding.parse_assembly(translator.translated(*_ENTRIES))
    module.triple, module.data_layout = target.triple, str(target.target_data)
    module.verify()
    options = binding.create_pipeline_tuning_options(speed_level=2)
    options.loop_vectorization = options.loop_unrolling = options.loop_interleaving = False  # the loops are short
    builder = binding.create_pass_builder(target, options)
    builder.getModulePassManager().run(module, builder)
    return target.emit_object(module)
