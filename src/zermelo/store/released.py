"""The hashes as Zermelo 0.1.0 made them, by which the stores that it wrote are still recognised.

That release hashed narration too, and Zermelo's own games have been edited since. So `released.json` holds what the
release made of them:

- `functions`: for each function whose released text is not its present text without narration, the released `code`,
  and the hashes of the `globals` that only the released text read. The key ends in the hash of the present text
  without narration. So an edit to narration keeps the record, and an edit to the rules loses it. After an edit that
  changes no behaviour, move the record to the new key, or add one: `tests/store/released/record.py` does that.
- `classes`: the hash of each class that runs rules, with what its methods read.
- `docstrings`: those of the characters in `zermelo.trust`.
"""

import dataclasses
import json
import sys
from collections.abc import Iterator
from enum import EnumType
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from zermelo.store.fingerprints import Fingerprints, comes_with_zermelo, state_of
from zermelo.store.narration import Untold, untold_in_catalogue
from zermelo.store.syntax import Code, code_of
from zermelo.support.files import installed_folders

RECORDS = Path(__file__).with_suffix(".json")

# The release's own lists, which are part of its hashes. They judge nothing today.
_ENGINE = ("algebra", "errors", "explore", "graph", "model", "rules", "solution", "solvers", "support")
_WITHOUT_VERSION = {"numpy", "scipy", "sympy", "flint", "zermelo", *sys.stdlib_module_names}
_ANY_ATTRIBUTE = {"getattr", "hasattr", "vars", "attrgetter", "__dict__"}
_HEAP_TYPE = 1 << 9


class _Recorded(NamedTuple):
    """Stands for a value as the release had it: its text in a manifest, and what it led to."""

    shown: str
    reads: list[list[str]] = []  # noqa: RUF012  # names, each with its text
    attributes: list[str] = []  # noqa: RUF012


@cache
def _records() -> dict[str, dict[str, Any]]:
    return json.loads(RECORDS.read_text(encoding="utf-8"))


def key_of(function: FunctionType) -> str:
    """The key of the record of one of Zermelo's own functions."""
    return f"{function.__name__} {untold_in_catalogue(function).code.digest[:32]}"


class ReleasedFingerprints(Fingerprints):
    """Gives the hashes that Zermelo 0.1.0 gave."""

    def shown(self, value: Any) -> str:
        if type(value) is not _Recorded:
            return super().shown(value)
        self._replay(value)
        return value.shown

    def _replay(self, recorded: _Recorded) -> None:
        self._note_names(Code("", [], recorded.attributes, [], []))
        for name, text in recorded.reads:
            self.read(name, _Recorded(text))

    def _code_of(self, function: FunctionType, turn: str | None) -> Untold:
        if not comes_with_zermelo(function):
            return Untold(code_of(function), {})
        record = _records()["functions"].get(key_of(function))
        return Untold(Code(**record["code"]), {}) if record else untold_in_catalogue(function)

    def _globals_of(self, function: FunctionType, code: Code) -> dict[str, Any]:
        record = _records()["functions"].get(key_of(function)) if comes_with_zermelo(function) else None
        recorded = {name: _Recorded(**each) for name, each in record["globals"].items()} if record else {}
        return dict(sorted((super()._globals_of(function, code) | recorded).items()))

    def _note_names(self, code: Code) -> None:
        self.attributes.update(code.attributes)
        self.reads_any_attribute |= not _ANY_ATTRIBUTE.isdisjoint([*code.globals, *code.attributes])

    def _class(self, kind: Any) -> Iterator[str]:
        if record := _records()["classes"].get(f"{kind.__module__}.{kind.__name__}"):
            self._replay(_Recorded("", record["reads"], record["attributes"]))
            return iter(record["parts"])
        return super()._class(kind)

    def _attributes_of(self, value: Any) -> dict[str, Any]:
        state = state_of(value)
        if comes_with_zermelo(type(value)) and isinstance(rule := state.get("_rule"), FunctionType):
            docstring = _records()["docstrings"].get(rule.__name__) if comes_with_zermelo(rule) else None
            state["__doc__"] = docstring or state["__doc__"]
        return state

    def _is_followed(self, function: FunctionType) -> bool:
        name = function.__globals__.get("__name__") or ""
        return not name.startswith("namedtuple_") and self._is_own(name, function.__globals__)

    def _is_library(self, thing: Any) -> bool:
        if isinstance(thing, ModuleType):
            return not self._is_own(thing.__name__, vars(thing))
        module = sys.modules.get(thing.__module__)
        is_made = dataclasses.is_dataclass(thing) or isinstance(thing, EnumType) or hasattr(thing, "_fields")
        is_made |= thing.__module__ == "builtins" and bool(thing.__flags__ & _HEAP_TYPE)  # by exec
        if module is None or (is_made and getattr(module, thing.__name__, None) is not thing):
            return False
        return self._is_library(module)

    def _is_own(self, module: str, scope: dict[str, Any]) -> bool:
        package, _, rest = module.partition(".")
        if package == "zermelo":
            return bool(rest) and rest.partition(".")[0] not in _ENGINE
        file, home = scope.get("__file__") or "", (self.home.get("__name__") or "").partition(".")[0]
        if package in (home, "__main__") or (file.endswith(".py") and not file.startswith(installed_folders())):
            return True
        return package not in _WITHOUT_VERSION and not _version(package)

    def _name_of(self, thing: Any) -> str:
        return super()._name_of(thing) + _version((thing.__module__ or "").partition(".")[0])


def _version(package: str) -> str:
    return "" if package in _WITHOUT_VERSION else str(getattr(sys.modules.get(package), "__version__", ""))
