import re

import pytest

from spacy_multipointer.workflows.distillation.layouts import Layouts

SENTENCES = ["The cat, a grey one, met Robin there.", "It is the end.", "Is it late?", "ok"] * 3000


@pytest.mark.parametrize("lang", ["en", "nl", "de", "xx"])
def test_each_sentence_stays_one_and_most_stay_as_they_are(lang):
    texts = list(Layouts(SENTENCES, lang))
    pairs = list(zip(SENTENCES, texts, strict=True))
    assert 0.7 < sum(text == f"{sentence} " for sentence, text in pairs) / len(pairs) < 0.95
    patterns = [r'\." $', r"^\d\. The", r"Dr\. Robin|[A-Z]\. Robin", r"\] $", "—", "Is The"]
    for pattern in (*patterns, r"[a-z] \d\. $", r"et al\. \(\d+\) ", r"[a-z]\[\d\] [a-z]"):
        assert any(re.search(pattern, text) for text in texts), pattern
