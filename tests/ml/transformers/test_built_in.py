"""Built-in transformer models, which are stored without their base."""

import json
import pickle
import shutil
import sys

import numpy as np
import pytest
import safetensors.torch
import spacy
from click.testing import CliRunner
from thinc.api import Adam

from spacy_multipointer.cli import package as package_command
from spacy_multipointer.cli.parse import run
from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.pipeline import loading
from spacy_multipointer.workflows import package
from tests.ml.transformers.tiny import (
    analysis,
    fine_tuned,
    frozen,
    make_doc,
    save_transformer,
    start,
    tiny_config,
)

TEXT = "De kat slaapt. Wat heeft het kind gezien?"
NAME = "someone/tiny-roberta"
SHIPPED = loading.BUILT_IN


def build_in(model, *options):
    package_command.run([str(model), "--built-in", *options], standalone_mode=False)


def host(model="nl_trf", **settings):
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer", config={"model": model, **settings})
    return nlp


@pytest.fixture(scope="module")
def made(extra, sample_corpus, tmp_path_factory):
    """A base, a pipeline trained on it, and a folder of built-in models with that pipeline."""
    folder = tmp_path_factory.mktemp("made")
    base = save_transformer(folder / "tiny-roberta", "roberta")
    settings = {"name": base, "adapter_size": 2, "depth": 2, "top_layers": 1, "learn_rate": 0.02}
    nlp, examples = start(tiny_config("joint-finetuned", sample_corpus, **settings))
    optimizer = Adam(0.02)
    for _ in range(4):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(folder / "trained")
    (folder / "models").mkdir()
    package.save_small(nlp, folder / "models" / "nl")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(package, "BUILT_IN", folder / "models")
        patch.setenv("MULTIPOINTER_BASE", base)
        patch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(folder / "assets"))
        build_in(folder / "trained", "--name", "multipointer_trf", "--base", NAME)
    return folder


@pytest.fixture(scope="module")
def expected(made):
    return host(str(made / "models" / "nl"))(TEXT)


@pytest.fixture(autouse=True)
def offline(made, monkeypatch, tmp_path):
    monkeypatch.setattr(loading, "BUILT_IN", made / "models")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.delenv("MULTIPOINTER_BASE", raising=False)


def test_it_holds_only_what_was_trained(made):
    path = made / "models/nl_trf/encoder/weights-1.safetensors"
    tensors = safetensors.torch.load_file(path)
    assert tensors
    assert all(".adapter." in name and t.element_size() == 2 for name, t in tensors.items())
    assert path.stat().st_size < 10_000
    assert rb"\u0120k" not in path.read_bytes(), "a piece of the tokenizer"
    assert str(made) not in (made / "models/nl_trf/config.cfg").read_text()


@pytest.mark.parametrize("folder", ["tiny-roberta", "."])
def test_it_parses_as_the_whole_pipeline_does(made, expected, monkeypatch, folder):
    monkeypatch.setenv("MULTIPOINTER_BASE", str(made / folder))
    nlp = host()
    assert analysis(nlp(TEXT)) == analysis(expected)
    np.testing.assert_array_equal(
        nlp.get_pipe("multipointer").pipeline(nlp.make_doc(TEXT)).tensor,
        spacy.load(made / "models/nl")(TEXT).tensor,
    )


def test_the_command_takes_its_name(made, expected, monkeypatch, tmp_path):
    monkeypatch.setenv("MULTIPOINTER_BASE", str(made))
    (tmp_path / "in.txt").write_text(TEXT)
    arguments = ["nl_trf", str(tmp_path / "in.txt"), "-o", str(tmp_path / "out.discbracket")]
    result = CliRunner().invoke(run, arguments)
    assert result.exit_code == 0, result.output
    lines = (tmp_path / "out.discbracket").read_text().splitlines()
    assert len(lines) == len(expected._.trees)


