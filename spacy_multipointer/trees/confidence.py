"""Choosing the parsed sentences that are most worth correcting."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise
from math import sqrt
from operator import itemgetter

from ..errors import MultipointerError
from .sentence import Sentence

# A shorter sentence teaches little, and a longer one takes too long to correct.
_LENGTHS = range(6, 36)
_LEAST_SHARE_OF_WORDS = 0.7
_SENTENCE_END = re.compile(r"[.!?…。！？؟।]\W*$")
_LONGEST_END = 10
_DIGITS = re.compile(r"\d+")
# Two sentences are near-duplicates if both share more than this part of their pairs of words.
_DUPLICATE_SHARE = 0.5
# So many candidates for each wanted sentence are held in memory, to replace near-duplicates.
_SPARE = 10
_LEAST_CANDIDATES = 2000

_Rank = tuple[int, float, int]
_Texts = tuple[str, ...]


def find_least_confident(sentences: Iterable[Sentence], count: int) -> list[Sentence]:
    """Return up to `count` sentences whose parses are most in doubt, the most doubtful first.

    Whole sentences of a length that one can correct come before all others, and near-duplicates
    are left out.
    """
    size = max(_SPARE * count, _LEAST_CANDIDATES)
    candidates: dict[_Texts, tuple[_Rank, Sentence]] = {}
    for number, sentence in enumerate(sentences):
        if (errors := expected_errors(sentence)) is None:
            continue
        # The errors alone would favour the longest sentences, and their rate the shortest.
        rank = _count_flaws(sentence), -errors / sqrt(len(sentence.words)), number
        texts = tuple(_DIGITS.sub("0", word.text.casefold()) for word in sentence.words)
        if texts not in candidates or rank < candidates[texts][0]:
            candidates[texts] = rank, sentence
        if len(candidates) > 2 * size:
            candidates = dict(heapq.nsmallest(size, candidates.items(), key=itemgetter(1)))
    if not candidates:
        raise MultipointerError(
            "the input has no confidences: give what `multipointer parse` wrote as jsonl or spacy"
        )
    ranked = sorted(candidates, key=candidates.__getitem__)
    return [candidates[texts][1] for texts in _without_near_duplicates(ranked, count)]


def expected_errors(sentence: Sentence) -> float | None:
    """Return how many phrases and arcs are likely to be wrong, or `None` without confidences."""
    tree, arcs = sentence.tree, sentence.dependencies
    phrases = [tree.nodes[phrase].confidence for phrase in tree.phrases] if tree else []
    values = [value for value in phrases if value is not None]
    values += (arcs and arcs.confidences) or ()
    return len(values) - sum(values) if values else None


def _count_flaws(sentence: Sentence) -> int:
    """Count the signs of a fragment, a heading, a row of a table or an over-long sentence."""
    words, text = sentence.words, sentence.text
    spelled = [word.text for word in words if word.text[:1].isalpha()]
    return sum(
        [
            len(words) not in _LENGTHS,
            len(spelled) < _LEAST_SHARE_OF_WORDS * len(words),
            not any(word.pos in ("VERB", "AUX") for word in words),
            _SENTENCE_END.search(text[-_LONGEST_END:]) is None,
            # A sentence that starts in lower case has probably lost its beginning.
            bool(spelled) and spelled[0][0].islower(),
            2 * sum(each[0].isupper() for each in spelled) > len(spelled) + 2,
        ]
    )


def _without_near_duplicates(ranked: Iterable[_Texts], count: int) -> list[_Texts]:
    chosen: list[_Texts] = []
    sizes: list[int] = []
    holders: dict[tuple[str, str], list[int]] = defaultdict(list)
    for texts in ranked:
        pairs = set(pairwise(["", *texts]))
        shared = Counter(number for pair in pairs for number in holders.get(pair, ()))
        if any(n > _DUPLICATE_SHARE * max(len(pairs), sizes[other]) for other, n in shared.items()):
            continue
        for pair in pairs:
            holders[pair].append(len(chosen))
        chosen.append(texts)
        sizes.append(len(pairs))
        if len(chosen) == count:
            break
    return chosen
