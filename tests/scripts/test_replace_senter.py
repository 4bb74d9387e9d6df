import shutil

import pytest
import spacy

from scripts.replace_senter import replace_senter
from spacy_multipointer import MultipointerError
from spacy_multipointer.pipeline.loading import BUILT_IN

TEXT = "We spraken prof. Bakker daar. Ze waren laat! Wie kwam er, en waarom? Niemand wist het."


def test_a_model_gets_a_finder_of_another_size_and_keeps_the_rest(tiny_model, tmp_path):
    model = shutil.copytree(tiny_model, tmp_path / "model")
    replace_senter(model, BUILT_IN / "nl")
    for folder, source in (("senter", BUILT_IN / "nl"), ("parser", tiny_model)):
        for path in (source / folder).glob("weights-*"):
            assert (model / folder / path.name).read_bytes() == path.read_bytes()
    assert [sentence[0].text for sentence in spacy.load(model)(TEXT).sents] == [
        "We", "Ze", "Wie", "Niemand",
    ]  # fmt: skip
    with pytest.raises(MultipointerError, match="same language"):
        replace_senter(model, BUILT_IN / "de")
