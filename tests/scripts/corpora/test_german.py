"""The German corpus: SQUOIA in TIGER's style, and UD as German is typed."""

import pytest

from scripts.corpora import german, gsd_style, sources
from scripts.corpora.files import File
from scripts.corpora.german_spelling import join_compounds, join_contractions, with_quotes
from scripts.corpora.tiger_style import in_tiger_style
from spacy_multipointer import MultipointerError


def restyled(*rows):
    """A row is a word or `#NUMBER`, its tag or label, its function and its parent."""
    lines = ["\t".join([text, label, "--", *rest]) for text, label, *rest in map(str.split, rows)]
    (sentence,) = File(
        "a.export", "\n".join(["#BOS 1", *lines, "#EOS 1"]).encode(), None
    ).sentences()
    sentence = in_tiger_style(sentence)
    tree, words = sentence.tree, sentence.words
    phrases = {
        (tree.nodes[phrase].label, " ".join(words[n].text for n in tree.yields[phrase]))
        for phrase in tree.phrases
    }
    return phrases, [node.function for node in tree.nodes[: len(words)]]


def conllu(*rows):
    """A row is an id, and the form, UPOS, features, head and relation."""
    lines = []
    for number, text, *rest in map(str.split, rows):
        pos, morph, head, label = rest or "____"
        lemma = text.lower() if rest else "_"
        lines.append("\t".join([number, text, lemma, pos, "_", morph, head, label, "_", "_"]))
    (sentence,) = File("a.conllu", "\n".join(lines).encode(), None).sentences()
    return sentence


def test_a_prepositional_phrase_is_flat_and_a_word_has_no_phrase():
    phrases, functions = restyled(
        "Anna NE HD 500",
        "wohnt VVFIN HD 503",
        "an APPR HD 502",
        "der ART NK 501",
        "Küste NN HD 501",
        "#500 NP SB 503",
        "#501 NP NK 502",
        "#502 PP MO 503",
        "#503 S -- 0",
    )
    assert phrases == {("S", "Anna wohnt an der Küste"), ("PP", "an der Küste")}
    assert functions == ["SB", "HD", "AC", "NK", "NK"]


@pytest.mark.parametrize(
    ("verb", "main", "verb_phrase"),
    [
        ("hat VAFIN", "gekocht VVPP", "Heute Suppe gekocht"),
        ("will VMFIN", "kochen VVINF", "Suppe kochen"),
    ],
)
def test_a_fronted_adverb_leaves_an_auxiliary_but_not_a_modal_verb(verb, main, verb_phrase):
    phrases, _ = restyled(
        "Heute ADV MO 501",
        f"{verb} HD 501",
        "er PPER SB 501",
        "Suppe NN OA 500",
        f"{main} HD 500",
        "#500 VP OC 501",
        "#501 S -- 0",
    )
    assert ("VP", verb_phrase) in phrases


def test_contractions_and_compounds_become_spacys_tokens():
    sentence = conllu(
        "1-2 Im",
        "1 In ADP _ 5 case",
        "2 dem DET Case=Dat|Definite=Def 5 det",
        "3 EU PROPN _ 5 compound",
        "4 - PUNCT _ 3 punct",
        "5 Rat NOUN _ 0 root",
    )
    joined = join_compounds(join_contractions(sentence))
    assert [word.text for word in joined.words] == ["Im", "EU-Rat"]
    assert (joined.words[0].tag, joined.words[0].morph) == ("APPRART", "Case=Dat")
    assert (joined.dependencies.heads, joined.dependencies.labels) == ((1, -1), ("case", "root"))


def test_quotation_marks_are_typed_around_their_words():
    sentence = conllu("1 `` PUNCT _ 2 punct", "2 Ja INTJ _ 0 root", "3 '' PUNCT _ 2 punct")
    assert with_quotes(sentence, "„“").text == "„Ja“"


def test_a_foreign_sentence_gives_german_relations_and_no_lemmas():
    rows = "1 Zijn PRON _ 2 nmod:poss", "2 kat NOUN _ 3 nsubj", "3 slaapt VERB Tense=Pres 0 root"
    sentence = gsd_style.from_foreign(conllu(*rows))
    assert sentence.dependencies.labels == ("det:poss", "nsubj", "root")
    assert {(word.lemma, word.morph) for word in sentence.words} == {(None, None)}


def test_a_folder_without_the_treebanks_names_one(tmp_path):
    with pytest.raises(MultipointerError, match=r"de-squoia/squoia-de\.tar\.xz"):
        german.from_folder(tmp_path)


def test_no_dev_or_test_sentence_is_trained_on(test_data):
    files = sources.from_folder(test_data / "treebanks", german.SOURCES)
    own = german.read_training(files)
    assert set(own) == {"squoia", "gsd", "pud"}
    trained = {sentence.text for sentences in own.values() for sentence in sentences}
    assert len(trained) > 4_000
    for split in ("dev", "test"):
        for sentences in german.read_split(files, split).values():
            assert sentences
            assert not [s.text for s in sentences if len(s.words) > 5 and s.text in trained]
