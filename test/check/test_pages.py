"""The example on each page of the checker's codes gives that code."""

import re
from pathlib import Path

import pytest
import quatrain
from quatrain.interpret.runs import run_entry

PAGES = sorted((Path(quatrain.__file__).parent / "codes").glob("[EW]0[1-7]*.md"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_example_gives_its_code(checked, page):
    example = re.search(r"```quat\n(.*?)```", page.read_text(), re.DOTALL)[1]
    defines = {"RATE": "0.1"} if "RATE" in example else None
    program = checked(example, {"main.quat": example, "util.quat": "const LIMIT = 9;"}, defines)
    found = program.diagnostics
    if page.stem == "E0701":
        with pytest.raises(quatrain.RunFailed) as failure:
            run_entry(program, "main", {"a": 0})
        found = [failure.value.diagnostic]
    assert [each.code for each in found] == [page.stem]