class Hub:
    """Stands in for downloads: it copies a commit's folder into the library's real cache."""

    def __init__(self, cache, monkeypatch):
        import huggingface_hub

        self.repository = cache / f"models--{NAME.replace('/', '--')}"
        self.commits, self.fetched = {}, []
        self.read_cache = huggingface_hub.hf_hub_download
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", self.download)

    def publish(self, folder):
        self.commits[str(len(self.commits)) * 40] = folder

    def download(self, name, file, revision=None, local_files_only=False):
        if not local_files_only:
            self.fetched.append((name, file))
            latest = list(self.commits)[-1]
            snapshot = self.repository / "snapshots" / (revision or latest)
            for folder in (self.repository / "refs", snapshot):
                folder.mkdir(parents=True, exist_ok=True)
            (self.repository / "refs/main").write_text(latest)
            shutil.copy(f"{self.commits[snapshot.name]}/{file}", snapshot)
        return self.read_cache(name, file, revision=revision, local_files_only=True)


@pytest.fixture
def hub(made, monkeypatch, tmp_path):
    hub = Hub(tmp_path / "cache", monkeypatch)
    hub.publish(made / "tiny-roberta")
    return hub


def test_the_hub_is_asked_once_and_then_its_cache(hub, expected):
    for _ in range(2):
        assert analysis(host()(TEXT)) == analysis(expected)
    assert hub.fetched == [(NAME, "model.safetensors"), (NAME, "tokenizer.json")]


def test_a_later_commit_of_the_base_changes_nothing(hub, made, expected, monkeypatch, tmp_path):
    for module in (package, loading):
        monkeypatch.setattr(module, "BUILT_IN", tmp_path / "models")
    build_in(made / "trained", "--name", "multipointer_trf", "--base", NAME)
    hub.publish(save_transformer(tmp_path / "later", "roberta", seed=1))
    shutil.rmtree(hub.repository)
    shutil.rmtree(tmp_path / "assets")
    assert analysis(host()(TEXT)) == analysis(expected)
    shutil.rmtree(tmp_path / "assets")
    monkeypatch.setenv("MULTIPOINTER_BASE", str(tmp_path / "later"))
    with pytest.raises(MultipointerError, match=f"--revision {'0' * 40} --force-download"):
        host()


@pytest.mark.parametrize("name", ["en_trf", "nl_trf", "de_trf"])
def test_the_shipped_models_have_checksums_and_a_pinned_base(name):
    stored = []
    for path in SHIPPED.glob(f"{name}/*/*.safetensors"):
        with safetensors.safe_open(path, "pt") as file:
            stored.append(json.loads(file.metadata()["learned"]))
    assert all("checksum" in learned for learned in stored)
    assert [len(own["base_revision"]) for own in stored if "base_checksum" in own] == [40]


def test_a_bert_needs_no_tokenizer_file_and_no_model_type(extra, tmp_path):
    folder = tmp_path / "bert"
    docs = [make_doc(["De", "kat", "slaapt"])]
    (expected,) = frozen(save_transformer(folder)).predict(docs)
    config = json.loads((folder / "config.json").read_text())
    del config["model_type"]
    (folder / "config.json").write_text(json.dumps(config))
    model = frozen(str(folder))
    (folder / "tokenizer.json").unlink()
    model.shims[0].from_bytes(model.shims[0].to_bytes_without_base())
    np.testing.assert_array_equal(model.predict(docs)[0], expected)


@pytest.mark.parametrize("make", [frozen, lambda name: fine_tuned(name, adapter_size=2, int8=True)])
def test_a_transformer_that_has_run_can_be_pickled(any_transformer, make):
    model, docs = make(any_transformer), [make_doc(["De", "kat", "slaapt"])]
    (before,) = model.predict(docs)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(docs)[0], before)


def test_a_saved_pipeline_needs_neither_base_nor_model(made, expected, monkeypatch, tmp_path):
    monkeypatch.setenv("MULTIPOINTER_BASE", str(made))
    nlp = host()
    nlp(TEXT)
    nlp.to_disk(tmp_path / "saved")
    data, pickled = nlp.to_bytes(), pickle.dumps(nlp)
    monkeypatch.delenv("MULTIPOINTER_BASE")
    monkeypatch.setattr(loading, "BUILT_IN", tmp_path / "gone")
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(data)
    for copy in (spacy.load(tmp_path / "saved"), from_bytes, pickle.loads(pickled)):
        assert analysis(copy(TEXT)) == analysis(expected)


