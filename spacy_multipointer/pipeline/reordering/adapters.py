"""SuPar and benepar as a `ContinuousParser`.

Their models are pickles, which can run any code. So a model is loaded where a program names it,
and for a saved config only if the environment allows it.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib.util import find_spec
from typing import Any

from ...errors import MultipointerError
from ..loading import is_building_from_config

_PERMISSION = "MULTIPOINTER_ALLOW_PICKLE"
_TORCH_UNPICKLES = "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"


class _Adapter:
    package: str

    def __init__(self, model: str) -> None:
        if is_building_from_config() and os.environ.get(_PERMISSION) != "1":
            raise MultipointerError(
                f"The config names the {self.package} model {model!r}. Such a model is a pickle, "
                f"which can run any code when it is loaded. If you trust it, set {_PERMISSION}=1."
            )
        if find_spec(self.package) is None:
            raise MultipointerError(f"This parser needs its package: pip install {self.package}")
        self.model = model

    def __getstate__(self) -> dict[str, Any]:
        return {"model": self.model}


class SuPar(_Adapter):
    """`model` is the file of a constituency parser, or the name of one that SuPar downloads."""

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
    """`model` is a path, or the name of a model that `benepar.download` has fetched."""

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
    """Both libraries date from when `torch.load` took any pickle."""
    is_set = _TORCH_UNPICKLES in os.environ
    os.environ.setdefault(_TORCH_UNPICKLES, "1")
    try:
        yield
    finally:
        if not is_set:
            del os.environ[_TORCH_UNPICKLES]
