"""What the multitask parser learns from: each task's arcs and labels, and the raised spans."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..decoding.pointer.gap_costs import count_gap_cues
from ..decoding.spans.choice import SPAN_COLUMNS
from ..ml.torch.classifier import label_loss
from ..tokens.storage.records import UNKNOWN, read_arcs, read_columns
from ..tokens.words import Words
from ..trees import NO_HEAD, ROOT_LABEL
from ..trees.transforms.spans import to_raised_spans
from .gold import Gold, dependency_labels, part_trees, stored_trees, token_heads
from .objectives import Labels, Objective, label_losses
from .targets import Targets


@dataclass
class ParserObjective(Objective):
    """The objective of a parser whose pointers give both kinds of tree."""

    tasks: Mapping[str, Sequence[str]]
    """Each task's name, and the columns of labels that its pointer predicts."""
    counts_gaps: bool

    def reference_labels(self, reference: Words) -> Labels:
        defaults = {"labels": ROOT_LABEL, "functions": "", "head_functions": ""}
        columns = read_columns(reference, "constituents", defaults)
        columns["constituents"] = columns.pop("labels")
        return columns | {"dependencies": dependency_labels(reference)}

    def counts(self, reference: Words) -> dict[str, Any]:
        if "constituents" not in self.tasks or not self.counts_gaps:
            return {}
        defaults = {"heads": NO_HEAD, "labels": ROOT_LABEL}
        heads, labels = read_columns(reference, "constituents", defaults).values()
        return {"gaps": count_gap_cues(reference.texts, reference.bounds, heads, labels)}

    def encode(self, gold: Gold) -> Targets:
        """Return the gold heads and labels. A head is 0 for the root, or else counts from 1."""
        reference, targets = gold.reference, {}
        found = self.reference_labels(reference)
        for task, columns in self.tasks.items():
            own = token_heads(reference) if task == "dependencies" else read_arcs(reference)[0]
            known = (heads := gold.heads(own)) != UNKNOWN
            places = np.where(heads == NO_HEAD, 0, heads - gold.words.part_firsts + 1)
            targets[f"{task}_heads"] = np.where(known, places, -1)
            for column in columns:
                ids = gold.label_ids(found[column], self.labels[column], column)
                targets[column] = np.where(known, ids, -1)
        for task in {"dependencies", "constituents"}.difference(self.labels):
            gold.number(found[task], (), task)
        return Targets(targets)

    def loss(self, words: Words, scores: Any, targets: Targets) -> Tensor:
        """Return the sum of each pointer's and each labeller's mean loss over the words."""
        losses = []
        for task in self.tasks:
            places = targets.words[f"{task}_heads"]
            losses.append(scores[task].arc_loss(places))
            heads = np.where(places > 0, words.part_firsts + places - 1, NO_HEAD)
            losses.append(label_losses(scores[task].labels(heads), targets.words))
        return torch.stack(losses).sum()


class SpanParserObjective(ParserObjective):
    """The objective of a parser with span scores, which also give the chains above words."""

    def reference_labels(self, reference: Words) -> Labels:
        unaries = read_columns(reference, "unaries", {"functions": ""})
        return super().reference_labels(reference) | {"unary_functions": unaries["functions"]}

    def found_labels(self, reference: Words) -> Labels:
        spans = [span for tree in stored_trees(reference) if tree for span in to_raised_spans(tree)]
        return self.reference_labels(reference) | {
            "phrases": [span.chain for span in spans if span.end - span.start > 1],
            "word_phrases": [span.chain for span in spans if span.end - span.start == 1],
        }

    def encode(self, gold: Gold) -> Targets:
        if "constituents" not in self.tasks:
            return super().encode(gold)
        spans = [(first, s) for first, tree in part_trees(gold) for s in to_raised_spans(tree)]
        columns = [[first + s.start for first, s in spans], [first + s.end for first, s in spans]]
        for column, is_wide in zip(SPAN_COLUMNS, (True, False), strict=True):
            chains = [s.chain if (s.end - s.start > 1) == is_wide else None for _, s in spans]
            columns.append(gold.number(chains, self.labels[column], column))
        columns.append([span.is_displaced for _, span in spans])
        return Targets(super().encode(gold).words, np.array(columns, np.int64).T)

    def loss(self, words: Words, scores: Any, targets: Targets) -> Tensor:
        total = super().loss(words, scores, targets)
        if "constituents" not in self.tasks:
            return total
        starts, ends, *labels = targets.spans.T
        own = scores["spans"].span_loss(starts, ends)
        for logits, ids in zip(scores["spans"].labels(starts, ends).values(), labels, strict=True):
            own = own + label_loss(logits, ids)
        return total + own
