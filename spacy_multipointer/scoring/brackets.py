"""Labelled brackets, counted as EVALB and disco-dop count them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from ..trees import Sentence, Tree
from .alignment import Block, Placed
from .conventions import Convention
from .counts import Counts, compare
from .deletion import Masks, mask_words

_SUFFIX = re.compile(r"(?<=.)[-=].*", re.DOTALL)
# A bracket file cannot hold the parentheses of a tag such as `N(soort,ev)`.
_SQUARE = str.maketrans("()", "[]")

# A phrase's category or a word's tag, its mask, and its function.
_Item = tuple[str | None, int, str | None]


class _Items(NamedTuple):
    phrases: list[_Item]
    words: list[_Item]


def count_brackets(block: Block, convention: Convention) -> Iterator[dict[str, Any]]:
    """For each gold sentence, the fields of `Scores` that concern constituents."""
    if not any(sentence.tree for sentence, _ in block.gold):
        yield from ({} for _ in block.gold)
        return
    masks = mask_words(block, convention)
    if masks is None:
        yield {"left_out": Counts(gold=1)}
        return

    if convention.counts_root and len(_root_labels(block, convention)) > 1:
        # A root that only one side has, or that each names otherwise, says nothing of a parser.
        convention = replace(convention, counts_root=False)

    def start(item: _Item) -> int:
        return masks.units[(item[1] & -item[1]).bit_length() - 1]

    predicted = _items(block.predicted, masks.predicted, convention)
    shares = map(_Items, *(block.share_out(items, start) for items in predicted))
    is_parsed = any(sentence.tree for sentence, _ in block.predicted)
    for placed, word_masks, share in zip(block.gold, masks.gold, shares, strict=True):
        is_skipped = convention.scorer == "evalb" and not any(word_masks)
        if placed.sentence.tree is None or is_skipped:
            yield {}
        else:
            yield _count(_items([placed], [word_masks], convention), share, is_parsed)


def judge_brackets(block: Block, convention: Convention) -> Iterator[list[bool | None]]:
    """For each predicted sentence, whether each phrase is right; `None` if it does not count."""
    masks = mask_words(block, convention)
    if masks is None or not all(sentence.tree for sentence, _ in block.gold):
        masks = Masks([], [[0] * len(sentence.words) for sentence, _ in block.predicted], [])
    gold = _items(block.gold, masks.gold, convention) if masks.gold else _Items([], [])
    unmatched = Counter(item[:2] for item in gold.phrases)
    for (sentence, _), word_masks in zip(block.predicted, masks.predicted, strict=True):
        verdicts: list[bool | None] = []
        for item in _phrases(sentence.tree, word_masks, convention) if sentence.tree else ():
            verdicts.append(item and unmatched[item[:2]] > 0)
            if item:
                unmatched[item[:2]] -= 1
        yield verdicts[1:]


def _root_labels(block: Block, convention: Convention) -> set[str]:
    trees = (sentence.tree for sentence, _ in (*block.gold, *block.predicted))
    labels = (tree.nodes[tree.root].label for tree in trees if tree)
    return {convention.equal_labels.get(label, label) for label in labels}


def _count(gold: _Items, predicted: _Items, is_parsed: bool) -> dict[str, Any]:
    sides = gold, predicted
    expected, found = ([item[:2] for item in side.phrases] for side in sides)
    brackets = compare(expected, found)
    gapped = compare(*([b for b in side if _has_gap(b[1])] for side in (expected, found)))
    has_gaps = bool(gapped.gold or gapped.predicted)
    n_crossing = _count_crossing(*([mask for _, mask in side] for side in (expected, found)))
    by_label: dict[Any, tuple[list[int], list[int]]] = {}
    for index, side in enumerate((expected, found)):
        for label, mask in side:
            by_label.setdefault(label, ([], []))[index].append(mask)
    return {
        "brackets": brackets,
        "discontinuous": gapped,
        "exact": Counts(int(is_parsed and _is_exact(brackets)), 1, int(is_parsed)),
        "discontinuous_exact": Counts(int(_is_exact(gapped)), 1, 1) if has_gaps else Counts(),
        "crossing": Counts(n_crossing, 1),
        "no_crossing": Counts(int(n_crossing == 0), 1),
        "two_or_less_crossing": Counts(int(n_crossing <= 2), 1),
        "tags": compare(*([word[:2] for word in side.words if word[0]] for side in sides)),
        "function_brackets": compare(gold.phrases, predicted.phrases),
        "word_functions": compare(*([word[1:] for word in side.words] for side in sides)),
        "functions": compare(
            *([i[1:] for i in side.phrases + side.words if i[2]] for side in sides)
        ),
        "by_label": {label: compare(*masks) for label, masks in by_label.items()},
    }


def _count_crossing(gold: Sequence[int], predicted: Sequence[int]) -> int:
    """Two phrases cross if they share a word and neither holds the other, so never in one tree."""
    shared = set(gold).intersection(predicted)
    missed = set(gold) - shared
    return sum(
        any(mask & other not in (0, mask, other) for other in missed)
        for mask in predicted
        if mask not in shared
    )


def _is_exact(counts: Counts) -> bool:
    return counts.matched == counts.gold == counts.predicted


def _has_gap(mask: int) -> bool:
    """Adding the lowest bit clears the lowest run of bits. Any that remain lie beyond a gap."""
    return bool(mask & (mask + (mask & -mask)))


def _items(side: Sequence[Placed], masks: Sequence[list[int]], convention: Convention) -> _Items:
    items = _Items([], [])
    for (sentence, _), word_masks in zip(side, masks, strict=True):
        if sentence.tree:
            items.phrases.extend(filter(None, _phrases(sentence.tree, word_masks, convention)))
            items.words.extend(_words(sentence, sentence.tree, word_masks, convention))
    return items


def _phrases(tree: Tree, word_masks: list[int], convention: Convention) -> list[_Item | None]:
    """The root and the phrases; `None` for one that does not count."""
    nodes = tree.nodes
    masks = word_masks + [0] * (len(nodes) - tree.n_words)
    for node in (*range(tree.n_words), *reversed(tree.phrases)):
        masks[nodes[node].parent] |= masks[node]
    if not convention.counts_root:
        masks[tree.root] = 0
    deleted, equal = convention.deleted_labels, convention.equal_labels
    items: list[_Item | None] = []
    for phrase, mask in zip(nodes[tree.root :], masks[tree.root :], strict=True):
        category = _without_suffix(phrase.label)
        label = equal.get(category, category)
        if not mask or category in deleted or label in deleted:
            items.append(None)
        else:
            items.append((label if convention.labelled else "", mask, phrase.function))
    return items


def _words(sentence: Sentence, tree: Tree, masks: list[int], convention: Convention) -> list[_Item]:
    tags = [word.tag or "" for word in sentence.words]
    if convention.scorer == "evalb":
        tags = [convention.equal_labels.get(tag, tag) for tag in tags]
    else:
        tags = list(map(_plain_tag, tags))
    return [
        (tag, mask, node.function)
        for tag, mask, node in zip(tags, masks, tree.nodes, strict=False)
        if mask
    ]


@lru_cache(maxsize=4096)
def _without_suffix(label: str) -> str:
    return _SUFFIX.sub("", label) if label[:1] != "-" else label


@lru_cache(maxsize=4096)
def _plain_tag(tag: str) -> str:
    return _without_suffix(tag).translate(_SQUARE)
