"""Lists, text, enums, optionals, decimals, dates and `modular`: in JSON, in Python, in ports and in a statement."""

import datetime
import decimal
import json
from fractions import Fraction

import pytest
import quatrain
from quatrain import InputError
from quatrain.api.interface import Interface
from quatrain.api.proofs.statement import Layout
from quatrain.inputs import dump_json, json_form, parse_json, ports, read_value, template
from quatrain.types import Date, Decimal, Enum, List, Modular, Number, Optional, Slot, Struct, Text, Unbounded, leaves

U8, MONEY, GRADE = Number.unsigned(8), Decimal.of(5, 2), Enum.of("Grade", ("junior", "team_lead"))
WORD, ANY_DECIMAL, DAY = Text.of(U8, 4), Unbounded(True, True), datetime.date(2026, 3, 15)
PERSON = Struct("Person", (("name", WORD), ("age", Optional.of(Number(18, 99))), ("grade", GRADE)))


def read(text, type_):
    return read_value(parse_json(text, "in.json"), type_, "v")


@pytest.mark.parametrize(
    ("text", "type_", "value", "written"),
    [
        ("[1, 2]", List.of(U8, 3), [1, 2], None),
        ("[]", List.of(U8, 0), [], None),
        ('"ab"', List.of(U8, 3), [97, 98], "[97, 98]"),
        ('"Zo\\u00eb"', WORD, "Zoë", None),
        ('{"hex": "6162"}', WORD, "ab", '"ab"'),
        ('{"hex": "ff00"}', WORD, b"\xff\0", None),
        ("[97]", WORD, "a", '"a"'),
        ('"Team Lead"', GRADE, "team_lead", '"team_lead"'),
        ("null", Optional.of(U8), None, None),
        ("0", Optional.of(U8), 0, None),
        ('""', Optional.of(WORD), "", None),
        ("-999.9", MONEY, decimal.Decimal("-999.90"), '"-999.90"'),
        ('"1.500"', MONEY, decimal.Decimal("1.50"), '"1.50"'),
        ("-0.0", MONEY, decimal.Decimal("0.00"), '"0.00"'),
        ("1e2", Decimal.of(3, 0), decimal.Decimal(100), '"100"'),
        ("1e-40", Decimal.of(50, 40), decimal.Decimal("1e-40"), f'"0.{"0" * 39}1"'),
        ("0.050", ANY_DECIMAL, decimal.Decimal("0.05"), '"0.05"'),
        ('"2026-03-15"', Date(), DAY, None),
        ('"2026-03-15T00:00:00.000Z"', Date(), DAY, '"2026-03-15"'),
        ("6", Modular.of(7), 6, '"6"'),
    ],
)
def test_read_written_and_carried_by_ports(text, type_, value, written):
    assert repr(read(text, type_)) == repr(value)
    assert dump_json(json_form(value, type_)) == (written or text)
    if type_ != ANY_DECIMAL:
        flat = list(ports.flatten([value], type_))
        assert [len(each) for each in flat] == [leaf.count for leaf in leaves(type_)]
        assert repr(ports.assemble(((each, 0) for each in flat), type_)) == repr([value])


@pytest.mark.parametrize(
    ("text", "type_", "message"),
    [
        ("[77, 77, 77]", List.of(U8, 2), "3 elements, more than the capacity of `[u8; ..=2]`"),
        ('"777é"', WORD, "too long for `text<4>`"),
        ("777", WORD, "expected a string"),
        ('"\\ud800"', WORD, "valid Unicode"),
        ('"junior777"', GRADE, "no such name; expected `junior`, `team_lead`"),
        ("0", GRADE, "found a number"),
        ('"A_b"', Enum.of("E", ("a_b", "A_B")), "like several"),
        ("777", Optional.of(U8), "outside `u8`"),
        ("0.777", MONEY, "too many decimal places"),
        ("777e-999999999", MONEY, "too many decimal places"),
        ("7770", MONEY, "holds -999.99..=999.99"),
        ('"1777-01-01"', Date(), "1900-01-01 to 2079-06-06"),
        ('"1977-02-29"', Date(), "no such day"),
        ('"1977-02-03 00:00:01"', Date(), "midnight"),
        ('"02/03/1977"', Date(), 'ambiguous, since the day or the month may come first; for a table, "dates": "%d/'),
        ("777", Date(), "found a number"),
        ("777", Modular.of(700), "its modulus less one"),
    ],
)
def test_refused_without_repeating_the_value(text, type_, message):
    with pytest.raises(InputError) as refusal:
        read(text, type_)
    assert message in str(refusal.value)
    assert "77" not in str(refusal.value)


def test_python_values():
    assert repr(read_value([19.99, Fraction(1, 4), decimal.Decimal(3)], List.of(MONEY, 3), "v")) == repr(
        [decimal.Decimal(each) for each in ("19.99", "0.25", "3.00")]
    )
    assert repr(read_value(datetime.datetime(2026, 3, 15), Date(), "v")) == repr(DAY)
    for raw, type_ in ((0.1 + 0.2, MONEY), (Fraction(1, 3), ANY_DECIMAL), (datetime.datetime(2026, 3, 15, 9), Date())):
        with pytest.raises(InputError):
            read_value(raw, type_, "v")


def test_hidden_places_hold_the_value_nearest_to_zero():
    value = [{"name": "ab", "age": None, "grade": "team_lead"}, {"name": "c", "age": 30, "grade": "junior"}]
    names = [97, 98, 0, 0, 99, *[0] * 7]
    assert list(ports.flatten([value], List.of(PERSON, 3))) == [
        [2],
        [2, 1, 0],
        names,
        [0, 1, 0],
        [18, 30, 18],
        [1, 0, 0],
    ]


def test_a_template_shows_one_row_of_a_list():
    slots = [Slot("staff", List.of(PERSON, 9), None), Slot("day", Date(), None), Slot("pay", MONEY, None)]
    row = {"name": "", "age": None, "grade": "junior"}
    assert json.loads(template(slots)) == {"staff": [row], "day": "1970-01-01", "pay": "0.00"}


ECHO = """
party p;
enum Grade { junior, senior }
struct Row { name: text<3>, day: date?, pay: decimal<5, 2>, grade: Grade, m: modular<7> }
fn main(rows: [Row; ..=2] from all) -> [Row; ..=2] to all { rows }
"""
ROW = {"name": "é", "day": DAY, "pay": decimal.Decimal("-1.50"), "grade": "senior", "m": 6}


def test_a_built_program_describes_them_in_a_format_that_older_readers_refuse():
    program = quatrain.compile(ECHO)
    text = program.built.native.interface
    assert json.loads(text)["format"] == 2
    assert Interface.from_json(text) == program.interface
    assert repr(quatrain.load(program.to_bytes()).run({"rows": [ROW]})) == repr({"result": [ROW]})


def test_a_statement_holds_nothing_in_hidden_places():
    program = quatrain.compile(ECHO, "groth16")
    key = quatrain.setup(program)
    proved = quatrain.prove(key, program, {"rows": [ROW]})
    expected = {"result": [ROW], "rows": [ROW]}
    assert quatrain.verify(key.verifying_key, proved.proof, proved.statement, program, expected) == expected
    with pytest.raises(InputError, match="`rows` has something in a hidden place"):
        Layout(program.interface).decode([*proved.statement.values[:-1], 1])
