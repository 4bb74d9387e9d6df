"""The measures of parsed Docs and of treebanks, for pandas."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from typing import Any, get_args

from ..errors import MultipointerError
from ..query import Pattern
from ..query.pattern_files import read_patterns
from ..query.report import Hit
from ..query.treebank_style import Rules
from ..treebanks import TreebankReader
from ..treebanks.docbin import doclike_to_sentences, has_stored_trees
from ..trees import Document, Sentence
from .rows import Unit, measure_hits

_SOURCE = "the input"


def measure(
    docs: Any,
    *,
    by: Unit = "document",
    patterns: Mapping[str, str] | str | PathLike[str] | None = None,
    continuous: bool | None = None,
    head_rules: Rules = None,
) -> list[dict[str, Any]]:
    """Return the rows of `multipointer measure` as dicts, ready for `pandas.DataFrame`.

    `docs` is a parsed Doc or Span, an iterable of those, or the sentences of `read_treebank`. An
    item can also be a pair of a Doc and its name, or of a Doc and a dict of further columns, as
    `nlp.pipe(pairs, as_tuples=True)` gives them. A Doc without a name is named by its index.

    `by` is `"document"` or `"sentence"`. `patterns` maps names of columns to search patterns, or is
    a file of those. `continuous` and `head_rules` apply to them as in `ConstituentMatcher`.
    """
    if by not in get_args(Unit):
        raise MultipointerError(f'`by` is {by!r}: use "document" or "sentence"')
    if isinstance(patterns, str | PathLike):
        compiled = read_patterns(patterns, {})
    elif patterns is None or isinstance(patterns, Mapping):
        compiled = {name: Pattern(text) for name, text in (patterns or {}).items()}
    else:
        raise MultipointerError('`patterns` must be a file, or a dict such as {"pp": "NP < PP"}')
    is_single = hasattr(docs, "doc") or isinstance(docs, Sentence | str | PathLike)
    hits = _hits([docs] if is_single else docs)
    return list(measure_hits(hits, by, compiled, continuous=continuous, head_rules=head_rules))


def _hits(items: Iterable[Any]) -> Iterator[Hit]:
    reader = items if isinstance(items, TreebankReader) else None
    n_sentences = 0
    for number, item in enumerate(items):
        doc, context = item if type(item) is tuple and len(item) == 2 else (item, None)
        for sentence in _sentences(doc):
            n_sentences += 1
            own = reader.document if reader else sentence.document
            # Sentences that name no document are one document together.
            own = own or Document("" if isinstance(doc, Sentence) else str(number))
            source = (reader and reader.source) or _SOURCE
            yield Hit(source, n_sentences, sentence, _with_context(own, context))


def _sentences(item: Any) -> list[Sentence]:
    if isinstance(item, Sentence):
        return [item]
    if type(item).__name__ not in ("Doc", "Span"):
        raise MultipointerError(
            f"cannot measure {item!r:.40}: give parsed Docs, as from nlp.pipe(texts), or the "
            "sentences of read_treebank(path)"
        )
    if item.text.strip() and not (has_stored_trees(item) or item.doc.has_annotation("DEP")):
        raise MultipointerError(
            f"the Doc {item.text[:40]!r} has no trees: add `multipointer` to the pipeline"
        )
    return doclike_to_sentences(item) or [Sentence(())]


def _with_context(document: Document, context: Any) -> Document:
    if not isinstance(context, Mapping):
        return document if context is None else document._replace(id=context)
    metadata = {**dict(document.metadata), **context}
    return Document(metadata.pop("document", document.id), tuple(metadata.items()))
