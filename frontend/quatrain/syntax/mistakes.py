"""Words for syntax errors, and where to go on after one."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from lark import Token

from quatrain.diagnostics import Diagnostic, Edit, Fix, Label
from quatrain.syntax.source import Source, Span

KEYWORDS = re.compile(
    "as|assert|bool|break|const|continue|else|false|field|fixed|fn|for|from|if|in|int|let|mut|party|pub|return"
    "|struct|test|true|type|uint|use|while|[ui][0-9]+"
)

# Splits any text, however broken. An unclosed comment runs to the end.
_WORD = re.compile(
    r"""(?P<trivia>[ \t\r\n]+|//[^\n]*|/\*.*?\*/)|/\*.*|"(?:[^"\\\n]|\\[^\n])*"|'(?:[^'\\\n]|\\[^\n])*'"""
    r"|\w+|\.\.=?|::|->|=>|\?\?|\+\+|\*\*|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?|.",
    re.DOTALL,
)
_HIDES_CODE = re.compile(
    r"(?<!\r)\r++(?!\n|\Z)|[\0-\x08\v\f\x0e-\x1f\x7f-\x9f\u2028\u2029]|([\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069])"
)
_CLOSER = {"(": ")", "[": "]", "{": "}"}
_ITEM_WORDS = {"const", "fn", "party", "pub", "struct", "test", "type", "use"}
_STATEMENT_WORDS = {"assert", "break", "continue", "for", "let", "return", "while"}

_PUNCTUATION = {
    "LPAR": "(", "RPAR": ")", "LSQB": "[", "RSQB": "]", "LBRACE": "{", "RBRACE": "}", "LESSTHAN": "<", "MORETHAN": ">",
    "COMMA": ",", "SEMICOLON": ";", "COLON": ":", "EQUAL": "=", "ARROW": "->", "UNTIL": "..", "YIELDS": "=>",
}  # fmt: skip
_SPELLED_OUT = {"NAME": "a name", "STRING": "a string", "POSITION": "a tuple's position"}

_HABITS = {
    "def": "a function starts with `fn`",
    "func": "a function starts with `fn`",
    "function": "a function starts with `fn`",
    "import": "a module is brought in with `use`, as in `use std::aes;`",
    "let": "outside a function, write `const`",
    "parties": "the parties are named by `party a, b;`",
    "#": "a comment starts with `//`",
    "as": "there are no casts: narrow with `wrap(T, x)`, `saturate(T, x)` or `checked(T, x)`",
    "and": "write `&&`",
    "or": "write `||`",
    "?": "write `if c { a } else { b }`",
}


def words(source: Source, offset: int) -> Iterator[Span]:
    return (Span(source, *match.span()) for match in _WORD.finditer(source.text, offset) if not match["trivia"])


def word_after(source: Source, offset: int) -> Span:
    """The next word or symbol, or an empty span at the end of the file."""
    return next(words(source, offset), Span(source, len(source.text), len(source.text)))


def open_brackets(tokens: Iterable[str]) -> list[str]:
    brackets: list[str] = []
    for token in tokens:
        if token in _CLOSER:
            brackets.append(token)
        elif brackets and token == _CLOSER[brackets[-1]]:
            brackets.pop()
    return brackets


def _starts_line(word: Span) -> bool:
    offset = word.start
    while offset and word.source.text[offset - 1] in " \t":
        offset -= 1
    return offset == 0 or word.source.text[offset - 1] == "\n"


def _starts_item(word: Span, brackets: list[str]) -> bool:
    if word.text not in _ITEM_WORDS or (word.text == "const" and (brackets or word.column > 1)):
        return False
    names_something = re.match(r'[\w"]', word_after(word.source, word.end).text) is not None
    return word.column == 1 or (_starts_line(word) and names_something)


