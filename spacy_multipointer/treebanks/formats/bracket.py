"""Penn Treebank brackets: `(S (NP-SBJ (PRP It)) (VP (VBD snowed)))`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...errors import InputError
from ...trees import Sentence
from .bracket_blocks import Block, read_blocks
from .bracket_trees import format_brackets, parse_brackets
from .common import UnwritableError, quote, require_tree
from .penn import escape_word

_INDEXED = re.compile(r"[0-9]+=.")


def read(lines: Iterable[str]) -> Iterator[Sentence | InputError]:
    return read_blocks(lines, _parse_block)


def _parse_block(block: Block) -> list[Sentence]:
    if block.tail.lstrip().startswith(("(", ")")):
        return parse_brackets(block.text + block.tail, block.line)
    sentences = parse_brackets(block.text, block.line)
    if block.id is not None:
        sentences[0] = replace(sentences[0], id=block.id)
    if block.tail:
        sentences[-1] = replace(sentences[-1], comments=(block.tail.strip(),))
    return sentences


def parse_tree(text: str) -> Sentence:
    """Read one tree, on any number of lines."""
    sentences = parse_brackets(text.replace("\r", " "))
    if len(sentences) != 1:
        raise InputError(f"expected one tree, but found {len(sentences)}")
    return sentences[0]


def write(sentences: Iterable[Sentence]) -> Iterator[str]:
    return (format_tree(sentence) + "\n" for sentence in sentences)


def format_tree(sentence: Sentence) -> str:
    """The tree on one line. Crossing branches are refused."""
    if require_tree(sentence).is_discontinuous:
        raise UnwritableError(
            f"the sentence {quote(sentence.text)} has crossing branches, which plain brackets "
            "cannot hold: write discbracket, or ask for trees without them, with `--continuous` "
            'on `parse` and `convert` or `config={"continuous": True}` on the `multipointer` pipe'
        )
    leaves = [escape_word(word.text, penn=True) for word in sentence.words]
    if all(map(_INDEXED.match, leaves)):
        # These words would make the tree pass for discbracket.
        leaves = [leaf.replace("=", "#x3D#", 1) for leaf in leaves]
    return format_brackets(sentence, leaves, root_label="")
