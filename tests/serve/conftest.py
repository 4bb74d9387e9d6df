from contextlib import ExitStack

import pytest

from spacy_multipointer.serve.models import Models
from spacy_multipointer.treebanks import write_treebank
from tests.serve.helpers import TEXT, serving


@pytest.fixture(scope="session")
def models():
    return Models("en")


@pytest.fixture
def corpus(models, tmp_path):
    """A parsed corpus of four sentences."""
    write_treebank(models["en"].parse_text(TEXT), tmp_path / "corpus.jsonl")
    return tmp_path / "corpus.jsonl"


@pytest.fixture
def serve(models):
    """Start a server in this process, and return its client."""
    with ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(serving(models, *arguments))
