"""A learning rate that falls when the dev score stops rising.

spaCy tells only its logger the dev score, and builds logger and schedule apart. So the logger
reports to the schedule that was built last, which is that of its own training run.
"""

import warnings
from collections.abc import Callable, Iterator
from typing import IO, Any, ClassVar

from spacy.language import Language

from ..errors import MultipointerError, MultipointerWarning

__all__ = ["Logger", "PlateauDecay", "reporting_logger"]

Logger = Callable[..., tuple[Callable[[dict[str, Any] | None], None], Callable[[], None]]]

# spaCy asks for a rate before and after its first step, and then reports the first score.
_RATES_BEFORE_A_SCORE = 2


class PlateauDecay(Iterator[float]):
    """The rate is multiplied by `decay` after each `patience` scores in a row that are no best."""

    latest: ClassVar["PlateauDecay | None"] = None

    def __init__(self, initial_rate: float, *, decay: float, patience: int) -> None:
        if patience < 1 or not 0 < decay <= 1:
            raise MultipointerError(
                "multipointer.PlateauDecay.v1 needs a patience of at least 1, and a decay above 0 "
                f"and at most 1, not {patience} and {decay}."
            )
        self.rate, self.decay, self.patience = initial_rate, decay, patience
        self._best: float | None = None
        self._n_stale = self._n_asked = 0
        PlateauDecay.latest = self

    def __next__(self) -> float:
        self._n_asked += 1
        if self._best is None and self._n_asked == _RATES_BEFORE_A_SCORE + 1:
            message = (
                "The learning rate will never fall, since it hears of no dev score. Wrap the "
                "config's training.logger in multipointer.PlateauLogger.v1."
            )
            warnings.warn(message, MultipointerWarning, stacklevel=2)
        return self.rate

    def observe(self, score: float) -> None:
        if self._best is None or score > self._best:
            self._best, self._n_stale = score, 0
            return
        self._n_stale += 1
        if self._n_stale % self.patience == 0:
            self.rate *= self.decay


def reporting_logger(nlp: Language, stdout: IO[str], stderr: IO[str], *, logger: Logger) -> Any:
    schedule = PlateauDecay.latest
    log, finish = logger(nlp, stdout, stderr)

    def log_and_report(info: dict[str, Any] | None) -> None:
        log(info)
        if info is not None and schedule is not None:
            before = schedule.rate
            schedule.observe(info["score"])
            if schedule.rate != before:
                stdout.write(f"The learning rate falls to {schedule.rate:.3g}.\n")

    return log_and_report, finish
