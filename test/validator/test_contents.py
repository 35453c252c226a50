"""The validator's names for the numbers in a `.qc` are those of the headers that define the format."""

import re
from pathlib import Path

import pytest
from quatrain.validator import contents

MODEL = Path(__file__).parents[2] / "model"
ENUMS = {
    "Opcode": ("vm/program.h", "Opcode"),
    "HintKind": ("constraints/system.h", "StepKind"),
    "RecipeKind": ("he/recipe.h", "Kind"),
    "StepKind": ("he/schedule.h", "Kind"),
    "RuleOp": ("branching/rules.h", "Op"),
}


@pytest.mark.parametrize("name", ENUMS)
def test_an_enumeration_has_the_members_of_its_header_in_order(name):
    header, declared = ENUMS[name]
    code = re.sub(r"//.*", "", (MODEL / header).read_text())
    members = re.findall(r"\w+", re.search(rf"enum class {declared} : \w+ \{{([^}}]*)\}}", code)[1])
    assert [each.name.title().replace("_", "") for each in getattr(contents, name)] == members
