"""Find a game or a function by the name that a user types."""

import ast
import inspect
import linecache
import re
import sys
import traceback
from functools import partial
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

import zermelo
from zermelo.errors import DrawWhileLoading, RulesError, SettingError, unknown
from zermelo.rules.game import Game
from zermelo.support.files import note_input

_ENDINGS = {"again", "pass_turn", "win", "lose", "draw", "end"}

_loaded: dict[tuple[Path, str, str | None], ModuleType] = {}


def catalogue() -> dict[str, Game]:
    """The ready games, by their names on the command line."""
    return {name.replace("_", "-"): getattr(zermelo.games, name) for name in zermelo.games.__all__}


def load_game(spec: str) -> Game:
    """A catalogue game, `file.py[:function]`, another program's file, or `octal:0.77`."""
    if spec.lower().startswith("octal:"):
        return zermelo.octal(spec[len("octal:") :])
    path, name = split_spec(spec)
    if path.suffix.lower() not in ("", ".py") and not path.stem.lower().endswith(".py"):  # Notepad adds .txt
        if name is not None:
            raise SettingError(f"{path} holds one game, so leave out :{name}. Write a setting as name=value.")
        return zermelo.read(path)
    if path.suffix or len(path.parts) > 1:
        module = load_module(path, name)
        return _only_game(module, path) if name is None else _named_game(module, path, name)
    key = re.sub("[_ ]", "-", spec.strip().lower())
    if key in (games := catalogue()):
        return games[key]
    if Path(f"{path}.py").is_file():
        raise SettingError(f"There is no game {spec!r} in the catalogue. For your own file, write {path}.py.")
    raise SettingError(f"{unknown('game', spec, games)} For your own, give its file: my_game.py.")


def load_function(spec: str) -> Any:
    """Whatever can be called that `file.py:function` names."""
    path, name = split_spec(spec)
    if name is None:
        raise SettingError(f"Write {spec!r} as a file and a function in it, such as rules.py:cautious.")
    module = load_module(path)
    if not callable(found := getattr(module, name, None)):
        own = [key for key, each in vars(module).items() if getattr(each, "__module__", None) == module.__name__]
        raise unknown(f"function in {path} called", name, own)
    return found


def split_spec(spec: str) -> tuple[Path, str | None]:
    """The file and the name in `file.py[:name]`. The colon of a Windows drive belongs to the file."""
    file, colon, name = spec.rpartition(":")
    if colon and name.replace("-", "_").isidentifier():
        return Path(file).expanduser(), name.replace("-", "_")
    return Path(spec).expanduser(), None


def load_module(path: Path, game: str | None = None) -> ModuleType:
    """Run a user's file once. It and the files that it imports from beside it are pickled by value, for workers.

    If the name of the `game` may be that of a simulation, the file is run only up to its trials.
    """
    import cloudpickle

    if path.suffix.lower() != ".py":
        raise SettingError(f"Only a .py file is run as Python, and {path} is not one. If it holds rules, rename it.")
    source, file = _read(path), path.resolve()
    note_input(file)
    try:
        tree = ast.parse(source, file)
    except (SyntaxError, ValueError) as error:
        raise _failed(path, error, with_frames=False) from None
    simulation = game if game is not None and _may_be_simulation(tree, game) else None
    if (file, source, simulation) in _loaded:
        return _loaded[file, source, simulation]
    module = ModuleType(f"zermelo_file_{len(_loaded)}")  # its own name could be that of another module
    module.__file__ = str(file)
    linecache.checkcache(str(file))
    known, folder = set(sys.modules), str(file.parent)
    sys.modules[module.__name__] = module
    sys.path.insert(0, folder)
    try:
        if simulation is None:
            exec(compile(tree, file, "exec", dont_inherit=True), vars(module))
        else:
            from zermelo.cli.trial_files import run_up_to_trials

            run_up_to_trials(tree, simulation, module, file)
    except DrawWhileLoading:
        raise
    except (Exception, SystemExit) as error:
        raise _failed(path, error) from None
    finally:
        # Last from now on, so that a neighbour called numbers.py cannot stand in for a library that loads later.
        sys.path.remove(folder)
        sys.path.append(folder)
    for name in sys.modules.keys() - known:
        home = file.parent / name.partition(".")[0]
        origin = Path(getattr(sys.modules[name], "__file__", None) or "")
        if origin == file or origin == home.with_suffix(".py") or (home in origin.parents and home.name != "zermelo"):
            cloudpickle.register_pickle_by_value(sys.modules[name])
    _loaded[file, source, simulation] = module
    return module


