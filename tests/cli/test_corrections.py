"""A round of corrections: the least confident sentences out, and the edited trees back in."""

import pytest

from spacy_multipointer import read_treebank
from spacy_multipointer.trees.confidence import find_least_confident
from tests.project import SAMPLE


@pytest.fixture(scope="module")
def parsed(cli, tiny_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("corrections") / "parsed.jsonl"
    cli("parse", tiny_model, SAMPLE / "dev.conllu", "-o", path)
    return path


@pytest.mark.parametrize("suffix", ["export", "discbracket"])
@pytest.mark.parametrize("step", [1, -1])
def test_edited_trees_are_joined_to_their_dependencies(cli, parsed, suffix, step, tmp_path):
    doubtful, edited = tmp_path / "doubtful.jsonl", tmp_path / f"edited.{suffix}"
    cli("convert", parsed, "--least-confident", 5, "-o", doubtful)
    chosen = list(read_treebank(doubtful))
    assert len(chosen) == 5 and chosen == find_least_confident(read_treebank(parsed), 5)

    cli("convert", doubtful, "-o", edited, "--functions", "keep")
    edited.write_text(edited.read_text().replace("NP", "XP").replace("LET", "MARK"))
    cli("convert", "--join", *[edited, doubtful][::step], "-o", tmp_path / "joined.jsonl")
    joined = list(read_treebank(tmp_path / "joined.jsonl"))
    assert [(s.id, s.text, s.dependencies) for s in joined] == [
        (s.id, s.text, s.dependencies) for s in chosen
    ]
    labels = {node.label for sentence in joined for node in sentence.tree.nodes}
    assert "XP" in labels and "NP" not in labels
    assert "MARK" in {word.tag for sentence in joined for word in sentence.words}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--least-confident", 1, SAMPLE / "dev.export"], "no confidences"),
        (["--join", SAMPLE / "dev.export"], "two inputs"),
        (["--join", SAMPLE / "dev.export", SAMPLE / "dev.export"], "dependencies in the other"),
    ],
)
def test_what_cannot_be_done_is_said(cli, arguments, message):
    assert message in cli("convert", *arguments, check=False).stderr
