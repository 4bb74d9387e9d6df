"""Training the pipeline inside a `multipointer`, on the host's examples."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from spacy.language import Language
from spacy.training import Example
from thinc.api import Optimizer

from ..tokens.conversion import sentences_to_doc
from ..training.references import PREPARED, reference_sentences
from ..training.rehearsal import complete, unparsed
from ..trees import Sentence, Word
from .senter import SentenceFinder


class InnerTraining:
    """`original` is a copy of the pipeline, which fills in the layers that the examples lack."""

    def __init__(self, pipeline: Language, original: Language) -> None:
        self.pipeline, self.original = pipeline, original
        # A few trees say too little about where sentences end.
        self.frozen = [name for name, c in pipeline.pipeline if isinstance(c, SentenceFinder)]

    def update(self, examples: Iterable[Example], drop: float) -> dict[str, float]:
        return self._learn([s for example in examples for s in reference_sentences(example)], drop)

    def rehearse(self, examples: Iterable[Example], drop: float) -> dict[str, float]:
        """The references are not read."""
        sentences = []
        for example in examples:
            words = (Word(t.text, space_after=bool(t.whitespace_)) for t in example.predicted)
            doc = unparsed(Sentence(tuple(words)), self.original)
            for token in doc[1:]:
                token.is_sent_start = None
            sentences += reference_sentences(Example(doc, self.original(doc)))
        return self._learn(sentences, drop)

    def finish_update(self, sgd: Optimizer) -> None:
        for name, component in self.pipeline.pipeline:
            finish: Callable[..., Any] | None = getattr(component, "finish_update", None)
            if finish and name not in self.frozen:
                finish(sgd)

    def _learn(self, sentences: Sequence[Sentence], drop: float) -> dict[str, float]:
        examples = []
        for sentence in complete(sentences, self.original):
            PREPARED.add(reference := sentences_to_doc(self.pipeline.vocab, [sentence]))
            examples.append(Example(unparsed(sentence, self.pipeline), reference))
        return self.pipeline.update(examples, drop=drop, sgd=False, exclude=self.frozen)  # type: ignore[arg-type]
