"""What a call asks of the parser beyond a plain parse, and how the batch comes to hold it."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc

from ...errors import MultipointerError
from ...tokens.attributes import set_columns
from ...tokens.batch import DocBatch
from ...tokens.given.reading import Given, read_given
from ...tokens.given.restoring import keeping_stored_tags, restore_root_labels
from ...tokens.given.sentences import allowed_starts, divide, part_roots
from ...tokens.words import Words, token_table
from ...trees.conflicts import ConflictError, Wording
from ...trees.transforms.augmented import split_chain, split_label
from ..multitask_parser import MultitaskParser

_TASKS = {"heads": "dependencies", "phrases": "constituents", "ents": "constituents"}


@dataclass(frozen=True)
class Request:
    """What to keep in a batch of Docs, and how many trees to find for each sentence."""

    given: Sequence[Given | None] = ()
    """What each Doc has of phrases and heads. It is empty if none are to be kept."""
    tags_are_given: bool = False
    n_best: int = 1
    continuous: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether the components need to know nothing of it."""
        return not (any(self.given) or self.tags_are_given or self.n_best > 1)

    @contextmanager
    def keeping(self, docs: Sequence[Doc]) -> Iterator[None]:
        """Around a parse, prepare the Docs' sentence starts, and restore what it leaves out."""
        pairs = [(doc, given) for doc, given in zip(docs, self.given, strict=False) if given]
        old_starts = [token_table([doc], [SENT_START]) for doc, _ in pairs]
        for doc, given in pairs:
            set_columns(doc, [SENT_START], allowed_starts(doc, given).view(np.uint64))
        try:
            with keeping_stored_tags(docs if self.tags_are_given else ()):
                yield
        except ConflictError:
            # In a second attempt, the boundaries that were found would pass for the user's.
            for (doc, _), starts in zip(pairs, old_starts, strict=True):
                set_columns(doc, [SENT_START], starts)
            raise
        for doc, given in pairs:
            restore_root_labels(doc, given)

    def constrain(self, batch: DocBatch) -> None:
        """Give the batch each sentence's constraints, once its sentences are known."""
        if not any(self.given):
            return
        starts = batch.words.token_starts.copy()
        for (_, rows), given in zip(batch.words.doc_slices(), self.given, strict=True):
            if given:
                part_roots(starts[rows], given)
        if (starts != batch.words.token_starts).any():
            batch.set_starts(starts)

        words = batch.words
        firsts = words.rows.searchsorted(words.doc_rows)
        sentences = words.bounds.searchsorted(firsts).tolist()
        for number, given in enumerate(self.given):
            if given is None:
                continue
            first, end = firsts[number : number + 2].tolist()
            rows = (words.rows[first:end] - words.doc_rows[number]).tolist()
            bounds = words.bounds[sentences[number] : sentences[number + 1] + 1] - first
            places = {row: word for word, row in enumerate(rows)}
            entities = {tuple(map(places.__getitem__, w)): e for w, e in given.entities.items()}
            wording = Wording(
                words.texts[first:end], None if given.is_from_file else rows, entities
            )
            found = divide(given, wording, rows, bounds.tolist(), continuous=self.continuous)
            batch.constraints |= {sentences[number] + n: each for n, each in found.items()}

    def make_batch(
        self, docs: Sequence[Doc], *, leave: Collection[int] = (), is_guest: bool = False
    ) -> DocBatch:
        """Return a batch of the Docs that holds all but the constraints."""
        words = Words(docs, tags_are_given=self.tags_are_given)
        batch = DocBatch(words, leave=leave, is_guest=is_guest)
        batch.n_best = self.n_best
        batch.head_choices = {
            doc: given.sets_heads
            for doc, given in zip(docs, self.given, strict=False)
            if given and given.sets_heads is not None
        }
        return batch


def read_all_given(
    docs: Sequence[Doc], names: Collection[str], pipeline: Language
) -> list[Given | None]:
    """Return what each Doc has of the `names`, for a parse by this pipeline."""
    labels = pipeline.pipe_labels.values() if any(doc.spans for doc in docs) else ()
    categories = frozenset[str]().union(*(_categories(tuple(own)) for own in labels))
    return [read_given(doc, names, categories) for doc in docs]


@lru_cache(maxsize=16)
def _categories(labels: tuple[str, ...]) -> frozenset[str]:
    return frozenset(name for label in labels for name in split_chain(split_label(label)[0]))


def check_model(pipeline: Language, given: Collection[str], n_best: int) -> None:
    """Raise an error if the pipeline cannot keep what is given, or find several trees."""
    tasks = _constrained_tasks(pipeline)
    wanted = {f"keep given {name}": _TASKS[name] for name in given if name in _TASKS}
    if n_best > 1:
        wanted["find several trees"] = "constituents"
    for purpose, task in wanted.items():
        if task not in tasks:
            raise MultipointerError(
                f"This model cannot {purpose}: that takes a multitask_parser that has learned "
                f"{task}, and it has {pipeline.pipe_names}. Use a model of the joint recipe, such "
                "as a built-in one, or leave out that setting."
            )


def _constrained_tasks(pipeline: Language) -> set[str]:
    """Return the kinds of tree that a `multitask_parser` has the last word on."""
    tasks: set[str] = set()
    for name, component in pipeline.pipeline:
        meta = pipeline.get_pipe_meta(name)
        if isinstance(component, MultitaskParser):
            tasks.update(component.tasks)
        elif meta.factory == "multipointer":
            tasks |= _constrained_tasks(component.pipeline)  # type: ignore[attr-defined]
        elif "doc._.constituents" in meta.assigns and meta.factory != "unary_tagger":
            tasks.discard("constituents")
    return tasks
