"""Lemmas and morphological features: learning them, and sharing them with other components."""

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.glossary import GLOSSARY
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_multipointer import doc_to_sentences, sentences_to_doc
from spacy_multipointer.decoding.lemmas.decoder import Lemmatizer
from spacy_multipointer.decoding.lemmas.dictionary import load_dictionary
from spacy_multipointer.decoding.lemmas.edit_trees import apply_edit, find_edit, parse_edit
from spacy_multipointer.decoding.lemmas.entries import collect_entries
from spacy_multipointer.trees import Sentence, Word
from spacy_multipointer.trees.transforms.retokenize import retokenize

TEXT = "De honden blaften ."
LEMMAS = ["de", "hond", "blaffen", "."]
FEATURES = ["Definite=Def", "Number=Plur", "Tense=Past", ""]
TAGS = ["LID", "N", "WW", "LET"]
UD = Sentence(
    tuple(
        Word(text, tag, pos, lemma, morph or None)
        for text, tag, pos, lemma, morph in zip(
            TEXT.split(), TAGS, ["DET", "NOUN", "VERB", "PUNCT"], LEMMAS, FEATURES, strict=True
        )
    )
)
TAGGED = Sentence(tuple(Word(word.text, word.tag) for word in UD.words))
MODEL = {
    "@architectures": "multipointer.WordClassifier.v1",
    "tok2vec": {"@architectures": "multipointer.WindowEncoder.v1"},
}


def example(nlp, *sentences):
    docs = DocBin(docs=[sentences_to_doc(nlp.vocab, sentences)], store_user_data=True)
    (reference,) = DocBin().from_bytes(docs.to_bytes()).get_docs(nlp.vocab)
    return Example(Doc(nlp.vocab, [token.text for token in reference]), reference)


def initialized(*sentences, lang="xx", **config):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank(lang)
    settings = {"model": MODEL, "lemmas": True, "morphology": True} | config
    tagger = nlp.add_pipe("multipointer_tagger", "tagger", config=settings)
    nlp.initialize(lambda: [example(nlp, *sentences)])
    return nlp, tagger


@pytest.fixture(scope="module")
def trained():
    nlp, _ = initialized(UD, UD, UD, lang="nl")
    optimizer = nlp.create_optimizer()
    optimizer.learn_rate = 0.02
    for _ in range(30):
        nlp.update([example(nlp, UD), example(nlp, TAGGED), example(nlp, TAGGED)], sgd=optimizer)
    return nlp


@pytest.fixture(scope="module", params=["direct", "shadow"])
def model(request, trained, tiny_model, tmp_path_factory):
    """A parser with that tagger. One of spaCy's components makes it run on copies of the Docs."""
    nlp = spacy.load(tiny_model, exclude=["tagger"])
    nlp.add_pipe("tagger", source=trained)
    if request.param == "shadow":
        nlp.add_pipe("attribute_ruler")
    nlp.to_disk(folder := tmp_path_factory.mktemp("lemmas"))
    return folder


def host(model, **config):
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer", config={"model": str(model)} | config)
    return nlp


def lemmas(doc):
    return [token.lemma_ for token in doc]


def features(doc):
    return [str(token.morph) for token in doc]


@Language.component("shouting_lemmatizer", assigns=["token.lemma"])
def shouting_lemmatizer(doc):
    for token in doc:
        token.lemma_ = token.lemma_ or token.text.upper()
    return doc


@given(st.text("abAßİ ", min_size=1), st.text("abAßİ ", min_size=1))
def test_an_edit_gives_the_lemma_that_it_was_found_for(word, lemma):
    assert apply_edit(parse_edit(find_edit(word, lemma)), word) == lemma


@pytest.mark.parametrize(
    ("seen", "word", "lemma"),
    [
        (("cats", "cat"), "Dogs", "dog"),
        (("of", "of"), "The", "the"),
        (("Paris", "Paris"), "McDonald", "McDonald"),
        (("gemacht", "machen"), "Gespielt", "spielen"),
        (("Bäume", "Baum"), "Räume", "Raum"),
        (("opgebeld", "opbellen"), "afgeteld", "aftellen"),
        (("cats", "cat"), "mice", None),
        (("cats", "cat"), "s", None),
    ],
)
def test_an_edit_carries_over_to_other_words(seen, word, lemma):
    assert apply_edit(parse_edit(find_edit(*seen)), word) == lemma


def test_both_are_learned_beside_sentences_that_lack_them(trained):
    doc = trained(TEXT)
    assert (lemmas(doc), features(doc)) == (LEMMAS, FEATURES)
    assert doc.has_annotation("MORPH", require_complete=True)
    assert trained(" " + TEXT)[0].lemma_ == " " and not len(trained(""))


def nouns(*pairs):
    return Sentence(tuple(Word(text, "N", "NOUN", lemma) for text, lemma in pairs))


def test_a_word_that_was_seen_once_keeps_its_irregular_lemma(tmp_path):
    nlp, _ = initialized(nouns(*[("cats", "cat")] * 3, ("mice", "mouse")))
    nlp.to_disk(tmp_path)
    for each in (nlp, spacy.load(tmp_path)):
        assert lemmas(each("mice dogs lice")) == ["mouse", "dog", "lice"]


