"""A model's licence and credits go wherever its weights do."""

import zipfile

import pytest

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
