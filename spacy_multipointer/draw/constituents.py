"""Lay out a constituent tree, with its words in sentence order.

A phrase is a horizontal bar, with a stem down to each child. Its label stands over an unbroken
stretch of its own words, where no other phrase's stem can pass, and bars that share a row share no
column. So the only thing that ever crosses is a bar behind a stem.
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise

from ..trees import ROOT_LABEL, Tree, stretches
from .figure import Figure, printable
from .limits import check_spans
from .picture import Line, Metrics, Picture, Text


class ConstituentLayout:
    def __init__(self, figure: Figure, tree: Tree, metrics: Metrics) -> None:
        self.tree, self.metrics, self.highlight = tree, metrics, set(figure.highlight)
        self.phrases = _phrases_bottom_up(tree, tree.root if figure.node is None else figure.node)
        self.columns = list(figure.columns())
        self.column_of = {
            column.position: number
            for number, column in enumerate(self.columns)
            if column.position is not None
        }
        self.labels = {node: printable(_label(tree, node)) for node in self.phrases}
        self.functions = {
            node: printable(tree.nodes[node].function or "")
            for node in (*self.column_of, *self.phrases)
        }

    def picture(self) -> Picture:
        homes = self._homes()
        edges = self._column_edges(homes)
        centres = [(left + right - 1) // 2 for left, right in pairwise(edges)]
        xs = self._xs(homes, edges, centres)
        rows, height = self._label_rows()
        picture = Picture(edges[-1], height)

        bars, stems = [], []
        for node, x in xs.items():
            y = rows.get(node, height)
            if function := self.functions[node]:
                picture.texts.append(Text(x, y - 1, function, "function", node=node))
            if (parent := self.tree.nodes[node].parent) in rows:
                stems.append(Line(x, rows[parent] + 1, x, y - bool(function) - 0.5))
            if node in rows:
                picture.texts.append(
                    Text(x, y, self.labels[node], "phrase", node in self.highlight, node)
                )
                stems.append(Line(x, y + 0.5, x, y + 1))
                ends = [x, *(xs[child] for child in self.tree.children[node])]
                bars.append(Line(min(ends), y + 1, max(ends), y + 1))
        picture.add_crossing_lines(bars, stems, self.metrics.clearance)
        picture.add_words(self.columns, centres)
        return picture

    def _homes(self) -> dict[int, tuple[int, int]]:
        """The columns that each label stands over: the stretch with the most children."""
        homes = {}
        anchors = {word: word for word in self.column_of}
        for phrase in self.phrases:
            below = sorted(anchors[child] for child in self.tree.children[phrase])
            start, end = max(
                stretches(self.tree.yields[phrase]),
                key=lambda run: bisect_left(below, run[1]) - bisect_left(below, run[0]),
            )
            anchors[phrase] = start
            homes[phrase] = self.column_of[start], self.column_of[end - 1] + 1
        return homes

    def _width(self, node: int) -> int:
        measure = self.metrics.measure
        label = measure(self.labels.get(node, ""), "phrase")
        return max(label, measure(self.functions[node], "function")) + self.metrics.space

    def _column_edges(self, homes: dict[int, tuple[int, int]]) -> list[int]:
        measure, space = self.metrics.measure, self.metrics.space
        widths = [
            max(measure(column.text, "word"), measure(column.tag, "tag"), 1) + space
            for column in self.columns
        ]
        for word, column in self.column_of.items():
            widths[column] = max(widths[column], self._width(word))
        for phrase, (start, end) in homes.items():
            widths[start] += max(0, self._width(phrase) - sum(widths[start:end]))
        return [0, *accumulate(widths)]

    def _xs(
        self, homes: dict[int, tuple[int, int]], edges: Sequence[int], centres: Sequence[int]
    ) -> dict[int, int]:
        xs = {word: centres[column] for word, column in self.column_of.items()}
        for phrase, (start, end) in homes.items():
            width = self._width(phrase)
            least, most = edges[start] + (width - 1) // 2, edges[end] - width // 2 - 1
            below = [xs[child] for child in self.tree.children[phrase]]
            at_home = [x for x in below if edges[start] <= x < edges[end]]
            x = (min(at_home) + max(at_home)) // 2
            # A stem that almost continues another looks like a slip of the pen.
            nearest = min(at_home, key=lambda child_x: abs(child_x - x))
            if abs(nearest - x) <= self.metrics.space:
                x = nearest
            xs[phrase] = min(max(x, least), most)
        return xs

    def _label_rows(self) -> tuple[dict[int, int], int]:
        """The row of each phrase's label, and the number of rows above the tags.

        Narrow phrases are stacked first, so a bar passes over the phrases in its gaps and crosses
        one stem of each, rather than that of every word.
        """
        skyline = [0] * self.tree.n_words
        levels: list[list[int]] = [list(self.column_of)]
        for phrase in self.phrases:
            start, end = self.tree.yields[phrase][0], self.tree.yields[phrase][-1] + 1
            level = max(skyline[start:end]) + 1
            skyline[start:end] = [level] * (end - start)
            if level == len(levels):
                levels.append([])
            levels[level].append(phrase)
        rows: dict[int, int] = {}
        height = 0
        for nodes in reversed(levels):
            height += any(self.functions[node] for node in nodes)
            if nodes is not levels[0]:
                rows |= dict.fromkeys(nodes, height)
                height += 2
        return rows, height


def _phrases_bottom_up(tree: Tree, top: int) -> list[int]:
    """`top` and the phrases below it, from narrow to wide, and children before parents."""
    phrases = [top] if tree.children[top] else []
    for phrase in phrases:
        phrases += [child for child in tree.children[phrase] if child > tree.root]
    # Not from `yields`, which a tree that is past the limit has no room for.
    ends: dict[int, tuple[int, int]] = {}
    for phrase in reversed(phrases):
        below = [ends.get(child, (child, child)) for child in tree.children[phrase]]
        ends[phrase] = below[0][0], max(last for _, last in below)
    check_spans(sum(last - first + 1 for first, last in ends.values()))
    return sorted(phrases, key=lambda node: (ends[node][1] - ends[node][0], -node))


def _label(tree: Tree, phrase: int) -> str:
    node = tree.nodes[phrase]
    return (node.label or ROOT_LABEL) + (node.coindex or "")