def test_loading_replaces_the_stored_words():
    nlp, tagger = initialized(nouns(*[("cats", "cat")] * 3, ("mice", "mouse")))
    assert lemmas(nlp("mice")) == ["mouse"]
    tagger.from_bytes(initialized(nouns(*[("cats", "cat")] * 3, ("lice", "louse")))[1].to_bytes())
    assert lemmas(nlp("mice lice")) == ["mice", "louse"]


def test_a_new_word_gets_a_known_lemma_or_one_of_known_parts():
    seen = [("cats", "cat"), ("foxes", "fox"), ("dogsled", "dog_sled"), ("fishnet", "fish_net")]
    nlp, _ = initialized(nouns(*seen * 3, *[(word, word) for word in ("horse", "box", "cow")]))
    found = lemmas(nlp("horses boxes catfish fishbox qwertyui"))
    assert found == ["horse", "box", "cat_fish", "fish_box", "qwertyui"]


def test_a_new_word_gets_the_dictionarys_lemma_and_a_known_one_keeps_its_own():
    seen = [("Hunde", "Hund"), ("Tage", "Tag"), ("Jahre", "Jahr"), ("Leute", "Mensch")]
    nlp, _ = initialized(nouns(*seen * 3, ("Wege", "Weg")), lang="de")
    found = lemmas(nlp("Mäuse Wasserflöhe Ärztinnen Leute"))
    assert found == ["Maus", "Wasserfloh", "Ärztin", "Mensch"]


def test_the_dictionary_is_not_used_against_the_conventions_of_the_training_data():
    stems = [("Hunde", "Hund-"), ("Tage", "Tag-"), ("Jahre", "Jahr-")]
    assert lemmas(initialized(nouns(*stems), lang="de")[0]("Mäuse")) == ["Mäus-"]


@pytest.mark.parametrize("word", ["Ma\u0308use", "Mäu\xadse", "Mäuse\u200b"])
def test_a_word_has_the_lemma_of_its_plain_form(word):
    nlp, _ = initialized(nouns(*[("Hunde", "Hund")] * 3, ("Affen", "Affe")), lang="de")
    doc = nlp(f"{word} Aﬀen")
    assert (doc.text, lemmas(doc)) == (f"{word} Aﬀen", ["Maus", "Affe"])


def lemmatize(lang, training, sentence):
    """The words are `text/pos/tag`, and in training also have `/lemma`. All trees score alike."""
    words = [word.split("/") for word in training.split()]
    edited = [(text, pos, tag, find_edit(text, lemma)) for text, pos, tag, lemma in words]
    edits = [find_edit("a", "a")]
    lemmatizer = Lemmatizer(collect_entries(edited, edits), edits, load_dictionary(lang))
    columns = list(zip(*(word.split("/") for word in sentence.split()), strict=True))
    firsts = np.zeros(len(columns[0]), np.int64)
    return " ".join(lemmatizer.best_lemmas(*columns, firsts, lambda rows: np.zeros((len(rows), 1))))


def test_tags_choose_among_a_words_lemmas():
    training = "wound/VERB/VB/wound " * 3 + "wound/VERB/VBD/wind " * 2
    sentence = "wound/VERB/VBD wound/VERB/VB shelves/NOUN/ shelves/VERB/"
    assert lemmatize("en", training, sentence) == "wind wound shelf shelve"


def test_a_verb_with_a_capital_has_the_lemma_that_it_had_without():
    assert lemmatize("de", "hast/AUX//haben hastet/AUX//hasten", "Hast/AUX/") == "haben"


def test_joiners_follow_the_training_data():
    training = (
        "belt/VERB//op_bellen opeten/VERB//op_eten opgaan/VERB//op_gaan "
        "stadsmuur/NOUN//stad_muur dorpsplein/NOUN//dorp_plein tuinhek/NOUN//tuin_hek"
    )
    assert lemmatize("nl", training, "belt/VERB/ hem/PRON/ op/ADP/") == "op_bellen hem op"
    assert lemmatize("nl", training, "belt/VERB/ op/ADP/ tijd/NOUN/") == "bellen op tijd"
    clauses = "belt/VERB/ en/CCONJ/ is/AUX/ er/ADV/ op/ADP/ gevallen/VERB/"
    assert lemmatize("nl", training, clauses).startswith("bellen en")
    new = "stadspleinen/NOUN/ opgeschreven/VERB/"
    assert lemmatize("nl", training, new) == "stad_plein op_schrijven"
    unjoined = training.replace("op_bellen", "bellen").replace("_", "")
    assert lemmatize("nl", unjoined, new) == "stadsplein opschrijven"


def test_addresses_and_numbers_are_not_stored():
    private = ["ann@example.org", "https://example.org/ann", "5550123"]
    _, tagger = initialized(nouns(*[(text, text) for text in ["kept", *private]]))
    stored = str(tagger.cfg)
    assert "kept" in stored and "example" not in stored and "555" not in stored


