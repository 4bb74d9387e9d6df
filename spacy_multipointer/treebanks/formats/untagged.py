"""Brackets in which words can lack a tag, as NLTK's do: `(S (NP the goat) (VP ate (NP hay)))`."""

import re

from ...trees import Sentence
from . import discbracket
from .bracket_blocks import TreeBlock
from .bracket_trees import parse_brackets
from .common import EMPTY_TAG
from .nested import Bracket, parse_nested
from .penn import split_label

INDEXED_WORD = re.compile(r"[0-9]+=.")
_NO_TAG = "--"
_PHRASE = re.compile(
    r"S|SBARQ?|SINV|SQ|FRAG|PRT|INTJ|NAC|NX|UCP|CONJP|LST|RRC|(?:WH)?(?:N|V|P|A|ADJ|ADV|Q|D|I|C)P|V?ROOT|TOP",
    re.IGNORECASE,
)
_TRACE = re.compile(r"\*(?:(?:[A-Z]+|\?)\*)?(?:-[0-9]+)?")


def is_phrase_label(label: str) -> bool:
    return _PHRASE.fullmatch(split_label(label)[0]) is not None


def parse_untagged(text: str, line: int, *, may_mix: bool) -> list[Sentence] | None:
    """Return the trees, or `None` if no word lacks a tag or one seems to have lost it by damage.

    With `may_mix`, a tree can have words with tags beside words without.
    """
    trees = parse_nested(text, line)
    brackets = [item for tree in trees for item in tree.walk() if isinstance(item, Bracket)]
    bare = [bracket for bracket in brackets if bracket.words and len(bracket.children) > 1]
    labels = {bracket.label for bracket in brackets if len(bracket.children) > 1}
    singles = [bracket for bracket in brackets if bracket.words and len(bracket.children) == 1]
    # `(NP hay)` is a phrase, and `(NN hay)` a word with its tag.
    phrases = [b for b in singles if b.label in labels or is_phrase_label(b.label)]
    if not (bare or len(phrases) == len(singles)) or not all(
        bracket.children for bracket in brackets
    ):
        return None
    # Among words with tags, `(NNP New York)` is more likely one word than a phrase.
    is_clear = any(b.brackets for b in bare) or all(is_phrase_label(b.label) for b in bare)
    if len(phrases) < len(singles) and not (may_mix and is_clear):
        return None
    has_positions = all(INDEXED_WORD.match(word) for b in brackets for word in b.words)
    for bracket in (*bare, *phrases):
        bracket.children = [
            Bracket(_tag(child, bracket), [child]) if isinstance(child, str) else child
            for child in bracket.children
        ]
    tagged = " ".join(tree.format() for tree in trees)
    if has_positions:
        return discbracket.parse_block(TreeBlock(line, 0, None, [tagged]))
    return parse_brackets(tagged, line)


def _tag(word: str, phrase: Bracket) -> str:
    """Return a bare word's tag, which marks the empty elements of Penn's `.prd` files."""
    category = split_label(phrase.label)[0]
    if word == "0":
        is_empty = phrase.children[0] == word and category.startswith(("SBAR", "WH"))
    else:
        is_empty = bool(_TRACE.fullmatch(word)) and (word != "*" or len(phrase.children) == 1)
    return EMPTY_TAG if is_empty else _NO_TAG
