"""Reading treebanks as passages that carry the annotation which their parse must keep."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

from ..errors import InputError
from ..treebanks import InputFile
from ..treebanks.docbin import convert_docs, doclike_to_sentences, has_stored_trees
from ..trees import NO_HEAD, Sentence, Word
from ..trees.constraints import Constraints
from ..trees.dependencies import select_arcs
from ..trees.given import arc_constraints, tree_constraints
from ..trees.sentence import PartialArc
from .passages import GivenSentence, Item, Passage, Rejection, bare_passage, is_spoken


class GivenReader:
    """Reads the kinds of annotation in `names`, as the option `--given` has them."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = names
        self.unseen = list(names)
        """The names of which the input has had nothing so far."""

    def read(self, file: InputFile, id_prefix: str) -> Iterator[Item]:
        """Yield a passage for each sentence, or for a whole Doc that has more than trees."""
        ids = (f"{id_prefix}{number}" for number in count(1))
        if file.format != "spacy":
            passages = (
                self.of_sentence(s, next(ids), file.name) for s in file.sentences(partial=True)
            )
            yield from (passage for passage in passages if passage.words)
            return
        try:
            results = convert_docs(file.data(), partial(self._of_doc, ids=ids, source=file.name))
        except InputError as error:
            results = iter([error])
        for each in results:
            yield Rejection(each.cause, file.name) if isinstance(each, InputError) else each

    def of_sentence(self, sentence: Sentence, default_id: str, source: str) -> Passage:
        """Return a treebank's sentence with only the annotation that is given."""
        passage = bare_passage(sentence, default_id, source)
        kept = [number for number, word in enumerate(sentence.words) if is_spoken(word)]
        words = tuple(sentence.words[number] for number in kept)
        if "tags" not in self._names:
            words = tuple(Word(word.text, space_after=word.space_after) for word in words)
        constraints = Constraints()
        if "heads" in self._names and words:
            constraints = arc_constraints(_spoken_arcs(sentence, kept))
        if "phrases" in self._names and sentence.tree is not None and words:
            own = tree_constraints(sentence.tree.select_words(kept))
            constraints = replace(constraints, phrases=own.phrases, functions=own.functions)
        self._note(
            tags=any(word.tag or word.pos or word.lemma or word.morph for word in words),
            heads=constraints.heads or constraints.relations,
            phrases=constraints.phrases,
        )
        return passage._replace(given=GivenSentence(words, constraints))

    def _of_doc(self, doc: Any, ids: Iterator[str], source: str) -> list[Passage]:
        from spacy.tokens import DocBin

        from ..tokens.given.reading import SPANS_KEY, has_unstored_arcs

        spans = doc.spans.get(SPANS_KEY)
        if has_stored_trees(doc) and not (doc.ents or spans or has_unstored_arcs(doc)):
            return [self.of_sentence(s, next(ids), source) for s in doclike_to_sentences(doc)]
        if not doc.text.strip():
            return []
        self._note(
            tags=any(map(doc.has_annotation, ("TAG", "POS", "LEMMA", "MORPH"))),
            heads=doc.to_array(["HEAD", "DEP"]).any(),
            phrases=spans or has_stored_trees(doc),
            ents=doc.ents,
        )
        data = DocBin(store_user_data=True, docs=[doc]).to_bytes()
        return [Passage(doc.text, next(ids), source, given=data)]

    def _note(self, **found: object) -> None:
        self.unseen = [name for name in self.unseen if not found.get(name)]


def _spoken_arcs(sentence: Sentence, kept: list[int]) -> list[PartialArc]:
    """Return the arcs of the words that are parsed. A head that is not parsed is left open."""
    if sentence.dependencies is not None:
        tree = select_arcs(sentence.dependencies, kept)
        return list(map(PartialArc, tree.heads, tree.labels))
    numbers: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    numbers[NO_HEAD] = NO_HEAD
    arcs = [sentence.partial_arcs[word] for word in kept] if sentence.partial_arcs else []
    return [PartialArc(numbers.get(head), label) for head, label in arcs]
