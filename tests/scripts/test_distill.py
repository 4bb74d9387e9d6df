"""`spacy project run distill`, with a small model for a teacher."""

import shutil
from dataclasses import replace

import pytest
import spacy

from spacy_multipointer import MultipointerError, read_treebank
from spacy_multipointer.workflows.distillation.teacher import Teacher
from spacy_multipointer.workflows.distillation.texts import RawText, Sources, read_chunks
from tests.project import SAMPLE, TINY

SENTENCES = ["Zij leest een boek.", "De buurman koopt één  café.", "Hij slaapt. Zij niet."]


def test_a_student_learns_from_labelled_text_and_labelling_resumes(project, run, tiny_model):
    (project / "lines.txt").write_text("\r\n\r\n".join(SENTENCES), "utf-16")
    (project / "paragraphs.txt").write_text("Zij leest een boek. Hij koopt een fiets. " * 5)
    options = {"corpora.train.words_per_doc": 50} | {
        k.replace("batcher.batcher", "batcher"): v for k, v in TINY.items()
    }
    variables = {
        "teacher": "joint",
        "sentences": "lines.txt",
        "paragraphs": "paragraphs.txt",
        "teacher_steps": 80,
        "senter_steps": 8,
        "steps": 60,
        "options": " ".join(f"{key}={value}" for key, value in options.items()),
        "card": "card.md",
    }
    (project / "card.md").write_text("# My model")
    arguments = [".", *(f"--vars.{name}={value}" for name, value in variables.items())]
    result = run("distill", *arguments)
    assert result.returncode == 0, result.stdout + result.stderr

    corpus = project / "corpus" / "sample" / "labelled"
    sentences = list(read_treebank(corpus / "train.jsonl"))
    # The paragraph is cut by a sentence finder that has had eight steps.
    assert len(sentences) > 2 * 140 + 3
    assert all(sentence.tree and sentence.dependencies for sentence in sentences)
    assert "De buurman koopt één café." in [sentence.text for sentence in sentences]
    student = spacy.load(project / "training" / "sample-student" / "model-best")
    assert student.meta["performance"]["dep_las"] > 0.4
    assert student("Zij leest een boek.")._.constituents
    assert student.config.interpolate()["corpora"]["treebank"]["path"].endswith("train.spacy")
    assert list((project / "packages").glob("nl_multipointer_sm-*.whl"))

    whole = (corpus / "train.jsonl").read_bytes()
    (corpus / "train.jsonl").unlink()
    min((corpus / "chunks").glob("*.jsonl")).unlink()
    assert "1 of 3 chunks are still" in run("label", *arguments).stdout
    assert (corpus / "train.jsonl").read_bytes() == whole
    assert "already trained" in run("train-teacher", *arguments).stdout

    teacher = project / "training" / "sample-joint" / "model-best"
    shutil.copytree(tiny_model, teacher, dirs_exist_ok=True)
    assert "3 of 3 chunks are still" in run("label", *arguments).stdout


def test_faulty_text_is_named(tmp_path):
    def read(*sentences):
        return list(read_chunks(Sources(sentences)))

    with pytest.raises(MultipointerError, match="no text to label"):
        read()
    (tmp_path / "a.txt").write_text("Het regent.\n")
    (tmp_path / "b.txt").write_bytes(b"Ja\n\0\1\2")
    with pytest.raises(MultipointerError, match=r"b\.txt:2: this is not text.*--encoding"):
        read(str(tmp_path))


def test_a_treebank_keeps_its_annotation_and_gains_trees(tiny_model, tmp_path):
    arcs = next(iter(read_treebank(SAMPLE / "dev.conllu")))
    odd = replace(arcs, dependencies=replace(arcs.dependencies, labels=("x",) * len(arcs.words)))
    tree = next(iter(read_treebank(SAMPLE / "dev.export")))
    chunk = [tree, odd, RawText("Zij leest een boek.", is_sentence=True)]

    def label(*dropped):
        Teacher(tiny_model, dropped, -1).label(chunk, tmp_path / "chunk.jsonl")
        return list(read_treebank(tmp_path / "chunk.jsonl"))

    kept, completed, _ = label()
    assert (kept.tree.nodes, kept.dependencies) == (tree.tree.nodes, None)
    assert completed.dependencies == odd.dependencies and completed.tree.phrases
    assert [word.lemma for word in completed.words] == [word.lemma for word in arcs.words]
    whole, cut = ({node.label for node in label(*d)[-1].tree.nodes} for d in ((), ("SMAIN",)))
    assert whole - cut == {"SMAIN"}
