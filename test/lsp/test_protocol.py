import asyncio
import re
import sys
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types as t
from pygls.exceptions import JsonRpcException
from quatrain.check.builtins import NAMES
from quatrain.lsp.reading import LEGEND
from quatrain.lsp.vocabulary import BUILTINS

MAIN = """\
use std::sha256;
use util;

party alice, bob;

struct Point { x: u8, y: u8 }
struct Other { x: u4 }

/// Adds two secrets.
fn main(a: u8 from alice, b: u8 from bob, p: Point from all) -> (total: u16 to all, hash: u8 to all) {
    /* 😀 */ let twice = util::double((a));
    let total = twice + b + p.x;
    let q = p;
    (total, q.y)
}

fn digest(other: Other) -> [u8; 32] { sha256::hash([other.x]) }

test "adds" { assert main(1, 2, Point(x: 3, y: 4)).0 == 7; }
test "wrong" { assert main(1, 2, Point(x: 3, y: 4)).0 == 8; }
"""
UTIL = "/// Two of them.\npub fn double(n: int) -> int { n + n }\n"
ENDLESS = "const SLOW = spin();\nfn spin() -> int { let mut s = 0; for i in 0..90_000_000 { s = (s + i) % 7; } s }\n"


def units(text):
    return len(text.encode("utf-16-le")) // 2


def applied(text, edits):
    lines = [line.encode("utf-16-le") for line in text.splitlines(keepends=True)]
    data = b"".join(lines)
    for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
        start, end = (sum(map(len, lines[: at.line])) + 2 * at.character for at in (edit.range.start, edit.range.end))
        data = data[:start] + edit.new_text.encode("utf-16-le") + data[end:]
    return data.decode("utf-16-le")


class File:
    def __init__(self, client, path, text):
        self.client, self.text, self.version = client, text, 1
        self.id = t.TextDocumentIdentifier(path.as_uri())
        client.text_document_did_open(t.DidOpenTextDocumentParams(t.TextDocumentItem(self.id.uri, "quat", 1, text)))

    def change(self, text):
        self.text, self.version = text, self.version + 1
        self.client.diagnostics.pop(self.id.uri, None)
        identifier = t.VersionedTextDocumentIdentifier(version=self.version, uri=self.id.uri)
        change = t.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(t.DidChangeTextDocumentParams(identifier, [change]))

    async def diagnostics(self, *codes):
        """Waits until the server shows just these."""
        async with asyncio.timeout(60):
            while (found := self.client.diagnostics.get(self.id.uri)) is None or [d.code for d in found] != [*codes]:
                await asyncio.sleep(0.01)
        return found

    def at(self, marked):
        """The place of the `^` in a piece of the text."""
        before = self.text[: self.text.index(marked.replace("^", "")) + marked.index("^")]
        return {"text_document": self.id, "position": t.Position(before.count("\n"), units(before.split("\n")[-1]))}

    async def hover(self, marked):
        return (await self.client.text_document_hover_async(t.HoverParams(**self.at(marked)))).contents.value

    async def offers(self, marked):
        found = await self.client.text_document_completion_async(t.CompletionParams(**self.at(marked)))
        return {item.label for item in found}

    async def rename(self, marked, name):
        return (await self.client.text_document_rename_async(t.RenameParams(**self.at(marked), new_name=name))).changes


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig(server_command=[sys.executable, "-m", "quatrain", "lsp"]))
async def client(lsp_client: pytest_lsp.LanguageClient, tmp_path):
    (tmp_path / "util.quat").write_text(UTIL)
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(t.InitializeParams(capabilities=capabilities, root_uri=tmp_path.as_uri()))
    yield
    await lsp_client.shutdown_session()


async def opened(client, folder, text=MAIN):
    file = File(client, folder / "main.quat", text)
    await file.diagnostics()
    return file


