"""Two sides paired up past the sentences that a parser failed on, left blank or changed."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any

from ..errors import MultipointerError
from ..trees import Sentence
from .alignment import Block, Placed, has_words, pair_up
from .conventions import Convention
from .deletion import kept_words

_Key = tuple[str, ...]
_Pairs = list[tuple[int, int]]

BROKEN = Sentence(())
"""Stands where a sentence could not be read. Any other without words stands for a blank line."""


def pair_up_skipping(
    gold: Iterable[Sentence], predicted: Iterable[Sentence], convention: Convention, *, align: bool
) -> Iterator[Block | Sentence]:
    """Blocks, and in their places the gold sentences that have no partner.

    Sentences are paired by their places, unless pairing them by their words alone finds more.
    """
    gold_at = {n: s for n, s in enumerate(gold) if s is BROKEN or has_words(s)}
    predicted_at = {n: s for n, s in enumerate(predicted) if has_words(s)}
    golds, predictions = list(gold_at.values()), list(predicted_at.values())
    keys = [[_key(s, convention, is_whole=True) for s in side] for side in (golds, predictions)]
    numbers = {place: n for n, place in enumerate(predicted_at)}
    in_place = [(n, numbers[place]) for n, place in enumerate(gold_at) if place in numbers]
    pairs = [(one, other) for one, other in in_place if keys[0][one] == keys[1][other]]
    if len(pairs) < min(map(len, keys)):
        pairs = max(pairs, _most_pairs(*keys), key=len)
    for left, right in _stretches(pairs, len(golds), len(predictions)):
        sides = golds[left], predictions[right]
        if all(map(has_words, sides[0])):
            with suppress(MultipointerError):
                yield from list(pair_up(*sides, align=align, equal_words=convention.equal_words))
                continue
        yield from _pair_by_kept_words(*sides, convention)


def _pair_by_kept_words(
    golds: Sequence[Sentence], predictions: Sequence[Sentence], convention: Convention
) -> Iterator[Block | Sentence]:
    """EVALB compares only the words that it keeps, so punctuation may differ."""
    if convention.scorer != "evalb":
        yield from golds
        return
    keys = [[_key(s, convention, is_whole=False) for s in side] for side in (golds, predictions)]
    for left, right in _stretches(_most_pairs(*keys), len(golds), len(predictions)):
        if keys[0][left] == keys[1][right]:
            one, other = (
                _by_kept_words(s, convention) for s in (*golds[left], *predictions[right])
            )
            yield Block([one], [other], same_words=True)
        else:
            yield from golds[left]


def _key(sentence: Sentence, convention: Convention, *, is_whole: bool) -> _Key:
    if sentence is BROKEN:
        return ("",)
    kept = [True] * len(sentence.words) if is_whole else kept_words(sentence, convention)
    return tuple(
        convention.equal_words.get(word.text, word.text)
        for word, is_kept in zip(sentence.words, kept, strict=True)
        if is_kept and not word.is_empty
    )


def _by_kept_words(sentence: Sentence, convention: Convention) -> Placed:
    pairs = zip(sentence.words, kept_words(sentence, convention), strict=True)
    return Placed(sentence, list(accumulate((k and not w.is_empty for w, k in pairs), initial=0)))


def _most_pairs(gold: Sequence[_Key], predicted: Sequence[_Key]) -> _Pairs:
    """A longest common subsequence, after Hunt and Szymanski. Repeats lead difflib astray."""
    places = defaultdict(list)
    for place, key in enumerate(predicted):
        places[key].append(place)
    # For each length, where the subsequence that ends first ends, and its pairs from the last on.
    ends: list[int] = []
    chains: list[Any] = [None]
    for one, key in enumerate(gold):
        for other in reversed(places.get(key, ())):
            length = bisect_left(ends, other)
            if length == len(ends) or other < ends[length]:
                ends[length : length + 1] = [other]
                chains[length + 1 : length + 2] = [((one, other), chains[length])]
    pairs, chain = [], chains[-1]
    while chain:
        pair, chain = chain
        pairs.append(pair)
    return pairs[::-1]


def _stretches(pairs: _Pairs, n_gold: int, n_predicted: int) -> Iterator[tuple[slice, slice]]:
    """Each pair, and what lies between two pairs."""
    left = right = 0
    for one, other in (*pairs, (n_gold, n_predicted)):
        if one > left:
            yield slice(left, one), slice(right, other)
        if one < n_gold:
            yield slice(one, one + 1), slice(other, other + 1)
        left, right = one + 1, other + 1
