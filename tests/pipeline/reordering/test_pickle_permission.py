"""An outside parser's pickle is allowed only by the environment."""

from importlib.machinery import ModuleSpec

import pytest
import spacy
from spacy.training.initialize import init_nlp
from spacy.util import registry

from spacy_multipointer.errors import MultipointerError

FACTORY = "multipointer_outside_parser"
PARSER = {"@misc": "multipointer.SuPar.v1", "model": "m"}
REFUSED = {"expected_exception": MultipointerError, "match": "MULTIPOINTER_ALLOW_PICKLE=1"}


@pytest.fixture
def nlp(monkeypatch):
    monkeypatch.delenv("MULTIPOINTER_ALLOW_PICKLE", raising=False)
    # Nothing is parsed, so SuPar need not be installed.
    monkeypatch.setattr(
        "spacy_multipointer.pipeline.reordering.adapters.find_spec",
        lambda name: ModuleSpec(name, None),
    )
    return spacy.blank("nl")


def test_a_program_needs_the_permission_too(nlp, monkeypatch):
    with pytest.raises(**REFUSED):
        nlp.add_pipe(FACTORY, config={"parser": PARSER})
    monkeypatch.setenv("MULTIPOINTER_ALLOW_PICKLE", "1")
    assert nlp.add_pipe(FACTORY, config={"parser": PARSER}).parser.model == "m"


def test_no_section_of_a_config_loads_one(nlp):
    with pytest.raises(**REFUSED):
        registry.resolve({"anything": PARSER})
    config = nlp.config
    config["corpora"]["train"] = PARSER
    with pytest.raises(**REFUSED):
        init_nlp(config)


def test_a_saved_pipeline_does_not_keep_the_permission(nlp, tmp_path, monkeypatch):
    with monkeypatch.context() as permitted:
        permitted.setenv("MULTIPOINTER_ALLOW_PICKLE", "1")
        nlp.add_pipe(FACTORY, config={"parser": PARSER})
    nlp.to_disk(tmp_path)
    with pytest.raises(**REFUSED):
        spacy.load(tmp_path)
    with pytest.raises(**REFUSED):
        spacy.blank("nl").add_pipe("multipointer", config={"model": str(tmp_path)})
