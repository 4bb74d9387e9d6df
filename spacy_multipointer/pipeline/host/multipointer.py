"""`multipointer`: a trained pipeline inside the user's own, which is called the host."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spacy.attrs import HEAD, LEMMA, MORPH
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import ensure_path
from thinc.api import Model, Optimizer

from ...errors import MultipointerError, require_training_extra
from ...ml.fast.threads import using_threads
from ...ml.thinc.shim import network_shims
from ...settings import GREATEST_N_BEST, MultipointerSettings
from ..forking import delaying_forks
from ..licences import inherit_licence
from ..loading import find_model, load_pipeline
from ..neighbours import Hosted
from ..saving import SavedPipe
from .annotation import annotate, make_batches
from .continuous import store_continuous_trees
from .inner_saving import pipeline_from_bytes, pipeline_to_bytes, save_pipeline
from .other_components import assigned_attributes
from .request import Request, check_model, read_all_given

if TYPE_CHECKING:
    from .inner_training import InnerTraining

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
    """Runs a trained pipeline on the host's Docs, and gives them both trees.

    The host's tokens, sentence boundaries, vectors and tensors stay. Tags, lemmas, features and
    heads are set only where its other components set none, unless `overwrite` is on.
    """

    def __init__(self, nlp: Language, name: str, settings: MultipointerSettings) -> None:
        if not settings.fast:
            require_training_extra("Parsing with fast=False")
        self.vocab = nlp.vocab
        self.name = name
        self.overwrite = settings.overwrite
        self.max_length = settings.max_length
        self.fast = settings.fast
        self.continuous = settings.continuous
        self.trainable = settings.trainable
        self.n_threads = settings.n_threads
        self.given = settings.given
        self.n_best = settings.n_best
        self._training: InnerTraining | None = None
        self._overwrites_host = settings.overwrite
        self._source = (settings.model, nlp.lang)
        self._pipeline: Language | None = None
        self.join(nlp)

    @property
    def pipeline(self) -> Language:
        """The trained pipeline inside, which is loaded if need be."""
        return self._pipeline or self.load_model()

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels of all the inner components."""
        inner = self._pipeline.pipe_labels.values() if self._pipeline else ()
        return tuple(dict.fromkeys(label for labels in inner for label in labels))

    def __call__(self, doc: Doc) -> Doc:
        """Annotate one Doc in place, and return it."""
        return next(self.pipe([doc]), doc)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        """Annotate the Docs in place, at most `batch_size` at a time, and yield them in order."""
        for docs in make_batches(stream, batch_size):
            try:
                self.annotate(docs, self.read_request(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def read_request(self, docs: Sequence[Doc]) -> Request:
        """Return what the settings ask for these Docs."""
        has_constraints = not {"tags"}.issuperset(self.given)
        given = read_all_given(docs, self.given, self.pipeline) if has_constraints else []
        return Request(given, "tags" in self.given, self.n_best, self.continuous)

    def annotate(self, docs: Sequence[Doc], request: Request) -> None:
        """Annotate one batch of Docs in place."""
        asked = request
        if self.continuous and request.n_best > 1:
            # Trees that differ only in their gaps become equal.
            asked = replace(request, n_best=min(2 * request.n_best, GREATEST_N_BEST))
        with delaying_forks(), using_threads(self.n_threads):
            leave = self._attributes_to_leave(docs)
            annotate(self.pipeline, docs, leave=leave, overwrite=self.overwrite, request=asked)
            for doc, given in zip_longest(docs, request.given) if self.continuous else ():
                store_continuous_trees(doc, given, request.n_best)

    @contextmanager
    def memory_zone(self, mem: Any = None) -> Iterator[Any]:
        """Extend `nlp.memory_zone` to the inner vocabulary, which copies of the Docs add to."""
        with self.pipeline.memory_zone(mem) as pool:
            yield pool

    @property
    def is_trainable(self) -> bool:
        """Whether `nlp.update` trains the model."""
        return self.trainable

    @property
    def model(self) -> Model | None:
        """One of the inner networks if it is `trainable`: spaCy steps only a component with one."""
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
        """Learn from the examples if it is `trainable`, and return `losses` with its own added."""
        losses = {} if losses is None else losses
        if self.trainable:
            require_training_extra("Training")
            from .inner_training import InnerTraining

            self._training = self._training or InnerTraining(self.pipeline)
            own = self._training.update(examples, drop)
            losses[self.name] = losses.get(self.name, 0.0) + sum(own.values())
            if sgd:
                self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        """Apply the gradients that `update` has collected."""
        if self._training is not None:
            self._training.finish_update(sgd)

    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        """Use these weights for a while. `Language.use_params` expects a plain generator."""
        with self.pipeline.use_params(params) if self._training else nullcontext():
            yield

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        """Return the scores that the inner components give the examples."""
        examples = list(examples)
        scores: dict[str, Any] = {}
        for _, component in self.pipeline.pipeline:
            if hasattr(component, "score"):
                scores |= component.score(examples, **options)
        return scores

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the whole model in the folder `path`, with its licence."""
        save_pipeline(self.pipeline, ensure_path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Replace the model with the one in the folder `path`, and return the component."""
        self._adopt(load_pipeline(ensure_path(path)))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Return the whole model as bytes."""
        return pipeline_to_bytes(self.pipeline)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Replace the model with the one that `to_bytes` gave, and return the component."""
        self._adopt(pipeline_from_bytes(bytes_data))
        return self

    def load_model(self) -> Language:
        """Return the inner pipeline. Unless it has one, it loads the one that `model` names."""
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
        check_model(pipeline, self.given, self.n_best)
        self._pipeline, self._training = pipeline, None
        if (host := self.host) is not None:
            inherit_licence(host.meta, pipeline.meta)
        return pipeline

    def _configure(self, pipeline: Language) -> None:
        """Pass the settings on to the inner components."""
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

    def _attributes_to_leave(self, docs: Sequence[Doc]) -> set[int]:
        """Return the token attributes that are for the host's other components to set."""
        neighbours = self.find_neighbours(docs)
        # Lemmatizers keep the lemmas that they find, so ours would silence a later one.
        leave = assigned_attributes(self.host, neighbours.later) & {LEMMA, MORPH}
        if self.overwrite and not self._overwrites_host:
            # The host is itself the model of a `multipointer`, whose `overwrite` is about the
            # annotation that the Doc came with.
            leave |= assigned_attributes(self.host, neighbours.earlier)
        if neighbours.precedes_parser:
            leave.add(HEAD)
        return leave