def _read(path: Path) -> str:
    try:
        return decode_source(path.read_bytes())
    except FileNotFoundError:
        raise unknown("file", str(path), sorted(path.parent.glob("*.py"))) from None
    except OSError as error:
        raise SettingError(f"Cannot read {path}: {error.strerror}.") from None
    except (SyntaxError, UnicodeError):
        raise RulesError(f"{path} is not text in UTF-8. Save it again with that encoding.") from None


def _failed(path: Path, error: BaseException, with_frames: bool = True) -> RulesError:
    """What went wrong in a user's file, with their frames and none of ours."""
    package = Path(zermelo.__file__).parent
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if package not in Path(frame.filename).parents and not frame.filename.startswith("<frozen")
    ]
    story = "".join(traceback.format_list(frames[-20:] * with_frames) + traceback.format_exception_only(error))
    return RulesError(f"{path} could not be loaded.\n{story.rstrip()}")


def _games_in(module: ModuleType) -> dict[str, Game]:
    return {name: each for name, each in vars(module).items() if isinstance(each, Game)}


def _named_game(module: ModuleType, path: Path, name: str) -> Game:
    games = _games_in(module)
    if name in games:
        return games[name]
    if not callable(found := getattr(module, name, None)):
        raise unknown(f"game in {path} called", name, games or _functions_in(module))
    if not _is_simulation(found):
        raise SettingError(f"{name} in {path} is not a game. Put @game or @impartial above it.")
    return zermelo.from_simulation(found)


def _functions_in(module: ModuleType) -> list[str]:
    own = [(name, each) for name, each in vars(module).items() if getattr(each, "__module__", None) == module.__name__]
    return [name for name, each in own if _is_simulation(each)]


def _is_simulation(function: Any) -> bool:
    """Whether something is a function that neither takes the turn nor yields moves."""
    if not inspect.isroutine(function) and not isinstance(function, partial):
        return False
    first = next(iter(inspect.signature(function).parameters.values()), None)
    takes_turn = first is not None and first.name == "t" and first.default is first.empty
    names = set(getattr(getattr(function, "__code__", None), "co_names", ()))
    return not inspect.isgeneratorfunction(function) and not (takes_turn and names & _ENDINGS)


def _may_be_simulation(tree: ast.Module, name: str) -> bool:
    """Whether a file has a plain function of this name, or has no word of Zermelo."""
    imported = [each for each in ast.walk(tree) if isinstance(each, ast.Import | ast.ImportFrom)]
    modules = [getattr(each, "module", None) or alias.name for each in imported for alias in each.names]
    is_plain = any(
        type(each) is ast.FunctionDef and each.name == name and not each.decorator_list for each in tree.body
    )
    return is_plain or "zermelo" not in {each.partition(".")[0] for each in modules}


def _only_game(module: ModuleType, path: Path) -> Game:
    """The one game that a file makes. Those that it only imports count when it makes none."""
    games = _games_in(module)
    others = [vars(each) for each in list(sys.modules.values()) if type(each) is ModuleType and each is not module]
    own = {name: game for name, game in games.items() if not any(other.get(name) is game for other in others)} or games
    if not own:
        functions = _functions_in(module)
        other = (
            f" For a simulation, name the function that plays one game, as in {path}:{functions[0]}."
            if functions
            else ""
        )
        raise SettingError(
            f"{path} holds no game. Put @game or @impartial above the function that holds the rules.{other}"
        )
    if len({id(game) for game in own.values()}) > 1:
        raise SettingError(f"{path} holds several games: {', '.join(own)}. Name one, as in {path}:{next(iter(own))}.")
    return next(iter(own.values()))
