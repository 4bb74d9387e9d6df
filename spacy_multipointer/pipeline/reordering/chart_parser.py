"""`chart_parser`: a span-based continuous parser."""

from typing import TYPE_CHECKING, Any

from ...decoding.arrays import Floats, Ints
from ...decoding.guesses import Guess
from ...decoding.reordering.charts import find_spans
from ...errors import MultipointerError
from ...tokens.words import Words
from .continuous_parser import ContinuousParser

if TYPE_CHECKING:
    from ...training.objectives import Objective

_LOSSES = ("cross_entropy", "margin")


class ChartParser(ContinuousParser):
    network = "multipointer_chart_network"
    architecture = "multipointer.ChartNetwork.v1"

    def __init__(self, *arguments: Any, loss: str, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        if loss not in _LOSSES:
            raise MultipointerError(f"The loss of '{self.name}' is one of {_LOSSES}, not {loss!r}.")
        self.loss = loss

    def objective(self) -> "Objective":
        from ...training.reordering.objectives import ChartObjective, MarginObjective

        return (MarginObjective if self.loss == "margin" else ChartObjective)(self.label_data)

    def find_spans(self, words: Words, scores: Any) -> tuple[Ints, Ints, Ints, Floats]:
        starts, ends, logits = find_spans(scores.groups, scores.label_logits)
        best = Guess(logits)
        return starts, ends, best.indices, best.probabilities
