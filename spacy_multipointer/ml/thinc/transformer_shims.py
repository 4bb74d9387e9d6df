"""Pretrained transformers inside a thinc model: frozen with a cache, or fine-tuned."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from thinc.api import Model, Optimizer

from ...errors import MultipointerError
from ...settings import FineTunedSettings, FrozenSettings
from ...tokens.words import Words
from ..bases import add_base, lacks_base, remove_base
from ..fast import conversion_cache, transformer_weights
from ..fast.transformer import FastTransformer
from ..inputs.pieces import PieceSplitter
from ..saved import SavedNetwork
from .encoders import Encoder
from .rows import Backprop, encode_docs
from .running import fast_network
from .shim import NetworkShim
from .vector_cache import Sentences, VectorCache

if TYPE_CHECKING:
    from torch import Tensor

# This must be raised whenever the same model would give a sentence other vectors.
_CACHE_VERSION = 2


class TransformerShim(NetworkShim):
    """The model's config and tokenizer are saved with its weights, so loading needs no hub."""

    def __init__(self, settings: FrozenSettings | FineTunedSettings, layers: Sequence[int]) -> None:
        super().__init__(_word_transformer)
        self.settings: Any = settings
        self.name, self.layers = settings.name, layers

    def __getstate__(self) -> dict[str, Any]:
        # Once the model has run, it holds hooks of the library's that cannot be pickled.
        return super().__getstate__() | {"_model": None, "_saved": self.to_bytes()}

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        self.__dict__.update(state, _saved=None)
        self.from_bytes(state["_saved"])

    @property
    def extra(self) -> str | None:
        return None if transformer_weights.can_convert(self.learned["config"]) else "transformers"

    def fetch(self) -> None:
        """Start from the pretrained model."""
        raise NotImplementedError

    def encode(self, sentences: Sentences, is_train: bool) -> "Tensor":
        """Return `(words, width)` vectors, computed in torch."""
        raise NotImplementedError

    def export(self) -> SavedNetwork:
        saved = super().export()
        return add_base(self.name, saved) if lacks_base(saved) else saved

    def to_bytes_without_base(self) -> bytes:
        """Return only what was trained. Loading it fetches the rest by the model's name."""
        if not transformer_weights.can_convert(self.learned["config"]):
            raise MultipointerError(
                f"{self.name} cannot be the base of a built-in model. Train over one of these "
                f"kinds: {', '.join(transformer_weights.FIRST_POSITIONS)}."
            )
        trained = {name for name, w in self.network.named_parameters() if w.requires_grad}
        return remove_base(self.name, self.settings.revision, self.export(), trained).to_bytes()

    def _accelerate(self) -> FastTransformer | None:
        if not transformer_weights.can_convert(config := self.learned["config"]):
            return None
        self._check_depth(config["num_hidden_layers"])
        adapter_sizes = self._adapter_sizes(config["num_hidden_layers"])

        def convert() -> SavedNetwork:
            return transformer_weights.convert(self.export(), adapter_sizes)

        if self._saved is None or not lacks_base(self._saved):
            return FastTransformer(convert(), self.layers)
        # The saved bytes include the checksum of the base.
        digest = hashlib.sha256(self._saved.to_bytes())
        digest.update(json.dumps([transformer_weights.VERSION, adapter_sizes]).encode())
        key = f"{Path(self.name).name}-{digest.hexdigest()[:24]}"
        return FastTransformer(conversion_cache.cached(key, convert), self.layers)

    def _adapter_sizes(self, depth: int) -> dict[int, int]:
        """Return the rank of the adapters for each layer that has them, counting from 0."""
        return {}

    def _check_depth(self, depth: int) -> None:
        if depth < max(self.layers):
            raise MultipointerError(
                f"The pipeline was saved with the transformer's first {depth} layers only. Load it "
                "with the layers that it was trained with."
            )

    def _fetch(self, depth: int | None) -> None:
        _require_transformers()
        from ..torch.pretrained import fetch_model

        model, learned = fetch_model(self.name, self.settings.revision, depth)
        self._hold(learned, network=self._wrap(model, learned))

    def _restore(self, saved: SavedNetwork) -> Any:
        _require_transformers()
        from ..torch.adapters import load_adapters
        from ..torch.pretrained import restore_model

        learned, arrays = self.export()
        own = {name.removeprefix("model."): array for name, array in arrays.items()}
        network = self._wrap(restore_model(learned["config"], own), learned)
        load_adapters(network, arrays)
        self.learned = learned
        return network

    def _wrap(self, model: Any, learned: Mapping[str, Any]) -> Any:
        self._check_depth(model.config.num_hidden_layers)
        self._fix_weights(model)
        precision = self.settings.mixed_precision
        return self.make_network(model, learned, layers=self.layers, mixed_precision=precision)

    def _fix_weights(self, model: Any) -> None:
        """Keep those weights of a Hugging Face model from learning that should not."""
        raise NotImplementedError


