"""Encoders: models from Docs to a vector for each token, like any of spaCy's `tok2vec` layers."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from spacy.attrs import POS, TAG
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ...errors import MultipointerError
from ...settings import EncoderSettings, WindowSettings
from ...tokens.words import Words
from ..fast.encoder import FastSentenceEncoder
from ..fast.words import FastWindowEncoder
from ..inputs.batch import EncoderBatch
from ..inputs.groups import PARSING, TRAINING, group_by_length
from ..inputs.lexicon import learn_lexicon
from ..inputs.window_features import feature_rows
from .rows import Backprop, encode_docs, encode_words, to_tensor
from .running import fast_network, run_network
from .shim import NetworkShim
from .threads import one_thread

if TYPE_CHECKING:
    from torch import Tensor, nn

Encoder = Model[list[Doc], list[Floats2d]]

# The mean and spread of the context's vectors are taken from about this many words.
_SAMPLE_WORDS = 1000


def build_sentence_encoder(settings: EncoderSettings, context: Encoder | None) -> Encoder:
    """Return a BiLSTM encoder. It also reads the vectors of `context`, if that is given."""
    encode = partial(_encode_sentences, settings=settings)
    make_fast = partial(FastSentenceEncoder, settings)
    learn = partial(
        _learn_vocabulary, settings=settings, pretrained_words=settings.pretrained_words
    )
    return Model(
        "multipointer_sentence_encoder",
        encode_docs,
        init=_init_sentence_encoder,
        layers=[] if context is None else [context],
        dims={"nO": settings.width},
        attrs={"dropout_rate": 0.0, "encode_words": encode, "learn_vocabulary": learn},
        shims=[NetworkShim(partial(_sentence_encoder, settings), make_fast)],
    )


def build_window_encoder(settings: WindowSettings) -> Encoder:
    """Return an encoder that sees a few words on each side."""
    shim = NetworkShim(partial(_window_encoder, settings), partial(FastWindowEncoder, settings))
    return Model(
        "multipointer_window_encoder",
        encode_docs,
        init=_init_window_encoder,
        dims={"nO": settings.width},
        attrs={"dropout_rate": 0.0, "encode_words": partial(_encode_windows, settings=settings)},
        shims=[shim],
    )


def learn_vocabularies(model: Model, docs: Sequence[Doc]) -> None:
    """Show encoders all the training data. `Model.initialize` gives them a sample only."""
    for node in model.walk(order="dfs_post"):
        if "learn_vocabulary" in node.attrs:
            node.attrs["learn_vocabulary"](node, docs)


def _sentence_encoder(settings: EncoderSettings, **learned: Any) -> "nn.Module":
    from ..torch.encoder import SentenceEncoder

    return SentenceEncoder(settings, **learned)


def _window_encoder(settings: WindowSettings) -> "nn.Module":
    from ..torch.window import WindowEncoder

    return WindowEncoder(settings)


def _encode_sentences(
    model: Any, words: Words, is_train: bool, *, settings: EncoderSettings
) -> tuple[Any, Backprop]:
    context: Any = None
    if model.layers:
        with one_thread(unless=is_train):
            context, backprop_context = encode_words(model.layers[0], words, is_train)
        if not fast_network(model, is_train):
            context = to_tensor(context, is_train)
    reads_tags = settings.tag_size or (
        settings.optional_tags and (is_train or words.tags_are_given)
    )
    tags = _tags_of(words, settings) if reads_tags else None
    groups = group_by_length(words.bounds, TRAINING if is_train else PARSING)
    batch = EncoderBatch(*words.types, tags, groups, context)
    vectors = run_network(model, batch, is_train=is_train)

    def backprop(gradient: "Tensor") -> Any:
        vectors.backward(gradient)
        return [] if context is None else backprop_context(context.grad)

    return vectors, backprop


def _tags_of(words: Words, settings: EncoderSettings) -> list[str]:
    """Return the tokens' tags. With `optional_tags`, a part of speech stands in for one."""
    tags = words.strings(TAG)
    if not settings.optional_tags:
        return tags
    return [tag or pos for tag, pos in zip(tags, words.strings(POS), strict=True)]


def _encode_windows(
    model: Any, words: Words, is_train: bool, *, settings: WindowSettings
) -> tuple[Any, Backprop]:
    rows = feature_rows(words, settings.rows, count_quotes=settings.count_quotes)
    vectors = run_network(model, rows, words.doc_numbers, is_train=is_train)
    return vectors, lambda gradient: vectors.backward(gradient)


def _init_sentence_encoder(model: Any, X: list[Doc] | None = None, Y: Any = None) -> None:
    if not model.shims[0].is_built:
        learn_vocabularies(model, X or [])


def _init_window_encoder(model: Any, X: Any = None, Y: Any = None) -> None:
    model.shims[0].build()


def _learn_vocabulary(
    model: Any, docs: Sequence[Doc], *, settings: EncoderSettings, pretrained_words: int | None
) -> None:
    """`pretrained_words` stands apart from the settings, since a word2vec file overrides it."""
    from ..torch.word_vectors import copy_vectors, frequent_vector_words

    shim, words = model.shims[0], Words(docs)
    extra_words = []
    if pretrained_words is not None:
        extra_words = frequent_vector_words(docs[0].vocab, pretrained_words)
    lexicon = learn_lexicon(
        Counter(words.texts), min_count=settings.min_count, extra_words=extra_words
    )
    tags = sorted(set(_tags_of(words, settings)) - {""})
    if model.layers:
        sample = _initialize_context(model.layers[0], words)
        shim.build(lexicon=lexicon, tags=tags, context_size=sample.shape[1])
        shim.network.context.fit(sample)
    else:
        shim.build(lexicon=lexicon, tags=tags)
    if pretrained_words is not None:
        copy_vectors(docs[0].vocab, shim.network.lexicon.words, shim.network.words.weight)


def _initialize_context(context: Encoder, words: Words) -> "Tensor":
    """Initialize the context, and return its vectors for the first words."""
    if not len(words):
        raise MultipointerError("An encoder with a context needs examples to be initialized with.")
    docs = list(words.docs[: words.doc_numbers[:_SAMPLE_WORDS][-1] + 1])
    context.initialize(X=docs)
    return to_tensor(encode_words(context, Words(docs), False)[0])
