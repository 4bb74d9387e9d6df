"""`doc.noun_chunks` over Universal Dependencies, where this package set the tokens' labels."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, cast

from spacy.errors import Errors
from spacy.symbols import NOUN, PRON, PROPN
from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from ..trees.transforms.retokenize import without_space
from .glossary import UD_RELATIONS
from .index import Entry, get_index
from .keys import find_records
from .records import OWN_HEADS

_Chunks = Iterator[tuple[int, int, int]]
_Rule = Callable[[Doc | Span], _Chunks]

_NAME_PARTS = frozenset({"flat", "fixed", "compound", "goeswith"})
_OPENERS = frozenset({"det", "amod", "nummod", "compound", "nmod:poss", "nmod:desc"})
# These belong to a chunk only between an opener and the noun.
_FILLERS = frozenset({"punct", "dep", "advmod", "nmod", "acl", "clf"})
_NEVER_HEADS = _NAME_PARTS | {"det", "amod", "case", "mark", "punct"}


def enable_noun_chunks(vocab: Vocab) -> None:
    """Chunk by Universal Dependencies in this vocabulary's new Docs, where we set the labels.

    The components do this themselves. Other sentences keep the language's own rule.
    """
    if getattr(vocab.get_noun_chunks, "func", None) is not _choose_rule:
        # Docs that are copied, loaded or returned by a worker take their rule from the vocabulary.
        rule: Any = vocab.get_noun_chunks  # spaCy's annotation says Spans, but rules yield tuples.
        vocab.get_noun_chunks = cast(Any, partial(_choose_rule, rule))


def _choose_rule(language_rule: _Rule | None, doclike: Doc | Span) -> _Chunks:
    doc = doclike.doc
    is_marked = any(OWN_HEADS in record for record in find_records(doc).values())
    entries = get_index(doc).entries if is_marked else []
    own = [entry for entry in entries if _has_own_labels(doc, entry)]
    if not own and language_rule is None:
        raise NotImplementedError(Errors.E894.format(lang=doc.vocab.lang))
    if own and not doc.has_annotation("POS"):
        raise ValueError(Errors.E1019)

    own_rows = {row for entry in own for row in range(entry.rows[0], entry.rows[-1] + 1)}
    chunks = [] if language_rule is None else list(language_rule(doclike))
    chunks = [chunk for chunk in chunks if own_rows.isdisjoint(range(*chunk[:2]))]
    label = doc.vocab.strings.add("NP")
    first, last = (doclike.start, doclike.end) if isinstance(doclike, Span) else (0, len(doc))
    for entry in own:
        found = _chunk_sentence([doc[row] for row in entry.rows])
        chunks += [(start, end, label) for start, end in found if first <= start and end <= last]
    yield from sorted(chunks)


def _has_own_labels(doc: Doc, entry: Entry) -> bool:
    """Whether we set the tokens' labels, from UD, and no parser has replaced them since."""
    layer = entry.record.get("dependencies")
    if OWN_HEADS not in entry.record or layer is None:
        return False
    # Words are matched by their characters, which leaves out those that were merged or split.
    sizes = (len(without_space(text)) for text in entry.texts)
    rows = dict(zip(pairwise(accumulate(sizes, initial=0)), entry.rows, strict=True))
    stored = pairwise(accumulate(entry.record["lengths"], initial=0))
    return all(
        head < 0
        or (_base(label) in UD_RELATIONS and (place not in rows or doc[rows[place]].dep_ == label))
        for place, head, label in zip(stored, layer["heads"], layer["labels"], strict=True)
    )


def _chunk_sentence(words: list[Token]) -> Iterator[tuple[int, int]]:
    """From the right, so that a noun takes in its possessor before that can form a chunk."""
    limit = len(words)
    for position in reversed(range(len(words))):
        noun = words[position]
        is_nominal = noun.pos in (NOUN, PROPN, PRON) and _base(noun.dep_) not in _NEVER_HEADS
        if position < limit and is_nominal:
            last = _reach(words, position, range(position + 1, limit), _NAME_PARTS)
            limit = _reach(words, position, range(position - 1, -1, -1), _OPENERS)
            yield words[limit].i, words[last].i + 1


def _reach(words: list[Token], noun: int, outward: range, relations: frozenset[str]) -> int:
    """The farthest word under a dependent with one of these relations, with no gap before it."""
    farthest = noun
    for position in outward:
        relation = _relation_to(words[noun], words[position])
        if relation in relations or _base(relation) in relations:
            if words[position].dep_ != "punct":
                farthest = position
        elif _base(relation) not in _FILLERS:
            break
    return farthest


def _relation_to(noun: Token, word: Token) -> str:
    """The label of the noun's dependent that the word is under; empty if there is none."""
    for above in word.ancestors:
        if above.i == noun.i:
            return word.dep_
        word = above
    return ""


def _base(label: str) -> str:
    return label.partition(":")[0]
