"""What a node is in itself: its name and its attributes."""

import operator
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache

from ..trees import count_gaps
from .conditions import Condition
from .tree_index import TreeIndex

TextTest = Callable[[str | None], bool]

# Hyphens and equals signs that are a regular expression's own syntax.
_NO_SEPARATORS = re.compile(r"\\[^-=]|\(\?(?:<?=|P=|[a-z]*-)|\[\^?[^\]=-](?:[^\]=]*[^\]=-])?\]")
_NUMBER = re.compile(r"\\d|(?<![{,0-9])[0-9]")
_LETTER = re.compile(r"(?<!\\)[A-Za-z]")


def regex_test(regex: re.Pattern[str]) -> TextTest:
    # Labels and tags are few, and most words recur.
    @lru_cache(maxsize=1 << 16)
    def test(text: str | None) -> bool:
        return text is not None and regex.search(text) is not None

    return test


@dataclass
class HasName(Condition):
    """A phrase answers to its label, a leaf to its text, and a tag to both `tag` and `pos`."""

    test: TextTest

    def keep(self, index: TreeIndex, nodes: Collection[int]) -> Collection[int]:
        names, words, n_words, test = index.names, index.words, index.n_words, self.test
        return [n for n in nodes if test(names[n]) or (n < n_words and test(words[n].pos))]


class HasFullLabel(Condition):
    """Tregex's regular expressions see a label with its function and co-index: `NP-SBJ-1`.

    Only one that asks for those does so here, by a function that it spells out, or by a name and
    a separator or a number. Otherwise `/P$/` would find `S-TMP`, and `/-/` every subject.
    """

    def __init__(self, regex: re.Pattern[str]) -> None:
        self._test = regex_test(regex)
        literal = _NO_SEPARATORS.sub(" ", regex.pattern)
        has_number = _NUMBER.search(regex.pattern) is not None
        has_name = _LETTER.search(regex.pattern) is not None
        has_coindex = has_number and re.match(r"\W*[A-Z]", literal) is not None
        has_separator = "-" in literal or "=" in literal
        self._asks_for_all = has_coindex or (has_separator and (has_name or has_number))
        spelled = literal.upper() if regex.flags & re.IGNORECASE else literal
        self._functions = set(re.findall(r"[A-Z]{2,}", spelled))
        self.can_match = self._asks_for_all or bool(self._functions)

    def keep(self, index: TreeIndex, nodes: Collection[int]) -> Collection[int]:
        table = index.tree.nodes
        return [
            node
            for node, label in _full_labels(index, nodes)
            if self._test(label)
            and (self._asks_for_all or self._functions & {*(table[node].function or "").split("-")})
        ]


def _full_labels(index: TreeIndex, nodes: Collection[int]) -> Iterator[tuple[int, str]]:
    table, first_leaf = index.tree.nodes, index.first_leaf
    for node in nodes:
        if node < first_leaf and ((own := table[node]).function or own.coindex):
            function = f"-{own.function}" if own.function else ""
            yield node, f"{index.names[node] or ''}{function}{own.coindex or ''}"


class IsRoot(Condition):
    def keep(self, index: TreeIndex, nodes: Collection[int]) -> Collection[int]:
        return [index.n_words] if index.n_words in nodes else []


@dataclass
class HasLiteralName(Condition):
    """Like `HasName`, but a Penn label with its functions, such as `NP-SBJ`, is a name too."""

    name: str

    def keep(self, index: TreeIndex, nodes: Collection[int]) -> Collection[int]:
        names, words, n_words, name = index.names, index.words, index.n_words, self.name
        kept = [n for n in nodes if names[n] == name or (n < n_words and words[n].pos == name)]
        if "-" in name or "=" in name:
            table = index.tree.nodes
            for node, label in _full_labels(index, nodes):
                if name in (label, label.removesuffix(table[node].coindex or "")):
                    kept.append(node)
        if name == index.tree.nodes[n_words].label != names[n_words] and n_words in nodes:
            kept.append(n_words)
        return kept


@dataclass
class HasAttribute(Condition):
    """Leaves have no attributes: a word's are on its tag."""

    holds: Callable[[TreeIndex, int], bool]

    def keep(self, index: TreeIndex, nodes: Collection[int]) -> Collection[int]:
        holds, first_leaf = self.holds, index.first_leaf
        return [node for node in nodes if node < first_leaf and holds(index, node)]


def _of_word(name: str) -> Callable[[TreeIndex, int], str | None]:
    return lambda index, node: getattr(index.words[node], name) if node < index.n_words else None


def _dep(index: TreeIndex, node: int) -> str | None:
    dependencies = index.sentence.dependencies
    return dependencies.labels[node] if dependencies and node < index.n_words else None


def _is_head(index: TreeIndex, node: int) -> bool:
    parent = index.parents[node]
    if parent >= 0 and (_is_head, parent) not in index.cache:
        index.cache[_is_head, parent] = index.tree.head_child(parent)
    return parent >= 0 and index.cache[_is_head, parent] == node


TEXTS: dict[str, Callable[[TreeIndex, int], str | None]] = {
    "label": lambda index, node: index.names[node] if node >= index.n_words else None,
    "function": lambda index, node: index.tree.nodes[node].function,
    "word": _of_word("text"),
    "lemma": _of_word("lemma"),
    "tag": _of_word("tag"),
    "pos": _of_word("pos"),
    "morph": _of_word("morph"),
    "dep": _dep,
}
NUMBERS: dict[str, Callable[[TreeIndex, int], float | None]] = {
    "gaps": lambda index, node: count_gaps(index.tree.yields[node]) if index.has_gap(node) else 0,
    "length": lambda index, node: index.lengths[node],
    "confidence": lambda index, node: index.tree.nodes[node].confidence,
}
FLAGS: dict[str, Callable[[TreeIndex, int], bool]] = {
    "gap": TreeIndex.has_gap,
    "head": _is_head,
    "phrase": lambda index, node: node > index.n_words,
    "word": lambda index, node: node < index.n_words,
}
COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
