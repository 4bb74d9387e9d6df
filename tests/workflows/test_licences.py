"""A model's licence and credits go wherever its weights do."""

import zipfile

import pytest
import spacy

from spacy_multipointer import write_treebank
from spacy_multipointer.cli import init_config
from spacy_multipointer.pipeline.licences import read_meta
from spacy_multipointer.pipeline.loading import BUILT_IN
from spacy_multipointer.workflows.package import package_model
from spacy_multipointer.workflows.train import train
from tests.project import LANGUAGES

LICENCE = "CC BY-SA 4.0"
LEIPZIG = "© 2018 Abteilung Automatische Sprachverarbeitung, Universität Leipzig"


def check_files(folder):
    assert "Attribution-ShareAlike 4.0 International" in (folder / "LICENSE").read_text("utf8")
    credits = (folder / "LICENSES_SOURCES").read_text("utf8")
    assert "nl_multipointer_sm" in credits and "Alpino" in credits and LEIPZIG in credits


def check_wheel(model, folder, meta, expected):
    meta = {"name": "mine", "version": "1"} | meta
    package_model(model, folder, meta, card="", built_in=False, base="")
    zipfile.ZipFile(folder / "nl_mine-1-py3-none-any.whl").extractall(folder)
    assert f"License: {expected}\n" in (folder / "nl_mine-1.dist-info/METADATA").read_text("utf8")
    check_files(folder / "nl_mine" / "nl_mine-1")


@pytest.mark.parametrize("name", sorted(path.parent.name for path in BUILT_IN.glob("*/meta.json")))
def test_each_card_gives_its_sources(name):
    model, *data = read_meta(BUILT_IN / name)["sources"]
    assert model["license"] == LICENCE
    assert len(data) >= 2 and all(len(source) == 3 and all(source.values()) for source in data)
    assert name not in LANGUAGES or any(LEIPZIG in source["author"] for source in data)


def test_an_adapted_model_keeps_them_under_another_licence(sample, tmp_path):
    write_treebank(sample[:1], trees := tmp_path / "one.jsonl")
    config = tmp_path / "my.cfg"
    init_config.run([str(trees), "--base", "nl", "-o", str(config)], standalone_mode=False)
    train(config, tmp_path, {}, 1)
    check_files(tmp_path / "model-best")
    check_wheel(tmp_path / "model-best", tmp_path / "w", {"license": "MIT"}, f"MIT AND {LICENCE}")


def test_a_host_keeps_them_beside_its_own(tmp_path):
    nlp = spacy.blank("nl", meta={"license": "MIT", "sources": ["my own data"]})
    nlp.add_pipe("multipointer")
    nlp.to_disk(tmp_path / "host")
    check_files(tmp_path / "host" / "multipointer")
    again = spacy.load(tmp_path / "host")
    assert again.meta["license"] == f"MIT AND {LICENCE}"
    assert again.meta["sources"] == [
        {"name": "my own data"},
        *read_meta(BUILT_IN / "nl")["sources"],
    ]
    check_wheel(tmp_path / "host", tmp_path / "w", {}, f"MIT AND {LICENCE}")


def test_so_does_a_saved_pipeline_that_sourced_the_component(tmp_path):
    source, nlp = spacy.blank("nl"), spacy.blank("nl")
    source.add_pipe("multipointer")
    nlp.add_pipe("multipointer", source=source)
    nlp.to_disk(tmp_path)
    check_files(tmp_path / "multipointer")
    nlp = spacy.load(tmp_path)
    assert nlp.meta["license"] == LICENCE and nlp.meta["sources"] == source.meta["sources"]
    assert not spacy.blank("nl").meta.get("sources")
