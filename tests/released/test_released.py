import shutil
import sys
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_multipointer import MultipointerError, read_treebank
from spacy_multipointer.cli import main
from spacy_multipointer.pipeline.saving import FORMAT_VERSION as PIPELINE_VERSION
from spacy_multipointer.tokens.storage.records import FORMAT_VERSION as DOC_VERSION
from tests.released.contents import TEXT, confidences, describe, describe_treebank

RELEASES = sorted(Path(__file__).parent.glob("release_*"))
# The first release's folder has only pipelines and Docs, and no lemmas or features.
FOLDERS = [Path(__file__).with_name("format_1"), *RELEASES]


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture
def expected(folder):
    return srsly.read_json(folder / "expected.json")


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def stored(release):
    return srsly.read_json(release / "stored.json")


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["multipointer", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        assert not stop.value.code, stop.value.code
        return capsys.readouterr()

    return run


def assert_as_recorded(doc, recorded):
    found = describe(doc)
    assert {key: found[key] for key in recorded} == recorded


def test_there_are_files_of_every_version():
    pipelines = {srsly.read_json(f / "joint/parser/cfg")["format_version"] for f in FOLDERS}
    docs = (Doc(Vocab()).from_disk(folder / "parsed.doc") for folder in FOLDERS)
    records = {record["version"] for doc in docs for record in doc.user_data.values()}
    assert pipelines == set(range(1, PIPELINE_VERSION + 1))
    assert records == set(range(1, DOC_VERSION + 1))


@pytest.mark.parametrize("name", ["joint", "reorder", "host"])
def test_a_pipeline_parses_as_it_did(folder, expected, name):
    assert_as_recorded(spacy.load(folder / name)(TEXT), expected[name])


def test_docs_have_their_trees(folder, expected):
    vocab = spacy.blank("xx").vocab
    doc = Doc(vocab).from_disk(folder / "parsed.doc")
    assert_as_recorded(doc, expected["joint"])
    assert all(0 <= value <= 1 for value in confidences(doc))
    docs = DocBin(store_user_data=True).from_disk(folder / "parsed.spacy").get_docs(vocab)
    for doc, recorded in zip(docs, expected.values(), strict=True):
        assert_as_recorded(doc, recorded)


def test_a_doc_has_its_confidences(release, stored):
    doc = Doc(Vocab()).from_disk(release / "parsed.doc")
    assert confidences(doc) == pytest.approx(stored["parsed.doc"], abs=1e-9)


@pytest.mark.parametrize("name", ["parsed.jsonl", "shards"])
def test_parses_are_read_as_they_were(release, stored, name):
    assert describe_treebank(release / name) == stored[name]


def test_a_run_of_shards_is_resumed(release, stored, run, tmp_path):
    shards = shutil.copytree(release / "shards", tmp_path / "shards")
    *kept, last = sorted(shards.glob("part-*"))
    last.unlink()
    result = run("parse", release / "joint", release / "texts.jsonl", "-o", shards)
    assert f"({len(kept)} from an earlier run)" in result.err
    assert describe_treebank(shards) == stored["shards"]


def test_an_order_file_restores_its_trees(release, run, tmp_path):
    restored = tmp_path / "restored.discbracket"
    run("restore", release / "reordered.mrg", "--order", release / "order", "-o", restored)
    assert list(read_treebank(restored)) == list(read_treebank(release / "trees.discbracket"))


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
