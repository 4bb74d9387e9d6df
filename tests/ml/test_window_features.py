import numpy as np
import spacy
from spacy.tokens import Doc

from spacy_multipointer.ml.inputs.window_features import feature_rows
from spacy_multipointer.tokens.words import Words

VOCAB = spacy.blank("de").vocab


def rows(*texts, count_quotes=True):
    words = Words([Doc(VOCAB, text.split()) for text in texts])
    return feature_rows(words, 24593, count_quotes=count_quotes)


def test_a_word_has_the_features_of_its_plain_form():
    assert np.array_equal(rows("U\u0308ber Af\xadfen ﬂieht"), rows("Über Affen flieht"))


def test_straight_quotation_marks_are_counted_in_each_doc():
    first, second, third, next_doc = rows('" " "', '" a')[:4, -1]
    assert first == third == next_doc != second
    assert len(set(rows('" " "', count_quotes=False)[:, -1])) == 1
