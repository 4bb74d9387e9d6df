"""Brackets whose leaves carry their position, so that branches can cross.

disco-dop writes `(S (VP (VB 0=Go) (RP 2=on)) (RB 1=now))`. In the older dialect the leaves are
bare positions, from 0 or 1, and the words follow the tree after a tab.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from ..errors import InputError
from ..trees import ROOT_LABEL, Sentence, Tree, Word
from .bracket_blocks import Block, find_blocks
from .bracket_trees import format_brackets, parse_brackets
from .common import EMPTY_TAG, attempt, one_line, quote, require_tree
from .penn import escape_word, unescape_word

__all__ = ["format_tree", "parse_tree", "read", "write", "write_words_apart"]

_WORD = re.compile(r"[^ \t]+")


def read(lines: Iterable[str]) -> Iterator[Sentence | InputError]:
    for block in find_blocks(lines):
        result = attempt(_parse_block, block) if isinstance(block, Block) else block
        yield from result if isinstance(result, list) else (result,)


def parse_tree(text: str) -> Sentence:
    """Read one tree, in either dialect."""
    results = list(read(text.split("\n")))
    for result in results:
        if isinstance(result, InputError):
            raise result
    if len(results) != 1:
        raise InputError(f"expected one tree, but found {len(results)}")
    assert isinstance(results[0], Sentence)
    return results[0]


def _parse_block(block: Block) -> list[Sentence]:
    *others, last = parse_brackets(block.text, block.line, unescape=False)
    try:
        return [
            *(_place_words(other, "", None) for other in others),
            _place_words(last, block.tail, block.id),
        ]
    except InputError as error:
        raise InputError(error.cause, line=block.line) from None


def _place_words(as_written: Sentence, tail: str, id: str | None) -> Sentence:
    indices, marks, texts = zip(*[w.text.partition("=") for w in as_written.words], strict=True)
    has_words = any(marks)
    for index, mark, word in zip(indices, marks, as_written.words, strict=True):
        if not (index.isdecimal() and len(index) < 10 and bool(mark) == has_words):
            raise InputError(f"the leaf {quote(word.text)} is not of the form 'position=word'")
    order = _order_leaves(list(map(int, indices)))
    if has_words:
        forms = [texts[leaf] for leaf in order]
    else:
        spelled, _, tail = tail.lstrip("\t").partition("\t")
        forms = _WORD.findall(spelled)
        if len(forms) != len(order):
            forms, tail = _WORD.findall(f"{spelled} {tail}"), ""
        if len(forms) != len(order):
            raise InputError(f"there are {len(order)} leaves but {len(forms)} words after the tab")

    words = []
    for form, leaf in zip(forms, order, strict=True):
        tag = as_written.words[leaf].tag
        if not form and tag != EMPTY_TAG:
            raise InputError(f"the leaf {quote(indices[leaf] + '=')} has no word")
        words.append(
            Word(unescape_word(form or "*"), tag, None, None, None, True, tag == EMPTY_TAG)
        )
    tree = require_tree(as_written)
    if order != list(range(len(order))):
        leaves = [tree.nodes[leaf] for leaf in order]
        tree = Tree.build([*leaves, *tree.nodes[tree.root :]], tree.n_words)
    comments = tuple(filter(None, map(str.strip, tail.split("\t")))) if tail else ()
    return Sentence(tuple(words), tree, id=id, comments=comments)


def _order_leaves(positions: Sequence[int]) -> list[int]:
    """The leaves in sentence order. Positions count from 0 or 1."""
    order = sorted(range(len(positions)), key=positions.__getitem__)
    for expected, leaf in enumerate(order, start=min(positions[order[0]], 1)):
        if positions[leaf] < expected:
            raise InputError(f"two leaves have the position {positions[leaf]}")
        if positions[leaf] > expected:
            raise InputError(f"no leaf has the position {expected}")
    return order


def write(sentences: Iterable[Sentence]) -> Iterator[str]:
    for sentence in sentences:
        yield "\t".join([format_tree(sentence), *map(one_line, sentence.comments)]) + "\n"


def format_tree(sentence: Sentence, *, node: int | None = None, functions: bool = True) -> str:
    """The tree on one line, or only its part under `node`. Comments are left out."""
    leaves = [f"{n}={escape_word(word.text, penn=False)}" for n, word in enumerate(sentence.words)]
    return format_brackets(sentence, leaves, top=node, root_label=ROOT_LABEL, functions=functions)


def write_words_apart(sentences: Iterable[Sentence]) -> Iterator[str]:
    """The older dialect, counting from 1 as treetools does."""
    for sentence in sentences:
        leaves = [str(position + 1) for position in range(len(sentence.words))]
        tree = format_brackets(sentence, leaves, top=None, root_label=ROOT_LABEL, functions=True)
        words = " ".join(escape_word(word.text, penn=False) for word in sentence.words)
        yield f"{tree}\t{words}\n"
