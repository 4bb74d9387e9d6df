import pytest
import spacy

from tests.tokens.helpers import TEXT, gold_doc


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("nl")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("random_parser")
    return nlp


@pytest.fixture
def gold(nlp):
    return gold_doc(nlp)


@pytest.fixture
def parsed(nlp):
    return nlp(TEXT)
