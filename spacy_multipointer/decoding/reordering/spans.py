"""The spans that a continuous parser finds over reordered words, and the trees that they give."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...trees import Tree
from ...trees.transforms.spans import LabelledSpan, from_spans
from ..arrays import Floats, Ints
from ..confidence import logit
from ..numbering import look_up


class ScoredSpans(NamedTuple):
    """Slices of a batch's reordered words, in the order of `to_spans`. Label 0 is no phrase."""

    starts: Ints
    ends: Ints
    labels: Ints
    probabilities: Floats


class ContinuousParse(NamedTuple):
    """A batch's spans, with the word order that they refer to and their functions."""

    sources: Ints
    """For each place in the reordered batch, the index of the word that stands there."""
    spans: ScoredSpans
    functions: Ints

    def evidence(self) -> Floats:
        """Return `(spans, 4)` features for the confidences.

        The parser takes the order for granted and is too sure where words have moved, so two of
        the features tell whether they have.
        """
        sources, (starts, ends, _, probabilities) = self.sources, self.spans
        jumps = np.cumsum(np.diff(sources, prepend=-1, append=len(sources)) != 1)
        is_broken = jumps[ends - 1] > jumps[starts]
        is_moved = sources[starts] != starts
        features = [logit(probabilities), np.log(ends - starts), is_broken, is_moved]
        return np.stack(features, axis=-1).astype(np.float32)

    def trees(
        self, bounds: Ints, names: Mapping[str, Sequence[str]], confidences: Sequence[float]
    ) -> list[Tree]:
        """Return the tree of each sentence between consecutive `bounds`, in its original order."""
        firsts, own = bounds[:-1].repeat(np.diff(bounds)), self.spans
        starts, ends = (np.stack([own.starts, own.ends]) - firsts[own.starts]).tolist()
        labels = look_up(names["labels"], own.labels)
        functions = look_up(names["functions"], self.functions)
        spans = list(map(LabelledSpan, starts, ends, labels, functions, confidences))
        sources = (self.sources - firsts).tolist()
        edges = zip(np.searchsorted(own.starts, bounds), bounds, strict=True)
        return [
            from_spans(spans[first:last], sources[start:end])
            for (first, start), (last, end) in pairwise(edges)
        ]
