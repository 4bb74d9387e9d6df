"""A corpus in memory, which can be searched while the rest of it is being read."""

import gc
import hashlib
import json
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from ..errors import InputError, MultipointerError
from ..query.report import Hit
from ..query.treebank_style import SAMPLE_SIZE
from ..trees import DependencyTree, Sentence
from ..trees.confidence import expected_errors, find_least_confident
from .labels import Labels, add_labels

MAX_WORDS = 10_000_000
# So many sentences are chosen as worth correcting, which takes quadratic time. The others follow.
_N_CHOSEN = 2000


def sentence_key(sentence: Sentence) -> str:
    """Return a name that depends only on the sentence's words, and so outlasts any reordering."""
    texts = [word.text for word in sentence.words if not word.is_empty]
    return hashlib.blake2b(json.dumps(texts).encode(), digest_size=10).hexdigest()


class Corpus:
    """The first sentences are read at once, and the others by `read_on` in a thread of its own."""

    def __init__(self, name: str, hits: Iterator[Hit]) -> None:
        self.name = name
        self.sample = list(islice(hits, SAMPLE_SIZE))
        if not any(hit.sentence.words for hit in self.sample):
            raise MultipointerError(f"{name} holds no sentences")
        self.hits: list[Hit] = []
        self.n_words = 0
        self.labels: Labels = defaultdict(set)
        self.places: dict[str, int] = {}
        """The first place in `hits` of the sentences with each key."""
        self.queue: list[str] = []
        """The keys in the order in which to correct them, once all is read."""
        self.is_ranked = False
        self.fault: str | None = None
        """Why the reading stopped early, if it did."""
        self.is_read = threading.Event()
        self._unread = chain(self.sample, hits)

    def read_on(self) -> None:
        """Read the sentences and put them in order. A fault leaves those before it usable."""
        try:
            self._read()
        except InputError as error:
            self.fault = f"{error}. To read on past broken sentences, start with --skip-errors"
        except Exception as error:
            self.fault = str(error) or repr(error)
        try:
            self._rank()
        finally:
            self.is_read.set()

    def _read(self) -> None:
        shared: dict[Any, Any] = {}
        for hit in self._unread:
            sentence = hit.sentence
            if self.n_words + len(sentence.words) > MAX_WORDS:
                raise MultipointerError(
                    f"the page holds {MAX_WORDS:,} words. `multipointer search` takes any number"
                )
            if not all(word.is_empty for word in sentence.words):
                self.places.setdefault(sentence_key(sentence), len(self.hits))
            self.hits.append(hit._replace(sentence=_compact(sentence, shared)))
            self.n_words += len(sentence.words)
            add_labels(self.labels, sentence)
            if len(self.hits) % 1000 == 0:
                # Otherwise each full collection visits the whole corpus, and stalls the page.
                gc.freeze()

    def _rank(self) -> None:
        sentences = {key: self.hits[place].sentence for key, place in self.places.items()}
        errors = {key: expected_errors(sentence) for key, sentence in sentences.items()}
        self.is_ranked = any(value is not None for value in errors.values())
        first = find_least_confident(sentences.values(), _N_CHOSEN) if self.is_ranked else []
        rest = sorted(errors, key=lambda key: -(errors[key] or 0))
        self.queue = list(dict.fromkeys([*map(sentence_key, first), *rest]))


def _compact(sentence: Sentence, shared: dict[Any, Any]) -> Sentence:
    """Return the sentence with one reading, and with the words and nodes of earlier ones."""

    def share(values: Iterable[Any]) -> tuple[Any, ...]:
        return tuple([shared.setdefault(value, value) for value in values])

    tree, arcs = sentence.tree, sentence.dependencies
    if arcs:
        confidences = arcs.confidences and share(arcs.confidences)
        arcs = DependencyTree(arcs.heads, share(arcs.labels), confidences)
    tree = tree and replace(tree, nodes=share(tree.nodes), next_best=())
    return replace(sentence, words=share(sentence.words), tree=tree, dependencies=arcs)
