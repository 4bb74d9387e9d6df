import pytest
import spacy
from spacy.util import registry

from spacy_multipointer import MultipointerError, MultipointerWarning


def initialize(nlp, path):
    nlp.initialize(lambda: registry.readers.get("multipointer.Corpus.v1")(path)(nlp))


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


def test_a_weight_without_counts_is_reported(tmp_path):
    path = tmp_path / "trees.mrg"
    path.write_text("(S (NP-SBJ (PRP We)) (VP (VBP sing) (NP (NN jazz))))\n")
    nlp = spacy.blank("en")
    nlp.add_pipe("multitask_parser", name="parser", config={"dependencies": False})
    initialize(nlp, path)
    nlp.to_disk(tmp_path / "model")
    loaded = spacy.load(tmp_path / "model", config={"components.parser.gap_weight": 1.0})
    with pytest.warns(MultipointerWarning, match="gap_weight of 'parser' has no effect"):
        loaded("We sing")


@pytest.mark.parametrize("setting", ["gap_cost", "gap_weight"])
def test_a_negative_setting_is_refused(setting):
    with pytest.raises(MultipointerError, match=f"{setting} .* 0 or more"):
        spacy.blank("en").add_pipe("multitask_parser", config={setting: -1.0})
