"""Reading by column gives what reading by cell does: the same values, warnings and refusals."""

import datetime
import decimal
import random
import tracemalloc
from fractions import Fraction

import duckdb
import numpy as np
import pandas
import polars
import pyarrow as pa
import pyarrow.parquet
import pytest
import quatrain
from quatrain import InputError
from quatrain.inputs import columns, csv_tail, ports, read_value, tables, vectors
from quatrain.limits import DEFAULT_LIMITS
from quatrain.types import Array, Bool, Date, Decimal, Enum, Field, List, Number, Optional, Struct, Text, Tuple

U8, I64, U64, PRICE = Number.unsigned(8), Number.signed(64), Number.unsigned(64), Number.fixed(40, 10)
MONEY, WORD, GRADE = Decimal.of(9, 2), Text.of(U8, 12), Enum.of("Grade", ("junior", "team_lead"))
DAY = datetime.date(2026, 3, 15)

WHOLE = ["0", "7", "12", "255", "007"]
POINTS = [*WHOLE, "-3", "1.5", "-0.25", "1,234.50", "2.500"]
# For each type, the spellings of a column, and cells that are seldom met.
SPELLINGS = {
    U8: [WHOLE],
    I64: [[*WHOLE, "-9223372036854775808", "9223372036854775807"], ["1,234,567", "12", "-1,000"]],
    U64: [[*WHOLE, "18446744073709551615"]],
    Field(): [[*WHOLE, "1" * 30]],
    MONEY: [POINTS, ["1,5", "-0,25", "1.234,50", "7"], ["1.500", "2.250"]],
    PRICE: [POINTS, ["0.1", "1.2345678901234567e-05", "0.00048828125", "0.000488281249999999999999", "1e3", "-1e-400"]],
    Bool(): [["true", "FALSE", "1", "0"]],
    Date(): [["2026-03-15", "1900-01-01 00:00:00"]],
    GRADE: [["junior", "Team Lead"]],
    WORD: [["ann", "Zoë", "", "a,b", "a;b", 'a "b"', "'=1", "a\nb", "# 1", "12"], ["a", "b", " c ", '{"hex": "ff"}']],
}
ODD = [
    "",
    " ",
    "x",
    "1.005",
    "1,500",
    "1 500",
    "0x10",
    "+4",
    "\u22122",
    "1.23457E+11",
    "9" * 19,
    "y" * 13,
    "\u00a05",
    "1e2",
]


def outcome(raw, type_, folder=None):
    warnings = []
    try:
        return repr(read_value(raw, type_, "v", folder=folder, warn=warnings.append)), warnings
    except InputError as error:
        return str(error), None


@pytest.fixture
def both(monkeypatch, tmp_path):
    """Reads in both ways, and counts how often Arrow has split and converted."""

    def read(raw, type_):
        by_cell = outcome(raw, type_, tmp_path)
        with monkeypatch.context() as patch:
            patch.setattr(columns, "MANY_CELLS", 1)
            patch.setattr(tables, "LONG_FILE", 0)
            patch.setattr(tables, "HEAD_ROWS", 6)
            patch.setattr(vectors, "_ROWS_AT_ONCE", 9)
            for name, owner in (("convert", vectors), ("telling_cells", csv_tail)):
                patch.setattr(owner, name, counted(name, getattr(owner, name)))
            return by_cell, outcome(raw, type_, tmp_path)

    def counted(name, function):
        def call(*arguments):
            read.calls.append(name)
            return function(*arguments)

        return call

    read.calls = []
    return read


