"""`multipointer_tagger`: `tag_` and `pos_` from one layer."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from spacy.attrs import POS, TAG
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from ..tokens.attributes import write_attribute
from ..tokens.words import Words
from ..training.gold import token_strings
from .labelling import Guess, LabellingPipe

__all__ = ["Tagger"]

# Each column's attribute, and what spaCy's own pipelines give white space.
_COLUMNS = {"tags": (TAG, "_SP"), "pos": (POS, "SPACE")}


class Tagger(LabellingPipe):
    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "multipointer_tagger",
        *,
        overwrite: bool = False,
        scorer: Callable[..., Any] | None = None,
    ) -> None:
        super().__init__(vocab, model, name, scorer=scorer)
        self.overwrite = overwrite

    def reference_labels(self, reference: Words) -> dict[str, list[str | None]]:
        return {name: token_strings(reference, column[0]) for name, column in _COLUMNS.items()}

    def column_of(self, label: str) -> str:
        return "pos" if label in UNIVERSAL_TAGS else "tags"

    def set_annotations(
        self, docs: Iterable[Doc], scores: tuple[Words, dict[str, Guess] | None]
    ) -> None:
        words, guesses = scores
        for column, labels in self.label_data.items():
            attribute, space_label = _COLUMNS[column]
            write_attribute(
                words,
                attribute,
                labels,
                guesses[column].indices if guesses else np.empty(0, np.int64),
                space_label=space_label,
                overwrite=self.overwrite,
            )
