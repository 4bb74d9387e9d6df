"""Sentences as a transformer reads them: word pieces, in windows that fit its positions."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ...decoding.arrays import Ints
from ...decoding.spelling import plain_form


class Windows(NamedTuple):
    """All windows end to end, with their special pieces."""

    ids: Ints
    segments: Ints
    words: Ints
    """The word that each piece counts for; -1 if it is special, or counts in another window."""
    bounds: Ints
    """Each window's first piece, and the number of pieces."""


class PieceSplitter:
    """`tokenizer` is a `tokenizers.Tokenizer` as JSON. `window` counts the special pieces."""

    def __init__(self, *, tokenizer: str, unknown: int, window: int) -> None:
        from tokenizers import Tokenizer

        self.tokenizer: Any = Tokenizer.from_str(tokenizer)
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.unknown = unknown
        # BERT has special pieces on both sides, and XLNet only behind: ask the tokenizer.
        probe = self.tokenizer.encode("a")
        own = [place for place, sequence in enumerate(probe.sequence_ids) if sequence is not None]
        columns = np.array([probe.ids, probe.type_ids, [-1] * len(probe.ids)], np.int64)
        self.before, self.after = columns[:, : own[0]], columns[:, own[-1] + 1 :]
        self.size = window - (len(probe.ids) - len(own))

    def __call__(self, sentences: Sequence[Sequence[str]]) -> Windows:
        """Words are numbered through all the sentences."""
        spellings = self._spell(set(chain.from_iterable(sentences)))
        windows, n_words = [], 0
        for sentence in sentences:
            pieces = [spellings[text] for text in sentence]
            ids = np.fromiter(chain.from_iterable(pieces), np.int64)
            words = np.repeat(n_words + np.arange(len(pieces)), list(map(len, pieces)))
            n_words += len(pieces)
            for seen, counted in _cut(len(ids), self.size):
                owners = np.where((seen >= counted.start) & (seen < counted.stop), words[seen], -1)
                columns = np.stack([ids[seen], np.zeros_like(seen), owners])
                windows.append(np.concatenate([self.before, columns, self.after], axis=1))
        ids, segments, words = np.concatenate(windows, axis=1)
        return Windows(ids, segments, words, np.cumsum([0, *(part.shape[1] for part in windows)]))

    def _spell(self, texts: set[str]) -> Mapping[str, list[int]]:
        # "[SEP]" in a user's text is text. A pickled tokenizer forgets this setting.
        self.tokenizer.encode_special_tokens = True
        # The space marks a word's start for byte-level tokenizers, and the others ignore it.
        encodings = {
            text: self.tokenizer.encode(f" {plain_form(text)}", add_special_tokens=False)
            for text in texts
        }
        # A soft hyphen or a zero-width space has no piece, and still needs a vector.
        return {text: encoding.ids or [self.unknown] for text, encoding in encodings.items()}


def _cut(n_pieces: int, size: int) -> Iterator[tuple[Ints, range]]:
    """Each window's pieces, and those that count there: all but a margin towards a neighbour."""
    margin, done = size // 4, 0
    while done < n_pieces:
        start = max(0, min(done - margin, n_pieces - size))
        end = min(start + size, n_pieces)
        counted = range(done, end if end == n_pieces else end - margin)
        yield np.arange(start, end), counted
        done = counted.stop
