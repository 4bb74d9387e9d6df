"""`multipointer` in a user's pipeline."""

import pickle
import shutil

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from spacy_multipointer import MultipointerError, doc_to_sentences

TEXT = "De buurman heeft een fiets gekocht die rood is. Wat leest zij?"
WORDS = ["Zij", "leest", ".", "Hij", "slaapt", ".", "Wij", "eten", "."]


def host(model, **config):
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer", config={"model": str(model)} | config)
    return nlp


@pytest.fixture(scope="module")
def nlp(tiny_model):
    return host(tiny_model)


def starts(doc):
    return [sent.start for sent in doc.sents]


def test_the_built_in_dutch_model_finds_an_extraposed_clause():
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer")
    doc = nlp(
        "Ik heb gisteren een boek gelezen dat over Delft gaat. Wat heb jij de kinderen gegeven?"
    )
    gapped = [(c.label, c.text, c.function) for c in doc._.constituents if c.is_discontinuous]
    assert ("NP", "een boek ... dat over Delft gaat", "obj1") in gapped
    assert (doc[9].head.text, doc[9].dep_) == ("boek", "acl:relcl")
    assert [arc.dependent.text for arc in doc._.dependencies if arc.head is None] == [
        "gelezen",
        "gegeven",
    ]
    assert (doc[4].pos_, spacy.explain(doc[4].tag_).split()[0]) == ("NOUN", "noun")
    assert "de kinderen" in [chunk.text for chunk in doc.noun_chunks]


def test_a_guest_parses_as_its_pipeline_does_alone(nlp, tiny_model):
    assert doc_to_sentences(nlp(TEXT)) == doc_to_sentences(spacy.load(tiny_model)(TEXT))


def test_given_boundaries_are_kept_and_unset_ones_completed(nlp):
    assert starts(nlp(Doc(nlp.vocab, WORDS))) == [0, 3, 6]
    given = [True, True, *[False] * 7]
    assert starts(nlp(Doc(nlp.vocab, WORDS, sent_starts=given))) == [0, 1]
    partly = [None, True, None, False, *[None] * 5]
    doc = nlp(Doc(nlp.vocab, WORDS, sent_starts=partly))
    assert starts(doc) == [0, 1, 6]
    assert [len(tree.tokens) for tree in doc._.trees] == [1, 5, 3]


def test_a_blank_line_ends_a_sentence_and_a_line_break_does_not(nlp):
    doc = nlp("\n De buurman\nleest een boek\n\nde trein komt")
    assert [sent.text for sent in doc.sents] == [
        "\n De buurman\nleest een boek\n\n",
        "de trein komt",
    ]
    assert [token.dep_ for token in doc].count("ROOT") == 2


def test_earlier_annotation_stays_unless_overwrite_is_set(nlp, tiny_model):
    def annotated(vocab):
        return Doc(vocab, WORDS[:3], tags=["X", "", ""], heads=[0, 0, 0], deps=["ROOT", "a", "b"])

    doc = nlp(annotated(nlp.vocab))
    assert [(t.tag_, t.dep_) for t in doc] == [("X", "ROOT"), ("", "a"), ("", "b")]
    assert doc[2].pos_ == "PUNCT"
    own = [arc.label for arc in doc._.dependencies]
    assert own[2] == "punct"
    forcing = host(tiny_model, overwrite=True)
    doc = forcing(annotated(forcing.vocab))
    assert [token.dep_ for token in doc] == own
    assert doc[2].tag_ == "LET"


def test_the_hosts_vectors_and_tensor_are_untouched(tiny_model):
    nlp = spacy.blank("nl")
    nlp.vocab.set_vector("fiets", np.ones(3, "f"))
    nlp.add_pipe("tok2vec")
    nlp.initialize()
    expected = nlp(TEXT).tensor
    nlp.add_pipe("multipointer", config={"model": str(tiny_model)})
    assert np.array_equal(nlp(TEXT).tensor, expected)
    assert nlp.vocab["fiets"].vector.tolist() == [1, 1, 1]


def test_a_saved_pipeline_needs_its_model_no_more(tiny_model, tmp_path):
    nlp = host(shutil.copytree(tiny_model, tmp_path / "model"))
    shutil.rmtree(tmp_path / "model")
    expected = doc_to_sentences(nlp(TEXT))
    nlp.to_disk(tmp_path / "saved")
    from_bytes = type(nlp).from_config(nlp.config).from_bytes(nlp.to_bytes())
    for loaded in (spacy.load(tmp_path / "saved"), from_bytes, pickle.loads(pickle.dumps(nlp))):
        loaded.initialize()
        assert doc_to_sentences(loaded(TEXT)) == expected


def test_parsing_again_replaces_the_trees(nlp):
    doc = nlp(TEXT)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:2])
    assert [t.i for tree in nlp(doc)._.trees for t in tree.tokens] == list(range(len(doc)))


def test_workers_give_the_same_trees(nlp):
    texts = [TEXT, "", "Zij leest."]
    expected = [doc_to_sentences(doc) for doc in nlp.pipe(texts)]
    docs = list(nlp.pipe(texts, n_process=2, batch_size=1))
    assert [doc_to_sentences(doc) for doc in docs] == expected
    assert [chunk.text for chunk in docs[0].noun_chunks] == [c.text for c in nlp(TEXT).noun_chunks]


def test_a_missing_model_is_explained(tmp_path):
    with pytest.raises(MultipointerError, match=r"'fi'.*languages are: .*nl.*spacy project run"):
        spacy.blank("fi").add_pipe("multipointer")
    with pytest.raises(MultipointerError, match="nowhere"):
        host(tmp_path / "nowhere")
    spacy.blank("nl").to_disk(tmp_path)
    with pytest.raises(MultipointerError, match="no component"):
        host(tmp_path)
