"""Text, enums, dates, decimals, optionals and lists in CSV files, and results as files that read back."""

import csv as python_csv
import datetime
import decimal
import json
from pathlib import Path

import pyarrow.parquet
import pytest
import quatrain
from quatrain import InputError
from quatrain.inputs import read_value
from quatrain.types import Array, Date, Decimal, Enum, List, Number, Optional, Struct, Text, Tuple

U8, GRADE = Number.unsigned(8), Enum.of("Grade", ("junior", "team_lead"))
WORD, MAYBE, DAY = Text.of(U8, 12), Optional.of(U8), datetime.date(2026, 3, 15)
PERSON = Struct("Person", (("name", WORD), ("grade", GRADE), ("hired", Date()), ("pay", Optional.of(Decimal.of(7, 2)))))
STAFF = [
    {"name": "Zoë, A.", "grade": "team_lead", "hired": DAY, "pay": decimal.Decimal("1234.50")},
    {"name": "", "grade": "junior", "hired": DAY, "pay": None},
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(text, type_, **settings):
    Path("t.csv").write_bytes(text.encode(settings.get("encoding", "utf-8")))
    return read_value({"file": "t.csv", **settings}, type_, "staff")


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ('name,grade,hired,pay\n"Zoë, A.",team_lead,2026-03-15,1234.5\n,junior,2026-03-15,\n', {}),
        (
            'Staff\n\nPay,Name,Grade,Hired\n"1,234.50", "Zoë, A.", Team Lead, 2026-03-15 00:00:00\n'
            ",,JUNIOR,2026-03-15\n,,,\n",
            {},
        ),
        (
            "Name;Stufe;hired;pay\r\nZoë, A.;team-lead;15.03.2026;1.234,50\r\n;junior;15.3.2026\r\n",
            {"columns": {"grade": "Stufe"}, "dates": "%d.%m.%Y", "encoding": "windows-1252"},
        ),
    ],
)
def test_a_table_as_people_save_it(text, settings):
    assert read(text, List.of(PERSON, 5), **settings) == STAFF


@pytest.mark.parametrize(
    ("text", "element", "settings", "values"),
    [
        ('n\n1\n""\n\n2\n', MAYBE, {}, [1, None, 2]),
        ('""\n1\n', MAYBE, {}, [None, 1]),
        ('n\n1\n""\n', U8, {}, [1]),
        ("n\n", U8, {}, []),
        ("1,2,3\n", U8, {}, [1, 2, 3]),
        ('Staff\n a \n" b "\n""\nc;d\n# 1\n', WORD, {}, ["a", " b ", "", "c;d", "# 1"]),
        ('n\nSmith, J.\n""\n', Optional.of(WORD), {"column": "n"}, ["Smith, J.", None]),
        ("a\nb\n", WORD, {"skip": 0}, ["a", "b"]),
        ("grade\njunior\n", GRADE, {}, ["junior"]),
        ("junior\njunior\n", GRADE, {}, ["junior", "junior"]),
        ("day\nMar 15 2026\n", Date(), {"dates": "%b %d %Y"}, [DAY]),
        ("name,age\n12,3\nb,\n", Tuple((WORD, MAYBE)), {}, [("12", 3), ("b", None)]),
        ("p.0,p.1\n1,2\n", Struct("S", (("p", Tuple((U8, U8))),)), {}, [{"p": (1, 2)}]),
    ],
)
def test_rows_of_a_list(text, element, settings, values):
    assert read(text, List.of(element, 9), **settings) == values


HEADER = "name,grade,hired,pay\n"


@pytest.mark.parametrize(
    ("text", "element", "settings", "message"),
    [
        (HEADER + "7777777777777,junior,2026-03-15,1", PERSON, {}, "t.csv, line 2, column 1): the text is too long"),
        (HEADER + "a,x777,2026-03-15,1", PERSON, {}, "t.csv, line 2, column 2): `Grade` has no such name"),
        (HEADER + "a,junior,01/02/1777,1", PERSON, {}, "t.csv, line 2, column 3): the date is ambiguous"),
        (HEADER + "a,junior,,1", PERSON, {}, "column 3): the cell is empty"),
        (HEADER + "a,junior,1777-03-15,1", PERSON, {"dates": "%d.%m.%Y"}, 'no date as "dates"'),
        (HEADER + "a,junior,2026-03-15,0.777", PERSON, {}, "line 2, column 4): the number has too many decimal"),
        (
            HEADER + "a,junior,2026-03-15,1\n" * 3,
            PERSON,
            {},
            "3 rows, more than the capacity of `[Person; ..=2]`; line 4",
        ),
        (HEADER, PERSON, {"dates": "%d.%m."}, "the day, the month and the year"),
        (HEADER, PERSON, {"columns": {"nam": "N"}}, "did you mean `name`?"),
        (HEADER, PERSON, {"columns": {"name": "N"}}, "no column headed 'N'"),
        ("x777\nb\n", WORD, {}, 'line 1: the row may be a heading or a value; "column"'),
        ("x777\njunior\n", GRADE, {}, "line 1: the row may be a heading or a value"),
        ("five\nsix\n", U8, {}, "line 2: a cell is no number"),
        ("a,b\n1,2\n", U8, {}, '"column" picks one'),
        ("ann,\nbob,3\n", Tuple((WORD, MAYBE)), {}, "line 1: a cell is no number"),
        ("1\n", List.of(U8, 1), {}, "one or two dimensions"),
    ],
)
def test_a_refusal_names_the_place_and_not_the_value(text, element, settings, message):
    with pytest.raises(InputError) as refusal:
        read(text, List.of(element, 2), **settings)
    assert message in str(refusal.value)
    assert "777" not in str(refusal.value)


