"""`multipointer_outside_parser`: anyone's continuous parser, over the reordered words."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import minibatch
from spacy.vocab import Vocab

from ...errors import InputError, MultipointerError
from ...tokens.batch import DocBatch
from ...tokens.words import Words
from ...treebanks.formats.bracket import parse_tree
from ...treebanks.formats.common import quote, require_tree
from ...treebanks.formats.penn import escape_word
from ...treebanks.reordered import describe_difference
from ...trees import Sentence
from ...trees.transforms.arrangement import unwrap
from ...trees.transforms.head_rules import find_head_rules
from ...trees.transforms.spans import LabelledSpan, from_spans, to_spans
from ..long_sentences import warn_of_parts
from .arranged_trees import store_trees, stored_sources


class ParseFunction(Protocol):
    """What the setting `parser` must be."""

    def __call__(self, sentences: list[list[str]], /) -> Iterable[Any]:
        """Return a bracketed tree for each sentence, as a string or an object that prints so.

        The words are spelled as in bracket files: a parenthesis is `-LRB-` or `-RRB-`.
        """
        ...


class OutsideParser(Pipe):
    """Gives `parser` the words in their stored order, and stores its trees in the original one.

    `head_rules` mark the heads of the phrases, and a sentence over `max_length` is parsed in parts.
    """

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        parser: ParseFunction | None,
        head_rules: str | None,
        max_length: int,
        scorer: Callable[..., Any] | None,
    ) -> None:
        if parser is None:
            raise MultipointerError(
                f"'{name}' needs a parser in its config, such as "
                '{"parser": {"@misc": "multipointer.SuPar.v1", "model": "path/to/model"}}.'
            )
        self.vocab = vocab
        self.name = name
        self.parser = parser
        self.rules = find_head_rules(head_rules, vocab.lang)
        self.max_length = max_length
        self.scorer = scorer

    def __call__(self, doc: Doc) -> Doc:
        """Parse one Doc in place, and return it."""
        return next(self.pipe([doc]), doc)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        """Parse the Docs in place, `batch_size` at a time, and yield them in order."""
        for docs in minibatch(stream, batch_size):
            try:
                self._annotate(Words(docs, max_length=self.max_length))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def _annotate(self, words: Words) -> None:
        if not len(words):
            return
        warn_of_parts(words)
        batch = DocBatch(words)
        sources = stored_sources(batch)
        texts = [words.texts[word] for word in sources.tolist()]
        bounds = words.part_bounds.tolist()
        parses = self._parse(words, [texts[start:end] for start, end in pairwise(bounds)])

        spans: dict[int, list[LabelledSpan]] = {}
        for start, parse in zip(bounds, parses, strict=False):
            first = words.sentence_firsts.item(start)
            spans.setdefault(first, []).extend(
                span._replace(start=span.start + start - first, end=span.end + start - first)
                for span in to_spans(unwrap(require_tree(parse)))
            )
        trees = [
            from_spans(spans[start], (sources[start:end] - start).tolist())
            for _, start, end in words.sentences()
        ]
        tags = [word.tag for parse in parses for word in parse.words]
        spare_tags = [tags[place] for place in np.argsort(sources).tolist()]
        store_trees(batch, trees, self.rules, confidences=False, spare_tags=spare_tags)
        batch.write()

    def _parse(self, words: Words, sentences: Sequence[list[str]]) -> list[Sentence]:
        escaped = [[escape_word(text, penn=True) for text in texts] for texts in sentences]
        results = list(self.parser(escaped))
        parses = []
        for number, texts in enumerate(sentences):
            if number == len(results) or results[number] is None:
                raise self._error(words, number, "the parser gave no tree")
            try:
                parse = parse_tree(str(results[number]))
            except InputError as error:
                raise self._error(words, number, f"its tree is broken: {error.cause}") from None
            if difference := describe_difference(texts, parse):
                is_skipped = len(results) < len(sentences) and not describe_difference(
                    sentences[number + 1], parse
                )
                raise self._error(words, number, "the parser skipped it" * is_skipped or difference)
            parses.append(parse)
        if len(results) > len(sentences):
            raise self._error(words, len(sentences) - 1, "the parser gave more trees after it")
        return parses

    def _error(self, words: Words, number: int, cause: str) -> MultipointerError:
        start, end = words.part_bounds[number : number + 2].tolist()
        return MultipointerError(
            f"'{self.name}' failed at the sentence {quote(' '.join(words.texts[start:end]))}: "
            f"{cause}. A parser must give one bracketed tree for each sentence, over its words."
        )
