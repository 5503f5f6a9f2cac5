"""An edit is seen or the store is refused, however the rules reach what was edited; and sound rules open again."""

import decimal
import os
import subprocess
import sys
from pathlib import Path

import pytest
from reopening import files_in

from zermelo import SettingError, Unsupported, game, solve
from zermelo.cli.loading import load_game
from zermelo.store import identity

HEAD = """
import builtins, collections, contextlib, copy, dataclasses, decimal, enum, functools, itertools, logging, math
import operator, os, string, sys, types, typing
import numpy as np
from zermelo import game
"""


def written(folder, name, setup, prize):
    rules = f"@game\ndef rules(t):\n    return t.end(t.roll(2) * int({prize}))\n"
    (folder / f"{name}.py").write_text(f"{HEAD}{setup}\n{rules}")
    return folder / f"{name}.py"


# The prize is the number that stands in place of @@.
SEEN = {
    "subclass": ("class A: pass\nclass B(A): n = @@", "A.__subclasses__()[0].n"),
    "assigned over a cached property": (
        "class A:\n @functools.cached_property\n def n(self): return 0\na = A()\na.n = @@",
        "a.n",
    ),
    "changed inside a cached property": (
        "class A:\n @functools.cached_property\n def n(self): return []\na = A()\na.n.append(@@)",
        "a.n[0]",
    ),
    "decimal precision": ("decimal.getcontext().prec = @@", "len(str(decimal.Decimal(1) / 3)) - 2"),
    "level of a logger": ("log = logging.getLogger('prize')\nlog.setLevel(@@)", "log.level"),
    "decimal in a table": ("D = [decimal.Decimal(1)]\ndecimal.getcontext().prec = @@", "len(str(D[0] / 3)) - 2"),
    "setter": (
        "class A:\n n = property(lambda self: self.m, lambda self, x: setattr(self, 'm', @@))\n"
        "def f():\n a = A(); a.n = 0\n return a.n",
        "f()",
    ),
    "borrowed method": ("class A:\n __getitem__ = {0: @@}.get", "A()[0]"),
    "partial method": ("class A:\n __call__ = functools.partialmethod(lambda self, n: n, @@)", "A()()"),
    "descriptor": ("class D:\n def __get__(self, *_): return @@\nclass A: n = D()", "A().n"),
    "metaclass": ("class M(type):\n n = @@\nclass A(metaclass=M): pass", "A.n"),
    "docstring of a function": ("def f():\n '@@'", "f.__doc__"),
    "docstring of a class": ("class A:\n '@@'", "A().__doc__"),
    "annotation": ("class A:\n n: @@", "A.__annotations__['n']"),
    "metadata": (
        "@dataclasses.dataclass\nclass A:\n n: int = dataclasses.field(metadata={'m': @@})",
        "dataclasses.fields(A)[0].metadata['m']",
    ),
    "match arguments": (
        "class A:\n __match_args__ = ('n@@',)\n n1, n2 = 1, 2\ndef f():\n match A():\n  case A(n): return n",
        "f()",
    ),
    "order of attributes": (
        "class A: pass\na = A()\nsetattr(a, 'n@@', @@)\na.n1, a.n2 = 1, 2",
        "[*vars(a).values()][0]",
    ),
    "put among the built-in names": ("builtins.zermelo_prize = @@", "zermelo_prize"),
    "text put in a library": ("string.zermelo_prize = '@@'", "string.zermelo_prize"),
    "function put in a library": ("string.zermelo_prize = lambda: @@", "string.zermelo_prize()"),
    "attribute of a function": ("def f(): pass\nf.n = @@", "f.n"),
    "attribute of a cached function": ("@functools.cache\ndef f(): pass\nf.n = @@", "f.n"),
    "default factory": ("D = collections.defaultdict(lambda: @@)", "D.default_factory()"),
    "namespace": ("N = types.SimpleNamespace(n=@@)", "N.n"),
    "attribute of an enum's member": ("class E(enum.Enum): A = 0\nE.A.n = @@", "E.A.n"),
    "missing member": (
        "class E(enum.IntEnum):\n A, B = 1, 2\n @classmethod\n def _missing_(c, _): return c(@@)",
        "E(9)",
    ),
    "context manager": ("@contextlib.contextmanager\ndef c(): yield @@\ndef f():\n with c() as n: return n", "f()"),
    "special name": ("class A: __prize__ = @@", "A.__prize__"),
}
REFUSED = {
    "configparser": ("import configparser\ndef f():\n c = configparser.ConfigParser(); c.read('x'); return 1", "f()"),
    "import inside": ("def f():\n from os import environ\n return len(environ)", "f()"),
    "getenv": ("", "os.getenv('PRIZE', 1)"),
    "arguments": ("", "len(sys.argv)"),
    "modules": ("N = 1", "len(sys.modules)"),
    "globals of a function": ("N = 1\ndef f(): pass", "f.__globals__['N']"),
    "order of attributes": ("class A: pass\nP = A(); P.a = 1; P.b = 2", "[*P.__reduce_ex__(2)[2].values()][0]"),
    "clock": ("import datetime", "datetime.date.today().year"),
    "distribution": ("from scipy.stats import binom", "binom.pmf(1, 1, 1)"),
    "a game's file": ("from zermelo import read", "read('prizes.csv').players"),
    "iterator": ("N = itertools.repeat(1)", "next(N)"),
    "stale cache": ("N = 1\n@functools.cache\ndef f(a, b): return N\nf(1, b=2)\nN = 2", "f(1, b=2)"),
    "changed in a cache": ("@functools.lru_cache(9, typed=True)\ndef f(a): return []\nf(1).append(1)", "f(1)[0]"),
}
SOUND = {
    "dataclass": (
        "@dataclasses.dataclass(frozen=True, order=True, slots=True)\nclass A:\n n: int = 1\nS = {A(1), A(2)}",
        "min(S).n",
    ),
    "enums": (
        "class E(enum.IntFlag):\n A = 1\n B = 2\nclass F(enum.StrEnum):\n A = 'a'\nS = {'x', 'y', F.A}",
        "(E.A | E.B) + len(S)",
    ),
    "named tuples": (
        "class A(typing.NamedTuple):\n n: int = 1\nB = collections.namedtuple('B', 'n')",
        "A().n + B(1).n",
    ),
    "cached property": ("class A:\n @functools.cached_property\n def n(self): return [1]\na = A()", "a.n[0]"),
    "cache": ("@functools.lru_cache(typed=True)\ndef f(n, k=0): return n and f(n - 1, k=1) + f(0)", "f(3)"),
    "memo": ("M = {}\ndef f(n):\n if n not in M: M[n] = n\n return M[n]", "f(3)"),
    "set once": ("L = None\ndef f():\n global L\n if L is None: L = (1, 2)\n return L", "f()[0]"),
    "default dict": ("D = collections.defaultdict(int, {1: 4})", "D[1] + D[2]"),
    "logs": ("N, L = 0, []\ndef f():\n global N\n N += 1\n L.append(1)\n return 1", "f()"),
    "memo of records": (
        "P, M = collections.namedtuple('P', 'n'), {}\nclass E(enum.Enum): A = 1\n"
        "def f(n):\n if n not in M: M[n] = P(n), E.A, fractions.Fraction(n)\n return M[n]\nimport fractions",
        "f(3)[0].n",
    ),
    "ordering": ("@functools.total_ordering\nclass A:\n def __lt__(self, other): return True", "A() <= A()"),
    "abstract": ("import abc\nclass A(abc.ABC):\n @abc.abstractmethod\n def f(s): ...\nclass B(A): f = int", "B().f()"),
    "generic": ("T = typing.TypeVar('T')\nclass A(typing.Generic[T]): n = 1", "A[int]().n"),
    "decimal": ("", "decimal.Decimal(7) / 2"),
    "numpy": ("A = np.arange(4)", "np.sum(np.sort(A)) + np.add(1, 2) + np.int64(1)"),
    "libraries": ("import re\nR = re.compile('a')", "len(R.findall(string.ascii_letters)) + math.comb(3, 2) * math.pi"),
    "output": (
        "log = logging.getLogger('x')\ndef f():\n log.debug('x'); print(end='', file=sys.stderr); return 1",
        "f()",
    ),
    "containers": ("C, D = collections.Counter('aab'), collections.deque([1])", "C['a'] + copy.copy(D).pop()"),
    "getters": ("G = operator.itemgetter(0)", "G([1]) + functools.reduce(operator.mul, (1, 2))"),
}


