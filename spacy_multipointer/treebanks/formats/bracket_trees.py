"""The notation that plain and discontinuous brackets share."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import itemgetter

from ...errors import InputError
from ...trees import ROOT_LABEL, Node, Sentence, Tree, Word
from .common import EMPTY_TAG, EMPTY_TAGS, ROOT_LABELS, quote, require_tree
from .limits import MAX_PARTS, check_size, too_long
from .penn import join_label, split_features, split_label, split_tag, unescape_word

# Scorers leave this label out, so a tree that is given it scores as it did without a root.
_ADDED_ROOT = Node(-1, "TOP")
# Only ASCII white space separates: words may hold other kinds.
_PIECE = re.compile(r"[ \t\n]*+([^ \t\n)]*+)[ \t\n]*+([^ \t\n)]*+)([ \t\n)]*+)(.*)", re.DOTALL)
# Floresta writes a punctuation mark as `(.)`. A tag such as `$.` has lost its word.
_BARE_MARK = re.compile(r"[^\w$]+")
_CACHE_SIZE = 20_000

_Piece = tuple[Word | None, tuple[object, ...], int]


def parse_brackets(text: str, line: int = 1) -> list[Sentence]:
    """Return the trees in a text that starts on `line`, with their words in the order of the
    leaves.
    """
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
    try:
        pieces = list(map(_PIECES.__getitem__, texts))
    except InputError as error:
        raise InputError(error.cause, line=line + _lines_before_fault(texts)) from None
    return [check_size(_build(tree, line), line) for tree in _split_trees(pieces, line)]


class _PieceCache(dict[str, _Piece]):
    """Most pieces recur, and looking one up costs a fraction of reading it. The cache is emptied
    when full, since an `lru_cache` takes more memory the longer it has been evicting."""

    def __missing__(self, text: str) -> _Piece:
        if len(self) >= _CACHE_SIZE:
            self.clear()
        piece = self[text] = _read_piece(text)
        return piece


_PIECES = _PieceCache()


def _read_piece(text: str) -> _Piece:
    """Read the text between two opening brackets.

    Return its word or `None`, the node's fields after its parent, and the number of phrases that
    end here, which is -1 where one starts.
    """
    match = _PIECE.fullmatch(text)
    assert match is not None
    label, word, closing, rest = match.groups()
    n_closed = closing.count(")")
    if rest or (word and not n_closed):
        cause = f"expected '(TAG word)' or '(LABEL (...))', not {quote('(' + text.strip())}"
        raise InputError(cause)
    if not word and text.startswith(f"{label})") and _BARE_MARK.fullmatch(label):
        return Word(label, label), ("", None, False, None, None, None), n_closed - 1
    label, lemma, morph = split_features(label)
    if not word:
        if n_closed:
            raise InputError(f"the bracket {quote('(' + label + ')')} lacks a tag or a word")
        label, function, coindex = split_label(label)
        return None, (label, function, False, coindex, morph, None), -1
    tag, function, coindex = split_tag(label)
    leaf = Word(unescape_word(word), tag, None, lemma, morph, True, tag in EMPTY_TAGS)
    return leaf, ("", function, False, coindex, None, None), n_closed - 1


def _lines_before_fault(texts: Sequence[str]) -> int:
    n_lines = 0
    for text in texts:
        try:
            _read_piece(text)
        except InputError:
            break
        n_lines += text.count("\n")
    return n_lines


def _split_trees(pieces: list[_Piece], line: int) -> list[list[_Piece]]:
    # The phrases closed so far, less those opened: a tree ends where that comes to 0.
    balances = list(accumulate(map(itemgetter(2), pieces)))
    if max(balances, default=0) > 0:
        raise InputError("a ')' closes nothing", line=line)
    ends = [0]
    while ends[-1] < len(pieces):
        ends.append(balances.index(0, ends[-1]) + 1)
    return [pieces[start:end] for start, end in pairwise(ends)]


def _build(pieces: list[_Piece], line: int) -> Sentence:
    """Return one tree's sentence. Brackets come in pre-order, so no node is renumbered."""
    if len(pieces) > MAX_PARTS:
        raise too_long(line)
    words = tuple(filter(None, map(itemgetter(0), pieces)))
    # This loop is most of the time that reading takes, and `Node(...)` is slower.
    new = tuple.__new__
    first_word, first_fields, _ = pieces[0]
    if first_word is None and first_fields[0] in ROOT_LABELS:
        phrases = [new(Node, (-1, *first_fields))]
        pieces = pieces[1:]
    else:
        phrases = [_ADDED_ROOT]
    leaves, last = [], len(words)
    parent = (last,)
    path = [(-1,), parent]
    for word, fields, n_closed in pieces:
        if word is None:
            if not fields[0]:
                if parent != path[1]:
                    raise InputError("a bracket inside the tree has no label", line=line)
                # `(ROOT ( (S ...)))` has the root twice.
                path.append(parent)
                continue
            phrases.append(new(Node, parent + fields))
            last += 1
            path.append(parent := (last,))
        else:
            leaves.append(new(Node, parent + fields))
            if n_closed:
                del path[-n_closed:]
                parent = path[-1]
    return Sentence(words, Tree(tuple(leaves + phrases), len(words)))


def format_brackets(
    sentence: Sentence,
    leaves: Sequence[str],
    *,
    top: int | None = None,
    root_label: str = ROOT_LABEL,
) -> str:
    """Return the tree under `top` on one line, with `leaves` in place of the words."""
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
        if number < tree.n_words:
            word = words[number]
            tag = word.tag or word.pos or (EMPTY_TAG if word.is_empty else "--")
            parts.append(f" ({join_label(tag, function, coindex, True)} {leaves[number]})")
        else:
            parts.append(f" ({join_label(label or root_label, function, coindex, False)}")
            pending.append(-1)
            pending += children[number][::-1]
    return "".join(parts)[1:]