def test_scores_count_the_words_whose_gold_is_known(trained):
    wrong = Sentence((*UD.words[:3], UD.words[3]._replace(lemma="!", morph="A=B")))
    scores = trained.evaluate([example(trained, s) for s in (UD, TAGGED, wrong)])
    assert scores["lemma_acc"] == scores["morph_acc"] == 7 / 8
    scores = trained.evaluate([example(trained, TAGGED)])
    assert scores["lemma_acc"] is scores["morph_acc"] is None


def test_empty_features_are_told_from_unknown_ones(trained):
    def is_known(*sentences):
        examples = [example(trained, sentence) for sentence in sentences]
        return trained.evaluate(examples)["morph_acc"] is not None

    assert is_known(Sentence(UD.words[3:]))
    assert not is_known(Sentence(tuple(word._replace(morph=None) for word in UD.words)))
    _, tagger = initialized(retokenize(Sentence(UD.words[:3]), ["De", "hond", "en", "blaften"]))
    assert tagger.label_data["morphs"] == sorted(FEATURES[:3])


def test_the_inventory_is_small_and_stays_out_of_the_labels():
    nlp, tagger = initialized(UD, UD, UD, Sentence((Word("was", "WW", "VERB", "zijn"),)))
    assert len(tagger.label_data["lemmas"]) == 3
    nlp(TEXT)
    assert set(nlp.pipe_labels["tagger"]) == {*TAGS, "DET", "NOUN", "VERB", "PUNCT"}
    assert GLOSSARY.keys().isdisjoint(tagger.label_data["lemmas"] + tagger.label_data["morphs"])
    _, plain = initialized(UD, UD, UD, lemmas=False, morphology=False)
    assert list(plain.label_data) == ["tags", "pos"]


def test_the_best_edit_that_applies_is_taken_or_else_the_word():
    nlp, _ = initialized(*[Sentence(UD.words[1:3])] * 3)
    assert lemmas(nlp("Boeken puften Ja"))[::2] == ["boek", "Ja"]


def test_the_guest_fills_what_is_unset(model):
    nlp = host(model)
    assert (lemmas(nlp(TEXT)), features(nlp(TEXT))) == (LEMMAS, FEATURES)
    rule = [[{"ORTH": "honden"}]], {"LEMMA": "dier", "MORPH": "A=B"}
    for place in ("first", "last"):
        nlp.add_pipe("attribute_ruler", **{place: True}).add(*rule)
        assert lemmas(nlp(TEXT)) == ["de", "dier", *LEMMAS[2:]]
        assert features(nlp(TEXT)) == [FEATURES[0], "A=B", *FEATURES[2:]]
        nlp.remove_pipe("attribute_ruler")


@pytest.mark.parametrize("overwrite", [False, True])
def test_the_guest_leaves_them_to_later_components(model, overwrite):
    nlp = host(model, overwrite=overwrite)
    nlp.add_pipe("attribute_ruler").add([[{"TAG": "N"}]], {"MORPH": "A=B"})
    nlp.add_pipe("shouting_lemmatizer")
    assert (lemmas(nlp(TEXT)), features(nlp(TEXT))) == (TEXT.upper().split(), ["", "A=B", "", ""])
    with nlp.select_pipes(enable="multipointer"):
        assert (lemmas(nlp(TEXT)), features(nlp(TEXT))) == (LEMMAS, FEATURES)


def test_only_overwrite_replaces_earlier_ones(model):
    for overwrite, expected in ((False, (["x"] * 4, ["A=B"] * 4)), (True, (LEMMAS, FEATURES))):
        nlp = host(model, overwrite=overwrite)
        doc = nlp(Doc(nlp.vocab, TEXT.split(), lemmas=["x"] * 4, morphs=["A=B"] * 4))
        assert (lemmas(doc), features(doc)) == expected


def test_a_model_without_features_clears_those_of_the_tags_that_it_changes(tiny_model):
    nlp = host(tiny_model, overwrite=True)
    (sentence,) = doc_to_sentences(nlp(TEXT))
    first, *rest = (word._replace(morph="B=1|A=1") for word in sentence.words)
    doc = nlp(sentences_to_doc(nlp.vocab, [Sentence((first._replace(tag="OLD"), *rest))]))
    assert features(doc) == ["", *["A=1|B=1"] * 3]
    assert doc_to_sentences(doc)[0].words[0].morph is None


def test_features_leave_a_doc_in_the_order_of_ud(trained):
    doc = Doc(trained.vocab, ["een"], morphs=["NumType=Card|Number=Sing"])
    assert doc_to_sentences(doc)[0].words[0].morph == "Number=Sing|NumType=Card"


def test_a_memory_zone_frees_no_features(model):
    nlp = host(model)
    with nlp.memory_zone():
        nlp(TEXT)
    assert features(Doc(nlp.vocab, TEXT.split(), morphs=FEATURES)) == FEATURES


def test_an_unlisted_determiner_gets_no_made_up_lemma():
    nlp = spacy.blank("de")
    nlp.add_pipe("multipointer")
    assert nlp("Wir wohnen in demselben Haus.")[3].lemma_ in ("demselben", "derselbe")
