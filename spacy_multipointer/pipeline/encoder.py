"""`multipointer_encoder`: the encoder that other components listen to."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from spacy.language import Language
from spacy.pipeline import Tok2Vec
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from ..ml.thinc.encoders import learn_vocabularies
from ..ml.thinc.rows import encode_words, reads_tensors
from ..tokens.words import SharedDocs
from .forking import delaying_forks
from .saving import SavedPipe


class Encoder(Tok2Vec, SavedPipe):
    """spaCy's `tok2vec`, but it learns its vocabulary from all the training data, and its
    gradient is clipped together with its listeners'."""

    def __init__(self, vocab: Vocab, model: Model, name: str) -> None:
        super().__init__(vocab, model, name)
        self._listening: dict[str, Any] = {}
        self._needs_tensors = False

    def __reduce__(self) -> Any:
        """Drop the last training batch, whose callbacks the listeners hold and pickle refuses."""
        listener: Any
        for listener in self.listeners:
            listener.receive(None, None, None)
        return super().__reduce__()

    def find_listeners(self, component: Any) -> None:
        super().find_listeners(component)
        if (name := getattr(component, "name", "")) in self.listener_map:
            self._listening[name] = component
        if isinstance(model := getattr(component, "model", None), Model):
            self._needs_tensors |= reads_tensors(model)

    @delaying_forks()
    def predict(self, docs: Iterable[Doc]) -> Any:
        """For `SharedDocs`, one array over their words, unless a later layer needs tensors."""
        if isinstance(docs, SharedDocs) and len(docs.words) and not self._needs_tensors:
            return encode_words(self.model, docs.words, False)[0]
        return super().predict(docs)

    def set_annotations(self, docs: Sequence[Doc], tokvecses: Any) -> None:
        if isinstance(docs, SharedDocs) and not isinstance(tokvecses, list):
            docs.words.vectors = tokvecses
        else:
            super().set_annotations(docs, tokvecses)

    def finish_update(self, sgd: Optimizer) -> None:
        """`spacy train` calls this when all have their gradients, and before the listeners step."""
        from ..ml.thinc.clipping import clip_together

        if sgd.grad_clip:
            heads = [c.model for name, c in self._listening.items() if name in self.listener_map]
            clip_together([self.model, *heads], sgd.grad_clip)
        super().finish_update(sgd)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        validate_get_examples(get_examples, "Encoder.initialize")
        learn_vocabularies(self.model, [example.predicted for example in get_examples()])
        super().initialize(get_examples, nlp=nlp)

    def update(self, examples: Iterable[Example], **options: Any) -> dict[str, float]:
        from ..training.gold import give_sentence_starts

        examples = list(examples)
        validate_examples(examples, "Encoder.update")
        give_sentence_starts(examples)
        return super().update(examples, **options)
