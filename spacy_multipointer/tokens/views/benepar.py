"""The Span and Token extensions of benepar, over trees that are made continuous."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span, Token

from ...errors import MultipointerError
from ...treebanks.formats.bracket_trees import format_brackets
from ...treebanks.formats.common import escape_character
from ...trees import ROOT_LABEL, Tree
from ...trees.transforms.continuous import make_continuous
from ...trees.transforms.functions import drop_functions
from ..conversion import entry_to_sentence
from ..storage.entries import token_entry
from ..storage.index import Entry

_BRACKET_NAMES = str.maketrans(
    {"(": "-LRB-", ")": "-RRB-", "{": "-LCB-", "}": "-RCB-", "[": "-LSB-", "]": "-RSB-"}
)
_WHITE_SPACE = re.compile(r"\s")


def enable_benepar_extensions() -> None:
    """Register benepar's extensions, in place of any others that have those names.

    Spans get `labels`, `parse_string`, `parent`, `children` and `constituents`, and Tokens get the
    first three. They show each tree made continuous.
    """
    for owner in (Span, Token):
        owner.set_extension("labels", getter=_labels, force=True)
        owner.set_extension("parse_string", getter=_parse_string, force=True)
        owner.set_extension("parent", getter=_parent, force=True)
    Span.set_extension("children", getter=_children, force=True)
    Span.set_extension("constituents", getter=_constituents, force=True)


class _Brackets(NamedTuple):
    tree: Tree
    """The sentence's tree, made continuous."""
    chains: dict[tuple[int, int], list[int]]
    """For a first and a last word, the nodes over just that stretch, highest first."""


class _Place(NamedTuple):
    doc: Doc
    entry: Entry
    brackets: _Brackets
    chain: list[int]

    def move(self, node: int) -> "_Place":
        words = self.brackets.tree.yields[node]
        return self._replace(chain=self.brackets.chains[words[0], words[-1]])

    def below(self) -> "list[_Place]":
        return list(map(self.move, self.brackets.tree.children[self.chain[-1]]))

    def span(self) -> Span:
        words = self.brackets.tree.yields[self.chain[0]]
        first, last = self.entry.token(self.doc, words[0]), self.entry.token(self.doc, words[-1])
        return self.doc[first.i : last.i + 1]

    def shown(self) -> list[int]:
        """The chain, with the root only if nothing else holds the sentence together."""
        has_spare_root = self.chain[0] == self.brackets.tree.root and len(self.chain) > 1
        return self.chain[1:] if has_spare_root else self.chain


_brackets: WeakKeyDictionary[Entry, _Brackets] = WeakKeyDictionary()


def _labels(owner: Span | Token) -> tuple[str, ...]:
    if (place := _find(owner)) is None:
        return ()
    tree = place.brackets.tree
    phrases = [node for node in place.shown() if node >= tree.root]
    return tuple(ROOT_LABEL if node == tree.root else tree.nodes[node].label for node in phrases)


def _parse_string(owner: Span | Token) -> str:
    if (place := _find(owner)) is None:
        return ""
    sentence = entry_to_sentence(place.doc, place.entry)
    words = tuple(w._replace(tag=w.tag and w.tag.translate(_BRACKET_NAMES)) for w in sentence.words)
    sentence = drop_functions(replace(sentence, words=words, tree=place.brackets.tree))
    return format_brackets(sentence, [_leaf(word.text) for word in words], top=place.shown()[0])


def _leaf(text: str) -> str:
    """Spell a word as benepar does, and so that NLTK reads it as one leaf."""
    leaf = _WHITE_SPACE.sub(escape_character, text.translate(_BRACKET_NAMES))
    # NLTK would take a final backslash to escape the bracket after it.
    return f"{leaf} " if leaf.endswith("\\") else leaf


def _parent(owner: Span | Token) -> Span | None:
    if (place := _find(owner)) is None:
        return None
    parent = place.brackets.tree.nodes[place.chain[0]].parent
    return None if parent < 0 else place.move(parent).span()


def _children(span: Span) -> Iterator[Span]:
    place = _find(span)
    return iter([child.span() for child in place.below()] if place else [])


def _constituents(span: Span) -> Iterator[Span]:
    top = _find(span)
    found, pending = [], [top] if top else []
    while pending:
        place = pending.pop()
        found.append(place.span())
        pending += reversed(place.below())
    return iter(found)


def _find(owner: Span | Token) -> _Place | None:
    """None for white space alone, which is in no tree."""
    tokens = [owner] if isinstance(owner, Token) else owner
    words = [token for token in tokens if not token.text.isspace()]
    if len(tokens) and not words:
        return None
    if words and (entry := token_entry(words[0], "constituents")):
        if (brackets := _brackets.get(entry)) is None:
            tree = make_continuous(entry_to_sentence(owner.doc, entry)).tree
            assert tree is not None
            brackets = _brackets[entry] = _Brackets(tree, _chains(tree))
        if chain := brackets.chains.get((entry.word(words[0]), entry.word(words[-1]))):
            return _Place(owner.doc, entry, brackets, chain)
    raise MultipointerError(
        f"{owner.text[:60]!r} is not a word, a sentence or a phrase of the continuous tree: "
        "`token._.constituent` gives the phrase around a word, with or without gaps"
    )


def _chains(tree: Tree) -> dict[tuple[int, int], list[int]]:
    chains: dict[tuple[int, int], list[int]] = {}
    for node in (tree.root, *tree.phrases, *range(tree.n_words)):
        chains.setdefault((tree.yields[node][0], tree.yields[node][-1]), []).append(node)
    return chains
