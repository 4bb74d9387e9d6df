"""The notation that plain and discontinuous brackets share."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from ..errors import InputError
from ..trees import Node, Sentence, Tree, Word
from .common import EMPTY_TAG, ROOT_LABELS, quote, require_tree
from .limits import MAX_PARTS, check_size, too_long
from .penn import has_features, join_label, split_label, split_tag, unescape_word

__all__ = ["format_brackets", "parse_brackets"]

# Scorers leave this label out, so a tree that is given it scores as it did without a root.
_ADDED_ROOT = Node(-1, "TOP")
# Only ASCII white space separates: words may hold other kinds.
_PIECE = re.compile(r"[ \t\n]*+([^ \t\n)]*+)[ \t\n]*+([^ \t\n)]*+)([ \t\n)]*+)(.*)", re.DOTALL)

_Piece = tuple[Word | None, tuple[object, ...], int]


def parse_brackets(text: str, line: int = 1, *, unescape: bool = True) -> list[Sentence]:
    """The trees in a text that starts on `line`, with their words in the order of the leaves."""
    before, *texts = text.split("(")
    if before.strip():
        raise InputError(f"there is text outside the trees: {quote(before.strip())}", line=line)
    surplus = text.count(")") - len(texts)
    if surplus < 0:
        if len(texts) > MAX_PARTS:
            raise too_long(line)
        cause = f"the tree that starts here is not closed: it lacks {-surplus} ')'"
        raise InputError(cause, line=line)
    if surplus > 0:
        raise InputError(f"the tree that starts here has {surplus} ')' too many", line=line)
    read_piece = _read_piece if unescape else _read_raw_piece
    try:
        pieces = list(map(read_piece, texts))
    except InputError as error:
        raise InputError(error.cause, line=line + _lines_before_fault(texts)) from None
    return [check_size(_build(tree, n_words), line) for tree, n_words in _split_trees(pieces, line)]


def _read(text: str, unescape: Callable[[str], str]) -> _Piece:
    """What lies between two opening brackets: a word or none, the node's fields after its parent,
    and the number of phrases that end here."""
    match = _PIECE.fullmatch(text)
    assert match is not None
    label, word, closing, rest = match.groups()
    n_closed = closing.count(")")
    if rest or (word and not n_closed):
        cause = f"expected '(TAG word)' or '(LABEL (...))', not {quote('(' + text.strip())}"
        raise InputError(cause)
    if not word:
        if n_closed:
            raise InputError(f"the bracket {quote('(' + label + ')')} lacks a tag or a word")
        label, function, coindex = split_label(label)
        return None, (label, function, False, coindex, None, None), -1
    tag, function, coindex = split_tag(label)
    leaf = Word(unescape(word), tag, None, None, None, True, tag == EMPTY_TAG)
    return leaf, ("", function, False, coindex, None, None), n_closed - 1


# Most pieces recur, and looking one up costs a fraction of reading it.
@lru_cache(maxsize=32768)
def _read_piece(text: str) -> _Piece:
    return _read(text, unescape_word)


@lru_cache(maxsize=32768)
def _read_raw_piece(text: str) -> _Piece:
    return _read(text, str)


def _lines_before_fault(texts: Sequence[str]) -> int:
    n_lines = 0
    for text in texts:
        try:
            _read_raw_piece(text)
        except InputError:
            break
        n_lines += text.count("\n")
    return n_lines


def _split_trees(pieces: list[_Piece], line: int) -> list[tuple[list[_Piece], int]]:
    trees = []
    start = end = depth = n_words = 0
    for word, fields, n_closed in pieces:
        end += 1
        if word is None:
            if depth and not fields[0]:
                raise InputError("a bracket inside the tree has no label", line=line)
            depth += 1
            continue
        n_words += 1
        depth -= n_closed
        if depth <= 0:
            if depth < 0:
                raise InputError("a ')' closes nothing", line=line)
            if end - start > MAX_PARTS:
                raise too_long(line)
            trees.append((pieces[start:end], n_words))
            start, n_words = end, 0
    return trees


def _build(pieces: list[_Piece], n_words: int) -> Sentence:
    """Brackets come in the tree's own order, so the nodes need no renumbering."""
    new = tuple.__new__
    first_word, first_fields, _ = pieces[0]
    if first_word is None and first_fields[0] in ROOT_LABELS:
        phrases = [new(Node, (-1, *first_fields))]
        pieces = pieces[1:]
    else:
        phrases = [_ADDED_ROOT]
    words, leaves = [], []
    parent = last = n_words
    path = [-1, parent]
    for word, fields, n_closed in pieces:
        node = new(Node, (parent,) + fields)  # noqa: RUF005 (unpacking is slower)
        if word is None:
            phrases.append(node)
            parent = last = last + 1
            path.append(parent)
        else:
            words.append(word)
            leaves.append(node)
            if n_closed:
                del path[-n_closed:]
                parent = path[-1]
    return Sentence(tuple(words), Tree(tuple(leaves + phrases), n_words))


def format_brackets(
    sentence: Sentence, leaves: Sequence[str], *, top: int | None, root_label: str, functions: bool
) -> str:
    """The tree under `top` on one line, with `leaves` in place of the words."""
    tree = require_tree(sentence)
    nodes, children, words = tree.nodes, tree.children, sentence.words
    parts = []
    pending = [tree.root if top is None else top]
    while pending:
        number = pending.pop()
        if number < 0:
            parts.append(")")
            continue
        _, label, function, _, coindex, _, _ = nodes[number]
        if not functions:
            function = None
        if number < tree.n_words:
            word = words[number]
            tag = word.tag or word.pos or (EMPTY_TAG if word.is_empty else "--")
            if function and has_features(tag):
                function = None
            parts.append(f" ({join_label(tag, function, coindex)} {leaves[number]})")
        else:
            parts.append(f" ({join_label(label or root_label, function, coindex)}")
            pending.append(-1)
            pending += children[number][::-1]
    return "".join(parts)[1:]
