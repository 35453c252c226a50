"""What the validator finds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from quatrain.types import Value


@dataclass(frozen=True, slots=True)
class Validation:
    outcome: Literal["proved", "refuted", "unknown"]
    reason: str = ""
    """The claim that is false, or why there is no proof."""
    inputs: Mapping[str, Value] | None = None
    """On which that claim is false. They are made up, so they are nobody's secret."""
    claims: Mapping[str, int] = field(default_factory=dict)
    """How many were proved, by each means."""
