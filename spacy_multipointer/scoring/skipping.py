"""Two sides paired up past the sentences that a parser failed on, left blank or changed."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from ..errors import MultipointerError
from ..trees import Sentence
from .alignment import Block, Placed, pair_up
from .conventions import Convention
from .deletion import kept_words

_Key = tuple[str, ...]


def pair_up_skipping(
    gold: Iterable[Sentence], predicted: Iterable[Sentence], convention: Convention, *, align: bool
) -> Iterator[Block | Sentence]:
    """Blocks, and in their places the gold sentences that have no partner.

    Sentences are paired by their words, since few formats have a way to leave one blank.
    """
    golds, predictions = (
        [s for s in side if any(not word.is_empty for word in s.words)]
        for side in (gold, predicted)
    )
    keys = ([_key(s, convention, is_whole=True) for s in side] for side in (golds, predictions))
    for left, right in _stretches(*keys):
        try:
            sides = golds[left], predictions[right]
            yield from list(pair_up(*sides, align=align, equal_words=convention.equal_words))
        except MultipointerError:
            yield from _pair_by_kept_words(*sides, convention)


def _pair_by_kept_words(
    golds: Sequence[Sentence], predictions: Sequence[Sentence], convention: Convention
) -> Iterator[Block | Sentence]:
    """EVALB compares only the words that it keeps, so punctuation may differ."""
    if convention.scorer != "evalb":
        yield from golds
        return
    keys = [[_key(s, convention, is_whole=False) for s in side] for side in (golds, predictions)]
    for left, right in _stretches(*keys):
        if keys[0][left] == keys[1][right]:
            one, other = (
                _by_kept_words(s, convention) for s in (*golds[left], *predictions[right])
            )
            yield Block([one], [other], same_words=True)
        else:
            yield from golds[left]


def _key(sentence: Sentence, convention: Convention, *, is_whole: bool) -> _Key:
    kept = [True] * len(sentence.words) if is_whole else kept_words(sentence, convention)
    return tuple(
        convention.equal_words.get(word.text, word.text)
        for word, is_kept in zip(sentence.words, kept, strict=True)
        if is_kept and not word.is_empty
    )


def _by_kept_words(sentence: Sentence, convention: Convention) -> Placed:
    pairs = zip(sentence.words, kept_words(sentence, convention), strict=True)
    return Placed(sentence, list(accumulate((k and not w.is_empty for w, k in pairs), initial=0)))


def _stretches(gold: Sequence[_Key], predicted: Sequence[_Key]) -> Iterator[tuple[slice, slice]]:
    """Each pair of equal sentences, and what lies between two pairs.

    The nearest pair comes next. difflib takes the longest run first, which repeats lead astray.
    """
    places = defaultdict(list)
    for place, key in enumerate(predicted):
        places[key].append(place)
    left = right = 0
    while left < len(gold):
        best = len(gold), len(predicted)
        for one in range(left, len(gold)):
            if one + right >= sum(best):
                break
            others = places.get(gold[one], [])
            if (at := bisect_left(others, right)) < len(others) and one + others[at] < sum(best):
                best = one, others[at]
        if best[0] > left:
            yield slice(left, best[0]), slice(right, best[1])
        if best[0] < len(gold):
            yield slice(best[0], best[0] + 1), slice(best[1], best[1] + 1)
        left, right = best[0] + 1, best[1] + 1
