from pathlib import Path

import pytest
from planted.faults import CHECKS, FAULTS


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_a_fault_can_still_be_planted(fault):
    root = Path(__file__).parents[2]
    assert (root / fault.path).read_text().count(fault.right) == 1
    assert CHECKS.keys() >= set(fault.checks)
