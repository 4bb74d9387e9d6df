# cython: boundscheck=True
"""Choosing lemmas from the scores of edit trees, with the words of the training data as a lexicon.

Scores alone miss irregular words, whose trees are too rare to learn, and make up lemmas like `fl`
for `fled`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from heapq import nlargest
from itertools import chain

import cython
import numpy as np

from ..arrays import Floats, Ints
from ..scores import in_chunks
from .edit_trees import apply_edit, parse_edit

# Entries map a part of speech and an edit tree to the words that have both, joined by spaces.
Entries = Mapping[str, Mapping[str, str]]

# The most frequent words are kept, which bounds the time and memory that loading takes.
_MAX_ENTRIES = 40_000
# A word's rarer lemmas are taken for mistakes.
_RIVAL_SHARE = 0.02
_N_CANDIDATES = 32
# A known lemma gains this many logits. On Alpino and EWT dev, any value from 3 to 5 does as well.
_KNOWN_BONUS = 4.0
# Alpino puts this between the parts of a compound's lemma.
_JOINER = "_"
_ADDRESS = re.compile(r"\w@\w|://|^www\.|\w\w\.[a-z]{2,}(/|$)", re.IGNORECASE)


def collect_entries(words: Iterable[tuple[str, str, str]], learned: Collection[str]) -> Entries:
    """Return the lexicon's entries, given each word's text, part of speech and edit tree."""
    counts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for (text, pos, edit), count in Counter(words).items():
        counts[text, pos][edit] = count
    ordinary = (key for key in sorted(counts) if _is_ordinary(key[0]))
    entries: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for text, pos in sorted(nlargest(_MAX_ENTRIES, ordinary, key=lambda key: counts[key].total())):
        edits = counts[text, pos]
        ((usual, _),) = edits.most_common(1)
        for edit, count in edits.items():
            # Only learned trees have scores, by which the context can choose among them.
            is_rival = edit in learned and usual in learned and count >= _RIVAL_SHARE * edits[usual]
            if edit == usual or is_rival:
                entries[pos][edit].append(text)
    return {
        pos: {edit: " ".join(texts) for edit, texts in by_edit.items()}
        for pos, by_edit in entries.items()
    }


def merge_entries(old: Entries, new: Entries) -> Entries:
    """Return the entries of both. A word that is in both keeps only its new lemmas."""
    merged = {}
    for pos in {**old, **new}:
        added = new.get(pos, {})
        replaced = set(" ".join(added.values()).split())
        kept = {
            edit: [text for text in texts.split() if text not in replaced]
            for edit, texts in old.get(pos, {}).items()
        }
        merged[pos] = {
            edit: " ".join([*kept.get(edit, ()), *added.get(edit, "").split()])
            for edit in {**kept, **added}
        }
    return merged


class Lemmatizer:
    """Chooses lemmas by a lexicon's `entries`, and by the scores of the learned trees, `edits`."""

    def __init__(self, entries: Entries, edits: Sequence[str]) -> None:
        self.edits = list(map(parse_edit, edits))
        numbers = {edit: number for number, edit in enumerate(edits)}
        # By part of speech: the lemma of each word that has only one, and all lemmas.
        self._sure: dict[str, dict[str, str]] = {}
        self._lemmas: dict[str, set[str]] = {}
        # The words with several lemmas have the number of the tree for each lemma.
        self.rivals: dict[tuple[str, str], dict[str, int]] = {}
        for pos, by_edit in entries.items():
            sure, lemmas, seen = {}, set(), {}
            for label, texts in by_edit.items():
                # A tree that was not learned is its word's only one, so any score will do.
                edit, number = parse_edit(label), numbers.get(label, 0)
                for text in texts.split():
                    lemma = apply_edit(edit, text) or text
                    lemmas.add(text if lemma == text else lemma)
                    if text not in seen:
                        sure[text], seen[text] = text if lemma == text else lemma, number
                        continue
                    if text in sure:
                        self.rivals[text, pos] = {sure.pop(text): seen[text]}
                    self.rivals[text, pos][lemma] = number
            self._sure[pos], self._lemmas[pos] = sure, lemmas
        self._parts: set[str] | None = None

    def best_lemmas(
        self, texts: Sequence[str], tags: Sequence[str], logits: Callable[[Ints], Floats]
    ) -> list[str]:
        """Return each word's lemma. `logits(rows)` scores the trees of new or ambiguous words."""
        sure = {pos: self._sure.get(pos, {}) for pos in set(tags)}
        lemmas: list[str] = []
        open_rows = []
        for text, pos in zip(texts, tags):  # noqa: B905 (with `strict`, Cython makes tuples)
            known: dict[str, str] = sure[pos]
            if (lemma := known.get(text)) is None:
                open_rows.append(len(lemmas))
            lemmas.append(lemma or text)
        for part in in_chunks(len(open_rows)):
            rows = open_rows[part]
            scores: cython.double[:, ::1] = np.array(logits(np.array(rows)), np.float64, order="C")
            for number in range(len(rows)):
                row = rows[number]
                lemmas[row] = _best_lemma(self, texts[row], tags[row], scores[number])
        return lemmas

    def plausibility(self, text: str, pos: str, lemma: str) -> int:
        """Return 1 for a known lemma or known parts, -1 for unknown parts, and otherwise 0."""
        if lemma in self._lemmas.get(pos, ()):
            return 1
        if lemma.count(_JOINER) <= text.count(_JOINER):
            return 0
        if self._parts is None:
            known = _JOINER.join(chain.from_iterable(self._lemmas.values()))
            self._parts = {part for part in known.lower().split(_JOINER) if len(part) > 1}
        # A tree splits a compound after a fixed number of letters, which suits few words.
        return 1 if self._parts.issuperset(lemma.lower().split(_JOINER)) else -1


@cython.cfunc
def _best_lemma(owner: Lemmatizer, text: str, pos: str, logits: cython.double[::1]) -> str:
    """Return the word's best lemma, or the word itself if none of the best trees applies."""
    best, never = text, -np.inf
    best_score: cython.double = never
    if rivals := owner.rivals.get((text, pos)):
        for rival, own in rivals.items():
            edit: cython.Py_ssize_t = own
            if logits[edit] > best_score:
                best, best_score = rival, logits[edit]
        return best
    for _ in range(_N_CANDIDATES):
        number: cython.Py_ssize_t = 0
        score: cython.double = logits[0]
        for other in range(1, logits.shape[0]):
            if logits[other] > score:
                number, score = other, logits[other]
        if score + _KNOWN_BONUS <= best_score:
            break
        logits[number] = never
        if lemma := apply_edit(owner.edits[number], text):
            score += _KNOWN_BONUS * owner.plausibility(text, pos, lemma)
            if score > best_score:
                best, best_score = lemma, score
    return best


def _is_ordinary(text: str) -> bool:
    """Return false for numbers and addresses, which would only take room and may be private."""
    return any(map(str.isalpha, text)) and text.split() == [text] and not _ADDRESS.search(text)
