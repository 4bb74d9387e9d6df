"""The settings that configs give, with their defaults and limits. The manual describes each.

A wrong value gets an error here that names its setting. The registry imports this module for every
pipeline, so it must not import torch.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields
from pathlib import Path
from typing import Any, Literal

from .errors import MultipointerError

GREATEST_MAX_LENGTH = 2000
"""The most words that are parsed in one piece. Memory grows with the square of their number."""

GREATEST_N_BEST = 100
GIVEN_NAMES = ("tags", "heads", "phrases", "ents")

JoinBy = Literal["auto", "id", "position", "none"]


@dataclass(frozen=True, kw_only=True)
class EncoderSettings:
    """The settings of `multipointer.SentenceEncoder.v1`."""

    width: int = 256
    depth: int = 2
    residual: bool = False
    word_size: int = 96
    char_size: int = 32
    char_filters: int = 96
    char_window: int = 3
    tag_size: int = 0
    optional_tags: bool = False
    min_count: int = 1
    pretrained_words: int | None = None
    unk_replacement: float = 0.5
    word_dropout: float = 0.0
    recurrent_dropout: float = 0.0
    shared_masks: bool = False

    def __post_init__(self) -> None:
        _check(self, optional=("tag_size",))
        if self.width % 2:
            raise MultipointerError("The encoder's width must be even: each direction gets half.")
        if self.tag_size and self.optional_tags:
            raise MultipointerError("An encoder takes either a tag_size or optional_tags.")


@dataclass(frozen=True, kw_only=True)
class WindowSettings:
    """The settings of `multipointer.WindowEncoder.v1`."""

    width: int = 32
    depth: int = 2
    window: int = 1
    rows: int = 8191
    count_quotes: bool = False

    def __post_init__(self) -> None:
        _check(self)


@dataclass(frozen=True, kw_only=True)
class PointerSettings:
    """The settings of `multipointer.PointerNetwork.v1`."""

    decoder_size: int = 128
    arc_size: int = 128
    label_size: int = 64
    full_labeller: bool = True
    max_distance: int = 0
    span_size: int = 0
    recurrent_dropout: float = 0.0
    shared_masks: bool = False

    def __post_init__(self) -> None:
        _check(self, optional=("decoder_size", "max_distance", "span_size"))


@dataclass(frozen=True, kw_only=True)
class ArrangedSettings:
    """The settings that the networks of both continuous parsers have."""

    arrange_input: bool = True
    depth: int = 0
    hidden_size: int = 128
    attention_depth: int = 0
    attention_size: int = 1024
    attention_heads: int = 8
    recurrent_dropout: float = 0.0
    shared_masks: bool = False

    def __post_init__(self) -> None:
        _check(self, optional=("depth", "attention_depth", "product_size"))
        if self.attention_size % 2:
            raise MultipointerError("attention_size must be even: content and position get half.")


@dataclass(frozen=True, kw_only=True)
class ChartSettings(ArrangedSettings):
    product_size: int = 64


@dataclass(frozen=True, kw_only=True)
class AttachJuxtaposeSettings(ArrangedSettings):
    graph_depth: int = 2


@dataclass(frozen=True)
class FrozenSettings:
    name: str
    layers: list[int]
    cache: Path | None = None
    _: KW_ONLY
    mixed_precision: bool = False
    int8: bool = False
    revision: str | None = None

    def __post_init__(self) -> None:
        if not self.layers or min(self.layers) < 1:
            raise MultipointerError(
                f"The transformer's layers are {list(self.layers)}. Name at least one; the first "
                "is 1."
            )


@dataclass(frozen=True)
class FineTunedSettings:
    name: str
    learn_rate: float = 5e-5
    top_layers: int | None = None
    _: KW_ONLY
    optimizer_rate: float | None = None
    depth: int | None = None
    adapter_size: int | None = None
    mixed_precision: bool = False
    int8: bool = False
    revision: str | None = None

    def __post_init__(self) -> None:
        for setting in ("learn_rate", "optimizer_rate", "top_layers", "depth", "adapter_size"):
            if (value := getattr(self, setting)) is not None and value <= 0:
                raise MultipointerError(
                    f"The transformer's {setting} must be above 0, not {value}. For one that does "
                    "not learn, use multipointer.FrozenTransformer.v1."
                )
        if self.int8 and self.adapter_size is None:
            raise MultipointerError(
                "Weights that learn cannot be integers. Give the transformer an adapter_size, such "
                "as 16, or set int8 to false."
            )


@dataclass(frozen=True)
class CorpusSettings:
    path: Path | None
    _: KW_ONLY
    sentences_per_doc: int = 5
    words_per_doc: int = 0
    shuffle: bool = False
    limit: int = 0
    max_length: int = 0
    head_rules: str | None = None
    attach_punctuation: bool = True
    paired_marks: bool = True
    sentence_starts: bool = True
    gold_tags: bool = False
    given_tags: float = 0.0
    retokenize: float = 0.0
    noise: float = 0.0
    typeset: float = 0.0
    dependencies: Path | None = None
    join: JoinBy = "auto"
    resolve_traces: bool = False
    encoding: str | None = None
    part: Literal["all", "train", "dev"] = "all"
    functions: bool = True
    rehearse: Path | None = None


@dataclass(frozen=True, kw_only=True)
class MultipointerSettings:
    model: str | Path | None = None
    overwrite: bool = False
    max_length: int | None = None
    fast: bool = True
    continuous: bool = False
    trainable: bool = False
    n_threads: int = 1
    given: Sequence[str] = ()
    n_best: int = 1

    def __post_init__(self) -> None:
        check_least(1, n_threads=self.n_threads)
        check_given(self.given)
        check_n_best(self.n_best)


@dataclass(frozen=True, kw_only=True)
class TaggerSettings:
    lemmas: bool = False
    morphology: bool = False
    overwrite: bool = False


def check_least(least: int, **sizes: int | None) -> None:
    """Raise an error that names the first of the sizes that is no number, or is below `least`."""
    for name, value in sizes.items():
        # spaCy's validation passes a number in quotes on as a string.
        if isinstance(value, str):
            raise MultipointerError(f"{name} must be a number without quotes, not {value!r}.")
        if value is not None and value < least:
            raise MultipointerError(f"{name} must be at least {least}, not {value}.")


def check_given(names: Sequence[str]) -> None:
    """Raise an error unless these are names of what a parse can be given."""
    if isinstance(names, str):
        raise MultipointerError(f'given must be a list, such as ["{names}"].')
    for name in names:
        if name not in GIVEN_NAMES:
            raise MultipointerError(
                f"{name!r} cannot be given: choose from {', '.join(GIVEN_NAMES)}."
            )


def check_n_best(n_best: int) -> None:
    """Raise an error unless the parser can be asked for this many trees."""
    if n_best not in range(1, GREATEST_N_BEST + 1):
        raise MultipointerError(
            f"n_best must be a number from 1 to {GREATEST_N_BEST}, not {n_best!r}."
        )


def _check(settings: Any, optional: tuple[str, ...] = ()) -> None:
    """Check that floats are rates, and that sizes are at least 1, or 0 if they are `optional`."""
    for field in fields(settings):
        name, kind, value = field.name, field.type, getattr(settings, field.name)
        if kind is float:
            if not 0 <= value < 1:
                raise MultipointerError(f"{name} must be at least 0 and under 1, not {value}.")
        elif kind is not bool:
            check_least(int(name not in optional), **{name: value})