def random_table(generator):
    chance, choice = lambda share: generator.random() < share, generator.choice
    types = [choice(list(SPELLINGS)) for _ in range(choice([1, 1, 2, 3]))]
    spellings = [choice(SPELLINGS[type_]) for type_ in types]
    types = [Optional.of(type_) if chance(0.3) else type_ for type_ in types]
    separator, end, count = choice(",,;\t"), choice(["\n", "\r\n", "\r"]), generator.randrange(8, 14)

    def cell(type_, texts):
        text = choice(ODD) if chance(0.01) else "" if isinstance(type_, Optional) and chance(0.2) else choice(texts)
        if any(letter in text for letter in f'{separator}"\n') or chance(0.1) or (not text and len(types) == 1):
            text = '"' + text.replace('"', '""') + '"'
        return " " + text if chance(0.005) else text

    names = "abc"[: len(types)]
    lines = [separator.join(map(cell, types, spellings)) for _ in range(count)]
    for odd in ("", " ", separator * (len(types) - 1), "# note", f"1{separator}2{separator}3{separator}4", '"'):
        if chance(0.04):
            lines.insert(generator.randrange(count), odd)
    settings = {"file": "t.csv"} | ({"decimal": choice(".,")} if chance(0.1) else {})
    if chance(0.6):
        element = Struct("Row", tuple(zip(names, types, strict=True)))
    else:
        element = types[0] if len(types) == 1 else Tuple(tuple(types))
    header = [separator.join(names)] if isinstance(element, Struct) or chance(0.5) else []
    type_ = Array(element, count) if chance(0.5) else List.of(element, choice([10, 20, 20]))
    return end.join(header + lines) + end * chance(0.8), type_, settings


def test_random_csv_files(both, tmp_path):
    generator, accepted = random.Random(0), 0
    for _ in range(200):
        text, type_, raw = random_table(generator)
        (tmp_path / "t.csv").write_bytes(text.encode())
        by_cell, by_column = both(raw, type_)
        if by_cell[1] is not None or by_cell[0].startswith("`v["):
            assert by_column == by_cell, text
        assert (by_column[1] is None) == (by_cell[1] is None), text
        accepted += by_cell[1] is not None
    assert accepted > 80
    assert both.calls.count("convert") > 80 and both.calls.count("telling_cells") > 20


ARROW = [
    pa.array([0, 255, None, 7], pa.uint8()),
    pa.array([-(2**63), 2**63 - 1, 5]),
    pa.array([2**64 - 1, 5], pa.uint64()),
    pa.array([1, 0, 1], pa.int8()),
    pa.array([19.99, -0.1, 3.0, 2**-11, -(2**-11), None], pa.float32()),
    pa.array([19.99, 1e-7, 1e300, float("nan")]),
    pa.array([1.0, 2.0**62, -0.0]),
    pa.array([decimal.Decimal("1.50"), None, decimal.Decimal("-0.01")]),
    pa.array(["junior", None, "Team lead", "junior"]).dictionary_encode(),
    pa.array(["1.5", "12", "1,500", "0x10"], pa.large_string()),
    pa.array(["", "é", None, "'=1", "x" * 13], pa.string_view()),
    pa.array([b"\xff", b"ab"]),
    pa.array([True, None, False]),
    pa.array([DAY, None, datetime.date(1800, 1, 1)]),
    pa.array([0, 86_400 * 10**9, 1], pa.timestamp("ns")),
    pa.array([[1, 2], None]),
    pa.nulls(2),
]


@pytest.mark.parametrize("array", ARROW, ids=lambda array: str(array.type)[:12])
def test_every_type_of_arrow_for_every_type_of_ours(both, array):
    for type_ in SPELLINGS:
        for element, count in ((type_, 2), (Optional.of(type_), len(array) - 1), (Optional.of(type_), len(array))):
            by_cell, by_column = both(pa.chunked_array([array[:1], array[1:count]]), List.of(element, 9))
            assert by_column == by_cell, element


@pytest.mark.parametrize("dtype", [">i2", "u8", "f4", "f8", "?"])
def test_numpy_arrays(both, dtype):
    grid = np.array([[0, 1], [1, 1], [255.3, 0.0004], [1, 300]]).astype(dtype)
    records = np.rec.fromarrays(grid.T, names="b,a")
    for scalar in (U8, U64, PRICE, Bool(), Field()):
        for count in (2, 3, 4):
            for raw, element in (
                (grid, Array(scalar, 2)),
                (grid, Tuple((scalar, PRICE))),
                (grid[:, :1], scalar),
                (records, Struct("S", (("a", scalar), ("b", scalar)))),
            ):
                by_cell, by_column = both(raw[:count], List.of(element, 4))
                assert by_column == by_cell