@pytest.mark.parametrize("text", [MAIN, "\ufeff" + MAIN.replace("\n", "\r\n")], ids=["clean", "saved"])
async def test_reading(client, tmp_path, text):
    file = await opened(client, tmp_path, text)
    assert await file.hover("let ^twice") == "```quat\ntwice: int\n```\n\nRange: `0..=510`\n\nKnown to `alice`"
    assert "`0..=765`\n\nKnown to no party alone: it depends on inputs of `alice` and `bob`" in await file.hover(
        "twice ^+"
    )
    assert "x: u8\n```\n\nRange: `0..=255`\n\nKnown to everyone" in await file.hover("p.^x")
    assert "Adds two secrets." in await file.hover("fn ^main")
    assert "Two of them.\n\nRange: `0..=510`" in await file.hover("::^double")

    everything = t.Range(t.Position(0, 0), t.Position(99, 0))
    hints = await client.text_document_inlay_hint_async(t.InlayHintParams(file.id, everything))
    assert [hint.label for hint in hints] == ["0..=510", "0..=1020", "(0..=255, 0..=255)"]
    assert hints[0].position == file.at("let twice^")["position"]

    async def declaration(marked):
        (found,) = await client.text_document_definition_async(t.DefinitionParams(**file.at(marked)))
        return Path(found.uri.removeprefix("file://")), found.range.start

    assert (await declaration("= ^twice +"))[1] == file.at("let ^twice")["position"]
    assert (await declaration("other.^x"))[1] == file.at("^x: u4")["position"]
    assert await declaration("::^double") == (tmp_path / "util.quat", t.Position(1, 7))
    path, start = await declaration("sha256::^hash")
    assert path.read_text().splitlines()[start.line][start.character :].startswith("hash<L>(")

    context = t.ReferenceContext(include_declaration=False)
    found = await client.text_document_references_async(t.ReferenceParams(**file.at("fn ^main"), context=context))
    assert [each.range.start.line for each in found] == [18, 19]

    outline = await client.text_document_document_symbol_async(t.DocumentSymbolParams(file.id))
    assert " ".join(each.name for each in outline) == 'sha256 util alice bob Point Other main digest "adds" "wrong"'

    data = (await client.text_document_semantic_tokens_full_async(t.SemanticTokensParams(file.id))).data
    line, on_line = 0, []
    for at in range(0, len(data), 5):
        line += data[at]
        on_line += [(data[at + 1], data[at + 2], LEGEND.token_types[data[at + 3]])] * (line == 10)
    expected = [(4, 8, "comment"), (9, 3, "keyword"), (4, 5, "variable"), (8, 4, "namespace"), (6, 6, "function")]
    assert on_line == [*expected, (8, 1, "parameter")]


async def test_diagnostics_and_their_fixes(client, tmp_path):
    file = await opened(client, tmp_path)
    file.change(MAIN.replace("util::double", "util::duble"))
    (error,) = await file.diagnostics("E0101")
    assert error.range.start == file.at("^util::duble")["position"]
    context = t.CodeActionContext([error])
    (action,) = await client.text_document_code_action_async(t.CodeActionParams(file.id, error.range, context))
    assert applied(file.text, action.edit.changes[file.id.uri]) == MAIN

    file.change(MAIN)
    await file.diagnostics()
    util = File(client, tmp_path / "util.quat", UTIL.replace("n: int) -> int", "n: int) -> u8"))
    (error,) = await file.diagnostics("E0401")
    assert error.range.start == file.at("^util::double")["position"]
    assert error.related_information[0].location.uri == util.id.uri
    client.text_document_did_close(t.DidCloseTextDocumentParams(util.id))
    await file.diagnostics()

    (tmp_path / "quatrain.toml").write_text('backend = "groth16"')
    client.text_document_did_save(t.DidSaveTextDocumentParams(file.id))
    await file.diagnostics("E0901")
    (tmp_path / "quatrain.toml").write_text("backend = 3")
    file.change(MAIN)
    assert "quatrain.toml: `backend` must be a string" in (await file.diagnostics(None))[0].message
    assert "Adds two secrets." in await file.hover("fn ^main")


async def test_writing_in_a_file_that_does_not_parse(client, tmp_path):
    file = await opened(client, tmp_path)

    def type_(code):
        file.change(MAIN.replace("    let q", f"    {code}\n    let q"))

    type_("let z = tw + ;")
    offers = await file.offers("= tw^ + ;")
    assert offers >= {"twice", "a", "digest", "saturate", "while", "util"}
    assert not offers & {"q", "other"}
    assert await file.offers("a: u8 from ^alice") == {"alice", "bob", "all", "each", "random"}
    assert await file.offers("use std::^") >= {"aes", "sort"}
    assert await file.offers("/* ^😀") == set()
    assert "Adds two secrets." in await file.hover("fn ^main")
    assert (
        await client.text_document_formatting_async(t.DocumentFormattingParams(file.id, t.FormattingOptions(4, True)))
        is None
    )
    with pytest.raises(JsonRpcException, match="syntax errors"):
        await file.rename("let ^twice", "more")
    file.change(MAIN + "fn last(given: u8) {\n    if true { let made = 1; made + ")
    assert await file.offers("made + ^") >= {"given", "made"}
    type_("let z = sha256::;")
    assert await file.offers("sha256::^;") == {"hash", "compress"}
    type_("let z = p.;")
    assert await file.offers("p.^;") == {"x", "y"}
    for code, label, active in [("main(max(1, 2), [3, ^", "b: u8 from bob", 1), ("div(1, 2, ^", "F", 2)]:
        type_(code.replace("^", ";"))
        found = await client.text_document_signature_help_async(t.SignatureHelpParams(**file.at(code + ";")))
        (signature,) = found.signatures
        assert (found.active_parameter, signature.label[slice(*signature.parameters[active].label)]) == (active, label)


