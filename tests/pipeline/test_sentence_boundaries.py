"""Where the small built-in models end a sentence, in the kinds of layout that they are taught."""

import pytest
import srsly

from tests.pipeline.built_in import load
from tests.project import LANGUAGES

KINDS = {
    "closing quotation mark": {
        "en": 'He asked, "Is it far?"|Nobody knew.',
        "nl": 'Ze riep: "Het is klaar."|Niemand luisterde.',
        "de": "Er sagte: „Wir gehen jetzt.“|Niemand antwortete.",
    },
    "title and initials": {
        "en": "We met Prof. Adler and J. K. Moss there.|They were late.",
        "nl": "We spraken prof. Bakker en J. P. Visser daar.|Ze waren laat.",
        "de": "Wir trafen Prof. Adler und J. K. Moser dort.|Sie kamen spät.",
    },
    "final abbreviation": {
        "en": "She sells pens, ink, etc.|The shop is small.",
        "nl": "Ze verkoopt pennen, inkt enz.|De winkel is klein.",
        "de": "Sie verkauft Stifte, Tinte usw.|Der Laden ist klein.",
    },
    "list": {
        "en": "1. Wash the rice.|2. Boil the water.",
        "nl": "1. Was de rijst.|2. Kook het water.",
        "de": "1. Der Reis wird gewaschen.|2. Das Wasser wird gekocht.",
    },
    "aside": {
        "en": "The road – a narrow one – was closed.",
        "nl": "De weg – een smalle – was dicht.",
        "de": "Die Straße – eine schmale – war gesperrt.",
    },
    "final number": {
        "en": "The map is on page 4.|The index comes after it.",
        "nl": "De kaart staat op bladzijde 4.|Het register volgt daarna.",
        "de": "Die Karte steht auf Seite 4.|Das Register folgt danach.",
    },
    "ordinal": {"de": "Sie kam am 4. Mai zurück.|Es regnete."},
    "citation": {
        "en": "According to Smith et al. (2018) the town is growing.",
        "nl": "Volgens Smit et al. (2018) groeit de stad.",
        "de": "Laut Meier et al. (2018) wächst die Stadt.",
    },
    "inner footnote mark": {
        "en": "The bridge[3] was built in the summer.",
        "nl": "De brug[3] werd in de zomer gebouwd.",
        "de": "Die Brücke[3] wurde im Sommer gebaut.",
    },
}


@pytest.fixture(scope="module")
def pipelines():
    return {lang: load(lang) for lang in LANGUAGES}


def sentences(doc):
    return [sentence.text.strip() for sentence in doc.sents]


@pytest.mark.parametrize(("kind", "lang"), [(kind, lang) for kind in KINDS for lang in KINDS[kind]])
def test_a_taught_kind(pipelines, kind, lang):
    expected = KINDS[kind][lang].split("|")
    assert sentences(pipelines[lang](" ".join(expected))) == expected


def test_the_reported_kinds(pipelines, test_data):
    cases = srsly.read_jsonl(test_data / "cases/reports/expected.jsonl")
    cases = [case for case in cases if case.get("call") == "[s.text.strip() for s in doc.sents]"]
    found = [sentences(pipelines[case["lang"]](case["text"])) for case in cases]
    assert found and found == [case["expected"] for case in cases]


def test_an_aside_between_dashes_leaves_the_clause_whole(pipelines):
    doc = pipelines["en"]("The road—a narrow one—flooded.")
    assert [token.text for token in doc if token.dep_ == "ROOT"] == ["flooded"]
    assert doc._.constituents[0].label == "S"


def test_a_word_that_spacy_cuts_at_a_curly_apostrophe_is_parsed_around(pipelines):
    doc = pipelines["nl"]("Hij zoekt z’n sleutels.")
    assert sentences(doc) == [doc.text]
    assert (doc[-2].dep_, doc[-2].head.text) == ("obj", "zoekt")
