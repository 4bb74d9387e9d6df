"""spaCy's `.spacy` files. spaCy is imported only when one is read or written."""

import zlib
from collections.abc import Iterable, Iterator

from ..errors import InputError, MultipointerError
from ..trees import Sentence

_SENTENCES_PER_DOC = 10


def is_docbin(head: bytes) -> bool:
    """A DocBin is a compressed MessagePack map that starts with its version."""
    try:
        return zlib.decompressobj().decompress(head, 16)[1:9] == b"\xa7version"
    except zlib.error:
        return False


def read_docbin(data: bytes) -> Iterator[Sentence | InputError]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    from ..tokens.conversion import doc_to_sentences

    try:
        docs = DocBin(store_user_data=True).from_bytes(data).get_docs(Vocab())
        for number, doc in enumerate(docs, start=1):
            try:
                yield from doc_to_sentences(doc)
            except MultipointerError as error:
                yield InputError(f"Doc {number}: {error}")
    except (ValueError, KeyError, IndexError, TypeError) as error:
        yield InputError(f"this is no whole .spacy file ({error})")


def write_docbin(sentences: Iterable[Sentence]) -> bytes:
    from spacy.tokens import DocBin
    from spacy.util import minibatch
    from spacy.vocab import Vocab

    from ..tokens.conversion import sentences_to_doc

    vocab = Vocab()
    docs = (sentences_to_doc(vocab, batch) for batch in minibatch(sentences, _SENTENCES_PER_DOC))
    return DocBin(store_user_data=True, docs=docs).to_bytes()
