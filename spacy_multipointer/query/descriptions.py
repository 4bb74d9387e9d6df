"""What a node is in itself: its name and its attributes."""

import operator
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..trees import count_gaps
from .conditions import Bindings, Condition
from .regexes import Regex, regex_test
from .tree_index import TreeIndex

# Hyphens and equals signs that are a regular expression's own syntax.
_NO_SEPARATORS = re.compile(r"\\[^-=]|\(\?(?:<?=|P=|[a-z]*-)|\[\^?[^\]=-](?:[^\]=]*[^\]=-])?\]")
_PROPERTY = re.compile(r"\\[pP](?:\{[^}]*\}|\w)")
_NUMBER = re.compile(r"\\d|(?<![{,0-9])[0-9]")
_LETTER = re.compile(r"(?<!\\)[A-Za-z]")


class HasName(Condition):
    """A regular expression on a phrase's label, a word's tag or a leaf's text.

    It is tried on a universal tag only if it spells that out, or the word has no other. Otherwise
    `/^P/` would find PUNCT in the formats that have such tags, and not in the others. With
    `is_basic`, as in `@/^N$/`, it is tried on the basic name.
    """

    def __init__(self, regex: Regex, *, is_basic: bool = False) -> None:
        self._test, self._is_basic = regex_test(regex), is_basic
        self._spelled = _spelled_names(regex.pattern, regex)

    def keep(self, index: TreeIndex, nodes: Collection[int]) -> Collection[int]:
        names, words, n_words, test = index.names, index.words, index.n_words, self._test
        if self._is_basic:
            names = index.basic_names
        universal = self._spelled.difference(index.style.own_names)
        return [
            n
            for n in nodes
            if test(names[n])
            or (n < n_words and (words[n].pos in universal or not names[n]) and test(words[n].pos))
        ]


def _spelled_names(text: str, regex: Regex) -> set[str]:
    """Return the upper-case names, such as SBJ or NOUN, in the text of a regular expression."""
    return set(re.findall(r"[A-Z]{2,}", text.upper() if regex.flags & re.IGNORECASE else text))


class HasFullLabel(Condition):
    """Tregex's regular expressions see a label with its function and co-index: `NP-SBJ-1`.

    Only one that asks for those does so here, by a function that it spells out, or by a name and
    a separator or a number. Otherwise `/P$/` would find `S-TMP`, and `/-/` every subject.
    """

    def __init__(self, regex: Regex) -> None:
        self._test = regex_test(regex)
        text = _PROPERTY.sub(r"\\w", regex.pattern)
        literal = _NO_SEPARATORS.sub(" ", text)
        has_number = _NUMBER.search(text) is not None
        has_name = _LETTER.search(text) is not None
        has_coindex = has_number and re.match(r"\W*[A-Z]", literal) is not None
        has_separator = "-" in literal or "=" in literal
        self._asks_for_all = has_coindex or (has_separator and (has_name or has_number))
        self._functions = _spelled_names(literal, regex)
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


class HasGroups(Condition):
    """`/^NP.*-([0-9]+)$/#1%i`: groups of a full label must equal earlier ones of the same name."""

    has_captures = has_references = True

    def __init__(self, regex: Regex, variables: Sequence[tuple[int, str]]) -> None:
        self._regex, self._variables = regex, variables

    def keep(self, index: TreeIndex, nodes: Collection[int]) -> Collection[int]:
        return [node for node in nodes if self._search(index, node)]

    def _bind(self, index: TreeIndex, node: int, earlier: Bindings) -> Collection[Bindings]:
        if not (found := self._search(index, node)):
            return []
        numbers, known, new = index.cache.setdefault(HasGroups, {}), dict(earlier), {}
        for group, name in self._variables:
            number = numbers.setdefault(found[group], len(numbers))
            if name not in known:
                known[name] = new[name] = number
            elif known[name] != number:
                return []
        return [tuple(new.items())]

    def _search(self, index: TreeIndex, node: int) -> Any:
        label = dict(_full_labels(index, [node])).get(node, index.names[node])
        return label is not None and self._regex.search(label)


class IsRoot(Condition):
    def keep(self, index: TreeIndex, nodes: Collection[int]) -> Collection[int]:
        return [index.n_words] if index.n_words in nodes else []


@dataclass
class HasLiteralName(Condition):
    """A label with or without its functions, a tag with or without its features, or a word."""

    name: str

    def keep(self, index: TreeIndex, nodes: Collection[int]) -> Collection[int]:
        names, words, n_words, name = index.names, index.words, index.n_words, self.name
        basic, pos = index.basic_names, "" if name in index.style.own_names else name
        kept = [
            n
            for n in nodes
            if names[n] == name or basic[n] == name or (n < n_words and words[n].pos == pos)
        ]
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
    return index.head_children.get(index.parents[node]) == node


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
    "gap_length": TreeIndex.gap_length,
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
