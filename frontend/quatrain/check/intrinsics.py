"""The functions that only the standard library can call. Their names start with `_`."""

from __future__ import annotations

from collections.abc import Callable

from quatrain.check import math_intrinsics
from quatrain.check.scope import Scope
from quatrain.syntax import tree as syntax
from quatrain.typed import tree

INTRINSICS: dict[str, Callable[[Scope, syntax.Call], tree.Expression]] = {**math_intrinsics.INTRINSICS}
