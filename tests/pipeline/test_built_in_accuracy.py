"""The built-in models against gold trees, on an even sample of each dev split.

A floor is about two points under what the model scores, and more for sentences and for phrases
with a gap, of which there are few.
"""

from functools import cache
from statistics import mean

import pytest
import spacy
import srsly
from spacy.tokens import Doc
from spacy.util import minibatch

from benchmarks.agreement import is_contradictory, set_agreement
from scripts.corpora import english, german, sources
from spacy_multipointer import doc_to_sentences, read_treebank
from spacy_multipointer.scoring import score
from spacy_multipointer.training.join import join_layers
from tests.pipeline.built_in import known_fault

N_SENTENCES = 300


@pytest.fixture(scope="module")
def dev(test_data):
    folder = test_data / "treebanks"
    trees = read_treebank(test_data / "reference" / "alpino-dev.export")
    arcs = read_treebank(folder / "nl-alpino" / "ud" / "dev.conllu.gz")
    splits = {"alpino": join_layers(trees, arcs, by="position")}
    splits |= english.read_split(english.from_folder(folder), "dev")
    splits |= german.read_split(sources.from_folder(folder, german.SOURCES), "dev")
    return {name: whole[:: max(1, len(whole) // N_SENTENCES)] for name, whole in splits.items()}


def from_words(nlp, gold):
    for sentence in gold:
        texts = [word.text for word in sentence.words]
        spaces = [word.space_after for word in sentence.words]
        yield Doc(nlp.vocab, texts, spaces, sent_starts=[not n for n in range(len(texts))])


def from_text(nlp, gold):
    return (" ".join(sentence.text for sentence in group) for group in minibatch(gold, 10))


def load(model):
    nlp = spacy.blank(model.removesuffix("_trf"))
    nlp.add_pipe("multipointer", config={"model": model})
    return nlp


def contradictory(lang, gold, agreement):
    set_agreement(nlp := load(lang), agreement)
    docs = nlp.pipe(from_words(nlp, gold))
    return mean(is_contradictory(s) for doc in docs for s in doc_to_sentences(doc))


def assert_floors(nlp, gold, inputs, floors):
    docs = nlp.pipe(inputs(nlp, gold))
    scores = score(gold, [sentence for doc in docs for sentence in doc_to_sentences(doc)])
    found = {measure: 100 * getattr(scores, measure).f1 for measure in floors}
    assert all(found[measure] >= floor for measure, floor in floors.items()), found


@pytest.mark.parametrize(
    ("lang", "treebank", "inputs", "floors"),
    [
        ("en", "ewt", from_words, {"upos": 94.5, "xpos": 93.5, "las": 88}),
        ("en", "gum", from_text, {"las": 84, "sentences": 82}),
        ("en", "masc", from_words, {"brackets": 86, "function_brackets": 81, "discontinuous": 62}),
        ("en", "craft", from_words, {"brackets": 79, "function_brackets": 73, "discontinuous": 48}),
        ("nl", "alpino", from_words, {"las": 87.5, "function_brackets": 79, "discontinuous": 68}),
        ("nl", "alpino", from_text, {"xpos": 94.5, "brackets": 82, "sentences": 80}),
        ("de", "pcc", from_words, {"brackets": 81.5, "discontinuous": 36}),
        ("de", "gsd", from_words, {"upos": 94, "las": 83}),
    ],
)
def test_scores_stay_above_their_floors(dev, lang, treebank, inputs, floors):
    assert_floors(load(lang), dev[treebank], inputs, floors)


@pytest.mark.parametrize(
    ("lang", "treebank", "most"),
    [("en", "masc", 0.05), ("nl", "alpino", 0.04), ("de", "pcc", 0.05)],
)
def test_few_sentences_have_trees_that_contradict_each_other(dev, lang, treebank, most):
    gold = dev[treebank]
    assert contradictory(lang, gold, True) < most < contradictory(lang, gold, False)


@pytest.mark.parametrize(
    ("lang", "treebank"),
    [
        pytest.param("en", "masc", marks=known_fault("only 8.7% do")),
        ("nl", "alpino"),
    ],
)
def test_decoded_apart_over_a_tenth_of_the_sentences_contradict_themselves(dev, lang, treebank):
    assert contradictory(lang, dev[treebank], False) > 0.1


@pytest.mark.parametrize(
    ("lang", "treebank", "floor"), [("en", "ewt", 97), ("nl", "alpino", 97), ("de", "gsd", 97.5)]
)
def test_lemmas_stay_above_their_floors(dev, load_once, lang, treebank, floor):
    """These floors are closer, since copying the word already gets most lemmas right."""
    nlp, gold = load_once(lang), dev[treebank]
    tokens = (token for doc in nlp.pipe(from_words(nlp, gold)) for token in doc)
    pairs = zip((word for sentence in gold for word in sentence.words), tokens, strict=True)
    assert 100 * mean(word.lemma == token.lemma_ for word, token in pairs if word.lemma) >= floor


def test_the_reported_lemmas(load_once, test_data):
    cases = srsly.read_jsonl(test_data / "cases/more-reports/expected.jsonl")
    cases = [case for case in cases if "lemma_" in case.get("call", "")]
    found = [eval(case["call"], {"doc": load_once(case["lang"])(case["text"])}) for case in cases]
    assert found and found == [case["expected"] for case in cases]


@pytest.fixture(scope="module")
def load_once(test_data):
    """Only with the test data, since a base has to be downloaded too."""
    return cache(load)


@pytest.mark.parametrize(
    ("model", "floors"),
    [
        ("en_trf", {"masc": {"brackets": 89}, "ewt": {"las": 90}}),
        ("nl_trf", {"alpino": {"las": 91, "brackets": 89, "discontinuous": 75}}),
        ("de_trf", {"pcc": {"brackets": 85.5, "discontinuous": 50}, "gsd": {"las": 85}}),
    ],
)
def test_transformer_scores_stay_above_their_floors(dev, load_once, model, floors):
    for treebank, own in floors.items():
        assert_floors(load_once(model), dev[treebank], from_words, own)


@pytest.mark.parametrize(
    ("model", "text", "lemmas"),
    [
        ("en_trf", "The children bought knives", "the child buy knife"),
        ("nl_trf", "De kinderen hadden honden", "de kind hebben hond"),
        pytest.param(
            "nl_trf",
            "De kinderen kochten messen",
            "de kind kopen mes",
            marks=known_fault("the last word is tagged as a verb"),
        ),
        ("de_trf", "Du bist gefunden worden", "du sein finden werden"),
        ("de_trf", "Die Kinder kauften Bücher", "der Kind kaufen Buch"),
        pytest.param(
            "de_trf",
            "Das gefällt mir",
            "der gefallen ich",
            marks=known_fault("GSD mostly has the wrong lemma for this word"),
        ),
    ],
)
def test_transformer_lemmas(load_once, model, text, lemmas):
    assert [token.lemma_ for token in load_once(model)(text)] == lemmas.split()


@pytest.mark.parametrize(
    "model", [pytest.param("de", marks=known_fault("the subject joins a second VP")), "de_trf"]
)
def test_a_fronted_object_that_shows_no_case_belongs_to_its_verb(load_once, model):
    doc = load_once(model)("Das Buch hat sie nicht gelesen.")
    found = [[t.text for t in own.tokens] for own in doc._.constituents if own.label == "VP"]
    assert found == [["Das", "Buch", "nicht", "gelesen"]]