SALE = Struct("Sale", (("email", WORD), ("day", Date()), ("spend", Optional.of(MONEY))))


def test_parquet_by_heading(tmp_path):
    table = {"Mail": ["a", "b"], "notes": [[1], []], "Day": ["15.03.2026"] * 2, "spend": pa.array([19.99, None], "f4")}
    pyarrow.parquet.write_table(pa.table(table), tmp_path / "t.parquet")
    raw = {"file": "t.parquet", "columns": {"email": "Mail"}, "dates": "%d.%m.%Y"}
    assert read_value(raw, List.of(SALE, 3), "v", folder=tmp_path) == [
        {"email": "a", "day": DAY, "spend": decimal.Decimal("19.99")},
        {"email": "b", "day": DAY, "spend": None},
    ]
    assert read_value({"file": "t.parquet", "column": "notes"}, Array(List.of(U8, 1), 2), "v", folder=tmp_path) == [
        [1],
        [],
    ]
    for changes, type_, message in (
        ({"columns": {}}, List.of(SALE, 3), "no column headed 'email'; \"columns\""),
        ({"dates": None}, List.of(SALE, 3), "t.parquet, row 1, column 'Day'): the date is ambiguous"),
        ({}, List.of(SALE, 1), "t.parquet has 2 rows, more than the capacity"),
        ({"skip": 1}, List.of(SALE, 3), "does not apply"),
    ):
        assert message in outcome(raw | changes, type_, tmp_path)[0]
    (tmp_path / "t.parquet").write_bytes((tmp_path / "t.parquet").read_bytes()[:-1])
    assert "cut short" in outcome(raw, List.of(SALE, 3), tmp_path)[0]


def test_a_constant_includes_parquet(tmp_path):
    pyarrow.parquet.write_table(pa.table({"n": [4, 5]}), tmp_path / "t.parquet")
    source = 'const T: [u8; 2] = include("t.parquet"); fn main() -> u8 to all { T[1] }'
    assert quatrain.compile(source, "interp", folder=tmp_path).run() == {"result": 5}


def test_a_table_of_any_library_that_gives_an_arrow_stream():
    class Frame:
        def __arrow_c_stream__(self, requested_schema=None):
            return pa.table({"x": [1, 2], "y": [0.5, 4]}).__arrow_c_stream__(requested_schema)

    assert read_value(Frame(), Array(Tuple((U8, PRICE)), 2), "v") == [(1, Fraction(1, 2)), (2, 4)]
    assert '"column" picks one' in outcome(Frame(), Array(U8, 2))[0]


ORDER = Struct("Order", (*SALE.fields, ("grade", GRADE), ("paid", Bool()), ("sizes", List.of(U8, 2))))
ORDERS = [
    {"email": "Zoë", "day": DAY, "spend": decimal.Decimal("-19.99"), "grade": "team_lead", "paid": True, "sizes": [1]},
    {"email": "", "day": DAY, "spend": None, "grade": "junior", "paid": False, "sizes": [2, 255]},
]


def of_polars():
    types = {"spend": polars.Decimal(9, 2), "grade": polars.Enum(["team_lead", "junior"])}
    return polars.DataFrame(ORDERS, schema_overrides=types).with_columns(notes=polars.lit(0.5))


def of_duckdb():
    return duckdb.connect().sql(
        """select email, date '2026-03-15' as day, spend::decimal(9, 2) as spend, paid, sizes,
               grade::enum('team_lead', 'junior') as grade, 0.5 as notes
           from (values ('Zoë', -19.99, 'team_lead', true, [1]), ('', null, 'junior', false, [2, 255]))
               as orders(email, spend, grade, paid, sizes)"""
    )


