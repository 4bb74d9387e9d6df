"""Correcting a corpus: its sentences in order, each edit saved at once, and undo."""

import hashlib
import shlex
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..errors import MultipointerError
from ..trees import Sentence
from ..trees.confidence import expected_errors
from ..trees.transforms.traces import resolve_traces
from .concordance import place_name, searched_sentence
from .corpus import Corpus
from .edits import Correction, without_stale_graph
from .labels import Labels, add_labels
from .models import Model
from .reparsing import parse_around
from .store import Store, format_correction
from .views import view_of

Edit = Callable[[Correction], Correction]


class StaleError(MultipointerError):
    """An edit was made on a version of a sentence that has since been changed elsewhere."""


@dataclass
class _History:
    """The versions of a sentence before and after the one with this `revision`."""

    revision: str = ""
    past: list[Correction] = field(default_factory=list)
    future: list[Correction] = field(default_factory=list)


class Editor:
    """Sentences are known by their keys. Each change names the revision that the user saw."""

    def __init__(self, corpus: Corpus, store: Store, model: Model, base: str) -> None:
        self._corpus, self._store, self._model, self._base = corpus, store, model, base
        self._histories: dict[str, _History] = defaultdict(_History)
        self._lock = threading.RLock()

    def open(self, key: str | None) -> dict[str, Any]:
        """Return a sentence's state. Without a key, it is the one at which the user left off."""
        with self._lock:
            saved = self._store.read()
            key = key or self._resume(saved)
            return self._state(key, self._current(key), saved)

    def edit(self, key: str, revision: str, edit: Edit, parse_again: bool) -> dict[str, Any]:
        """Make an edit and save it. `parseFault` says why the parser could not follow it."""
        with self._lock, self._store.locked():
            old = self._checked(key, revision)
            new, fault = edit(old), None
            try:
                new = parse_around(new, self._model.parse) if parse_again else new
            except MultipointerError as error:
                fault = str(error)
            new = without_stale_graph(new, self._original(key).sentence)
            past = [*self._history(key, revision).past, old]
            return self._save(key, new, past, []) | {"parseFault": fault}

    def reset(self, key: str, revision: str) -> dict[str, Any]:
        """Go back to the sentence as the corpus has it. This can be undone."""
        return self.edit(key, revision, lambda _: self._original(key), False)

    def undo(self, key: str, revision: str, *, redo: bool = False) -> dict[str, Any]:
        """Go back one version, or with `redo` forward."""
        with self._lock, self._store.locked():
            old, history = self._checked(key, revision), self._history(key, revision)
            past, future = history.past, history.future
            if not (future if redo else past):
                raise MultipointerError(f"there is nothing to {'redo' if redo else 'undo'}")
            if redo:
                return self._save(key, future[-1], [*past, old], future[:-1])
            return self._save(key, past[-1], past[:-1], [*future, old])

    def _save(
        self, key: str, new: Correction, past: list[Correction], future: list[Correction]
    ) -> dict[str, Any]:
        # A sentence that is as the corpus has it was not checked, and must not be trained on.
        self._store.write(key, None if new == self._original(key) else new)
        saved = self._current(key)
        self._histories[key] = _History(_revision(saved), past, future)
        return self._state(key, saved, self._store.read())

    def _checked(self, key: str, revision: str) -> Correction:
        current = self._current(key)
        if revision != _revision(current):
            raise StaleError(
                "this sentence was changed elsewhere, so your last edit was not made. "
                "The page now shows it as it is saved"
            )
        return current

    def _history(self, key: str, revision: str) -> _History:
        history = self._histories[key]
        return history if history.revision == revision else _History()

    def _current(self, key: str) -> Correction:
        original = self._original(key)
        return self._store.read().get(key, original)

    def _original(self, key: str) -> Correction:
        if key not in self._corpus.places:
            raise MultipointerError("this sentence is not in the corpus")
        sentence = searched_sentence(self._corpus.hits[self._corpus.places[key]], False)
        if any(word.is_empty for word in sentence.words):
            sentence = resolve_traces(sentence)
        if not (sentence.tree or sentence.dependencies):
            (sentence,) = self._model.readings(sentence, 1)
        return Correction(sentence)

    def _suits_model(self, sentence: Sentence) -> bool:
        """Return whether this is a parse in the model's own labels, and so no loss to replace."""
        own: Labels = defaultdict(set)
        add_labels(own, sentence)
        known = self._model.labels
        fits = all(own[field] - {""} <= known[field] for field in ("label", "tag"))
        return fits and expected_errors(sentence) is not None

    def _resume(self, saved: Mapping[str, Correction]) -> str:
        latest = next((key for key in reversed(list(saved)) if key in self._corpus.places), None)
        if latest and not saved[latest].is_done:
            return latest
        return self._next_to_do(latest, saved) or self._corpus.queue[0]

    def _next_to_do(self, key: str | None, saved: Mapping[str, Correction]) -> str | None:
        queue = self._corpus.queue
        start = queue.index(key) + 1 if key else 0
        following = (queue[(start + step) % len(queue)] for step in range(len(queue) - bool(key)))
        return next((k for k in following if k not in saved or not saved[k].is_done), None)

    def _state(
        self, key: str, correction: Correction, saved: Mapping[str, Correction]
    ) -> dict[str, Any]:
        queue, places = self._corpus.queue, self._corpus.places
        rank, revision = queue.index(key), _revision(correction)
        history, path = self._history(key, revision), str(self._store.path)
        return {
            "key": key,
            "revision": revision,
            "name": place_name(self._corpus.hits[places[key]]),
            "view": view_of(correction.sentence),
            "fixed": sorted(correction.fixed),
            "isDone": correction.is_done,
            "isSaved": key in saved,
            "parsesAgain": self._suits_model(self._original(key).sentence),
            "canUndo": bool(history.past),
            "canRedo": bool(history.future),
            "rank": rank,
            "previous": queue[rank - 1] if rank else None,
            "next": queue[rank + 1] if rank + 1 < len(queue) else None,
            "nextToDo": self._next_to_do(key, saved),
            "nSentences": len(queue),
            "nSaved": len(saved),
            "nDone": sum(own.is_done and other in places for other, own in saved.items()),
            "nMissing": sum(other not in places for other in saved),
            "file": path,
            "commands": [
                shlex.join(
                    ["multipointer", "init-config", path, "--base", self._base, "-o", "adapt.cfg"]
                ),
                "multipointer train adapt.cfg --output adapted",
            ],
        }


def _revision(correction: Correction) -> str:
    return hashlib.blake2b(format_correction(correction), digest_size=10).hexdigest()
