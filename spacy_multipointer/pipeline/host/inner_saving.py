"""Saving the inner pipeline. Its tokenizer is left out, since it is given its tokens."""

from pathlib import Path

import srsly
from spacy.language import Language
from spacy.util import load_config_from_str, load_model_from_config

from ..licences import write_licence_files


def save_pipeline(pipeline: Language, folder: Path) -> None:
    """Write the pipeline and its licence to a folder that `load_pipeline` reads."""
    pipeline.to_disk(folder, exclude=["tokenizer"])
    write_licence_files(pipeline.meta, folder)


def pipeline_to_bytes(pipeline: Language) -> bytes:
    """Return the pipeline's config and weights."""
    data = pipeline.to_bytes(exclude=["tokenizer"])
    return srsly.msgpack_dumps({"config": pipeline.config.to_str(), "pipeline": data})


def pipeline_from_bytes(data: bytes) -> Language:
    """Return a new pipeline from what `pipeline_to_bytes` gave."""
    message = srsly.msgpack_loads(data)
    pipeline = load_model_from_config(load_config_from_str(message["config"]), auto_fill=True)
    return pipeline.from_bytes(message["pipeline"], exclude=["tokenizer"])
