"""Converting a saved BERT-like transformer to the arrays that the fast path multiplies."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..saved import SavedNetwork
from .weights import Linear, WeightReader

# This must be raised whenever `convert` gives other arrays, since built-in models keep them.
VERSION = 1
# The kinds of model that have BERT's layers, with the number of their first position.
FIRST_POSITIONS = {"bert": 0, "camembert": 2, "roberta": 2, "xlm-roberta": 2}
# A layer's matrices: for the queries, keys and values, for the heads' outputs, and the two of
# its feed-forward part.
MATRICES = ("split", "merge", "widen", "narrow")
MATRIX_PARTS = ("panels", "offsets", "scales", "biases")


def can_convert(config: Mapping[str, Any]) -> bool:
    """Return whether a Hugging Face config describes a model that the fast path can run."""
    return (
        config["model_type"] in FIRST_POSITIONS
        and config["hidden_act"] in ("gelu", "gelu_new")
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
    )


def convert(saved: SavedNetwork, adapter_sizes: Mapping[int, int]) -> SavedNetwork:
    """Return the model with its adapters merged, and its matrices in packed 8-bit integers.

    `adapter_sizes` has the rank for each layer that has adapters, counting from 0.
    """
    config, reader = saved.learned["config"], WeightReader(saved.arrays)
    width, own = config["hidden_size"], reader.part("model.embeddings")
    positions = own.array("position_embeddings.weight", config["max_position_embeddings"], width)
    arrays = {
        # Most rows are never looked up, so they stay in half precision if they were saved so.
        "words": own.stored("word_embeddings.weight", config["vocab_size"], width),
        "positions": positions[FIRST_POSITIONS[config["model_type"]] :],
        "segments": own.array("token_type_embeddings.weight", config["type_vocab_size"], width),
    }
    norms, layers = [own], []
    for depth in range(config["num_hidden_layers"]):
        own = reader.part(f"model.encoder.layer.{depth}")
        norms += [own.part("attention.output"), own.part("output")]
        matrices = _read_layer(own, config, adapter_sizes.get(depth, 0))
        layers.append([matrix.packed(mixed=True) for matrix in matrices])
    for name, matrix in zip(MATRICES, zip(*layers, strict=True), strict=True):
        for part, stack in zip(MATRIX_PARTS, zip(*matrix, strict=True), strict=True):
            arrays[f"{name}.{part}"] = np.stack(stack)
    arrays["norms"] = np.array(
        [[own.array(f"LayerNorm.{kind}", width) for kind in ("weight", "bias")] for own in norms]
    )
    reader.check_all_read()
    return SavedNetwork(saved.learned, arrays)


def _read_layer(weights: WeightReader, config: Mapping[str, Any], rank: int) -> list[Linear]:
    width, hidden = config["hidden_size"], config["intermediate_size"]

    def read(name: str, n_inputs: int, n_outputs: int) -> Linear:
        weight, bias = weights.linear(name, n_inputs, n_outputs)
        if rank:
            down = weights.array(f"{name}.adapter.0.weight", rank, n_inputs)
            up = weights.array(f"{name}.adapter.1.weight", n_outputs, rank)
            # In double precision, the order in which a processor adds the products does not show.
            weight = (weight + up.astype(np.float64) @ down).astype(np.float32)
        return Linear(weight, bias)

    query, key, value = (
        read(f"attention.self.{name}", width, width) for name in ("query", "key", "value")
    )
    scale = (width // config["num_attention_heads"]) ** -0.5
    query = Linear(query.weight * scale, query.bias * scale)
    return [
        Linear(*map(np.concatenate, zip(query, key, value, strict=True))),
        read("attention.output.dense", width, width),
        read("intermediate.dense", width, hidden),
        read("output.dense", hidden, width),
    ]
