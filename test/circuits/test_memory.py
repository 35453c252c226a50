"""A garbled run holds only its live values."""

from pathlib import Path

import quatrain

JOBS = Path(__file__).parents[2] / "bench/scaling.quat"
LABELS_OF_A_BYTE = 8 * 16


def bytes_for_each_element(entry):
    def memory(size):
        return quatrain.compile_file(JOBS, "yao", entry, {"N": size}).built.native.memory

    return (memory(400_000) - memory(200_000)) / 200_000


def test_an_array_that_only_carries_its_last_element_takes_none():
    assert bytes_for_each_element("update") == 0


def test_a_barrel_shifter_holds_two_of_its_stages():
    """The text is twice as long as the window, and the output is kept too."""
    assert bytes_for_each_element("window") < 6 * LABELS_OF_A_BYTE
