"""The corpus reader, batchers, callbacks, optimizer and schedule that configs can name."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry
from thinc.optimizers import FloatOrSeq, Optimizer

from ..settings import CorpusSettings
from .signatures import spread_settings

Reader = Callable[[Language], Iterable[Example]]


@registry.readers("multipointer.Corpus.v1")
@spread_settings
def corpus(settings: CorpusSettings) -> Reader:
    """Return a reader that makes Examples of a treebank in any format, with its trees."""
    from ..training.corpus import Corpus

    return Corpus(**vars(settings))


@registry.batchers("multipointer.BalancedBatcher.v1")
def balanced_batcher(batcher: Callable[..., Any]) -> Callable[..., Any]:
    """Return `batcher`, drawing equally from Docs with only phrases and with only dependencies."""
    from ..training.batchers import balanced_batches

    return partial(balanced_batches, batcher=batcher)


@registry.callbacks("multipointer.Calibrate.v1")
def calibrate(corpus: Reader, train: Reader | None = None) -> Callable[[Language], Language]:
    """Return a callback for `before_to_disk`, which fits the confidences on `corpus`.

    With `train`, it also learns from that corpus how the two trees of a sentence fit together.
    """
    from ..training.calibration import calibrate_pipeline

    return partial(calibrate_pipeline, corpus=corpus, train=train)


@registry.optimizers("multipointer.Muon.v1")
def muon(
    learn_rate: FloatOrSeq,
    *,
    beta1: float = 0.9,
    beta2: float = 0.95,
    L2: float = 0.0,
    grad_clip: float = 5.0,
    use_averages: bool = True,
) -> Optimizer:
    """Return an optimizer that orthogonalizes the hidden layers' steps, with Adam's settings."""
    from ..ml.thinc.muon import Muon

    return Muon(
        learn_rate, beta1=beta1, beta2=beta2, L2=L2, grad_clip=grad_clip, use_averages=use_averages
    )


@registry.schedules("multipointer.PlateauDecay.v1")
def plateau_decay(
    initial_rate: float,
    *,
    decay: float = 0.75,
    patience: int = 5,
    double_every: int = 0,
    max_decays: int = 0,
    restart: bool = False,
) -> Iterable[float]:
    """Return a learning rate that is multiplied by `decay` when the dev score stops improving.

    It starts at `initial_rate`, waits `patience` evaluations, and needs
    `multipointer.PlateauLogger.v1`.
    """
    from ..training.plateau import PlateauDecay

    return PlateauDecay(
        initial_rate,
        decay=decay,
        patience=patience,
        double_every=double_every,
        max_decays=max_decays,
        restart=restart,
    )


@registry.loggers("multipointer.PlateauLogger.v1")
def plateau_logger(logger: Callable[..., Any]) -> Callable[..., Any]:
    """Return `logger`, wrapped so that it reports each dev score to `PlateauDecay`."""
    from ..training.plateau import reporting_logger

    return partial(reporting_logger, logger=logger)


@registry.batchers("multipointer.SentenceBatcher.v1")
def sentence_batcher(*, size: int = 32, max_padded: int = 5000) -> Callable[..., Any]:
    """Return a batcher that takes `size` sentences, and at most `max_padded` padded words."""
    from ..training.batchers import batch_by_sentences

    return partial(batch_by_sentences, size=size, max_padded=max_padded)


@registry.callbacks("multipointer.Word2Vec.v1")
def word2vec(path: Path | None, *, extra_words: int = 100_000) -> Callable[[Language], None]:
    """Return a callback that starts the word embeddings from the word2vec file at `path`.

    They also get the first `extra_words` words of the file.
    """
    from ..training.word2vec import start_from_word2vec

    return partial(start_from_word2vec, path=path, extra_words=extra_words)


@registry.callbacks("multipointer.FineTune.v1")
def fine_tune(corpus: Reader) -> Callable[[Language], Language]:
    """Return a callback for `after_init`, which prepares sourced components for `corpus`.

    They get its labels and its conventions.
    """
    from ..pipeline.licences import inherit_licence, read_meta
    from ..training.conventions import teach_conventions
    from ..training.fine_tuning import learn_labels

    def start(nlp: Language) -> Language:
        if (base := nlp.config.interpolate()["paths"].get("base")) and Path(base).is_dir():
            inherit_licence(nlp.meta, read_meta(Path(base)))
        teach_conventions(nlp, corpus(nlp), adapt=True)
        return learn_labels(nlp, corpus)

    return start


@registry.callbacks("multipointer.StayNearBase.v1")
def stay_near_base(base: Path, corpus: Reader) -> Callable[[Language, dict[str, Any]], None]:
    """Return a callback for `before_update`, which holds the model near the one in `base`."""
    from ..training.fine_tuning import StayNearBase

    return StayNearBase(base, corpus)
