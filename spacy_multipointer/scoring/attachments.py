"""Heads and labels of dependency trees, counted as the CoNLL 2018 scorer counts them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..trees import NO_HEAD, Word
from .alignment import Block, Placed
from .counts import Counts, compare

# For treebanks without universal tags: those of the Penn and Chinese Treebanks, STTS and Alpino.
_PUNCTUATION_TAGS = frozenset(
    ("``", "''", ":", ",", ".", "PU", "$,", "$.", "$(", "$[", "LET", "LET()", "let", "Punc")
)
_UNIVERSAL_TAGS = frozenset(
    {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN"}
    | {"PUNCT", "SCONJ", "SYM", "VERB", "X"}
)


class _Attachment(NamedTuple):
    dependent: tuple[int, int]
    head: tuple[int, int] | None
    label: str
    word: Word


def count_attachments(block: Block) -> Iterator[dict[str, Counts]]:
    """For each gold sentence, the fields of `Scores` that concern dependencies."""
    if not any(sentence.dependencies for sentence, _ in block.gold):
        yield from ({} for _ in block.gold)
        return
    predicted = [arc for placed in block.predicted for arc in _arcs(placed)]
    shares = block.share_out(predicted, lambda arc: arc.dependent[0])
    for placed, share in zip(block.gold, shares, strict=True):
        yield _count(_arcs(placed), share) if placed.sentence.dependencies else {}


def _count(gold: Sequence[_Attachment], predicted: Sequence[_Attachment]) -> dict[str, Counts]:
    sides = gold, predicted
    content = {unit for arc in gold if not _is_punctuation(arc) for unit in range(*arc.dependent)}
    kept = [[a for a in side if not content.isdisjoint(range(*a.dependent))] for side in sides]
    main = [[(*arc[:2], arc.label.partition(":")[0]) for arc in side] for side in sides]
    return {
        "uas": compare(*([arc[:2] for arc in side] for side in sides)),
        "las": compare(*([arc[:3] for arc in side] for side in sides)),
        "las_no_subtypes": compare(*main),
        "uas_no_punct": compare(*([arc[:2] for arc in side] for side in kept)),
        "las_no_punct": compare(*([arc[:3] for arc in side] for side in kept)),
        "upos": _count_tags(sides, "pos"),
        "xpos": _count_tags(sides, "tag"),
    }


def _count_tags(sides: Sequence[Sequence[_Attachment]], field: str) -> Counts:
    gold, predicted = (
        [(arc.dependent, tag) for arc in side if (tag := getattr(arc.word, field))]
        for side in sides
    )
    return compare(gold, predicted) if gold else Counts()


def _arcs(placed: Placed) -> list[_Attachment]:
    arcs, spans = placed.sentence.dependencies, placed.spans
    if arcs is None:
        return []
    columns = zip(spans, arcs.heads, arcs.labels, placed.sentence.words, strict=True)
    # spaCy writes `ROOT` where treebanks write `root`.
    return [
        _Attachment(span, None, label.lower(), word)
        if head == NO_HEAD
        else _Attachment(span, spans[head], label, word)
        for span, head, label, word in columns
        if not word.is_empty
    ]


def _is_punctuation(arc: _Attachment) -> bool:
    word = arc.word
    if word.pos in _UNIVERSAL_TAGS:
        return word.pos == "PUNCT"
    if word.tag or word.pos:
        return word.tag in _PUNCTUATION_TAGS or word.pos in _PUNCTUATION_TAGS
    return arc.label == "punct"