@pytest.fixture(autouse=True)
def restored(monkeypatch):
    monkeypatch.setattr("builtins.zermelo_prize", 0, raising=False)
    monkeypatch.setattr("string.zermelo_prize", 0, raising=False)
    with decimal.localcontext():
        yield


@pytest.mark.parametrize("case", SEEN)
def test_an_edit_is_seen(case, tmp_path):
    def rules(name, number):
        setup, prize = SEEN[case]
        return load_game(str(written(tmp_path, name, setup.replace("@@", str(number)), prize)))

    assert solve(rules("first", 1), store=tmp_path / "store").value == 1.5
    assert solve(rules("again", 1), store=tmp_path / "store").value == 1.5
    edited = rules("edited", 2)
    assert solve(edited).value == 3
    with pytest.raises(SettingError, match="another game"):
        solve(edited, store=tmp_path / "store")


@pytest.mark.parametrize("case", REFUSED)
def test_what_is_not_known_to_be_safe_is_refused_by_its_line_before_anything_is_written(case, tmp_path, monkeypatch):
    folders = str(Path(__file__).parents[1]), str(tmp_path.parent)
    for name, module in list(sys.modules.items()):  # the suite's modules, and those it wrote, would count as the user's
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(folders):
            monkeypatch.delitem(sys.modules, name)
    rules = load_game(str(written(tmp_path, "rules", *REFUSED[case])))
    with pytest.raises(Unsupported, match=r"cannot be stored.*rules\.py, line \d+"):
        solve(rules, store=tmp_path / "store")
    assert not (tmp_path / "store").exists()


