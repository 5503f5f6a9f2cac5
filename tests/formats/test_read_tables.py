"""Tables of payoffs, as people save and type them."""

import csv
import io
import random
import re
import warnings
from datetime import date
from fractions import Fraction as F
from zipfile import ZipFile

import openpyxl
import pytest
from command_line import zermelo
from hypothesis import given, settings
from hypothesis import strategies as st

from zermelo import RulesError, SettingError, TooLarge, ZermeloWarning, equilibria, read, solve

NUMBERS = [[F(3, 2), -2, F(1, 4)], [-1, 3, F(1, 2)]]
PAIRS = [[(3, 3), (0, 5)], [(5, 0), (1, F(-1, 2))]]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    def saved(text):
        (path := tmp_path_factory.getbasetemp() / "table.csv").write_bytes(text.encode())
        return read(path)

    return saved


class Moves:
    """Stands for the turn, to get at the table with no solver in between."""

    def __init__(self, *picks):
        self.picks = picks

    def simultaneous(self, *options):
        self.options = options
        return [own[pick] for own, pick in zip(options, self.picks, strict=True)]

    def end(self, *payoffs):
        return payoffs


def contents(game):
    game.rules(first := Moves(0, 0))
    rows, columns = first.options
    return rows, columns, [[game.rules(Moves(r, c)) for c in range(len(columns))] for r in range(len(rows))]


def as_pairs(cells):
    return [[cell if isinstance(cell, tuple) else (cell, -cell) for cell in row] for row in cells]


@pytest.mark.parametrize(
    "text",
    [
        ",L,M,R\nU,1.5,-2,0.25\nD,-1,3,0.5\n",
        "\ufeffHer \\ Him,L,M,R\r\nU,1.5,-2,0.25\r\nD,-1,3,0.5",
        "Our game,,,\n,,,\n,L,M,R\nU,3/2,\u22122,25%\n\nD,\u20131,+3,½\n,,,\n",
        "Up, down and across\n\n,L,M,R\nU,1.5,-2,0.25\nD,-1,3,0.5\n\nSource: the staff room",
        ";L;M;R\nU;1,5;-2;0,25\nD;-1;3;0,5\n",
        "sep=;\n;L;M;R\nU;1.5;-2;0.25\nD;-1;3;0.5\n",
        "\tL\tM\tR\nU\t1,5\t-2\t25 %\nD\t-1\t3\t1/2\n",
        ' , L , M , R \n U , 1 1/2 , (2) , " 1/4"\n D , -$1 , 3.00 , 5E-01 ,\n',
        '"L","M","R"\n"U",1.5,-2,0.25\n"D",-1,3,0.5\n',
        ",,,Colin,,\n,,,L,M,R\n,Rose,U,1.5,-2,0.25\n,,D,-1,3,0.5\n",
        ',L,M,R\nU,"1,5",-2,"0,25"\nD,-1,3,"0,5"\n',
        "  L    M   R\nU 1.5 -2  0.25\nD -1   3  0.5\n",
    ],
)
def test_one_table_in_many_forms(table, text):
    assert contents(table(text)) == (("U", "D"), ("L", "M", "R"), as_pairs(NUMBERS))


@pytest.mark.parametrize(
    "text",
    [
        '"3,3","0,5"\n"5,0","1,-0.5"',
        "(3,3),(0,5)\n(5,0),(1,-1/2)",
        ";C;D\nC;3, 3;0, 5\nD;5, 0;1, -0,5",
        "3,3;0,5\n5,0;1,-0.5",
        "(3; 3);(0; 5)\n(5; 0);(1; -0,5)",
        "price,20,10\n20,3|3,0|5\n10,5|0,1|-50%",
    ],
)
def test_pairs(table, text):
    assert contents(table(text))[2] == PAIRS


