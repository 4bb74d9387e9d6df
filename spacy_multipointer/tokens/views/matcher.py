"""Tregex-style patterns over the trees of a Doc."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from spacy.strings import get_string_id
from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from ...errors import MultipointerError, MultipointerWarning
from ...query import Pattern
from ...query.pattern import Matches
from ...query.tree_index import TreeIndex
from ...query.treebank_style import SAMPLE_SIZE, Rules, guess_style, load_rules
from ...query.views import continuous_view, describe_difference
from ...trees import Sentence
from ..conversion import entry_to_sentence
from ..storage.entries import overlapping_entries
from ..storage.index import Entry
from ..storage.layers import to_layers
from ..storage.records import identify
from .constituent import Constituent


class ConstituentMatch(NamedTuple):
    """One match of a rule. A phrase is given as a `Constituent`, and a word as a `Token`."""

    match_id: int
    """The hash of the rule's key: `vocab.strings[match_id]` is the key."""
    node: Constituent | Token
    """What the first node of the pattern matched."""
    captures: dict[str, Constituent | Token]


OnMatch = Callable[["ConstituentMatcher", Doc, int, list[ConstituentMatch]], Any]


class ConstituentMatcher:
    """Match Tregex-style patterns on constituent trees, with the methods of `DependencyMatcher`.

    `vocab` is the vocabulary of the Docs, and stores the keys of the rules. With
    `continuous=True`, patterns see the trees without crossing branches, as Tregex's expect, and the
    matches are phrases of those trees. With `False` they see the trees as they are stored. So they
    do by default, with a warning for each pattern that would count otherwise.

    `head_rules` is what `load_head_rules` takes or returns, or `"stored"` for the heads that the
    parser chose. The default is the built-in rules that suit the labels.
    """

    def __init__(
        self, vocab: Vocab, *, continuous: bool | None = None, head_rules: Rules = None
    ) -> None:
        self.vocab = vocab
        self._continuous, self._head_rules = continuous, load_rules(head_rules)
        self._warned_of: set[str] = set()
        self._patterns: dict[int, list[Pattern]] = {}
        self._callbacks: dict[int, OnMatch | None] = {}

    def __len__(self) -> int:
        """Return the number of rules."""
        return len(self._patterns)

    def __contains__(self, key: str | int) -> bool:
        """Return whether there is a rule with this key."""
        return get_string_id(key) in self._patterns

    def add(
        self, key: str | int, patterns: Sequence[str], *, on_match: OnMatch | None = None
    ) -> None:
        """Add a list of patterns to the rule `key`, which is created if it is new.

        `on_match(matcher, doc, i, matches)` is called for each of the rule's matches, and replaces
        its earlier callback. A malformed pattern raises `PatternError`, and nothing is added.
        """
        if not isinstance(patterns, list | tuple) or not all(isinstance(p, str) for p in patterns):
            raise MultipointerError(
                f'the patterns of {key!r} must be a list of strings, such as ["NP < PP"]'
            )
        if on_match is not None and not callable(on_match):
            raise MultipointerError(f"`on_match` of {key!r} must be a function or None")
        compiled = [Pattern(pattern) for pattern in patterns]
        match_id = self.vocab.strings.add(key) if isinstance(key, str) else key
        self._patterns.setdefault(match_id, []).extend(compiled)
        self._callbacks[match_id] = on_match

    def get(self, key: str | int, default: Any = None) -> Any:
        """Return the rule `key` as `(on_match, patterns)`, or `default` if there is none."""
        if (match_id := get_string_id(key)) not in self._patterns:
            return default
        return self._callbacks[match_id], [pattern.text for pattern in self._patterns[match_id]]

    def remove(self, key: str | int) -> None:
        """Remove the rule `key`. It is an error if there is none."""
        if (match_id := get_string_id(key)) not in self._patterns:
            raise MultipointerError(f"the matcher has no rule {key!r} to remove")
        del self._patterns[match_id], self._callbacks[match_id]

    def __call__(self, doclike: Doc | Span) -> list[ConstituentMatch]:
        """Return the matches in a parsed Doc or Span, as tuples `(match_id, node, captures)`.

        They are ordered by sentence, then by pattern, then by their first word. In a Span, only
        the matched node must lie inside it: the rest of the pattern sees the whole sentence.
        """
        if not isinstance(doclike, Doc | Span):
            raise MultipointerError(f"cannot match {doclike!r:.40}: give a parsed Doc or a Span")
        span = doclike[:]
        entries = overlapping_entries(doclike, "constituents")
        sample = [entry_to_sentence(span.doc, e, dependencies=True) for e in entries[:SAMPLE_SIZE]]
        style = guess_style(sample, self._head_rules)
        others = (entry_to_sentence(span.doc, e, dependencies=True) for e in entries[SAMPLE_SIZE:])
        matches: list[ConstituentMatch] = []
        for entry, sentence in zip(entries, chain(sample, others), strict=True):
            if self._continuous and (continuous := continuous_view(sentence)) is not sentence:
                entry, sentence = _with_tree(entry, continuous), continuous
            matches += self._match_sentence(span, entry, TreeIndex(sentence, style))
        for i, match in enumerate(matches):
            if on_match := self._callbacks.get(match.match_id):
                on_match(self, span.doc, i, matches)
        return matches

    def _match_sentence(
        self, span: Span, entry: Entry, index: TreeIndex
    ) -> Iterator[ConstituentMatch]:
        doc = span.doc

        def view(node: int) -> Constituent | Token:
            return (
                entry.token(doc, node) if node < len(entry.rows) else Constituent(doc, entry, node)
            )

        found = [(key, p, p.match(index)) for key, own in self._patterns.items() for p in own]
        if self._continuous is None:
            self._compare_views(index, {pattern: matches for _, pattern, matches in found})
        for match_id, _, matches in found:
            for node, captures in matches:
                first, last = entry.rows[index.firsts[node]], entry.rows[index.lasts[node]]
                if span.start <= first and last < span.end:
                    views = {name: view(other) for name, other in captures.items()}
                    yield ConstituentMatch(match_id, view(node), views)

    def _compare_views(self, index: TreeIndex, found: dict[Pattern, Matches]) -> None:
        compared = [p for p in found if not p.uses_gaps and p.text not in self._warned_of]
        if not compared or (sentence := continuous_view(index.sentence)) is index.sentence:
            return
        continuous = TreeIndex(sentence, index.style)
        for pattern in compared:
            if difference := describe_difference(pattern, found[pattern], continuous):
                self._warned_of.add(pattern.text)
                message = (
                    f"in {sentence.text[:60]!r}, {difference}: give the matcher `continuous=True`, "
                    "as for Tregex's patterns, or `continuous=False`"
                )
                warnings.warn(message, MultipointerWarning, stacklevel=4)


def _with_tree(entry: Entry, sentence: Sentence) -> Entry:
    """Return an entry for the same tokens with the sentence's tree. The Doc does not store it."""
    record = identify(entry.texts) | to_layers(replace(entry.table.sentence(), tree=sentence.tree))
    return Entry(entry.key, record, entry.rows, entry.offsets, entry.texts)
