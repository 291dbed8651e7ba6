"""Curves laid out as a figure: its axes, ticks and marks are the same in every format."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from lpsym.render.curves import Curve
from lpsym.render.formulas import is_narrow
from lpsym.render.layout import Axis, Figure, Math, Point, Series, Text
from lpsym.render.mathematics import INLINE

_MOST_DOTS = 1500


def figure(curves: Sequence[Curve], marks: Sequence[Point], caption: Text) -> Figure:
    """At least one curve must vary along the horizontal axis."""
    marks = [mark for mark in marks if all(map(math.isfinite, mark))]
    points = [point for curve in curves for piece in curve.pieces for point in piece]
    across = next(curve.across for curve in curves if curve.across)
    is_boundary = bool(across.randoms)
    origin = [0.0] if is_boundary else []
    xs = [x for x, _ in (*points, *marks) if math.isfinite(x)] + origin
    ys = _without_poles([y for _, y in points]) + [y for _, y in marks] + origin
    label = INLINE.of(across)
    x = _axis(min(xs), max(xs), ("number of draws",) if is_boundary else (Math(label),) * is_narrow(label))
    y = _axis(min(ys), max(ys), ("total of the draws",) * is_boundary)
    series = (Series(_legend(curve), tuple(_within(curve, x, y))) for curve in curves)
    return Figure(x, y, tuple(series), tuple(marks), caption)


def _legend(curve: Curve) -> Text:
    what: Text = (Math(INLINE.of(curve.term)),)
    if curve.decision:
        return ("depends on the path",) if curve.decision.op == "true" else (Math(INLINE.of(curve.decision)),)
    if curve.is_boundary:
        what = ("where ", Math(INLINE.of(curve.term.args[0])), " stops")
    return (*what, " at ", Math(INLINE.settings(curve.settings))) if curve.settings else what


def _without_poles(heights: list[float]) -> list[float]:
    """A curve that runs off to infinity is cut, so that the rest of it shows."""
    heights = sorted(heights)
    low, high = heights[len(heights) // 50], heights[-1 - len(heights) // 50]
    reach = 50 * (high - low)
    return [y for y in heights if low - reach <= y <= high + reach] if reach else heights


def _axis(low: float, high: float, label: Text) -> Axis:
    if high - low <= 1e-9 * max(abs(low), abs(high)):
        low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2
    rough = high / 5 - low / 5
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= 0.8 * rough)
    values = [n * step for n in range(math.floor(low / step + 1e-3), math.ceil(high / step - 1e-3) + 1)]
    return Axis(values[0], values[-1], tuple((value, f"{value:.10g}") for value in values), label)


def _within(curve: Curve, x: Axis, y: Axis) -> Iterator[tuple[Point, ...]]:
    slack = (y.high - y.low) / 100
    stride = math.ceil(len(curve.pieces) / _MOST_DOTS)
    for piece in curve.pieces[::stride]:
        run: list[Point] = []
        for across, up in (*piece, (0, math.nan)):
            if y.low - slack <= up <= y.high + slack:
                run.append((min(max(across, x.low), x.high), up))
            elif run:
                yield tuple(run)
                run = []
