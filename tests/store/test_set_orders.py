"""Equal containers in another order: a store never serves the old answer, and stays as it is if no rule can tell."""

from contextlib import suppress

import pytest
from both_explorers import game_from
from reopening import files_in

from zermelo import SettingError, ZermeloWarning, solve
from zermelo.store.folder import Store

RULES = """
import collections, types
ORDER = {order}
S = {made}

@game
def rules(t, {setting}):
    return t.end({read})
"""


def written(order, made, read, setting=""):
    return game_from(RULES.format(order=order, made=made, read=read, setting=setting))


@pytest.mark.parametrize(
    "case",
    [
        ("set(ORDER)", "list(S)[0]"),
        ("frozenset(ORDER)", "max(S, key=lambda n: n % 2)"),
        ("set(ORDER)", "list(S | {1})[0]"),
        ("set(ORDER)", "t.choose([[*S][0]])"),
        ("{1: [set(ORDER)]}", "[*S[1][0]][0]"),
        ("[set(ORDER)]", "sum([*each][0] for each in S)"),
        ("types.SimpleNamespace(own=set(ORDER))", "[*S.own][0]"),
        ("{float(n) for n in ORDER}", "[*S][0]"),
        ("set(ORDER)", "[*given][0]", "*, given=S"),
        ("frozenset(ORDER)", "[*field][0]", "field=S"),
        ("dict.fromkeys(ORDER)", "[*S][0]"),
        ("dict.fromkeys(ORDER).keys()", "[*S][0]"),
        ("Counter(ORDER)", "[*S][0]"),
        ("defaultdict(int, dict.fromkeys(ORDER))", "[*S][0]"),
        ("collections.ChainMap(dict.fromkeys(ORDER))", "[*S][0]"),
        ("types.SimpleNamespace(**{f'n{n}': n for n in ORDER})", "[*vars(S).values()][0]"),
    ],
    ids=" ".join,
)
def test_an_order_that_is_read_counts(case, tmp_path):
    old, new = written([0, 8], *case), written([8, 0], *case)
    assert solve(old, store=tmp_path).value == 0
    with suppress(SettingError):  # the store is of another game
        assert solve(new, store=tmp_path).value == 8


@pytest.mark.parametrize(
    "case",
    [
        ("set(ORDER)", "int(t.roll(8) in S) + len(S) + max(S) + sorted(S)[0]"),
        ("set(ORDER)", "t.chance(S) + t.choose(S - {1})"),
        ("[set(ORDER)]", "int(any(line <= {0, 8} for line in S))"),
        ("{1: frozenset(ORDER)}", "len(S[1] & {8})"),
    ],
    ids=" ".join,
)
@pytest.mark.parametrize("is_released", [False, True])
def test_an_order_that_is_not_read_does_not_count(case, is_released, tmp_path, monkeypatch):
    if is_released:
        monkeypatch.setattr(Store, "identity_at", lambda _: {})
    value, before = solve(written([0, 8], *case), store=tmp_path).value, files_in(tmp_path)
    monkeypatch.setattr("zermelo.solution.storing._if_listed_alike", None)
    assert solve(written([8, 0], *case), store=tmp_path).value == value
    assert files_in(tmp_path) == before


def test_a_store_of_the_release_is_listed_again_if_the_order_is_read(tmp_path, monkeypatch):
    old, new = (written(order, "set(ORDER)", "list(S)[0]") for order in ([0, 8], [8, 0]))
    with monkeypatch.context() as patch:
        patch.setattr(Store, "identity_at", lambda _: {})
        solve(old, store=tmp_path)
    before = files_in(tmp_path)
    assert solve(old, store=tmp_path).value == 0 and files_in(tmp_path) == before
    with pytest.warns(ZermeloWarning, match="order of a set"):
        assert solve(new, store=tmp_path).value == 8


@pytest.mark.parametrize(
    ("made", "read"),
    [
        ("namedtuple('Card', 'n'); S.__new__.__defaults__ = (ORDER[0],)", "S().n"),
        ("frozenset([1]); T = frozenset([1]) if ORDER[0] else S", "8 * (S is not T)"),
        ("types.MappingProxyType({}) if ORDER[0] else {}", "8 * (not isinstance(S, dict))"),
        ("dataclasses.make_dataclass('Card', ['n'], repr=not ORDER[0])", "8 * ('n=' not in repr(S(1)))"),
    ],
)
def test_other_differences_between_equal_values_count(made, read, tmp_path):
    assert solve(written([0, 8], made, read), store=tmp_path).value == 0
    with suppress(SettingError):
        assert solve(written([8, 0], made, read), store=tmp_path).value == 8
