"""Running the inner pipeline on the host's Docs, a batch at a time."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from spacy.language import Language
from spacy.tokens import Doc

from ...tokens.batch import DocBatch
from ...tokens.words import Words
from ..encoder import Encoder
from ..labelling import LabellingPipe
from .doc_copies import CopyingStep

# A batch ends at this many tokens, however many Docs spaCy would put in it.
_BATCH_TOKENS = 4096

_Step = Encoder | LabellingPipe | CopyingStep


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
    pipeline: Language, docs: Sequence[Doc], *, leave: Collection[int], overwrite: bool
) -> None:
    """Give the Docs the pipeline's analysis, except for the token attributes in `leave`."""
    batch = DocBatch(Words(docs), leave=leave, is_guest=True)
    for step in _find_steps(pipeline, overwrite):
        step.store(batch, step.predict_batch(batch))
    batch.write()


def _find_steps(pipeline: Language, overwrite: bool) -> Sequence[_Step]:
    """Return the components, or a single step for a pipeline that needs Docs of its own."""
    components = [component for _, component in pipeline.pipeline]
    steps = [
        component
        for component in components
        if isinstance(component, LabellingPipe)
        or (isinstance(component, Encoder) and not component.needs_tensors)
    ]
    if len(steps) < len(components) or pipeline.vocab.vectors_length:
        return [CopyingStep(pipeline, overwrite)]
    return steps
