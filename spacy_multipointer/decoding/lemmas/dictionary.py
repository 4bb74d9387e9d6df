# cython: boundscheck=True
"""Dictionaries of inflected forms, which `scripts/build_dictionaries.py` makes.

A dictionary is a minimal acyclic automaton over bytes (Daciuk and others, 2000), so it is searched
as it was stored. It accepts one string for each form in lower case, word class and lemma: the form,
`SEPARATOR`, the class's letter, the place of a two-byte infix to drop (from 1; 0 for none), the
number of bytes to cut from the end, and the bytes to add.
"""

from functools import cache
from pathlib import Path

import cython
import numpy as np

FOLDER = Path(__file__).parent / "dictionaries"
SEPARATOR = b"\t"
INFIX_SIZE = 2
# An arc is its byte, then whether it is its state's last, then the first arc of its target. The
# target 0 ends a string, and the root's arcs start at 1.
LAST_ARC = 0x100
TARGET_SHIFT = 9
# The letter of each universal part of speech that inflects. Other words are not looked up.
CLASSES = {"NOUN": "n", "VERB": "v", "AUX": "v", "ADJ": "a", "PRON": "p", "DET": "p", "": "nva"}
OPEN_CLASSES = "nva"
# The last part of a compound has at least this many letters, and the rest at least two.
MIN_HEAD = 4
MIN_MODIFIER = 2
_LONGEST_HEAD = 30


@cython.cclass
class Dictionary:
    """Finds the lemmas of a word in lower case, among the word classes whose letters are given."""

    _arcs: cython.uint[::1]

    def __init__(self, arcs: np.ndarray) -> None:
        self._arcs = arcs

    def __reduce__(self) -> tuple[type, tuple[np.ndarray]]:
        # A typed memory view cannot be pickled.
        return Dictionary, (np.asarray(self._arcs),)

    @cython.ccall
    def lemmas(self, word: str, classes: str) -> list[str]:
        """Return the lemmas that are listed for the word."""
        form: bytes = word.encode("utf-8", "replace")
        state: cython.uint = self._follow(form + SEPARATOR, 1)
        found: list[str] = []
        if state:
            for letter in classes:
                if rules := self._follow(letter.encode(), state):
                    for rule in self._endings(rules):
                        infix, cut = rule[0], rule[1]
                        stem = form[: infix - 1] + form[infix - 1 + INFIX_SIZE :] if infix else form
                        found.append((stem[: len(stem) - cut] + rule[2:-1]).decode())
        return found if len(classes) == 1 else list(dict.fromkeys(found))

    @cython.ccall
    def compound_lemmas(self, word: str, classes: str) -> list[str]:
        """Return the word's lemmas, if it inflects as the longest listed word that it ends in."""
        start: cython.Py_ssize_t
        for start in range(max(MIN_MODIFIER, len(word) - _LONGEST_HEAD), len(word) - MIN_HEAD + 1):
            if heads := self.lemmas(word[start:], classes):
                return [word[:start] + head for head in heads]
        return []

    @cython.ccall
    def likely_lemmas(self, word: str, classes: str) -> list[str]:
        """Return the lemmas of a word that is not listed: as a compound, or in another class."""
        if classes not in OPEN_CLASSES:
            return []
        if lemmas := self.compound_lemmas(word, classes):
            return lemmas
        # Either the part of speech is wrong, or the word has changed its class.
        others = self.lemmas(word, OPEN_CLASSES)
        return list(dict.fromkeys([*others, word])) if others else []

    @cython.cfunc
    def _follow(self, path: bytes, state: cython.uint) -> cython.uint:
        """Return the state that these bytes lead to, or 0."""
        byte: cython.uchar
        for byte in path:
            if not state:
                return 0
            # Literal masks compile to plain C.
            while self._arcs[state] & 0xFF != byte:
                if self._arcs[state] & 0x100:
                    return 0
                state += 1
            state = self._arcs[state] >> 9
        return state

    @cython.cfunc
    def _endings(self, state: cython.uint) -> list[bytes]:
        """Return all the bytes that can follow a state."""
        if not state:
            return [b""]
        found: list[bytes] = []
        while True:
            arc: cython.uint = self._arcs[state]
            first = bytes((arc & 0xFF,))
            for rest in self._endings(arc >> 9):
                found.append(first + rest)
            if arc & 0x100:
                return found
            state += 1


@cache
def load_dictionary(lang: str) -> Dictionary | None:
    """Return the language's dictionary, if it has one."""
    if not (path := FOLDER / f"{lang}.npz").is_file():
        return None
    with np.load(path) as stored:
        # The file has each arc's four bytes in separate rows, which compress better.
        return Dictionary(np.ascontiguousarray(stored["arcs"].T).view("<u4").ravel())
