"""`multipointer_encoder`: the encoder that other components listen to."""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.language import Language
from spacy.pipeline import Tok2Vec
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from ..ml.thinc.encoders import learn_vocabularies
from ..ml.thinc.rows import encode_words, reads_tensors
from ..tokens.batch import DocBatch
from ..tokens.words import EncodedWords
from .forking import delaying_forks
from .saving import SavedPipe


class Encoder(Tok2Vec, SavedPipe):
    """Gives each word a vector, for the components that listen to it.

    Unlike spaCy's `tok2vec`, it learns its vocabulary from all the training data, and its gradient
    is clipped together with its listeners'.
    """

    def __init__(self, vocab: Vocab, model: Model, name: str) -> None:
        super().__init__(vocab, model, name)
        self._listening: dict[str, Any] = {}
        self.needs_tensors = False
        """Whether a later component reads the vectors from `doc.tensor`."""

    def __reduce__(self) -> Any:
        """Drop the last training batch, whose callbacks the listeners hold and pickle refuses."""
        listener: Any
        for listener in self.listeners:
            listener.receive(None, None, None)
        return super().__reduce__()

    def find_listeners(self, component: Any) -> None:
        """Connect the listeners in a later component's model."""
        super().find_listeners(component)
        if (name := getattr(component, "name", "")) in self.listener_map:
            self._listening[name] = component
        if isinstance(model := getattr(component, "model", None), Model):
            self.needs_tensors |= reads_tensors(model)

    @delaying_forks()
    def predict(self, docs: Iterable[Doc]) -> Any:
        """Return an array for each Doc, with a row for each token."""
        return super().predict(docs)

    def predict_batch(self, batch: DocBatch) -> Any:
        """Return one array with a row for each word, or `None` if the batch has no words."""
        return encode_words(self.model, batch.words, False)[0] if len(batch.words) else None

    def store(self, batch: DocBatch, vectors: Any) -> None:
        """Hand the vectors on to the listeners, and leave the Docs' tensors as they are."""
        batch.words = EncodedWords(batch.words, vectors)

    def finish_update(self, sgd: Optimizer) -> None:
        """Clip all the gradients together, and step. spaCy calls this before the listeners step."""
        from ..ml.thinc.clipping import clip_together

        if sgd.grad_clip:
            heads = [c.model for name, c in self._listening.items() if name in self.listener_map]
            clip_together([self.model, *heads], sgd.grad_clip)
        super().finish_update(sgd)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Learn the vocabulary from all the examples, and build the network."""
        validate_get_examples(get_examples, "Encoder.initialize")
        learn_vocabularies(self.model, [example.predicted for example in get_examples()])
        super().initialize(get_examples, nlp=nlp)

    def update(self, examples: Iterable[Example], **options: Any) -> dict[str, float]:
        """Encode the examples for the listeners, which send gradients, and return the losses."""
        from ..training.gold import give_sentence_starts

        examples = list(examples)
        validate_examples(examples, "Encoder.update")
        give_sentence_starts(examples)
        return super().update(examples, **options)
