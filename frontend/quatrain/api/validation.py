"""`validate`: a proof that a built program equals its source, or an input on which it does not."""

from __future__ import annotations

from quatrain.api.backends import NativeBackend, backend_named
from quatrain.api.checked import Checked
from quatrain.errors import UsageError
from quatrain.validator.outcome import Validation

MOST_EFFORT = 40


def validate(checked: Checked, backend: str, entry: str = "main", optimize: bool = True, effort: int = 1) -> Validation:
    """Builds an entry, and checks the result. `effort` multiplies each limit on the work, none of which is a clock.

    Raises `CompileError` if the back end refuses the program.
    """
    from quatrain.validator.proof import prove_equal

    if not isinstance(backend_named(backend), NativeBackend):
        raise UsageError(f"`{backend}` runs the source itself, so there is nothing to validate")
    if not 1 <= effort <= MOST_EFFORT:
        raise UsageError(f"the effort is from 1 to {MOST_EFFORT}")
    program = checked.compile(backend, entry, optimize)
    if program.checked is None:
        raise UsageError("a circuit has no source to compare it with")
    return prove_equal(program.checked, program.built, lambda: checked.traced(backend, entry, optimize), effort)
