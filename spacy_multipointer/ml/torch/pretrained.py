"""Hugging Face models, from a hub or a folder and from a saved pipeline."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn

from ...errors import MultipointerError
from ..saved import Arrays

_MAX_WINDOW = 512


def fetch_model(name: str, revision: str | None, depth: int | None) -> tuple[Any, dict[str, Any]]:
    """Return the model up to layer `depth`, and the `config` and `pieces` to save with it."""
    from transformers import AutoModel, AutoTokenizer

    source = {"revision": revision, "trust_remote_code": False}
    try:
        config = _fetch_config(name, source)
        if config.is_encoder_decoder:
            raise ValueError("it is an encoder with a decoder")
        if depth is not None:
            _keep_layers(config, depth, name)
        tokenizer: Any = AutoTokenizer.from_pretrained(name, config=config, **source)
        if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError("it has no tokenizer that the tokenizers library can run")
        model = _load(AutoModel, name, config=config, use_safetensors=True, **source)
    except MultipointerError:
        raise
    except (OSError, ValueError, KeyError) as error:
        raise MultipointerError(
            f"The transformer {name!r} cannot be loaded. Name an encoder on the Hugging Face hub, "
            f"or a folder with one, that has its weights as safetensors. ({error})"
        ) from None
    # XLNet has no limit and says -1. RoBERTa keeps two positions for itself.
    positions = getattr(config, "max_position_embeddings", -1)
    pieces = {
        "tokenizer": tokenizer.backend_tokenizer.to_str(),
        "unknown": tokenizer.unk_token_id or 0,
        "window": min(_MAX_WINDOW, positions - 2) if positions > 0 else _MAX_WINDOW,
    }
    settings = _public(json.loads(config.to_json_string(use_diff=False)))
    return model, {"config": settings, "pieces": pieces}


def restore_model(settings: Mapping[str, Any], arrays: Arrays) -> Any:
    """Return a saved model. This fetches nothing, and runs no code but the library's own."""
    from transformers import MODEL_MAPPING, AutoConfig

    config = AutoConfig.for_model(**_public(settings))
    weights = {name: torch.tensor(array, dtype=torch.float32) for name, array in arrays.items()}
    return _load(MODEL_MAPPING[type(config)], None, config=config, state_dict=weights)


def upper_layers(model: Any, top_layers: int | None) -> nn.Module:
    """Return the last so many layers, or all of them."""
    depth = model.config.num_hidden_layers
    stacks = [m for m in model.modules() if isinstance(m, nn.ModuleList) and len(m) == depth]
    if not stacks or (top_layers or 0) > depth:
        raise MultipointerError(
            f"top_layers is {top_layers}, but the transformer has {depth if stacks else 'no'} "
            "layers with weights of their own. Lower it, or set it to null to fine-tune everything."
        )
    return stacks[0][-(top_layers or depth) :]


def _fetch_config(name: str, source: Mapping[str, Any]) -> Any:
    from transformers import AutoConfig, BertConfig

    settings, _ = BertConfig.get_config_dict(name, **source)
    # Configs from before 2020, such as gbert-base's, name only the class of their model.
    if "model_type" not in settings and settings.get("architectures", [""])[0].startswith("Bert"):
        return BertConfig.from_dict(settings)
    return AutoConfig.from_pretrained(name, **source)


def _keep_layers(config: Any, depth: int, name: str) -> None:
    if depth > config.num_hidden_layers:
        raise MultipointerError(
            f"The transformer {name!r} has no layer {depth}. Choose layers from 1 to "
            f"{config.num_hidden_layers}."
        )
    config.num_hidden_layers = depth
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[:depth]


def _load(model_class: Any, name: str | None, **options: Any) -> Any:
    # Weights that the file lacks are drawn at random, which should not use up the user's seed.
    with _quiet(), torch.random.fork_rng(devices=[]):
        # Kernels are code, which the library would otherwise fetch from the hub.
        model, report = model_class.from_pretrained(
            name, dtype=torch.float32, use_kernels=False, output_loading_info=True, **options
        )
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise KeyError(f"it lacks the weights {missing[0]}")
    # Sentences are short, and the fused attention is ten times as slow in bfloat16 on a CPU.
    model.set_attn_implementation("eager")
    if hasattr(model, "pooler"):
        model.pooler = None
    return model


def _public(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out the folder that the model came from, and the choice of kernels."""
    return {
        key: value
        for key, value in settings.items()
        if not key.startswith("_") and not key.endswith("_implementation")
    }


@contextmanager
def _quiet() -> Iterator[None]:
    """The library would list every weight that is left out on purpose."""
    from transformers.utils import logging

    verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if has_bars:
            logging.enable_progress_bar()
