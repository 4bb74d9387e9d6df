"""A pattern's matches in the corpus, found a little at a time and shown in pages."""

import threading
import time
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import PurePath
from typing import Any

from ..draw import printable
from ..query import Pattern
from ..query.fields import Texts
from ..query.pattern import Matches
from ..query.report import Hit
from ..query.search import Search
from ..query.treebank_style import guess_style
from ..query.views import continuous_view
from ..trees import Sentence
from .corpus import Corpus, sentence_key

PAGE_SIZE = 20
_SECONDS_A_STEP = 0.15
_EXAMPLES = {
    "ptb": {
        "NP < SBAR": "a noun phrase with a clause",
        "VP{gap} < WHNP": "an object that has moved",
        "VP < (VP < VBN) <<# is|are|was|were|be|been": "a passive",
        "NP:SBJ{length>=10}": "a long subject",
    },
    "alpino": {
        "NP|np < REL|rel": "a noun phrase with a relative clause",
        "NP|np{gap}": "a noun phrase with a gap",
        "*:vc < *:vc": "a chain of verbs",
        "*:su{length>=10}": "a long subject",
    },
    "negra": {
        "NP < S:RC": "a noun phrase with a relative clause",
        "VP{gap}": "a verb phrase with a gap",
        "*:SB ,, *:OA": "a subject after an object",
        "*:SB{length>=10}": "a long subject",
    },
}
_ANY_PHRASES = {"*{gap}": "a phrase with a gap", "*{phrase,length>=20}": "a long phrase"}
_ANY_DEPENDENCIES = {
    "VERB ~> {dep=obj}=object": "a verb and its object",
    "NOUN ~> {dep=amod}=adjective": "a noun and its adjective",
}
_ANY_WORDS = {"/ing$/": "a word that ends in -ing"}


def example_patterns(corpus: Corpus) -> list[tuple[str, str]]:
    """Return patterns that suit the corpus's labels and layers, each with what it finds."""
    sample = [hit.sentence for hit in corpus.sample]
    examples: dict[str, str] = {}
    if any(sentence.tree for sentence in sample):
        examples |= _EXAMPLES.get(guess_style(sample).name or "", _ANY_PHRASES)
    if not any(sentence.tree and sentence.tree.is_discontinuous for sentence in sample):
        examples = {text: finds for text, finds in examples.items() if "{gap}" not in text}
    if any(sentence.dependencies for sentence in sample):
        examples |= _ANY_DEPENDENCIES
    return list((examples or _ANY_WORDS).items())


class Concordance:
    """Each call of `page` searches on for a moment, so a search that nobody watches stops."""

    def __init__(self, corpus: Corpus, pattern: str, continuous: bool) -> None:
        self._corpus, self._continuous = corpus, continuous
        self._warnings: list[str] = []
        self._search = Search(
            [Pattern(pattern)],
            corpus.sample,
            continuous=continuous,
            head_rules=None,
            warn=self._warnings.append,
        )
        self._n_searched, self._is_complete = 0, False
        # The places of the sentences with matches, and the number of matches before each.
        self._places: list[int] = []
        self._counts = [0]
        self._lock = threading.Lock()

    def page(self, number: int) -> dict[str, Any]:
        """Return the rows of a page, counted from 0, and the totals so far."""
        with self._lock:
            self._search_on()
            return {
                "rows": list(islice(self._rows(number * PAGE_SIZE), PAGE_SIZE)),
                "pageSize": PAGE_SIZE,
                "nMatches": self._counts[-1],
                "nSentences": len(self._places),
                "nSearched": self._n_searched,
                "isComplete": self._is_complete,
                "warnings": self._warnings,
            }

    def _search_on(self) -> None:
        deadline = time.monotonic() + _SECONDS_A_STEP
        while not self._is_complete and time.monotonic() < deadline:
            is_read = self._corpus.is_read.is_set()
            if self._n_searched < len(self._corpus.hits):
                if matches := self._match(self._n_searched):
                    self._places.append(self._n_searched)
                    self._counts.append(self._counts[-1] + len(matches))
                self._n_searched += 1
            elif is_read:
                self._search.finish()
                self._is_complete = True
            else:
                self._corpus.is_read.wait(_SECONDS_A_STEP / 3)

    def _match(self, place: int) -> Matches:
        hit = self._corpus.hits[place]
        return self._search(hit._replace(sentence=searched_sentence(hit, self._continuous)))[0]

    def _rows(self, start: int) -> Iterator[dict[str, Any]]:
        for number in range(bisect_right(self._counts, start) - 1, len(self._places)):
            place = self._places[number]
            hit, matches = self._corpus.hits[place], self._match(place)
            texts = Texts(matches.index.sentence)
            for node, captures in islice(matches, max(0, start - self._counts[number]), None):
                yield {
                    "place": place,
                    "key": sentence_key(hit.sentence),
                    "name": place_name(hit),
                    "nodes": [node, *captures.values()],
                    "pieces": list(map(printable, texts.around(node))),
                    "captures": {name: printable(texts.of(n)) for name, n in captures.items()},
                }


def searched_sentence(hit: Hit, continuous: bool) -> Sentence:
    """Return a copy of the sentence, so that the corpus keeps none of what trees cache."""
    sentence = replace(hit.sentence, tree=hit.sentence.tree and replace(hit.sentence.tree))
    return continuous_view(sentence) if continuous else sentence


def place_name(hit: Hit) -> str:
    """Return the name of a sentence's file, and its number there."""
    return f"{printable(PurePath(hit.source).name)}:{hit.number}"
