"""The readers that are written in Python, under Atheris. It takes the arguments of `quatrain-fuzz` (main.cpp).

An input is one byte that picks a scene, and then that scene's file. Only Quatrain's own errors may come out.
"""

import contextlib
import hashlib
import io
import itertools
import os
import random
import re
import resource
import sys
import tempfile
import time
import warnings
from pathlib import Path

import atheris
from mutations import change_json, change_message, change_words

TARGETS = {}
IS_GUIDED = "--unguided" not in sys.argv


def target(scenes):
    """`scenes(samples)` yields a valid file, a mutation for it, and its reader."""
    TARGETS["py-" + scenes.__name__] = scenes


def saved(name, data):
    Path(name).write_bytes(data)
    return name


INPUTS = """party p;
struct Bid { amount: fixed<8, 4>, open: bool }
fn main(bids: [Bid; 2] from p, grid: [[i8; 2]; 2] from p, row: [u8; 2] from p, pair: (field, uint<70>) from p,
        pairs: [(u8, u8); 2] from p) -> u8 to p { row[0] }
"""
TABLES = """party p;
enum Way { post, by_hand }
struct Sale { name: text<4>, way: Way, day: date?, spend: decimal<5, 2>, share: fixed<8, 4> }
fn main(sales: [Sale; ..=6] from p, notes: [text<3>?; ..=6] from p, key: modular<7> from p) {}
"""
SALES = b"""name,way,day,spend,share
a,post,2026-03-15,1.50,0.1
"b,c",By hand,,-2,1e0
" d",post,2026-03-15 00:00,"1,0",3

'=,post,,7.25,-0.5
"""


@target
def inputs(samples):
    import numpy
    import quatrain
    from quatrain.inputs.given import batch_lines

    program = quatrain.compile(INPUTS, "interp")

    def read_lines(data):
        for _, given in batch_lines(io.BytesIO(data), "batch", None, program.limits):
            program.read_inputs(given, partial=True, warn=len)

    def read_table(suffix, name, **more):
        return lambda data: program.read_inputs(
            {name: {"file": saved(f"t.{suffix}", data), **more}}, partial=True, warn=len
        )

    saved("row.csv", b"n\n1\n2\n")
    for line in (
        b'{"bids": [{"amount": 1.5, "open": true}, {"amount": "-2e0", "open": false}], "pair": ["0x10", 7]}',
        b'{"grid": [[1, -2], [3, 4]], "row": {"hex": "0a0b"}}\n{"row": {"text": "ab"}}',
        b'{"row": {"file": "row.csv", "column": "n"}, "pairs": [[1, 2], [3, 4]]}',
    ):
        yield line, change_json, read_lines
    yield b'Bids\nAmount;open\n"1,5";true\n-2;FALSE\n', change_words, read_table("csv", "bids")
    yield b"sep=|\n1|2\r\n\r\n3|-4\r\n", change_words, read_table("csv", "grid")
    yield b"a\tn\nx\t1\ny\t0x2\n", change_words, read_table("csv", "row", column="n")
    yield b"1,2\n", change_words, read_table("csv", "row")
    yield b"# a n\n1.0e+00 2\n3 4\n", change_words, read_table("csv", "row", column="n")
    yield b"Sums\n1,000\n2,0\n", change_words, read_table("csv", "row", decimal=",", encoding="latin-1", skip=1)
    for name, array in {
        "grid": numpy.array([[1, 2], [3, 4]], ">f4"),
        "bids": numpy.array([(1.5, True), (2, False)], [("amount", "<f8"), ("open", "?")]),
        "pairs": numpy.array([["1", "2"], ["3", "4"]]),
    }.items():
        numpy.save("sample.npy", array)
        yield Path("sample.npy").read_bytes(), change_npy, read_table("npy", name)


@target
def tables(samples):
    """A table is read by cell and by column, and the two must agree."""
    import pyarrow.csv
    import pyarrow.parquet
    import quatrain
    from quatrain.inputs import columns, parse_json
    from quatrain.inputs import tables as csv_files

    program = quatrain.compile(TABLES, "interp")

    def outcome(inputs, cells, head_rows):
        columns.MANY_CELLS = csv_files.LONG_FILE = cells
        csv_files.HEAD_ROWS = head_rows
        try:
            return dict(program.read_inputs(inputs, partial=True, warn=len))
        except quatrain.InputError:
            return None

    def read_table(suffix, name, **more):
        def read(data):
            inputs = {name: {"file": saved(f"t.{suffix}", data), **more}}
            by_cell, by_column = outcome(inputs, 1 << 30, None), outcome(inputs, 1, 3)
            # The first three rows may not show all that the first thousand would.
            assert None in (by_cell, by_column) or by_cell == by_column
            if by_cell is None:
                raise quatrain.InputError("refused")

        return read

    def read_json(data):
        program.read_inputs(parse_json(data.decode(errors="replace"), "in"), partial=True, warn=len)

    sale = b'{"name": {"hex": "ff"}, "way": "post", "day": "2026-03-15T00:00Z", "spend": "1.5", "share": 0}'
    yield b'{"sales": [%s], "notes": [null, "a"], "key": 6}' % sale, change_json, read_json
    yield SALES, change_words, read_table("csv", "sales")
    german = b"N;way;day;spend;share\n" + b"a;post;15.03.2026;1,5;2\n" * 4
    yield german, change_words, read_table("csv", "sales", columns={"name": "N"}, dates="%d.%m.%Y")
    yield b'notes\na\n""\n"b;"\n\n""\nc\n', change_words, read_table("csv", "notes")
    typed = pyarrow.csv.read_csv(io.BytesIO(b"name,way,day,spend,share\n" + b"a,post,2026-03-15,1.5,2\nb,post,,3,1\n"))
    pyarrow.parquet.write_table(typed, "sample.parquet", compression="none", store_schema=False)
    yield Path("sample.parquet").read_bytes(), change_byte, read_table("parquet", "sales")


