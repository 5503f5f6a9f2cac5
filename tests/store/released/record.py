"""Write src/zermelo/store/released.json, the record of how Zermelo 0.1.0 hashed its own games.

Run this after an edit to those games that goes beyond narration but changes no behaviour, with 0.1.0 checked out in
RELEASE. It declares that each function behaves as its namesake in the release did, so look at the difference that it
makes, and take out the record of any function whose behaviour has changed.

    PYTHONPATH=RELEASE/src python tests/store/released/record.py release > release.json
    python tests/store/released/record.py release.json
"""

import inspect
import json
import pkgutil
import sys
from importlib import import_module
from pathlib import Path
from types import FunctionType

from zermelo import games, trust
from zermelo.formats.readers import drn, efg, nfg
from zermelo.store.fingerprints import Fingerprints
from zermelo.store.syntax import code_of

READERS = "zermelo.formats.readers"
CLASSES = ["zermelo.trust.characters.Character", "zermelo.formats.readers.source.FileGame"]


def functions():
    """The functions that Zermelo's own games can run, by module and name. The release could not store a best reply."""
    modules = [f"zermelo.games.{each.name}" for each in pkgutil.iter_modules(games.__path__)]
    modules += ["zermelo.trust.cast", "zermelo.trust.terms"]
    values = [value for name in modules for value in vars(import_module(name)).values()]
    model = drn._rules((), {}, ())
    values += [efg._rules((), ()), nfg.table_rules((), ()), model, *(cell.cell_contents for cell in model.__closure__)]
    values = [getattr(each, "rules", None) or getattr(each, "_rule", each) for each in values]
    found = [inspect.unwrap(each) for each in values if callable(each) and not isinstance(each, type)]
    own = [each for each in found if isinstance(each, FunctionType) and each.__module__.startswith((*modules, READERS))]
    return {f"{each.__module__}.{each.__qualname__}": each for each in (*own, trust.matches.trust.rules)}


def led_to(prints):
    """In the release: the reads that are pending and those that follow from them, and the attributes mentioned."""
    reads = []
    while prints._pending or prints._read_modules():
        name, value = prints._pending.popleft()
        reads.append([name, prints.shown(value)])
    return {"reads": reads, "attributes": sorted(prints._attributes) + ["getattr"] * prints._reads_any_attribute}


def in_the_release():
    found = {"functions": {}, "classes": {}}
    for name, function in functions().items():
        code, recorded = code_of(function), {}
        for each in (each for each in code.globals if each in function.__globals__):
            prints = Fingerprints("zermelo")
            recorded[each] = {"shown": prints.shown(function.__globals__[each]), **led_to(prints)}
        kept = {key: value for key, value in code._asdict().items() if key != "dotted"}
        found["functions"][name] = {"code": kept | {"enclosed": function.__code__.co_freevars}, "globals": recorded}
    for name in CLASSES:
        prints = Fingerprints("zermelo")
        found["classes"][name] = {"parts": list(prints._class(pkgutil.resolve_name(name))), **led_to(prints)}
    return found | {"docstrings": {each.name: each.__doc__ for each in trust.cast.CHARACTERS}}


def write_records(released):
    from zermelo.store.narration import untold_in_catalogue
    from zermelo.store.released import RECORDS, key_of

    records = {}
    for name, function in functions().items():
        record, now = released["functions"].get(name), untold_in_catalogue(function).code
        if record and record["code"]["digest"] != now.digest:
            gone = {key: each for key, each in record["globals"].items() if key not in now.globals}
            records[key_of(function)] = record | {"globals": gone}
    sections = [
        f'"{title}": {{\n' + ",\n".join(f"{json.dumps(key)}: {json.dumps(each[key])}" for key in sorted(each)) + "\n}"
        for title, each in (released | {"functions": records}).items()
    ]
    RECORDS.write_text("{\n" + ",\n".join(sections) + "\n}\n")


if __name__ == "__main__":
    if sys.argv[1] == "release":
        print(json.dumps(in_the_release()))
    else:
        write_records(json.loads(Path(sys.argv[1]).read_text()))
