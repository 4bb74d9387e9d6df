"""Training the pipeline inside a `multipointer`, on the host's examples."""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.language import Language
from spacy.training import Example
from thinc.api import Optimizer

from ...tokens.conversion import sentences_to_doc
from ...training.pseudo_rehearsal import PseudoRehearsal
from ...training.references import PREPARED, reference_sentences
from ...training.rehearsal import complete, unparsed
from ..senter import SentenceFinder
from ..tagger import Tagger
from .inner_saving import pipeline_from_bytes, pipeline_to_bytes


class InnerTraining:
    """Trains the pipeline beside a copy of its original state.

    The copy fills in the layers that the examples lack. The pipeline is held near it for as long
    as it has seen few different sentences.
    """

    def __init__(self, pipeline: Language) -> None:
        original = pipeline_from_bytes(pipeline_to_bytes(pipeline))
        self.pipeline, self.original = pipeline, original
        # A few trees say too little about where sentences end.
        self.frozen = [name for name, c in pipeline.pipeline if isinstance(c, SentenceFinder)]
        self._rehearsal = PseudoRehearsal(pipeline, original, self.frozen)
        self._seen: set[int] = set()
        self._n_words = 0

    def update(self, examples: Iterable[Example], drop: float) -> dict[str, float]:
        """Collect the gradients for the examples, and return each inner component's loss."""
        sentences = [sentence for example in examples for sentence in reference_sentences(example)]
        own = []
        for sentence in complete(sentences, self.original):
            PREPARED.add(reference := sentences_to_doc(self.pipeline.vocab, [sentence]))
            own.append(Example(unparsed(sentence, self.pipeline), reference))
        if any(word.lemma for sentence in sentences for word in sentence.words):
            # A known word's lemma comes from the lexicon, and not from the weights.
            for tagger in (c for _, c in self.pipeline.pipeline if isinstance(c, Tagger)):
                tagger.adapt(own)
        for sentence in sentences:
            if (key := hash(sentence.text)) not in self._seen:
                self._seen.add(key)
                self._n_words += len(sentence.words)
        if sentences:
            self._rehearsal.add_gradient(self._n_words)
        return self.pipeline.update(own, drop=drop, sgd=False, exclude=self.frozen)  # type: ignore[arg-type]

    def finish_update(self, sgd: Optimizer) -> None:
        """Apply the gradients to the components that are not frozen."""
        for name, component in self.pipeline.pipeline:
            finish: Callable[..., Any] | None = getattr(component, "finish_update", None)
            if finish and name not in self.frozen:
                finish(sgd)