class FrozenShim(TransformerShim):
    """A transformer that does not learn, so that its vectors can be cached for training."""

    def __init__(self, settings: FrozenSettings) -> None:
        super().__init__(settings, sorted(settings.layers))
        self._cache: VectorCache | None = None

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_cache": None}

    def fetch(self) -> None:
        if not self.is_built:
            self._fetch(self.layers[-1])
            # This is not left to packaging, so that every checkpoint is half the size.
            self.round_weights()

    def encode(self, sentences: Sentences, is_train: bool) -> "Tensor":
        """The vectors are rounded to half precision, so that the cache changes no result."""
        if not is_train or self.settings.cache is None:
            return self._compute(sentences, is_train).float()
        if self._cache is None:
            path = Path(self.settings.cache) / f"{self._fingerprint()}.sqlite"
            self._cache = VectorCache(path, self.network.width)
        vectors = self._cache.get(sentences, lambda new: self._compute(new, True).numpy(force=True))
        return next(self.network.parameters()).new_tensor(vectors)

    def _hold(self, learned: Mapping[str, Any], **weights: Any) -> None:
        super()._hold(learned, **weights)
        self._cache = None

    def _fix_weights(self, model: Any) -> None:
        from ..torch.adapters import fix_linear_layers

        if self.settings.int8:
            fix_linear_layers(model, int8=True)
        model.requires_grad_(False)

    def _compute(self, sentences: Sentences, is_train: bool) -> "Tensor":
        limit = float(np.finfo(np.float16).max)
        return (
            self.network.read(sentences, is_train=is_train, learns=False)
            .clamp_(-limit, limit)
            .half()
        )

    def _fingerprint(self) -> str:
        """Hash all that the vectors depend on. A name is not enough, as its model can change."""
        learned, arrays = self.export()
        precision = self.settings.mixed_precision, self.settings.int8
        settings = [_CACHE_VERSION, self.layers, *precision, learned]
        digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
        for _, array in sorted(arrays.items()):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:32]


class FineTunedShim(TransformerShim):
    """A transformer whose upper layers, or their adapters, learn with the parser."""

    def __init__(self, settings: FineTunedSettings) -> None:
        super().__init__(settings, [-1])

    def fetch(self) -> None:
        self._fetch(self.settings.depth)
        if self.settings.adapter_size is not None:
            self.round_weights()

    def encode(self, sentences: Sentences, is_train: bool) -> "Tensor":
        # Adapters are too small to need dropout, which would add a third to a CPU's work.
        has_dropout = is_train and self.settings.adapter_size is None
        return self.network.train(has_dropout).read(sentences, is_train=is_train, learns=is_train)

    def rate_scale(self, optimizer: Optimizer) -> float:
        rate = self.settings.learn_rate
        return rate / (self.settings.optimizer_rate or max(optimizer.learn_rate, rate))

    def _adapter_sizes(self, depth: int) -> dict[int, int]:
        size, top_layers = self.settings.adapter_size, self.settings.top_layers
        return dict.fromkeys(range(depth - (top_layers or depth), depth), size) if size else {}

    def _fix_weights(self, model: Any) -> None:
        from ..torch.adapters import fix_linear_layers
        from ..torch.pretrained import upper_layers

        settings = self.settings
        if settings.top_layers is not None or settings.adapter_size is not None:
            # The embeddings are fixed too, so that the backward pass ends at the learning layers.
            model.requires_grad_(False)
            learning = upper_layers(model, settings.top_layers)
            if settings.adapter_size is None:
                learning.requires_grad_(True)
            else:
                fix_linear_layers(learning, adapter_size=settings.adapter_size, int8=settings.int8)
                fix_linear_layers(model, int8=settings.int8)


def _require_transformers() -> None:
    if find_spec("transformers") is None:
        raise MultipointerError(
            "Training a transformer needs an extra, and so does parsing with fast=False, on a GPU, "
            "or with a model that is not BERT or RoBERTa. Install it with: "
            'pip install "spacy-multipointer[transformers]"'
        )


def _word_transformer(model: Any, learned: Mapping[str, Any], **settings: Any) -> Any:
    from ..torch.modules import place
    from ..torch.transformer import WordTransformer

    return place(WordTransformer(model, PieceSplitter(**learned["pieces"]), **settings))


def build_transformer(name: str, shim: TransformerShim) -> Encoder:
    """Return a model that serves as an encoder or as its `context`. It leaves nothing on a Doc."""
    attrs = {"encode_words": _encode}
    return Model(name, encode_docs, init=_init, dims={"nO": None}, attrs=attrs, shims=[shim])


def _init(model: Any, X: Any = None, Y: Any = None) -> None:
    model.shims[0].fetch()
    model.set_dim("nO", model.shims[0].network.width)


def _encode(model: Any, words: Words, is_train: bool) -> tuple[Any, Backprop]:
    sentences = [words.texts[start:end] for start, end in pairwise(words.bounds.tolist())]
    if fast := fast_network(model, is_train):
        return fast(sentences), lambda _: []
    vectors = model.shims[0].encode(sentences, is_train)
    return vectors, lambda gradient: vectors.backward(gradient) if vectors.requires_grad else []
