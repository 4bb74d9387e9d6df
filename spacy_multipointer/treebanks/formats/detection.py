"""Tell a file's format from its first lines."""

import re

from .bracket_blocks import LEAF

_JSON = re.compile(r'\{.*"words"\s*:\s*\[')
_EXPORT = re.compile(r"^[ \t]*#(?:BOS[ \t]+\S|FORMAT[ \t]+[0-9]|BOT[ \t]+[A-Z]+\s*$)", re.MULTILINE)
_CONLL_ROW = re.compile(
    r"^ *[0-9]+(?:[-.][0-9]+)?(?:(?:\t[^\t\n]*){5}\t(?:[0-9]+|_)\t"
    r"|(?:[ \t]+[^ \t\n]+){5}[ \t]+(?:[0-9]+|_)(?:[ \t]+[^ \t\n]+){3}[ \t]*$)",
    re.MULTILINE,
)
# Opening brackets, up to a leaf or to a depth that no prose has.
_TREE_START = re.compile(
    r"^[ \t]*(?:<[^<>()\n]*>[ \t]*)*\(\s*+([^\s()]*+)\s*+\("
    r"(?:(?:\s*+[^\s()]++\s*+\(){50}|(?:\s*+[^\s()]*+\s*+\(){0,50}+"
    r"\s*+[^\s()]++[ \t\n]++[^ \t\n()]++\s*+\)\s*+(?:[()]|\Z))",
    re.MULTILINE,
)
_PROSE = re.compile(r"^\w", re.MULTILINE)
_INDEXED = re.compile(r"[0-9]+=")
_WORDS_AFTER_TAB = re.compile(r"\) *\t+[^\t\n]")


def detect_format(head: str) -> str | None:
    """The treebank format that the start of a file shows, if any."""
    text = head.lstrip()
    if text.startswith("<"):
        if re.search(r"<(?:\w+:)?alpino_ds\b|<treebank>\s*</", text):
            return "alpino"
        if re.search(r"<(?:\w+:)?(?:graph|terminals)\b", text):
            return "tiger"
    if _JSON.match(text):
        return "jsonl"
    if _EXPORT.search(text):
        return "export"
    if _is_conll(text):
        return "conllu"
    if match := _TREE_START.search(text):
        label = match[1]
        if label.isupper() or not label or not _PROSE.search(text, 0, match.start()):
            return _bracket_dialect(text[match.start() :])
    if text.startswith("<") and re.search(r"<(?:sub)?corpus\b", text):
        return "tiger"
    return None


def _is_conll(text: str) -> bool:
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith("#")][:20]
    rows = [line for line in lines if _CONLL_ROW.match(line)]
    # Ten words of prose can have numbers in the same places, but hardly an underscore as well.
    return 2 * len(rows) >= len(lines) and any("\t" in row or " _" in row for row in rows)


def _bracket_dialect(text: str) -> str:
    """A few leaves prove nothing: `0=0` can be a word, and an index can be mistyped."""
    leaves = LEAF.findall(text)
    if 4 * sum(_INDEXED.match(leaf) is not None for leaf in leaves) > 3 * len(leaves):
        return "discbracket"
    if 4 * sum(map(str.isdecimal, leaves)) > 3 * len(leaves) and _WORDS_AFTER_TAB.search(text):
        return "discbracket"
    return "bracket"