def test_an_array_of_text_with_just_enough_rows_has_no_header():
    assert read("a\nb\n", Array(WORD, 2)) == read("a,b\n", Array(WORD, 2)) == ["a", "b"]


def echo(type_):
    return f"""party p, q;
enum Grade {{ junior, senior }}
struct Row {{ name: text<9>, grade: Grade, day: date, pay: decimal<20, 2>, pair: (bool, u100), x: [fixed<8, 2>; 2] }}
fn main(rows: {type_} from p) -> (rows: {type_} to p, one: u8 to all) {{ (rows, 1) }}
"""


ROW = {
    "name": 'é,"\n',
    "grade": "senior",
    "day": "2026-03-15",
    "pay": "-0.10",
    "pair": [True, str(2**99)],
    "x": [0.25, -3],
}
TEXTS = ["=1+1", "'=1", "'a", " @a ", "", "-1", "007", "rows", '{"hex": "ff"}']
TABLES = ["csv", "tsv", "parquet", "json"]


@pytest.mark.parametrize(
    ("type_", "value", "suffixes"),
    [
        ("[Row; ..=3]", [ROW, ROW | {"pay": "123456789012345678.91"}], [*TABLES, "npy"]),
        ("[Row; ..=3]", [], [*TABLES, "npy"]),
        ("[text<13>; ..=9]", TEXTS, [*TABLES, "npy"]),
        ("[text<2>; 2]", [{"hex": "c3"}, "a"], TABLES),
        ("[u8?; 3]", [None, 1, None], TABLES),
        ("[(text<1>?, date?); ..=3]", [["a", None], [None, None], [None, "2026-03-15"]], TABLES),
        ("[[i8; 2]; 2]", [[1, -2], [3, 4]], [*TABLES, "npy"]),
    ],
)
def test_a_result_reads_back(command, type_, value, suffixes):
    Path("p.quat").write_text(echo(type_))
    run = ("run", "p.quat", "-b", "interp", "--set")
    for suffix in suffixes:
        assert command(*run, f"rows={json.dumps(value)}", "--output", f"rows=t.{suffix}").json == {"one": 1}
        assert command(*run, f"rows=@t.{suffix}").json["rows"] == value, suffix


def test_no_text_is_a_formula_and_parquet_has_types():
    program = quatrain.compile(echo("[text<13>; ..=9]"), "interp")
    program.write_output({"rows": [*TEXTS, "\t=1", "+1"]}, "rows", "t.csv")
    with open("t.csv", newline="") as file:
        assert not [cell for (cell,) in python_csv.reader(file) if cell.lstrip().startswith(tuple("=+-@"))]
    program = quatrain.compile(echo("[Row; 1]"), "interp")
    program.write_output(program.run({"rows": [ROW]}), "rows", "t.parquet")
    schema = pyarrow.parquet.read_schema("t.parquet")
    assert schema.names == ["name", "grade", "day", "pay", "pair.0", "pair.1", "x.0", "x.1"]
    assert list(map(str, schema.types[2:7])) == ["date32[day]", "decimal128(20, 2)", "bool", "string", "double"]


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--output", "rows=in.csv"], 2, "would replace a file that this command needs"),
        (["--output", "rows=t.csv", "--output", "one=t.csv"], 2, "named twice"),
        (["--output", "rows=key.csv"], 1, "`--force` overwrites it"),
        (["--output", "row=t.csv"], 2, "did you mean `rows`?"),
        (["--output", "t.csv"], 2, "takes NAME=VALUE"),
        (["--output", "rows=t.xlsx"], 2, "must end in"),
        (["--output", "rows=t.npy"], 2, "cannot hold `rows: [u8?; 1]`"),
        (["--output", "rows=nowhere/t.csv"], 1, "no such folder"),
        (["--output", "rows=t.csv", "--batch", "-"], 2, "one run"),
    ],
)
def test_a_wrong_output_is_refused_and_nothing_is_written(command, options, status, message):
    Path("p.quat").write_text(echo("[u8?; 1]"))
    Path("in.csv").write_text("7\n")
    quatrain.psk("key.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    outcome = command("run", "p.quat", "-b", "interp", "--set", "rows=@in.csv", *options)
    assert (outcome.status, outcome.out) == (status, "")
    assert message in outcome.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
