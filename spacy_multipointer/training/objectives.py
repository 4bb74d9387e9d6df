"""What a component learns from: its labels in the references, their encoding, and its loss."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from spacy.attrs import LEMMA, POS, TAG
from spacy.training import Example
from torch import Tensor

from ..decoding.arrays import Ints
from ..decoding.lemmas.edit_trees import find_edit
from ..decoding.lemmas.entries import collect_entries
from ..decoding.pointer.doubling import find_undoubled
from ..ml.torch.classifier import label_loss
from ..tokens.storage.records import read_arcs, read_columns
from ..tokens.words import Words
from .gold import Gold, token_features, token_strings
from .targets import Targets, encode_once

Labels = dict[str, list[Any]]

# A rarer edit tree is not learned. Most belong to one word, and they would treble the layer.
_MIN_EDIT_COUNT = 3
_MIN_EDIT_SHARE = 5e-6


@dataclass
class Objective:
    """The gold labels and the loss of a component. This base class classifies single words.

    Targets are cached by the fields' values, so they must depend on no other state.
    """

    labels: Mapping[str, Sequence[str]]

    def reference_labels(self, reference: Words) -> Labels:
        """Return each column's gold label for each word, or `None` where it is unknown."""
        raise NotImplementedError

    def found_labels(self, reference: Words) -> Labels:
        """Return the labels that each column should have, in any order and with repeats."""
        return self.reference_labels(reference)

    def counts(self, reference: Words) -> dict[str, Any]:
        """Return the statistics of the training data that the component stores for prediction."""
        return {}

    def targets(
        self,
        words: Words,
        examples: Sequence[Example],
        on_unknown: Callable[[Labels], None] = lambda _: None,
    ) -> Targets:
        """Return the examples' gold annotation as numbers, from the cache where possible.

        `on_unknown` is called with the labels that were left out because `labels` lacks them.
        """

        def encode(gold: Gold) -> Targets:
            targets = self.encode(gold)
            # Rare edit trees are left to the lexicon.
            unknown = {column: new for column, new in gold.unknown.items() if column != "lemmas"}
            gold.lacks_labels = any(map(unknown.get, self.labels))
            on_unknown(unknown)
            return targets

        return encode_once(words, examples, encode, hash(repr(self)))

    def encode(self, gold: Gold) -> Targets:
        found = self.reference_labels(gold.reference)
        ids = {c: gold.label_ids(values, self.labels.get(c, ()), c) for c, values in found.items()}
        return Targets({column: ids[column] for column in self.labels})

    def loss(self, words: Words, scores: Any, targets: Targets) -> Tensor:
        return label_losses(scores, targets.words)


class SenterObjective(Objective):
    def reference_labels(self, reference: Words) -> Labels:
        values = reference.token_starts[reference.rows]
        values[reference.bounds[:-1]] = 1
        # A Doc's first word starts a sentence whatever it is, and so teaches nothing.
        values[np.diff(reference.doc_numbers, prepend=-1) > 0] = 0
        return {"starts": [{1: "S", -1: "I"}.get(value) for value in values.tolist()]}


@dataclass
class TaggerObjective(Objective):
    lemmas: bool
    morphology: bool

    def reference_labels(self, reference: Words) -> Labels:
        labels = {"tags": token_strings(reference, TAG), "pos": token_strings(reference, POS)}
        if self.lemmas or "lemmas" in self.labels:
            labels["lemmas"] = _edits(reference)
        if self.morphology or "morphs" in self.labels:
            labels["morphs"] = token_features(reference)
        return labels

    def found_labels(self, reference: Words) -> Labels:
        found = self.reference_labels(reference)
        if self.lemmas:
            counts = Counter(filter(None, found["lemmas"]))
            least = max(_MIN_EDIT_COUNT, _MIN_EDIT_SHARE * counts.total())
            found["lemmas"] = [edit for edit, count in counts.items() if count >= least]
        return found

    def counts(self, reference: Words) -> dict[str, Any]:
        if "lemmas" not in self.labels:
            return {}
        tags = reference.strings(POS), reference.strings(TAG)
        words = zip(reference.texts, *tags, _edits(reference), strict=True)
        lemmatized = ((text, pos, tag, edit) for text, pos, tag, edit in words if edit)
        return {"lexicon": collect_entries(lemmatized, set(self.labels["lemmas"]))}


def _edits(reference: Words) -> list[str | None]:
    pairs = zip(reference.texts, token_strings(reference, LEMMA), strict=True)
    return [lemma and find_edit(word, lemma) for word, lemma in pairs]


class UnaryObjective(Objective):
    def reference_labels(self, reference: Words) -> Labels:
        return read_columns(reference, "unaries", {"labels": "", "functions": ""})

    def counts(self, reference: Words) -> dict[str, Any]:
        if len(self.labels["labels"]) < 2:
            return {}
        chains = self.reference_labels(reference)["labels"]
        return {"undoubled": find_undoubled(*read_arcs(reference), chains)}


def label_losses(logits: Mapping[str, Tensor], targets: Mapping[str, Ints]) -> Tensor:
    """Return the sum of the columns' mean losses."""
    return torch.stack([label_loss(x, targets[column]) for column, x in logits.items()]).sum()
