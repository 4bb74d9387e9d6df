"""A sentence's most probable augmented arcs, in order."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..arrays import Floats, Ints
from ..readings import Reading, best_columns, most_doubtful
from ..search.constrained import scores_of
from ..search.ranking import ranked_solutions
from ..search.trees import TreeDecoder
from ..selection import CERTAIN, Selection, normalize

_TASK = "constituents"
_N_HEADS = 5


def pointer_readings(sentence: Selection, search: TreeDecoder, n_labels: int) -> Iterator[Reading]:
    """Yield the readings, in which each word has one of its best heads and labels."""
    logs, n = sentence.arcs(_TASK, 0), sentence.length(0)
    words = np.arange(n)
    # The best tree's own arcs come first, so that the candidates hold a tree.
    preferred = logs.copy()
    preferred[words, search(logs[None], [n])[0] + 1] = np.inf
    heads = best_columns(preferred, _N_HEADS)[0] - 1
    logits = sentence.scores[_TASK].label_logits(
        words.repeat(heads.shape[1]), heads.ravel(), (_TASK,)
    )[_TASK]
    normalize(logits)
    labels, label_logs = (own.reshape(*heads.shape, -1) for own in best_columns(logits, n_labels))
    # A root has no label.
    label_logs[heads < 0] = np.where(np.arange(labels.shape[2]), -np.inf, 0)
    scores = (logs[words[:, None], heads + 1, None] + label_logs).astype(np.float64)

    def solve(batch: Floats) -> Ints:
        options = batch.reshape(len(batch), *scores.shape)
        arcs = np.full((len(batch), n, n + 1), -np.inf)
        arcs[:, words[:, None], heads + 1] = options.max(axis=3)
        found = search(arcs, [n] * len(batch))
        is_found = (heads == found[:, :, None]) & np.isfinite(scores_of(arcs, found))[:, :, None]
        # A search that had to leave the candidates gives a value that is ruled out.
        values = np.where(is_found[..., None], options, -np.inf).reshape(batch.shape).argmax(axis=2)
        return np.where(is_found.any(axis=2), values, batch.argmin(axis=2))

    def force(values: Ints, selection: Selection, number: int) -> None:
        own = selection.arcs(_TASK, number)
        for word in counted.nonzero()[0].tolist():
            option, rank = divmod(values.item(word), labels.shape[2])
            own[word] = np.where(np.arange(n + 1) == heads[word, option] + 1, 0, -np.inf)
            if rank:
                is_label = np.arange(logits.shape[1]) == labels[word, option, rank]
                selection.bias_arc_labels(_TASK, number, word, CERTAIN * is_label)

    counted, flat = ~sentence.layout.is_punctuation, scores.reshape(n, -1)
    varied = most_doubtful(np.exp(best_columns(flat, 2)[1][:, -1]) * counted, n)
    for _, values in ranked_solutions(flat, solve, varied):
        yield Reading(flat[words, values][counted].sum(), partial(force, values))
