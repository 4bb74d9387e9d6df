"""`multipointer_attach_juxtapose`: Yang and Deng's incremental continuous parser."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ...decoding.arrays import Floats, Ints
from ...decoding.reordering.transitions import search
from ...decoding.search.beam import check_beam_size
from ...tokens.words import Words
from .continuous_parser import ContinuousParser

if TYPE_CHECKING:
    from ...training.objectives import Objective


class AttachJuxtaposeParser(ContinuousParser):
    network = "multipointer_attach_juxtapose_network"
    architecture = "multipointer.AttachJuxtaposeNetwork.v1"

    def __init__(self, *arguments: Any, beam_size: int, **settings: Any) -> None:
        check_beam_size(beam_size)
        super().__init__(*arguments, **settings)
        self.beam_size = beam_size

    def objective(self) -> "Objective":
        from ...training.reordering.objectives import TransitionObjective

        return TransitionObjective(self.label_data)

    def find_spans(self, words: Words, scores: Any) -> tuple[Ints, Ints, Ints, Floats]:
        """A span is taken to be as probable as the actions at its edges together."""
        bounds, rows = words.part_bounds, []
        parses = search(scores.log_probabilities, bounds, self.beam_size)
        for first, parse in zip(bounds.tolist(), parses, strict=False):
            steps = [*parse.steps, 0.0]
            for start, end, label in parse.tree.spans():
                edges = sum(steps[word] for word in {start, end - 1, end})
                rows.append((first + start, first + end, label, edges))
        starts, ends, labels, logs = map(np.array, zip(*rows, strict=True))
        return starts, ends, labels, np.exp(logs)
