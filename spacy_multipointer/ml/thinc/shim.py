"""A torch network inside a thinc model.

thinc's own `PyTorchShim` saves pickles, cannot rebuild a network whose size comes from the training
data, and hides the weights from `use_averages`.
"""

import json
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import safetensors.torch
import torch
from spacy.language import Language
from thinc.api import Model, Optimizer, Shim, get_torch_default_device, torch2xp, xp2torch
from torch import Tensor, nn

from ...errors import MultipointerError
from ..torch.growth import hastening_new_labels
from .devices import sharing_memory
from .muon import Muon
from .threads import one_thread

# Sound weights are far smaller, and a larger one could not be packaged in half precision.
_LARGEST_WEIGHT = torch.finfo(torch.float16).max


class DamagedWeightsError(MultipointerError):
    """Saved weights that cannot be used."""


class DivergenceError(MultipointerError):
    """A step of training that would have ruined the weights, and was not taken."""


class NetworkShim(Shim):
    """Holds `make_network(**learned)`. What was learned, such as a vocabulary, is saved too."""

    def __init__(self, make_network: Callable[..., nn.Module]) -> None:
        super().__init__(None)
        self.make_network = make_network
        self.learned: Mapping[str, Any] = {}
        self.use_fast_path = True
        self._fast_network: Callable[..., Any] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_fast_network": None}

    @property
    def is_built(self) -> bool:
        return self._model is not None

    @property
    def network(self) -> Any:
        if self._model is None:
            raise MultipointerError(
                "The component has no weights yet. Call nlp.initialize() with training examples, "
                "or load a trained pipeline."
            )
        return self._model

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    @property
    def weights(self) -> list[Tensor]:
        """The parameters that learn."""
        return [parameter for parameter in self.network.parameters() if parameter.requires_grad]

    @property
    def fast_network(self) -> Callable[..., Any] | None:
        """The network for inference on a CPU, which is made anew after the weights change."""
        if self.use_fast_path and self._fast_network is None and self.device.type == "cpu":
            from ..fast import accelerate

            self._fast_network = accelerate(self.network)
        return self._fast_network if self.use_fast_path else None

    def build(self, **learned: Any) -> None:
        self.learned, self._fast_network = learned, None
        self._model = self.make_network(**learned).to(get_torch_default_device()).eval()

    def grow(self, n_labels: Mapping[str, Any]) -> None:
        """Add labels at the end of each column, and keep all that was learned."""
        self.network.grow(n_labels)
        known = self.learned["n_labels"]
        self.learned = {
            **self.learned,
            "n_labels": {key: n_labels.get(key, known[key]) for key in known},
        }
        self._fast_network = None

    def restore(self, learned: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> None:
        # Building draws random weights; loading a model should not use up the user's seed.
        with torch.random.fork_rng(devices=[]):
            self.build(**learned)
        self.network.load_state_dict(tensors)

    def rate_scale(self, optimizer: Optimizer) -> float:
        """This network's learning rate, as a multiple of the optimizer's."""
        return 1.0

    def finish_update(self, optimizer: Optimizer) -> None:
        """Step all weights as one vector, so that the optimizer clips them together."""
        parameters = self.weights
        if all(parameter.grad is None for parameter in parameters):
            return
        gradient = _flatten([torch.zeros_like(p) if p.grad is None else p.grad for p in parameters])
        if isinstance(optimizer, Muon):
            optimizer.find_matrices(self._key, self.network, parameters)
        scale = self.rate_scale(optimizer)
        with sharing_memory():
            weights, _ = optimizer(self._key, _flatten(parameters), gradient, lr_scale=scale)
        self.network.zero_grad()
        if not -_LARGEST_WEIGHT <= weights.min() <= weights.max() <= _LARGEST_WEIGHT:
            raise DivergenceError(
                "Training has diverged: the next step would make weights huge or not finite. "
                f"Train again with a lower learn_rate, which was {optimizer.learn_rate:.3g}."
            )
        with hastening_new_labels(self.network):
            self._assign(weights)

    @contextmanager
    def use_params(self, params: Mapping[Any, Any]) -> Iterator[None]:
        if self._key not in params:
            yield
            return
        backup = _flatten(self.weights)
        self._assign(params[self._key])
        try:
            yield
        finally:
            self._assign(backup)

    def round_weights(self) -> None:
        """Round to half precision, which halves the saved size."""
        self.network.half().float()
        self._fast_network = None

    def to_device(self, device_type: str, device_id: int) -> None:
        self._fast_network = None
        if self.is_built:
            self.network.to("cpu" if device_type == "cpu" else torch.device("cuda", device_id))

    def to_bytes(self) -> bytes:
        return serialize(self.learned, self.network.state_dict()) if self.is_built else b""

    def from_bytes(self, data: bytes) -> "NetworkShim":
        if not data:
            return self
        try:
            tensors = safetensors.torch.load(data)
            header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
            learned = json.loads(header["__metadata__"]["learned"])
            # The first release stored none.
            if (stored := learned.pop("checksum", None)) not in (None, _checksum(learned, tensors)):
                raise ValueError(f"they do not have the checksum {stored}")
            for name, tensor in tensors.items():
                # Unlike `isfinite`, this makes no copy.
                if tensor.numel() and not torch.stack(tensor.aminmax()).isfinite().all():
                    raise ValueError(f"{name} has numbers that are not finite")
            self.restore(learned, tensors)
        except (safetensors.SafetensorError, KeyError, RuntimeError, ValueError) as error:
            if isinstance(error, MultipointerError):
                raise
            raise DamagedWeightsError(
                "The saved weights are damaged, or do not fit the model in the config. Copy the "
                f"pipeline again, and load it with the config that it was trained with. ({error})"
            ) from None
        return self

    @property
    def _key(self) -> tuple[int, str]:
        """For the optimizer, whose averages start afresh when labels are added."""
        return self.id, f"{sum(map(torch.numel, self.weights))} weights"

    def _assign(self, weights: Any) -> None:
        self._fast_network = None
        parameters = self.weights
        parts = xp2torch(weights).split([parameter.numel() for parameter in parameters])
        for parameter, part in zip(parameters, parts, strict=True):
            # Through `data`, since `nlp.update` steps an encoder before its listeners' backprop.
            parameter.data.copy_(part.view_as(parameter))


def network_shims(model: Model) -> list[NetworkShim]:
    return [shim for node in model.walk() for shim in node.shims if isinstance(shim, NetworkShim)]


def pipeline_models(nlp: Language) -> list[Model]:
    """Those of its components, also inside a `multipointer`."""
    found = []
    for _, component in nlp.pipeline:
        if isinstance(inner := getattr(component, "pipeline", None), Language):
            found += pipeline_models(inner)
        elif isinstance(model := getattr(component, "model", None), Model):
            found.append(model)
    return found


def fast_network(model: Model) -> Callable[..., Any] | None:
    """The fast network of a model's own shim, if it has one."""
    return model.shims[0].fast_network  # type: ignore[attr-defined]


def run_network(model: Model, *inputs: Any, is_train: bool) -> Any:
    """Call the network of a model's own shim, with the dropout that spaCy has set."""
    if not is_train and (fast := fast_network(model)):
        return fast(*inputs)
    network = model.shims[0].network.train(is_train)  # type: ignore[attr-defined]
    with torch.set_grad_enabled(is_train), one_thread(unless=is_train):
        return network(*inputs, dropout=model.attrs["dropout_rate"] if is_train else 0.0)


def serialize(learned: Mapping[str, Any], weights: Mapping[str, Tensor]) -> bytes:
    """A safetensors file; a tensor that loses nothing by it is kept in half precision."""
    tensors = {}
    for name, tensor in weights.items():
        tensor = tensor.cpu().contiguous()
        tensors[name] = tensor.half() if torch.equal(tensor.half().float(), tensor) else tensor
    # In the one entry, since safetensors writes several in any order.
    checked = {**learned, "checksum": _checksum(learned, tensors)}
    return safetensors.torch.save(tensors, {"learned": json.dumps(checked)})


def _checksum(learned: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> int:
    value = zlib.crc32(json.dumps(learned).encode())
    for _, tensor in sorted(tensors.items()):
        value = zlib.crc32(tensor.reshape(-1).view(torch.uint8).numpy().data, value)
    return value


def _flatten(tensors: list[Tensor]) -> Any:
    return torch2xp(torch.cat([tensor.detach().reshape(-1) for tensor in tensors]))
