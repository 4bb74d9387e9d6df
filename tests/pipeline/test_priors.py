import pytest
import spacy
from spacy.util import registry

from spacy_multipointer import MultipointerError, MultipointerWarning
from spacy_multipointer.decoding.pointer.function_prior import log_prior


def initialize(nlp, path):
    nlp.initialize(lambda: registry.readers.get("multipointer.Corpus.v1")(path)(nlp))


def test_places_are_counted_in_training_and_saved(tmp_path):
    path = tmp_path / "trees.mrg"
    path.write_text(
        "(S (NP-SBJ (PRP We)) (VP (ADVP-TMP (RB often)) (VBP sing) (NP (NN jazz))))\n" * 400
    )
    nlp = spacy.blank("en")
    config = {"dependencies": False, "function_weight": 1.0, "gap_cost": 1.0}
    parser = nlp.add_pipe("multitask_parser", config=config)
    initialize(nlp, path)
    assert {tuple(place) for place in parser.cfg["places"]} >= {
        ("SBJ", False, "S", 400),
        ("TMP", False, "VP", 400),
        ("", True, "VP", 400),
    }
    labels = parser.label_data
    subject = log_prior(parser.cfg["places"], labels)[labels["functions"].index("SBJ"), 0]
    scores = dict(zip(labels["constituents"], subject, strict=True))
    assert scores["VP#1"] < -1 and scores["S#2"] == 0

    nlp.to_disk(tmp_path / "model")
    loaded = spacy.load(tmp_path / "model")
    assert loaded.get_pipe("multitask_parser").cfg["places"] == parser.cfg["places"]
    assert loaded("We sing")._.trees


def test_gaps_are_counted_in_training_and_saved(tmp_path):
    path = tmp_path / "trees.discbracket"
    path.write_text(
        "(S (VP (WP 0=What) (VB 2=sing)) (PRP 1=we))\n" * 10
        + "(S (PRP 0=We) (VP (RB 1=often) (VB 2=sing)))\n" * 90
    )
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("multitask_parser", config={"dependencies": False, "gap_weight": 1.0})
    initialize(nlp, path)
    counts = parser.cfg["gaps"]
    # Before their heads: the arcs, those past a stranger, and those past a sister.
    assert counts["phrases"] == [["S", False, 100, 0, 0], ["VP", False, 100, 0, 10]]
    cues = counts["dependents"][0]
    assert cues["What"] > 1 and cues["often"] < -1

    nlp.to_disk(tmp_path / "model")
    loaded = spacy.load(tmp_path / "model")
    assert loaded.get_pipe("multitask_parser").cfg["gaps"] == counts
    assert loaded("What we sing")._.trees


def test_phrases_that_are_never_doubled_are_found_in_training_and_saved(tmp_path):
    path = tmp_path / "trees.mrg"
    path.write_text(
        "(S (NP (DT The) (NN choir)) (VP (RB often) (VBZ sings)))\n" * 110
        + "(S (NP (DT All) (NP (NNS choirs))) (VP (ADVP (RB very) (RB often)) (VBP sing)))\n" * 5
    )
    nlp = spacy.blank("en")
    nlp.add_pipe("unary_tagger")
    initialize(nlp, path)
    nlp.to_disk(tmp_path / "model")
    loaded = spacy.load(tmp_path / "model")
    # NP is doubled, and ADVP too rare to tell.
    assert loaded.get_pipe("unary_tagger").cfg["undoubled"] == ["VP"]
    assert len(loaded("We sing")) == 2


@pytest.mark.parametrize("setting", ["gap_weight", "function_weight"])
def test_a_weight_without_counts_is_reported(setting, tmp_path):
    path = tmp_path / "trees.mrg"
    path.write_text("(S (NP-SBJ (PRP We)) (VP (VBP sing) (NP (NN jazz))))\n")
    nlp = spacy.blank("en")
    nlp.add_pipe("multitask_parser", name="parser", config={"dependencies": False})
    initialize(nlp, path)
    nlp.to_disk(tmp_path / "model")
    loaded = spacy.load(tmp_path / "model", config={f"components.parser.{setting}": 1.0})
    with pytest.warns(MultipointerWarning, match=f"{setting} of 'parser' has no effect"):
        loaded("We sing")


@pytest.mark.parametrize("setting", ["gap_cost", "gap_weight", "function_weight"])
def test_a_negative_setting_is_refused(setting):
    with pytest.raises(MultipointerError, match=f"{setting} .* 0 or more"):
        spacy.blank("en").add_pipe("multitask_parser", config={setting: -1.0})
