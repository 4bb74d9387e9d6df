"""What the built-in models give for plain sentences, and what their cards say."""

import re

import pytest
import spacy

from spacy_multipointer import MultipointerError
from spacy_multipointer.pipeline.loading import BUILT_IN
from tests.pipeline.built_in import load
from tests.project import LANGUAGES, PROJECT


@pytest.fixture(scope="module")
def english():
    return load("en")


def phrases(doc):
    return {(phrase.label, phrase.function, phrase.text) for phrase in doc._.constituents}


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("What did you buy?", ("VP", None, "What ... buy")),
        ("what do you want for dinner", ("VP", None, "what ... want for dinner")),
        ("What are you talking about?", ("PP", "CLR", "What ... about")),
        ("Can you help me?", ("SQ", None, "Can you help me?")),
        ("I liked the film that we saw.", ("VP", None, "that ... saw")),
        ("Mayor Opens New School", ("NP", "SBJ", "Mayor")),
        ("Local Council Approves New Bridge", ("NP", "SBJ", "Local Council")),
        (
            "He opened the door and left the room.",
            ("VP", None, "opened the door and left the room"),
        ),
    ],
)
def test_everyday_english(english, text, phrase):
    assert phrase in phrases(english(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The film that we saw was long.", {"that ... saw", "was long"}),
        ("I know where she lives.", {"know where she lives", "where ... lives"}),
        ("He left.", {"left"}),
    ],
)
def test_a_lone_verb_has_one_phrase(english, text, expected):
    assert {text for label, _, text in phrases(english(text)) if label == "VP"} == expected


def test_a_plain_sentence_has_no_gap_and_a_line_break_changes_nothing(english):
    plain, broken = english.pipe(["My sister moved to Canada.", "My sister moved\nto Canada."])
    assert not any(phrase.is_discontinuous for phrase in plain._.constituents)
    assert plain._.trees[0].to_discbracket() == broken._.trees[0].to_discbracket()
    assert [token.dep_ for token in plain] == ["nmod:poss", "nsubj", "ROOT", "case", "obl", "punct"]


def test_quotation_marks_stay_with_their_sentence(english):
    sentences = ["Dr. Jones came in.", "“It is late.”", "Then she left."]
    assert [sentence.text for sentence in english(" ".join(sentences)).sents] == sentences


def test_a_higher_threshold_finds_fewer_sentences():
    text = "It rained. We stayed in. Plans for tomorrow A walk"
    counts = []
    for threshold in (0.0, 0.5, 1.0):
        nlp = spacy.load(BUILT_IN / "en", config={"components.senter.threshold": threshold})
        counts.append(len(list(nlp(text).sents)))
    assert counts[0] > counts[1] >= 3 and counts[2] == 1
    with pytest.raises(MultipointerError, match=r"threshold .* from 0 to 1"):
        spacy.blank("en").add_pipe("multipointer_senter", config={"threshold": 80})


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_label_is_explained(lang, recwarn):
    pipeline = load(lang).get_pipe("multipointer").pipeline
    labels = pipeline.get_pipe("parser").label_data
    names = {*labels["dependencies"], *pipeline.get_pipe("tagger").label_data["tags"]}
    for label in labels["constituents"] + labels["functions"]:
        names.update(label.partition("#")[0].split("+"))
    assert [name for name in sorted(names) if name and not spacy.explain(name)] == []


def tables(path):
    """Each row of a page's tables, as a mapping from its columns' titles."""
    for table in re.findall(r"(?:^\|.*\n)+", path.read_text("utf8"), re.MULTILINE):
        titles, _, *rows = ([c.strip() for c in r.split("|")[1:-1]] for r in table.splitlines())
        yield from (dict(zip(titles, row, strict=True)) for row in rows)


@pytest.mark.parametrize("page", ["README.md", "docs/accuracy.md"])
@pytest.mark.parametrize("name", sorted(p.parent.name for p in BUILT_IN.glob("*/config.cfg")))
def test_the_headline_scores_are_those_of_the_cards(name, page):
    arcs, phrases = {
        "en": ("EWT", "MASC"),
        "nl": ("UD Alpino", "Alpino"),
        "de": ("GSD", "PCC-all"),
    }[name[:2]]
    card = list(tables(BUILT_IN / f"{name}.md"))
    rows = {(row["treebank"], row["input"]): row for row in card if "treebank" in row}
    expected = {column: rows[f"{phrases} test", "words"][column] for column in ("F1", "DF1")}
    expected["LAS"] = rows[f"{arcs} test", "words"]["LAS"]
    if page != "README.md":
        expected["sentences"] = rows[f"{arcs} test", "raw text"]["sentences"]
        if name.startswith("en"):
            (expected["F1 on unseen English"],) = (row["mean"] for row in card if "mean" in row)
    (found,) = (r for r in tables(PROJECT / page) if r.get("model", "").startswith(f"[`{name}`]"))
    for column, figure in expected.items():
        assert float(found[column]) == pytest.approx(float(figure), abs=0.0501), column


def test_a_subject_stays_out_of_the_verb_phrase(english):
    texts = ["She picked up the phone and called the police.", "I got up, washed and ate lunch."]
    for doc in english.pipe(texts):
        assert doc[0]._.constituent.function == "SBJ"
        assert doc[0]._.constituent.parent.label == "S"
