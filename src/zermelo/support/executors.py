"""Run jobs here, or on an executor whose workers may never have seen the game's code."""

import functools
import io
import marshal
import pickle
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import BrokenExecutor
from importlib import import_module
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from zermelo.errors import SettingError, Unsupported, ZermeloError
from zermelo.support.files import installed_folders
from zermelo.support.sources import receive, texts_of

_pickling = threading.RLock()  # cloudpickle's list of modules to send whole is shared by all threads
_worker = threading.local()


def run_jobs(executor: Any, work: Callable[[Any], Any], jobs: Sequence[Any]) -> Generator[Any, None, None]:
    """What `work` makes of each job, in order. Each worker keeps its copy of `work` from one job to the next."""
    if executor is None:
        yield from map(work, jobs)
        return
    if hasattr(executor, "get_executor"):
        executor = executor.get_executor(pure=False)
    if not hasattr(executor, "submit"):
        raise SettingError(f"executor= takes a concurrent.futures.Executor or a Dask Client, not {executor!r}.")
    packed, *parcels = _packed([work, *jobs])
    futures: list[Any] = []
    try:
        futures.extend(executor.submit(_run, packed, parcel) for parcel in parcels)
        for future in futures:
            yield pickle.loads(future.result())
    except BrokenExecutor as error:
        raise ZermeloError(
            "A worker died, as happens when the memory runs out, and took its pool with it. "
            "Try fewer workers or smaller settings."
        ) from error
    except getattr(sys.modules.get("distributed"), "KilledWorker", ()) as error:
        raise ZermeloError(
            "A job killed each Dask worker that took it, as happens when the memory runs out. "
            "Give the workers more memory, or try smaller settings."
        ) from error
    finally:
        for future in futures:
            future.cancel()


def workers_in(executor: Any) -> int:
    """How many jobs can run at once, as far as an executor tells."""
    if hasattr(executor, "nthreads"):
        return sum(executor.nthreads().values()) or 1
    return 0 if executor is None else getattr(executor, "_max_workers", 2)


def reduced_with_code(value: Any) -> tuple[Any, ...]:
    """For `pickle`. A class that the receiver has too must stay the same class, so the first try only names classes."""
    naming, whole = (_packed([value], names_classes)[0] for names_classes in (True, False))
    return _first_that_loads, (naming, naming if whole == naming else whole)


def _first_that_loads(naming: bytes, whole: bytes) -> Any:
    try:
        return pickle.loads(naming)
    except (ImportError, AttributeError):
        return pickle.loads(whole)


def _run(packed: bytes, parcel: bytes) -> bytes:
    if getattr(_worker, "packed", None) != packed:
        _worker.work, _worker.packed = pickle.loads(packed), packed
    return _pickled(_worker.work(pickle.loads(parcel)))


class _Pickler(cloudpickle.Pickler):
    """Sends code with its file's name and text, which errors and compiling need, and a user's cached function whole."""

    def __init__(self, file: io.BytesIO, names_classes: bool) -> None:
        super().__init__(file)
        self._names_classes = names_classes
        self._texts = functools.cache(lambda filename: list(texts_of(filename)))

    def reducer_override(self, value: Any) -> Any:
        if hasattr(type(value), "_holds_code"):
            return object.__reduce_ex__(value, pickle.HIGHEST_PROTOCOL)
        if (
            self._names_classes
            and isinstance(value, type)
            and getattr(sys.modules.get(value.__module__), value.__qualname__, None) is value
        ):
            return NotImplemented
        if type(value).__name__ in ("Random", "RandomState"):
            for module in filter(sys.modules.__contains__, ("random", "numpy.random")):
                if value is _shared_generator(module):
                    return _shared_generator, (module,)
        if isinstance(value, CodeType):
            return _code, (marshal.dumps(value), self._texts(value.co_filename))
        if isinstance(value, functools._lru_cache_wrapper) and _is_own(sys.modules.get(value.__module__)):
            return _cached, (value.__wrapped__, dict(value.cache_parameters()))
        return super().reducer_override(value)


def _shared_generator(module: str) -> Any:
    """The generator behind a module's functions. A worker must use its own, and not a copy of the sender's."""
    return import_module(module).shuffle.__self__


def _code(marshalled: bytes, texts: list[str]) -> CodeType:
    code: CodeType = marshal.loads(marshalled)
    receive(code.co_filename, texts)
    return code


def _cached(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)


def _packed(values: Iterable[Any], names_classes: bool = False) -> list[bytes]:
    """Pickles that hold the user's own code, and only name what is installed.

    Cloudpickle takes such a request only through its registry for the whole process, which is put back afterwards.
    """
    with _pickling:
        registered = cloudpickle.list_registry_pickle_by_value()
        own = [
            module
            for name, module in list(sys.modules.items())
            if isinstance(module, ModuleType) and name == module.__name__ and name not in registered and _is_own(module)
        ]
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        try:
            return [_pickled(value, names_classes) for value in values]
        except (pickle.PicklingError, TypeError) as error:
            raise Unsupported(f"The game cannot be sent to a worker: {error}. Run it without executor=.") from error
        finally:
            for module in own:
                cloudpickle.unregister_pickle_by_value(module)


def _pickled(value: Any, names_classes: bool = False) -> bytes:
    file = io.BytesIO()
    _Pickler(file, names_classes).dump(value)
    return file.getvalue()


def _is_own(module: ModuleType | None) -> bool:
    """Whether a module is the user's, and not one that workers have installed."""
    if module is None or module.__name__ == "__main__":
        return True
    path = vars(module).get("__file__") or ""
    is_installed = module.__name__.split(".")[0] == "zermelo" or path.startswith(installed_folders())
    return path.endswith(".py") and not is_installed
