from dataclasses import replace

import pytest

from spacy_multipointer import MultipointerError, read_treebank
from spacy_multipointer.training.join import join_layers
from tests.project import SAMPLE


@pytest.fixture(scope="module")
def layers():
    return [list(read_treebank(SAMPLE / f"dev.{suffix}"))[:4] for suffix in ("export", "conllu")]


def with_word(sentence, text):
    return replace(sentence, words=(sentence.words[0]._replace(text=text), *sentence.words[1:]))


def test_by_id_in_any_order_with_sentences_of_one_layer(layers):
    trees, arcs = layers
    prefixed = [replace(sentence, id=f"part\\{sentence.id}") for sentence in arcs[:0:-1]]
    joined = join_layers(trees[:3], prefixed)
    assert [s.tree for s in joined] == [*(s.tree for s in trees[:3]), None]
    assert [s.dependencies for s in joined] == [None, *(s.dependencies for s in arcs[1:])]


def test_by_position_where_there_are_no_ids(layers):
    trees, arcs = layers
    unnamed = [replace(sentence, id=None) for sentence in trees]
    assert join_layers(unnamed, arcs) == join_layers(trees, arcs)
    with pytest.raises(MultipointerError, match="part ways at sentence 2"):
        join_layers(unnamed, arcs[:1] + arcs[2:])
    with pytest.raises(MultipointerError, match="cannot be joined by id"):
        join_layers(unnamed, arcs, by="id")


def test_separate_corpora(layers):
    trees, arcs = layers
    assert join_layers(trees, arcs, by="none") == trees + arcs


def test_other_words_are_refused_but_other_escapes_are_not(layers):
    trees, arcs = layers
    with pytest.raises(MultipointerError, match=rf"id {trees[0].id}.*word 1 is 'a' .* 'b'"):
        join_layers([with_word(trees[0], "a")], [with_word(arcs[0], "b")])
    (joined,) = join_layers([with_word(trees[0], "(")], [with_word(arcs[0], "-LRB-")])
    assert joined.words[0].text == "("
