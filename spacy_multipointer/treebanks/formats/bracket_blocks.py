"""Find the trees among the lines of a bracket file, so that a broken one takes no other along."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from ...errors import InputError
from ...trees import Sentence
from .common import attempt, quote
from .limits import MAX_PARTS

LEAF = re.compile(r"\([ \t]*[^ \t\n()]+[ \t]+([^ \t\n()]+)[ \t]*\)")

_ROOT = re.compile(r"\([ \t]*(?:(?:V?ROOT|TOP)[ \t]*)?(?:\(|$)")
_OPEN_ROOT = re.compile(r"\([ \t]*(?:V?ROOT|TOP)")
_SENTENCE_TAG = re.compile(r"""<(?:S|seg|segment|su|msg)\b[^>]*?\bid=["']?([^\s"'>]+)""", re.I)
_MARKUP_BEFORE_TREE = re.compile(r"(?:<[^<>()]*>[ \t]*)+(?=\([^()]*\()")
_MARKUP_AFTER_TREE = re.compile(r"(?<=\))(?:[ \t]*</\w+>)+$")
_TAB_AFTER_BRACKET = re.compile(r"\) *\t")
# How a line of a header can start: `(c) 1995`.
_ASIDE = re.compile(r"\([^()]+\) +\w")
_WIDE_SPACE = r"[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]"
_HAS_WIDE_SPACE = re.compile(_WIDE_SPACE)
# White space beside a bracket or after a label, but not in or as a word: `(CD 10<no-break>000)`.
_LAYOUT_SPACE = re.compile(
    rf"(?:^|(?<=[()]))\s++|(?<!\s)\s++(?=\(|$)|(?<=\()[^\s()]++{_WIDE_SPACE}\s*+"
)
# `\)` before a bracket or white space can also be the word `\` and its end, as in `(SYM \)`.
_ESCAPED_OPENING = re.compile(r"(?<!\\)\\\(")
_ESCAPED_CLOSING = re.compile(r"(?<!\\)\\\)(?=[^\s()])")
_DOUBTFUL_CLOSING = re.compile(r"(?<!\\)\\\)(?=[ \t]*\))")
_DOUBTFUL_IN_WORD = re.compile(r"(?<![\s\\])\\\)(?=[ \t]*\))")
_COMMENT_MARKS = ("<", "*x*", "#", "%", ";", "//")
# As CorpusSearch writes them.
_LONG_COMMENT_STARTS, _LONG_COMMENT_ENDS = ("/*", "/~*"), ("*/", "*~/")


@dataclass
class TreeBlock:
    """The lines of a tree, or of several that share a line."""

    line: int
    indent: int
    id: str | None
    lines: list[str] = field(default_factory=list)
    depth: int = 0
    n_doubtful: int = 0
    """The closing brackets that may be escaped ones, as only the balance can show."""
    tail: str = ""
    """What follows the tree after a tab."""

    @property
    def text(self) -> str:
        text = "\n".join(self.lines)
        if self.n_doubtful and self.depth == -self.n_doubtful:
            return _DOUBTFUL_CLOSING.sub("#x29#", text)
        if self.n_doubtful and self.depth < 0:
            # Of `(SYM \))` and `(NFP :\))`, the second is the likelier to be escaped.
            return _DOUBTFUL_IN_WORD.sub("#x29#", text)
        return text

    def add(self, text: str) -> None:
        if "\t" in text:
            text = self._take_tail(text)
        if text.endswith(">"):
            text = _MARKUP_AFTER_TREE.sub("", text)
        if "\\" in text:
            text = _ESCAPED_CLOSING.sub("#x29#", _ESCAPED_OPENING.sub("#x28#", text))
            self.n_doubtful += len(_DOUBTFUL_CLOSING.findall(text))
        self.lines.append(text)
        self.depth += text.count("(") - text.count(")")

    def _take_tail(self, text: str) -> str:
        depth, start = self.depth, 0
        for match in _TAB_AFTER_BRACKET.finditer(text):
            end = match.end()
            depth += text.count("(", start, end) - text.count(")", start, end)
            if depth == 0:
                self.tail = text[end:]
                return text[:end]
            start = end
        return text


def read_blocks(
    lines: Iterable[str], parse: Callable[[TreeBlock], list[Sentence]]
) -> Iterator[Sentence | InputError]:
    for block in _find_blocks(enumerate(lines, start=1), one_per_margin=False):
        result = attempt(parse, block) if isinstance(block, TreeBlock) else block
        yield from result if isinstance(result, list) else (result,)


def _find_blocks(
    lines: Iterator[tuple[int, str]], *, one_per_margin: bool
) -> Iterator[TreeBlock | InputError]:
    """Yield the blocks. With `one_per_margin`, any bracket at the margin starts a new one."""
    block: TreeBlock | None = None
    raw: list[tuple[int, str]] = []
    next_id, in_header = None, True
    for number, line in lines:
        if not line.isascii():
            line = plain_layout(line)
        text = line.strip(" \t\r\n\f")
        if text.startswith("<"):
            if match := _SENTENCE_TAG.search(text):
                next_id = match[1]
            if match := _MARKUP_BEFORE_TREE.match(text):
                line = text = text[match.end() :]
        if block is not None and not _ends_block(block, line, text, one_per_margin):
            block.add(text)
            raw.append((number, line))
            if len(raw) > MAX_PARTS:
                yield from _recover(block, raw, one_per_margin)
                block, one_per_margin = None, True
            continue
        if block is not None:
            yield from _recover(block, raw, one_per_margin) if block.depth > 0 else (block,)
            block = None
        if text.startswith("(") and not (in_header and _ASIDE.match(text)):
            block, raw = TreeBlock(number, line.index("("), next_id), [(number, line)]
            block.add(text)
            next_id, in_header = None, False
        elif text.startswith(_LONG_COMMENT_STARTS):
            rest = chain([line], (later for _, later in lines))
            if not any(later.rstrip().endswith(_LONG_COMMENT_ENDS) for later in rest):
                yield InputError("the comment that starts here is not closed", line=number)
        elif text and not text.startswith(_COMMENT_MARKS) and (not in_header or _has_tree(text)):
            yield InputError(f"there is text outside the trees: {quote(text)}", line=number)
    if block is not None:
        yield from _recover(block, raw, one_per_margin) if block.depth > 0 else (block,)


def plain_layout(text: str) -> str:
    """Return the text with plain spaces for the wide ones that only lay out the brackets."""
    if not _HAS_WIDE_SPACE.search(text):
        return text
    return _LAYOUT_SPACE.sub(lambda match: _HAS_WIDE_SPACE.sub(" ", match[0]), text)


def _has_tree(text: str) -> bool:
    return ("))" in text or ") )" in text) and LEAF.search(text) is not None


def _ends_block(block: TreeBlock, line: str, text: str, one_per_margin: bool) -> bool:
    if text.startswith("("):
        at_margin = line.index("(") <= block.indent
        if len(block.lines) == 1 and _OPEN_ROOT.fullmatch(block.lines[0]) and not one_per_margin:
            return False
        if block.depth + block.n_doubtful > 0 and not at_margin:
            return False
        if block.depth > 0:
            return at_margin and (
                one_per_margin or _ROOT.match(text) is not None or _is_next_in_list(block, text)
            )
        # An indented rest belongs to a tree that a surplus bracket has closed too soon.
        return at_margin or _ROOT.match(text) is not None or _is_whole(block, text)
    if block.depth > 0:
        return text.startswith("</")
    return not text.startswith(")")


def _is_whole(block: TreeBlock, text: str) -> bool:
    return len(block.lines) == 1 and text.count("(") == text.count(")")


def _is_next_in_list(block: TreeBlock, text: str) -> bool:
    """Return whether this looks like a tree a line, of which the one before lacks a bracket."""
    first = block.lines[0]
    has_same_label = first.partition(" ")[0] == text.partition(" ")[0]
    return has_same_label and first.endswith("))") and _is_whole(block, text)


def _recover(
    block: TreeBlock, raw: list[tuple[int, str]], one_per_margin: bool
) -> Iterator[TreeBlock | InputError]:
    """Yield the trees that an unclosed one may have swallowed, if they have no root label."""
    if one_per_margin:
        yield block
    else:
        yield from _find_blocks(iter(raw), one_per_margin=True)