def change_npy(data, random):
    end = 10 + int.from_bytes(data[8:10], "little")
    header = change_words(data[10:end].rstrip(), random)[:9999] + b"\n"
    return data[:8] + len(header).to_bytes(2, "little") + header + data[end:]


@target
def settings(samples):
    import quatrain
    from quatrain.keys import link_security

    def read(data):
        saved("quatrain.toml", data)
        quatrain.settings_for("main.quat")

    text = (
        b'backend = "kss"\ncurve = "bn254"\n[defines]\nN = [1.5]\n[limits]\nbits = 64\n[options]\npriority = "time"\n'
    )
    yield text, change_words, read
    yield (samples / "link.psk").read_bytes(), change_key, lambda data: link_security(saved("k", data), None, False)


def change_key(data, random):
    fields = change_words(data, random).split(b":")
    if len(fields) == 4 and random.randrange(4):
        fields[3] = hashlib.sha256(fields[0] + fields[2]).hexdigest()[:8].encode()
    return b":".join(fields)


@target
def bristol(samples):
    import quatrain

    def read(data):
        checked = quatrain.check_bristol(saved("c.txt", data), limits={"source_bytes": 1 << 14})
        checked.compile("yao").cost()

    gates = b"2 1 0 2 4 XOR\n4 2 0 1 2 3 5 6 MAND\n1 1 1 7 EQ\n1 1 4 8 INV\n2 1 7 5 9 AND\n1 1 6 10 EQW\n"
    yield b"6 11\n2 2 2\n2 1 2\n\n" + gates, change_words, read


@target
def snarkjs(samples):
    import quatrain

    kinds = {"verifying_key": quatrain.VerifyingKey, "proof": quatrain.Proof, "public": quatrain.Statement}
    honest = {name: kind.load(samples / f"{name}.json") for name, kind in kinds.items()}

    def reader(name):
        def read(data):
            loaded = kinds[name].load(data)
            loaded.to_bytes()
            quatrain.verify(*(honest | {name: loaded}).values())

        return read

    for name in kinds:
        yield (samples / f"{name}.json").read_bytes(), change_json, reader(name)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def split_text(data):
    """The text at the start, and what follows it."""
    width = next(at for at, byte in enumerate(data, 1) if byte < 128)
    end = width + sum((byte & 127) << 7 * at for at, byte in enumerate(data[:width]))
    return data[width:end], data[end:]


def sealed(like, code, notes):
    payload = b"".join(varint(len(section)) + section for section in (code, notes))
    start = like[:24] + len(payload).to_bytes(8, "little") + hashlib.sha256(code).digest() + payload
    return start + hashlib.sha256(start).digest()


def use(program, inputs):
    """What the commands do with a `.qc`. Its run, which for `plain` is by the JIT, stops after half a second."""
    import quatrain
    from quatrain.inputs import template

    def stop(*_, deadline=time.monotonic() + 0.5):  # noqa: B008
        if time.monotonic() > deadline:
            raise quatrain.SurroundingsError("the run was stopped")

    program.cost(), program.cost_by_line(), template(program.signature.parameters)
    program.format_outputs(program.run(inputs, stop), hex_bytes=True)


SHARED = """party m[2];
fn main(a: [u2; 2] from each m, b: u2 from all, c: u2 from all = b, r: u2 from random) -> [u2; 2] to each m {
    [a[1] ^ r, c]
}
"""


