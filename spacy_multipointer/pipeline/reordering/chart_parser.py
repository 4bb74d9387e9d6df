"""`chart_parser`: a span-based continuous parser."""

from typing import TYPE_CHECKING, Any

from ...decoding.reordering.charts import decode_chart
from ...decoding.reordering.spans import ScoredSpans
from ...errors import MultipointerError
from ...tokens.words import Words
from .continuous_parser import TrainableContinuousParser

if TYPE_CHECKING:
    from ...training.objectives import Objective

_LOSSES = ("cross_entropy", "margin")


class ChartParser(TrainableContinuousParser):
    """Scores every span's label, and finds the best tree with CKY.

    `loss` is `cross_entropy` or `margin`. The other arguments are those of the base class.
    """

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

    def find_spans(self, words: Words, scores: Any) -> ScoredSpans:
        return decode_chart(scores.groups, scores.label_logits)