@pytest.mark.parametrize("table", [of_polars, of_duckdb])
def test_the_tables_of_polars_and_duckdb(both, table):
    assert both(table(), List.of(ORDER, 3)) == ((repr(ORDERS), []),) * 2
    assert both.calls == ["convert"]
    assert read_value(table()["spend"], Array(Optional.of(MONEY), 2), "v") == [decimal.Decimal("-19.99"), None]
    for refusal, _ in both(table(), Array(Struct("S", (("spend", MONEY),)), 2)):
        assert refusal.startswith("`v[1].spend` (the table, row 2, column 'spend'): expected a number")


@pytest.mark.parametrize("library", ["polars", "duckdb"])
def test_a_long_table_of_theirs_reaches_a_program(library):
    count = 3 * columns.MANY_CELLS
    if library == "polars":
        table = polars.select(n=polars.int_range(count)).with_columns(email=polars.format("u{}", "n"))
    else:
        table = duckdb.connect().sql(f"select range as n, 'u' || range as email from range({count})")
    source = """party p; struct Row { n: u16, email: text<6> }
    fn main(rows: [Row; ..=65536] from p) -> (total: int to p, last: text<6> to p) {
        (sum([row.n for row in rows]), if len(rows) > 0 { rows[len(rows) - 1].email } else { "" })
    }"""
    assert quatrain.compile(source).run({"rows": table}) == {"total": 1_799_970_000, "last": "u59999"}


def test_pandas_is_read_by_column():
    frame = pandas.DataFrame(
        {"email": ["a", "b"], "mixed": [1, "x"], "day": pandas.to_datetime([DAY, DAY]), "spend": [0.1, np.nan]}
    )
    frame["wide"] = [2**100, 1]
    assert read_value(frame[::-1], Array(SALE, 2), "v") == [
        {"email": "b", "day": DAY, "spend": None},
        {"email": "a", "day": DAY, "spend": decimal.Decimal("0.1")},
    ]
    assert read_value(frame["wide"], Array(Field(), 2), "v") == [2**100, 1]


def test_a_frame_reads_the_same_by_its_index_or_as_records():
    frame = pandas.DataFrame({"email": ["a", "b"], "day": [DAY, DAY], "spend": [0.1, np.nan]})
    wanted = read_value(frame, Array(SALE, 2), "v")
    for form in (frame.set_index("email"), frame.set_index(["day", "email"]), frame.to_dict("records")):
        assert read_value(form, Array(SALE, 2), "v") == wanted
    assert read_value([pandas.NA, pandas.NaT, np.float32("nan")], Array(Optional.of(U8), 3), "v") == [None] * 3


@pytest.mark.parametrize("count", [3, 2 * columns.MANY_CELLS])
def test_an_integer_that_a_missing_value_turned_into_a_float_is_refused(count):
    ids = List.of(Optional.of(U64), count)
    assert read_value(pandas.Series([2**53 - 1, None]), ids, "v") == [2**53 - 1, None]
    with pytest.raises(InputError, match=rf"row {count}, column '0'\): a float this large has lost"):
        read_value(pandas.Series([None, *[1] * (count - 2), 2**53 + 1]), ids, "v")


@pytest.mark.parametrize("backend", ["plain", "yao"])
def test_columns_of_every_width_reach_the_program(backend):
    ends = {f"{kind}{bits}": np.iinfo(f"{kind}{bits // 8}") for kind in "iu" for bits in (8, 16, 32, 64)}
    source = "party p; fn main({}) -> [int; 16] to p {{ [{}] }}".format(
        ", ".join(f"x{name}: [{name}; 20000] from p" for name in ends),
        ", ".join(f"x{name}[0], x{name}[19999]" for name in ends),
    )
    inputs = {f"x{name}": np.array([each.min] * 19999 + [each.max], each.dtype) for name, each in ends.items()}
    expected = [end for each in ends.values() for end in (each.min, each.max)]
    assert quatrain.compile(source, backend).run(inputs) == {"result": expected}


