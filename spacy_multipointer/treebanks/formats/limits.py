"""Limits on input, far above what treebanks need, so that a runaway file is refused quickly."""

from ...errors import InputError
from ...trees import Sentence

MAX_WORDS = 10_000
MAX_DEPTH = 2_000
MAX_PARTS = 100_000
"""The lines, brackets or XML elements of one sentence."""
MAX_LINE_LENGTH = 32_000_000
MAX_ENTITIES = 5_000
MAX_ENTITY_LENGTH = 200


def too_long(line: int | None = None) -> InputError:
    return InputError(
        f"the sentence is past the limit of {MAX_WORDS:,} words or {MAX_PARTS:,} lines, brackets "
        "or elements: split it, or see whether its end is missing",
        line=line,
    )


def too_deep(line: int | None = None) -> InputError:
    return InputError(f"the nesting is past the limit of {MAX_DEPTH:,} levels", line=line)


def check_size(sentence: Sentence, line: int | None = None) -> Sentence:
    """Return the sentence itself, if it has words and is within the limits."""
    if not sentence.words:
        raise InputError("the sentence has no words", line=line)
    if len(sentence.words) > MAX_WORDS:
        raise too_long(line)
    tree = sentence.tree
    if tree is not None and len(tree.phrases) > MAX_DEPTH:
        depths = [0] * len(tree.nodes)
        for phrase in tree.phrases:
            depths[phrase] = depths[tree.nodes[phrase].parent] + 1
        if max(depths) > MAX_DEPTH:
            raise too_deep(line)
    return sentence
