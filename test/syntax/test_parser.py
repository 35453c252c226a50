"""The trees that well-formed text parses to."""

from fractions import Fraction
from pathlib import Path

import pytest
from quatrain import CompileError
from quatrain.limits import Limits
from quatrain.syntax import mistakes, tree
from quatrain.syntax.parser import parse, read_source
from quatrain.syntax.source import Source


def items(text):
    return parse(Source("t.quat", text)).items


def body(text):
    return items(f"fn f() {{ {text} }}")[0].body


def expression(text):
    return items(f"const X = {text};")[0].value


def bracketed(node):
    match node:
        case tree.Chain(_, first, links):
            return f"({bracketed(first)}{''.join(f' {link.operator} {bracketed(link.operand)}' for link in links)})"
        case tree.Unary(_, operator, operand):
            return f"({operator}{bracketed(operand)})"
    return node.span.text


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("a - b + c", "(a - b + c)"),
        ("a + b * c % d", "(a + (b * c % d))"),
        ("-a ** 2", "(-(a ** 2))"),
        ("a ** b ** -c", "(a ** (b ** (-c)))"),
        ("a << b + 1", "(a << (b + 1))"),
        ("a | b ^ c & d >> 1", "(a | (b ^ (c & (d >> 1))))"),
        ("a | 1 == b", "((a | 1) == b)"),
        ("a < b && !c || d", "(((a < b) && (!c)) || d)"),
        ("(a == b) == c", "((a == b) == c)"),
        ("~a[0].x * f(1)", "((~a[0].x) * f(1))"),
        ("if a { b } else { c } + 1", "(if a { b } else { c } + 1)"),
    ],
)
def test_precedence(text, meaning):
    assert bracketed(expression(text)) == meaning


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1_000", 1000),
        ("007", 7),
        ("0xfF_00", 0xFF00),
        ("0b1010", 10),
        ("1.25", Fraction(5, 4)),
        ("10.0", Fraction(10)),
        ("0.1", Fraction(1, 10)),
        ("'a'", 97),
        (r"'\''", 39),
        (r"'\xff'", 255),
        (r'"é\n\0\\\"\x41 // /*"', b'\xc3\xa9\n\0\\"A // /*'),
        ('""', b""),
    ],
)
def test_literals(text, value):
    found = expression(text).value
    assert (found, type(found)) == (value, type(value))


def test_a_decimal_literal_may_have_more_digits_than_python_converts():
    assert expression("1" + "0" * 4900).value == 10**4900


def test_points_after_a_number_or_a_tuple():
    outer = expression("t.0.1")
    assert (outer.position, outer.base.position) == (1, 0)
    sliced = expression("a[1..=t.0]")
    assert (sliced.range.start.value, sliced.range.inclusive, sliced.range.end.position) == (1, True, 0)


@pytest.mark.parametrize("name", ["letx", "iffy", "u8x", "u", "i", "all", "to", "limit", "fails", "int_", "_x", "asx"])
def test_names_that_look_like_keywords(name):
    first, _, assignment = body(f"let mut {name} = 1; if {name} {{ }} {name} = {name};").statements
    assert first.pattern.name.text == assignment.target.name == assignment.value.name == name


def test_every_keyword_is_refused_as_a_name():
    for keyword in [*mistakes.KEYWORDS.pattern.split("|")[:-1], "u8", "i4096"]:
        with pytest.raises(CompileError, match=f"`{keyword}` is a keyword"):
            items(f"const {keyword} = 1;")


def test_a_variable_named_limit_in_a_loop():
    (loop,) = body("while limit < 3 limit limit { }").statements
    assert (loop.condition.span.text, loop.limit.name) == ("limit < 3", "limit")


def test_a_type_may_touch_the_equals_sign():
    (let,) = body("let x: int<-3..=f(W) * 2>= 1;").statements
    assert (let.type.range.start.span.text, let.type.range.end.span.text) == ("-3", "f(W) * 2")


def test_a_statement_that_starts_with_if_ends_at_its_brace():
    block = body("if a { b } else { c } -d")
    assert isinstance(block.statements[0].expression, tree.If)
    assert isinstance(block.value, tree.Unary)
    assert isinstance(body("if a { b } else { c }").value, tree.If)
    assert body("if a { b } else { c };").value is None


def test_types_as_arguments_and_conversions():
    call = expression("wrap(int<0..3>, int(b), field(x), field, Word,)")
    kinds = [tree.TypeArgument, tree.Call, tree.Call, tree.TypeArgument, tree.Name]
    assert [type(argument) for argument in call.arguments] == kinds


def test_tuples_and_parentheses():
    assert [len(expression(text).parts) for text in ("()", "(a,)", "(a, b)", "(a, b,)")] == [0, 1, 2, 2]
    assert isinstance(expression("(a)"), tree.Name)


def test_a_signature():
    (function,) = items("pub fn f<L, T,>(mut a: [T; L] from all, const W,) -> (x: u8 to bob, y: m::S to all,) {}")
    assert function.public
    assert [name.text for name in function.generics] == ["L", "T"]
    a, w = function.parameters
    assert (a.mutable, a.owner.text, w.type) == (True, "all", None)
    assert [(result.name.text, result.recipient.text) for result in function.results] == [("x", "bob"), ("y", "all")]


def test_comments_are_kept_and_document_the_next_item():
    text = '/// One.\r\n///\r\n/// Two.\r\n// aside\r\nconst A = "//"; /* b */ const B = 1; // end'
    module = parse(Source("t.quat", text))
    assert [item.doc for item in module.items] == ["One.\n\nTwo.", ""]
    assert [span.text for span in module.comments] == ["/// One.", "///", "/// Two.", "// aside", "/* b */", "// end"]


def test_a_bom_and_crlf_move_no_position(tmp_path):
    (tmp_path / "t.quat").write_bytes(b"\xef\xbb\xbfconst A = 1;\r\n\r\n  const B = 2;\r\n")
    first, second = parse(read_source(tmp_path / "t.quat")).items
    assert [(item.span.line, item.span.column) for item in (first, second)] == [(1, 1), (3, 3)]


def test_chains_are_not_nesting():
    assert len(expression(" + ".join(["a"] * 5000)).links) == 4999
    assert len(expression(" else ".join(["if a { 1 }"] * 3000)).arms) == 3000


@pytest.mark.parametrize(
    ("opening", "closing"),
    [("(", ")"), ("[", "]"), ("{", "}"), ("f(", ")"), ("-", ""), ("", "[0]"), ("2 ** ", ""), ("if ", " { }")],
)
def test_nesting_is_limited(opening, closing):
    def nested(depth):
        return Source("t.quat", f"const X = {opening * depth}a{closing * depth};")

    assert len(parse(nested(256)).items) == 1
    for depth in (257, 20_000):
        with pytest.raises(CompileError) as refusal:
            parse(nested(depth))
        assert "--limit nesting=" in refusal.value.diagnostics[0].fix.message
    assert len(parse(nested(1000), Limits(nesting=1000)).items) == 1


def test_an_endless_file_is_refused():
    with pytest.raises(CompileError, match="too long"):
        read_source(Path("/dev/zero"))
