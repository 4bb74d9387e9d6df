"""Tell a file's format from its first lines."""

import re

from .bracket_blocks import LEAF, plain_layout
from .conll2012 import ROW as CONLL_2012_ROW
from .conll_columns import declared_columns, is_2009_row
from .dialects import has_lemmas
from .untagged import is_phrase_label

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
_NESTED_START = re.compile(r"\(\s*+[^\s()]*+\s*+\(")
_BRACKET = re.compile(r"\(\s*+([^\s()]*+)|\)")
_PROSE = re.compile(r"^\w", re.MULTILINE)
_INDEXED = re.compile(r"[0-9]+=")
_WORDS_AFTER_TAB = re.compile(r"\) *\t+[^\t\n]")


def detect_format(head: str) -> str | None:
    """Return the treebank format that the start of a file shows, if any."""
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
    if conll := _conll_dialect(text):
        return conll
    text = "\n".join(map(plain_layout, text.split("\n")))
    if match := _TREE_START.search(text):
        label = match[1]
        if label.isupper() or not label or not _PROSE.search(text, 0, match.start()):
            return _bracket_dialect(text[match.start() :])
    if _is_untagged_tree(text) or (_NESTED_START.match(text) and has_lemmas(text)):
        return "bracket"
    if text.startswith("<") and re.search(r"<(?:sub)?corpus\b", text):
        return "tiger"
    return None


def _conll_dialect(text: str) -> str | None:
    if text.startswith("#") and declared_columns(text[1:].partition("\n")[0]):
        return "conllu"
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith("#")][:20]
    rows = [line for line in lines if CONLL_2012_ROW.fullmatch(line.strip())]
    has_header = text.startswith("#begin document")
    if (
        rows
        and 2 * len(rows) >= len(lines)
        and (has_header or "*" in rows[0].split()[5])
        and rows[0].split()[2] == "0"
    ):
        return "conll2012"
    rows = [line for line in lines if _CONLL_ROW.match(line) or is_2009_row(line.strip())]
    # Ten words of prose can have numbers in the same places, but hardly an underscore as well.
    is_conll = 2 * len(rows) >= len(lines) and any("\t" in row or " _" in row for row in rows)
    return "conllu" if is_conll else None


def _is_untagged_tree(text: str) -> bool:
    """Return whether the text starts with a bracket that has labels throughout, and no prose
    follows.
    """
    depth, labels = 0, []
    for match in _BRACKET.finditer(text) if text.startswith("(") else ():
        depth += -1 if match[0] == ")" else 1
        labels += [match[1]] if match[1] else []
        if depth == 0:
            rest, n_parts = text[match.end() :].lstrip(), len(text[: match.end()].split())
            has_labels = all(label[0].isupper() or label == "_" for label in labels)
            has_phrase = any(label.isupper() and is_phrase_label(label) for label in labels)
            is_flat = labels[:1] in (["S"], ["ROOT"], ["TOP"]) and n_parts > 2
            is_tree = has_labels and has_phrase and (len(labels) > 1 or is_flat)
            return is_tree and rest[:1] in ("", "(")
    return False


def _bracket_dialect(text: str) -> str:
    """Tell plain from discontinuous brackets by most leaves, since `0=0` can be a word too."""
    leaves = LEAF.findall(text)
    if 4 * sum(_INDEXED.match(leaf) is not None for leaf in leaves) > 3 * len(leaves):
        return "discbracket"
    if 4 * sum(map(str.isdecimal, leaves)) > 3 * len(leaves) and _WORDS_AFTER_TAB.search(text):
        return "discbracket"
    return "bracket"
