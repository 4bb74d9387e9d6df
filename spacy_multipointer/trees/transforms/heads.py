"""The head child of each phrase, from the treebank's functions or from rules."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from os import PathLike
from typing import Literal, NamedTuple

from .. import ROOT_LABEL, Sentence, Tree, Word
from ..alternatives import for_each_alternative
from .head_rules import HeadRule, HeadRules, load_head_rules
from .punctuation import is_punctuation

_HEAD_FUNCTION = "@HD"
# Alpino's phrases without `hd`: clauses go to their first word, lists to their first member.
_WITHOUT_HEAD = HeadRule(
    False, False, ("@CMP", "@RHD", "@WHD", "@NUCL", "@CNJ", "@MWP", "@DP", "@CJ")
)
# Features follow a tag as in `N|soort|ev`, `N(soort,ev)` or `NN[sg]`; `$(` is a tag of its own.
_FEATURES = re.compile(r"(?<=\w)[|(\[].*")

Reason = Literal["only child", "function", "rule", "fallback"]


class HeadChoice(NamedTuple):
    phrase: int
    child: int
    reason: Reason


class _Child(NamedTuple):
    node: int
    category: str | None
    """`None` for a word without a tag."""
    function: str | None


@for_each_alternative
def mark_heads(
    sentence: Sentence, rules: HeadRules | str | PathLike[str] | None = None
) -> Sentence:
    """Return the sentence with one child of each phrase marked as its head, in place of old marks.

    `rules` is a name or a path for `load_head_rules`, or what that returns. The head is the first
    of these that applies, and after the first step it is no punctuation or empty element where
    there is anything else:

    1. the child with the function `hd` or `HD`;
    2. the child that the rules for the phrase's category find;
    3. a child with the function `cmp`, `rhd`, `whd` or `nucl`, or the first `cnj`, `mwp`, `dp` or
       `CJ`;
    4. the first child from the side of the category's last rule, or else from the left.

    The root takes its largest child.
    """
    if isinstance(rules, str | PathLike):
        rules = load_head_rules(rules)
    if sentence.tree is None:
        return sentence
    heads = {choice.child for choice in choose_heads(sentence.words, sentence.tree, rules)}
    nodes = tuple(
        node if node.is_head == (number in heads) else node._replace(is_head=not node.is_head)
        for number, node in enumerate(sentence.tree.nodes)
    )
    return replace(sentence, tree=replace(sentence.tree, nodes=nodes))


def choose_heads(
    words: Sequence[Word], tree: Tree, rules: HeadRules | None = None
) -> Iterator[HeadChoice]:
    """Yield the head of the root and of each phrase, and what decided it."""
    rules = rules or HeadRules({})
    weights = _weights(words, tree)
    for phrase in (tree.root, *tree.phrases):
        nodes = tree.children[phrase]
        if len(nodes) == 1:
            yield HeadChoice(phrase, nodes[0], "only child")
        elif nodes:
            children = [_describe(words, tree, node) for node in nodes]
            best = max(weights[node] for node in nodes)
            eligible = [child for child in children if weights[child.node] == best]
            marked = [child for child in eligible + children if child.function == _HEAD_FUNCTION]
            if marked:
                yield HeadChoice(phrase, marked[0].node, "function")
            else:
                yield _choose_unmarked(tree, phrase, eligible, rules)


def _choose_unmarked(
    tree: Tree, phrase: int, children: list[_Child], rules: HeadRules
) -> HeadChoice:
    label = ROOT_LABEL if phrase == tree.root else tree.nodes[phrase].label.upper()
    searches = rules.by_label.get(label, ())
    for rule in searches:
        if (index := _search(rule, children, rules)) is not None:
            if index > 1 and children[index - 1].category in rules.conjunctions:
                index -= 2
            return HeadChoice(phrase, children[index].node, "rule")
    if len(children) == 1:
        return HeadChoice(phrase, children[0].node, "only child")
    if (index := _search(_WITHOUT_HEAD, children, rules)) is not None:
        return HeadChoice(phrase, children[index].node, "function")
    if phrase == tree.root and not searches:
        head = max(children, key=lambda child: len(tree.yields[child.node]))
    else:
        head = children[-1 if searches and searches[-1].from_right else 0]
    return HeadChoice(phrase, head.node, "fallback")


def _search(rule: HeadRule, children: Sequence[_Child], rules: HeadRules) -> int | None:
    order = range(len(children))[:: -1 if rule.from_right else 1]
    for symbols in [rule.symbols] if rule.by_position else zip(rule.symbols):
        for index in order:
            _, category, function = children[index]
            if category in symbols or function in symbols:
                return index
            # A word without a tag may have any: whatever is neither a function nor a category.
            if category is None and any(s[0] != "@" and s not in rules.by_label for s in symbols):
                return index
    return None


def _weights(words: Sequence[Word], tree: Tree) -> list[int]:
    """For each node: 0 if it is empty, 1 if it holds only punctuation, and otherwise 2."""
    weights = [0 if word.is_empty else 1 if is_punctuation(word) else 2 for word in words]
    weights += [0] * (len(tree.nodes) - tree.n_words)
    for node in (*range(tree.n_words), *reversed(tree.phrases)):
        parent = tree.nodes[node].parent
        weights[parent] = max(weights[parent], weights[node])
    return weights


def _describe(words: Sequence[Word], tree: Tree, number: int) -> _Child:
    node = tree.nodes[number]
    name = node.label or words[number].tag
    return _Child(number, _category(name), node.function and f"@{node.function.upper()}")


@lru_cache(maxsize=4096)
def _category(name: str | None) -> str | None:
    return _FEATURES.sub("", name).upper() if name else None
