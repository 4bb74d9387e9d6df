"""What the readers and writers of several formats have in common."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from ...errors import InputError, MultipointerError
from ...trees import Node, SecondaryEdge, Sentence, Tree, TreeError

_T = TypeVar("_T")

EMPTY_TAG = "-NONE-"
# Switchboard's marks of disfluency, such as `E_S` and `\[`, were not spoken either.
EMPTY_TAGS = frozenset({EMPTY_TAG, "-DFL-"})
ROOT_LABELS = frozenset({"", "ROOT", "TOP", "VROOT", "root", "top", "vroot"})
ESCAPE_CODE = "x(?:0[09A-D]|1[C-F]|2[03589D]|3D|5C|85|A0|1680|200[0-9A]|202[89F]|205F|3000|FEFF)"
"""White space, NUL, the byte order mark and `#%()-=\\`. No writer escapes anything else, so a word
`#xAB#` is left alone."""
CHARACTER_ESCAPE = f"#{ESCAPE_CODE}#"
"""How a character is written where the format has no way of its own: `#x20#` is a space."""

_CHARACTER_ESCAPE = re.compile(CHARACTER_ESCAPE)
# A comment keeps single spaces between other characters, and no other white space.
_SPECIAL_IN_COMMENT = re.compile(rf"[^\S ]|\0|(?<!\S) | (?!\S)|#(?={ESCAPE_CODE}[#\s\0])")
_LINE_BREAKS = re.compile(r"[\0\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")


class Repair(InputError):
    """A fault that a reader has put right. It is yielded before its sentence, to warn of it."""


class UnwritableError(MultipointerError):
    """A sentence that a format cannot hold."""


def escape_character(match: re.Match[str]) -> str:
    return f"#x{ord(match[0]):02X}#"


def escape_comment(text: str) -> str:
    """Escape the white space that a comment would lose."""
    return _SPECIAL_IN_COMMENT.sub(escape_character, text)


def unescape_characters(text: str) -> str:
    return _CHARACTER_ESCAPE.sub(_character, text) if "#x" in text else text


def _character(match: re.Match[str]) -> str:
    return chr(int(match[0][2:-1], 16))


def one_line(text: str) -> str:
    """Return the text with a space for its tabs, line breaks and NULs."""
    return _LINE_BREAKS.sub(" ", text)


def value_or_none(value: str | None) -> str | None:
    return None if value in ("", "--", "_") else value


def quote(text: str) -> str:
    """Return a piece of the input, short enough for a message."""
    return repr(text if len(text) <= 40 else text[:40] + "...")


def attempt(parse: Callable[..., _T], *arguments: object) -> _T | InputError:
    try:
        return parse(*arguments)
    except InputError as error:
        return error


def build_tree(
    nodes: Sequence[Node], n_words: int, edges: Iterable[SecondaryEdge], lines: Sequence[int]
) -> Tree:
    """Call `Tree.build`, and report a fault at the line of its node."""
    try:
        return Tree.build(nodes, n_words, edges)
    except TreeError as error:
        node = n_words if error.node is None else error.node
        raise InputError(str(error), line=lines[node]) from None


def require_tree(sentence: Sentence) -> Tree:
    if sentence.tree is None:
        raise UnwritableError(
            f"the sentence {quote(sentence.text)} has no constituent tree, which this format "
            "needs: write conllu or jsonl instead"
        )
    return sentence.tree


def phrases_bottom_up(tree: Tree) -> list[int]:
    """Return the phrases from left to right, each after those below it."""
    ordered, pending = [], [tree.root]
    while pending:
        ordered.append(phrase := pending.pop())
        pending += [child for child in tree.children[phrase] if child > tree.root]
    return ordered[:0:-1]
