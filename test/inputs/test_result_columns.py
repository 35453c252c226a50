"""Writing by column gives the files that writing by cell does."""

import datetime
import decimal
import random
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import pytest
import quatrain
from quatrain import InputError, UsageError
from quatrain.api.program import LocalRun
from quatrain.inputs import ports, result_columns, result_files

D = decimal.Decimal
TEXTS = ["", "ann", "Zoë", 'a,"b"\n', "=1", "'=1", "'a", " @a", "\u00a0-1", "\x1c+", "\tx", '{"hex": "ff"}', "007"]
VALUES = {
    "bool": [True, False],
    "i8": [-128, 0, 127],
    "u32": [0, 2**32 - 1],
    "i64": [-(2**63), 7],
    "u64": [2**64 - 1, 0],
    "i100": [-(2**99), 5],
    "field": [0, 2**200],
    "modular<13>": [0, 12],
    "fixed<20, 4>": [Fraction(-1, 16), 3],
    "fixed<8, 0>": [-3, 4],
    "decimal<9, 2>": [D("-0.05"), D("0.00"), D("1234567.89"), D("-3.00")],
    "decimal<4, 0>": [D(-12), D(0)],
    "decimal<18, 12>": [D("0.000000000001"), D("-999999.999999999999")],
    "decimal<30, 1>": [D("-0.1"), D(10**28)],
    "date": [datetime.date(1900, 1, 1), datetime.date(2026, 3, 15)],
    "Grade": ["junior", "senior"],
    "text<14>": TEXTS,
    "text<2>": ["a", "b", "c", "é", b"\xc3"],
    "text<0>": [""],
    "[i8; 2]": [[1, -2], [3, 4]],
    "(u8?, text<1>?)": [(None, None), (1, None), (None, "")],
    "Home": [{"zip": 5, "rooms": [(True, 1), (False, 2)]}, {"zip": 7, "rooms": [(False, 3), (False, 4)]}],
}
ITEMS = "party p; enum Grade { junior, senior } struct Home { zip: u16, rooms: [(bool, u3); 2] }"


@pytest.fixture(autouse=True)
def all_are_long(monkeypatch, tmp_path):
    monkeypatch.setattr(ports, "LONG_RESULT", 1)
    monkeypatch.setattr(result_columns, "_ROWS_AT_ONCE", 7)
    monkeypatch.chdir(tmp_path)


def written(program, outputs, name, suffix):
    try:
        program.write_output(outputs, name, f"t.{suffix}")
    except (InputError, UsageError) as error:
        return str(error)
    if suffix == "parquet":
        import pyarrow.parquet

        table = pyarrow.parquet.read_table("t.parquet")
        return table.schema, table.to_pydict()
    return Path(f"t.{suffix}").read_bytes()


def require_same_files(program, inputs):
    by_cell, names = program.run(inputs), [slot.name for slot in program.signature.results]
    by_column = LocalRun(program, tables=names).run(inputs)
    for name in names:
        assert isinstance(by_column[name], ports.Table)
        for suffix in (each[1:] for each in result_files.SUFFIXES):
            assert written(program, by_column, name, suffix) == written(program, by_cell, name, suffix), (name, suffix)


@pytest.mark.parametrize("type_", VALUES)
def test_a_column_of_each_type(type_):
    program = quatrain.compile(
        f"""{ITEMS} fn main(a: [{type_}; ..=30] from p, b: [{type_}?; ..=30] from p)
        -> (a: [{type_}; ..=30] to p, b: [{type_}?; ..=30] to p) {{ (a, b) }}"""
    )
    draw, values = random.Random(0).choices, VALUES[type_]
    require_same_files(
        program, {"a": [*values, *draw(values, k=16)], "b": [*values, *draw([None, *values], k=16), None]}
    )
    require_same_files(program, {"a": [], "b": [None] * 9})


@pytest.mark.parametrize("backend", ["plain", "yao"])
def test_unbounded_numbers_keep_their_scales(backend):
    source = """party p; fn main(x: [i16; 9] from p) -> [(int, fixed, decimal, int, text<2>); 9] to p {
        [(v * 3, v * 0.25, v * 0.05, v << 70, "ab") for v in x]
    }"""
    require_same_files(quatrain.compile(source, backend), {"x": [-32768, -5, -4, 0, 1, 2, 20, 20, 32767]})


def test_the_command_spells_no_cell_of_a_long_result_by_itself(command, monkeypatch):
    Path("p.quat").write_text(
        """party p; struct Sale { email: text<9>, spend: decimal<5, 2>?, count: i8 }
        fn main(rows: [Sale; ..=20] from p) -> (rows: [Sale; ..=20] to p, one: u8 to all) { (rows, 1) }"""
    )
    Path("in.csv").write_text("email,spend,count\n" + "=a@b,-0.5,-1\n007,,2\n" * 8)
    monkeypatch.setattr(result_files, "_cell", None)
    assert command("run", "p.quat", "--set", "rows=@in.csv", "--output", "rows=out.csv").json == {"one": 1}
    assert Path("out.csv").read_text() == "email,spend,count\n" + '"\'=a@b",-0.50,-1\n"007",,2\n' * 8


def test_a_party_gets_its_own_result_as_a_table():
    source = "party a, b; fn main(x: [i8; 3] from a, y: u1 from b) -> [i9; 3] to a { [v - y for v in x] }"
    program = quatrain.compile(source, "yao")

    def play_b():
        with server.accept() as link:
            return link.run({"y": 1})

    with program.listen("b", "127.0.0.1:0") as server, ThreadPoolExecutor() as pool:
        theirs = pool.submit(play_b)
        with program.connect("a", connect=server.address) as link:
            link.tables = ["result"]
            outputs = link.run({"x": [-128, 0, 127]})
    assert isinstance(outputs["result"], ports.Table) and theirs.result() == {}
    assert written(program, outputs, "result", "csv") == b"result\n-129\n-1\n126\n"
