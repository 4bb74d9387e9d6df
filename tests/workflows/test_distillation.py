from spacy_multipointer import read_treebank, write_treebank
from spacy_multipointer.workflows.distillation.label import write_corpus
from spacy_multipointer.workflows.distillation.teacher import Teacher
from spacy_multipointer.workflows.distillation.texts import Text
from tests.project import SAMPLE


def test_dev_sentences_in_the_text_are_not_learned(tiny_model, sample, tmp_path):
    write_treebank(sample[:1], treebank := tmp_path / "treebank.jsonl")
    dev = SAMPLE / "dev.conllu"
    lines = [next(iter(read_treebank(dev))).text, "Zij leest een boek."]
    text = [[Text(line, is_sentence=True) for line in lines]]
    write_corpus(Teacher(tiny_model, (), -1), treebank, dev, text, tmp_path)
    assert [sentence.text for sentence in read_treebank(tmp_path / "train.jsonl")][1:] == lines[1:]
