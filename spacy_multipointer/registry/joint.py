"""The functions that configs can name. Their arguments are documented in docs/components.md.

spaCy imports this module for every pipeline, so each function imports what it needs itself.
"""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, Literal

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry
from thinc.api import Model

Reader = Callable[[Language], Iterable[Example]]
Scorer = Callable[..., dict[str, Any]]


@registry.architectures("multipointer.SentenceEncoder.v1")
def sentence_encoder(
    *,
    width: int = 256,
    depth: int = 2,
    residual: bool = False,
    word_size: int = 96,
    char_size: int = 32,
    char_filters: int = 96,
    char_window: int = 3,
    tag_size: int = 0,
    min_count: int = 1,
    pretrained_words: int | None = None,
    unk_replacement: float = 0.5,
    word_dropout: float = 0.0,
    recurrent_dropout: float = 0.0,
    context: Model | None = None,
) -> Model:
    settings = locals().copy()
    from ..ml.thinc.encoders import build_sentence_encoder

    return build_sentence_encoder(**settings)


@registry.architectures("multipointer.WindowEncoder.v1")
def window_encoder(*, width: int = 32, depth: int = 2, window: int = 1, rows: int = 8191) -> Model:
    from ..ml.thinc.encoders import build_window_encoder

    return build_window_encoder(width=width, depth=depth, window=window, rows=rows)


@registry.architectures("multipointer.PointerNetwork.v1")
def pointer_network(
    tok2vec: Model,
    *,
    decoder_size: int = 128,
    arc_size: int = 128,
    label_size: int = 64,
    full_labeller: bool = True,
    max_distance: int = 0,
    span_size: int = 0,
    recurrent_dropout: float = 0.0,
) -> Model:
    settings = locals().copy()
    from ..ml.thinc.heads import build_pointer_network

    return build_pointer_network(**settings)


@registry.architectures("multipointer.WordClassifier.v1")
def word_classifier(tok2vec: Model, *, hidden_size: int = 0) -> Model:
    from ..ml.thinc.heads import build_word_classifier

    return build_word_classifier(tok2vec, hidden_size=hidden_size)


@registry.misc("multipointer.ExactDecoder.v1")
def exact_decoder(*, projective: bool = False) -> Callable[..., Any]:
    from ..decoding import ExactDecoder

    return ExactDecoder(projective=projective)


@registry.misc("multipointer.GreedyDecoder.v1")
def greedy_decoder(*, projective: bool = False) -> Callable[..., Any]:
    from ..decoding import GreedyDecoder

    return GreedyDecoder(projective=projective)


@registry.misc("multipointer.BeamDecoder.v1")
def beam_decoder(*, beam_size: int = 10, projective: bool = False) -> Callable[..., Any]:
    from ..decoding import BeamDecoder

    return BeamDecoder(beam_size=beam_size, projective=projective)


@registry.scorers("multipointer.TreeScorer.v1")
def tree_scorer(*, params: str = "proper.prm", punctuation: bool = True) -> Scorer:
    from ..training.scorers import make_tree_scorer

    return make_tree_scorer(params, punctuation=punctuation)


@registry.scorers("multipointer.UnaryScorer.v1")
def unary_scorer() -> Scorer:
    from ..training.scorers import score_unaries

    return score_unaries


@registry.scorers("multipointer.TagScorer.v1")
def tag_scorer() -> Scorer:
    from ..training.scorers import score_tags

    return score_tags


@registry.readers("multipointer.Corpus.v1")
def corpus(
    path: Path | None,
    *,
    sentences_per_doc: int = 5,
    shuffle: bool = False,
    limit: int = 0,
    max_length: int = 0,
    head_rules: str | None = None,
    attach_punctuation: bool = True,
    sentence_starts: bool = True,
    gold_tags: bool = False,
    retokenize: float = 0.0,
    noise: float = 0.0,
    dependencies: Path | None = None,
    join: Literal["auto", "id", "position", "none"] = "auto",
    resolve_traces: bool = False,
    encoding: str | None = None,
    part: Literal["all", "train", "dev"] = "all",
    functions: bool = True,
) -> Reader:
    settings = locals().copy()
    from ..training.corpus import Corpus

    return Corpus(**settings)


@registry.batchers("multipointer.BalancedBatcher.v1")
def balanced_batcher(batcher: Callable[..., Any]) -> Callable[..., Any]:
    from ..training.batchers import balanced_batches

    return partial(balanced_batches, batcher=batcher)


@registry.callbacks("multipointer.Calibrate.v1")
def calibrate(corpus: Reader) -> Callable[[Language], Language]:
    from ..training.calibration import calibrate_pipeline

    return partial(calibrate_pipeline, corpus=corpus)


@registry.tokenizers("multipointer.NoTokenizer.v1")
def no_tokenizer() -> Callable[[Language], None]:
    """For the pipeline inside `multipointer`, which is given its tokens."""
    return lambda nlp: None
