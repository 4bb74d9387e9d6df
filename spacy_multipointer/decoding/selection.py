# cython: boundscheck=True
"""Some of a batch's sentences as a batch of their own, with scores that can be changed.

Constraints, agreement and alternatives all change scores, and then run the ordinary decoders.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import cython
import numpy as np

from .arrays import Floats, Ints
from .layout import Layout
from .numbering import look_up
from .scores import ArcScores, Columns, Group, Logits, SpanScores, tables_by_first_word

# A choice with this much added to its score wins over any other.
CERTAIN = 1000.0


class Selection:
    """The sentences that start at the words `firsts`, of which any may come several times.

    Its methods take a sentence's number in that list, and words that count within the sentence.
    """

    def __init__(self, scores: Mapping[str, Any], layout: Layout, firsts: Sequence[int]) -> None:
        pointer = next(name for name in scores if name != "spans")
        sources, starts = scores[pointer].groups, np.array(firsts)
        lengths = layout.part_firsts.searchsorted(starts, side="right") - starts
        self.bounds: list[int] = [0, *lengths.cumsum().tolist()]
        """Each sentence's first word in the selection, and the number of words."""
        own_firsts = np.repeat(self.bounds[:-1], lengths)
        self.words: Ints = np.arange(self.bounds[-1]) - own_firsts + starts.repeat(lengths)
        """Each word's number in the batch."""
        texts = look_up(layout.texts, self.words)
        fixed = {
            (start - first + own, end - first + own)
            for start, end in layout.fixed_spans
            for first, own in zip(firsts, self.bounds, strict=False)
            if layout.part_firsts[start] == first
        }
        marks = layout.is_punctuation[self.words]
        tags = None if layout.tags is None else layout.tags[self.words]
        self.layout = Layout(texts, marks, own_firsts, own_firsts, False, fixed, tags)

        tables = {
            name: tables_by_first_word(
                sources, source.charts() if name == "spans" else source.log_probabilities()
            )
            for name, source in scores.items()
        }
        # Sentences that were padded to one length stay together.
        members: dict[int, list[int]] = {}
        for sentence, first in enumerate(firsts):
            members.setdefault(len(tables[pointer][first]), []).append(sentence)
        groups = [self._group(own, lengths) for own in members.values()]
        self._places = {
            sentence: (number, row)
            for number, own in enumerate(members.values())
            for row, sentence in enumerate(own)
        }
        self.scores: dict[str, Any] = {}
        for name, source in scores.items():
            is_chart, copies = name == "spans", []
            for own, group in zip(members.values(), groups, strict=True):
                n = group.words.shape[1]
                rows = [tables[name][firsts[sentence]][: n + is_chart, : n + 1] for sentence in own]
                copies.append(np.array(rows))
            kind = _Spans if is_chart else _Arcs
            self.scores[name] = kind(source, self.words, groups, copies)

    def arcs(self, task: str, sentence: int) -> Floats:
        """Return a sentence's `(words, 1 + words)` log-probabilities of heads, the root first."""
        (group, row), n = self._places[sentence], self.length(sentence)
        return self.scores[task].tables[group][row, :n, : n + 1]

    def chart(self, sentence: int) -> Floats:
        """Return a sentence's scores for spans, by `[start, end]`."""
        (group, row), n = self._places[sentence], self.length(sentence)
        return self.scores["spans"].tables[group][row, : n + 1, : n + 1]

    def length(self, sentence: int) -> int:
        """Return a sentence's number of words."""
        return self.bounds[sentence + 1] - self.bounds[sentence]

    def bias_arc_labels(self, task: str, sentence: int, word: int, biases: Floats) -> None:
        """Add to the logits of the task's own labels, whichever head the word has."""
        self.scores[task].biases.setdefault(self.bounds[sentence] + word, []).append(biases)

    def bias_span_labels(
        self, sentence: int, start: int, end: int, column: str, biases: Floats
    ) -> None:
        """Add to a span's logits in one column."""
        key = self.bounds[sentence] + start, self.bounds[sentence] + end
        self.scores["spans"].biases.setdefault(key, []).append((column, biases))

    def _group(self, sentences: list[int], lengths: Ints) -> Group:
        own, firsts = lengths[sentences, None], np.array([self.bounds[n] for n in sentences])
        places = np.arange(own.max())
        words, mask = firsts[:, None] + np.minimum(places, own - 1), places < own
        return Group(words, own[:, 0], mask, words[mask])


def normalize(logs: Floats) -> None:
    """Make each row of changed scores log-probabilities again, in place."""
    logs -= logs.max(axis=-1, keepdims=True)
    logs -= np.log(np.exp(logs).sum(axis=-1, keepdims=True))


@dataclass
class _Arcs:
    source: ArcScores
    words: Ints
    groups: Sequence[Group]
    tables: Sequence[Floats]
    biases: dict[int, list[Floats]] = field(default_factory=dict)

    @property
    def columns(self) -> Sequence[str]:
        return self.source.columns

    def log_probabilities(self) -> Sequence[Floats]:
        return self.tables

    def label_logits(self, words: Ints, heads: Ints, columns: Columns = None) -> Logits:
        sources = self.words[words], np.where(heads < 0, heads, self.words[heads])
        logits = self.source.label_logits(*sources, columns)
        if self.biases and self.columns[0] in logits:
            for row, word in enumerate(words.tolist()):
                for biases in self.biases.get(word, ()):
                    logits[self.columns[0]][row] += biases
        return logits


@dataclass
class _Spans:
    source: SpanScores
    words: Ints
    groups: Sequence[Group]
    tables: Sequence[Floats]
    biases: dict[tuple[int, int], list[tuple[str, Floats]]] = field(default_factory=dict)

    def charts(self) -> Sequence[Floats]:
        return self.tables

    def label_logits(self, starts: Ints, ends: Ints, columns: Columns = None) -> Logits:
        logits = self.source.label_logits(self.words[starts], self.words[ends - 1] + 1, columns)
        own_starts: cython.longlong[:] = starts
        biased = {start for start, _ in self.biases}
        for row in range(own_starts.shape[0] if biased else 0):
            if own_starts[row] in biased:
                for column, biases in self.biases.get((starts[row], ends[row]), ()):
                    if column in logits:
                        logits[column][row] += biases
        return logits
