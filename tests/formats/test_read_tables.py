"""Tables of payoffs, as people save and type them."""

import csv
import io
import random
import warnings
from fractions import Fraction as F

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
        (",x,x\na,2,-3\na,-3,4", ("a", "a (2)"), ("x", "x (2)")),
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
        ("only,words", "no payoffs"),
        ("1," + "9" * 5000, "the most that a number may have"),
    ],
)
def test_a_fault_names_its_cell(table, text, message):
    with pytest.raises(RulesError, match=message):
        table(text)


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
        assert "which may be the number" in str(refusal) and "or the pair" in str(refusal)
    else:
        assert contents(game)[2] == as_pairs(cells)


def test_a_table_is_solved(table):
    solution = solve(table(",one,two\none,-2,3\ntwo,3,-4"))
    assert (solution.value, solution.mix) == (F(1, 12), {"one": F(7, 12), "two": F(5, 12)})
    assert len(equilibria(table("(2,1),(0,0)\n(0,0),(1,2)"))) == 3


def test_files_that_cannot_be_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.csv").write_bytes(b"1,2\ncaf\xe9,3")
    with pytest.raises(RulesError, match=r"old\.csv, line 2: This is not text in UTF-8"):
        read("old.csv")
    with pytest.raises(SettingError, match=r"Did you mean 'old\.csv'"):
        read("olde.csv")
    assert "Save a spreadsheet as .csv" in zermelo("solve book.xlsx").err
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
