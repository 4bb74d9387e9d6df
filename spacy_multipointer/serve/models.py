"""The models that the page offers, each loaded when it is first used."""

import threading
from collections.abc import Sequence
from dataclasses import replace

from ..batch.chunks import Settings
from ..batch.docs import make_doc, parsed_sentences
from ..batch.models import default_threads, load_parser, model_folder
from ..batch.paragraphs import read_text
from ..batch.passages import Passage
from ..errors import MultipointerError
from ..pipeline.host.one_sentence import parse_sentence
from ..pipeline.host.request import check_model
from ..pipeline.loading import BUILT_IN
from ..training.init_config import guess_language
from ..trees import Sentence, Word
from ..trees.constraints import Bracket, Constraints
from .labels import model_labels

MAX_CHARACTERS = 10_000
N_READINGS = 10


class Model:
    """A trained pipeline that several threads can use."""

    def __init__(self, name: str) -> None:
        settings = Settings(name, n_threads=default_threads(model_folder(name)))
        self._nlp, self._lock = load_parser(settings), threading.Lock()
        self._pipeline = self._nlp.get_pipe("multipointer").pipeline  # type: ignore[attr-defined]
        self.labels = model_labels(self._pipeline)

    def parse_text(self, text: str) -> list[Sentence]:
        """Return the sentences of a text, in which a blank line parts the paragraphs."""
        if len(text) > MAX_CHARACTERS:
            raise MultipointerError(
                f"the text has {len(text):,} characters, and the page takes {MAX_CHARACTERS:,}. "
                "Parse longer texts with `multipointer parse`"
            )
        items = read_text(text.splitlines(keepends=True), "wrapped", "the text", "")
        passages = [item for item in items if isinstance(item, Passage)]
        with self._lock:
            docs = self._nlp.pipe([make_doc(self._nlp, passage) for passage in passages])
            return [s for pair in zip(docs, passages, strict=True) for s in parsed_sentences(*pair)]

    def parse(self, words: Sequence[Word], constraints: Constraints) -> Sentence:
        """Return one sentence's analysis. The annotation that the words have is kept."""
        with self._lock:
            return parse_sentence(self._nlp, words, constraints)

    def readings(self, sentence: Sentence, count: int = N_READINGS) -> list[Sentence]:
        """Return the best analyses of a sentence's words. They share their dependencies."""
        try:
            check_model(self._pipeline, (), count)
        except MultipointerError:
            count = 1
        with self._lock:
            best = parse_sentence(self._nlp, _bare_words(sentence), n_best=count)
        best = replace(best, id=sentence.id, document=sentence.document)
        return [replace(best, tree=tree) for tree in best.alternatives] or [best]

    def with_own_dependencies(self, reading: Sentence, best: Sentence) -> Sentence:
        """Return one of the `readings` with the dependencies that suit its phrases."""
        tree = reading.tree
        if reading is best or not (tree and best.tree and best.dependencies):
            return reading
        phrases = [Bracket(tree.yields[p], tree.nodes[p].label) for p in tree.phrases]
        absent = [Bracket(words) for words in sorted(set(best.tree.yields) - set(tree.yields))]
        parsed = self.parse(_bare_words(reading), Constraints(phrases, absent))
        return replace(reading, dependencies=parsed.dependencies)


def _bare_words(sentence: Sentence) -> list[Word]:
    return [Word(word.text, space_after=word.space_after) for word in sentence.words]


class Models:
    """The built-in models and the one that the user has named. No request can name another."""

    def __init__(self, named: str | None, sample: Sequence[Sentence] = ()) -> None:
        built_in = sorted(path.parent.name for path in BUILT_IN.glob("*/config.cfg"))
        language = guess_language(sample) if sample and named is None else None
        self.default = named or (language if language in built_in else None) or "en"
        """The model that was named, or else the small one for the sample's language."""
        self.names = built_in if self.default in built_in else [self.default, *built_in]
        self._loaded: dict[str, Model] = {}
        self._locks = {name: threading.Lock() for name in self.names}

    def __getitem__(self, name: str) -> Model:
        if name not in self.names:
            raise MultipointerError("the page has no such model: start it with --model")
        with self._locks[name]:
            if name not in self._loaded:
                self._loaded[name] = Model(name)
            return self._loaded[name]
