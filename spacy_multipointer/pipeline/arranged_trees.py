"""What continuous parsers share: reading the stored order, and storing their trees."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import TAG

from ..errors import MultipointerError
from ..tokens.records import read_layer, write_layers
from ..tokens.words import Words
from ..trees import Sentence, Tree, Word
from ..trees.transforms.augmented import encode
from ..trees.transforms.head_rules import HeadRule, HeadRules, load_head_rules
from ..trees.transforms.heads import mark_heads

__all__ = ["find_rules", "rules_from_data", "rules_to_data", "stored_sources", "write_trees"]

_LANGUAGES_WITH_RULES = ("de", "en", "nl", "zh")
# Each layer's columns, with the fields of an `AugmentedTree` that they hold.
_LAYERS = {
    "constituents": {
        name: name for name in ("heads", "labels", "functions", "head_functions", "confidences")
    },
    "unaries": {
        "labels": "unaries",
        "functions": "unary_functions",
        "confidences": "unary_confidences",
    },
}


def stored_sources(words: Words) -> NDArray[np.int64]:
    """The word at each place, counted over the batch. A sentence without an order stays."""
    layers = zip(read_layer(words, "order"), np.diff(words.bounds).tolist(), strict=True)
    stored = (range(length) if layer is None else layer["positions"] for layer, length in layers)
    positions = np.fromiter(chain.from_iterable(stored), np.int64)
    if len(positions) != len(words):
        raise MultipointerError("The order stored on a Doc is damaged. Run the reorderer again.")
    return np.lexsort((positions, words.sentence_firsts))


def write_trees(
    words: Words,
    trees: Sequence[Tree],
    rules: HeadRules,
    *,
    confidences: bool,
    spare_tags: Sequence[str | None] | None = None,
) -> None:
    """Store each sentence's tree with its heads. `spare_tags` serve tokens that have no tag."""
    tags: Sequence[str | None] = words.strings(TAG)
    tags = [tag or spare for tag, spare in zip(tags, spare_tags or [None] * len(tags), strict=True)]
    layers: dict[str, dict[str, list[Any]]] = {
        layer: {name: [] for name in columns if confidences or name != "confidences"}
        for layer, columns in _LAYERS.items()
    }
    for tree, (_, start, end) in zip(trees, words.sentences(), strict=True):
        sentence = Sentence(tuple(map(Word, words.texts[start:end], tags[start:end])), tree)
        arcs = encode(mark_heads(sentence, rules).tree or tree)
        for layer, columns in layers.items():
            for name, values in columns.items():
                # A tree without phrases has no confidences.
                values += getattr(arcs, _LAYERS[layer][name]) or [1.0] * tree.n_words
    write_layers(words, layers)


def find_rules(name: str | None, lang: str | None) -> HeadRules:
    """The named head rules, or else the language's, or else none."""
    name = name or (lang if lang in _LANGUAGES_WITH_RULES else None)
    return load_head_rules(name) if name else HeadRules({})


def rules_to_data(rules: HeadRules) -> dict[str, Any]:
    """As plain data, so that a saved component needs no file of rules."""
    by_label = {
        label: [[rule.from_right, rule.by_position, list(rule.symbols)] for rule in searches]
        for label, searches in rules.by_label.items()
    }
    return {"by_label": by_label, "conjunctions": sorted(rules.conjunctions)}


def rules_from_data(data: Mapping[str, Any]) -> HeadRules:
    by_label = {
        label: tuple(HeadRule(one, other, tuple(symbols)) for one, other, symbols in searches)
        for label, searches in data["by_label"].items()
    }
    return HeadRules(by_label, frozenset(data["conjunctions"]))
