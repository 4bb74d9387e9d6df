"""Penn Treebank brackets: `(S (NP-SBJ (PRP It)) (VP (VBD snowed)))`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...errors import InputError
from ...trees import Sentence
from .bracket_blocks import Block, read_blocks
from .bracket_trees import format_brackets, parse_brackets
from .common import UnwritableError, quote, require_tree
from .historical import is_historical, parse_historical
from .penn import escape_word
from .untagged import is_phrase_label, parse_untagged

_INDEXED = re.compile(r"[0-9]+=.")


def read(lines: Iterable[str]) -> Iterator[Sentence | InputError]:
    return read_blocks(lines, _BlockParser())


class _BlockParser:
    """Reads the blocks of one file, each in the dialect that it shows."""

    # After a tree in which all words have tags, one that lacks some is taken to be damaged.
    _has_tags = False

    def __call__(self, block: Block) -> list[Sentence]:
        if block.tail.lstrip().startswith(("(", ")")):
            return self._parse(block.text + block.tail, block.line)
        sentences = self._parse(block.text, block.line)
        if sentences and block.id is not None:
            sentences[0] = replace(sentences[0], id=block.id)
        if sentences and block.tail:
            comments = (*sentences[-1].comments, block.tail.strip())
            sentences[-1] = replace(sentences[-1], comments=comments)
        return sentences

    def _parse(self, text: str, line: int) -> list[Sentence]:
        if is_historical(text) and _is_balanced(text):
            return parse_historical(text, line)
        try:
            sentences = parse_brackets(text, line)
        except InputError:
            may_mix = not self._has_tags
            if _is_balanced(text) and (untagged := parse_untagged(text, line, may_mix=may_mix)):
                return untagged
            raise
        self._has_tags = self._has_tags or not any(
            word.tag is None or is_phrase_label(word.tag) for word in sentences[0].words
        )
        return sentences


def _is_balanced(text: str) -> bool:
    return text.count("(") == text.count(")")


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
