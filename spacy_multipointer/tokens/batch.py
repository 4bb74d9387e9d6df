"""A batch of Docs on its way through the components, with what they pass on to each other."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from spacy.attrs import HEAD, POS, SENT_START, TAG
from spacy.tokens import Doc

from ..decoding.arrays import Ints
from ..decoding.dependencies.universal import TAGS
from ..decoding.numbering import look_up, renumber
from ..trees.constraints import Constraints
from ..trees.transforms.augmented import AugmentedTree
from .attributes import LabelColumn, set_columns, write_heads, write_tagging
from .corrections import find_marked, renew_marks
from .storage.layers import NEXT_BEST, TREE_CONFIDENCE, tree_layers
from .storage.records import OWN_HEADS, Columns, write_layers
from .words import Words

_TAG_NUMBERS = {tag: number for number, tag in enumerate(TAGS)}


class DocBatch:
    """Components read the `words`, and put their results here. `write` ends the batch.

    `leave` names token attributes that must stay as they are. `is_guest` says that the Docs belong
    to another pipeline, whose parts of speech are not to be read, nor its tensors replaced.
    """

    def __init__(self, words: Words, *, leave: Collection[int] = (), is_guest: bool = False):
        self.words = words
        self.leave = leave
        self.is_guest = is_guest
        self.layers: dict[str, Columns] = {}
        """The layers that are not written yet, with columns over all the words."""
        self.pos: LabelColumn | None = None
        """The parts of speech that the tagger predicted, whether or not the tokens got them."""
        self.tags: LabelColumn | None = None
        """The same for the tags."""
        self.constraints: dict[int, Constraints] = {}
        """What the parser must keep, for each sentence's number in the batch that has any."""
        self.head_choices: Mapping[Doc, bool] = {}
        """The Docs that get the parse's heads, or keep their own, whatever `overwrite` is."""
        self.n_best = 1
        """How many trees the parser is to find for each sentence, the parse included."""
        self.tree_confidences: list[float] | None = None
        """For each sentence, the probability that its whole constituent tree is right."""
        self.alternatives: list[list[tuple[AugmentedTree, float]]] | None = None
        """For each sentence, the trees after the parse with their probabilities, best first.

        Their columns are lists, with heads counted in the sentence. A tree whose `unaries` are
        `None` has those of the parse.
        """

    def universal_tags(self) -> Ints:
        """Return each word's part of speech as an index of `TAGS`, or 0 if it is unknown."""
        if not self.is_guest or self.words.tags_are_given:
            return np.array([_TAG_NUMBERS.get(tag, 0) for tag in self.words.strings(POS)], np.int64)
        if self.pos is None:
            return np.zeros(len(self.words), np.int64)
        return renumber(*self.pos, _TAG_NUMBERS)

    def predicted_tags(self) -> LabelColumn:
        """Return each word's tag, or its part of speech if it has none. Given tags count."""
        tags = self.tags or LabelColumn([""], np.zeros(len(self.words), np.int64))
        if self.is_guest and not self.words.tags_are_given:
            return tags
        found = zip(self.words.strings(TAG), look_up(*tags), self.words.strings(POS), strict=True)
        return LabelColumn(
            [tag or own or pos for tag, own, pos in found], np.arange(len(self.words))
        )

    def set_starts(self, token_starts: Ints) -> None:
        """Set the sentence boundaries, from a 1 or a -1 for each token."""
        for doc, rows in self.words.doc_slices():
            set_columns(doc, [SENT_START], token_starts[rows].view(np.uint64))
        # An earlier component's layers are about the old sentences.
        self.write()
        self.words = self.words.with_starts(token_starts)

    def set_tagging(self, columns: Mapping[int, LabelColumn], *, overwrite: bool) -> None:
        """Set any of `TAG`, `POS`, `LEMMA` and `MORPH`, by the rules of `write_tagging`."""
        self.pos = columns.get(POS, self.pos)
        self.tags = columns.get(TAG, self.tags or self.pos)
        wanted = {key: column for key, column in columns.items() if key not in self.leave}
        write_tagging(self.words, wanted, overwrite=overwrite)

    def set_heads(self, heads: Ints, labels: LabelColumn, *, overwrite: bool) -> None:
        """Set the tokens' heads by the rules of `write_heads`, and mark them as this package's."""
        if HEAD in self.leave:
            return
        written = write_heads(
            self.words, heads, labels, overwrite=overwrite, choices=self.head_choices
        )
        if len(written) == len(self.words.docs):
            self.layers[OWN_HEADS] = {}
        elif written:
            write_layers(Words(written), {OWN_HEADS: {}})

    @contextmanager
    def parsing_again(self) -> Iterator[None]:
        """Around a new parse, decide whether the heads that this package had set still count."""
        marked = find_marked(self.words.docs)
        yield
        if marked:
            self.write()
            renew_marks(marked)

    def write(self) -> None:
        """Store the layers, in one record for each sentence."""
        by_sentence: dict[str, list[Any]] = {}
        if self.tree_confidences is not None:
            by_sentence[TREE_CONFIDENCE] = self.tree_confidences
        if self.alternatives is not None:
            by_sentence[NEXT_BEST] = [
                [tree_layers(tree) | {TREE_CONFIDENCE: float(p)} for tree, p in trees] or None
                for trees in self.alternatives
            ]
        if self.layers or by_sentence:
            write_layers(self.words, self.layers, by_sentence)
            self.layers, self.tree_confidences, self.alternatives = {}, None, None
