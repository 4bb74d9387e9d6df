"""What continuous parsers share: reading the stored order, and storing their trees."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from spacy.attrs import TAG

from ...decoding.arrays import Ints
from ...tokens.batch import DocBatch
from ...tokens.storage.layers import tree_layers
from ...tokens.storage.records import read_columns
from ...trees import Sentence, Tree, Word
from ...trees.transforms.augmented import AugmentedTree, encode
from ...trees.transforms.head_rules import HeadRule, HeadRules
from ...trees.transforms.heads import mark_heads


def stored_sources(batch: DocBatch) -> Ints:
    """Return the word at each place, counted over the batch. A sentence without an order stays."""
    words = batch.words
    stored = read_columns(words, "order", {"positions": 0}, batch.layers)["positions"]
    positions = np.array([position or 0 for position in stored], np.int64)
    return np.lexsort((positions, words.sentence_firsts))


def store_trees(
    batch: DocBatch,
    trees: Sequence[Tree],
    rules: HeadRules,
    *,
    confidences: bool,
    spare_tags: Sequence[str | None] | None = None,
) -> None:
    """Store each sentence's tree with its heads. `spare_tags` serve tokens that have no tag."""
    words = batch.words
    tags: Sequence[str | None] = words.strings(TAG)
    tags = [tag or spare for tag, spare in zip(tags, spare_tags or [None] * len(tags), strict=True)]
    fields = [name for name in AugmentedTree._fields if confidences or "confidences" not in name]
    columns: dict[str, Any] = {name: [] for name in fields}
    for tree, (_, start, end) in zip(trees, words.sentences(), strict=True):
        sentence = Sentence(tuple(map(Word, words.texts[start:end], tags[start:end])), tree)
        arcs = encode(mark_heads(sentence, rules).tree or tree)
        for name, values in columns.items():
            # A tree without phrases has no confidences.
            values += getattr(arcs, name) or [1.0] * tree.n_words
    batch.layers |= tree_layers(AugmentedTree(**columns))


def rules_to_data(rules: HeadRules) -> dict[str, Any]:
    """Return the rules as plain data, so that a saved component needs no file of rules."""
    by_label = {
        label: [[rule.from_right, rule.by_position, list(rule.symbols)] for rule in searches]
        for label, searches in rules.by_label.items()
    }
    return {"by_label": by_label, "conjunctions": sorted(rules.conjunctions)}


def rules_from_data(data: Mapping[str, Any]) -> HeadRules:
    """Undo `rules_to_data`."""
    by_label = {
        label: tuple(HeadRule(one, other, tuple(symbols)) for one, other, symbols in searches)
        for label, searches in data["by_label"].items()
    }
    return HeadRules(by_label, frozenset(data["conjunctions"]))