@pytest.mark.parametrize(
    ("text", "rows", "columns"),
    [
        ("2,-3\n-3,4", "12", "12"),
        (",1,2\n1,2,-3\n2,-3,4", "12", "12"),
        ("A/B,9,5\n7,2,-3\n6,-3,4", "76", "95"),
        ("fingers,0,1\n0,2,-3\n1,-3,4", "01", "01"),
        (",a,b\n5,2,-3\n3,-3,4", "53", "ab"),
        ("a,b\n2,-3\n-3,4", "12", "ab"),
        ("a/b,2,-3\nb/a,-3,4", ("a/b", "b/a"), "12"),
        ("a,2,-3\nb,-3,4", "ab", "12"),
    ],
)
def test_names_are_told_from_payoffs(table, text, rows, columns):
    assert contents(table(text)) == (tuple(rows), tuple(columns), as_pairs([[2, -3], [-3, 4]]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b\nx,1,\ny,3,4", "line 2: Cell C2 is empty"),
        (",a,b\nx,1,2\ny,3", "line 3: Cell C3 is empty"),
        (",a,b\nx,,\ny,3,4", "Cell B2 is empty"),
        (",a,b\nx,1,2\ny,,", "Cell B3 is empty"),
        (",a,b,c\nx,1,2\ny,3,4", "Cell D2 is empty"),
        (",a,b\n,1,2\ny,3,4", "Cell A2 is empty"),
        (",a,,b,\nx,3,3,0,5\ny,5,0,1,1", "Cell C1 is empty"),
        (",-1,1\n1,0,-1\n-1,1,0", "Cell A1 is empty"),
        ("n/a,-1,1\n1,0,-1\n-1,1,0", "Cell A1 holds 'n/a'"),
        ("0,l,1\n1,0,-1", "Cell B1 holds 'l'"),
        ("1,=A1+1\n2,3", r"Cell B1 holds '=A1\+1'"),
        ("1,1/0\n2,3", "Cell B1 holds '1/0'"),
        ("3,3;0,5\n5,0;1,1", "Cell A1 holds '3,3', which may be the number 33/10 or the pair 3 and 3"),
        ("1.250;2\n3;4", "Cell A1 holds '1.250', which may be the number 5/4 or the number 1250"),
        ("1,5;2.5\n3;4", "Cell B1 holds '2.5' and cell A1 '1,5'"),
        ("3,-1;2,2\n0;1,1", "unclear what a comma"),
        ("bid,a,b\n1,5,2\n2,3,4", "Cell A2 begins a run of numbers"),
        (",a,b\nx,1,2\ny,3,4\nTotal,4,6", "Cell A4 names a row 'Total'"),
        (",x,x\na,2,-3\nb,-3,4", "Cell C1 names a second column 'x'"),
        ("Price,10,20\nLow,3,-1\nHigh,-2,4", "Cell B1 begins a run of numbers that may be payoffs, or names"),
        ("Price,30,10,20\nLow,3,-1,0\nHigh,-2,4,1", "Cell B1 begins a run"),
        ("Bid,Low,High\n10,3,-1\n25,-2,4", "Cell A2 begins a run"),
        ("0,1\n3,-1\n-2,4", "Cell A1 begins a run"),
        (",L,R,Minimum\nU,3,-1,-1\nD,-2,4,-2", "Cell D1 names a column 'Minimum'"),
        (",L,R,Schlimmstenfalls\nU,3,-1,-1\nD,-2,4,-2", "holds the least of the other columns"),
        (",worst,L,R\nU,-1,3,-1\nD,-2,-2,4", "Cell B1 .* holds the least"),
        (",L,R\nU,3,-1\nD,-2,4\nSomme,1,3", "Cell A4 .* holds the sum of the other rows"),
        (",L,R,Avg.\nU,3,-1,1.0\nD,-2,5,1.5", "Cell D1 names a column"),
        (",C,,D,\n,Ann,Bob,Ann,Bob\nC,3,3,0,5\nD,5,0,1,1", "Cell B1 begins a second row of names"),
        ("Ann,C,,D,\n,a,b,c,d\nC,3,3,0,5\nD,5,0,1,1", "Cell A1 begins a second row of names"),
        (",,C,D\nC,Ann,3,0\n,Bob,3,5\nD,Ann,5,1\n,Bob,0,1", "Cell A2 begins a second column of names"),
        ("row,column,payoff\nU,L,3\nU,R,1\nD,L,0\nD,R,2", "second column of names"),
        ("3,0\n5,1\n\n3,5\n0,1", "Cell A4 begins what may be a second table"),
        ("3,0,,3,5\n5,1,,0,1", "Cell D1 begins what may be a second table"),
        (",L,R\nU,3,-1\nD,-2,4\nWait and see what comes,?,?", "Cell B4 holds '?'"),
        (",L,R\nU,$3,-1\nD,-2,4 €", "Use one currency"),
        (",L,R\nU,-,-1\nD,-2,4", "Cell B2 holds '-'"),
        ('"(1,250)","(2,500)"\n"(1,300)","(2,100)"', "may be the number -1250 or the pair 1 and 250"),
        ("(3,1);2\n0;1", "may be the pair 3 and 1 or the number -31/10"),
        ("1.250\t2\n3\t4", "may be the number 5/4 or the number 1250"),
        ("(1,250),300\n0,1", "unclear what a comma"),
        ("only,words", "no payoffs"),
        ("1," + "9" * 5000, "the most that a number may have"),
    ],
)
def test_a_fault_names_its_cell(table, text, message):
    with pytest.raises(RulesError, match=message):
        table(text)


