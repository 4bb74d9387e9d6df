"""The corpus reader: gold tokens and sentence starts, in Docs of several sentences."""

import random
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
import spacy
from spacy.attrs import ORTH, POS, SENT_START, SPACY, TAG
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import MultipointerError
from ..settings import CorpusSettings
from ..tokens.attributes import set_columns
from ..tokens.conversion import sentences_to_doc
from ..treebanks import read_treebank
from ..trees import Sentence
from ..trees.transforms.empties import drop_empty
from ..trees.transforms.functions import drop_functions
from ..trees.transforms.head_rules import find_head_rules
from ..trees.transforms.heads import mark_heads
from ..trees.transforms.punctuation import attach_punctuation, is_punctuation
from ..trees.transforms.traces import resolve_traces
from .join import join_layers
from .noise import as_tokenized, as_typed, as_typeset
from .references import PREPARED
from .rehearsal import complete

# spaCy asks for the examples once for each component and each evaluation, and makes one reader to
# initialize with and another to train with. Reading a large corpus takes minutes.
_READ: "WeakKeyDictionary[Language, dict[Corpus, tuple[int, list[Doc]]]]" = WeakKeyDictionary()


_DEV_INTERVAL = 10
# Users give a few tags or all of them.
_SHARES_OF_TAGS = (0.15, 0.15, 1.0)


class Corpus(CorpusSettings):
    """The reader `multipointer.Corpus.v1`. Readers with equal settings share their cache."""

    def __call__(self, nlp: Language) -> Iterator[Example]:
        given = [SENT_START] * self.sentence_starts + [TAG] * self.gold_tags
        for reference in self._references(nlp):
            orths, spaces = reference.to_array([ORTH, SPACY]).T.tolist()
            doc = Doc(nlp.vocab, words=orths, spaces=list(map(bool, spaces)))
            if given:
                set_columns(doc, given, reference.to_array(given).view(np.uint64))
            if self.given_tags and random.random() < self.given_tags:
                _give_some_tags(doc, reference)
            yield Example(doc, reference)

    def _references(self, nlp: Language) -> list[Doc]:
        kept, versions = _READ.setdefault(nlp, {}), _versions(self.path, self.dependencies)
        if self not in kept or kept[self][0] != versions:
            kept[self] = versions, list(self._read(nlp))
            PREPARED.update(kept[self][1])
        return kept[self][1]

    def _read(self, nlp: Language) -> Iterator[Doc]:
        if self.path is None:
            raise MultipointerError("No corpus is named. Set --paths.train and --paths.dev.")
        rng = random.Random(0)
        rules = find_head_rules(self.head_rules, nlp.lang)
        sentences = []
        found = _read_sentences(self, self.path)
        for sentence in islice(_take_part(found, self.part), self.limit or None):
            if 0 < self.max_length < len(sentence.words):
                continue
            if self.attach_punctuation:
                sentence = attach_punctuation(sentence, paired_marks=self.paired_marks)
            sentence = mark_heads(sentence, rules)
            if not self.functions:
                sentence = drop_functions(sentence)
            if self.typeset and rng.random() < self.typeset:
                sentence = as_typeset(sentence, rng)
            if rng.random() < self.retokenize:
                sentence = as_tokenized(sentence, nlp)
            sentences.append(as_typed(sentence, rng) if rng.random() < self.noise else sentence)
        if self.rehearse is not None:
            sentences = list(complete(sentences, spacy.load(self.rehearse)))
        if self.shuffle:
            rng.shuffle(sentences)
        # A Doc's sentences have the same layers, so that a batcher can balance the tasks.
        divide = self._by_length if self.words_per_doc else self._in_order
        for _, alike in groupby(sorted(sentences, key=_layers), key=_layers):
            for group in divide(alike):
                yield sentences_to_doc(nlp.vocab, group)

    def _in_order(self, sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
        group: list[Sentence] = []
        for sentence in sentences:
            group.append(sentence)
            # Nothing in shuffled text tells where an unpunctuated sentence ends, so one in the
            # middle of a Doc would teach the sentence finder to break anywhere.
            is_open = self.shuffle and not is_punctuation(sentence.words[-1])
            if is_open or len(group) == self.sentences_per_doc:
                yield group
                group = []
        if group:
            yield group

    def _by_length(self, sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
        """Group sentences of similar length, so that a batch needs little padding."""
        group: list[Sentence] = []
        for sentence in sorted(sentences, key=lambda sentence: len(sentence.words)):
            if group and (len(group) + 1) * len(sentence.words) > self.words_per_doc:
                yield group
                group = []
            group.append(sentence)
        yield group


def _give_some_tags(doc: Doc, reference: Doc) -> None:
    """Copy the tags, or else the parts of speech, of a random share of the words."""
    attribute = random.choice((TAG, TAG, POS))
    is_shown = np.random.random(len(doc)) < random.choice(_SHARES_OF_TAGS)
    set_columns(doc, [attribute], reference.to_array([attribute]).view(np.uint64) * is_shown)


def _read_sentences(settings: CorpusSettings, path: Path) -> Iterable[Sentence]:
    """Read and join both layers, without empty elements. They can share one folder."""
    dependencies, encoding = settings.dependencies, settings.encoding
    clean = resolve_traces if settings.resolve_traces else drop_empty
    sentences = map(clean, read_treebank(path, encoding=encoding))
    if dependencies is None:
        return sentences
    trees = [sentence for sentence in sentences if sentence.tree]
    arcs = [s for s in read_treebank(dependencies, encoding=encoding) if s.dependencies]
    if not trees or not arcs:
        place, layer = (dependencies, "dependencies") if trees else (path, "constituents")
        raise MultipointerError(
            f"{place} holds no {layer}. Give the reader the constituents as its `path`, and the "
            "dependencies as its `dependencies`."
        )
    try:
        return join_layers(trees, arcs, by=settings.join)
    except MultipointerError as error:
        raise MultipointerError(f"{path} and {dependencies}: {error}") from None


def _take_part(sentences: Iterable[Sentence], part: str) -> Iterator[Sentence]:
    """Yield one part of a treebank: every tenth sentence is `dev`, and the others are `train`."""
    for number, sentence in enumerate((s for s in sentences if s.words), start=1):
        if part in ("all", "train" if number % _DEV_INTERVAL else "dev"):
            yield sentence


def _versions(*paths: Path | None) -> int:
    """Return a number that changes when any of the files does."""
    places = [Path(path) for path in paths if path is not None]
    files = [file for place in places for file in (place, *place.rglob("*")) if file.is_file()]
    return hash(frozenset((file, file.stat().st_mtime_ns, file.stat().st_size) for file in files))


def _layers(sentence: Sentence) -> tuple[bool, bool]:
    return sentence.tree is None, sentence.dependencies is None
