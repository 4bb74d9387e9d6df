"""The changes to trees that several commands offer as options."""

import warnings
from collections.abc import Iterator, Sequence

from ..errors import MultipointerError, MultipointerWarning
from ..trees import Sentence
from ..trees.transforms.continuous import make_continuous
from ..trees.transforms.empties import drop_empty
from ..trees.transforms.functions import drop_functions
from ..trees.transforms.labels import drop_labels
from ..trees.transforms.punctuation import attach_punctuation, move_punctuation_to_root
from ..trees.transforms.traces import resolve_traces


def transform(
    sentences: Iterator[Sentence],
    empty: str,
    punctuation: str,
    functions: str | None = None,
    continuous: bool = False,
    dropped_labels: Sequence[str] = (),
) -> Iterator[Sentence]:
    """Return the sentences as the options of these names change them."""
    if continuous and punctuation == "root":
        raise MultipointerError(
            "--punctuation root makes the gaps that --continuous removes: leave out one of them"
        )
    steps = [
        (empty == "resolve", resolve_traces),
        (empty == "drop", drop_empty),
        (punctuation == "attach", attach_punctuation),
        (punctuation == "root", move_punctuation_to_root),
        # Before the functions go, since they show heads and topics.
        (continuous, make_continuous),
        (functions == "drop", drop_functions),
    ]
    for is_asked, step in steps:
        if is_asked:
            sentences = map(step, sentences)
    return _without_labels(sentences, dropped_labels) if dropped_labels else sentences


def _without_labels(sentences: Iterator[Sentence], asked: Sequence[str]) -> Iterator[Sentence]:
    labels = {label.strip() for text in asked for label in text.split(",")} - {""}
    unseen = set(labels)
    for sentence in sentences:
        if unseen and sentence.tree:
            unseen.difference_update(node.label for node in sentence.tree.nodes)
        yield drop_labels(sentence, labels)
    if unseen:
        message = f"there was no phrase {' or '.join(sorted(unseen))} to drop"
        warnings.warn(message, MultipointerWarning, stacklevel=2)
