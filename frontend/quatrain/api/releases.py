"""What `explain` says of a program's differential privacy."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from quatrain.types import Release, decimal_text

_CAVEATS = (
    "A row is added to a list or removed from it, or replaced in an array, which counts as two elements.",
    "Up to ε = 64, each release has a δ under 2^-64 for one element, besides the back end's statistical error.",
    "ε is for one run, and for these releases alone. It does not cover public lengths, whether the run fails, or"
    " whatever else the results show.",
)


def per_row(releases: Sequence[Release]) -> dict[str, Fraction | None]:
    """For each private input that a release depends on, the ε of one of its rows, or None if no bound is proved."""
    totals: dict[str, Fraction | None] = {}
    for release in releases:
        for name, bound in release.elements_per_row:
            earlier = totals.get(name, Fraction(0))
            totals[name] = None if earlier is None or bound is None else earlier + release.total * bound
    return totals


def to_json(releases: Sequence[Release]) -> dict[str, object]:
    return {
        "releases": [
            {
                "function": f"dp::{each.function}",
                "epsilon": decimal_text(each.epsilon),
                "times": each.times,
                "elements_per_row": dict(each.elements_per_row),
            }
            for each in releases
        ],
        "epsilon": decimal_text(sum(each.total for each in releases)),
        "epsilon_per_row": {name: total and decimal_text(total) for name, total in per_row(releases).items()},
    }


def lines(releases: Sequence[Release]) -> list[str]:
    if not releases:
        return []
    listed = [
        f"dp::{each.function} has ε = {decimal_text(each.epsilon)}" + f", up to {each.times} times" * (each.times > 1)
        for each in releases
    ]
    rows = [
        f"No bound is proved on the elements that one row of `{name}` can change, so it has no ε"
        if total is None
        else f"For one row of `{name}`, by the most elements that it can change, ε = {decimal_text(total)}"
        for name, total in per_row(releases).items()
    ]
    total = decimal_text(sum(each.total for each in releases))
    return [*listed, f"In all, ε = {total} for one element of each", *rows, *_CAVEATS]
