"""Every JSON and Python form of an input, and of an output."""

import json
import math
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from quatrain import InputError
from quatrain.inputs import dump_json, json_form, load_json, parse_json, ports, read_value, template
from quatrain.limits import Limits
from quatrain.types import BN254_PRIME, Array, Bool, Field, Number, Slot, Struct, Tuple, Unbounded, leaves

U8, U64, I8, QUARTERS = Number.unsigned(8), Number.unsigned(64), Number.signed(8), Number.fixed(8, 2)
POINT = Struct("Point", (("x", I8), ("on", Bool())))


def read(text, type_, **options):
    return read_value(parse_json(text, "in.json"), type_, "v", **options)


@pytest.mark.parametrize(
    ("text", "type_", "value"),
    [
        ("9007199254740993", U64, 2**53 + 1),
        ("9007199254740993.0", U64, 2**53 + 1),
        ("1e3", U64, 1000),
        ("2500E-2", U8, 25),
        ("-0.0", U8, 0),
        ("0e99999999999999999999999", U8, 0),
        ('"-128"', I8, -128),
        ('"0xFF"', U8, 255),
        ('"-0x80"', I8, -128),
        ("3." + "0" * 100_000, U8, 3),
        ("1" + "0" * 4500, Unbounded(), 10**4500),
        ("0.375", Unbounded(is_fixed=True), Fraction(3, 8)),
        (f'"{BN254_PRIME - 1}"', Field(), BN254_PRIME - 1),
        ('{"hex": "00Ff"}', Array(U8, 2), [0, 255]),
        ('{"hex": "0x00ff"}', Array(U8, 2), [0, 255]),
        ('{"text": "é"}', Array(U8, 2), [0xC3, 0xA9]),
        ("[1, true]", Tuple((U8, Bool())), (1, True)),
        ('[{"on": false, "x": -1}]', Array(POINT, 1), [{"x": -1, "on": False}]),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_accepted(text, type_, value):
    found = read(text, type_)
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("text", "type_", "message"),
    [
        ("[1, 7777]", Array(U8, 2), "`v[1]`: the value is outside `u8`, which holds 0..=255"),
        ("7777e999999999999", U8, "outside `u8`"),
        ("7" * 1_000_000, U8, "outside `u8`"),
        ("7777e999999999999", Unbounded(), "more than 16384 bits"),
        ("7777e-999999999999", U8, "found a fraction"),
        ("7." + "0" * 5000 + "7777", U8, "found a fraction"),
        ("0.7777", Unbounded(is_fixed=True), "not a binary fraction"),
        ("31.875", QUARTERS, "outside `fixed<8, 2>`, which holds -32..=31.75"),
        (str(BN254_PRIME), Field(), "outside `field`"),
        ("NaN", QUARTERS, "NaN or an infinity"),
        ("true", U8, "found a bool"),
        ("[true]", Array(U8, 1), "found a bool"),
        ("1", Bool(), "found a number"),
        ("null", U8, "found null"),
        ('"7777x"', U8, "no decimal"),
        ('"1_0"', U8, "no decimal"),
        ('"\\u0663"', U8, "no decimal"),
        ("[1, 2, 7777]", Array(U8, 2), "expected 2 elements for `[u8; 2]`, found 3"),
        ('"7777"', Array(U8, 4), '{"text"'),
        ('{"hex": "77777"}', Array(U8, 2), "pairs of hexadecimal digits"),
        ('{"hex": "7777"}', Array(U8, 3), "expected 3 bytes"),
        ('{"hex": "7777"}', Array(I8, 2), "expected a list"),
        ('{"hex": "77", "hex": "77"}', Array(U8, 1), "`hex` is repeated"),
        ('{"text": "\\ud800"}', Array(U8, 3), "valid Unicode"),
        ('{"file": "a\\u0000.csv"}', Array(U8, 3), "must be a path"),
        ('[{"x": 1, "x": 1, "on": true}]', Array(POINT, 1), "`v[0]`: the key `x` is repeated"),
        ('{"x": 7777}', POINT, "`on` is missing"),
        ('{"x": 1, "onn": true}', POINT, "did you mean `on`?"),
        ('[0, {"x": 7777, "on": true}]', Tuple((U8, POINT)), "`v.1.x`"),
        ("[7777,]", Array(U8, 1), "a comma may not end"),
        ("[\n7777\n7777]", Array(U8, 2), "line 3, column 1"),
        ("", U8, "found nothing"),
        ("[" * 100_000, U8, "--limit nesting="),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_refused_without_repeating_the_value(text, type_, message):
    with pytest.raises(InputError) as refusal:
        read(text, type_)
    assert message in str(refusal.value)
    assert "7777" not in str(refusal.value)


def test_brackets_in_a_string_are_not_nesting():
    assert read(json.dumps({"text": '"[' * 300}), Array(U8, 600)) == list(b'"[' * 300)


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(-120, 120), st.integers(-5, 5), st.integers(4, 60))
def test_fixed_rounds_to_nearest_with_ties_up(eighths, nudge, places):
    numerator = eighths * 125 * 10 ** (places - 3) + nudge
    exact = Fraction(numerator, 10**places)
    warnings = []
    value = read(f"{numerator}e-{places}", QUARTERS, warn=warnings.append)
    assert value == Fraction(math.floor(4 * exact + Fraction(1, 2)), 4)
    assert len(warnings) == (value != exact)


def test_one_warning_covers_all_that_moved():
    warnings = []
    assert read("[1, 0.1, -1e-999999999, 31.8]", Array(QUARTERS, 4), warn=warnings.append) == [1, 0, 0, 31.75]
    assert warnings == ["`v[1]` and 2 more were rounded to the nearest step of the type"]


@pytest.mark.parametrize(
    ("raw", "type_", "value"),
    [
        (Fraction(5, 4), QUARTERS, Fraction(5, 4)),
        (-0.75, QUARTERS, Fraction(-3, 4)),
        (b"ab", Array(U8, 2), [97, 98]),
        (np.array([[2**64 - 1], [0]], dtype=np.uint64), Array(Array(U64, 1), 2), [[2**64 - 1], [0]]),
        ([np.int8(-3), np.float32(2)], Array(I8, 2), [-3, 2]),
        (np.array([True, False]), Array(Bool(), 2), [True, False]),
        (np.array([(True, 4)], dtype=[("on", "?"), ("x", "i4")]), Array(POINT, 1), [{"x": 4, "on": True}]),
    ],
)
def test_python_values(raw, type_, value):
    assert repr(read_value(raw, type_, "v")) == repr(value)


def test_files_are_utf8_with_or_without_a_bom_and_bounded(tmp_path):
    file = tmp_path / "in.json"
    file.write_bytes(b"\xef\xbb\xbf[1,\r\n2]")
    assert load_json(file) == [1, 2]
    with pytest.raises(InputError, match="--limit input_bytes="):
        load_json(file, Limits(input_bytes=4))
    file.write_text("[1]", encoding="utf-16")
    with pytest.raises(InputError, match="not UTF-8"):
        load_json(file)


@pytest.mark.parametrize(
    ("value", "type_", "text"),
    [
        (5, Number.unsigned(53), "5"),
        (5, Number.unsigned(54), '"5"'),
        (-5, Number.signed(53), "-5"),
        (5, Unbounded(), '"5"'),
        (5, Field(), '"5"'),
        (Fraction(-1, 2**30), Number.fixed(40, 30), "-0.000000000931322574615478515625"),
        (Fraction(5, 2), Unbounded(is_fixed=True), '"2.5"'),
        (10**4500, Unbounded(), '"1' + "0" * 4500 + '"'),
        (({"x": 1, "on": True}, []), Tuple((POINT, Array(I8, 0))), '[{"x": 1, "on": true}, []]'),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_outputs_are_exact_and_read_back(value, type_, text):
    assert dump_json(json_form(value, type_)) == text
    assert read(text, type_) == value


def test_hex_applies_only_to_bytes():
    type_ = Tuple((Array(Array(U8, 2), 1), Array(I8, 1)))
    assert json_form(([[0, 255]], [1]), type_, hex_bytes=True) == [[{"hex": "00ff"}], [1]]


def test_a_template_is_a_valid_input():
    slots = [Slot("day", Number(1, 31), "a"), Slot("debt", Number(-9, -2), "a"), Slot("p", Array(POINT, 1), None)]
    assert json.loads(template(slots)) == {"day": 1, "debt": -2, "p": [{"x": 0, "on": False}]}


def test_ports_hold_a_struct_of_arrays():
    type_ = Array(Struct("S", (("q", Array(QUARTERS, 2)), ("none", Array(U8, 0)), ("t", Tuple((Bool(), U64))))), 2)
    value = [
        {"q": [Fraction(-1, 4), 2], "none": [], "t": (True, 2**64 - 1)},
        {"q": [0, 1], "none": [], "t": (False, 5)},
    ]
    flat = list(ports.flatten([value], type_))
    assert flat == [[-1, 8, 0, 4], [], [True, False], [2**64 - 1, 5]]
    for words in (1, 3):
        shapes = [
            SimpleNamespace(words=words, count=leaf.count, signed=leaf.scalar == QUARTERS) for leaf in leaves(type_)
        ]
        packed = [ports.pack(numerators, port) for numerators, port in zip(flat, shapes, strict=True)]
        assert packed[0][: 16 * words] == b"\xff" * 8 * words + b"\x08".ljust(8 * words, b"\0")
        scaled = zip(map(ports.unpack, packed, shapes), (2, 0, 0, 0), strict=True)
        assert repr(ports.assemble(scaled, type_)) == repr([value])
