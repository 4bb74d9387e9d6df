"""Changing a sentence's scores, so that the decoders find the best trees under its constraints.

What scores cannot express, such as a label that the model lacks, is imposed on the trees later.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from ..trees import NO_HEAD, stretches
from ..trees.constraints import Constraints
from ..trees.transforms.augmented import joined_category, split_chain
from ..trees.transforms.imposing import holds_in_order, labels_by_words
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
        fits = [
            bool(chain) and holds_in_order(split_chain(chain), wanted) for chain in labels[column]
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
