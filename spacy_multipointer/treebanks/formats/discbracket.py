"""Brackets whose leaves carry their position, so that branches can cross.

disco-dop writes `(S (VP (VB 0=Go) (RP 2=on)) (RB 1=now))`. In the older dialect the leaves are
bare positions, from 0 or 1, and the words follow the tree after a tab.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ...errors import InputError
from ...trees import Sentence, Tree
from .bracket_blocks import TreeBlock, read_blocks
from .bracket_trees import format_brackets, parse_brackets
from .common import one_line, require_tree
from .documents import all_comments
from .penn import escape_word, unescape_word

_POSITION = re.compile(r"[ \t]([0-9]{1,9})=(?=[^ \t\n()]*+[ \t\n]*+\))")
_IN_ORDER = list(map(str, range(500)))
_WORD = re.compile(r"[^ \t]+")


def read(lines: Iterable[str]) -> Iterator[Sentence | InputError]:
    return read_blocks(lines, parse_block)


def parse_block(block: TreeBlock) -> list[Sentence]:
    """Take out the positions, read the rest as plain brackets, and put the words in order."""
    parts = _POSITION.split(block.text)
    has_words = len(parts) > 1
    # disco-dop can leave out the word of an empty element.
    plain = " ".join(parts[::2]).replace("-NONE- )", "-NONE- *)")
    trees = parse_brackets(plain, block.line)
    try:
        if has_words:
            positions = parts[1::2]
            if len(positions) != sum(len(tree.words) for tree in trees):
                raise InputError("not every leaf is of the form 'position=word'")
            trees, tail = _place_words(trees, positions), block.tail
        else:
            trees[-1], tail = _fill_in_words(trees, block.tail)
    except InputError as error:
        raise InputError(error.cause, line=block.line) from None
    if tail or block.id:
        comments = tuple(filter(None, map(str.strip, tail.split("\t"))))
        trees[-1] = replace(trees[-1], id=block.id, comments=comments)
    return trees


def _place_words(trees: Iterable[Sentence], positions: list[str]) -> list[Sentence]:
    placed, end = [], 0
    for tree in trees:
        start, end = end, end + len(tree.words)
        placed.append(_sort_leaves(tree, positions[start:end]))
    return placed


def _fill_in_words(trees: Sequence[Sentence], tail: str) -> tuple[Sentence, str]:
    """Return a tree in the older dialect with its words, and what follows those on the line."""
    positions = [word.text for word in trees[0].words]
    if len(trees) > 1 or not all(text.isdecimal() and len(text) < 10 for text in positions):
        raise InputError("the leaves are neither 'position=word' nor bare positions")
    spelled, _, rest = tail.lstrip("\t").partition("\t")
    forms = _WORD.findall(spelled)
    if len(forms) != len(positions):
        forms, rest = _WORD.findall(tail), ""
    if len(forms) != len(positions):
        raise InputError(f"there are {len(positions)} leaves but {len(forms)} words after the tab")
    tree = _sort_leaves(trees[0], positions)
    words = (w._replace(text=unescape_word(f)) for w, f in zip(tree.words, forms, strict=True))
    return replace(tree, words=tuple(words)), rest


def _sort_leaves(as_written: Sentence, positions: list[str]) -> Sentence:
    if positions == _IN_ORDER[: len(positions)]:
        return as_written
    order, tree = _order_leaves(list(map(int, positions))), require_tree(as_written)
    nodes = [*map(tree.nodes.__getitem__, order), *tree.nodes[tree.root :]]
    return Sentence(tuple(map(as_written.words.__getitem__, order)), Tree.build(nodes, len(order)))


def _order_leaves(positions: Sequence[int]) -> list[int]:
    """Return the leaves in sentence order. Positions count from 0 or 1."""
    order = sorted(range(len(positions)), key=positions.__getitem__)
    for expected, leaf in enumerate(order, start=min(positions[order[0]], 1)):
        if positions[leaf] < expected:
            raise InputError(f"two leaves have the position {positions[leaf]}")
        if positions[leaf] > expected:
            raise InputError(f"no leaf has the position {expected}")
    return order


def write(sentences: Iterable[Sentence]) -> Iterator[str]:
    for sentence in sentences:
        yield "\t".join([format_tree(sentence), *map(one_line, all_comments(sentence))]) + "\n"


def format_tree(sentence: Sentence, *, node: int | None = None) -> str:
    """Return the tree on one line, or only its part under `node`. Comments are left out."""
    leaves = [f"{n}={escape_word(word.text, penn=False)}" for n, word in enumerate(sentence.words)]
    return format_brackets(sentence, leaves, top=node)


def write_words_apart(sentences: Iterable[Sentence]) -> Iterator[str]:
    """Write the older dialect, counting from 1 as treetools does."""
    for sentence in sentences:
        leaves = [str(position + 1) for position in range(len(sentence.words))]
        tree = format_brackets(sentence, leaves)
        words = " ".join(escape_word(word.text, penn=False) for word in sentence.words)
        yield f"{tree}\t{words}\n"