def resumption(source: Source, offset: int, brackets: list[str], in_block: bool) -> tuple[int, bool]:
    """Where the next statement or item starts after an error at `offset`, and whether it is an item."""
    brackets = list(brackets)
    for word in words(source, offset):
        text = word.text
        if _starts_item(word, brackets):
            return word.start, True
        if text in _CLOSER:
            brackets.append(text)
        elif text == "}" and "{" not in brackets:
            if in_block:
                return word.start, False
        elif text == "}":
            while brackets.pop() != "{":
                pass
            after = word_after(source, word.end)
            if in_block and not brackets and after.text != "else" and _starts_line(after):
                return word.end, False
        elif brackets and text == _CLOSER[brackets[-1]]:
            brackets.pop()
        elif in_block and "{" not in brackets:
            if text == ";" and (brackets[-1:] != ["["] or _starts_line(word_after(source, word.end))):
                return word.end, False
            if text in _STATEMENT_WORDS and _starts_line(word) and not (text == "for" and "[" in brackets):
                return word.start, False
    return len(source.text), True


def not_utf8(span: Span) -> Diagnostic:
    return Diagnostic("E0001", "the file is not UTF-8", span, fix=Fix("save it with the UTF-8 encoding"))


def hiding_characters(source: Source) -> list[Diagnostic]:
    """The first place of each character that could make a reader see other code than the parser does."""
    found: dict[str, Diagnostic] = {}
    for match in _HIDES_CODE.finditer(source.text):
        if (character := match[0][0]) in found:
            continue
        what = "a control of text direction" if match[1] else "a control character"
        fix = "delete it; in a string, write its bytes as `\\xHH`"
        if character == "\r":
            what, fix = "a carriage return with no line feed", "save the file with LF or CRLF line ends"
        message = f"U+{ord(character):04X}, {what}, can hide code from a reader"
        found[character] = Diagnostic("E0008", message, Span(source, match.start(), match.start() + 1), fix=Fix(fix))
    return list(found.values())


def lacks_semicolon(end: int, found: Span, expected: set[str]) -> bool:
    """Whether a finished statement or item is followed by the start of another, or by the end of its block."""
    if "SEMICOLON" not in expected or "LET" in expected or "RSQB" in expected:
        return False
    on_a_new_line = "\n" in found.source.text[end : found.start]
    return found.text in ("}", "") or (on_a_new_line and re.match(r"[A-Za-z_]", found.text) is not None)


def missing_semicolon(place: Span, found: Span) -> Diagnostic:
    return Diagnostic("E0002", f"expected `;`, found {_name(found)}", place, fix=Fix("add `;`", (Edit(place, ";"),)))


def unexpected(end: int, found: Span, expected: set[str], taken: list[Token]) -> Diagnostic:
    """`end` is where the last good token ends, and `taken` holds the tokens of the constructs still open."""
    source, text = found.source, found.text
    if text.startswith("/*") or source.text[end - 1 : end + 1] == "/*":
        start = found.start if text.startswith("/*") else end - 1
        return Diagnostic("E0003", "this comment is never closed", Span(source, start, start + 2), fix=Fix("add `*/`"))
    if text in ('"', "'"):
        return Diagnostic("E0003", "this quote is not closed on its line", found, fix=Fix(f"add the closing `{text}`"))
    if not text.isascii() and text[0] not in "\"'":
        odd = next(character for character in text if not character.isascii())
        message = f"the character U+{ord(odd):04X} may stand only in a string or a comment"
        return Diagnostic("E0002", message, found, notes=("names are ASCII",) if odd.isalpha() else ())
    if (
        "NAME" in expected
        and not expected & {"NUMBER", "BOOL"}
        and KEYWORDS.fullmatch(text)
        and not _starts_line(found)
    ):
        return Diagnostic("E0002", f"`{text}` is a keyword, not a name", found, fix=Fix("choose another name"))
    labels: tuple[Label, ...] = ()
    brackets = open_brackets(taken)
    if brackets and (text in ("", ")", "]", "}", ";") or text in _ITEM_WORDS) and text != _CLOSER[str(brackets[-1])]:
        opener = brackets[-1]
        assert isinstance(opener, Token) and opener.start_pos is not None
        if text != ";" or expected & {"RPAR", "RSQB"}:
            labels = (Label(Span(source, opener.start_pos, opener.start_pos + 1), f"this `{opener}` is not closed"),)
    advice = _advice(text, expected, taken)
    return Diagnostic(
        "E0002",
        f"expected {_alternatives(expected)}, found {_name(found)}",
        found if text else Span(source, end, end),
        labels=labels,
        fix=Fix(advice) if advice else None,
    )


