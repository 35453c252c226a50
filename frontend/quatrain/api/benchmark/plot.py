"""The results of `bench groth16` as an SVG: a row for each curve, and a chart for each measure."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from html import escape

from quatrain.api.benchmark.groth16 import StageResult

_MEASURES: dict[str, Callable[[StageResult], float]] = {
    "seconds": lambda result: result.seconds,
    "peak memory, MB": lambda result: result.peak_memory / 1e6,
    "file size, MB": lambda result: result.file_bytes / 1e6,
}
_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#555555")
_WIDTH, _HEIGHT, _MARGIN = 260, 200, 64


def _text(x: float, y: float, text: str, anchor: str = "middle", color: str = "black") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{color}">{escape(text)}</text>'


def _chart(title: str, results: Sequence[StageResult], colors: dict[str, str], measure: str) -> Iterator[str]:
    """Both axes are logarithmic."""
    points = [(r.stage, r.constraints.bit_length(), math.log10(max(_MEASURES[measure](r), 1e-6))) for r in results]
    sizes, heights = sorted({size for _, size, _ in points}), [height for _, _, height in points]
    bottom, top = math.floor(min(heights)), math.floor(max(heights)) + 1

    def place(size: float, height: float) -> tuple[float, float]:
        across = (size - sizes[0] + 0.5) / (sizes[-1] - sizes[0] + 1)
        return _WIDTH * across, _HEIGHT * (top - height) / (top - bottom)

    yield _text(_WIDTH / 2, -12, f"{title}: {measure}")
    for decade in range(bottom, top + 1):
        y = place(0, decade)[1]
        yield f'<path d="M0 {y:.1f}h{_WIDTH}" stroke="#ddd"/>' + _text(-6, y + 4, f"{10.0**decade:g}", "end")
    yield from (_text(place(size, 0)[0], _HEIGHT + 16, f"2^{size}") for size in sizes)
    for stage, color in colors.items():
        line = [place(size, height) for each, size, height in points if each == stage]
        yield f'<polyline points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in line)}" fill="none" stroke="{color}"/>'
        yield from (f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{color}"/>' for x, y in line)


def plot(results: Sequence[StageResult]) -> str:
    curves = list(dict.fromkeys(result.curve for result in results))
    colors = dict(zip(dict.fromkeys(result.stage for result in results), _COLORS, strict=False))
    width, height = len(_MEASURES) * (_WIDTH + _MARGIN) + _MARGIN // 2, len(curves) * (_HEIGHT + _MARGIN) + _MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" '
        f'font-size="12"><rect width="{width}" height="{height}" fill="white"/>'
    ]
    parts += (_text(_MARGIN + 130 * k, 20, f"● {stage}", "start", colors[stage]) for k, stage in enumerate(colors))
    for row, curve in enumerate(curves):
        for column, measure in enumerate(_MEASURES):
            x, y = _MARGIN + column * (_WIDTH + _MARGIN), _MARGIN + row * (_HEIGHT + _MARGIN)
            chart = _chart(curve, [result for result in results if result.curve == curve], colors, measure)
            parts += [f'<g transform="translate({x} {y})">', *chart, "</g>"]
    return "\n".join([*parts, "</svg>"])
