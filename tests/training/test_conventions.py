"""What training records of how a treebank's trees fit together."""

import shutil

import spacy
import srsly
from spacy.util import load_config

from scripts.learn_conventions import update
from tests.project import PROJECT


def test_training_saves_the_conventions_of_its_treebank(tiny_model):
    conventions = spacy.load(tiny_model).get_pipe("parser").cfg["conventions"]
    tags = {tag for category, tag, _ in conventions["heads"] if category.upper() == "PP"}
    assert tags and all(tag.startswith("VZ") for tag in tags)


def test_a_model_without_conventions_parses_and_can_be_given_them(
    tiny_model, sample_corpus, tmp_path
):
    path = shutil.copytree(tiny_model, tmp_path / "model") / "parser" / "cfg"
    old = srsly.read_json(path)
    del old["conventions"], old["calibration"]["trees"]
    srsly.write_json(path, old)
    (sentence,) = spacy.load(path.parents[1])("De kat slaapt.").sents
    assert 0 < sentence._.tree.confidence <= 1

    update(path.parents[1], sample_corpus)
    new = srsly.read_json(path)
    assert new.pop("conventions")["heads"] and new["calibration"].pop("trees")
    assert new == old


def test_the_papers_configs_learn_none():
    names = ("negra-joint", "tiger-joint", "ptb-joint", "ctb-joint", "joint")
    configs = [load_config(PROJECT / "configs" / f"{name}.cfg") for name in names]
    learning = ["train" in config["training"]["before_to_disk"] for config in configs]
    assert learning == [False, False, False, False, True]
