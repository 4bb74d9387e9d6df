"""Rewrite the brackets of some treebanks as those of the Penn Treebank."""

import re

from ...trees import Sentence
from .common import EMPTY_TAG, ROOT_LABELS, escape_character
from .untagged import is_phrase_label

_LABEL = re.compile(r"\([ \t]*+([^\s()]++)")
_COLON_LABEL = re.compile(r"([^a-z]+):([^a-z:]+)")
_INNERMOST = re.compile(r"\(\s*+([^\s()]++)\s++([^\s()]++)(?:[ \t]++([^\s()]++))?\s*+\)")
_ELLIPSIS = re.compile(r"\*(?:0\*)?")
_SEPARATOR = re.compile(r"\(\s*(?:END_OF_TEXT_UNIT|@\S+)\s*\)")


def without_colons(text: str) -> str:
    """Rewrite TüBa-D/Z's `NX:ON` as `NX-ON`, if every label of the tree is of that form."""
    if ":" not in text or text.count(":") < text.count("(") - 1:
        return text
    labels = [label for label in _LABEL.findall(text) if label not in ROOT_LABELS]
    # Tags alone show nothing, since some tag sets have a colon in every tag.
    has_phrase = len(labels) > len(_INNERMOST.findall(text))
    if not (has_phrase and all(map(_COLON_LABEL.fullmatch, labels))):
        return text
    return _LABEL.sub(_with_hyphen, text)


def _with_hyphen(match: re.Match[str]) -> str:
    if not (parts := _COLON_LABEL.fullmatch(match[1])):
        return match[0]
    label, function = re.sub("-", escape_character, parts[1]), parts[2]
    return (
        f"({label}" if function == "--" else f"({label}-{re.sub('^-', escape_character, function)}"
    )


def has_lemmas(text: str) -> bool:
    """Return whether the leaves are `(tag word lemma)`, as in CESS and AnCora.

    Two words without tags, as in `(NP old goats)`, seldom start alike as a word and its lemma do.
    """
    leaves = [leaf for leaf in _INNERMOST.findall(text) if not _ELLIPSIS.fullmatch(leaf[1])]
    pairs = [leaf for leaf in leaves if leaf[2] and not is_phrase_label(leaf[0])]
    n_alike = sum(word[:2].lower() == lemma[:2].lower() for _, word, lemma in pairs)
    return 4 * len(pairs) > 3 * len(leaves) and 3 * n_alike >= len(pairs)


def with_lemmas_as_features(text: str) -> str:
    """Move each lemma into its tag, as SPMRL does, and mark `(sn *0*)` as an empty element."""
    return _INNERMOST.sub(_lemma_leaf, text)


def _lemma_leaf(match: re.Match[str]) -> str:
    tag, word, lemma = match.groups()
    if lemma:
        return f"({tag}##lem={lemma}## {word})"
    return f"({tag} ({EMPTY_TAG} {word}))" if _ELLIPSIS.fullmatch(word) else match[0]


def is_separator(text: str) -> bool:
    """Return whether this is one of the marks between the trees of Penn's `.prd` files."""
    return _SEPARATOR.fullmatch(text) is not None


def speaker_code(sentence: Sentence) -> str | None:
    """Return the speaker, if the tree is only Switchboard's `(CODE (SYM SpeakerA1) (. .))`."""
    tree, first = sentence.tree, sentence.words[0].text
    if tree is None or not first.lower().startswith("speaker"):
        return None
    return first if [tree.nodes[phrase].label for phrase in tree.phrases] == ["CODE"] else None
