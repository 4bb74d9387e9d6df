"""Decoding constituents from a network with span scores."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...trees.transforms.augmented import AugmentedTree
from ..arrays import Floats, Ints
from ..evidence import span_evidence
from ..layout import Layout
from ..numbering import look_up
from ..phrases import Phrases
from ..readings import Reading
from ..scores import ArcScores, best_labels
from ..selection import Selection
from .batch import BatchSpans, SpanLabels
from .choice import SPAN_COLUMNS, find_doubles
from .heads import Fitting, choose_heads
from .readings import span_readings
from .trees import SpanTrees


@dataclass(frozen=True)
class SpanDecoder:
    """Finds phrases by their spans' scores. A gap's log-odds must exceed `gap_cost`.

    `head_costs` has a row for each tag of a head word, with a cost for each of the `span_labels`.
    `doubled` has the categories whose phrases can be the only child of another, if they are known.
    Without `word_functions`, only phrases have a function.
    """

    labels: Mapping[str, Sequence[str]]
    gap_cost: float
    head_costs: Floats | None = None
    doubled: Collection[str] | None = None
    word_functions: bool = True

    @cached_property
    def chains(self) -> list[str]:
        """The `span_labels`."""
        return span_labels(self.labels)

    def __call__(self, scores: Mapping[str, Any], layout: Layout) -> Phrases:
        """Return a batch's phrases, given the scores of its spans and its pointer."""
        return _find_phrases(scores, layout, self)

    def readings(self, sentence: Selection, n_labels: int) -> Iterator[Reading]:
        """Yield one sentence's readings, best first."""
        return span_readings(sentence, n_labels)


def span_labels(labels: Mapping[str, Sequence[str]]) -> list[str]:
    """Return the chains of labels over several words, followed by those over one."""
    return [*labels[SPAN_COLUMNS[0]], *labels[SPAN_COLUMNS[1]]]


def _find_phrases(scores: Mapping[str, Any], layout: Layout, decoder: SpanDecoder) -> Phrases:
    pointer: ArcScores = scores["constituents"]
    labels, fitting = decoder.labels, None
    spans = BatchSpans(scores["spans"], pointer, layout.is_punctuation)
    starts, ends, arcs, offsets = spans.starts, spans.ends, spans.arcs, spans.offsets
    found = SpanLabels(scores["spans"], starts, ends, labels)
    span_right, label_right, odds = spans.probabilities, found.probabilities, found.odds
    if decoder.head_costs is not None and layout.tags is not None:
        fitting = Fitting(decoder.head_costs, layout.tags, found.numbers, label_right, found.logits)
    head_words = choose_heads(starts, ends, found.stays, arcs, offsets, fitting)
    chains = look_up(decoder.chains, found.numbers)
    if doubles := find_doubles(starts, ends, chains, span_right, layout.is_punctuation):
        kept = np.delete(np.arange(len(chains)), doubles)
        starts, ends, head_words, odds = starts[kept], ends[kept], head_words[kept], odds[kept]
        chains, span_right, label_right = look_up(chains, kept), span_right[kept], label_right[kept]
    trees = SpanTrees(starts, ends, head_words, chains, layout.part_firsts, arcs, offsets)
    move_right = trees.move_displaced(
        odds,
        lambda words, heads: pointer.label_logits(words, heads, ("constituents",))["constituents"],
        labels["constituents"],
        layout.is_punctuation,
        decoder.gap_cost,
        _numbers_of(layout.fixed_spans, starts, ends) if layout.fixed_spans else (),
    )
    columns = trees.columns(decoder.doubled)
    heads = columns["heads"]
    others = tuple(column for column in pointer.columns if column != "constituents")
    words = np.arange(len(heads))
    best = best_labels(lambda own: pointer.label_logits(words[own], heads[own], others), len(heads))
    if not decoder.word_functions and "" in labels.get("functions", ()):
        trees.fill_bare_words(best["functions"], labels["functions"].index(""))
    for column, indices in best.items():
        columns[column] = look_up(labels[column], indices)
    columns["heads"] = layout.in_sentence(layout.in_part(heads)).tolist()
    evidence, losses = span_evidence(starts, ends, span_right, label_right, move_right, len(heads))
    return Phrases(AugmentedTree(**columns), evidence, losses)


def _numbers_of(spans: Collection[tuple[int, int]], starts: Ints, ends: Ints) -> set[int]:
    pairs = zip(starts.tolist(), ends.tolist(), strict=True)
    return {number for number, span in enumerate(pairs) if span in spans}
