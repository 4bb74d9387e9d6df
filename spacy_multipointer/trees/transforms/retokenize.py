"""Both trees, carried over to another tokenization of the same characters.

1. Each old word passes to its *main part*: the new token that holds most of its letters and digits
   (or else most of its characters; the first of equals).
2. A token that receives several words takes the place of the highest, in each tree apart.
   Punctuation yields to other words, and the first of equals wins. The others' dependents become
   the token's own, and phrases that are left without words vanish.
3. A token that receives none is a sister, without a function, of the main part of the word that it
   was cut from. It depends on that part as `punct` if it is punctuation, and otherwise as `dep`.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from ...errors import MultipointerError
from .. import NO_HEAD, DependencyTree, Node, Sentence, Tree, Word
from ..alternatives import for_each_alternative
from ..constituents import renumber_edges
from .arrangement import invert
from .empties import drop_empty
from .heads import choose_heads
from .punctuation import is_punctuation


class _Alignment(NamedTuple):
    heirs: list[int]
    """For each old word, its main part."""
    hosts: list[int]
    """For each new token, itself if it is a main part, or else the main part that it joins."""
    ends: list[int]
    """For each new token, the characters up to its end, white space not counted."""

    def choose(self, rank: Callable[[int], tuple[int, ...]]) -> list[int]:
        """For each new token, the first word of the lowest rank among those of its host."""
        best: dict[int, int] = {}
        for word, heir in enumerate(self.heirs):
            if heir not in best or rank(word) < rank(best[heir]):
                best[heir] = word
        return [best[host] for host in self.hosts]


@for_each_alternative
def retokenize(sentence: Sentence, texts: Sequence[str]) -> Sentence:
    """Return the sentence with `texts` as its words, less any that are white space.

    Empty elements are dropped. If the words change, so is what refers to them by number: the
    enhanced dependencies and extra rows of CoNLL-U.
    """
    sentence = drop_empty(sentence)
    texts = [text for text in texts if text.strip()]
    if texts == [word.text for word in sentence.words]:
        return sentence
    alignment = _align(sentence, texts)
    if not texts:
        return Sentence((), id=sentence.id, comments=sentence.comments, document=sentence.document)
    tree, arcs = sentence.tree, sentence.dependencies
    sources = alignment.choose(_rank_in_tree(sentence.words, tree))
    if tree is not None:
        tree = _carry_tree(tree, alignment, sources)
    if arcs is not None:
        sources = alignment.choose(_rank_in_dependencies(sentence.words, arcs))
        arcs = _carry_dependencies(arcs, alignment, sources, texts)
    words = _carry_words(sentence.words, alignment, sources, texts)
    result = Sentence(words, tree, arcs, sentence.id, sentence.comments, (), sentence.document)
    had_heads = sentence.tree is not None and any(node.is_head for node in sentence.tree.nodes)
    return complete_heads(result) if had_heads else result


def retokenize_order(
    sentence: Sentence, texts: Sequence[str], positions: Sequence[int]
) -> list[int]:
    """Return each new token's position in another order of the words, given each old word's."""
    sources = _align(sentence, texts).choose(_rank_in_tree(sentence.words, sentence.tree))
    return invert(sorted(range(len(texts)), key=lambda token: positions[sources[token]]))


@for_each_alternative
def complete_heads(sentence: Sentence) -> Sentence:
    """Mark a head in each phrase that has none, and keep the other marks."""
    tree = sentence.tree
    if tree is None:
        return sentence
    headed = {node.parent for node in tree.nodes if node.is_head}
    if headed.issuperset(range(tree.root, len(tree.nodes))):
        return sentence
    nodes = list(tree.nodes)
    for phrase, child, _ in choose_heads(sentence.words, tree):
        if phrase not in headed:
            nodes[child] = nodes[child]._replace(is_head=True)
    return replace(sentence, tree=replace(tree, nodes=tuple(nodes)))


def without_space(text: str) -> str:
    return "".join(text.split())


def _align(sentence: Sentence, texts: Sequence[str]) -> _Alignment:
    old = [without_space(word.text) for word in sentence.words]
    new = [without_space(text) for text in texts]
    characters = "".join(old)
    if characters != "".join(new):
        name = f"sentence {sentence.id}" if sentence.id else repr(sentence.text[:60])
        raise MultipointerError(
            f"the tokens {' '.join(texts)[:60]!r} do not spell {name}: "
            "a new tokenization may differ in white space only"
        )
    old_ends, new_ends = list(accumulate(map(len, old))), list(accumulate(map(len, new)))

    def largest_part(end: int, length: int, ends: Sequence[int]) -> int:
        start = end - length
        part = best = min(bisect_right(ends, start), len(ends) - 1)
        best_size = (0, 0)
        while start < end:
            piece = characters[start : min(end, ends[part])]
            if (size := (sum(map(str.isalnum, piece)), len(piece))) > best_size:
                best, best_size = part, size
            start, part = ends[part], part + 1
        return best

    heirs = [largest_part(end, len(old[word]), new_ends) for word, end in enumerate(old_ends)]
    main_parts = {heir for heir, text in zip(heirs, old, strict=True) if text}
    hosts = [
        token if token in main_parts else heirs[largest_part(end, len(new[token]), old_ends)]
        for token, end in enumerate(new_ends)
    ]
    # A word of white space alone has no part of its own, and joins a neighbour.
    return _Alignment([hosts[heir] for heir in heirs] if hosts else [], hosts, new_ends)


def _is_minor(word: Word) -> int:
    return 2 if not word.text.strip() else is_punctuation(word)


def _rank_in_tree(words: Sequence[Word], tree: Tree | None) -> Callable[[int], tuple[int, ...]]:
    """A word is as high as the highest phrase that it heads."""
    depths = [0] * len(words)
    if tree is not None:
        depths += [0] * (len(tree.nodes) - tree.n_words)
        for node in (*tree.phrases, *range(tree.n_words)):
            parent = tree.nodes[node].parent
            is_head = tree.head_words[node] == tree.head_words[parent]
            depths[node] = depths[parent] if is_head else depths[parent] + 1
    return lambda word: (_is_minor(words[word]), depths[word])


def _rank_in_dependencies(
    words: Sequence[Word], arcs: DependencyTree
) -> Callable[[int], tuple[int, ...]]:
    """Punctuation with dependents counts as a word: passing it over could close a cycle."""
    dependents: dict[int, list[int]] = {}
    for word, head in enumerate(arcs.heads):
        dependents.setdefault(head, []).append(word)
    depths, downward = {NO_HEAD: 0}, list(dependents[NO_HEAD])
    for word in downward:
        depths[word] = depths[arcs.heads[word]] + 1
        downward += dependents.get(word, ())
    return lambda word: (0 if word in dependents else _is_minor(words[word]), depths[word])


def _carry_tree(tree: Tree, alignment: _Alignment, sources: Sequence[int]) -> Tree:
    shift = len(sources) - tree.n_words
    numbers = {node: node + shift for node in range(tree.root, len(tree.nodes))} | {-1: -1}
    nodes = []
    for token, source in enumerate(sources):
        if alignment.hosts[token] == token:
            numbers[source] = token
            nodes.append(tree.nodes[source])
        else:
            nodes.append(Node(tree.nodes[source].parent))
    nodes = [Node(numbers[node.parent], *node[1:]) for node in (*nodes, *tree.nodes[tree.root :])]
    return Tree.build(nodes, len(sources), renumber_edges(tree.secondary_edges, numbers))


def _carry_dependencies(
    arcs: DependencyTree, alignment: _Alignment, sources: Sequence[int], texts: Sequence[str]
) -> DependencyTree:
    heads, labels = [], []
    for token, source in enumerate(sources):
        if (host := alignment.hosts[token]) == token:
            head = arcs.heads[source]
            heads.append(NO_HEAD if head == NO_HEAD else alignment.heirs[head])
            labels.append(arcs.labels[source])
        else:
            heads.append(host)
            labels.append("punct" if is_punctuation(Word(texts[token])) else "dep")
    confidences = arcs.confidences and tuple(arcs.confidences[source] for source in sources)
    return DependencyTree(tuple(heads), tuple(labels), confidences)


def _carry_words(
    old: Sequence[Word], alignment: _Alignment, sources: Sequence[int], texts: Sequence[str]
) -> tuple[Word, ...]:
    spaced = "".join(word.text + " " * word.space_after for word in old)
    gaps = set(accumulate(map(len, (spaced + "$").split()[:-1])))
    words = []
    for token, text in enumerate(texts):
        word, space_after = old[sources[token]], alignment.ends[token] in gaps
        if alignment.hosts[token] != token:
            mark = Word(text, pos=word.pos and "PUNCT")
            is_cut_off_mark = is_punctuation(Word(text)) and not is_punctuation(word)
            word = mark if is_cut_off_mark else Word(text, word.tag, word.pos)
        elif text != word.text:
            word = Word(text, word.tag, word.pos, morph=word.morph)
        words.append(word._replace(space_after=space_after, enhanced=None))
    return tuple(words)
