"""`multipointer_tagger`: `tag_`, `pos_`, and optionally `lemma_` and `morph`, from one layer."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from spacy.attrs import LEMMA, MORPH, POS, TAG
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..decoding.arrays import Ints
from ..decoding.lemmas.decoder import Lemmatizer
from ..decoding.lemmas.dictionary import load_dictionary
from ..decoding.lemmas.entries import Entries, merge_entries
from ..decoding.numbering import number_strings
from ..decoding.scores import WordScores, best_labels
from ..settings import TaggerSettings
from ..tokens.attributes import NO_FEATURES, LabelColumn
from ..tokens.batch import DocBatch
from ..tokens.words import Words
from .labelling import LabellingPipe

if TYPE_CHECKING:
    from ..training.objectives import Objective

_ATTRIBUTES = {"tags": TAG, "pos": POS, "lemmas": LEMMA, "morphs": MORPH}


class _Guesses(NamedTuple):
    indices: Mapping[str, Ints]
    """The best labels of each column except the lemmas."""
    scores: WordScores


class Tagger(LabellingPipe):
    """Sets tags and parts of speech, and optionally lemmas and features, from one network.

    Values that are set stay, unless `overwrite` is on.
    """

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        settings: TaggerSettings,
        *,
        lang: str,
        scorer: Any,
    ) -> None:
        super().__init__(vocab, model, name, scorer=scorer)
        self.lang = lang
        self.lemmas = settings.lemmas
        self.morphology = settings.morphology
        self.overwrite = settings.overwrite
        self._lexicon: tuple[Entries, Lemmatizer] | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        """The fine and coarse tags. Edit trees and bundles of features are in `label_data`."""
        tags = (tag for column in ("tags", "pos") for tag in self.label_data.get(column, ()))
        return tuple(dict.fromkeys(tags))

    @property
    def attributes(self) -> set[int]:
        """The token attributes that it has learned."""
        return {_ATTRIBUTES[column] for column in self.label_data}

    def objective(self) -> "Objective":
        from ..training.objectives import TaggerObjective

        return TaggerObjective(self.label_data, self.lemmas, self.morphology)

    def wanted_columns(self) -> list[str]:
        return ["tags", "pos", *["lemmas"] * self.lemmas]

    def adapt(self, examples: Sequence[Example]) -> None:
        """Take on the labels of new data, whose lemmas replace the old ones for its words."""
        from ..training.references import reference_words

        super().adapt(examples)
        if entries := self.objective().counts(reference_words(examples)).get("lexicon"):
            self.cfg["lexicon"] = merge_entries(self.cfg["lexicon"], entries)

    def complete_labels(self, labels: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        has_features = any(bundle != NO_FEATURES for bundle in labels.get("morphs", ()))
        is_wanted = {"lemmas": self.lemmas, "morphs": self.morphology and has_features}
        wanted = {name: values for name, values in labels.items() if is_wanted.get(name, True)}
        return super().complete_labels(wanted)

    def column_of(self, label: str) -> str:
        return "pos" if label in UNIVERSAL_TAGS else "tags"

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        """Return the accuracy of each attribute that it has learned."""
        learned = {"lemmas": LEMMA in self.attributes, "morphology": MORPH in self.attributes}
        return super().score(examples, **learned | options)

    def guess(self, words: Words, batch: DocBatch) -> _Guesses:
        """Return the best labels, and the scores from which lemmas are chosen later."""
        scores = self.model.predict(words)
        columns = tuple(column for column in self.label_data if column != "lemmas")
        logits = partial(scores.label_logits, columns=columns)
        return _Guesses(best_labels(logits, len(words)) if columns else {}, scores)

    def store(self, batch: DocBatch, guesses: _Guesses | None) -> None:
        """Set the tokens' attributes."""
        columns = {}
        for name, labels in self.label_data.items():
            if guesses is None:
                # White space gets its tags even in a batch without words.
                columns[_ATTRIBUTES[name]] = LabelColumn([], np.empty(0, np.int64))
            elif name != "lemmas":
                columns[_ATTRIBUTES[name]] = LabelColumn(labels, guesses.indices[name])
            elif LEMMA not in batch.leave:
                columns[LEMMA] = self._best_lemmas(batch.words, guesses)
        batch.set_tagging(columns, overwrite=self.overwrite)

    def _best_lemmas(self, words: Words, guesses: _Guesses) -> LabelColumn:
        # Initializing and loading replace the entries.
        entries, (indices, scores) = self.cfg["lexicon"], guesses
        if self._lexicon is None or self._lexicon[0] is not entries:
            dictionary = load_dictionary(self.lang)
            self._lexicon = entries, Lemmatizer(entries, self.label_data["lemmas"], dictionary)
        lemmas = self._lexicon[1].best_lemmas(
            words.texts,
            self._tags(words, indices, "pos"),
            self._tags(words, indices, "tags"),
            words.sentence_firsts,
            lambda rows: scores.label_logits(rows, ("lemmas",))["lemmas"],
        )
        return LabelColumn(*number_strings(lemmas))

    def _tags(self, words: Words, indices: Mapping[str, Ints], column: str) -> list[str]:
        """Return each word's given tag of this column, or else its best one."""
        if column not in indices:
            return [""] * len(words)
        best = self.names(column, indices[column])
        if not words.tags_are_given:
            return best
        given = words.strings(_ATTRIBUTES[column])
        return [own or guess for own, guess in zip(given, best, strict=True)]
