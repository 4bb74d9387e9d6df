"""What the reorderer and the chart parser learn from: the trees' canonical arrangements."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from torch import Tensor

from ..decoding.charts import all_spans
from ..decoding.permutations import to_successors
from ..ml.torch.classifier import label_loss, summed_loss
from ..tokens.records import read_layer
from ..tokens.words import Words
from ..trees.transforms.arrangement import canonical_positions
from ..trees.transforms.spans import find_parents, to_spans
from .gold import Gold, part_trees, stored_trees
from .objectives import Labels, Objective, label_losses
from .targets import Targets


@dataclass
class OrderObjective(Objective):
    successors: bool
    labeller: bool

    def found_labels(self, reference: Words) -> Labels:
        # The labels are fixed. All that matters is whether there are trees to learn from.
        return {"moved": ["MOVED"] if any(read_layer(reference, "constituents")) else []}

    def encode(self, gold: Gold) -> Targets:
        targets, moved = np.full((2, len(gold.words)), -1)
        for start, tree in part_trees(gold):
            part, positions = slice(start, start + tree.n_words), canonical_positions(tree)
            targets[part] = to_successors(positions) if self.successors else positions
            moved[part] = np.arange(tree.n_words) != positions
        return Targets({"targets": targets, "moved": moved})

    def loss(self, words: Words, scores: Any, targets: Targets) -> Tensor:
        """The pointer's mean over the words, plus the labeller's."""
        pointer, places = scores["order"], targets.words["targets"]
        loss = pointer.arc_loss(np.where(places < 0, -1, places + 1))
        if self.labeller:
            loss = loss + label_losses(pointer.labels(words.part_firsts + places), targets.words)
        return loss


class ChartObjective(Objective):
    def found_labels(self, reference: Words) -> Labels:
        spans = [span for tree in stored_trees(reference) if tree for span in to_spans(tree)]
        return {"labels": [s.chain for s in spans], "functions": [s.functions for s in spans]}

    def encode(self, gold: Gold) -> Targets:
        """A word's position counts from 0 in its part. A sentence without spans is unknown."""
        positions, rows = np.arange(len(gold.words)) - gold.words.part_firsts, []
        for first, tree in part_trees(gold):
            positions[first : first + tree.n_words] = canonical_positions(tree)
            rows += [(first + s.start, first + s.end, s.chain, s.functions) for s in to_spans(tree)]
        starts, ends, *names = zip(*rows, strict=True) if rows else [()] * 4
        pairs = zip(names, ("labels", "functions"), strict=True)
        ids = [gold.number(values, self.labels[column], column) for values, column in pairs]
        return Targets({"positions": positions}, np.array([starts, ends, *ids], np.int64).T)

    def loss(self, words: Words, scores: Any, targets: Targets) -> Tensor:
        """The cross-entropy of all spans, for each word, plus the mean of that of the functions."""
        starts, ends, chains, functions = targets.spans.T
        # Each span's label, by start and width.
        labels = np.full((len(words), scores.groups[0].words.shape[1] + 1), -1)
        labels[starts] = 0
        labels[starts, ends - starts] = chains
        firsts, lasts = np.concatenate([all_spans(group)[1:] for group in scores.groups], axis=1)
        total = summed_loss(scores.labels(firsts, lasts), labels[firsts, lasts - firsts])
        # The words of unknown sentences are left out of the count that `find_parents` keeps.
        known_ends = np.searchsorted(ends[ends - starts == 1], ends) + 1
        parents = np.array(find_parents(known_ends.tolist()), np.int64)
        n_known = max(1, int(np.count_nonzero(ends - starts == 1)))
        return total / n_known + label_loss(scores.functions(starts, ends, parents), functions)
