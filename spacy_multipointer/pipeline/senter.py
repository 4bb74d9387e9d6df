"""`multipointer_senter`: completes the sentence boundaries of a Doc."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..decoding.arrays import Flags
from ..errors import MultipointerError
from ..tokens.batch import DocBatch
from ..tokens.boundaries import complete_docs, completed_starts
from ..tokens.words import Words
from .labelling import LabellingPipe

if TYPE_CHECKING:
    from ..training.objectives import Objective

_LABELS = ["I", "S"]
# The Docs that came with all their boundaries.
_GIVEN: WeakSet[Doc] = WeakSet()


class SentenceFinder(LabellingPipe):
    """Starts a sentence where its probability exceeds `threshold`, and keeps the given boundaries.

    A blank line ends a sentence, and white space belongs to the sentence before it. No sentence
    ends inside an entity. Unlike spaCy's `senter`, the network does not see white space, which
    treebanks never show it.
    """

    def __init__(
        self, vocab: Vocab, model: Model, name: str, *, threshold: float, scorer: Any
    ) -> None:
        if not 0 <= threshold <= 1:
            raise MultipointerError(f"The threshold of '{name}' must be from 0 to 1: {threshold}.")
        super().__init__(vocab, model, name, scorer=scorer)
        self.threshold = threshold

    def objective(self) -> "Objective":
        from ..training.objectives import SenterObjective

        return SenterObjective(self.label_data)

    def column_of(self, label: str) -> str:
        return "starts"

    def complete_labels(self, labels: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        return {"starts": list(_LABELS)}

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        """Return the scores of the boundaries, leaving out Docs that came with all of theirs."""
        if found := [example for example in examples if example.predicted not in _GIVEN]:
            return super().score(found, **options)
        return dict.fromkeys(["sents_p", "sents_r", "sents_f"])

    def guess(self, words: Words, batch: DocBatch) -> Flags | None:
        """Return whether each word starts a sentence, or `None` if all boundaries are given."""
        note_given_boundaries(complete := complete_docs(words))
        if len(complete) == len(words.docs):
            return None
        inside, start = self.model.predict(words).label_logits()["starts"].T
        return start - inside > _least_odds(self.threshold)

    def store(self, batch: DocBatch, guesses: Flags | None) -> None:
        """Set the boundaries that are still open."""
        batch.set_starts(completed_starts(batch.words, guesses))


def note_given_boundaries(docs: Iterable[Doc]) -> None:
    """Remember that the Docs came with all their boundaries, so that `score` leaves them out."""
    _GIVEN.update(docs)


def _least_odds(threshold: float) -> float:
    if threshold in (0, 1):
        return math.inf if threshold else -math.inf
    return math.log(threshold / (1 - threshold))
