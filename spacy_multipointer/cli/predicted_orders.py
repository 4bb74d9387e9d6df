"""The orders that a trained reorderer gives a corpus, for `multipointer reorder --model`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..batch.chunks import Settings, make_chunks
from ..batch.docs import make_doc, parsed_sentences
from ..batch.models import load_parser, reads_tags
from ..batch.passages import Item, Passage, Rejection
from ..errors import MultipointerError
from ..tokens.storage.records import read_layer
from ..tokens.words import Words
from ..treebanks.formats.order import Order

_CONTINUOUS_PARSERS = (
    "chart_parser",
    "multipointer_attach_juxtapose",
    "multipointer_outside_parser",
)


def predict_orders(model: str, items: Iterable[Item]) -> Iterator[Order]:
    nlp = load_parser(Settings(model))
    inner = nlp.get_pipe("multipointer").pipeline  # type: ignore[attr-defined]
    factories = {name: inner.pipe_factories[name] for name in inner.pipe_names}
    if "reorderer" not in factories.values():
        raise MultipointerError(
            f"the model {model!r} has no reorderer: train one from configs/reorder.cfg "
            "(see docs/reordering.md)"
        )
    inner.select_pipes(
        disable=[name for name in factories if factories[name] in _CONTINUOUS_PARSERS]
    )
    with_tags = reads_tags(inner)
    for chunk in make_chunks(items):
        passages = list(map(_as_passage, chunk))
        docs = nlp.pipe(make_doc(nlp, passage, with_tags=with_tags) for passage in passages)
        for doc, passage in zip(docs, passages, strict=True):
            layers = read_layer(Words([doc]), "order")
            for sentence, layer in zip(parsed_sentences(doc, passage), layers, strict=True):
                assert layer is not None
                yield Order(replace(sentence, tree=None), list(layer["positions"]))


def _as_passage(item: Item) -> Passage:
    if isinstance(item, Rejection):
        raise item.error
    return item
