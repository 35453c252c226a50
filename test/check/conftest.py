import pytest
from quatrain.check import check
from quatrain.limits import Limits
from quatrain.syntax.source import Source


@pytest.fixture
def checked(tmp_path):
    """Checks a main file, with other files beside it."""

    def run(text, files=None, defines=None, **limits):
        for name, contents in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(contents)
        return check(Source("main.quat", text), folder=tmp_path, defines=defines, limits=Limits.of(limits))

    return run


@pytest.fixture
def expect(checked):
    """Checks that the diagnostics are just those that the lines name, as in `// E0401`."""

    def run(text, **options):
        program = checked(text, **options)
        lines = enumerate(text.splitlines(), 1)
        wanted = [(number, code) for number, line in lines for code in line.partition("// ")[2].split()]
        assert [(each.span.line, each.code) for each in program.diagnostics] == wanted, list(
            map(str, program.diagnostics)
        )
        return program.diagnostics

    return run
