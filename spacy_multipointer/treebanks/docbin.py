"""spaCy's `.spacy` files. spaCy is imported only for one of those, or for a Doc."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from ..errors import InputError, MultipointerError
from ..trees import Sentence
from .formats.documents import all_comments, restore_document

_SENTENCES_PER_DOC = 10
_T = TypeVar("_T")


def is_docbin(head: bytes) -> bool:
    """Return whether this is a compressed MessagePack map that starts with its version."""
    try:
        return zlib.decompressobj().decompress(head, 16)[1:9] == b"\xa7version"
    except zlib.error:
        return False


def read_docbin(data: bytes) -> Iterator[Sentence | InputError]:
    """Yield the sentences of a DocBin's Docs, with a fault in place of what cannot be read."""
    return convert_docs(data, doclike_to_sentences)


def convert_docs(data: bytes, convert: Callable[[Any], Iterable[_T]]) -> Iterator[_T | InputError]:
    """Yield what `convert` makes of each Doc in a DocBin, or else a fault."""
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    try:
        docs = DocBin(store_user_data=True).from_bytes(data).get_docs(Vocab())
        for number, doc in enumerate(docs, start=1):
            try:
                yield from convert(doc)
            except MultipointerError as error:
                yield InputError(f"Doc {number}: {error}")
    except (ValueError, KeyError, IndexError, TypeError) as error:
        yield InputError(f"this is no whole .spacy file ({error})")


def doclike_to_sentences(item: Any) -> list[Sentence]:
    """Return the sentences of a Doc, or those that a Span consists of."""
    from spacy.tokens import Doc, Span

    from ..tokens.conversion import doc_to_sentences, end_with_space, span_to_sentences

    if not isinstance(item, Doc | Span):
        raise MultipointerError(f"cannot write {item!r:.40}: give Sentences, Docs or Spans")
    sentences = doc_to_sentences(item) if isinstance(item, Doc) else span_to_sentences(item)
    return list(map(restore_document, end_with_space(item, sentences)))


def has_stored_trees(doclike: Any) -> bool:
    """Return whether the Doc, or the Span's Doc, has anything that this package stored."""
    from ..tokens.conversion import has_records

    return has_records(doclike.doc)


def write_docbin(sentences: Iterable[Sentence]) -> bytes:
    from spacy.tokens import DocBin
    from spacy.util import minibatch
    from spacy.vocab import Vocab

    from ..tokens.conversion import sentences_to_doc

    vocab = Vocab()
    sentences = (replace(each, comments=all_comments(each)) for each in sentences)
    docs = (sentences_to_doc(vocab, batch) for batch in minibatch(sentences, _SENTENCES_PER_DOC))
    return DocBin(store_user_data=True, docs=docs).to_bytes()
