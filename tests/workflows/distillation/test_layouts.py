import re

import pytest

from spacy_multipointer.workflows.distillation.layouts import Layouts

SENTENCES = ["The cat, a grey one, met Robin there.", "It is the end.", "Is it late?", "ok"] * 3000


@pytest.mark.parametrize("lang", ["en", "nl", "de", "xx"])
def test_most_sentences_stay_as_they_are_and_the_others_are_laid_out(lang):
    texts = list(Layouts(SENTENCES, lang))
    assert sum(bool(re.search(r"\bok\W+$", text)) for text in texts) == 3000
    assert 0.7 < sum(text[:-1] in SENTENCES[:4] for text in texts) / len(SENTENCES) < 0.95
    patterns = [r'\." $', r"^\d\. The", r"Dr\. Robin|[A-Z]\. Robin", r"\] $", "—", "Is The"]
    patterns += [r"\w\.txt [a-z]", r'[a-z] " [a-z]', "^Kim Lee [a-z]", "^It is the end $"]
    for pattern in (*patterns, r"[a-z] \d\. $", r"et al\. \(\d+\) ", r"[a-z]\[\d\] [a-z]"):
        assert any(re.search(pattern, text) for text in texts), pattern


def test_a_phrase_of_the_text_becomes_a_heading():
    texts = list(Layouts([f"It is in the shed{n}, it is." for n in range(500)], "nl"))
    assert any(re.fullmatch(r"Shed\d+ ", text) for text in texts)
    assert any(re.fullmatch(r"[-*•] Shed\d+ ", text) for text in texts)


@pytest.mark.parametrize(("lang", "is_cut"), [("de", True), ("nl", False)])
def test_a_colon_before_a_sentence_ends_a_german_one(lang, is_cut):
    texts = list(
        Layouts(
            ["Eins ist klar: Das Kind hat das Buch und das Heft.", "Er kauft nur: Brot und Milch."]
            * 9,
            lang,
        )
    )
    assert ("Eins ist klar: " in texts) == is_cut
    assert "Er kauft nur: " not in texts