@target
def programs(samples):
    import quatrain

    given = {"grid": [[1, -2], [3, 0]], "wide": 2**69, "at": 1, "by": 3, "step": 5}

    def scenes(path, inputs):
        file = path.read_bytes()
        code, rest = split_text(file[64:])
        notes, interface = split_text(rest)[0], quatrain.load(file).built.native.interface.encode()
        before, after = code.split(varint(len(interface)) + interface)

        def read(before=before, interface=interface, after=after, notes=notes):
            program = quatrain.load(sealed(file, before + varint(len(interface)) + interface + after, notes))
            quatrain.load(file).interface.differences(program.interface)
            use(program, inputs)

        yield interface, change_json, lambda data: read(interface=data)
        if path.parent.name == "plain":
            yield before, change_byte, lambda data: read(before=data)
            yield after, change_byte, lambda data: read(after=data)
            yield notes, change_byte, lambda data: read(notes=data)

    yield from scenes(min(samples.glob("plain/*")), given)
    for backend in ("yao", "groth16", "ginger", "bfv"):
        yield from scenes(max(samples.glob(f"{backend}/*")), {"a": [3, 1], "b": 2})
    row = {"name": "a", "day": "2026-03-15", "pay": 1.5, "grade": "senior", "key": 6}
    yield from scenes(Path(saved("data.qc", (samples / "data.qc").read_bytes())), {"rows": [row]})
    quatrain.compile(SHARED, "yao").save("shared.qc")
    yield from scenes(Path("shared.qc"), {"a": [3, 1], "b": 2})


def change_byte(data, random):
    at = random.randrange(len(data) or 1)
    return data[:at] + bytes([random.choice([random.randrange(24), random.randrange(256)])]) + data[at + 1 :]


@target
def models(samples):
    import onnx
    import quatrain
    from google.protobuf.message import DecodeError
    from quatrain.limits import DEFAULT_LIMITS

    sys.path.append(str(Path(__file__).parents[1] / "importer"))
    from models import Graph

    # So that an allocation which fails is one that no limit had allowed.
    object.__setattr__(DEFAULT_LIMITS, "scalars", 1 << 12)

    def change(data, random):
        with contextlib.suppress(DecodeError):
            change_message(model := onnx.load_model_from_string(data), random)
            return model.SerializeToString()
        return data

    def read(data):
        quatrain.import_model(saved("m.onnx", data), "imported", scores=True, force=len(data) % 4 > 0)

    g = Graph((2, 4, 4))
    x = g.Conv(g.Pad("x", [0, 0, 1, 1] * 2, mode="edge"), g.random(2, 1, 2, 2), group=2, dilations=[1, 2], pads=[1] * 4)
    x = g.MaxPool(g.Relu(g.BatchNormalization(x, *[[1.0, 2.0]] * 4)), kernel_shape=[2, 2], strides=[2, 2], ceil_mode=1)
    x = g.ReduceMean(g.AveragePool(x, kernel_shape=[2, 2], auto_pad="SAME_UPPER"), axes=[2, 3], keepdims=0)
    yield g.save(Path("sample.onnx"), g.Softmax(x, axis=1)).read_bytes(), change, read
    g = Graph((2, 3))
    shape = g.Concat(g.Slice(g.Shape("x"), [0], [1]), g.Gather([-1, 5], g.Expand([0], [1])), axis=0)
    x = g.Gemm(g.Reshape(g.Transpose("x", perm=[0, 2, 1]), shape), g.random(3, 6), g.ConstantOfShape([3]), transB=1)
    x = g.Sub(g.Div(g.Clip(x, 0.0, 2.0), g.Sqrt([2.0])), g.Mul(g.Pow(x, 2.0), g.Unsqueeze(g.Squeeze(x, [0]), [0])))
    yield g.save(Path("sample.onnx"), g.ArgMax(g.MatMul(x, g.random(3, 2)), axis=1)).read_bytes(), change, read


def main(name, samples, *flags):
    folder = tempfile.mkdtemp()
    os.chdir(folder)
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    warnings.simplefilter("ignore")
    watched = atheris.instrument_imports(include=["quatrain"], exclude=["quatrain.check", "quatrain.syntax"])
    with watched if IS_GUIDED else contextlib.nullcontext():
        import quatrain

        scenes = list(TARGETS[name](Path(samples)))
        for sample, _, read in scenes:
            read(sample)
    counter, accepted, last_accepted = itertools.count(), set(), b""

    def mutate(data, room, seed):
        nonlocal last_accepted
        chance = random.Random(seed if IS_GUIDED else next(counter))
        if not IS_GUIDED or not last_accepted or chance.randrange(16) == 0:
            number = chance.randrange(len(scenes))
            data = last_accepted = bytes([number]) + scenes[number][0]
        elif hash(data) in accepted:
            last_accepted = data
        elif not data or chance.randrange(4):
            data = last_accepted
        file, change = data[1:], scenes[data[0] % len(scenes)][1]
        for _ in range(chance.choice([1, 1, 1, 2, 3])):
            file = (
                atheris.Mutate(file, len(file) + 16) if IS_GUIDED and chance.randrange(4) == 0 else change(file, chance)
            )
        return (data[:1] + file)[:room]

    @atheris.instrument_func
    def test(data):
        outcome = ""
        try:
            if data:
                scenes[data[0] % len(scenes)][2](data[1:])
                accepted.add(hash(data))
        except quatrain.Error as error:
            outcome = re.sub(r"`[^`]*`|\"[^\"]*\"|[^a-z ]", "", str(error))[-60:] or "?"
        print(1, outcome, flush=True)

    atheris.Setup([sys.argv[0], *flags], test, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else print(*TARGETS)
