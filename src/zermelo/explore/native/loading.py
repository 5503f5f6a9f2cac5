"""The kernels as machine code: compiled once, and kept on disk wherever that can be done."""

import ctypes
import hashlib
import os
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite
from llvmlite import binding

from zermelo.explore.native import runtime, search, translator
from zermelo.support.kernel import cache_folders, explain_the_wait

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
    name = f"native-{_fingerprint(processor)}.bin"
    paths = [folder / name for folder in cache_folders(Path(__file__).parent)]
    code = next(filter(None, map(_read, paths)), None)
    if code is None:
        explain_the_wait()
        code = _compiled(target)
        any(_write(path, code) for path in paths)
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target)
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    command, service = (engine.get_function_address(translator.symbol(each)) for each in _ENTRIES)
    return Kernels(ctypes.CFUNCTYPE(*[ctypes.c_int64] * 5)(command), service, engine)


_ENTRIES = search.command, runtime.service


def _fingerprint(processor: tuple[str, str]) -> str:
    """A hash of all that the code depends on: the machine, the sources, and the constants that they import."""
    digest = hashlib.sha256(repr((llvmlite.__version__, binding.get_default_triple(), processor)).encode())
    for path in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(path.read_bytes())
    modules = [search, runtime]
    for module in modules:
        digest.update(repr([pair for pair in vars(module).items() if type(pair[1]) is int]).encode())
        for value in vars(module).values():
            home = str(getattr(value, "__module__", None) or getattr(value, "__name__", ""))
            if home.startswith(f"{__package__}.") and sys.modules[home] not in modules:
                modules.append(sys.modules[home])
    return digest.hexdigest()[:24]


def _compiled(target: Any) -> bytes:
    module = binding.parse_assembly(translator.translated(*_ENTRIES))
    module.triple, module.data_layout = target.triple, str(target.target_data)
    module.verify()
    options = binding.create_pipeline_tuning_options(speed_level=2)
    options.loop_vectorization = options.loop_unrolling = options.loop_interleaving = False  # the loops are short
    builder = binding.create_pass_builder(target, options)
    builder.getModulePassManager().run(module, builder)
    return target.emit_object(module)


def _read(path: Path) -> bytes | None:
    with suppress(OSError):
        kept = path.read_bytes()
        if hashlib.sha256(kept[32:]).digest() == kept[:32]:
            return kept[32:]
    return None


def _write(path: Path, code: bytes) -> bool:
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as drafts:
            (draft := Path(drafts, path.name)).write_bytes(hashlib.sha256(code).digest() + code)
            os.replace(draft, path)
        return True
    return False
