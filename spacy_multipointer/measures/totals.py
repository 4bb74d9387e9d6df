"""Counts that add up over sentences, and the measures that follow from them."""

from collections.abc import Sequence
from operator import add
from typing import Any

from ..trees import Sentence
from . import l2sca
from .shape import count_arcs, count_embedding, count_gapped, find_content


class Totals:
    """The counts of one row of the table. A layer counts in the sentences that have it."""

    def __init__(self, pattern_names: Sequence[str], *, is_english: bool) -> None:
        self._pattern_names, self._is_english = pattern_names, is_english
        self._n_sentences = self._n_words = self._n_trees = self._n_tree_words = 0
        self._has_arcs = False
        self._structures = [0] * len(l2sca.COUNTS)
        self._embedding: list[float] = [0] * 4
        self._gaps, self._arcs = [0] * 3, [0] * 3
        self._matches = [0] * len(pattern_names)

    def add(self, sentence: Sentence, continuous: Sentence, n_matches: Sequence[int]) -> None:
        """Count a sentence without empty elements, given as it is stored and made continuous."""
        is_content = find_content(sentence.words)
        n_words = sum(is_content)
        self._n_sentences += 1
        self._n_words += n_words
        self._matches = _summed(self._matches, n_matches)
        if sentence.dependencies is not None:
            self._has_arcs = True
            self._arcs = _summed(self._arcs, count_arcs(sentence.dependencies, is_content))
        if sentence.tree is None or continuous.tree is None:
            return
        self._n_trees += 1
        self._n_tree_words += n_words
        self._embedding = _summed(self._embedding, count_embedding(continuous.tree, is_content))
        if continuous is not sentence:
            self._gaps = _summed(self._gaps, count_gapped(sentence.tree, is_content))
        if self._is_english:
            self._structures = _summed(self._structures, l2sca.count_structures(continuous))

    def measures(self) -> dict[str, Any]:
        """Return the row's values, with `None` for a missing layer or a division by zero."""
        row: dict[str, Any] = {"W": self._n_words, "S": self._n_sentences}
        if self._is_english:
            structures = self._structures if self._n_trees else [None] * len(l2sca.COUNTS)
            row |= zip(l2sca.COUNTS, structures, strict=True)
            parsed = row | {"W": self._n_tree_words, "S": self._n_trees}
            row |= {name: _ratio(parsed[a], parsed[b]) for name, (a, b) in l2sca.RATIOS.items()}
        depth, yngve, frazier, n_phrases = self._embedding
        n_gapped, n_gaps, n_words_in_gaps = self._gaps
        n_arcs, distance, n_crossing = self._arcs
        row |= {
            "MLS": _ratio(self._n_words, self._n_sentences),
            "depth": _ratio(depth, self._n_trees),
            "yngve": _ratio(yngve, self._n_tree_words),
            "frazier": _ratio(frazier, self._n_tree_words),
            "dependency_distance": _ratio(distance, n_arcs),
            "crossing_arcs": n_crossing if self._has_arcs else None,
            "gap_share": _ratio(n_gapped, n_phrases),
            "gap_length": _ratio(n_words_in_gaps, n_gaps),
        }
        return row | dict(zip(self._pattern_names, self._matches, strict=True))


def _summed(totals: Sequence[Any], counts: Sequence[Any]) -> list[Any]:
    return list(map(add, totals, counts))


def _ratio(above: float | None, below: float | None) -> float | None:
    return round(above / below, 4) if above is not None and below else None


COLUMNS = tuple(Totals((), is_english=True).measures())
"""All the built-in measures, in their order."""
