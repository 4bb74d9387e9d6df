"""`multipointer_tagger`: `tag_`, `pos_`, and optionally `lemma_` and `morph`, from one layer."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import LEMMA, MORPH, POS, TAG
from spacy.language import Language
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model

from ..tokens.attributes import NO_FEATURES, Column, write_tagging
from ..tokens.words import Words
from ..training.edit_trees import apply_edit, find_edit
from ..training.gold import token_strings
from ..training.gold_features import token_features
from .labelling import Guess, LabellingPipe

__all__ = ["Tagger"]

_ATTRIBUTES = {"tags": TAG, "pos": POS, "lemmas": LEMMA, "morphs": MORPH}
# A rarer edit tree is not learned. Most belong to one word, and they would treble the layer.
_MIN_EDIT_COUNT = 3


class Tagger(LabellingPipe):
    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "multipointer_tagger",
        *,
        lemmas: bool = False,
        morphology: bool = False,
        overwrite: bool = False,
        scorer: Callable[..., Any] | None = None,
    ) -> None:
        super().__init__(vocab, model, name, scorer=scorer)
        self.lemmas = lemmas
        self.morphology = morphology
        self.overwrite = overwrite

    @property
    def labels(self) -> tuple[str, ...]:
        """The fine and coarse tags. Edit trees and bundles of features are in `label_data`."""
        tags = (tag for column in ("tags", "pos") for tag in self.label_data.get(column, ()))
        return tuple(dict.fromkeys(tags))

    @property
    def attributes(self) -> set[int]:
        """The token attributes that it has learned."""
        return {_ATTRIBUTES[column] for column in self.label_data}

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, list[str]] | None = None,
    ) -> None:
        if labels is None and self.lemmas:
            validate_get_examples(get_examples, "Tagger.initialize")
            found = self.reference_labels(Words([eg.reference for eg in get_examples()]))
            counts = Counter(found["lemmas"])
            found["lemmas"] = [edit for edit, count in counts.items() if count >= _MIN_EDIT_COUNT]
            labels = {
                column: sorted({*self.label_data.get(column, ()), *filter(None, values)})
                for column, values in found.items()
            }
        super().initialize(get_examples, nlp=nlp, labels=labels)

    def reference_labels(self, reference: Words) -> dict[str, list[str | None]]:
        labels = {"tags": token_strings(reference, TAG), "pos": token_strings(reference, POS)}
        if self.lemmas or "lemmas" in self.label_data:
            pairs = zip(reference.texts, token_strings(reference, LEMMA), strict=True)
            labels["lemmas"] = [lemma and find_edit(word, lemma) for word, lemma in pairs]
        if self.morphology or "morphs" in self.label_data:
            labels["morphs"] = token_features(reference)
        return labels

    def complete_labels(self, labels: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        has_features = any(bundle != NO_FEATURES for bundle in labels.get("morphs", ()))
        is_wanted = {"lemmas": self.lemmas, "morphs": self.morphology and has_features}
        wanted = {name: values for name, values in labels.items() if is_wanted.get(name, True)}
        return super().complete_labels(wanted)

    def column_of(self, label: str) -> str:
        return "pos" if label in UNIVERSAL_TAGS else "tags"

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        learned = {"lemmas": LEMMA in self.attributes, "morphology": MORPH in self.attributes}
        return super().score(examples, **learned | options)

    def set_annotations(
        self,
        docs: Iterable[Doc],
        scores: tuple[Words, dict[str, Guess] | None],
        *,
        leave: Collection[int] = (),
    ) -> None:
        """`leave` names token attributes that are left to other components."""
        words, guesses = scores
        columns = {}
        for name, labels in self.label_data.items():
            if (attribute := _ATTRIBUTES[name]) in leave:
                continue
            if not guesses:
                columns[attribute] = Column([], np.empty(0, np.int64))
            elif attribute == LEMMA:
                columns[attribute] = _best_lemmas(words, labels, guesses[name])
            else:
                columns[attribute] = Column(labels, guesses[name].indices)
        write_tagging(words, columns, overwrite=self.overwrite)


def _best_lemmas(words: Words, edits: Sequence[str], guess: Guess) -> Column:
    """By each word's best edit tree that applies to it. If none does, the word is its own lemma."""
    types, type_numbers = words.types
    pairs, indices = np.unique(type_numbers * len(edits) + guess.indices, return_inverse=True)
    found = [apply_edit(edits[n % len(edits)], types[n // len(edits)]) for n in pairs.tolist()]
    lemmas = [lemma or "" for lemma in found]
    has_failed = np.array([lemma is None for lemma in found])
    for word in has_failed[indices].nonzero()[0].tolist():
        indices[word] = len(lemmas)
        lemmas.append(_first_lemma(types[type_numbers[word]], edits, guess.logits[word]))
    return Column(lemmas, indices)


def _first_lemma(word: str, edits: Sequence[str], logits: NDArray[np.float32]) -> str:
    lemmas = (apply_edit(edits[index], word) for index in np.argsort(-logits).tolist())
    return next(filter(None, lemmas), word)
