"""`multipointer_senter`: completes the sentence boundaries of a Doc."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..decoding.arrays import Flags
from ..errors import MultipointerError
from ..tokens.batch import DocBatch
from ..tokens.words import Words
from .labelling import LabellingPipe

if TYPE_CHECKING:
    from ..training.objectives import Objective

# The `ent_iob` of an entity's tokens after the first.
INSIDE_ENTITY = 1
_LABELS = ["I", "S"]
_BLANK_LINE = re.compile(r"\n[^\n]*\n|\u2029")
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
        note_given_boundaries(words)
        if words.token_starts[words.rows].all():
            return None
        best = super().guess(words, batch)["starts"]
        is_start = best.indices == _LABELS.index("S")
        return np.where(is_start, best.probabilities, 1 - best.probabilities) > self.threshold

    def store(self, batch: DocBatch, guesses: Flags | None) -> None:
        """Set the boundaries that are still open."""
        words = batch.words
        starts = np.where(words.token_starts == 1, 1, -1)
        if guesses is not None:
            is_open = words.token_starts[words.rows] == 0
            # White space before such a word has already started its sentence.
            is_open[words.bounds[:-1]] = False
            is_start = is_open & (guesses | _after_blank_line(words))
            for word in is_start.nonzero()[0].tolist():
                is_start[word] = words.token(word).ent_iob != INSIDE_ENTITY
            starts[words.rows[is_start]] = 1
        batch.set_starts(starts)


def note_given_boundaries(words: Words) -> None:
    """Remember which Docs came with all their boundaries, so that `score` leaves them out."""
    open_docs = set(words.doc_numbers[words.token_starts[words.rows] == 0].tolist())
    _GIVEN.update(doc for number, doc in enumerate(words.docs) if number not in open_docs)


def _after_blank_line(words: Words) -> Flags:
    found = np.zeros(len(words), bool)
    for word in ((words.rows[1:] > words.rows[:-1] + 1).nonzero()[0] + 1).tolist():
        number = words.doc_numbers[word]
        previous, own = (words.rows[word - 1 : word + 1] - words.doc_rows[number]).tolist()
        space = words.docs[number][max(0, previous + 1) : own].text
        found[word] = _BLANK_LINE.search(space) is not None
    return found
