import pytest

from spacy_multipointer.workflows.distillation.word_usage import WordUsage

USAGE = WordUsage(["She said it was in the house and we saw it."] * 30 + ["Ask Will if it will."])


@pytest.mark.parametrize(
    ("text", "hides"),
    [
        ("Early history It was a farm.", True),
        ("It was late. We left.", True),
        ("It ended in 1990. The house fell.", True),
        ("We met Prof. Will there.", False),
        ("They read The Hobbit aloud.", False),
    ],
)
def test_a_line_with_two_sentences_is_noticed(text, hides):
    assert USAGE.hides_boundary(text) == hides


def test_phrases_lie_between_frequent_words_and_marks():
    found = list(USAGE.phrases("It was the old mill in town, we think."))
    assert found == ["old mill", "old mill in town", "town", "think"]
