"""A predicted phrase holds both marks of a pair, or neither."""

import pytest

from spacy_multipointer import doc_to_sentences
from spacy_multipointer.trees.transforms.continuous import make_continuous
from spacy_multipointer.trees.transforms.paired_marks import find_pairs
from spacy_multipointer.trees.transforms.punctuation import move_punctuation_to_root
from tests.pipeline.built_in import load

TEXTS = {
    "en": 'The shop (a tiny florist) moved. She said, "We are closed." Bring it (if any).',
    "nl": "De zaak (een bakkerij) is dicht. Hij zei: “Ik kom niet.” Het is duur (tien euro).",
    "de": "Der Laden (eine Bäckerei) ist zu. Er sagte: „Ich komme nicht.“ Das ist (zu) teuer.",
}


def count_cuts(sentences):
    return sum(
        sentence.tree.nodes[opening].parent != sentence.tree.nodes[closing].parent
        for sentence in sentences
        for opening, closing in find_pairs(sentence.words)
    )


@pytest.mark.parametrize("lang", TEXTS)
def test_no_phrase_cuts_a_pair_and_only_punctuation_moves_for_that(lang, monkeypatch):
    nlp = load(lang)
    paired = doc_to_sentences(nlp(TEXTS[lang]))
    assert sum(len(find_pairs(sentence.words)) for sentence in paired) == 3
    assert count_cuts(paired) == count_cuts(map(make_continuous, paired)) == 0

    parser = nlp.get_pipe("multipointer").pipeline.get_pipe("parser")
    monkeypatch.setattr(parser, "paired_marks", False)
    for own, other in zip(paired, doc_to_sentences(nlp(TEXTS[lang])), strict=True):
        assert brackets(own) == brackets(other)
        assert own.dependencies == other.dependencies


def brackets(sentence):
    tree = move_punctuation_to_root(sentence).tree
    return [(tree.nodes[p].label, tree.nodes[p].confidence, tree.yields[p]) for p in tree.phrases]