def test_a_missing_base_is_explained(monkeypatch, tmp_path):
    with pytest.raises(MultipointerError, match=f"hf download {NAME}.*set MULTIPOINTER_BASE"):
        host()
    monkeypatch.setenv("MULTIPOINTER_BASE", str(tmp_path))
    with pytest.raises(MultipointerError, match=f"MULTIPOINTER_BASE is set.*{tmp_path.name}"):
        host()


def test_only_the_torch_path_needs_the_extra(made, expected, monkeypatch):
    monkeypatch.setenv("MULTIPOINTER_BASE", str(made))
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert analysis(host()(TEXT)) == analysis(expected)
    with pytest.raises(MultipointerError, match=r'pip install "spacy-multipointer\[transformers'):
        host(fast=False)(TEXT)


def test_the_base_is_converted_once_and_again_after_damage(made, expected, monkeypatch, tmp_path):
    monkeypatch.setenv("MULTIPOINTER_BASE", str(made))
    host()
    (path,) = tmp_path.glob("assets/*/*/widen.panels.npy")
    whole = path.read_bytes()
    for damage in (path.unlink, lambda: path.write_bytes(whole[:200]), lambda: path.write_text("")):
        damage()
        assert analysis(host()(TEXT)) == analysis(expected)
        assert path.read_bytes() == whole
    monkeypatch.delenv("MULTIPOINTER_BASE")
    assert analysis(host()(TEXT)) == analysis(expected)


def test_it_parses_where_the_conversion_cannot_be_kept(made, expected, monkeypatch, tmp_path):
    monkeypatch.setenv("MULTIPOINTER_BASE", str(made))
    (tmp_path / "assets").write_text("no folder")
    assert analysis(host()(TEXT)) == analysis(expected)


def swap_two_pieces(folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    vocab = tokenizer["model"]["vocab"]
    vocab["a"], vocab["b"] = vocab["b"], vocab["a"]
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))


@pytest.mark.parametrize(
    "spoil",
    [
        swap_two_pieces,
        lambda folder: save_transformer(folder, "roberta", seed=1),
        lambda folder: save_transformer(folder, "bert"),
        lambda folder: (folder / "model.safetensors").write_bytes(b"cut"),
        lambda folder: (folder / "tokenizer.json").write_bytes(b"[]"),
    ],
)
def test_another_base_is_refused(made, monkeypatch, tmp_path, spoil):
    spoil(shutil.copytree(made / "tiny-roberta", tmp_path / "base"))
    monkeypatch.setenv("MULTIPOINTER_BASE", str(tmp_path / "base"))
    with pytest.raises(MultipointerError, match=f"base does not hold the {NAME}"):
        host()


def test_a_model_over_another_base_replaces_none(made, monkeypatch, tmp_path):
    monkeypatch.setattr(package, "BUILT_IN", tmp_path / "models")
    (tmp_path / "models/nl_trf").mkdir(parents=True)
    monkeypatch.setenv("MULTIPOINTER_BASE", save_transformer(tmp_path / "base", "roberta", seed=1))
    with pytest.raises(MultipointerError, match="another checksum"):
        build_in(made / "trained", "--name", "multipointer_trf")
    assert list((tmp_path / "models/nl_trf").iterdir()) == []


def test_it_is_listed_but_is_no_language(made, monkeypatch, tmp_path):
    assert loading.find_model(None, "nl") == made / "models/nl"
    with pytest.raises(MultipointerError, match=r"languages are: nl\. .* models are: nl_trf\."):
        host("de_trf")
    shutil.copytree(made / "models/nl", tmp_path / "nl_trf")
    monkeypatch.chdir(tmp_path)
    assert loading.find_model("nl_trf", "nl").resolve() == (tmp_path / "nl_trf").resolve()


@pytest.mark.parametrize("make", [frozen, lambda name: fine_tuned(name, top_layers=1)])
def test_bert_and_its_kin_can_be_stored_without_their_base(any_transformer, make):
    model, docs = make(any_transformer), [make_doc(["De", "kat", "slaapt"])]
    (shim,) = model.shims
    if "xlnet" in any_transformer:
        with pytest.raises(MultipointerError, match="cannot be the base of a built-in model"):
            shim.to_bytes_without_base()
        return
    before, data = model.predict(docs)[0], shim.to_bytes_without_base()
    assert len(data) < len(shim.to_bytes()) / 2
    shim.from_bytes(data)
    np.testing.assert_array_equal(model.predict(docs)[0], before)
