"""`multipointer` in a user's pipeline."""

import pickle
import shutil

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from spacy_multipointer import MultipointerError, MultipointerWarning, doc_to_sentences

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


def test_heads_are_left_to_a_parser_of_spacys_that_follows(nlp, tiny_model):
    both = host(tiny_model)
    parser = both.add_pipe("parser")
    parser.add_label("nsubj")
    both.initialize()
    # First without the parser itself, which can hang on heads that are set.
    doc = both.get_pipe("multipointer")(both.make_doc(TEXT))
    assert not doc.has_annotation("DEP")
    assert doc._.dependencies == nlp(TEXT)._.dependencies
    assert doc._.trees == both(TEXT)._.trees == nlp(TEXT)._.trees
    both.disable_pipe("parser")
    assert [token.dep_ for token in both(TEXT)] == [token.dep_ for token in nlp(TEXT)]


@pytest.mark.parametrize("shares_vocab", [False, True])
@pytest.mark.parametrize("name", ["multipointer", "parser"])
def test_a_sourced_component_leaves_the_heads_to_spacys_parser(nlp, tiny_model, name, shares_vocab):
    source = host(tiny_model) if name == "multipointer" else spacy.load(tiny_model)
    both = spacy.blank("nl", vocab=source.vocab if shares_vocab else True)
    both.add_pipe("parser", name="spacys").add_label("nsubj")
    both.initialize()
    for own in source.pipe_names:
        both.add_pipe(own, source=source, before="spacys")
    for pipeline in (both, pickle.loads(pickle.dumps(both))):
        doc = pipeline.make_doc(TEXT)
        for _, component in pipeline.pipeline[:-1]:
            doc = component(doc)
        assert not doc.has_annotation("DEP")
    assert both(TEXT)._.dependencies == nlp(TEXT)._.dependencies
    expected = [token.dep_ for token in nlp(TEXT)]
    if not shares_vocab:
        assert [token.dep_ for token in source(TEXT)] == expected
    both.remove_pipe("spacys")
    for pipeline in (both, source):
        assert [token.dep_ for token in pipeline(TEXT)] == expected


@pytest.mark.xfail(reason="spaCy reports no disabled followers", raises=AssertionError, strict=True)
def test_a_sourced_component_leaves_the_heads_to_a_parser_that_was_disabled(tiny_model):
    both = spacy.blank("nl")
    both.add_pipe("parser", name="spacys").add_label("nsubj")
    both.initialize()
    with both.select_pipes(disable="spacys"):
        component = both.add_pipe("multipointer", source=host(tiny_model), before="spacys")
        assert both(TEXT).has_annotation("DEP")
    assert not component(both.make_doc(TEXT)).has_annotation("DEP")


@pytest.mark.xfail(reason="the Docs do not show whose they are", raises=AssertionError, strict=True)
def test_a_source_that_shares_its_vocabulary_still_sets_its_heads(nlp, tiny_model):
    source = host(tiny_model)
    both = spacy.blank("nl", vocab=source.vocab)
    both.add_pipe("parser", name="spacys")
    both.add_pipe("multipointer", source=source, before="spacys")
    assert [token.dep_ for token in source(TEXT)] == [token.dep_ for token in nlp(TEXT)]


def test_a_sourced_component_leaves_the_lemmas_to_spacys_lemmatizer():
    source, both = spacy.blank("nl"), spacy.blank("nl")
    source.add_pipe("multipointer")
    component = both.add_pipe("multipointer", source=source)
    assert both(TEXT).has_annotation("LEMMA")
    both.add_pipe("trainable_lemmatizer")
    assert not component(both.make_doc(TEXT)).has_annotation("LEMMA")
    assert source(TEXT).has_annotation("LEMMA")


@pytest.fixture(scope="module")
def saved_host(nlp, tmp_path_factory):
    """A model that is given copies of the Docs."""
    nlp.to_disk(folder := tmp_path_factory.mktemp("host"))
    return folder


@pytest.mark.parametrize("model", ["tiny_model", "saved_host"])
def test_no_sentence_ends_inside_an_entity(request, model):
    nlp = host(request.getfixturevalue(model))
    doc = Doc(nlp.vocab, WORDS, ents=["O", "B-WORK", "I-WORK", "I-WORK", *["O"] * 5])
    assert starts(nlp(doc)) == [0, 6]


def test_a_memory_zone_frees_the_strings_of_the_copies(saved_host):
    nlp = host(saved_host)
    strings = nlp.get_pipe("multipointer").pipeline.vocab.strings
    for word in ("kwibus", "snoeshaan"):
        with nlp.memory_zone():
            assert nlp(f"De {word} leest.")._.trees[0].text == f"De {word} leest."
            assert word in strings
        assert word not in list(strings)


@pytest.mark.parametrize("name", ["multipointer", "multitask_parser", "reorderer", "chart_parser"])
def test_a_max_length_past_the_limit_is_refused(name):
    with pytest.raises(MultipointerError, match="2001 words, and the limit is 2000"):
        spacy.blank("nl").add_pipe(name, config={"max_length": 2001})


def test_a_saved_max_length_past_the_limit_still_loads(tiny_model):
    nlp = spacy.load(tiny_model, config={"components.parser.max_length": 10_000})
    assert nlp.get_pipe("parser").max_length == 2000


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


def test_settings_reach_a_model_that_is_itself_a_saved_host(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    outer = host(tmp_path, overwrite=True, max_length=2)
    with pytest.warns(MultipointerWarning, match="over 2 words"):
        doc = outer(Doc(outer.vocab, WORDS[:3], tags=["X"] * 3))
    assert doc[2].tag_ == "LET"


def test_parsing_again_through_a_saved_host_keeps_the_noun_chunks(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    outer = host(tmp_path)
    doc = outer(TEXT)
    expected = [chunk.text for chunk in doc.noun_chunks]
    assert [chunk.text for chunk in outer(doc).noun_chunks] == expected


def test_overwrite_reaches_spacys_tagger_inside_the_model(tiny_model, tmp_path):
    inner = spacy.load(tiny_model, disable=["tagger"])
    tagger = inner.add_pipe("tagger", name="spacys_tagger")
    tagger.initialize(lambda: [Example.from_dict(inner.make_doc("ja"), {"tags": ["NEW"]})])
    inner.to_disk(tmp_path)
    outer = host(tmp_path, overwrite=True)
    assert outer(Doc(outer.vocab, ["ja"], tags=["OLD"]))[0].tag_ == "NEW"


def test_a_model_that_changes_the_tokens_is_refused(tiny_model, tmp_path):
    inner = spacy.load(tiny_model)
    inner.add_pipe("merge_noun_chunks")
    inner.to_disk(tmp_path)
    with pytest.raises(MultipointerError, match="changes the tokens, in 'merge_noun_chunks'"):
        host(tmp_path)


def test_analyze_pipes_knows_the_extensions(nlp):
    attributes = nlp.analyze_pipes()["attrs"]
    for name in ("doc.sents", "doc._.constituents", "token._.function"):
        assert attributes[name]["assigns"] == ["multipointer"]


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
    with pytest.raises(MultipointerError, match=r"'fi'.*languages are: .*nl.*multipointer train"):
        spacy.blank("fi").add_pipe("multipointer")
    with pytest.raises(MultipointerError, match="'numpy' is no built-in model"):
        host("numpy")
    with pytest.raises(MultipointerError, match="nowhere"):
        host(tmp_path / "nowhere")
    spacy.blank("nl").to_disk(tmp_path)
    with pytest.raises(MultipointerError, match="no component"):
        host(tmp_path)
