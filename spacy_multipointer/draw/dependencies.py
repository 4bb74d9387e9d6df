"""Lay out a dependency tree as arcs over the words.

An arc leaves beside the middle of its head and comes down on the middle of its dependent. Its
label interrupts it, at a place where no other arc passes.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ..trees import DependencyTree
from .figure import Column, Figure, printable
from .limits import check_spans
from .picture import Line, Metrics, Picture, Text


class _Arc(NamedTuple):
    """Between two columns. An arc whose head is not drawn has its dependent as its head."""

    head: int
    dependent: int
    label: str

    @property
    def span(self) -> slice:
        """The spaces that it passes over: space `i` follows column `i`."""
        return slice(min(self.head, self.dependent), max(self.head, self.dependent))

    @property
    def last_space(self) -> int:
        return self.dependent - (self.head < self.dependent)


def lay_out_words(figure: Figure, metrics: Metrics) -> Picture:
    """The picture of a sentence that has no tree."""
    columns = list(figure.columns())
    xs, width = _centres(columns, [], metrics, may_cross=False)
    picture = Picture(width, 0)
    picture.add_words(columns, xs)
    return picture


def lay_out_dependencies(figure: Figure, tree: DependencyTree, metrics: Metrics) -> Picture:
    columns = list(figure.columns())
    column_of = {column.position: number for number, column in enumerate(columns)}
    arcs = [
        _Arc(column_of.get(tree.heads[word], number), number, printable(tree.labels[word]))
        for word, number in column_of.items()
        if word is not None
    ]
    check_spans(sum(abs(arc.head - arc.dependent) for arc in arcs))
    may_cross = figure.node is not None or not tree.is_projective
    xs, width = _centres(columns, arcs, metrics, may_cross=may_cross)
    levels = _levels(arcs, len(columns))
    foot = max(levels.values(), default=0)
    rows = {arc: foot - level for arc, level in levels.items()}
    picture = Picture(width, foot + 1)

    stems, departures = [], {}
    for arc, y in rows.items():
        x = xs[arc.dependent]
        picture.arrows.append((x, foot))
        stems.append(Line(x, y + 0.5 * (arc.head == arc.dependent), x, foot))
        if arc.head != arc.dependent:
            # Arcs that leave a head on one side share a stem: the last, which is the highest.
            departures[_departure(arc, xs, metrics)] = y
    stems += [Line(x, y, x, foot + 0.5) for x, y in departures.items()]

    stems.sort()
    places, tops = [stem.x1 for stem in stems], [stem.y1 for stem in stems]
    bars = []
    for arc, y in rows.items():
        x = xs[arc.dependent]
        if arc.head != arc.dependent:
            start, end = sorted((x, _departure(arc, xs, metrics)))
            x = (start + end) // 2
            if min(tops[bisect_right(places, start) : bisect_left(places, end)], default=y) < y:
                x = (xs[arc.last_space] + xs[arc.last_space + 1]) // 2
            size = metrics.measure(arc.label, "function")
            left, right = x - size // 2 - metrics.clearance, x + (size - 1) // 2 + metrics.clearance
            bars += [Line(start, y, left, y), Line(right, y, end, y)]
        picture.texts.append(
            Text(x, y, arc.label, "function", node=columns[arc.dependent].position)
        )
    picture.add_crossing_lines(bars, stems, metrics.clearance)
    picture.add_words(columns, xs)
    return picture


def _departure(arc: _Arc, xs: Sequence[int], metrics: Metrics) -> int:
    return xs[arc.head] + metrics.offset * (1 if arc.head < arc.dependent else -1)


def _centres(
    columns: Sequence[Column], arcs: Sequence[_Arc], metrics: Metrics, *, may_cross: bool
) -> tuple[list[int], int]:
    """The middle of each column, and the width of them all."""
    measure = metrics.measure
    widths = [max(measure(column.text, "word"), measure(column.tag, "tag")) for column in columns]
    for arc in arcs:
        if arc.head == arc.dependent:
            widths[arc.dependent] = max(widths[arc.dependent], measure(arc.label, "function"))
    margin = 4 * metrics.offset + 1
    steps = [
        max((left + 1) // 2 + right // 2 + metrics.space, margin if arcs else 0)
        for left, right in zip([0, *widths], [*widths, 0], strict=True)
    ]
    for arc in sorted(arcs, key=lambda arc: abs(arc.head - arc.dependent)):
        if arc.head != arc.dependent:
            # The label of an arc that is crossed stands over its last space alone.
            spaces = slice(arc.last_space, arc.last_space + 1) if may_cross else arc.span
            room = sum(steps[spaces.start + 1 : spaces.stop + 1])
            steps[arc.last_space + 1] += max(0, measure(arc.label, "function") + margin - room)
    *xs, width = accumulate(steps)
    return xs, width


def _levels(arcs: Sequence[_Arc], n_columns: int) -> dict[_Arc, int]:
    """Each arc's height, short arcs first. Roots stand above all others."""
    skyline = [0] * n_columns
    levels = {}
    for arc in sorted(arcs, key=lambda arc: abs(arc.head - arc.dependent)):
        if below := skyline[arc.span]:
            levels[arc] = max(below) + 1
            skyline[arc.span] = [levels[arc]] * len(below)
    top = max(skyline, default=0) + 1
    return levels | {arc: top for arc in arcs if arc.head == arc.dependent}
