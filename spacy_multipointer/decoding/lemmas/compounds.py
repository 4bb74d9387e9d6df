# cython: boundscheck=True
"""Lemmas whose parts are joined by underscores, as Alpino has them: `stad_bestuur`, `op_vangen`."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import cython

from ..arrays import Ints
from .dictionary import Dictionary

JOINER = "_"
_SHORTEST_PART = 3
_LONGEST_COMPOUND = 60
# Fewer lemmas with a joiner, or with one particle, do not show a convention.
_LEAST_USES = 3
_FARTHEST_VERB = 40
# A particle that stands apart comes last in its phrase, so none of these follows it.
_NOMINAL = frozenset(["DET", "NOUN", "PROPN", "PRON", "ADJ", "NUM", "SYM", "X", "ADV"])
_PARTICLES = frozenset(["ADP", "ADV", "ADJ", "NOUN"])


class Compounds:
    """Splits new lemmas as the known `lemmas` of one part of speech are split."""

    def __init__(self, lemmas: Collection[str], dictionary: Dictionary, classes: str) -> None:
        self._dictionary, self._classes = dictionary, classes
        joined = sorted(lemma for lemma in lemmas if JOINER in lemma)
        self._known = {lemma.replace(JOINER, ""): lemma for lemma in joined}
        parts = [lemma.lower().split(JOINER) for lemma in joined]
        self._modifiers = Counter(modifier for own in parts for modifier in own[:-1])
        self._heads = Counter(own[-1] for own in parts)
        self._lemmas = lemmas
        self._reversed = sorted(lemma[::-1] for lemma in lemmas if JOINER not in lemma)

    def split(self, lemma: str) -> str:
        """Return the lemma with joiners between its parts, if it has any."""
        if len(self._known) < _LEAST_USES or len(lemma) > _LONGEST_COMPOUND:
            return lemma
        if lemma in self._lemmas:
            return lemma
        if known := self._known.get(lemma):
            return known
        modifier, _, head = lemma.rpartition("-")
        if modifier and head.isalpha() and len(head) >= _SHORTEST_PART:
            return modifier + JOINER + self.split(head)
        return self._split_verb(lemma) if self._classes == "v" else self._split_nominal(lemma)

    def _split_verb(self, lemma: str) -> str:
        for start in range(len(lemma) - _SHORTEST_PART, 1, -1):
            if self._modifiers.get(lemma[:start], 0) >= _LEAST_USES and self._lists(lemma[start:]):
                return lemma[:start] + JOINER + lemma[start:]
        return lemma

    def _split_nominal(self, lemma: str) -> str:
        """Split where most speaks for it: a known first part, a known last part, two long parts."""
        best, best_evidence = lemma, 1
        for start in range(_SHORTEST_PART, len(lemma) - _SHORTEST_PART + 1):
            head = lemma[start:]
            if self._lists(head) and (modifier := self._modifier(lemma[:start].lower())):
                evidence = (modifier in self._modifiers) + (head in self._heads)
                evidence += min(len(modifier), len(head)) > _SHORTEST_PART
                if evidence > best_evidence and not self._is_suffix(head):
                    best, best_evidence = lemma[0] + modifier[1:] + JOINER + head, evidence
        return best

    def _is_suffix(self, head: str) -> bool:
        """Return whether known lemmas mostly end in these letters without a joiner before them."""
        ending = head[::-1]
        n_whole = bisect_left(self._reversed, ending + "\uffff") - bisect_left(
            self._reversed, ending
        )
        return n_whole > max(_LEAST_USES, self._heads[head])

    def _modifier(self, text: str) -> str:
        """Return the lemma, if any, of a first part that may be plural or have a linking s."""
        bare = text.removesuffix("s")
        listed = [*self._dictionary.lemmas(text, "na"), *self._dictionary.lemmas(bare, "n")]
        for option in [*listed, text, bare]:
            if option in self._modifiers and len(option) >= _SHORTEST_PART:
                return option
        return min(listed, key=len, default="")

    def _lists(self, lemma: str) -> bool:
        return lemma in self._dictionary.lemmas(lemma, self._classes)


def has_absent_particle(text: str, lemma: str) -> bool:
    """Return whether the lemma starts with a part that the word lacks."""
    particle, joiner, _ = lemma.partition(JOINER)
    return bool(joiner and particle) and particle[:2].lower() != text[:2].lower()


def attach_particles(
    lemmas: list[str],
    texts: Sequence[str],
    tags: Sequence[str],
    firsts: Ints,
    verbs: Mapping[str, Collection[str]],
) -> None:
    """Put each particle that stands apart into the lemma of its verb.

    `verbs` has the lemmas that each particle can join, and `firsts` the first word of each word's
    sentence. The verb follows its particle closely, or else is the nearest one before it.
    """
    word: cython.Py_ssize_t
    other: cython.Py_ssize_t
    n_words: cython.Py_ssize_t = len(texts)
    for word in range(n_words):
        if (own := verbs.get(texts[word])) is None or tags[word] not in _PARTICLES:
            continue
        first, end = firsts[word], word + 1
        if end < n_words and firsts[end] == first:
            if tags[end] in _NOMINAL:
                continue
            # At most one other word, such as `te`, comes before the verbs.
            end += tags[end] == "ADP"
            while end < n_words and firsts[end] == first and tags[end] in ("VERB", "AUX"):
                end += 1
        precedes_verb = end > word + 1 and tags[word + 1] != "ADP"
        for other in [
            *range(word + 1, end),
            *range(word - 1, max(first, word - _FARTHEST_VERB) - 1, -1),
        ]:
            if tags[other] == "VERB" and lemmas[other] in own:
                lemmas[other] = texts[word] + JOINER + lemmas[other]
                break
            # Such a particle is inside a clause, which starts at the nearest verb or later.
            if precedes_verb and other < word and tags[other] in ("VERB", "AUX"):
                break
