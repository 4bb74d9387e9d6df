from dataclasses import replace

from spacy_multipointer import read_treebank, write_treebank
from spacy_multipointer.trees import DependencyTree, Sentence, Word

DATIVE = "Case=Dat|Gender=Neut|Number=Sing"
WORDS = (
    Word("Im", "APPRART", "ADP", "in", DATIVE),
    Word("Haus", "NN", "NOUN", "Haus", DATIVE),
    Word("zieht", "VVFIN", "VERB", "ziehen"),
    Word("es", "PPER", "PRON", "es"),
    Word("vom", "APPRART", "ADP", "von", DATIVE),
    Word("Dach", "NN", "NOUN", "Dach", DATIVE, space_after=False),
    Word(".", "$.", "PUNCT", "."),
)
ARCS = DependencyTree(
    (1, 2, -1, 2, 5, 2, 2), ("case", "obl", "root", "expl", "case", "obl", "punct")
)


def through_conllu(tmp_path, arcs):
    write_treebank([Sentence(WORDS, dependencies=arcs)], tmp_path / "parsed.conllu")
    (sentence,) = read_treebank(tmp_path / "parsed.conllu")
    return sentence, (tmp_path / "parsed.conllu").read_text(encoding="utf8")


def test_a_parsers_contractions_are_multiword_tokens(tmp_path):
    sentence, text = through_conllu(tmp_path, replace(ARCS, confidences=(0.9,) * len(WORDS)))
    assert "# text = Im Haus zieht es vom Dach.\n1-2\tIm\t" in text
    assert "\n6-7\tvom\t" in text
    assert sentence.text == "In dem Haus zieht es von dem Dach."
    assert sentence.dependencies.heads == (2, 2, 3, -1, 3, 7, 7, 3, 3)
    assert sentence.dependencies.labels[:3] == ("case", "det", "obl")
    assert sentence.words[0] == Word("In", "APPR", "ADP", "in")
    assert sentence.words[1].morph == "Case=Dat|Definite=Def|Gender=Neut|Number=Sing|PronType=Art"


def test_a_treebanks_contractions_stay_whole(tmp_path):
    sentence, _ = through_conllu(tmp_path, ARCS)
    assert [word.text for word in sentence.words] == [word.text for word in WORDS]


def test_contractions_stay_whole_under_other_relations_than_ud(tmp_path):
    labels = ("mo", "nk", "root", "ep", "mo", "nk", "punct")
    sentence, _ = through_conllu(tmp_path, DependencyTree(ARCS.heads, labels, (0.9,) * 7))
    assert [word.text for word in sentence.words] == [word.text for word in WORDS]
