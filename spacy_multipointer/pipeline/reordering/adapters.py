"""SuPar and benepar as parsers for `multipointer_outside_parser`.

Their models are pickles, which can run any code. Only the environment can permit one, since any
setting could come from a saved pipeline or a config file.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib.util import find_spec
from typing import Any

from ...errors import MultipointerError

_PERMISSION = "MULTIPOINTER_ALLOW_PICKLE"
_TORCH_UNPICKLES = "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"


class _Adapter:
    package: str

    def __init__(self, model: str) -> None:
        if os.environ.get(_PERMISSION) != "1":
            raise MultipointerError(
                f"The {self.package} model {model!r} is a pickle, which can run any code when it "
                f"is loaded. If you trust it, set the environment variable {_PERMISSION}=1."
            )
        if find_spec(self.package) is None:
            raise MultipointerError(f"This parser needs its package: pip install {self.package}")
        self.model = model

    def __getstate__(self) -> dict[str, Any]:
        return {"model": self.model}


class SuPar(_Adapter):
    """SuPar's constituency parser. `model` is a file, or a name that SuPar downloads."""

    package = "supar"

    @cached_property
    def parser(self) -> Any:
        import supar

        if not os.path.isfile(self.model) and self.model not in supar.NAME:
            raise MultipointerError(f"{self.model!r} is neither a file nor one of SuPar's models.")
        with _unpickling():
            parser = supar.Parser.load(self.model)
        if not isinstance(parser, supar.CRFConstituencyParser):
            raise MultipointerError(f"The SuPar model {self.model!r} is no constituency parser.")
        return parser

    def __call__(self, sentences: list[list[str]]) -> list[Any]:
        return self.parser.predict(sentences, lang=None, verbose=False).trees


class Benepar(_Adapter):
    """benepar's parser. `model` is a path, or a name that `benepar.download` has fetched."""

    package = "benepar"

    @cached_property
    def parser(self) -> Any:
        import benepar

        try:
            with _unpickling():
                return benepar.Parser(self.model)
        except LookupError:
            raise MultipointerError(
                f"benepar cannot find or read the model {self.model!r}. Name a path, or fetch it "
                "with benepar.download()."
            ) from None

    def __call__(self, sentences: list[list[str]]) -> list[Any]:
        from benepar import InputSentence

        return list(self.parser.parse_sents(InputSentence(escaped_words=s) for s in sentences))


@contextmanager
def _unpickling() -> Iterator[None]:
    """Let `torch.load` take any pickle, as it did when both libraries were written."""
    is_set = _TORCH_UNPICKLES in os.environ
    os.environ.setdefault(_TORCH_UNPICKLES, "1")
    try:
        yield
    finally:
        if not is_set:
            del os.environ[_TORCH_UNPICKLES]
