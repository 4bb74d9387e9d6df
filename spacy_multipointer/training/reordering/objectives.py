"""What the reorderer and the continuous parsers learn from: the trees' canonical arrangements."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...decoding.arrays import Floats, Ints
from ...decoding.reordering.charts import all_spans, find_spans
from ...decoding.reordering.permutations import to_successors
from ...decoding.reordering.transitions import PartialTree, to_actions
from ...ml.torch.classifier import label_loss, summed_loss
from ...tokens.storage.records import read_layer
from ...tokens.words import Words
from ...trees.transforms.arrangement import canonical_positions
from ...trees.transforms.spans import find_parents, to_spans
from ..gold import Gold, part_trees, stored_trees
from ..objectives import Labels, Objective, label_losses
from ..targets import Targets


@dataclass
class OrderObjective(Objective):
    """The reorderer's objective: each word's canonical position, or its successor there."""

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
        """Return the pointer's mean loss over the words, plus that of the labeller."""
        pointer, places = scores["order"], targets.words["targets"]
        loss = pointer.arc_loss(np.where(places < 0, -1, places + 1))
        if self.labeller:
            loss = loss + label_losses(pointer.labels(words.part_firsts + places), targets.words)
        return loss


class ChartObjective(Objective):
    """The chart parser's objective: the labels of all spans of the reordered words."""

    def found_labels(self, reference: Words) -> Labels:
        spans = [span for tree in stored_trees(reference) if tree for span in to_spans(tree)]
        return {"labels": [s.chain for s in spans], "functions": [s.functions for s in spans]}

    def encode(self, gold: Gold) -> Targets:
        """Return the gold spans, and each word's canonical position within its part.

        A sentence whose tree is unknown has no spans.
        """
        positions, rows = np.arange(len(gold.words)) - gold.words.part_firsts, []
        for first, tree in part_trees(gold):
            positions[first : first + tree.n_words] = canonical_positions(tree)
            rows += [(first + s.start, first + s.end, s.chain, s.functions) for s in to_spans(tree)]
        starts, ends, *names = zip(*rows, strict=True) if rows else [()] * 4
        pairs = zip(names, ("labels", "functions"), strict=True)
        ids = [gold.number(values, self.labels[column], column) for values, column in pairs]
        return Targets({"positions": positions}, np.array([starts, ends, *ids], np.int64).T)

    def loss(self, words: Words, scores: Any, targets: Targets) -> Tensor:
        """Return the phrases' loss for each word, plus the functions' mean loss."""
        starts, ends, _, functions = targets.spans.T
        # The words of unknown sentences are left out of the count that `find_parents` keeps.
        known_ends = np.searchsorted(ends[ends - starts == 1], ends) + 1
        parents = np.array(find_parents(known_ends.tolist()), np.int64)
        n_known = max(1, int(np.count_nonzero(ends - starts == 1)))
        own = self.phrase_loss(words, scores, targets) / n_known
        return own + label_loss(scores.functions(starts, ends, parents), functions)

    def phrase_loss(self, words: Words, scores: Any, targets: Targets) -> Tensor:
        """Return the cross-entropy of the labels, summed over all spans."""
        labels = _span_labels(words, targets)
        starts, ends = np.concatenate([all_spans(group)[1:] for group in scores.groups], axis=1)
        return summed_loss(scores.labels(starts, ends), labels[starts, ends - starts])


class MarginObjective(ChartObjective):
    """The chart parser's objective with a structured hinge loss."""

    def phrase_loss(self, words: Words, scores: Any, targets: Targets) -> Tensor:
        """Return the hinge loss, with a margin of 1 for each span that a rival tree has wrong."""
        labels = _span_labels(words, targets)

        @torch.no_grad()
        def with_costs(starts: Ints, ends: Ints) -> Floats:
            logits = scores.label_logits(starts, ends)
            return logits + (np.arange(logits.shape[1]) != labels[starts, ends - starts, None])

        def total(starts: Ints, ends: Ints, chains: Ints) -> Tensor:
            is_known = labels[starts, ends - starts] >= 0
            logits = scores.labels(starts[is_known], ends[is_known])
            own = torch.as_tensor(chains[is_known, None], device=logits.device)
            return (logits.gather(1, own) - logits[:, :1]).sum()

        starts, ends, logits = find_spans(scores.groups, with_costs)
        chains, gold = logits.argmax(-1), labels[starts, ends - starts]
        # Each gold phrase counts as missed, unless its span was found.
        n_wrong = np.count_nonzero(targets.spans[:, 2] > 0) - np.count_nonzero(gold > 0)
        n_wrong += np.count_nonzero((gold >= 0) & (chains != gold))
        return total(starts, ends, chains) + int(n_wrong) - total(*targets.spans.T[:3])


class TransitionObjective(ChartObjective):
    """The attach-juxtapose parser's objective: the actions that build the gold tree."""

    def phrase_loss(self, words: Words, scores: Any, targets: Targets) -> Tensor:
        """Return the summed cross-entropy of the gold actions, all of which are scored at once."""
        spans, trees, firsts, actions = targets.spans[:, :3], [], [], []
        for first, end in pairwise(words.part_bounds.tolist()):
            own = spans[slice(*spans[:, 0].searchsorted([first, end]))] - [first, first, 0]
            tree = PartialTree()
            for action in to_actions(own.tolist()) if (own >= 0).all() else ():
                trees.append(tree)
                firsts.append(first)
                actions.append(action)
                tree = tree.after(action)
        if not trees:
            return 0 * scores.words.sum()
        logits = scores.actions(trees, np.array(firsts))
        return torch.stack(list(map(summed_loss, logits, np.array(actions).T))).sum()


def _span_labels(words: Words, targets: Targets) -> Ints:
    """Return each span's gold label, by start and width. It is -1 in a sentence without a tree."""
    starts, ends, chains, _ = targets.spans.T
    labels = np.full((len(words), np.diff(words.part_bounds).max() + 1), -1)
    labels[starts] = 0
    labels[starts, ends - starts] = chains
    return labels
