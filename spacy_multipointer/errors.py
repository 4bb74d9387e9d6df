"""The errors and warnings that users are meant to read."""

from importlib.util import find_spec
from typing import NoReturn


class MultipointerError(ValueError):
    """Something the user can put right. The message names the place and the remedy."""


class InputError(MultipointerError):
    """A fault in a file, shown as `source:line: cause`."""

    def __init__(self, cause: str, source: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, source, line)
        self.cause = cause
        self.source = source
        self.line = line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.source, self.line) if part is not None)
        return f"{place}: {self.cause}" if place else self.cause


class DivergenceError(MultipointerError):
    """A step of training would have ruined the weights, and was not taken."""


class MultipointerWarning(UserWarning):
    """The work went on, but not quite as the user may expect."""


def raise_error(error: InputError) -> NoReturn:
    """Raise the error. This is the handler for a reader whose faults cannot be passed over."""
    raise error from None


def require_training_extra(purpose: str) -> None:
    """Raise an error that names `purpose` and the command to run, unless torch is installed."""
    if find_spec("torch") is None:
        raise MultipointerError(
            f'{purpose} needs PyTorch. Install it with: pip install "spacy-multipointer[train]"'
        )