def _advice(found: str, expected: set[str], taken: list[Token]) -> str | None:
    if found == "{" and "LIMIT" in expected:
        return "a loop has a static bound: `while condition limit N { … }`"
    if found == "=" and "LBRACE" in expected and "OPERATOR" in expected:
        return "compare with `==`"
    if found == ";" and "EQUAL" in expected and taken and any(token == "let" for token in taken[-2:]):
        return "a variable starts with a value: `let x = 0;`"
    if found == "{" and "SEMICOLON" in expected and "EQUAL" not in expected and "=" in taken[-1:]:
        return "a struct is built with parentheses: `Point(x: 1, y: 2)`"
    if found == "(" and "OPERATOR" in expected:
        return "only a function's name can be called: `len(a)`, not `a.len()`"
    if found == "::" and "OPERATOR" in expected:
        return "write `use std::module;` at the top, and `module::name` here"
    if found in ("++", "+") and taken and taken[-1] == "+":
        return "write `+= 1`"
    if found in ("..", "..=") and "OPERATOR" in expected:
        return "a range stands only in a loop, a slice or `int<…>`"
    in_type = "MORETHAN" in expected and "OPERATOR" not in expected
    if (in_type and found in ("%", "<<", "[", ".", "&", "|", "^")) or (found == "*" and taken[-2:] == ["<", "*"]):
        return "inside `<…>`, put anything but `+ - * /` and calls in parentheses"
    if found == "const" and "LET" in expected:
        return "inside a function, write `let`"
    if found in ("as", "and", "or", "?"):
        return _HABITS[found] if "OPERATOR" in expected else None
    return _HABITS.get(found) if "PARTY" in expected or found == "#" else None


def _name(found: Span) -> str:
    text = found.text
    if not text:
        return "the end of the file"
    if not text.isprintable() and len(text) == 1:
        return f"the character U+{ord(text):04X}"
    return "a string" if text[0] == '"' else f"`{text if len(text) <= 40 else text[:40] + '…'}`"


def _alternatives(expected: set[str]) -> str:
    if "PARTY" in expected:
        return "an item (`fn`, `const`, `type`, `struct`, `enum`, `use`, `party` or `test`)"
    if "LET" in expected:
        return "a statement or `}`"
    names = []
    if "NUMBER" in expected:
        names.append("an expression")
        expected = expected & {"RPAR", "RSQB", "SEMICOLON"}
    elif "BOOL" in expected:
        names.append("a type")
        expected = expected & {"RPAR"}
    elif "PLUS" in expected:
        names.append("an operator")
        expected = expected - {"LPAR", "LSQB", "LESSTHAN"} - ({"MORETHAN"} if "OPERATOR" in expected else set())
    elif (
        "QMARK" in expected
        or "SEMICOLON" in expected
        or "EQUAL" in expected
        or "LBRACE" in expected
        or "FROM" in expected
    ):
        expected = expected - {"LESSTHAN"}
    symbols = [f"`{symbol}`" for terminal, symbol in _PUNCTUATION.items() if terminal in expected]
    words_ = [terminal.lower() for terminal in sorted(expected)]
    keywords = [f"`{word}`" for word in words_ if KEYWORDS.fullmatch(word) or word in ("to", "limit", "fails")]
    names = [name for terminal, name in _SPELLED_OUT.items() if terminal in expected] + keywords + symbols + names
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} or {names[-1]}"
