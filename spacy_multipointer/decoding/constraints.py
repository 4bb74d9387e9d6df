"""Changing a sentence's scores, so that the decoders find the best trees under its constraints.

What scores cannot express, such as a label that the model lacks, is imposed on the trees later.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from ..trees import NO_HEAD, stretches
from ..trees.constraints import Bracket, Constraints
from ..trees.transforms.augmented import joined_category, split_chain, split_label
from ..trees.transforms.imposing import UNKNOWN, holds_in_order, labels_by_words
from .arrays import Floats
from .search.constrained import require_phrases
from .selection import CERTAIN, Selection, normalize
from .spans.choice import SPAN_COLUMNS

# A part of a given phrase that stands apart from its head gets this much on its odds of moving.
_APART = 8.0


def constrain_dependencies(
    selection: Selection, sentence: int, constraints: Constraints, labels: Sequence[str]
) -> None:
    """Rule out the arcs and labels that the constraints do."""
    task, n = "dependencies", selection.length(sentence)
    logs, first = selection.arcs(task, sentence), selection.bounds[sentence]
    for word, relation in constraints.relations.items():
        logs[word, 0] = -np.inf
        if relation not in labels:
            continue
        label = labels.index(relation)
        if word not in constraints.heads:
            # The head must suit the relation.
            arcs = np.full(n, first + word), first + np.arange(n)
            logits = selection.scores[task].label_logits(*arcs)[task]
            normalize(logits)
            logs[word, 1:] += logits[:, label]
        biases = np.where(np.arange(len(labels)) == label, 0, -np.inf)
        selection.bias_arc_labels(task, sentence, word, biases)
    for word, head in constraints.absent_arcs:
        logs[word, head + 1] = -np.inf
    for word, head in constraints.heads.items():
        if head == NO_HEAD:
            logs[:, 0] = -np.inf
        logs[word] = np.where(np.arange(n + 1) == head + 1, 0, -np.inf)
    normalize(logs)


def with_likeliest_punctuation(
    selection: Selection, sentence: int, constraints: Constraints
) -> Constraints:
    """Return the constraints with each phrase punctuated as the model would have it.

    Treebanks differ in that, so it must not cost the parse its other phrases. The marks go back to
    their given places when the phrases are imposed.
    """
    first, end = selection.bounds[sentence : sentence + 2]
    marks = set(selection.layout.is_punctuation[first:end].nonzero()[0].tolist())
    chart = selection.chart(sentence) if "spans" in selection.scores else None
    found: list[Bracket] = []
    lowest: dict[int, tuple[int, ...]] = {}
    sources: dict[tuple[tuple[int, ...], str], tuple[int, ...]] = {}
    for phrase in sorted(constraints.phrases, key=lambda p: (-len({*p.words} - marks), -len(p[0]))):
        # It must cross none of the larger phrases. What cannot be had so is only imposed.
        for words in _punctuations(phrase.words, marks, chart):
            if len({id(lowest.get(word)) for word in words}) == 1:
                # A phrase that is given with its marks and without is one phrase to the model.
                if sources.setdefault((words, phrase.label), phrase.words) == phrase.words:
                    found.append(phrase._replace(words=words))
                lowest.update(dict.fromkeys(words, words))
                break
    return replace(constraints, phrases=found)


def _punctuations(
    words: tuple[int, ...], marks: set[int], chart: Floats | None
) -> Iterable[tuple[int, ...]]:
    """Return the words with the marks between them and any of their outer ones, likeliest first."""
    if not (content := [word for word in words if word not in marks]):
        return [words]
    gaps = (range(left + 1, right) for left, right in pairwise(content))
    core = sorted([*content, *(word for gap in gaps if marks.issuperset(gap) for word in gap)])
    if core[-1] - core[0] >= len(core):
        return [tuple(core)]
    starts, ends = [core[0]], [core[-1] + 1]
    while starts[-1] - 1 in words:
        starts.append(starts[-1] - 1)
    while ends[-1] in words:
        ends.append(ends[-1] + 1)

    def score(span: range) -> float:
        if chart is None:
            # A pointer leaves the outer marks free, but needs an arc to label the phrase.
            return -len(span) if len(span) > 1 else -np.inf
        return chart[span.start, span.stop] if len(span) > 1 else 0

    spans = (range(start, end) for start, end in product(starts, ends))
    return map(tuple, sorted(spans, key=score, reverse=True))


def constrain_phrases(
    selection: Selection,
    sentence: int,
    constraints: Constraints,
    labels: Mapping[str, Sequence[str]],
) -> None:
    """Rule out the augmented arcs, and any spans, that do not fit the given phrases."""
    given = labels_by_words(constraints.phrases)
    logs = selection.arcs("constituents", sentence)
    heads = dict(zip(given, require_phrases(logs, list(given)), strict=True))
    normalize(logs)
    if "spans" in selection.scores:
        _constrain_spans(selection, sentence, constraints, heads, labels)
        return
    categories = np.array([joined_category(label) for label in labels["constituents"]])
    builds_none = np.array([split_label(label)[1] is None for label in labels["constituents"]])
    for word in {word for words in given for word in words if word != heads[words]}:
        selection.bias_arc_labels("constituents", sentence, word, -CERTAIN * builds_none)
    # A word's arc within a given phrase joins that phrase or one inside it. Only where no other
    # can lie inside is its label known.
    for words, own in given.items():
        if len(words) == 2 and own[-1] in categories:
            word = sum(words) - heads[words]
            biases = CERTAIN * (categories == own[-1])
            selection.bias_arc_labels("constituents", sentence, word, biases)


def _constrain_spans(
    selection: Selection,
    sentence: int,
    constraints: Constraints,
    heads: Mapping[tuple[int, ...], int],
    labels: Mapping[str, Sequence[str]],
) -> None:
    """Require the span of each phrase's unbroken part around its head."""
    chart, chains = selection.chart(sentence), dict[tuple[int, int], list[str]]()

    def prefer(start: int, end: int, wanted: Sequence[str], *, sign: int) -> None:
        column = SPAN_COLUMNS[end - start == 1]
        # A phrase that is required gets the label for unknown ones only if that is given.
        unwanted = {"", UNKNOWN} if sign > 0 and UNKNOWN not in wanted else {""}
        fits = [
            unwanted.isdisjoint(links) and holds_in_order(links, wanted)
            for links in map(split_chain, labels[column])
        ]
        selection.bias_span_labels(sentence, start, end, column, sign * CERTAIN * np.array(fits))

    for words, label, _ in constraints.absent_phrases:
        (start, end), *others = stretches(words)
        if not others and (label or end - start == 1):
            prefer(start, end, [label], sign=-1)
        # The span is about as likely to have had this label as to have been a phrase.
        if not others and words not in heads and not label:
            chart[start, end] = -np.inf
    for words, own in sorted(
        labels_by_words(constraints.phrases).items(), key=lambda p: -len(p[0])
    ):
        for start, end in stretches(words):
            chart[:start, start + 1 : end] = chart[start + 1 : end, end + 1 :] = -np.inf
            if not start <= heads[words] < end:
                selection.bias_span_labels(sentence, start, end, "displaced", np.array([0, _APART]))
            elif end - start == len(words):
                # Nothing moves into a given span, so a phrase with a gap around it is imposed.
                chains[start, end] = own
            else:
                chains.setdefault((start, end), []).extend(own)
    for (start, end), wanted in chains.items():
        chart[start, end] = CERTAIN
        prefer(start, end, wanted, sign=1)
