"""The style of the Penn historical corpora and their kin, in `.psd` files.

An id and notes stand in the tree like words, and an empty element has no `-NONE-` above it:
`( (IP-MAT (CODE <P_3>) (NP-SBJ *con*) (VBD left)) (ID TALE,3.1))`.
"""

import re
from dataclasses import replace

from ...trees import Sentence, Word
from .bracket_trees import parse_brackets
from .common import EMPTY_TAG
from .nested import Bracket, parse_nested
from .penn import unescape_word

# Other treebanks have phrases called META and CODE, and words such as `*` and `0`, so a tree must
# show one of these to be taken for this style.
_SIGNS = re.compile(
    r"""\((?:
        ID\s++[^\s()]++\s*+\)\s*+\)\s*+(?:\Z|\(\s*+\()     # an id at the end of the tree
      | \s*+\((?:ID\s|META\s++\(ID|VERSION\s++\()           # or at its start
      | CODE\s++[<{]
      | C\s++0\s*+\)
      | W[A-Z]*P(?:-[^\s()]*+)?\s++0\s*+\)
      | (?:NP|PP|ADJP|ADVP|QP|CP|IP|VP)
        (?:-[^\s()]++\s++\*|\s++\*(?:T\*|ICH\*|pro\*|-[0-9]))  # a trace right under a phrase
    )""",
    re.VERBOSE,
)
_NOTES = frozenset({"ID", "CODE", "META", "METADATA", "VERSION"})
_IDS = ("ID", "ID-LOCAL", "ID-CORPUS")
_EMPTY = re.compile(r"0|\*(?:.*\*)?(?:-[0-9]+)?")
# Under these tags, `0` and `*` are in the text. GreynirCorpus writes its tags in lower case.
_LITERAL_TAG = re.compile(r"NUM(?!\w*P)|CD|SYM|LS|FW|PU|-NONE-|[a-z]|\W+$")


def is_historical(text: str) -> bool:
    return _SIGNS.search(text) is not None


def parse_historical(text: str, line: int) -> list[Sentence]:
    """A tree that holds nothing but notes, such as a page number, is no sentence."""
    sentences = []
    for tree in parse_nested(text, line):
        top = Bracket("", [tree])
        notes = _take_notes(top)
        if top.children:
            annotations = _rewrite_leaves(tree)
            (sentence,) = parse_brackets(tree.format(), line)
            words = tuple(map(_annotate, sentence.words, annotations))
            id = next((note for name in _IDS for note in notes if note[0] == name), None)
            comments = tuple(" ".join(note) for note in notes if note is not id and note[1])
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