def test_a_file_that_the_reader_does_not_foresee_is_seen_as_it_is_opened(tmp_path, monkeypatch):
    (tmp_path / "prize").write_text("3")
    path = str(tmp_path / "prize")
    monkeypatch.setattr(identity, "_check_known", lambda reach: None)
    with pytest.raises(Unsupported, match=r"cannot be stored.*prize \(.*test_hidden_inputs\.py, line \d+"):
        solve(game(lambda t: t.end(int(Path(path).read_text()))), store=tmp_path / "store")
    assert not (tmp_path / "store").exists()


def test_a_memo_that_is_out_of_date_does_not_pass_for_an_empty_one(tmp_path):
    setup = "N, M = 1, {}\ndef f(n):\n if n not in M: M[n] = n * N\n return M[n]"
    solve(rules := load_game(str(written(tmp_path, "stale", setup, "f(1)"))))
    rules.rules.__globals__["N"] = 2
    assert solve(rules, store=tmp_path / "store").value == 1.5
    fresh = load_game(str(written(tmp_path, "fresh", setup.replace("1, {}", "2, {}"), "f(1)")))
    with pytest.raises(SettingError, match="variable M"):
        solve(fresh, store=tmp_path / "store")


def test_sound_rules_open_again_in_this_process_and_in_another(tmp_path):
    for at, case in enumerate(SOUND.values()):
        written(tmp_path, f"sound{at}", *case)
    (tmp_path / "run.py").write_text(f"""
import importlib, sys, zermelo
for at in range({len(SOUND)}):
    rules = importlib.import_module(f"sound{{at}}").rules
    plain = zermelo.solve(rules).value if sys.argv[1] == "2" else None
    first, second = (zermelo.solve(rules, store=f"store{{at}}").value for _ in range(2))
    assert first == second == (plain or first)
""")
    kept = []
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        done = subprocess.run([sys.executable, "run.py", seed], cwd=tmp_path, env=environment, capture_output=True)
        assert not done.returncode, done.stderr.decode()[-600:]
        kept.append([files_in(tmp_path / f"store{at}") for at in range(len(SOUND))])
    assert kept[0] == kept[1]


def test_a_store_opens_again_where_rounding_was_met_only_midway(tmp_path, monkeypatch):
    monkeypatch.setattr("zermelo.solution.as_meant.without_rounding", lambda game, *_: game)

    @game
    def dimes(t, money=0.0):
        return t.end(money) if money >= 0.8 else t.again(money + 0.1)

    assert solve(dimes, store=tmp_path).positions == 9
    before = files_in(tmp_path)
    assert solve(dimes, store=tmp_path).positions == 9 and files_in(tmp_path) == before
