"""Arrays from `.csv` and `.npy` files."""

from fractions import Fraction

import numpy as np
import pytest
from quatrain import InputError
from quatrain.inputs import read_value
from quatrain.limits import Limits
from quatrain.types import Array, Bool, Number, Struct

I16, PRICE = Number.signed(16), Number.fixed(16, 2)
GRID = Array(Array(I16, 3), 2)
ITEMS = Array(Struct("Item", (("unit_price", PRICE), ("count", I16))), 2)


@pytest.fixture
def csv(tmp_path):
    def read(text, type_, **keys):
        (tmp_path / "t.csv").write_bytes(text.encode())
        return read_value({"file": "t.csv", **keys}, type_, "v", folder=tmp_path)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "1,2,3\n4,5,-6",
        "\ufeff1,2,3\r\n4,5,-6\r\n",
        "1,2,3\r4,5,-6\r",
        "\n1, 2, 3\n\n,,\n4 ,5 ,-6\n\n",
        "1;2;3\n4;5;-6\n",
        "1\t2\t3\n4\t5\t-6\n",
        "sep=;\n1;2;3\n4;5;-6\n",
        '"1","2","3",\n"4","5","\u22126",\n',
        "a,b,c\n1,2,3\n4,5,-6\n",
        "Weights; final, as of 2024\n\nx1,x2,x3\n1.0,2e0,+3\n4,0x5,-6\n",
    ],
)
def test_a_grid_as_people_save_it(csv, text):
    assert csv(text, GRID) == [[1, 2, 3], [4, 5, -6]]


@pytest.mark.parametrize(
    "text",
    [
        "unit_price,count\n1.5,3\n-0.25,200\n",
        'name,count,unit_price\n"bolt, ""long""\nand thin",3,1.5\nnut; small,200,-0.25\n',
        "Stock list\n\nUnit Price;COUNT\n1,5;3\n-0,25;200\n;\n",
        'unit_price,count\n"1,5",3\n"-0,25",200\n',
    ],
)
def test_structs_and_columns_by_header(csv, text):
    assert csv(text, ITEMS) == [{"unit_price": 1.5, "count": 3}, {"unit_price": Fraction(-1, 4), "count": 200}]
    assert csv(text, Array(I16, 2), column="count") == [3, 200]


@pytest.mark.parametrize("text", ["1,2,3", "1\n2\n3\n", "value\n1\n2\n3\n", "a;b;c\n1;2;3\n"])
def test_one_dimension_is_a_row_or_a_column(csv, text):
    assert csv(text, Array(I16, 3)) == [1, 2, 3]


@pytest.mark.parametrize("text", ["1,250;0,5", "1.250;0.5", "1.250,2e0"])
def test_the_rest_of_the_file_shows_the_decimal_mark(csv, text):
    assert csv(text, Array(PRICE, 2))[0] == Fraction(5, 4)


def test_bools(csv):
    assert csv("flag\nTRUE\nfalse\n", Array(Bool(), 2)) == [True, False]


@pytest.mark.parametrize(
    ("text", "type_", "message"),
    [
        ("1,2,3\n4,77777,6\n", GRID, r"`v\[1\]\[1\]` \(.*t.csv, line 2, column 2\): the value is outside `i16`"),
        ("1,2,3\n4,,6\n", GRID, "line 2, column 2.*empty"),
        ("1,x77777,3\n4,5,6\n7,8,9\n", GRID, "expected 2 rows"),
        ("1,2,3\n4,5\n", GRID, "line 2: expected 3 cells"),
        ("1,2,3\n", GRID, "expected 2 rows"),
        ("", GRID, "has 0"),
        ('1,2,3\n4,5,"77777\n', GRID, "not valid CSV"),
        ("1,2\n3,4\n", Array(I16, 2), '"column" picks one'),
        ("unit_price\n1\n2\n", ITEMS, "no column headed 'count'"),
        ("count,unit_price,count\n1,1,1\n2,2,2\n", ITEMS, "two columns"),
        ("count,unit_price\n1,1,5\n2,2\n", ITEMS, "more cells than the header"),
        ('count,unit_price\n"1,000",1\n2,2\n', ITEMS, "thousands or decimals"),
        ("count;unit_price\n1.000;1\n2;2\n", ITEMS, "thousands or decimals"),
        ("count,unit_price\n1,$77777\n2,2\n", ITEMS, "plain number"),
        ("1", Array(GRID, 1), "one or two dimensions"),
    ],
)
def test_a_refusal_names_the_place_and_not_the_value(csv, text, type_, message):
    with pytest.raises(InputError, match=message) as refusal:
        csv(text, type_)
    assert "77777" not in str(refusal.value)


@pytest.mark.parametrize("dtype", ["<i2", ">i8", "f4", "f2"])
@pytest.mark.parametrize("order", "CF")
def test_npy(tmp_path, dtype, order):
    np.save(tmp_path / "t.npy", np.array([[1, 2, 3], [4, 5, -6]], dtype=dtype, order=order))
    assert read_value({"file": "t.npy"}, GRID, "v", folder=tmp_path) == [[1, 2, 3], [4, 5, -6]]


def test_an_empty_npy(tmp_path):
    np.save(tmp_path / "t.npy", np.zeros((2, 0)))
    assert read_value({"file": "t.npy"}, Array(Array(I16, 0), 2), "v", folder=tmp_path) == [[], []]


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.zeros((3, 2)), r"expected the shape \(2, 3\)"),
        (np.full((2, 3), 0.5), r"`v\[0\]\[0\]`.*found a fraction"),
        (np.full((2, 3), np.nan), "NaN"),
        (np.zeros((2, 3), dtype=complex), "holds `complex128`"),
        (np.zeros((2, 3), dtype=object), "not a `.npy` of numbers"),
    ],
)
def test_a_wrong_npy(tmp_path, array, message):
    np.save(tmp_path / "t.npy", array)
    with pytest.raises(InputError, match=message):
        read_value({"file": "t.npy"}, GRID, "v", folder=tmp_path)


def test_a_npy_cut_short_or_too_long(tmp_path):
    np.save(tmp_path / "t.npy", np.zeros((2, 3)))
    with pytest.raises(InputError, match="--limit npy_bytes="):
        read_value({"file": "t.npy"}, GRID, "v", folder=tmp_path, limits=Limits(npy_bytes=100))
    data = (tmp_path / "t.npy").read_bytes()
    for length in (0, 5, 20, len(data) - 1):
        (tmp_path / "t.npy").write_bytes(data[:length])
        with pytest.raises(InputError, match="cut short"):
            read_value({"file": "t.npy"}, GRID, "v", folder=tmp_path)


def test_a_confined_file_cannot_leave_its_folder(tmp_path):
    (tmp_path / "outside.csv").write_text("1")
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/link.csv").symlink_to(tmp_path / "outside.csv")
    for name in ("../outside.csv", "link.csv", str(tmp_path / "outside.csv")):
        assert read_value({"file": name}, Array(I16, 1), "v", folder=tmp_path / "inner") == [1]
        with pytest.raises(InputError, match="outside the source's folder"):
            read_value({"file": name}, Array(I16, 1), "v", folder=tmp_path / "inner", confine=True)
