"""Between spaCy's array for each Doc, a row a token, and one array with a row a word."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.tokens import Doc
from thinc.api import Model, Ops, torch2xp, xp2torch
from thinc.types import Floats2d
from thinc.util import is_torch_array

from ...errors import require_training_extra
from ...tokens.words import EncodedWords, Words

if TYPE_CHECKING:
    from torch import Tensor

Backprop = Callable[[Any], Any]


def encode_words(model: Model, words: Words, is_train: bool) -> tuple[Floats2d, Backprop]:
    """Any `tok2vec` layer's `(words, width)`, and a callback for their gradient as a tensor.

    This package's encoders work on words, in their attribute `encode_words`.
    """
    if encode := model.attrs.get("encode_words"):
        vectors, backprop = encode(model, words, is_train)
        return _to_array(model.ops, vectors), backprop
    if isinstance(words, EncodedWords) and isinstance(model, Tok2VecListener):
        return words.vectors, lambda _: []
    arrays, backprop = model(words.docs, is_train)
    return _join(model.ops, words, arrays), lambda rows: backprop(_split(model.ops, words, rows))


def encode_docs(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Backprop]:
    """The forward pass of this package's encoders, as spaCy calls a `tok2vec` layer."""
    words = Words.of(docs, is_train=is_train)
    if not len(words):
        return [model.ops.alloc2f(len(doc), model.get_dim("nO")) for doc in docs], lambda _: []
    vectors, backprop = encode_words(model, words, is_train)

    def backprop_docs(gradients: list[Floats2d]) -> list[Doc]:
        return backprop(to_tensor(_join(model.ops, words, gradients))) or []

    return _split(model.ops, words, vectors), backprop_docs


def reads_tensors(model: Model) -> bool:
    """Whether a listener is below another package's layer, where it reads `doc.tensor`."""
    others = (node for node in model.walk() if not node.name.startswith("multipointer_"))
    return any(isinstance(layer, Tok2VecListener) for node in others for layer in node.layers)


def to_tensor(array: Floats2d, requires_grad: bool = False) -> "Tensor":
    """Return an array as a tensor for a torch network."""
    require_training_extra("Parsing with fast=False")
    return xp2torch(array).requires_grad_(requires_grad)


def _to_array(ops: Ops, vectors: Any) -> Any:
    return torch2xp(vectors.float(), ops=ops) if is_torch_array(vectors) else vectors


def _join(ops: Ops, words: Words, arrays: Sequence[Floats2d]) -> Any:
    joined = ops.xp.concatenate([ops.xp.asarray(array) for array in arrays if len(array)])
    return joined[ops.xp.asarray(words.rows)] if len(joined) > len(words) else joined


def _split(ops: Ops, words: Words, vectors: Any) -> list[Floats2d]:
    """White space gets zeros."""
    joined = _to_array(ops, vectors)
    if words.doc_rows[-1] > len(words):
        spaced: Any = ops.alloc2f(int(words.doc_rows[-1]), vectors.shape[1])
        spaced[ops.xp.asarray(words.rows)] = joined
        joined = spaced
    return [joined[rows] for _, rows in words.doc_slices()]
