"""The words that bracket scores leave out.

What remains of a word is a mask: an integer with a bit for each kept unit of the block. A phrase's
mask is the union of its words', so comparing two phrases or finding a gap takes one operation.
"""

from collections.abc import Sequence
from itertools import accumulate, compress, pairwise
from typing import NamedTuple

from ..trees import Sentence
from .alignment import Block, Placed
from .conventions import Convention

# With QUOTE_LABEL, EVALB keeps these on both sides if the two disagree about deleting them.
_AMBIGUOUS_QUOTES = ("'", '"', "/")


class Masks(NamedTuple):
    gold: list[list[int]]
    """For each sentence, each word's mask; 0 if the word is deleted."""
    predicted: list[list[int]]
    units: list[int]
    """For each bit, its unit of the block."""


def mask_words(block: Block, convention: Convention) -> Masks | None:
    """`None` if EVALB takes the pair for an error, since other words remain on the two sides."""
    gold_kept = predicted_kept = _kept_units(block.gold, convention)
    if convention.scorer == "evalb" and block.same_words and block.predicted[0].sentence.tree:
        predicted_kept = _kept_units(block.predicted, convention)
        # EVALB would take a tree without tags for an error at each punctuation mark.
        if not any(word.tag for word in block.predicted[0].sentence.words):
            predicted_kept = gold_kept
        elif gold_kept != predicted_kept and not _mend(
            block, gold_kept, predicted_kept, convention
        ):
            return None
    units = list(compress(range(len(gold_kept)), gold_kept))
    return Masks(_masks(block.gold, gold_kept), _masks(block.predicted, predicted_kept), units)


def kept_words(sentence: Sentence, convention: Convention) -> list[bool]:
    keeps = [
        (word.tag or word.pos) not in convention.deleted_labels
        and word.text not in convention.deleted_words
        for word in sentence.words
    ]
    if convention.deletes_root_words and (tree := sentence.tree):
        return [keep and tree.nodes[i].parent != tree.root for i, keep in enumerate(keeps)]
    return keeps


def _kept_units(side: Sequence[Placed], convention: Convention) -> list[bool]:
    kept: list[bool] = []
    for sentence, cuts in side:
        for keep, (start, end) in zip(
            kept_words(sentence, convention), pairwise(cuts), strict=True
        ):
            kept += [keep] * (end - start)
    return kept


def _mend(
    block: Block, gold_kept: list[bool], predicted_kept: list[bool], convention: Convention
) -> bool:
    """Keep disputed quotes as EVALB does, and tell whether the same words then remain."""
    gold, predicted = (
        [word for word in side[0].sentence.words if not word.is_empty]
        for side in (block.gold, block.predicted)
    )
    if sum(gold_kept) != sum(predicted_kept):
        for unit, (left, right) in enumerate(zip(gold, predicted, strict=True)):
            if left.text in _AMBIGUOUS_QUOTES and {left.tag, right.tag} <= convention.quote_tags:
                gold_kept[unit] = predicted_kept[unit] = gold_kept[unit] or predicted_kept[unit]
    texts = [word.text for word in gold]
    return list(compress(texts, gold_kept)) == list(compress(texts, predicted_kept))


def _masks(side: Sequence[Placed], kept: Sequence[bool]) -> list[list[int]]:
    ranks = list(accumulate(kept, initial=0))
    return [
        [(1 << ranks[end]) - (1 << ranks[start]) for start, end in pairwise(cuts)]
        for _, cuts in side
    ]
