"""A learning rate that falls when the dev score stops rising.

spaCy tells only its logger the dev score, and gives the logger no way to the optimizer. So a new
schedule waits in a context variable, until the logger that starts next in its thread takes it.
"""

import warnings
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import IO, Any

from spacy.language import Language

from ..errors import MultipointerError, MultipointerWarning

Logger = Callable[..., tuple[Callable[[dict[str, Any] | None], None], Callable[[], None]]]

# spaCy asks for a rate before and after its first step, and then reports the first score.
_RATES_BEFORE_A_SCORE = 2

_new_schedule: ContextVar["PlateauDecay | None"] = ContextVar("new_schedule", default=None)


class PlateauDecay(Iterator[float]):
    """The rate is multiplied by `decay` after each `patience` scores in a row that are no best."""

    def __init__(self, initial_rate: float, *, decay: float, patience: int) -> None:
        if patience < 1 or not 0 < decay <= 1:
            raise MultipointerError(
                "multipointer.PlateauDecay.v1 needs a patience of at least 1, and a decay above 0 "
                f"and at most 1, not {patience} and {decay}."
            )
        self.rate, self.decay, self.patience = initial_rate, decay, patience
        self._best: float | None = None
        self._n_without_best = self._n_rates = 0
        _new_schedule.set(self)

    def __next__(self) -> float:
        self._n_rates += 1
        if self._best is None and self._n_rates == _RATES_BEFORE_A_SCORE + 1:
            message = (
                "The learning rate will never fall, since it hears of no dev score. Wrap the "
                "config's training.logger in multipointer.PlateauLogger.v1."
            )
            warnings.warn(message, MultipointerWarning, stacklevel=2)
        return self.rate

    def observe(self, score: float) -> None:
        if self._best is None or score > self._best:
            self._best, self._n_without_best = score, 0
            return
        self._n_without_best += 1
        if self._n_without_best % self.patience == 0:
            self.rate *= self.decay


def reporting_logger(nlp: Language, stdout: IO[str], stderr: IO[str], *, logger: Logger) -> Any:
    schedule = _new_schedule.get()
    _new_schedule.set(None)
    log, finish = logger(nlp, stdout, stderr)

    def log_and_report(info: dict[str, Any] | None) -> None:
        log(info)
        if info is not None and schedule is not None:
            before = schedule.rate
            schedule.observe(info["score"])
            if schedule.rate != before:
                stdout.write(f"The learning rate falls to {schedule.rate:.3g}.\n")

    return log_and_report, finish
