import pytest
import spacy
from spacy.util import registry

from spacy_multipointer import MultipointerError
from spacy_multipointer.pipeline.function_prior import log_prior


def test_places_are_counted_in_training_and_saved(tmp_path):
    path = tmp_path / "trees.mrg"
    path.write_text(
        "(S (NP-SBJ (PRP We)) (VP (ADVP-TMP (RB often)) (VBP sing) (NP (NN jazz))))\n" * 50
    )
    nlp = spacy.blank("en")
    config = {"dependencies": False, "function_weight": 1.0, "gap_cost": 1.0}
    parser = nlp.add_pipe("multitask_parser", config=config)
    nlp.initialize(lambda: registry.readers.get("multipointer.Corpus.v1")(path)(nlp))
    assert {tuple(place) for place in parser.cfg["places"]} >= {
        ("SBJ", False, "S", 50),
        ("TMP", False, "VP", 50),
        ("", True, "VP", 50),
    }
    labels = parser.label_data
    subject = log_prior(parser.cfg["places"], labels)[labels["functions"].index("SBJ"), 0]
    scores = dict(zip(labels["constituents"], subject, strict=True))
    assert scores["VP#1"] < -1 and scores["S#2"] == 0

    nlp.to_disk(tmp_path / "model")
    loaded = spacy.load(tmp_path / "model")
    assert loaded.get_pipe("multitask_parser").cfg["places"] == parser.cfg["places"]
    assert loaded("We sing")._.trees


@pytest.mark.parametrize("setting", ["gap_cost", "function_weight"])
def test_a_negative_setting_is_refused(setting):
    with pytest.raises(MultipointerError, match=f"{setting} .* 0 or more"):
        spacy.blank("en").add_pipe("multitask_parser", config={setting: -1.0})
