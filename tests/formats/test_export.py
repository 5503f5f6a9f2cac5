"""`zermelo export`, read back by the programs that its files are for."""

import csv
import json
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest
from awkward_games import MARKUP, TEXTS, race, texts
from command_line import zermelo

from zermelo import SettingError, ZermeloError, games, solve
from zermelo.formats.sheets import write_columns, write_rows
from zermelo.support.files import TABLES, output_path, replacing

AWKWARD = Path(__file__).parents[1] / "helpers" / "awkward_games.py"


def export(line, path, game=None):
    ran = zermelo(f"export {line} --out", path, *([f"{AWKWARD}:{game}"] if game else []))
    assert ran.status == 0, ran.err
    return path


def read_csv(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_the_csv_is_the_policy(tmp_path):
    rows, policy = read_csv(export("pig goal=8", tmp_path / "pig.CSV")), solve(games.pig(goal=8)).policy()
    assert [(int(row["pot"]), row["move"], Fraction(row["value_exact"]), float(row["value"])) for row in rows] == [
        (pot, move, value, float(value))
        for pot, move, value in zip(policy["pot"], policy["move"], policy["value"], strict=True)
    ]


def test_json_says_which_numbers_are_exact(tmp_path):
    exact = json.loads(export("monty-hall", tmp_path / "a.json").read_text())
    assert exact[1] == {"seen": [None, 1, 2], "move": "switch", "value": {"exact": "2/3", "float": 2 / 3}}
    bounded = json.loads(export("monty-hall --bounded", tmp_path / "b.json").read_text())
    assert bounded[1]["value"] == {"exact": None, "float": pytest.approx(2 / 3)}
    assert "value_exact" not in read_csv(export("monty-hall --bounded", tmp_path / "b.csv"))[0]


def test_positions_are_written_when_asked_for_or_when_nobody_decides(tmp_path):
    assert read_csv(export("craps", tmp_path / "a.csv"))[0]["win_exact"] == "244/495"
    losing = [row["pile"] for row in read_csv(export("coins --positions", tmp_path / "b.csv")) if row["value"] == "0"]
    assert sorted(map(int, losing)) == list(range(0, 25, 4))


def test_formulas_and_sums_are_written(tmp_path):
    assert "p**" in read_csv(export("tennis-game p=?", tmp_path / "a.csv"))[0]["win"]
    assert read_csv(export("kayles heap=3", tmp_path / "b.csv"))[0]["move"] == "Sum(1, 1)"


def test_text_never_starts_a_formula(tmp_path):
    cells = ["=1+1", "+1", "-a", "@b", "\t=1", " =1", "\uff1d1", "plain, with\na break"]
    write_columns({"=head": cells, "n": [-3] * len(cells)}, tmp_path / "a.csv")
    rows = read_csv(tmp_path / "a.csv")
    assert [row["'=head"] for row in rows] == ["'" + cell for cell in cells[:-1]] + cells[-1:]
    assert rows[0]["n"] == "-3"
    assert read_csv(export("", tmp_path / "b.csv", "texts"))[0]["move"] == "'" + TEXTS[0]


def test_numbers_past_the_range_of_floats_are_whole(tmp_path):
    tiny = Fraction(1, 10**5000)
    write_columns({"x": [tiny], "pair": [(tiny, 1)]}, tmp_path / "a.csv")
    (row,) = read_csv(tmp_path / "a.csv")
    assert (row["x"], row["x_exact"]) == ("1e-5000", "1/1" + "0" * 5000)
    assert row["pair"] == f"({row['x_exact']}, 1)"


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_broken_write_leaves_the_old_file(tmp_path, failure):
    def rows():
        yield from [{"n": 1}] * 10_000
        assert any(each.stat().st_size for each in tmp_path.glob(".zermelo-*")), "rows are written as they come"
        raise failure

    (tmp_path / "a.csv").write_text("old")
    with pytest.raises((KeyboardInterrupt, ZermeloError)):
        write_rows(["n"], rows(), tmp_path / "a.csv")
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {"a.csv": "old"}


def test_a_write_goes_through_a_link_and_keeps_the_permissions(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.touch(0o600)
    link.symlink_to(real)
    with replacing(link) as file:
        file.write("new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_bad_paths_are_refused(tmp_path):
    (tmp_path / "folder.csv").mkdir()
    for name, reason in [("a.xlsx", r"\.csv or \.json"), ("no/a.csv", "no folder"), ("folder.csv", "is a folder")]:
        with pytest.raises(SettingError, match=reason):
            output_path(tmp_path / name, TABLES)


@pytest.mark.parametrize(
    ("line", "name", "reason"),
    [
        ("pig goal=5", "a.drn", "more than one decides"),
        ("nim", "a.drn", "more than one decides"),
        ("truel", "a.drn", "more than one decides"),
        ("tennis-game p=?", "a.drn", "is a symbol"),
        ("pig goal=15", "a.dot", "at most 5,000"),
    ],
)
def test_a_format_refuses_what_it_cannot_hold(tmp_path, line, name, reason):
    (tmp_path / name).write_text("old")
    ran = zermelo(f"export {line} --out", tmp_path / name)
    assert (ran.status, reason in ran.err, (tmp_path / name).read_text()) == (1, True, "old")


def drawn(path):
    if not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
    return json.loads(subprocess.run(["dot", "-Tjson", path], capture_output=True, check=True).stdout)


def written(thing):
    return [each["text"].strip() for each in thing.get("_ldraw_", ()) if each["op"] == "T"]


def test_graphviz_draws_the_best_moves(tmp_path):
    graph = drawn(export("coins pile=6", tmp_path / "a.dot"))
    names = [next((line for line in written(node) if "coin" in line), "") for node in graph["objects"]]
    bold = {(names[edge["tail"]], names[edge["head"]]) for edge in graph["edges"] if "penwidth" in edge}
    assert {head for tail, head in bold if tail in ("6 coins", "5 coins")} == {"4 coins"}


def test_graphviz_draws_text_as_it_is(tmp_path):
    graph = drawn(export("", tmp_path / "a.dot", "texts"))
    lines = {line for thing in graph["objects"] + graph["edges"] for line in written(thing)}
    assert {f"{MARKUP} 0 0", *TEXTS[:4]} <= lines


def storm(path, formula):
    """Storm's exact answer from the start of a model."""
    stormpy = pytest.importorskip("stormpy", reason="stormpy is not installed")
    model = stormpy.build_model_from_drn[stormpy.Rational](path)
    result = stormpy.model_checking(model, stormpy.parse_properties(formula)[0])
    return Fraction(str(result[model.initial_states[0]].value))


@pytest.mark.parametrize(
    ("line", "formula", "value"),
    [
        ("beer-pong", 'R{"throws"}=? [F "done"]', Fraction(685, 12)),
        ("beer-pong", 'R{"rounds"}=? [F "done"]', Fraction(7182252125, 883999816)),
        ("craps", 'P=? [F "win"]', Fraction(244, 495)),
        ("craps", 'P=? [F "draw"]', 0),
        ("craps", 'R{"rolls"}=? [F "done"]', Fraction(557, 165)),
        ("craps", 'R{"payoff"}=? [F "done"]', Fraction(244, 495)),
        ("beer-pong-aim cups=3", 'R{"throws"}min=? [F "done"]', Fraction(55, 6)),
        ("monty-hall", 'Pmax=? [F "win"]', Fraction(2, 3)),
        ("tic-tac-toe --strategy 0=random --strategy 1=random", 'P=? [F "lose"]', Fraction(121, 420)),
    ],
)
def test_storm_gets_the_known_values(tmp_path, line, formula, value):
    assert storm(export(line, tmp_path / "a.drn"), formula) == value


@pytest.mark.parametrize("engine", ["--no-compile", "--compile"])
def test_storm_gets_our_solitaire_pig(tmp_path, engine):
    path = export(f"solitaire-pig goal=30 {engine}", tmp_path / "a.drn")
    assert storm(path, 'R{"turns"}min=? [F "done"]') == solve(games.solitaire_pig(goal=30), exact=True).value


def test_storm_follows_the_players_as_the_seats_turn(tmp_path):
    path, payoffs = export("", tmp_path / "a.drn", "race"), solve(race).payoffs
    assert payoffs[0] != 0
    assert (storm(path, 'R{"payoff"}=? [F "done"]'), storm(path, 'R{"payoff_1"}=? [F "done"]')) == payoffs


def test_storm_reads_a_game_with_awkward_names(tmp_path):
    path = export("", tmp_path / "a.drn", "texts")
    assert storm(path, 'Pmax=? [F "win"]') == solve(texts).win
    assert storm(path, 'R{"total_i"}min=? [F "done"]') == 2
