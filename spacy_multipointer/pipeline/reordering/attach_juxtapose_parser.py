"""`multipointer_attach_juxtapose`: Yang and Deng's incremental continuous parser."""

from typing import TYPE_CHECKING, Any

from ...decoding.reordering.spans import ScoredSpans
from ...decoding.reordering.transitions import decode_transitions
from ...decoding.search.beam import check_beam_size
from ...tokens.words import Words
from .continuous_parser import TrainableContinuousParser

if TYPE_CHECKING:
    from ...training.objectives import Objective


class AttachJuxtaposeParser(TrainableContinuousParser):
    """Adds the words to a tree one at a time, keeping `beam_size` partial trees.

    The other arguments are those of the base class.
    """

    network = "multipointer_attach_juxtapose_network"
    architecture = "multipointer.AttachJuxtaposeNetwork.v1"

    def __init__(self, *arguments: Any, beam_size: int, **settings: Any) -> None:
        check_beam_size(beam_size)
        super().__init__(*arguments, **settings)
        self.beam_size = beam_size

    def objective(self) -> "Objective":
        from ...training.reordering.objectives import TransitionObjective

        return TransitionObjective(self.label_data)

    def find_spans(self, words: Words, scores: Any) -> ScoredSpans:
        return decode_transitions(scores.log_probabilities, words.part_bounds, self.beam_size)
