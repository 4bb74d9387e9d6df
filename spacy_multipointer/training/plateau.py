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
from ..settings import check_least

Logger = Callable[..., tuple[Callable[[dict[str, Any] | None], None], Callable[[], None]]]

# spaCy asks for a rate before and after its first step, and then reports the first score.
_RATES_BEFORE_A_SCORE = 2

_new_schedule: ContextVar["PlateauDecay | None"] = ContextVar("new_schedule", default=None)


class PlateauDecay(Iterator[float]):
    """A rate that is multiplied by `decay` after `patience` scores in a row without a new best.

    The patience doubles after each `double_every` decays, unless that is 0. A schedule cannot reach
    the training loop, so the loop itself has to act on `restart` and `max_decays`.
    """

    def __init__(
        self,
        initial_rate: float,
        *,
        decay: float,
        patience: int,
        double_every: int = 0,
        max_decays: int = 0,
        restart: bool = False,
    ) -> None:
        check_least(0, double_every=double_every, max_decays=max_decays)
        if patience < 1 or not 0 < decay <= 1:
            raise MultipointerError(
                "multipointer.PlateauDecay.v1 needs a patience of at least 1, and a decay above 0 "
                f"and at most 1, not {patience} and {decay}."
            )
        self.rate, self.decay, self.patience = initial_rate, decay, patience
        self.double_every, self.max_decays, self.restart = double_every, max_decays, restart
        self.n_decays = 0
        self.is_followed = False
        """Whether the training loop acts on `wants_restart` and `is_finished`."""
        self._best: float | None = None
        self._n_without_best = self._n_rates = 0
        self._has_just_decayed = False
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

    @property
    def wants_restart(self) -> bool:
        """Whether the last score made the rate fall, and the best weights are to come back."""
        return self.restart and self._has_just_decayed

    @property
    def is_finished(self) -> bool:
        return 0 < self.max_decays <= self.n_decays

    def observe(self, score: float) -> None:
        self._has_just_decayed = False
        if self._best is None or score > self._best:
            self._best, self._n_without_best = score, 0
            return
        self._n_without_best += 1
        if self._n_without_best == self.patience:
            self.rate *= self.decay
            self.n_decays, self._n_without_best, self._has_just_decayed = self.n_decays + 1, 0, True
            if self.double_every and self.n_decays % self.double_every == 0:
                self.patience *= 2


def reporting_logger(nlp: Language, stdout: IO[str], stderr: IO[str], *, logger: Logger) -> Any:
    """Wrap a logger, so that it passes each dev score to the `PlateauDecay` that was made last."""
    schedule = _new_schedule.get()
    _new_schedule.set(None)
    if schedule and (schedule.restart or schedule.max_decays) and not schedule.is_followed:
        message = (
            "`spacy train` cannot go back to the best weights or end the run, so the schedule's "
            "restart and max_decays have no effect. Use `multipointer train`."
        )
        warnings.warn(message, MultipointerWarning, stacklevel=1)
    log, finish = logger(nlp, stdout, stderr)

    def log_and_report(info: dict[str, Any] | None) -> None:
        log(info)
        if info is not None and schedule is not None:
            before = schedule.rate
            schedule.observe(info["score"])
            if schedule.rate != before:
                stdout.write(f"The learning rate falls to {schedule.rate:.3g}.\n")

    return log_and_report, finish