@pytest.mark.parametrize("backend", ["plain", "yao"])
def test_a_column_is_neither_widened_nor_copied_for_its_port_and_is_still_checked(backend):
    source = "party p; fn main(x: [int<-3..=9>; 20000] from p) -> int<-3..=9> to p { x[19999] }"
    program = quatrain.compile(source, backend)
    inputs = program.read_inputs({"x": np.full(20000, -3)})
    (column,) = program.built.pack(inputs)
    assert column.nbytes == 20000 and np.shares_memory(column, inputs.inputs["x"].held.columns[0])
    assert program.run(inputs) == {"result": -3}
    for outside in (-4, 10):
        column[19998] = outside
        with pytest.raises(InputError, match="outside its type"):
            program.run(inputs)


TOTALS = """
party p;
struct Sale { email: text<9>, spend: decimal<9, 2> }
fn main(tables: [[Sale; ..=12000]; 2] from p, first: u1 from p) -> [Sale; ..=12000] to p { tables[first] }
"""


@pytest.fixture
def long_file(tmp_path):
    (tmp_path / "t.csv").write_text("email,spend\n" + "".join(f"u{row}@a,{row}.25\n" for row in range(11_000)))
    return tmp_path / "t.csv"


def test_a_long_file_reaches_the_ports_with_no_object_for_a_cell_and_only_once(long_file, monkeypatch):
    program, other = quatrain.compile(TOTALS), [{"email": "x", "spend": 1}]
    shared = program.read_inputs({"tables": [{"file": long_file}, other]}, partial=True)
    assert isinstance(shared.inputs["tables"].held[0], ports.Table)
    last = program.run(shared | {"first": 0})["result"][-1]
    assert last == {"email": "u10999@a", "spend": decimal.Decimal("10999.25")}
    monkeypatch.setattr(ports, "_spread", None)
    assert program.run(shared | {"first": 1}) == {"result": other}


def test_the_command_reads_and_writes_them_without_importing_pandas(launch, long_file):
    (long_file.parent / "p.quat").write_text(
        "party p; struct S { spend: decimal<9, 2> } fn main<N>(rows: [S; N] from p) -> [S; 2] to p { rows[0..2] }"
    )
    prelude = "exit = os._exit; os._exit = lambda status: exit(status + 9 * ('pandas' in sys.modules))"
    launch("run", "p.quat", "--set", "rows=@t.csv", "--output", "result=r.parquet", prelude=prelude).require(0)
    ending = launch("run", "p.quat", "--set", "rows=@r.parquet", prelude=prelude).require(0)
    assert ending.out == '{"result": [{"spend": "0.25"}, {"spend": "1.25"}]}\n'


def test_an_open_table_does_not_keep_the_text_of_its_file(long_file):
    long_file.write_text(long_file.read_text().replace("@a", "@" + "a" * 500))
    tracemalloc.start()
    rows = tables.read_csv(long_file, Struct("S", (("spend", MONEY),)), None, "v", columns.Settings(), DEFAULT_LIMITS)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < long_file.stat().st_size / 4
    assert rows.layout["spend"].place(10_999).endswith("line 11001, column 2")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("u,77.777\n", r"`v\[11000\].spend` \(.*t.csv, line 11002, column 2\): the number has too many"),
        ('\n"u\nu",1\n7777777777777,1\n', r"line 11005, column 1\): the text is too long"),
        ("u,1\n" * 3, "has 11003 rows, more than the capacity .*line 11004 is the first"),
        ("Total,60497250\n", "line 11002: the row holds totals"),
    ],
)
def test_a_refusal_far_down_a_long_file(long_file, rows, message):
    long_file.write_text(long_file.read_text() + rows)
    with pytest.raises(InputError, match=message) as refusal:
        read_value({"file": long_file}, List.of(Struct("S", (("email", WORD), ("spend", MONEY))), 11_002), "v")
    assert "777" not in str(refusal.value).replace(str(long_file), "")
