"""An outside parser's pickle is allowed only where a program is seen to name it."""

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


def test_a_program_may_name_one(nlp):
    config = {"parser": PARSER}
    assert nlp.add_pipe(FACTORY, config=config).parser.model == "m"
    assert nlp.replace_pipe(FACTORY, FACTORY, config=config).parser.model == "m"
    assert nlp.create_pipe(FACTORY, config=config).parser.model == "m"
    assert registry.misc.get(PARSER["@misc"])("m").model == "m"


def test_no_section_of_a_config_may(nlp):
    with pytest.raises(**REFUSED):
        registry.resolve({"anything": PARSER})
    config = nlp.config
    config["corpora"]["train"] = PARSER
    with pytest.raises(**REFUSED):
        init_nlp(config)


def test_nor_a_saved_pipeline_that_a_program_adds(nlp, tmp_path):
    nlp.add_pipe(FACTORY, config={"parser": PARSER})
    nlp.to_disk(tmp_path)
    with pytest.raises(**REFUSED):
        spacy.blank("nl").add_pipe("multipointer", config={"model": str(tmp_path)})


def test_an_unknown_way_through_spacy_counts_as_a_config(nlp):
    steps = {"__name__": "spacy.language"}
    exec("def build(nlp, factory, config): nlp.add_pipe(factory, config=config)", steps)
    with pytest.raises(**REFUSED):
        steps["build"](nlp, FACTORY, {"parser": PARSER})
