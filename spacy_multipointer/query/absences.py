"""What a pattern asks for that a corpus does not have at all."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import get_close_matches

from ..trees import Sentence
from .conditions import Condition
from .tree_index import TreeIndex


def _on_words(field: str) -> Callable[[Sentence], bool]:
    return lambda sentence: any(getattr(word, field) is not None for word in sentence.words)


def _on_nodes(field: str) -> Callable[[Sentence], bool]:
    return lambda s: s.tree is not None and any(getattr(n, field) is not None for n in s.tree.nodes)


# By the attribute that reads them.
_LAYERS: dict[str, tuple[str, Callable[[Sentence], bool]]] = {
    "lemma": ("lemmas", _on_words("lemma")),
    "tag": ("tags", _on_words("tag")),
    "pos": ("coarse tags (`pos`), though it may have `tag`", _on_words("pos")),
    "morph": ("morphology", _on_words("morph")),
    "dep": ("dependencies", lambda sentence: sentence.dependencies is not None),
    "function": ("functions", _on_nodes("function")),
    "confidence": ("confidences", _on_nodes("confidence")),
}

Terms = Mapping[tuple[str, str], Condition]
"""A pattern's tests of a text, by their attribute, or `name`, and their value as it is written."""


class Absences:
    """Collects the names and layers of a pattern that no sentence so far has had."""

    def __init__(self, terms: Terms, attributes: Iterable[str]) -> None:
        self._terms = dict(terms)
        self._layers = [name for name in dict.fromkeys(attributes) if name in _LAYERS]
        self._labels: set[str | None] = set()
        self._has_sentences = self._has_trees = self._has_matches = False

    def see(self, index: TreeIndex, *, has_matches: bool) -> None:
        self._has_sentences = True
        self._has_trees |= index.sentence.tree is not None
        self._has_matches |= has_matches
        self._layers = [name for name in self._layers if not _LAYERS[name][1](index.sentence)]
        if self._terms and not self._has_matches:
            self._terms = {k: t for k, t in self._terms.items() if not t.keep(index, index.nodes)}
            self._labels.update(index.names[: index.first_leaf])

    def describe(self) -> Iterator[str]:
        """Yield the warnings.

        A missing layer is reported even if there were matches, since `{lemma!=be}` then matches
        every word.
        """
        if not self._has_sentences:
            return
        for name in self._layers:
            yield f"the input has no {_LAYERS[name][0]}"
        if self._has_matches:
            return
        if not self._has_trees:
            yield "the input has no constituent trees: only words and dependencies can match"
        for attribute, value in self._terms:
            if attribute == "name":
                yield f"no label, tag or word in the input matches {value}{self._hint(value)}"
            elif attribute not in self._layers:
                yield f"no {attribute} in the input matches {value}"

    def _hint(self, name: str) -> str:
        labels = {label.lower(): label for label in sorted(filter(None, self._labels))}
        close = get_close_matches(name.lower(), labels, n=1, cutoff=0.75)
        return f": it does have {labels[close[0]]}" if close else ""
