# cython: boundscheck=True
"""Choosing lemmas from the scores of edit trees, the training data and a dictionary.

Scores alone miss irregular words, whose trees are too rare to learn, and make up lemmas like `fl`
for `fled`. A word of the training data keeps the lemma that it had there.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, islice

import cython
import numpy as np

from ..arrays import Floats, Ints
from ..scores import in_chunks
from ..spelling import common_prefix_length, plain_form
from .compounds import JOINER, Compounds, attach_particles, has_absent_particle
from .dictionary import CLASSES, Dictionary
from .edit_trees import apply_edit, parse_edit
from .entries import Entries

_NEVER = -np.inf
_N_CANDIDATES = 32
# A known lemma gains this many logits. On Alpino and EWT dev, any value from 3 to 5 does as well.
_KNOWN_BONUS = 4.0
# A lemma of the dictionary that no good tree gives has this many logits less than the best tree.
_UNREACHED_COST = 3.0
# The dictionary is used if it lists the lemmas of this share of a sample of the training words.
_LEAST_AGREEMENT = 0.7
_SAMPLE_SIZE = 200


class Lemmatizer:
    """Chooses lemmas by a lexicon's `entries`, and by the scores of the learned trees, `edits`.

    The `dictionary` is asked about other words, for the parts of speech on which the entries
    mostly agree with it.
    """

    def __init__(
        self, entries: Entries, edits: Sequence[str], dictionary: Dictionary | None
    ) -> None:
        self.edits = list(map(parse_edit, edits))
        self.dictionary = dictionary
        numbers = {edit: number for number, edit in enumerate(edits)}
        # By part of speech: the lemma of each word that has only one, and all lemmas.
        self.sure: dict[str, dict[str, str]] = {}
        self._lemmas: dict[str, set[str]] = {}
        # The words with several lemmas have the number of the tree for each lemma.
        self.rivals: dict[tuple[str, str], dict[str, int]] = {}
        # The verbs that each particle can join.
        self._particle_verbs: defaultdict[str, set[str]] = defaultdict(set)
        # The lemmas that a word has with certain parts of speech and fine tags.
        self._by_tag = _tagged_lemmas(entries)
        for pos, by_edit in entries.items():
            if " " in pos:
                continue
            sure: dict[str, str] = {}
            seen: dict[str, int] = {}
            lemmas: set[str] = set()
            has_particles = pos == "VERB" and dictionary is not None
            for label, texts in by_edit.items():
                # A tree that was not learned is its word's only one, so any score will do.
                edit, number = parse_edit(label), numbers.get(label, 0)
                for text in texts.split():
                    lemma = apply_edit(edit, text) or text
                    lemmas.add(text if lemma == text else lemma)
                    if has_particles and JOINER in lemma:
                        particle, _, verb = lemma.partition(JOINER)
                        self._particle_verbs[particle].add(verb)
                        if has_absent_particle(text, lemma):
                            lemma = verb
                    if text not in seen:
                        sure[text], seen[text] = text if lemma == text else lemma, number
                        continue
                    if sure.get(text) == lemma:
                        continue
                    if text in sure:
                        self.rivals[text, pos] = {sure.pop(text): seen[text]}
                    self.rivals[text, pos].setdefault(lemma, number)
            self.sure[pos], self._lemmas[pos] = sure, lemmas
        self._parts: set[str] | None = None
        self._classes: dict[str, str] = {}
        self._compounds: dict[str, Compounds] = {}

    def best_lemmas(
        self,
        texts: Sequence[str],
        tags: Sequence[str],
        fine_tags: Sequence[str],
        firsts: Ints,
        logits: Callable[[Ints], Floats],
    ) -> list[str]:
        """Return each word's lemma, given its tags and its sentence's first word.

        `logits(rows)` scores the trees of new or ambiguous words.
        """
        sure = {pos: self.sure.get(pos, {}) for pos in set(tags)}
        lemmas: list[str] = []
        open_rows = []
        by_tag: dict[str, dict[str, str]] = self._by_tag
        for text, pos in zip(texts, tags):  # noqa: B905 (with `strict`, Cython makes tuples)
            known: dict[str, str] = sure[pos]
            lemma = by_tag[text].get(f"{pos} {fine_tags[len(lemmas)]}") if text in by_tag else None
            if lemma is None and (lemma := known.get(text)) is None:
                if (text, pos) not in self.rivals:
                    text = plain_form(text)
                if (lemma := known.get(text)) is None:
                    open_rows.append(len(lemmas))
            lemmas.append(lemma or text)
        for part in in_chunks(len(open_rows)):
            rows = open_rows[part]
            scores: cython.double[:, ::1] = np.array(logits(np.array(rows)), np.float64, order="C")
            for number in range(len(rows)):
                row = rows[number]
                lemmas[row] = _best_lemma(self, lemmas[row], tags[row], scores[number])
        if self._particle_verbs:
            attach_particles(lemmas, texts, tags, firsts, self._particle_verbs)
        return lemmas

    def plausibility(self, text: str, pos: str, lemma: str) -> int:
        """Return 1 for a known lemma or known parts, -1 for unknown parts or a cut name, else 0."""
        if lemma in self._lemmas.get(pos, ()):
            return 1
        if lemma.count(JOINER) <= text.count(JOINER):
            # In the languages with a dictionary, a name has no ending but an s.
            is_name = pos == "PROPN" and self.dictionary is not None
            return -(is_name and lemma.lower().rstrip("'’s") != text.lower().rstrip("'’s"))
        if self._parts is None:
            known = JOINER.join(chain.from_iterable(self._lemmas.values()))
            self._parts = {part for part in known.lower().split(JOINER) if len(part) > 1}
        # A tree splits a compound after a fixed number of letters, which suits few words.
        return 1 if self._parts.issuperset(lemma.lower().split(JOINER)) else -1

    def classes(self, pos: str) -> str:
        """Return the dictionary's word classes for a part of speech, if it is to be asked."""
        if pos not in self._classes:
            self._classes[pos] = CLASSES[pos] if pos in CLASSES and self._agrees(pos) else ""
        return self._classes[pos]

    def split(self, lemma: str, pos: str) -> str:
        """Return the lemma with joiners, if the training data would have them."""
        if JOINER in lemma or self.dictionary is None:
            return lemma
        if pos not in self._compounds:
            lemmas = self._lemmas.get(pos, ())
            self._compounds[pos] = Compounds(lemmas, self.dictionary, CLASSES[pos])
        return self._compounds[pos].split(lemma)

    def _agrees(self, pos: str) -> bool:
        """Return whether the training data lemmatizes inflected words as the dictionary does."""
        if self.dictionary is None:
            return False
        sure, votes = self.sure.get(pos, {}), []
        for text in islice(sure, 0, None, 1 + len(sure) // _SAMPLE_SIZE):
            listed = self.dictionary.lemmas(text.lower(), CLASSES[pos])
            if listed and text.lower() not in listed:
                votes.append(sure[text].lower().replace(JOINER, "") in listed)
        return sum(votes) >= _LEAST_AGREEMENT * len(votes)


def _tagged_lemmas(entries: Entries) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for key in filter(lambda key: " " in key, entries):
        for label, texts in entries[key].items():
            for text in texts.split():
                lemma = apply_edit(parse_edit(label), text) or text
                if not (key.startswith("VERB ") and has_absent_particle(text, lemma)):
                    for spelling in (text, text.replace("'", "’")):
                        found.setdefault(spelling, {})[key] = lemma
    return found


@cython.cfunc
def _best_lemma(owner: Lemmatizer, text: str, pos: str, logits: cython.double[::1]) -> str:
    """Return the best lemma of a word that is new, or had several in the training data."""
    if rivals := owner.rivals.get((text, pos)):
        best = text
        best_score: cython.double = _NEVER
        for rival, own in rivals.items():
            edit: cython.Py_ssize_t = own
            if logits[edit] > best_score:
                best, best_score = rival, logits[edit]
        return best
    if owner.dictionary is None or not (classes := owner.classes(pos)):
        return _best_edited(owner, text, pos, logits)
    word = text.lower()
    # A question or an order starts with a verb that the training data has in lower case.
    if classes == "v" and (usual := owner.sure.get(pos, {}).get(word)):
        return usual
    listed = owner.dictionary.lemmas(word, classes) or owner.dictionary.likely_lemmas(word, classes)
    if listed:
        return owner.split(_best_listed(owner, text, pos, logits, listed), pos)
    lemma = _best_edited(owner, text, pos, logits)
    # Pronouns and determiners are a closed class, so a new lemma among them is made up.
    if classes == "p" and owner.plausibility(text, pos, lemma) <= 0:
        return word
    return owner.split(lemma, pos)


@cython.cfunc
def _best_edited(owner: Lemmatizer, text: str, pos: str, logits: cython.double[::1]) -> str:
    """Return the best lemma that a tree gives, or the word itself if no good tree applies."""
    best = text
    best_score: cython.double = _NEVER
    for _ in range(_N_CANDIDATES):
        number: cython.Py_ssize_t = _argmax(logits)
        score: cython.double = logits[number]
        if score + _KNOWN_BONUS <= best_score:
            break
        logits[number] = _NEVER
        if lemma := apply_edit(owner.edits[number], text):
            score += _KNOWN_BONUS * owner.plausibility(text, pos, lemma)
            if score > best_score:
                best, best_score = lemma, score
    return best


@cython.cfunc
def _best_listed(
    owner: Lemmatizer, text: str, pos: str, logits: cython.double[::1], listed: list[str]
) -> str:
    """Return the best of the dictionary's lemmas. The trees score them, and give the capitals."""
    scored: dict[str, tuple[float, str]] = {}
    cased = None
    floor: cython.double = _NEVER
    for _ in range(_N_CANDIDATES):
        number: cython.Py_ssize_t = _argmax(logits)
        score: cython.double = logits[number]
        if score <= floor or len(scored) == len(listed):
            break
        logits[number] = _NEVER
        if lemma := apply_edit(owner.edits[number], text):
            if cased is None:
                cased, floor = lemma, score - _UNREACHED_COST
            if (bare := lemma.lower().replace(JOINER, "")) in listed:
                scored.setdefault(bare, (score, lemma))
    best = text
    best_score: cython.double = _NEVER
    for bare in listed:
        score, lemma = scored.get(bare) or (floor if cased else 0, _recased(bare, cased or text))
        if text.islower() and pos != "NOUN":
            lemma = lemma.lower()
        if (plausibility := owner.plausibility(text, pos, lemma)) < 0:
            lemma = lemma.replace(JOINER, "")
        score += _KNOWN_BONUS * max(plausibility, 0)
        if score > best_score:
            best, best_score = lemma, score
    return best


@cython.cfunc
def _argmax(logits: cython.double[::1]) -> cython.Py_ssize_t:
    best: cython.Py_ssize_t = 0
    score: cython.double = logits[0]
    for other in range(1, logits.shape[0]):
        if logits[other] > score:
            best, score = other, logits[other]
    return best


@cython.cfunc
def _recased(lemma: str, model: str) -> str:
    """Return the lemma with the capitals of `model`, as far as they start alike."""
    n_alike = common_prefix_length(lemma, model.lower())
    if not n_alike:
        return lemma.capitalize() if model[0].isupper() else lemma
    return model[:n_alike] + lemma[n_alike:]
