"""`multipointer`: a trained pipeline inside the user's own, which is called the host."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import srsly
from spacy.attrs import HEAD, LEMMA, MORPH
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import ensure_path, load_config_from_str, load_model_from_config
from thinc.api import Model, Optimizer

from ...errors import MultipointerError
from ...ml.thinc.shim import network_shims
from ...settings import MultipointerSettings
from ...tokens.continuous import store_continuous_trees
from ...tokens.storage.records import one_write
from ...tokens.words import SharedDocs, Words
from ..forking import delaying_forks
from ..hosts import Hosted
from ..licences import inherit_licence, write_licence_files
from ..loading import find_model, load_pipeline
from ..multitask_parser import MultitaskParser
from ..saving import SavedPipe
from ..senter import note_given_boundaries
from ..tagger import Tagger
from .doc_copies import copy_analysis, copy_tokens
from .other_components import assigned_attributes

if TYPE_CHECKING:
    from .inner_training import InnerTraining

# A batch ends at this many tokens, however many Docs spaCy would put in it.
_BATCH_TOKENS = 4096
_PARSERS = {
    "multitask_parser",
    "chart_parser",
    "reorderer",
    "multipointer",
    "multipointer_attach_juxtapose",
    "multipointer_outside_parser",
}
_LOADING = threading.RLock()


class Multipointer(Hosted, Pipe):
    """Keeps the host's tokens, sentence boundaries, vectors and tensor."""

    def __init__(self, nlp: Language, name: str, settings: MultipointerSettings) -> None:
        self.vocab = nlp.vocab
        self.name = name
        self.overwrite = settings.overwrite
        self.max_length = settings.max_length
        self.fast = settings.fast
        self.continuous = settings.continuous
        self.trainable = settings.trainable
        self._training: InnerTraining | None = None
        self._overwrites_host = settings.overwrite
        self._source = (settings.model, nlp.lang)
        self._pipeline: Language | None = None

    @property
    def pipeline(self) -> Language:
        """The trained pipeline inside."""
        return self._pipeline or self.load_model()

    @property
    def labels(self) -> tuple[str, ...]:
        inner = self._pipeline.pipe_labels.values() if self._pipeline else ()
        return tuple(dict.fromkeys(label for labels in inner for label in labels))

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]), doc)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for docs in _batches(stream, batch_size):
            try:
                with delaying_forks():
                    self._annotate(docs)
                    if self.continuous:
                        for doc in docs:
                            store_continuous_trees(doc)
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    @contextmanager
    def memory_zone(self, mem: Any = None) -> Iterator[Any]:
        """Extend `nlp.memory_zone` to the inner vocabulary, which copies of the Docs add to."""
        with self.pipeline.memory_zone(mem) as pool:
            yield pool

    @property
    def is_trainable(self) -> bool:
        return self.trainable

    @property
    def model(self) -> Model | None:
        """spaCy steps only a component that has one."""
        inner = self._pipeline.pipeline if self.trainable and self._pipeline else ()
        return next((c.model for _, c in inner if isinstance(c, SavedPipe)), None)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Nothing happens unless it is `trainable`."""
        losses = {} if losses is None else losses
        if self.trainable:
            from .inner_training import InnerTraining

            self._training = self._training or InnerTraining(self.pipeline, _load(self.to_bytes()))
            own = self._training.update(examples, drop)
            losses[self.name] = losses.get(self.name, 0.0) + sum(own.values())
            if sgd:
                self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        if self._training is not None:
            self._training.finish_update(sgd)

    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        """A plain generator, since `Language.use_params` calls `next` on it."""
        with self.pipeline.use_params(params) if self._training else nullcontext():
            yield

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        examples = list(examples)
        scores: dict[str, Any] = {}
        for _, component in self.pipeline.pipeline:
            if hasattr(component, "score"):
                scores |= component.score(examples, **options)
        return scores

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.pipeline.to_disk(path, exclude=["tokenizer"])
        write_licence_files(self.pipeline.meta, ensure_path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self._adopt(load_pipeline(ensure_path(path)))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        data = self.pipeline.to_bytes(exclude=["tokenizer"])
        return srsly.msgpack_dumps({"config": self.pipeline.config.to_str(), "pipeline": data})

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self._adopt(_load(bytes_data))
        return self

    def load_model(self) -> Language:
        with delaying_forks(), _LOADING:
            if self._pipeline is not None:
                return self._pipeline
            return self._adopt(load_pipeline(find_model(*self._source)))

    def _adopt(self, pipeline: Language) -> Language:
        if _PARSERS.isdisjoint(pipeline.pipe_factories.values()):
            raise MultipointerError(
                f"The model {str(self._source[0])!r} has no component of spacy-multipointer that "
                f"parses, only {pipeline.pipe_names}. Name a pipeline that was trained with it."
            )
        self._configure(pipeline)
        self._pipeline, self._training = pipeline, None
        self._pass_on_licence()
        return pipeline

    def _join(self, host: Language) -> None:
        super()._join(host)
        self._pass_on_licence()

    def _pass_on_licence(self) -> None:
        if self._hosts and self._pipeline:
            for host in self._hosts.alive():
                inherit_licence(host.meta, self._pipeline.meta)

    def _configure(self, pipeline: Language) -> None:
        for name, component in pipeline.pipeline:
            meta = pipeline.get_pipe_meta(name)
            if meta.retokenizes:
                raise MultipointerError(
                    f"The model {str(self._source[0])!r} changes the tokens, in {name!r}. Save it "
                    f"without that component, and add it to your own pipeline after {self.name!r}."
                )
            if isinstance(component, Multipointer):
                self._configure(component.pipeline)
            if meta.factory == "tagger":
                component.cfg["overwrite"] = self.overwrite  # type: ignore[attr-defined]
            # A lemmatizer sees no lemmas but its own pipeline's, such as a ruler's exceptions.
            if hasattr(component, "overwrite") and list(meta.assigns) != ["token.lemma"]:
                component.overwrite = self.overwrite
            if self.max_length and hasattr(component, "max_length") and component.max_length:
                component.max_length = self.max_length
            if isinstance(component, SavedPipe):
                for shim in network_shims(component.model):
                    shim.use_fast_path = self.fast

    def _annotate(self, docs: Sequence[Doc]) -> None:
        pipeline, place = self.pipeline, self.find_place(docs)
        # Lemmatizers keep the lemmas that they find, so ours would silence a later one.
        leave = assigned_attributes(place.host, place.later) & {LEMMA, MORPH}
        if self.overwrite and not self._overwrites_host:
            # The host is itself the model of a `multipointer`, whose `overwrite` is about the
            # annotation that the Doc came with.
            leave |= assigned_attributes(place.host, place.earlier)
        if place.precedes_parser:
            leave.add(HEAD)
        components = [component for _, component in pipeline.pipeline]
        ours = [component for component in components if isinstance(component, SavedPipe)]
        if len(ours) < len(components) or pipeline.vocab.vectors_length:
            note_given_boundaries(Words(docs))
            copies = list(pipeline.pipe([copy_tokens(doc, pipeline.vocab) for doc in docs]))
            copy_analysis(copies, docs, overwrite=self.overwrite, leave=leave)
            return
        # The encoder sets tensors where one of spaCy's own layers needs them.
        shared, tensors = SharedDocs(docs), [doc.tensor for doc in docs]
        try:
            with one_write(shared.words):
                for component in ours:
                    sets_tokens = isinstance(component, Tagger | MultitaskParser)
                    options = {"leave": leave} if sets_tokens else {}
                    component.set_annotations(shared, component.predict(shared), **options)
        finally:
            # The words and the Docs refer to each other, and would wait for the garbage collector.
            shared.words.vectors = None
            for doc, tensor in zip(docs, tensors, strict=True):
                doc.tensor = tensor


def _load(data: bytes) -> Language:
    message = srsly.msgpack_loads(data)
    pipeline = load_model_from_config(load_config_from_str(message["config"]), auto_fill=True)
    return pipeline.from_bytes(message["pipeline"], exclude=["tokenizer"])


def _batches(docs: Iterable[Doc], max_docs: int) -> Iterator[list[Doc]]:
    batch, n_tokens = [], 0
    for doc in docs:
        batch.append(doc)
        n_tokens += len(doc)
        if len(batch) >= max_docs or n_tokens >= _BATCH_TOKENS:
            yield batch
            batch, n_tokens = [], 0
    if batch:
        yield batch
