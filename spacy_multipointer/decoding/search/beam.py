"""Left-to-right beam search over a batch: one choice for each word, under any constraint."""

from typing import Protocol

import numpy as np

from ...errors import MultipointerError
from ..arrays import Flags, Floats, Ints


class Constraint(Protocol):
    """What each hypothesis may still choose. It must always leave a way to finish."""

    def forbidden(self, word: int) -> Flags:
        """Return `(hypotheses, choices)` flags for what this word cannot take."""
        ...

    def advance(self, word: int, survivors: Ints, choices: Ints) -> None:
        """Keep these hypotheses, which may repeat, each with its choice for the word."""
        ...


def check_beam_size(beam_size: int) -> None:
    """Raise an error unless the size is a whole number from 1 up."""
    if not isinstance(beam_size, int | np.integer) or beam_size < 1:
        raise MultipointerError(f"beam_size must be a whole number from 1 up, not {beam_size!r}")


def beam_search(scores: Floats, lengths: Ints, constraint: Constraint, beam_size: int) -> Ints:
    """Return each word's choice, or -1 for padding, from `(batch, n, choices)` scores.

    The constraint starts with one hypothesis for each sentence.
    """
    batch, n, n_choices = scores.shape
    best = np.full((batch, n), -1, dtype=np.intp)
    sentences = np.arange(batch)
    totals = np.zeros((batch, 1))
    history = np.empty((batch, n), dtype=np.intp)
    for word in range(lengths.max(initial=0)):
        n_open, width = totals.shape
        candidates = totals[:, :, None] + scores[sentences, word][:, None]
        candidates[constraint.forbidden(word).reshape(candidates.shape)] = -np.inf
        flat = candidates.reshape(n_open, -1)
        ranked = highest_columns(flat, beam_size)
        rows = np.arange(n_open)[:, None]
        totals = flat[rows, ranked]
        survivors, choices = np.divmod(ranked, n_choices)
        survivors += rows * width

        ends = lengths[sentences] == word + 1
        if ends.any():
            best[sentences[ends], :word] = history[survivors[ends, 0], :word]
            best[sentences[ends], word] = choices[ends, 0]
            sentences, totals, survivors, choices = (
                array[~ends] for array in (sentences, totals, survivors, choices)
            )
        history = history[survivors.ravel()]
        history[:, word] = choices.ravel()
        constraint.advance(word, survivors.ravel(), choices.ravel())
    return best


def highest_columns(scores: Floats, count: int) -> Ints:
    """Return each row's best columns. The first wins a tie, so padding cannot sway the result."""
    if count == 1:
        return scores.argmax(axis=1)[:, None]
    return np.argsort(-scores, axis=1, kind="stable")[:, :count]
