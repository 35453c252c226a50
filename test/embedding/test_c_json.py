"""The C API's JSON, against the Python package's."""

import ctypes as c
import itertools
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import quatrain
from embedding.c_library import Failure, Link
from quatrain.inputs import parse_json

TYPES = {
    "bool": ["true", "1", '"true"'],
    "i70": [
        "-590295810358705651712",
        "590295810358705651712",
        '"-0x10"',
        "25e1",
        "2.5",
        "0e99999999999999999999",
        '"."',
    ],
    "i53": ["-4503599627370496", '"1 2"', "null", '"1e999999999999"', '"1e-999999999999"', '"+.5e1"', '"0x"'],
    "fixed<8, 2>": ["-0.125", "-0.126", "31.874", "31.875", '"-1e-999999999"', "3"],
    "decimal<5, 2>": ["-0.5", '"1.500"', "1.005", "999.99", "1e3", "0"],
    "date": ['"1900-01-01"', '"2079-06-07"', '"2024-02-29T00:00:00.0Z"', '"2023-02-29"', '"2024-1-1"', "7"],
    "Grade?": ["null", '"Team  Lead"', '"junior"', '"other"', "0"],
    "text<3>": ['"é\\n"', '"éé"', '{"hex": "0xff"}', '{"hex": "f"}', '{"text": "a"}', "[97]", '""', "1"],
    "[u8; 2]": ['{"hex": "00 Ff "}', '"ab"', "[1, 2]", "[1]", '{"text": "a", "text": "ab"}'],
    "[Row; ..=2]": [
        *(
            "[]",
            '[{"tags": [], "age": null}]',
            '[{"age": 20, "tags": [[9, true], [5, false]]}, {"age": 99, "tags": []}]',
        ),
        *('[{"age": 17, "tags": []}]', '[{"age": 20}]', '[{"age": 20, "tags": [], "x": 1}]', "[1,]", "[" * 300),
    ],
    "modular<7>": ["6", "7"],
}
NAMES = dict(zip("abcdefghijk", TYPES, strict=True))
ECHO = f"""party p;
enum Grade {{ junior, team_lead }}
struct Row {{ age: int<18..100>?, tags: [(int<5..10>, bool); ..=2] }}
fn main({", ".join(f"{name}: {type_} from p" for name, type_ in NAMES.items())})
    -> ({", ".join(f"{name}: {type_} to p" for name, type_ in NAMES.items())}, x: fixed to p, y: decimal to p)
{{ ({", ".join(NAMES)}, d * d, d * e) }}
"""


@pytest.mark.filterwarnings("ignore:.*rounded")
def test_both_take_refuse_and_print_the_same(library):
    compiled = quatrain.compile(ECHO)
    program, firsts, accepted = library.load(compiled), {name: TYPES[type_][0] for name, type_ in NAMES.items()}, 0
    for name, type_ in NAMES.items():
        for value in TYPES[type_]:
            text = "{" + ", ".join(f'"{key}": {each}' for key, each in (firsts | {name: value}).items()) + "}"
            try:
                expected = compiled.format_outputs(compiled.run(parse_json(text, "in")))
            except quatrain.InputError:
                with pytest.raises(Failure, match=r"^1: "):
                    library.json_inputs(program, text)
            else:
                assert library.json(library.make("run", library.json_inputs(program, text))) == expected
                accepted += 1
    assert accepted > 30
    ports = (library.raw.quatrain_program_input(program, c.c_size_t(at)) for at in itertools.count())
    named = {port.contents.name.decode(): port.contents for port in itertools.takewhile(bool, ports)}
    assert (named["e"].places, named["e"].fraction_bits, named["j[].tags[].1"].count) == (2, 0, 4)
    assert {"g#present", "h#length", "h[]", "j[].age#present", "j[].tags#length"} < named.keys()


def test_a_refusal_names_the_place_and_not_the_value(library):
    program = library.load(quatrain.compile(ECHO))
    for text, words in (
        ('{"j": [{"age": 777, "tags": []}]}', "`j[0].age`: the value is outside"),
        ('{"h": "7777"}', "longer than its capacity"),
        ('{"b": 777x}', "not valid JSON at byte"),
        ('{"j": {"file": "t.csv"}}', "read files"),
        ('{"z": 777}', 'no parameter "z"'),
    ):
        with pytest.raises(Failure) as failure:
            library.json_inputs(program, text)
        assert words in str(failure.value) and "777" not in str(failure.value)


SHARED = """party m[2];
fn main<N>(a: [[u8; N]; 2] from each m, by: u2 from all, twice: u4 from all = checked(u2, 2 * by),
           coins: u64 from random)
    -> (own: [int; 2] to each m, coins: u64 to m)
{ ([sum(row) * twice for row in a], coins) }
"""


def test_families_coins_and_computed_inputs(library):
    program = library.load(quatrain.compile(SHARED, "yao", defines={"N": 2}))
    inputs = library.json_inputs(program, '{"a": [[1, 2], [3, 4]], "by": 1}')
    first, second = (json.loads(library.json(library.make("run", inputs))) for _ in range(2))
    assert first["own"] == second["own"] == ["6", "14"] and first["coins"] != second["coins"]
    assert library.get(library.make("run", inputs), "own@m.1") == 14
    for text, words in (('{"coins": 1}', "drawn at random"), ('{"by": 2}', "`twice` is not given, and cannot be")):
        with pytest.raises(Failure, match=words):
            library.call("inputs_set_json", inputs, None, text.encode())
            library.make("run", inputs)


def test_a_model_draws_anew_for_each_query(library):
    compiled = quatrain.compile("party c, s; fn main(x: [bool; 4] from random) -> [bool; 4] to c { x }", "cmux")
    program, (secret, public) = library.load(compiled), quatrain.keygen(compiled)
    key = library.make("evaluation_key_from_bytes", program, public.to_bytes(), len(public.to_bytes()))
    model, query = library.make("model_new", library.inputs(program, {})), quatrain.encrypt(secret)
    files = (library.content("evaluate", key, model, query.to_bytes(), len(query.to_bytes())) for _ in range(8))
    answers = (quatrain.decrypt(secret, quatrain.Ciphertext(file), query) for file in files)
    first = next(answers)
    assert any(answer != first for answer in answers)


def test_a_member_whose_peer_asks_for_the_length(library):
    checked = quatrain.check_source(SHARED)
    compiled = checked.with_lengths({"N": 2}).compile("yao")
    program = library.load(compiled)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"

    def peer():
        with compiled.listen("m.0", address) as server:

            def meet(offer):
                server.offer(offer)
                return server.accept()

            assert checked.lengths_from_peer("yao", "m.0", {}, meet) == {"N": 2}
            with meet(compiled) as link:
                return link.run({"a": [1, 2], "by": 1})

    with ThreadPoolExecutor() as pool:
        played = pool.submit(peer)
        session = library.make("session_open", program, b"m.1", c.byref(Link(address.encode(), timeout_seconds=20)))
        outputs = library.make("session_run", session, library.json_inputs(program, '{"a": [3, 4], "by": 1}', "m.1"))
        library.raw.quatrain_session_free(session)
        assert json.loads(library.json(outputs)) == {"own": "14", "coins": str(played.result()["coins"])}