async def test_renaming_and_formatting(client, tmp_path):
    file = await opened(client, tmp_path)
    changes = await file.rename("::^double", "twofold")
    assert applied(MAIN, changes[file.id.uri]) == MAIN.replace("double", "twofold")
    assert applied(UTIL, changes[(tmp_path / "util.quat").as_uri()]) == UTIL.replace("double", "twofold")
    for marked, expected in [
        ("main(^a", MAIN.replace("(a:", "(n:").replace("(a)", "(n)")),
        ("other.^x", MAIN.replace("x: u4", "n: u4").replace("other.x", "other.n")),
        ("party ^alice", MAIN.replace("alice", "n")),
    ]:
        assert applied(MAIN, (await file.rename(marked, "n"))[file.id.uri]) == expected
    for marked, name, reason in [
        ("let ^twice", "b", "clash"),
        ("fn ^digest", "main", "clash"),
        ("p.^x", "y", "clash"),
        ("let ^twice", "u8", "cannot be a name"),
        ("sha256::^hash", "mine", "standard library"),
    ]:
        with pytest.raises(JsonRpcException, match=reason):
            await file.rename(marked, name)

    file.change(MAIN.replace(" = ", "="))
    edits = await client.text_document_formatting_async(
        t.DocumentFormattingParams(file.id, t.FormattingOptions(4, True))
    )
    assert applied(file.text, edits) == MAIN


DATA = """\
enum Way { post, courier }
struct Pair<T> { low: T, high: T }
fn both<T>(p: Pair<T>, f: fn(T) -> bool) -> bool { f(p.low) && f(p.high) }
fn main(a: [u8; ..=4] from all, w: Way from all) -> bool to all {
    let big = [x for x in a if x > 9];
    let fee: u4? = match w { Way::post => 3, Way::courier => none };
    both(Pair(low: len(big), high: fee ?? 0), |n| n > 1)
}
"""


async def test_lists_enums_and_closures(client, tmp_path):
    file = await opened(client, tmp_path, DATA)
    assert "big: [int; ..=4]\n```\n\nRange: `(length 0..=4, 10..=255)`" in await file.hover("let ^big")
    assert "fee: u4?\n```\n\nRange: `3`" in await file.hover("let ^fee")
    assert "Range: `0..=4`" in await file.hover("^len(")
    assert await file.offers("Way::^post") == {"post", "courier"}
    for marked, old, new in [
        ("Way::^post", "post", "mail"),
        ("^Way::post", "Way", "Route"),
        ("p: ^Pair", "Pair", "Two"),
        ("if ^x", "x", "y"),
        ("| ^n", "n", "count"),
    ]:
        assert applied(DATA, (await file.rename(marked, new))[file.id.uri]) == re.sub(rf"\b{old}\b", new, DATA)


async def test_lenses(client, tmp_path):
    text = "party a, b;\nfn main(x: u32 from a, y: u32 from b) -> bool to all { x > y }\n"
    file = await opened(
        client, tmp_path, text + 'test "t" { assert main(2, 1); }\ntest "f" { assert 3 == 4 + int(main(1, 2)); }'
    )
    *costs, passing, failing = await client.text_document_code_lens_async(t.CodeLensParams(file.id))
    titles = [(await client.code_lens_resolve_async(lens)).command.title for lens in costs]
    assert {"yao: 32 AND gates", "kss: 32 AND gates", "groth16: refused"} <= set(titles)
    for lens, passed in (passing, True), (failing, False):
        command = t.ExecuteCommandParams(lens.command.command, lens.command.arguments)
        result = await client.workspace_execute_command_async(command)
        assert result["passed"] == passed
        assert client.messages[-1].message == result["report"]


async def test_a_long_check_blocks_nothing_and_an_edit_cancels_it(client, tmp_path):
    file = await opened(client, tmp_path)
    file.change(ENDLESS + MAIN)
    everything = t.Range(t.Position(0, 0), t.Position(99, 0))
    hints = asyncio.ensure_future(client.text_document_inlay_hint_async(t.InlayHintParams(file.id, everything)))
    assert "Adds two secrets." in await file.hover("fn ^main")
    assert not hints.done()
    file.change(MAIN.replace("q.y", "r.y"))
    with pytest.raises(JsonRpcException, match="has changed"):
        await hints
    await file.diagnostics("E0101")


def test_every_built_in_function_is_described():
    assert {*NAMES, "include"} == set(BUILTINS)
