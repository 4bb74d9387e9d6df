"""Running a pipeline's components one after the other, on one batch."""

from dataclasses import replace
from typing import Any

from spacy.language import Language

from ...tokens.batch import DocBatch
from ...tokens.words import EncodedWords, Words
from ..encoder import Encoder
from ..labelling import LabellingPipe
from ..multitask_parser import MultitaskParser
from ..senter import SentenceFinder
from .request import Request


def takes_batches(component: Any) -> bool:
    """Return whether the component can work on a `DocBatch`, and leave the Docs' tensors."""
    return isinstance(component, LabellingPipe) or (
        isinstance(component, Encoder) and not component.needs_tensors
    )


def run_steps(pipeline: Language, batch: DocBatch, request: Request) -> None:
    """Run the components. The constraints are added as soon as the sentences are known."""
    steps: list[Any] = pipeline.pipeline
    ready = _count_steps_to_sentences(pipeline) if any(request.given) else None
    for number, (name, step) in enumerate(steps):
        if number == ready:
            request.constrain(batch)
        if takes_batches(step):
            step.store(batch, step.predict_batch(batch))
        else:
            _run_on_docs(pipeline, name, batch, request)
    batch.write()


def _count_steps_to_sentences(pipeline: Language) -> int | None:
    """Return how many components run until the parser's sentences are known, if there is one."""
    count = 0
    for number, (name, step) in enumerate(pipeline.pipeline):
        if isinstance(step, MultitaskParser):
            return count
        assigns = pipeline.get_pipe_meta(name).assigns
        if isinstance(step, SentenceFinder) or not takes_batches(step):
            is_tagger = assigns and "token.is_sent_start" not in assigns
            count = count if is_tagger else number + 1
    return None


def _run_on_docs(pipeline: Language, name: str, batch: DocBatch, request: Request) -> None:
    """Run another package's component, or a further `multipointer`, on the batch's own Docs."""
    batch.write()
    step: Any = pipeline.get_pipe(name)
    docs = batch.words.docs
    if pipeline.get_pipe_meta(name).factory == "multipointer":
        step.annotate(docs, replace(request, continuous=request.continuous or step.continuous))
    else:
        docs = list(step.pipe(docs) if hasattr(step, "pipe") else map(step, docs))
    words = Words(docs, tags_are_given=request.tags_are_given)
    old = batch.words
    batch.words = EncodedWords(words, old.vectors) if isinstance(old, EncodedWords) else words
