"""Given tags steer a model that was trained with `optional_tags`."""

import pytest
import spacy
from spacy.cli.train import train

from spacy_multipointer import write_treebank
from tests.project import PROJECT, TINY
from tests.tokens.helpers import sentence

# Only the tags tell these apart.
READINGS = [
    sentence("(ROOT (S (N 0=Time) (V 1=flies)))", "NOUN/1/nsubj VERB/-1/root"),
    sentence("(ROOT (VP (V 0=Time) (N 1=flies)))", "VERB/-1/root NOUN/0/obj"),
]


@pytest.fixture(scope="module")
def nlp(tmp_path_factory):
    folder = tmp_path_factory.mktemp("steered")
    for split, count in (("train", 20), ("dev", 1)):
        write_treebank(READINGS * count, folder / f"{split}.spacy")
    overrides = TINY | {f"paths.{s}": str(folder / f"{s}.spacy") for s in ("train", "dev")}
    overrides |= {"components.encoder.model.optional_tags": True, "corpora.train.given_tags": 1.0}
    overrides |= {"training.max_steps": 40, "training.eval_frequency": 40}
    train(PROJECT / "configs" / "joint.cfg", folder, overrides=overrides)
    nlp = spacy.blank("en")
    nlp.add_pipe("multipointer", config={"model": str(folder / "model-last"), "given": ["tags"]})
    return nlp


@pytest.mark.parametrize("name", ["tag_", "pos_"])
@pytest.mark.parametrize("reading", READINGS)
def test_one_tag_decides_both_trees_and_the_other_tags(nlp, reading, name):
    doc = nlp.make_doc("Time flies")
    setattr(doc[0], name, getattr(reading.words[0], name[:-1]))
    doc = nlp(doc)
    assert [(t.tag_, t.pos_) for t in doc] == [(word.tag, word.pos) for word in reading.words]
    assert doc[:].root.pos_ == "VERB"
    assert [phrase.label for phrase in doc._.constituents] == [reading.tree.nodes[-1].label]
