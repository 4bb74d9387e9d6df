"""Where this package set the heads, every reader follows the tokens."""

import random

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_multipointer import (
    ConstituentMatcher,
    MultipointerError,
    doc_to_sentences,
    read_treebank,
    render,
    sentences_to_doc,
    write_treebank,
)
from tests.tokens.helpers import BOOK, RAIN, TEXT, assert_covers


def arcs(doc):
    return [((arc.head or arc.dependent).i, arc.label) for arc in doc._.dependencies]


def token_arcs(doc):
    return [(token.head.i, token.dep_) for token in doc if not token.is_space]


def correct(doc):
    doc[3].dep_ = "iobj"
    doc[6].head, doc[6].dep_ = doc[4], "obl"


@pytest.mark.parametrize("suffix", ["conllu", "jsonl", "spacy"])
def test_corrections_are_written(gold, tmp_path, suffix):
    correct(gold)
    gold[3].tag_, gold[3].pos_, gold[3].lemma_ = "eigen", "PROPN", "Boek"
    gold[3].set_morph("Number=Sing")
    for given in (gold, gold.sents):
        write_treebank(given, path := tmp_path / f"out.{suffix}", warn=False)
        first, second = read_treebank(path)
        assert first.dependencies.heads == (4, 4, 3, 4, -1, 6, 4, 4)
        assert first.dependencies.labels[3:7] == ("iobj", "root", "case", "obl")
        assert first.words[3][:5] == ("boek", "eigen", "PROPN", "Boek", "Number=Sing")
        assert second.dependencies == RAIN.dependencies


def test_corrections_are_matched_and_drawn(gold):
    correct(gold)
    matcher = ConstituentMatcher(gold.vocab)
    matcher.add("object", ["{dep=iobj}"])
    assert [match.node for match in matcher(gold)] == [gold[3]]
    for source in (gold, gold[:8], gold._.trees[0]):
        assert "iobj" in render(source, "text", layer="dependencies")


def test_only_a_corrected_arc_loses_its_confidence(parsed):
    expected = [arc.confidence for arc in parsed._.dependencies]
    number, arc = next((n, arc) for n, arc in enumerate(parsed._.dependencies) if arc.head)
    arc.dependent.dep_, expected[number] = "mine", None
    assert [arc.confidence for arc in parsed._.dependencies] == expected
    assert doc_to_sentences(parsed)[0].dependencies.confidences[number] == 1


def test_another_parsers_tokens_leave_our_arcs_alone(nlp):
    doc = Doc(nlp.vocab, ["Het", "regent"], heads=[1, 1], deps=["sb", "ROOT"])
    before = arcs(nlp.get_pipe("random_parser")(doc))
    doc[0].dep_ = "ep"
    assert arcs(doc) == before != token_arcs(doc)


def test_a_copy_without_heads_keeps_the_stored_arcs(gold):
    copies = DocBin(attrs=["TAG"], docs=[gold], store_user_data=True).get_docs(gold.vocab)
    assert arcs(next(copies)) == arcs(gold)


def test_a_cycle_is_named_and_leaves_the_constituents_readable(gold):
    expected = gold._.trees[0].to_discbracket()
    gold[4].head = gold[3]
    assert gold._.trees[0].to_discbracket() == expected
    with pytest.raises(MultipointerError, match=r"'boek'\) is its own ancestor.*\[3, 4\]"):
        doc_to_sentences(gold)


def test_heads_join_and_divide_sentences(gold):
    before = gold._.trees
    gold[9].head, gold[9].dep_ = gold[4], "parataxis"
    (whole,) = gold.sents
    assert [child.label for child in whole._.tree.children if hasattr(child, "spans")] == [
        "SMAIN",
        "SMAIN",
    ]
    assert arcs(gold) == token_arcs(gold)
    gold[9].head, gold[9].dep_ = gold[9], "ROOT"
    assert gold._.trees == before
    gold[6].head, gold[6].dep_, gold[7].head = gold[6], "ROOT", gold[6]
    assert [each.dependencies.heads for each in doc_to_sentences(gold)] == [
        (4, 4, 3, 4, -1),
        (1, -1, 1),
        (1, -1, 1),
    ]
    assert [sent._.tree.text for sent in gold.sents][1] == "over Zuid-Holland ."
    assert_covers(gold)


def test_a_root_that_gets_only_a_head_is_no_longer_labelled_as_one(gold):
    gold[3].head = gold[3]
    gold[4].head = gold[3]
    found = doc_to_sentences(gold)[0].dependencies
    assert (found.heads[3:5], found.labels[3:5]) == ((-1, 3), ("root", "dep"))


def test_any_heads_without_a_cycle_are_followed(nlp):
    rng = random.Random(0)
    for _ in range(40):
        doc = nlp(TEXT)
        words = [token for token in doc if not token.is_space]
        for _ in range(3):
            token, head = rng.choice(words), rng.choice(words)
            if not token.is_ancestor(head):
                token.head, token.dep_ = head, "ROOT" if head == token else "mine"
            assert arcs(doc) == token_arcs(doc)
            assert [token for tree in doc._.trees for token in tree.tokens] == words


@pytest.mark.parametrize(
    ("attrs", "labels"), [({}, ["nmod", "dep"]), ({"DEP": ["obj", "case"]}, ["obj", "case"])]
)
def test_the_parts_of_a_split_word_have_the_heads_and_labels_given(gold, attrs, labels):
    with gold.retokenize() as retokenizer:
        retokenizer.split(gold[6], ["Zuid-", "Holland"], [gold[3], (gold[6], 0)], attrs)
    assert arcs(gold)[6:8] == list(zip([3, 6], labels, strict=True))


@pytest.fixture(scope="module", params=["shared", "copied"])
def host(request, tiny_model, tmp_path_factory):
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer", config={"model": str(tiny_model), "trainable": True})
    if request.param == "copied":
        nlp.to_disk(folder := tmp_path_factory.mktemp("host"))
        nlp.replace_pipe("multipointer", "multipointer", config={"model": str(folder)})
    return nlp


def test_evaluation_counts_corrections(host):
    doc = host("Zij leest een boek.")
    next(token for token in doc if token.head != token).dep_ = "mine"
    scores = host.evaluate([Example(host.make_doc(doc.text), doc)])
    assert (scores["dep_uas"], scores["dep_las"]) == (1, pytest.approx(0.8))


def test_corrections_outlast_another_parse_and_a_treebanks_heads_do_not_hide_it(host):
    doc = host(host("Zij leest een boek. Hij slaapt."))
    next(token for token in doc if token.head != token).dep_ = "mine"
    assert arcs(doc) == token_arcs(doc) == arcs(host(doc))
    unusual = doc_to_sentences(doc)[0]
    gold = host(sentences_to_doc(host.vocab, [unusual]))
    assert arcs(gold) == arcs(host(unusual.text)) != token_arcs(gold)


def test_training_learns_the_corrections(tiny_model):
    nlp = spacy.blank("nl")
    pipe = nlp.add_pipe("multipointer", config={"model": str(tiny_model), "trainable": True})
    doc = sentences_to_doc(nlp.vocab, [BOOK])
    doc[3].dep_, doc[3].tag_ = "mine", "MINE"
    nlp.update([Example(nlp.make_doc(doc.text), doc)], sgd=nlp.resume_training())
    assert {"mine", "MINE"} <= set(pipe.labels)
