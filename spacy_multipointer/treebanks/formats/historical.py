"""The style of the Penn historical corpora and their kin, in `.psd` files.

An id and notes stand in the tree like words, and an empty element has no `-NONE-` above it:
`( (IP-MAT (CODE <P_3>) (NP-SBJ *con*) (VBD left)) (ID TALE,3.1))`.

A word stays as it is written, also where IcePaHC joins a lemma to it.
"""

import re
from dataclasses import replace

from ...trees import Sentence, Word
from .bracket_trees import parse_brackets
from .common import EMPTY_TAG, ROOT_LABELS
from .nested import Bracket, parse_nested
from .penn import unescape_word

_ID = re.compile(r"\((?:ID|ID-LOCAL|ID-CORPUS|VERSION)\s")
_CLAUSE = re.compile(r"\((?:IP-(?:MAT|SUB|INF|IMP|SMC|PPL|ABS)|CP-(?:QUE|REL|THT|ADV))")
_NOTE_OR_TRACE = re.compile(r"\(CODE\s|\([A-Z][^\s()]*+\s++(?:0\s*+\)|\*)")
_NOTES = frozenset({"ID", "CODE", "META", "METADATA", "VERSION"})
_IDS = ("ID", "ID-LOCAL", "ID-CORPUS")
_EMPTY = re.compile(r"0|\*(?:.*\*)?(?:-[0-9]+)?")
# Under these tags, `0` and `*` are in the text. GreynirCorpus writes its tags in lower case.
_LITERAL_TAG = re.compile(r"NUM(?!\w*P)|CD|SYM|LS|FW|PU|-NONE-|[a-z]|\W+$")


def may_be_historical(text: str) -> bool:
    """Return whether any stretch of a file is worth the slower test of `is_historical`."""
    return bool(_ID.search(text) or _CLAUSE.search(text))


def is_historical(text: str, line: int) -> bool:
    """Return whether a tree has an id beside it, or this style's clauses with its notes or traces.

    Notes and traces alone show nothing: other treebanks have a label CODE and a word `*`.
    """
    if _CLAUSE.search(text) and _NOTE_OR_TRACE.search(text):
        return True
    for tree in parse_nested(text, line) if _ID.search(text) else ():
        for part in tree.brackets if tree.label in ROOT_LABELS else ():
            if part.label in _IDS and len(tree.children) > 1:
                return True
            if part.label in _NOTES and _ID.search(part.format()) and part.brackets:
                return True
    return False


class HistoricalParser:
    """A tree that holds nothing but notes, such as a page number, passes them to the next."""

    def __init__(self) -> None:
        self._comments: list[str] = []

    def __call__(self, text: str, line: int) -> list[Sentence]:
        sentences = []
        for tree in parse_nested(text, line):
            top = Bracket("", [tree])
            notes = _take_notes(top)
            ids = (note for name in _IDS for note in notes if note[0] == name and top.children)
            id = next(ids, None)
            self._comments += (" ".join(note) for note in notes if note is not id and note[1])
            if top.children:
                annotations = _rewrite_leaves(tree)
                (sentence,) = parse_brackets(tree.format(), line)
                words = tuple(map(_annotate, sentence.words, annotations))
                comments, self._comments = tuple(self._comments), []
                sentences.append(replace(sentence, words=words, id=id and id[1], comments=comments))
        return sentences


def _take_notes(top: Bracket) -> list[tuple[str, str]]:
    """Remove the notes, and the phrases that held nothing else. Each is a label and a text."""
    notes: list[tuple[str, str]] = []
    for item in top.walk():
        if isinstance(item, Bracket) and item.label in _NOTES:
            has_fields = any(field.label in _IDS for field in item.brackets)
            notes += map(_note, item.brackets if has_fields else [item])
            item.children = []
    for item in reversed(list(top.walk())):
        if isinstance(item, Bracket) and item.children:
            item.children = [
                c for c in item.children if isinstance(c, str) or c.label not in _NOTES
            ]
            if not item.children:
                item.label = "CODE"
    return notes


def _note(bracket: Bracket) -> tuple[str, str]:
    words = (item for item in bracket.walk() if isinstance(item, str))
    return bracket.label, unescape_word(" ".join(words))


def _rewrite_leaves(tree: Bracket) -> list[list[tuple[str, str]]]:
    """Make each leaf `(TAG word)`. Returns what else stood in each, as `(lemma ...)` does."""
    annotations = []
    for item in tree.walk():
        if not isinstance(item, Bracket) or not (words := item.words):
            continue
        if len(item.children) == 1 and _is_empty(item.label, words[0]):
            item.children = [Bracket(EMPTY_TAG, [words[0]])]
        elif all(inner.label.islower() for inner in item.brackets):
            annotations.append(list(map(_note, item.brackets)))
            item.children = ["#x20#".join(words)]
        else:
            annotations.append([])
    return annotations


def _is_empty(label: str, word: str) -> bool:
    return _EMPTY.fullmatch(word) is not None and not _LITERAL_TAG.match(label)


def _annotate(word: Word, annotations: list[tuple[str, str]]) -> Word:
    if not annotations:
        return word
    others = "|".join(f"{name}={value}" for name, value in annotations if name != "lemma")
    return word._replace(lemma=dict(annotations).get("lemma") or None, misc=others or None)
