"""Trees in the Penn Treebank's own labels, over words spelt and spaced as people type them."""

import re
from collections.abc import Container, Sequence
from dataclasses import replace
from itertools import pairwise

from spacy_multipointer.trees import Node, Sentence, Tree, Word

LABELS = frozenset(
    re.findall(
        r"\S+",
        """S SBAR SBARQ SINV SQ ADJP ADVP CONJP FRAG INTJ LST NAC NML NP PP PRN PRT QP RRC UCP VP
        WHADJP WHADVP WHNP WHPP X""",
    )
)
# In the order in which several are written on one phrase.
_FUNCTIONS = re.findall(
    r"\S+", "BNF DIR EXT LOC MNR PRP TMP ADV NOM TTL CLF DTV LGS PRD PUT SBJ VOC CLR TPC HLN"
)
OPENING, CLOSING = "``", "''"
_QUOTE_TAGS = (OPENING, CLOSING, '"', "'")
_DIRECTIONS = dict.fromkeys(("“", "‘", "`", "``"), OPENING) | dict.fromkeys("”’", CLOSING)
_CLINGS_LEFT = re.compile(r"[,.;:?!%]+|n'?t|'(s|d|m|ll|re|ve)", re.IGNORECASE)
# Written as one word, and cut in two by the treebank.
_FUSED = re.compile(r"(gon|wan) na|(got|out) ta|(lem|gim) me|i m|(it|that|let|what) s", re.I)


def in_penn_style(sentence: Sentence, *, unwrapped: Container[str]) -> Sentence:
    """Phrases labelled as in `unwrapped` give way to their children, and other strangers are X."""
    tree = sentence.tree
    assert tree is not None
    tree = splice_out(tree, {p for p in tree.phrases if tree.nodes[p].label in unwrapped})
    nodes = [Node(node.parent, coindex=node.coindex) for node in tree.nodes[: tree.root]]
    nodes += [Node(-1, tree.nodes[tree.root].label), *map(_relabelled, tree.nodes[tree.root + 1 :])]
    words = _spaced(_with_paired_quotes(sentence.words))
    return replace(sentence, words=words, tree=replace(tree, nodes=tuple(nodes)))


def splice_out(tree: Tree, phrases: Container[int]) -> Tree:
    """The phrases' children take their places."""
    if not phrases:
        return tree
    nodes = []
    for node in tree.nodes:
        parent = node.parent
        while parent in phrases:
            parent = tree.nodes[parent].parent
        nodes.append(node._replace(parent=parent))
    return Tree.build(nodes, tree.n_words)


def wrap(tree: Tree, parent: int, words: range, label: str) -> Tree:
    """With a new phrase over the parent's children that start among the words."""
    nodes = list(tree.nodes)
    for child in tree.children[parent]:
        if tree.yields[child][0] in words:
            nodes[child] = nodes[child]._replace(parent=len(nodes))
    return Tree.build([*nodes, Node(parent, label)], tree.n_words)


def _relabelled(phrase: Node) -> Node:
    if phrase.label not in LABELS:
        phrase = phrase._replace(label="X")
    if phrase.function is None:
        return phrase
    own = phrase.function.split("-")
    return phrase._replace(function="-".join(f for f in _FUNCTIONS if f in own) or None)


def _with_paired_quotes(words: Sequence[Word]) -> list[Word]:
    result = list(words)
    spoken = [n for n, word in enumerate(words) if not word.is_empty]
    quotes = [n for n in spoken if words[n].tag in _QUOTE_TAGS]
    if not quotes:
        return result
    content = [n for n in spoken if any(map(str.isalnum, words[n].text))] or [0]
    single = [n for n in quotes if words[n].text in "'`‘’"]
    for text, marks in (("'", single), ('"', [n for n in quotes if n not in single])):
        # A quotation can begin in an earlier sentence.
        is_open = len(marks) % 2 == 1 and (
            marks[-1] > content[-1] or _ends_quotation([words[n] for n in spoken if n < marks[0]])
        )
        for mark in marks:
            is_open = mark < content[0] or (mark < content[-1] and not is_open)
            tag = _DIRECTIONS.get(words[mark].text, OPENING if is_open else CLOSING)
            is_open = tag == OPENING
            result[mark] = words[mark]._replace(text=text, tag=tag)
    return result


def _ends_quotation(before: Sequence[Word]) -> bool:
    """True of `Come here,` but not of `She said,`."""
    return len(before) > 1 and before[-1].text in ",.?!" and before[-2].tag not in ("VBD", "VBZ")


def _spaced(words: list[Word]) -> tuple[Word, ...]:
    for left, right in pairwise(n for n, word in enumerate(words) if not word.is_empty):
        if _touch(words[left], words[right]):
            words[left] = words[left]._replace(space_after=False)
    return tuple(words)


def _touch(left: Word, right: Word) -> bool:
    if left.tag == "HYPH" and right.tag == "CC" and right.text.lower() == "or":
        return False
    return (
        left.tag in (OPENING, "-LRB-", "$")
        or left.text == "#"
        or right.tag in (CLOSING, "-RRB-", "POS")
        or _is_link(left)
        or _is_link(right)
        or bool(_CLINGS_LEFT.fullmatch(right.text) or _FUSED.fullmatch(f"{left.text} {right.text}"))
    )


def _is_link(word: Word) -> bool:
    return word.tag == "HYPH" or word.text in "/—" or (word.tag == "SYM" and word.text in "-–")
