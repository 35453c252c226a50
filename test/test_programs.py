"""Runs the cases that the programs under `programs/` state in their comments:

// backends: yao groth16                      besides interp and plain, which take every program
// case: {"a": 3, "b": 5} => {"result": false}
// case -D N=2: {"a": [1, 2]} => fails
// case: {"a": 300} => refused
let x: u8 = a + b; // <- error                the first error is on this line
"""

import functools
import json
import re
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest
import quatrain
from owners import with_owners_for
from quatrain.api.backends import backend_named
from quatrain.inputs import parse_json

ROOT = Path(__file__).parent / "programs"
TEXTS = {str(path.relative_to(ROOT)): path.read_text(encoding="utf-8-sig") for path in sorted(ROOT.rglob("*.quat"))}
REFUSED = [name for name, text in TEXTS.items() if "// <- error" in text]
CASE = re.compile(r"^// case([^:\n]*): (.*) => (.*)$", re.MULTILINE)


def backends_of(text):
    listed = re.search(r"^// backends:(.*)$", text, re.MULTILINE)
    return [backend_named(name).name for name in ["interp", "plain", *(listed[1].split() if listed else [])]]


RUNS = [
    pytest.param(name, backend, optimize, id=f"{name}-{backend}{'' if optimize else '-O0'}")
    for name, text in TEXTS.items()
    for backend in backends_of(text)
    if CASE.search(text)
    for optimize in ([True, False] if name.startswith("language") and backend in ("yao", "groth16") else [True])
]


def comparable(value):
    """Makes 5, 5.0 and "5" equal, and keeps `true` apart from 1."""
    match value:
        case {"hex": digits}:
            return list(bytes.fromhex(digits))
        case dict():
            return {key: comparable(item) for key, item in value.items()}
        case list():
            return [comparable(item) for item in value]
        case bool() | None:
            return str(value)
        case str() if not re.fullmatch(r"-?[0-9.]+", value):
            return value
    return Fraction(Decimal(value))


@functools.lru_cache(maxsize=16)
def checked(name, flags, source):
    texts = dict(flag.split("=", 1) for flag in flags.split() if flag != "-D")
    defines = {key: parse_json(text, key) for key, text in texts.items()}
    if source != TEXTS[name]:
        return quatrain.check_source(source, folder=(ROOT / name).parent, defines=defines)
    return quatrain.check_file(ROOT / name, defines=defines)


@pytest.mark.parametrize(("name", "backend", "optimize"), RUNS)
def test_cases(name, backend, optimize):
    @functools.cache
    def prepared(flags):
        program = checked(name, flags, with_owners_for(backend, TEXTS[name])).compile(backend, optimize=optimize)
        return program, program.rehearse()

    for number, (flags, inputs, wanted) in enumerate(CASE.findall(TEXTS[name]), 1):
        try:
            program, local = prepared(flags)
            outputs = program.format_outputs(local.run(parse_json(inputs, "the case")))
            found = comparable(json.loads(outputs, parse_float=Decimal))
        except quatrain.RunFailed:
            found = "fails"
        except (quatrain.InputError, quatrain.CompileError):
            if wanted != "refused":
                raise
            found = "refused"
        expected = wanted if wanted in ("fails", "refused") else comparable(json.loads(wanted, parse_float=Decimal))
        assert found == expected, f"case {number}"


def test_an_unknown_back_end_is_an_error():
    assert backends_of("// backends: yao\n") == ["interp", "plain", "yao"]
    with pytest.raises(quatrain.UsageError, match="no back end `yoa`"):
        backends_of("// backends: kss yoa\n")


@pytest.mark.parametrize("name", REFUSED)
def test_refusals(name):
    line = TEXTS[name].partition("// <- error")[0].count("\n") + 1
    first = next(each for each in quatrain.check_file(ROOT / name).diagnostics if each.severity == "error")
    assert first.span.line == line
    assert quatrain.explain_code(first.code).startswith(f"# {first.code}")


@pytest.mark.parametrize("name", [name for name in TEXTS if name not in REFUSED])
def test_the_default_constants_check(name):
    assert [str(each) for each in checked(name, "", TEXTS[name]).diagnostics if each.severity == "error"] == []
