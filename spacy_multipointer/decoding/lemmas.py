"""Choosing lemmas from the scores of edit trees, with the words of the training data as a lexicon.

Scores alone miss irregular words, whose trees are too rare to learn, and make up lemmas like `fl`
for `fled`.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
from spacy.lang.lex_attrs import like_email, like_url

from .arrays import Floats
from .edit_trees import apply_edit

# For each part of speech and edit tree, the words that have both, with spaces between them.
Entries = Mapping[str, Mapping[str, str]]

_N_CANDIDATES = 32
# In logits. Alpino and EWT dev are level from 3 to 5.
_KNOWN_BONUS = 4.0
# What Alpino puts between the parts of a compound's lemma.
_JOINER = "_"


def collect_entries(words: Iterable[tuple[str, str, str]], learned: Collection[str]) -> Entries:
    """From each word's text, part of speech and edit tree."""
    counts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for text, pos, edit in words:
        counts[text, pos][edit] += 1
    entries: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for (text, pos), edits in sorted(counts.items()):
        if _is_ordinary(text):
            # Only learned trees have scores, by which the context can choose among them.
            ((usual, _),) = edits.most_common(1)
            for edit in (
                [edit for edit in edits if edit in learned] if usual in learned else [usual]
            ):
                entries[pos][edit].append(text)
    return {
        pos: {edit: " ".join(texts) for edit, texts in by_edit.items()}
        for pos, by_edit in entries.items()
    }


class Lexicon:
    def __init__(self, entries: Entries, edits: Sequence[str]) -> None:
        """`edits` are the learned trees, in the order of their scores."""
        self._edits = edits
        numbers = {edit: number for number, edit in enumerate(edits)}
        self._seen: dict[tuple[str, str], dict[str, int]] = {}
        for pos, by_edit in entries.items():
            for edit, texts in by_edit.items():
                for text in texts.split():
                    lemmas = self._seen.setdefault((text, pos), {})
                    # A tree that was not learned is its word's only one, so any score will do.
                    lemmas[apply_edit(edit, text) or text] = numbers.get(edit, 0)
        self._lemmas = {(lemma, pos) for (_, pos), seen in self._seen.items() for lemma in seen}
        self._parts = {part for lemma, _ in self._lemmas for part in lemma.lower().split(_JOINER)}

    def best_lemma(self, text: str, pos: str, logits: Floats) -> str:
        """A word to which none of the best trees applies is its own lemma."""
        if seen := self._seen.get((text, pos)):
            return max(seen, key=lambda lemma: logits[seen[lemma]])
        scored = (
            (logits[number] + _KNOWN_BONUS * self._plausibility(text, pos, lemma), lemma)
            for number in np.argsort(-logits)[:_N_CANDIDATES].tolist()
            if (lemma := apply_edit(self._edits[number], text))
        )
        return max(scored, default=(0.0, text))[1]

    def _plausibility(self, text: str, pos: str, lemma: str) -> int:
        if (lemma, pos) in self._lemmas:
            return 1
        if lemma.count(_JOINER) <= text.count(_JOINER):
            return 0
        # A tree splits a compound after so many letters, which suits few words.
        parts = lemma.lower().split(_JOINER)
        return 1 if all(len(part) > 1 and part in self._parts for part in parts) else -1


def _is_ordinary(text: str) -> bool:
    """Numbers and addresses would only take room, and may be private."""
    is_word = any(map(str.isalpha, text)) and text.split() == [text]
    return is_word and not like_url(text) and not like_email(text)
