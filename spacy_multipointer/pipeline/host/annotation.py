"""Running the inner pipeline on the host's Docs, a batch at a time."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import nullcontext

from spacy.language import Language
from spacy.tokens import Doc

from .doc_copies import CopyingStep
from .request import Request
from .steps import run_steps, takes_batches

# A batch ends at this many tokens, however many Docs spaCy would put in it.
_BATCH_TOKENS = 4096


def make_batches(docs: Iterable[Doc], max_docs: int) -> Iterator[list[Doc]]:
    """Yield the Docs in order, in lists of at most `max_docs`."""
    batch, n_tokens = [], 0
    for doc in docs:
        batch.append(doc)
        n_tokens += len(doc)
        if len(batch) >= max_docs or n_tokens >= _BATCH_TOKENS:
            yield batch
            batch, n_tokens = [], 0
    if batch:
        yield batch


def annotate(
    pipeline: Language,
    docs: Sequence[Doc],
    *,
    leave: Collection[int],
    overwrite: bool,
    request: Request | None = None,
) -> None:
    """Give the Docs the pipeline's analysis, except for the token attributes in `leave`."""
    request = request or Request()
    with nullcontext() if request.is_plain else request.keeping(docs):
        batch = request.make_batch(docs, leave=leave, is_guest=True)
        if pipeline.vocab.vectors_length or not all(takes_batches(c) for _, c in pipeline.pipeline):
            step = CopyingStep(pipeline, overwrite, request)
            step.store(batch, step.predict_batch(batch))
            batch.write()
        else:
            run_steps(pipeline, batch, request)
