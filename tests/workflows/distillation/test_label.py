from spacy_multipointer import read_treebank, write_treebank
from spacy_multipointer.treebanks.formats.bracket import parse_tree
from spacy_multipointer.trees import DependencyTree, Sentence
from spacy_multipointer.trees.sentence import Document
from spacy_multipointer.workflows.distillation.label import chunk_name, write_corpus
from spacy_multipointer.workflows.distillation.teacher import Teacher
from spacy_multipointer.workflows.distillation.texts import RawText
from tests.project import SAMPLE


def test_dev_sentences_in_the_text_are_not_learned(tiny_model, sample, tmp_path):
    write_treebank(sample[:1], treebank := tmp_path / "treebank.jsonl")
    dev = SAMPLE / "dev.conllu"
    lines = [next(iter(read_treebank(dev))).text, "Zij leest een boek."]
    text = [[RawText(line, is_sentence=True) for line in lines]]
    write_corpus(Teacher(tiny_model, (), -1), treebank, dev, text, tmp_path)
    assert [sentence.text for sentence in read_treebank(tmp_path / "train.jsonl")][1:] == lines[1:]


def test_chunks_keep_the_names_under_which_version_0_2_0_stored_them():
    parsed = parse_tree("(S (NP (N Zij)) (V slaapt))")
    arcs = DependencyTree((1, -1), ("nsubj", "ROOT"))
    chunk = [
        RawText("Ja.", True),
        Sentence(parsed.words, parsed.tree, arcs, document=Document("a")),
    ]
    assert chunk_name(("teacher", ()), chunk) == "12964df78d2a4747536fa1b560722c32.jsonl"
