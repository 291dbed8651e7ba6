"""Figures as SVG."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import escape

from lpsym.render.layout import COLOURS, Figure, Math, Point, Series, Text
from lpsym.render.mathml import mathml

_LEFT, _TOP, _WIDTH, _HEIGHT, _RIGHT, _BOTTOM = 70, 28, 420, 250, 50, 48
_DASHES = ("none", "7 4", "8 3 2 3", "2 3")


def picture(figure: Figure) -> str:
    width, height = _LEFT + _WIDTH + _RIGHT, _TOP + _HEIGHT + _BOTTOM
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{_plain(figure.caption)}" width="{width}" '
        f'height="{height}" viewBox="0 0 {width} {height}" font-size="14" font-family="Latin Modern Roman, serif">'
        f'<rect width="{width}" height="{height}" fill="white"/>{"".join(_parts(figure))}</svg>'
    )


def key(position: int, series: Series) -> str:
    """A sample of a series, for its legend."""
    points = ((15.0, 5.0),) if series.is_dotted else ((0.0, 5.0), (30.0, 5.0))
    return f'<svg width="30" height="10" aria-hidden="true">{_piece(position, points, 3)}</svg>'


def _parts(figure: Figure) -> Iterator[str]:
    def at(point: Point) -> Point:
        x, y = figure.placed(point)
        return _LEFT + x * _WIDTH, _TOP + (1 - y) * _HEIGHT

    base = _TOP + _HEIGHT
    axes = f"M{_LEFT} {_TOP}V{base}h{_WIDTH}"
    for value, text in figure.x.ticks:
        x = at((value, figure.y.low))[0]
        axes += f"M{x:.1f} {base}v4"
        yield _label(x, base + 19, "middle", text.replace("-", "−"))
    for value, text in figure.y.ticks:
        y = at((figure.x.low, value))[1]
        axes += f"M{_LEFT} {y:.1f}h-4"
        yield _label(_LEFT - 8, y + 4, "end", text.replace("-", "−"))
    yield f'<path d="{axes}" fill="none" stroke="black"/>'
    across = _label(_LEFT + _WIDTH / 2, base + 40, "middle", _plain(figure.x.label))
    yield across if figure.y.label else f'<g font-style="italic">{across}</g>'
    yield _label(_LEFT, _TOP - 12, "start", _plain(figure.y.label))
    for position, series in enumerate(figure.series):
        yield from (
            _piece(position, tuple(map(at, piece)), 2 if len(series.pieces) > 40 else 3) for piece in series.pieces
        )
    for x, y in map(at, figure.marks):
        yield f'<circle class="witness" cx="{x:.1f}" cy="{y:.1f}" r="5" fill="none" stroke="black" stroke-width="1.5"/>'


def _piece(position: int, points: tuple[Point, ...], radius: int) -> str:
    colour = "rgb({},{},{})".format(*COLOURS[position % len(COLOURS)])
    if len(points) == 1:
        (x, y), side = points[0], 2 * radius
        if position % 3 == 0:
            return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}" fill="{colour}"/>'
        strokes = f"l{side} {side}m0 -{side}l-{side} {side}" if position % 3 == 1 else f"h{side}v{side}h-{side}z"
        return (
            f'<path d="M{x - radius:.1f} {y - radius:.1f}{strokes}" fill="none" stroke="{colour}" stroke-width="1.5"/>'
        )
    path, dashes = " ".join(f"{x:.1f},{y:.1f}" for x, y in points), _DASHES[position % len(_DASHES)]
    return f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="1.8" stroke-dasharray="{dashes}"/>'


def _label(x: float, y: float, anchor: str, text: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{text}</text>'


def _plain(text: Text) -> str:
    return "".join(
        re.sub("<[^>]*>", "", mathml(part.formula))
        if isinstance(part, Math)
        else escape(part if isinstance(part, str) else part.text)
        for part in text
    )
