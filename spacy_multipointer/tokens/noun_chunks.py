"""`doc.noun_chunks` over Universal Dependencies, which spaCy's own rules do not all know."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any, cast

from spacy.errors import Errors
from spacy.symbols import ADP, NOUN, PRON, PROPN
from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from ..trees import ROOT_LABEL
from .glossary import UD_RELATIONS
from .storage.index import Entry, get_index
from .storage.keys import find_records
from .storage.records import OWN_HEADS

_Chunks = Iterator[tuple[int, int, int]]
_Rule = Callable[[Doc | Span], _Chunks]

_NAME_PARTS = frozenset({"flat", "fixed", "compound", "goeswith"})
_OPENERS = frozenset({"det", "amod", "nummod", "compound", "nmod:poss", "nmod:desc"})
# These belong to a chunk only between an opener and the noun.
_FILLERS = frozenset({"punct", "dep", "advmod", "nmod", "acl", "clf"})
_NEVER_HEADS = _NAME_PARTS | {"det", "amod", "case", "mark", "punct"}
# The relations of UD that spaCy's own pipelines give too.
_SHARED_WITH_SPACY = {
    "en": "acl advcl advmod amod appos aux case cc ccomp compound conj csubj dep det expl mark "
    "nmod nsubj nummod parataxis punct xcomp",
    "de": "cc dep punct",
}


def enable_noun_chunks(vocab: Vocab) -> None:
    """Make `doc.noun_chunks` follow Universal Dependencies in the new Docs of a vocabulary.

    The components do this themselves, so call it only to load parsed Docs without a model.
    Sentences that another parser labelled keep the language's own rule.
    """
    set_chunk_rule(vocab, presume_own=True)


def set_chunk_rule(vocab: Vocab, *, presume_own: bool | None = None) -> None:
    """Install the rule, which Docs that are copied or loaded take from their vocabulary.

    `presume_own` says whether a Doc without records counts as this package's if its labels leave
    that open. `None` keeps the vocabulary's earlier setting.
    """
    rule: Any = vocab.get_noun_chunks  # spaCy's annotation says Spans, but rules yield tuples.
    keywords = {}
    # A new pipeline's vocabulary has a `DefaultChunkRule`.
    rule = getattr(rule, "language_rule", rule)
    if getattr(rule, "func", None) is _choose_rule:
        (rule,), keywords = rule.args, rule.keywords
    if presume_own is not None:
        keywords = {"presume_own": presume_own}
    vocab.get_noun_chunks = cast(Any, partial(_choose_rule, rule, **keywords))


def _choose_rule(
    language_rule: _Rule | None, doclike: Doc | Span, *, presume_own: bool = False
) -> _Chunks:
    """Yield the chunks, each sentence's by the rule for its labels. Pickled Docs name this."""
    doc = doclike.doc
    own = _universal_sentences(doc, presume_own) if doc.has_annotation("DEP") else []
    if not own:
        if language_rule is None:
            raise NotImplementedError(Errors.E894.format(lang=doc.vocab.lang))
        yield from language_rule(doclike)
        return
    if not doc.has_annotation("POS"):
        raise ValueError(Errors.E1019)

    own_rows = {row for rows in own for row in range(rows[0], rows[-1] + 1)}
    chunks = [] if language_rule is None else list(language_rule(doclike))
    chunks = [chunk for chunk in chunks if own_rows.isdisjoint(range(*chunk[:2]))]
    label = doc.vocab.strings.add("NP")
    first, last = (doclike.start, doclike.end) if isinstance(doclike, Span) else (0, len(doc))
    for rows in own:
        found = _chunk_sentence([doc[row] for row in rows])
        chunks += [(start, end, label) for start, end in found if first <= start and end <= last]
    yield from sorted(chunks)


def _universal_sentences(doc: Doc, presume_own: bool) -> list[Sequence[int]]:
    """Return the words of each sentence that is to be chunked by Universal Dependencies.

    The records say which sentences are ours. spaCy drops them from most copies of a Doc, so the
    labels decide for the rest.
    """
    entries = get_index(doc).entries if find_records(doc) else []
    own: list[Sequence[int]] = [entry.rows for entry in entries if _has_own_labels(doc, entry)]
    taken = {row for rows in own for row in rows}
    rest = [token for token in doc if token.i not in taken and token.dep]
    evidence = _evidence(rest, doc.lang_)
    if evidence > 0 or (evidence == 0 and presume_own and not entries):
        rows = [token.i for token in rest if not token.text.isspace()]
        starts = [sentence.start for sentence in doc.sents]
        own += [list(group) for _, group in groupby(rows, key=partial(bisect_right, starts))]
    return own


def _has_own_labels(doc: Doc, entry: Entry) -> bool:
    """Whether we set the tokens' labels, from UD, and no parser has replaced them since."""
    arcs = entry.table.dependencies if OWN_HEADS in entry.record else None
    if arcs is None:
        return False
    pairs = zip(arcs.heads, arcs.labels, strict=True)
    is_universal = all(head < 0 or _base(label) in UD_RELATIONS for head, label in pairs)
    # One label from elsewhere is a correction rather than another parser's work.
    return is_universal and _evidence([doc[row] for row in entry.rows], doc.lang_) >= -1


def _evidence(tokens: Sequence[Token], lang: str) -> int:
    """Count the arcs that only UD has, less those that it lacks.

    Only in English and German can there be any of the first kind, since spaCy's pipelines for
    other languages follow UD too.
    """
    shared = _SHARED_WITH_SPACY.get(lang, "").split()
    total = 0
    for label, count in Counter(token.dep_ for token in tokens).items():
        if _base(label) in UD_RELATIONS:
            total += count if shared and label not in shared else 0
        elif label != ROOT_LABEL:
            total -= count
    if lang == "en":
        # In spaCy's English, `case` is the possessive ending, and a preposition is a head.
        total += sum(t.pos == ADP and t.dep_ == "case" and t.i < t.head.i for t in tokens)
    return total


def _chunk_sentence(words: list[Token]) -> Iterator[tuple[int, int]]:
    """Yield chunks from the right, so that a possessor joins its noun instead of making its own."""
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
