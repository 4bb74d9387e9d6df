"""Starting word embeddings from a vocabulary's static vectors."""

from collections.abc import Mapping

import torch
from spacy.vocab import Vocab
from thinc.api import to_numpy
from torch import Tensor

from ...errors import MultipointerError
from ..inputs.lexicon import word_key


def frequent_vector_words(vocab: Vocab, n_words: int) -> list[str]:
    """The first words of the table, which by convention are the most frequent."""
    if not vocab.vectors.key2row:
        raise MultipointerError(
            "The encoder sets pretrained_words, but the pipeline has no table of word vectors. "
            "Name one in the config's initialize.vectors, or set pretrained_words to null."
        )
    return [text for text, _ in _entries(vocab)[:n_words]]


def copy_vectors(vocab: Vocab, rows: Mapping[str, int], embeddings: Tensor) -> None:
    """Fill the rows of words that have a vector. Wider vectors keep their principal components."""
    width, size = vocab.vectors.shape[1], embeddings.shape[1]
    if width < size:
        raise MultipointerError(
            f"The word vectors have {width} dimensions, too few for the encoder's word_size of "
            f"{size}. Set word_size to {width}."
        )
    # Backwards, so that of a word's spellings the most frequent wins.
    keyed = ((word_key(text), source) for text, source in reversed(_entries(vocab)))
    sources = {rows[key]: source for key, source in keyed if key in rows}
    if not sources:
        raise MultipointerError("No word of the training data has a vector. Check their language.")
    vectors = torch.as_tensor(to_numpy(vocab.vectors.data)[list(sources.values())])
    if width > size:
        vectors = vectors - vectors.mean(0)
        vectors = vectors @ torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -size:]
    # To the scale of the character features that stand beside them.
    vectors = 0.5 * vectors / vectors.std().clamp(min=1e-6)
    embeddings.data[list(sources)] = vectors.to(embeddings)


def _entries(vocab: Vocab) -> list[tuple[str, int]]:
    ordered = sorted(vocab.vectors.key2row.items(), key=lambda entry: entry[1])
    return [(vocab.strings[key], row) for key, row in ordered if key in vocab.strings]
