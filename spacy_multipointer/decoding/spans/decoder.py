"""Decoding constituents from a network with span scores."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...trees.transforms.augmented import AugmentedTree
from ..arrays import Floats, Ints
from ..confidence import TINY, logit
from ..guesses import Guess
from ..layout import Layout
from ..numbering import look_up
from ..phrases import Phrases
from ..readings import Reading
from ..scores import ArcScores, SpanScores, best_labels, in_chunks
from ..selection import Selection
from .choice import SPAN_COLUMNS, choose_spans, find_doubles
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
    spans, labels, fitting = scores["spans"], decoder.labels, None
    starts, ends, span_right, arcs, offsets = _find_spans(spans, pointer, layout)
    found = _SpanLabels(spans, starts, ends, labels)
    numbers, label_right, odds = found.numbers, found.probabilities, found.odds
    if decoder.head_costs is not None and layout.tags is not None:
        fitting = Fitting(decoder.head_costs, layout.tags, numbers, label_right, found.logits)
    stays = (1 - np.tanh(odds.astype(np.float64) / 2)) / 2
    head_words = choose_heads(starts, ends, stays, arcs, offsets, fitting)
    chains = look_up(span_labels(labels), numbers)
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
        best["functions"][trees.bare_words()] = labels["functions"].index("")
    for column, indices in best.items():
        columns[column] = look_up(labels[column], indices)
    columns["heads"] = layout.in_sentence(layout.in_part(heads)).tolist()
    estimates = np.array([span_right * label_right * move_right, span_right, label_right])
    evidence = np.array([*logit(estimates), move_right < 1, ends - starts > 1], np.float32).T
    losses: Any = np.bincount(starts, -np.log(estimates[0] + TINY), len(heads))
    return Phrases(AugmentedTree(**columns), evidence, losses)


def _numbers_of(spans: Collection[tuple[int, int]], starts: Ints, ends: Ints) -> set[int]:
    pairs = zip(starts.tolist(), ends.tolist(), strict=True)
    return {number for number, span in enumerate(pairs) if span in spans}


def _find_spans(
    spans: SpanScores, pointer: ArcScores, layout: Layout
) -> tuple[Ints, Ints, Floats, Floats, Ints]:
    """Return the chosen spans' starts, ends and probabilities, and the pointer's probabilities.

    The pointer's come as one flat array, with an offset for each word, to which a head is added.
    """
    found, logs = [], pointer.log_probabilities()
    arcs = np.empty(sum(group.words.size * group.words.shape[1] for group in pointer.groups))
    rows, used = np.empty(len(layout.texts), np.int64), 0
    for group, chart, log_arcs in zip(pointer.groups, spans.charts(), logs, strict=True):
        (batch, length), firsts = group.words.shape, group.words[:, 0]
        own_arcs = arcs[used : used + batch * length**2].reshape(batch, length, length)
        own_arcs[:] = np.exp(log_arcs)[:, :, 1:]
        rows[group.rows] = used + length * group.mask.ravel().nonzero()[0]
        used += own_arcs.size
        counted = ~layout.is_punctuation[group.words]
        sentences, starts, ends, right = choose_spans(chart, own_arcs, counted, group.lengths)
        found.append((starts + firsts[sentences], ends + firsts[sentences], right))
    rows -= layout.part_firsts
    if len(found) == 1 and len(pointer.groups[0].lengths) == 1:
        return *found[0], arcs, rows
    starts, ends, right = map(np.concatenate, zip(*found, strict=True))
    order = starts.argsort(kind="stable")
    return starts[order], ends[order], right[order], arcs, rows


class _SpanLabels:
    """Each span's number in `span_labels`, its probability, and the span's odds of moving."""

    def __init__(
        self, spans: SpanScores, starts: Ints, ends: Ints, labels: Mapping[str, Sequence[str]]
    ) -> None:
        self.numbers, self._chunks, self._rows = np.empty((3, len(starts)), np.int64)
        self.probabilities, self.odds = np.empty((2, len(starts)), np.float32)
        self._logits: list[tuple[int, Floats]] = []
        is_wide, first = ends - starts > 1, 0
        for column, is_own in zip(SPAN_COLUMNS, (is_wide, ~is_wide), strict=True):
            own = is_own.nonzero()[0]
            for rows in map(own.__getitem__, in_chunks(len(own))):
                logits = spans.label_logits(starts[rows], ends[rows], (column, "displaced"))
                guess, (stays, leaves) = Guess(logits[column]), logits["displaced"].T
                self.numbers[rows] = first + guess.indices
                self.probabilities[rows], self.odds[rows] = guess.probabilities, leaves - stays
                self._chunks[rows], self._rows[rows] = len(self._logits), np.arange(len(rows))
                self._logits.append((first, guess.logits))
            first += len(labels[column])

    def logits(self, span: int) -> tuple[int, Floats]:
        """Return the first label that the span can have, and the logits from that one on."""
        first, logits = self._logits[self._chunks[span]]
        return first, logits[self._rows[span]]
