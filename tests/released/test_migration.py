"""Parsers that were saved with settings that have since been removed."""

import shutil
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.util import dot_to_object, load_config, registry

from spacy_multipointer import MultipointerError, MultipointerWarning
from spacy_multipointer.pipeline.loading import BUILT_IN
from tests.project import SAMPLE
from tests.released.contents import TEXT, describe

RELEASE = Path(__file__).with_name("release_0.2.0")
REMOVED = {"function_weight", "uncross", "spine_beam", "vote"}

pytestmark = pytest.mark.filterwarnings(
    "error::spacy_multipointer.MultipointerWarning", "ignore:.*installed without a C compiler"
)


def saved_settings(folder):
    return load_config(folder / "config.cfg")["components"]["parser"]


def assert_is_current(settings):
    assert not REMOVED & set(settings) and settings["check_ud"] is True


def test_settings_at_their_defaults_are_dropped_in_silence(tmp_path):
    old = saved_settings(RELEASE / "joint")
    assert set(old) >= REMOVED and old["check_ud"] is None
    nlp = spacy.load(RELEASE / "joint")
    assert nlp.get_pipe("parser").check_ud is True
    nlp.to_disk(tmp_path)
    assert_is_current(saved_settings(tmp_path))
    assert_is_current(spacy.load(tmp_path).config["components"]["parser"])


def test_other_values_get_one_warning_and_the_default_parse(tmp_path):
    expected = srsly.read_json(RELEASE / "stored.json")["removed_settings"]
    with pytest.warns(MultipointerWarning, match="function_weight, uncross, spine_beam, vote"):
        nlp = spacy.load(RELEASE / "removed_settings")
    assert describe(nlp(TEXT)) == expected
    nlp.to_disk(tmp_path)
    assert "places" in srsly.read_json(RELEASE / "removed_settings/parser/cfg")
    assert "places" not in srsly.read_json(tmp_path / "parser/cfg")
    assert describe(spacy.load(tmp_path)(TEXT)) == expected


def test_a_parser_of_the_first_release_checks_ud_only_on_request(tmp_path):
    old = RELEASE.with_name("format_1") / "joint"
    nlp = spacy.load(old)
    nlp.to_disk(tmp_path)
    assert saved_settings(tmp_path)["check_ud"] is False
    assert describe(spacy.load(tmp_path)(TEXT)) == describe(nlp(TEXT))
    checking = spacy.load(old, config={"components.parser.check_ud": True})
    assert describe(checking(TEXT))["tokens"] != describe(nlp(TEXT))["tokens"]


def test_a_pipeline_from_bytes_is_migrated():
    nlp = spacy.util.load_model_from_config(load_config(RELEASE / "joint/config.cfg"))
    nlp.from_bytes(spacy.load(RELEASE / "joint").to_bytes())
    assert_is_current(nlp.config["components"]["parser"])


def test_a_sourced_parser_brings_no_removed_settings():
    source = spacy.load(RELEASE / "joint")
    nlp = spacy.blank("xx", vocab=source.vocab)
    nlp.add_pipe("parser", source=source)
    assert_is_current(nlp.config["components"]["parser"])


def test_a_new_pipeline_is_saved_without_them():
    nlp = spacy.blank("nl")
    nlp.add_pipe("multitask_parser", config={"constituents": False})
    nlp.rename_pipe("multitask_parser", "parser")
    nlp.initialize(
        lambda: registry.readers.get("multipointer.Corpus.v1")(SAMPLE / "dev.conllu")(nlp)
    )
    assert_is_current(nlp.config["components"]["parser"])


@pytest.mark.parametrize("path", sorted(BUILT_IN.glob("*/config.cfg")), ids=lambda p: p.parent.name)
def test_the_settings_of_each_built_in_parser_are_accepted(path):
    settings = load_config(path, interpolate=True)["components"]["parser"]
    factory = settings.pop("factory")
    assert spacy.blank("xx").add_pipe(factory, config=settings).check_ud is True


@pytest.mark.parametrize(
    ("key", "value"),
    [("gap_weight", 1.0), ("constituent_decoder.@misc", "multipointer.GreedyDecoder.v1")],
)
def test_a_setting_that_span_scores_ignored_opens_only_if_it_was_saved(key, value, tmp_path):
    overrides = {f"components.parser.{key}": value}
    with pytest.raises(MultipointerError, match="no effect with span scores"):
        spacy.load(RELEASE / "joint", config=overrides)
    old = shutil.copytree(RELEASE / "joint", tmp_path / "old")
    load_config(old / "config.cfg", overrides=overrides).to_disk(old / "config.cfg")
    nlp = spacy.load(old)
    assert describe(nlp(TEXT)) == describe(spacy.load(RELEASE / "joint")(TEXT))
    nlp.to_disk(tmp_path / "new")
    assert dot_to_object(saved_settings(tmp_path / "new"), key) != value
