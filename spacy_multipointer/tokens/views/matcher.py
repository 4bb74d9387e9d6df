"""Tregex-style patterns over the trees of a Doc."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from spacy.strings import get_string_id
from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from ...errors import MultipointerError
from ...query import Pattern
from ..conversion import entry_to_sentence
from ..storage.entries import overlapping_entries
from ..storage.index import Entry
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

    `vocab` is the vocabulary of the Docs, and stores the keys of the rules.
    """

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab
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
        matches = [match for entry in entries for match in self._match_sentence(span, entry)]
        for i, match in enumerate(matches):
            if on_match := self._callbacks.get(match.match_id):
                on_match(self, span.doc, i, matches)
        return matches

    def _match_sentence(self, span: Span, entry: Entry) -> Iterator[ConstituentMatch]:
        doc = span.doc
        sentence = entry_to_sentence(doc, entry, dependencies=True)
        assert sentence.tree is not None

        def view(node: int) -> Constituent | Token:
            return (
                entry.token(doc, node) if node < len(entry.rows) else Constituent(doc, entry, node)
            )

        for match_id, patterns in self._patterns.items():
            for pattern in patterns:
                for node, captures in pattern.find(sentence):
                    words = sentence.tree.yields[node]
                    if span.start <= entry.rows[words[0]] and entry.rows[words[-1]] < span.end:
                        views = {name: view(other) for name, other in captures.items()}
                        yield ConstituentMatch(match_id, view(node), views)
