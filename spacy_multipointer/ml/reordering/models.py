"""A continuous parser's network as a head over words in a given order."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import ORTH, SENT_START, TAG
from spacy.tokens import Doc
from thinc.api import Model
from torch import Tensor

from ...decoding.arrays import Ints
from ...errors import MultipointerError
from ...settings import ArrangedSettings, AttachJuxtaposeSettings, ChartSettings
from ...tokens.words import Words
from ..inputs.groups import group_by_length
from ..thinc.encoders import Encoder
from ..thinc.heads import backprop_loss, build_head
from ..thinc.rows import encode_words, to_tensor
from ..thinc.running import run_network
from ..thinc.shim import FastNetwork, NetworkShim
from ..torch.padding import pad
from .attach_juxtapose import AttachJuxtaposeNetwork
from .chart import ChartNetwork
from .fast_chart import FastChartNetwork

_NETWORKS: dict[type, tuple[str, Any]] = {
    ChartSettings: ("multipointer_chart_network", ChartNetwork),
    AttachJuxtaposeSettings: ("multipointer_attach_juxtapose_network", AttachJuxtaposeNetwork),
}


class Arranged(NamedTuple):
    words: Words
    sources: Ints
    """The word at each place, both counted over the batch. No word leaves its sentence."""


def build_arranged_network(tok2vec: Encoder, settings: ArrangedSettings) -> Model[Arranged, Any]:
    if settings.arrange_input and any("listener" in node.name for node in tok2vec.walk()):
        raise MultipointerError(
            "A shared encoder reads the words in their original order. For a parser that "
            "listens to one, set the model's arrange_input to false and its depth to at least 1."
        )
    forward = partial(_forward, arrange_input=settings.arrange_input)
    name, network = _NETWORKS[type(settings)]
    return build_head(name, tok2vec, _ContinuousParserShim(partial(network, settings)), forward)


class _ContinuousParserShim(NetworkShim):
    """These networks run in torch, except for the chart's largest layer."""

    def _accelerate(self) -> FastNetwork | None:
        return FastChartNetwork(self.network) if isinstance(self.network, ChartNetwork) else None


def _forward(
    model: Model, batch: Arranged, is_train: bool, *, arrange_input: bool
) -> tuple[Any, Callable[[Tensor], Any]]:
    encoded = Words(_arranged_docs(batch)) if arrange_input else batch.words
    array, backprop_vectors = encode_words(model.layers[0], encoded, is_train)
    vectors = to_tensor(array, is_train)
    arranged = vectors if arrange_input else pad(vectors, batch.sources)
    groups = group_by_length(batch.words.part_bounds)
    scores = run_network(model, arranged, groups, is_train=is_train)
    return scores, partial(backprop_loss, vectors, backprop_vectors)


def _arranged_docs(batch: Arranged) -> list[Doc]:
    """A Doc for each sentence or part, so that no encoder sees beyond it."""
    words, sources = batch
    table = np.zeros((len(words), 2), np.uint64)
    table[:, 0] = words.attribute(TAG)[sources]
    table[:, 1] = np.where(words.part_firsts == np.arange(len(words)), 1, -1).view(np.uint64)
    orths, docs = words.attribute(ORTH)[sources].tolist(), []
    for start, end in zip(words.part_bounds[:-1], words.part_bounds[1:], strict=True):
        doc = Doc(words.docs[words.doc_numbers[start]].vocab, words=orths[start:end])
        docs.append(doc.from_array([TAG, SENT_START], table[start:end]))  # type: ignore[arg-type]
    return docs
