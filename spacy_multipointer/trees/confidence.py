"""How sure a model is of whole sentences."""

import heapq
from collections.abc import Iterable
from operator import itemgetter
from statistics import fmean

from ..errors import MultipointerError
from .sentence import Sentence


def find_least_confident(sentences: Iterable[Sentence], count: int) -> list[Sentence]:
    """Return the sentences whose phrases and arcs have the lowest mean confidence, lowest first."""
    judged = ((fmean(values), s) for s in sentences if (values := _confidences(s)))
    if not (found := heapq.nsmallest(count, judged, key=itemgetter(0))):
        raise MultipointerError(
            "the input has no confidences: give what `multipointer parse` wrote as jsonl or spacy"
        )
    return [sentence for _, sentence in found]


def _confidences(sentence: Sentence) -> list[float]:
    nodes, arcs = sentence.tree.nodes if sentence.tree else (), sentence.dependencies
    phrases = [node.confidence for node in nodes if node.confidence is not None]
    return [*phrases, *((arcs and arcs.confidences) or ())]
