import shutil
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_multipointer import MultipointerError
from spacy_multipointer.pipeline.saving import FORMAT_VERSION as PIPELINE_VERSION
from spacy_multipointer.tokens.storage.records import FORMAT_VERSION as DOC_VERSION
from tests.released.make import TEXT, describe

FOLDERS = sorted(Path(__file__).parent.glob("format_*"))


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture
def expected(folder):
    return srsly.read_json(folder / "expected.json")


def test_there_are_files_of_every_version():
    pipelines = {srsly.read_json(f / "joint/parser/cfg")["format_version"] for f in FOLDERS}
    docs = (Doc(Vocab()).from_disk(folder / "parsed.doc") for folder in FOLDERS)
    records = {record["version"] for doc in docs for record in doc.user_data.values()}
    assert pipelines == set(range(1, PIPELINE_VERSION + 1))
    assert records == set(range(1, DOC_VERSION + 1))


@pytest.mark.parametrize("name", ["joint", "reorder", "host"])
def test_a_pipeline_parses_as_it_did(folder, expected, name):
    assert describe(spacy.load(folder / name)(TEXT)) == expected[name]


def test_docs_have_their_trees(folder, expected):
    vocab = spacy.blank("xx").vocab
    doc = Doc(vocab).from_disk(folder / "parsed.doc")
    assert describe(doc) == expected["joint"]
    assert all(0 <= item.confidence <= 1 for item in [*doc._.constituents, *doc._.dependencies])
    docs = DocBin(store_user_data=True).from_disk(folder / "parsed.spacy").get_docs(vocab)
    assert list(map(describe, docs)) == list(expected.values())


@pytest.mark.parametrize("name", ["joint", "reorder", "host"])
def test_a_newer_pipeline_is_refused(folder, name, tmp_path):
    shutil.copytree(folder / name, tmp_path / name)
    (path,) = tmp_path.rglob("parser/cfg")
    srsly.write_json(path, {"format_version": PIPELINE_VERSION + 1, "labels": "in a new layout"})
    with pytest.raises(MultipointerError, match="Upgrade the package"):
        spacy.load(tmp_path / name)


def test_a_newer_doc_is_refused(folder):
    doc = Doc(spacy.blank("xx").vocab).from_disk(folder / "parsed.doc")
    for record in doc.user_data.values():
        record["version"] = DOC_VERSION + 1
    with pytest.raises(MultipointerError, match="upgrade"):
        doc._.trees  # noqa: B018