@pytest.mark.parametrize(
    "cells",
    [
        '"(1,250)","2,500 "\n0,"(100)"',
        '" $(1,250.00)"," $2,500.00 "\n $-   , $(100.00)',
        '"($1,250)","$2,500"\n$0,($100)',
        "-1.250,00 €;2.500,00 €\n - € ;(100,00 €)",
        "1250-,2500\n0,100-",
        "CHF -1'250;CHF 2'500\nCHF 0;-CHF 100",
        '"-₹1,250","₹2,500"\n₹0,-₹100',
    ],
)
def test_money(table, cells):
    assert contents(table(cells))[2] == as_pairs([[-1250, 2500], [0, -100]])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("name", ["a.csv", "a.TXT"])
def test_text_as_spreadsheets_save_it(tmp_path, encoding, name):
    (tmp_path / name).write_text("\tCafé\tThé\r\nHaut\t£3\t\u2013£1\r\nBas\t-£2\t£4\r\n", encoding)
    assert contents(read(tmp_path / name)) == (("Haut", "Bas"), ("Café", "Thé"), as_pairs([[3, -1], [-2, 4]]))


def test_only_python_files_are_run(tmp_path):
    for name in ("a.txt", "a.dat", "a", "a.py.txt"):
        (tmp_path / name).write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
        assert zermelo("solve", tmp_path / name).status
        assert zermelo("solve pig goal=2 --strategy", f"0={tmp_path / name}:rule").status
    assert "rename it" in zermelo("solve", tmp_path / "a.py.txt").err
    assert not (tmp_path / "ran").exists()


def test_the_table_is_printed_as_it_was_read(tmp_path):
    (tmp_path / "a.csv").write_text("A title\n,L,R\nU,(2),50%\nD,1,0")
    lines = [line.split() for line in zermelo("solve", tmp_path / "a.csv").out.splitlines()]
    assert lines[1:4] == [["L", "R"], ["U", "-2", "1/2"], ["D", "1", "0"]]


def workbook(path, *sheets, merged=()):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(path)
    return path


def test_a_workbook(tmp_path):
    rows = [["Our game"], [None, "L", "R"], ["U", 1.25, -1250], ["D", 1 / 3, "3/2"]]
    game = read(workbook(tmp_path / "a.xlsx", [["Only notes"]], rows, merged=["A1:C1"]))
    assert contents(game) == (("U", "D"), ("L", "R"), as_pairs([[F(5, 4), -1250], [F(1, 3), F(3, 2)]]))


