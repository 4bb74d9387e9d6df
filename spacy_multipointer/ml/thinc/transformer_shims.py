"""Pretrained transformers inside a thinc model: frozen with a cache, or fine-tuned."""

import hashlib
import json
import warnings
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
from thinc.api import Model, Optimizer, get_torch_default_device
from torch import Tensor

from ...errors import MultipointerError, MultipointerWarning
from ...settings import FineTunedSettings, FrozenSettings
from ...tokens.words import Words
from ..torch.adapters import fix_linear_layers, has_integers
from ..torch.pieces import PieceSplitter
from ..torch.transformer import WordTransformer
from .base_models import add_base, remove_base
from .encoders import Encoder
from .pretrained import fetch_model, require_transformers, restore_model, upper_layers
from .rows import Backprop, encode_docs
from .shim import NetworkShim, serialize
from .vector_cache import Sentences, VectorCache

# To be raised whenever the same model would give a sentence other vectors.
_CACHE_VERSION = 2


class TransformerShim(NetworkShim):
    """The model's config and tokenizer are saved with its weights, so loading needs no hub."""

    def __init__(self, settings: FrozenSettings | FineTunedSettings, layers: Sequence[int]) -> None:
        require_transformers()
        super().__init__(WordTransformer)
        self.name, self.revision = settings.name, settings.revision
        self.layers = layers
        self.mixed_precision = settings.mixed_precision
        if settings.int8 and get_torch_default_device().type == "cpu" and not has_integers():
            warnings.warn(
                f"{self.name} runs in 32-bit floats here, which is slower and changes a few "
                "parses. Its 8-bit products need an x86 processor with AVX2, and torch 2.11 or "
                "later: pip install --upgrade torch",
                MultipointerWarning,
                stacklevel=1,
            )

    def __getstate__(self) -> dict[str, Any]:
        # Once the model has run, it holds hooks of the library's that cannot be pickled.
        return super().__getstate__() | {"_model": self.to_bytes()}

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        self.__dict__.update(state, _model=None)
        self.from_bytes(state["_model"])

    def to_bytes_without_base(self) -> bytes:
        """Only what was trained. Loading these bytes fetches the rest by the model's name."""
        model = self.network.model
        trained = {name for name, weight in model.named_parameters() if weight.requires_grad}
        learned, weights = remove_base(
            self.name, self.revision, self.learned, model.state_dict(), trained
        )
        return serialize(learned, {f"model.{name}": tensor for name, tensor in weights.items()})

    def restore(self, learned: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> None:
        weights = {name.removeprefix("model."): tensor for name, tensor in tensors.items()}
        if "base_checksum" in learned:
            learned, weights = add_base(self.name, learned, weights)
        self._adopt(restore_model(learned["config"], weights), learned)
        adapters = {name: tensor for name, tensor in tensors.items() if ".adapter." in name}
        if adapters.keys() != {name for name in self.network.state_dict() if ".adapter." in name}:
            raise KeyError("it was saved with other adapters")
        self.network.load_state_dict(adapters, strict=False)

    def _adopt(self, model: Any, learned: Mapping[str, Any]) -> None:
        splitter = PieceSplitter(**learned["pieces"])
        network = WordTransformer(
            model, splitter, layers=self.layers, mixed_precision=self.mixed_precision
        )
        self.learned, self._model = learned, network.to(get_torch_default_device()).eval()


class FrozenShim(TransformerShim):
    def __init__(self, settings: FrozenSettings) -> None:
        super().__init__(settings, sorted(settings.layers))
        self.int8 = settings.int8
        self.cache_folder = settings.cache
        self._cache: VectorCache | None = None

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_cache": None}

    def fetch(self) -> None:
        if not self.is_built:
            self._adopt(*fetch_model(self.name, self.revision, self.layers[-1]))
            # Now rather than when packaging, so that every checkpoint is half the size.
            self.round_weights()

    def encode(self, sentences: Sentences, is_train: bool) -> Tensor:
        """Rounded to half precision as the cache is, so that the cache changes no result."""
        if is_train and self._cache is None and self.cache_folder is not None:
            path = Path(self.cache_folder) / f"{self._fingerprint()}.sqlite"
            self._cache = VectorCache(path, self.network.width)
        if self._cache is None:
            return self._compute(sentences).float()
        vectors = self._cache.get(
            sentences, lambda new: self._compute(new).numpy(force=True), is_train=is_train
        )
        return torch.tensor(vectors, device=self.device).float()

    def _adopt(self, model: Any, learned: Mapping[str, Any]) -> None:
        if (depth := model.config.num_hidden_layers) < self.layers[-1]:
            raise MultipointerError(
                f"The pipeline was saved with the transformer's first {depth} layers only. Load it "
                "with the layers that it was trained with."
            )
        if self.int8:
            fix_linear_layers(model, int8=True)
        super()._adopt(model.requires_grad_(False), learned)
        self._cache = None

    @torch.no_grad()
    def _compute(self, sentences: Sentences) -> Tensor:
        limit = torch.finfo(torch.float16).max
        return self.network(sentences).clamp_(-limit, limit).half()

    def _fingerprint(self) -> str:
        """Of all that the vectors depend on. A name is not enough: a folder's model can change."""
        settings = [_CACHE_VERSION, self.layers, self.mixed_precision, self.int8, self.learned]
        digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
        for _, tensor in sorted(self.network.state_dict().items()):
            digest.update(tensor.contiguous().numpy(force=True))
        return digest.hexdigest()[:32]


class FineTunedShim(TransformerShim):
    def __init__(self, settings: FineTunedSettings) -> None:
        super().__init__(settings, [-1])
        self.settings = settings

    def fetch(self) -> None:
        self._adopt(*fetch_model(self.name, self.revision, self.settings.depth))
        if self.settings.adapter_size is not None:
            self.round_weights()

    def encode(self, sentences: Sentences, is_train: bool) -> Tensor:
        with torch.set_grad_enabled(is_train):
            # Adapters are too small to need dropout, which would add a third to a CPU's work.
            has_dropout = is_train and self.settings.adapter_size is None
            return self.network.train(has_dropout)(sentences)

    def rate_scale(self, optimizer: Optimizer) -> float:
        rate = self.settings.learn_rate
        return rate / (self.settings.optimizer_rate or max(optimizer.learn_rate, rate))

    def _adopt(self, model: Any, learned: Mapping[str, Any]) -> None:
        settings = self.settings
        if settings.top_layers is not None or settings.adapter_size is not None:
            # The embeddings too, so that the backward pass ends at the lowest layer that learns.
            model.requires_grad_(False)
            learning = upper_layers(model, settings.top_layers)
            if settings.adapter_size is None:
                learning.requires_grad_(True)
            else:
                fix_linear_layers(learning, adapter_size=settings.adapter_size, int8=settings.int8)
                fix_linear_layers(model, int8=settings.int8)
        super()._adopt(model, learned)


def build_transformer(name: str, shim: TransformerShim) -> Encoder:
    """As an encoder, or as an encoder's `context`. It leaves nothing on a Doc."""
    attrs = {"encode_words": _encode}
    return Model(name, encode_docs, init=_init, dims={"nO": None}, attrs=attrs, shims=[shim])


def _init(model: Any, X: Any = None, Y: Any = None) -> None:
    model.shims[0].fetch()
    model.set_dim("nO", model.shims[0].network.width)


def _encode(model: Any, words: Words, is_train: bool) -> tuple[Any, Backprop]:
    sentences = [words.texts[start:end] for start, end in pairwise(words.bounds.tolist())]
    vectors = model.shims[0].encode(sentences, is_train)
    return vectors, lambda gradient: vectors.backward(gradient) if vectors.requires_grad else []
