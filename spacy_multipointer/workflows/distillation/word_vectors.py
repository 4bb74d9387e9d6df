"""A student's first word embeddings: the means of the teacher's vectors for each word."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from spacy.tokens import Doc
from thinc.api import to_numpy

from ...ml.inputs.lexicon import word_key
from ...treebanks.output import open_binary_output, open_output

# A rarer word's mean would give away the labels of its few sentences. Every word of the file gets
# an embedding, so the cap also bounds the student's size.
_MIN_COUNT = 5
_MAX_WORDS = 30_000


def save_vectors(docs: Sequence[Doc], chunk: Path) -> None:
    """Save each word's count and mean vector in the Docs, beside the chunk's file."""
    counts: Counter[str] = Counter()
    sums: dict[str, Any] = {}
    for doc in docs:
        for token, vector in zip(doc, to_numpy(doc.tensor), strict=False):
            if len((key := word_key(token.text)).split()) == 1:
                counts[key] += 1
                sums[key] = sums.get(key, 0) + vector
    means = np.array([sums[key] / count for key, count in counts.items()], np.float16)
    with open_binary_output(chunk.with_suffix(".npz")) as file:
        words = np.frombuffer("\n".join(counts).encode(), np.uint8)
        np.savez(file, words=words, counts=list(counts.values()), means=means)


def write_word2vec(chunks: Iterable[Path], path: Path) -> None:
    """Write the mean vectors of the frequent words of all chunks as a word2vec text file."""
    counts: Counter[str] = Counter()
    sums: dict[str, Any] = {}
    for chunk in chunks:
        with np.load(chunk.with_suffix(".npz"), allow_pickle=False) as saved:
            words = saved["words"].tobytes().decode().split()
            means = saved["means"].astype(np.float32)
            for word, count, mean in zip(words, saved["counts"].tolist(), means, strict=True):
                counts[word] += count
                sums[word] = sums.get(word, 0) + count * mean
    with open_output(path) as file:
        for word, count in counts.most_common(_MAX_WORDS):
            if count < _MIN_COUNT:
                break
            mean = (sums[word] / count).tolist()
            file.write(word + " %.2f" * len(mean) % tuple(mean) + "\n")
