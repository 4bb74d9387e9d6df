"""A network inside a thinc model: as saved arrays until it is needed in torch.

thinc's own `PyTorchShim` needs torch, saves pickles, cannot rebuild a network whose size comes from
the training data, and hides the weights from `use_averages`.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from thinc.api import Model, Optimizer, Shim, get_current_ops

from ...errors import MultipointerError
from ..fast.weights import WeightReader
from ..saved import SavedNetwork

if TYPE_CHECKING:
    from torch import Tensor, nn

FastNetwork = Callable[..., Any]


class DamagedWeightsError(MultipointerError):
    """Saved weights cannot be used."""


class NetworkShim(Shim):
    """Holds a network's weights, and makes from them its torch module or its fast version.

    `make_network` takes what was learned from the training data, such as a vocabulary, as keyword
    arguments. `make_fast` takes a `WeightReader` and the same keywords.
    """

    def __init__(
        self,
        make_network: Callable[..., "nn.Module"],
        make_fast: Callable[..., FastNetwork] | None = None,
    ) -> None:
        super().__init__(None)
        self.make_network, self.make_fast = make_network, make_fast
        self.learned: Mapping[str, Any] = {}
        self.use_fast_path = True
        self._saved: SavedNetwork | None = None
        self._fast_network: FastNetwork | None = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_fast_network": None}

    @property
    def is_built(self) -> bool:
        """Whether it has weights."""
        return self._saved is not None or self._model is not None

    @property
    def extra(self) -> str | None:
        """The extra of this package that parsing with it needs, if any."""
        return None if self.make_fast else "train"

    @property
    def network(self) -> Any:
        """The torch module. Once that is made, it holds the only copy of the weights."""
        if (saved := self._saved) is not None:
            self._model, self._saved = self._restore(saved), None
        if self._model is None:
            raise MultipointerError(
                "The component has no weights yet. Call nlp.initialize() with training examples, "
                "or load a trained pipeline."
            )
        return self._model

    @property
    def weights(self) -> list["Tensor"]:
        """The parameters that learn."""
        return [parameter for parameter in self.network.parameters() if parameter.requires_grad]

    @property
    def fast_network(self) -> FastNetwork | None:
        """The network for parsing on a CPU, or `None` if torch has to do that."""
        if not (self.use_fast_path and self._is_on_cpu()):
            return None
        if self._fast_network is None:
            self._fast_network = self._accelerate()
        return self._fast_network

    def build(self, **learned: Any) -> None:
        """Start from random weights."""
        from ..torch.modules import place

        self._hold(learned, network=place(self.make_network(**learned)))

    def grow(self, n_labels: Mapping[str, Any]) -> None:
        """Add labels at the end of each column, and keep all that was learned."""
        self.network.grow(n_labels)
        grown = {key: n_labels.get(key, known) for key, known in self.learned["n_labels"].items()}
        self._hold({**self.learned, "n_labels": grown}, network=self.network)

    def export(self) -> SavedNetwork:
        """Return the weights as arrays, which may share the torch module's memory."""
        if (saved := self._saved) is not None:
            return saved
        tensors = self.network.state_dict().items()
        return SavedNetwork(self.learned, {name: t.numpy(force=True) for name, t in tensors})

    def round_weights(self) -> None:
        """Round the weights to half precision, which halves the saved size."""
        if self._saved is None:
            self._hold(self.learned, network=self.network.half().float())
        else:
            self._hold(self.learned, saved=self._saved.rounded())

    def rate_scale(self, optimizer: Optimizer) -> float:
        """Return this network's learning rate, as a multiple of the optimizer's."""
        return 1.0

    def finish_update(self, optimizer: Optimizer) -> None:
        if self._model is not None and any(weight.grad is not None for weight in self.weights):
            from .updates import take_step

            self._fast_network = None
            take_step(self, optimizer)

    @contextmanager
    def use_params(self, params: Mapping[Any, Any]) -> Iterator[None]:
        if self._model is None:
            yield
            return
        from .updates import using_averages

        self._fast_network = None
        try:
            with using_averages(self, params):
                yield
        finally:
            self._fast_network = None

    def to_device(self, device_type: str, device_id: int) -> None:
        if self.is_built and (device_type != "cpu" or self._saved is None):
            device = "cpu" if device_type == "cpu" else f"cuda:{device_id}"
            self._hold(self.learned, network=self.network.to(device))

    def to_bytes(self) -> bytes:
        return self.export().to_bytes() if self.is_built else b""

    def from_bytes(self, data: bytes) -> Self:
        if not data:
            return self
        try:
            saved = SavedNetwork.from_bytes(data)
            self._hold(saved.learned, saved=saved)
            # Making either network shows whether the weights fit the config.
            if get_current_ops().name in ("cupy", "mps") or self.fast_network is None:
                self._hold(saved.learned, network=self.network)
        except MultipointerError:
            raise
        except (KeyError, RuntimeError, ValueError) as error:
            raise DamagedWeightsError(
                "The saved weights are damaged, or do not fit the model in the config. Copy the "
                f"pipeline again, and load it with the config that it was trained with. ({error})"
            ) from None
        return self

    def _hold(
        self, learned: Mapping[str, Any], *, saved: SavedNetwork | None = None, network: Any = None
    ) -> None:
        self.learned, self._saved, self._model, self._fast_network = learned, saved, network, None

    def _is_on_cpu(self) -> bool:
        return self._saved is not None or next(self.network.parameters()).is_cpu

    def _restore(self, saved: SavedNetwork) -> Any:
        from ..torch.modules import restore

        return restore(self.make_network, saved)

    def _accelerate(self) -> FastNetwork | None:
        if self.make_fast is None:
            return None
        reader = WeightReader(self.export().arrays)
        fast = self.make_fast(reader, **self.learned)
        reader.check_all_read()
        return fast


def network_shims(model: Model) -> list[NetworkShim]:
    """Return the shims of this package's networks in a model and its layers."""
    return [shim for node in model.walk() for shim in node.shims if isinstance(shim, NetworkShim)]


def pipeline_models(nlp: Language) -> list[Model]:
    """Return the models of a pipeline's components, and of those inside a `multipointer`."""
    found = []
    for _, component in nlp.pipeline:
        if isinstance(inner := getattr(component, "pipeline", None), Language):
            found += pipeline_models(inner)
        elif isinstance(model := getattr(component, "model", None), Model):
            found.append(model)
    return found
