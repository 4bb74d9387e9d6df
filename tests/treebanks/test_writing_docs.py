"""Docs, as `write_treebank` writes them."""

import warnings
from dataclasses import replace

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_multipointer import (
    InputError,
    MultipointerWarning,
    read_treebank,
    sentences_to_doc,
    write_treebank,
)
from tests.tokens.helpers import RAIN


@pytest.fixture(scope="module")
def docs():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("random_parser")
    return list(nlp.pipe(["He left.", "She came.It rained.", "We ran."]))


def text_of(path):
    return sentences_to_doc(spacy.blank("xx").vocab, read_treebank(path)).text


@pytest.mark.parametrize("suffix", ["conllu", "jsonl", "spacy"])
def test_a_space_parts_docs_and_is_not_added_within_one(docs, tmp_path, suffix):
    for given in (docs, [sent for doc in docs for sent in doc.sents]):
        write_treebank(given, path := tmp_path / f"out.{suffix}", warn=False)
        assert text_of(path) == "He left. She came.It rained. We ran. "


def test_a_space_parts_the_docs_of_a_docbin(docs, tmp_path):
    DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / "docs.spacy")
    assert text_of(tmp_path / "docs.spacy") == "He left. She came.It rained. We ran. "


def test_a_treebank_without_spaces_gets_none(tmp_path):
    words = tuple(word._replace(space_after=False) for word in RAIN.words)
    write_treebank([replace(RAIN, words=words)] * 12, tmp_path / "out.spacy")
    assert text_of(tmp_path / "out.spacy") == "Hetregent." * 12


def test_docs_that_lost_their_trees_are_reported(docs, tmp_path):
    mixed = [docs[0], *DocBin(docs=docs[1:]).get_docs(docs[0].vocab)]
    for name in ("out.jsonl", "out.spacy"):
        with pytest.warns(MultipointerWarning, match="Doc 2 and 1 more .*store_user_data=True"):
            write_treebank(mixed, tmp_path / name)
    with pytest.warns(MultipointerWarning, match="Doc 1 has no stored trees"):
        write_treebank(mixed[1], tmp_path / "any_format")
    with pytest.raises(InputError, match=r"sentence 2.*Doc 2 has no .*store_user_data=True"):
        write_treebank(mixed, tmp_path / "out.export")
    with warnings.catch_warnings(action="error"):
        write_treebank(mixed[1:], tmp_path / "out.conllu")
