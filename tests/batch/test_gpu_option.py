"""What `--gpu` asks of spaCy and thinc. `tests/test_gpu.py` runs on a real one."""

import spacy

from spacy_multipointer import BatchParser
from spacy_multipointer.batch import models


def test_the_memory_pool_is_shared_once_the_gpu_is_active(tiny_model, monkeypatch):
    calls = []
    monkeypatch.setattr(spacy, "require_gpu", lambda _: calls.append("gpu"))
    monkeypatch.setattr(models, "use_pytorch_for_gpu_memory", lambda: calls.append("pool"))
    BatchParser(tiny_model, gpu=True)
    assert calls == ["gpu", "pool"]