def test_a_formula_stands_for_its_saved_result(tmp_path):
    unsaved = workbook(tmp_path / "a.xlsx", [[1, "=A1+1"], [3, 4]])
    with pytest.raises(RulesError, match=r"Cell B1 .* a formula with no saved result"):
        read(unsaved)
    with ZipFile(unsaved) as old, ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"</f><v ?(/>|></v>)", b"</f><v>2</v>", old.read(name)))
    assert contents(read(tmp_path / "b.xlsx"))[2] == as_pairs([[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("sheets", "merged", "message"),
    [
        ([[[1, 2], [3, 4]], [[5, 6], [7, 8]]], [], "all hold numbers"),
        ([[[1, 2], [3, 4]]], ["A2:B2"], "Cell B2 is empty"),
        ([[[1, date(2024, 1, 2)], [3, 4]]], [], "Cell B1 holds '2024-01-02"),
        ([[[1, True], [3, "#DIV/0!"]]], [], "Cell B1 holds 'True'"),
    ],
)
def test_a_workbook_in_doubt_is_refused(tmp_path, sheets, merged, message):
    with pytest.raises(RulesError, match=message):
        read(workbook(tmp_path / "a.xlsx", *sheets, merged=merged))


def test_a_file_that_is_no_workbook(tmp_path):
    (tmp_path / "a.xlsx").write_text("1,2\n3,4")
    with pytest.raises(RulesError, match=r"not a whole \.xlsx"):
        read(tmp_path / "a.xlsx")


def test_a_doubtful_reading_is_noted(table):
    with pytest.warns(ZermeloWarning, match="Cell A1, '1,250', was read as the number 1250"):
        assert contents(table('"1,250",2\n3,4'))[2][0][0] == (1250, -1250)
    with pytest.warns(ZermeloWarning, match="Cell B2 has one number among pairs"):
        assert contents(table("(3,3),(0,5)\n(5,0),1"))[2][1][1] == (1, -1)


@st.composite
def saved_tables(draw):
    height, width = draw(st.integers(1, 4)), draw(st.integers(2, 4))
    separator, minus = draw(st.sampled_from(",;\t")), draw(st.sampled_from("-\u2212"))
    mark = "." if separator == "," else draw(st.sampled_from(".,"))
    number = st.integers(-2000, 2000).map(lambda hundredths: F(hundredths, 100))
    cell = draw(st.sampled_from([number, st.tuples(number, number)]))
    cells = [[draw(cell) for _ in range(width)] for _ in range(height)]

    def written(value):
        if isinstance(value, tuple):
            return f"({written(value[0])}{'; ' if mark == ',' else ', '}{written(value[1])})"
        text = draw(st.sampled_from([str(value), f"{float(value):.2f}", f"{value * 100}%"]))
        return text.replace(".", mark).replace("-", minus)

    rows = [[draw(st.sampled_from(["{}", " {} "])).format(written(each)) for each in row] for row in cells]
    if draw(st.booleans()):
        rows = [[draw(st.sampled_from(["", "A \\ B", "Move"])), *"wxyz"[:width]]] + [
            [name, *row] for name, row in zip("abcd", rows, strict=False)
        ]
    if draw(st.booleans()):
        rows.insert(0, ["Who wins, and why; a game", *[""] * draw(st.integers(0, width))])
    rows.insert(draw(st.integers(0, len(rows))), [""] * draw(st.integers(0, width)))
    csv.writer(
        file := io.StringIO(), delimiter=separator, lineterminator=draw(st.sampled_from(["\n", "\r\n"]))
    ).writerows(rows)
    return draw(st.sampled_from(["", "\ufeff"])) + file.getvalue(), cells


@settings(max_examples=100)
@given(saved_tables())
def test_any_table_is_read_as_it_was_saved(table, saved):
    text, cells = saved
    try:
        game = table(text)
    except RulesError as refusal:
        assert re.search(
            "which may be the number .* or the pair|may be a second table|of the other (row|col)", str(refusal)
        )
    else:
        assert contents(game)[2] == as_pairs(cells)


def test_a_table_is_solved(table):
    solution = solve(table(",one,two\none,-2,3\ntwo,3,-4"))
    assert (solution.value, solution.mix) == (F(1, 12), {"one": F(7, 12), "two": F(5, 12)})
    assert len(equilibria(table("(2,1),(0,0)\n(0,0),(1,2)"))) == 3


def test_files_that_cannot_be_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.csv").write_bytes(b"1,2\ncaf\x81,3")
    with pytest.raises(RulesError, match=r"old\.csv, line 1: This is not text in a known encoding"):
        read("old.csv")
    with pytest.raises(SettingError, match=r"Did you mean 'old\.csv'"):
        read("olde.csv")
    assert "Save a spreadsheet as .xlsx or .csv" in zermelo("solve book.ods").err
    with open("huge.csv", "wb") as file:
        file.truncate(100_000_001)
    with pytest.raises(TooLarge, match="larger than 100 MB"):
        read("huge.csv")


def test_the_table_is_not_overwritten_by_its_strategy(tmp_path):
    (path := tmp_path / "game.csv").write_text("1,2\n3,4")
    assert "is the game itself" in zermelo("export", path, "--out", path).err
    assert path.read_text() == "1,2\n3,4"


@pytest.mark.parametrize("names", ["", "rows", "columns", "rows and columns"])
@pytest.mark.parametrize("junk", ["", "?"])
def test_a_spoilt_cell_is_never_passed_over_in_silence(table, names, junk):
    rng = random.Random(0)
    for _ in range(60):
        height, width = rng.randint(2, 4), rng.randint(2, 4)
        rows = [[str(rng.randint(-3, 3)) for _ in range(width)] for _ in range(height)]
        rows[rng.randrange(height)][rng.randrange(width)] = junk
        if "columns" in names:
            rows.insert(0, list("wxyz"[:width]))
        if "rows" in names:
            rows = [
                [name, *row] for name, row in zip(["A vs B", *"abcd"]["columns" not in names :], rows, strict=False)
            ]
        with warnings.catch_warnings(action="error"), pytest.raises((RulesError, ZermeloWarning), match=r"Cell [A-E]"):
            table("\n".join(map(",".join, rows)))
