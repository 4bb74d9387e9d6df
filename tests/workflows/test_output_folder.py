"""What `multipointer train` does with an earlier run, and when it cannot go on."""

import hashlib
import re
from functools import partial
from pathlib import Path

import pytest
import spacy
from filelock import FileLock
from thinc.compat import has_gpu

from spacy_multipointer import MultipointerError
from spacy_multipointer.workflows import train as workflow
from spacy_multipointer.workflows.output_folder import OutputFolder
from tests.project import PROJECT, SAMPLE, TINY

RATE = "training.optimizer.learn_rate.initial_rate"


@pytest.fixture
def train(sample_corpus, tmp_path):
    paths = {f"paths.{split}": str(sample_corpus / "dev.spacy") for split in ("train", "dev")}

    def run(overrides, config="joint", steps=2):
        path = PROJECT / "configs" / f"{config}.cfg"
        workflow.train(path, tmp_path, TINY | paths | overrides, steps)

    return run


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_finished_model_is_kept_when_the_config_changes(train, tmp_path, capsys):
    models = []
    for seed in range(3):
        train({"system.seed": seed})
        models.append(contents(tmp_path / "model-best"))
    assert f"is now in {tmp_path / 'earlier' / '2'}" in capsys.readouterr().out
    assert [contents(tmp_path / f"earlier/{n}/model-best") for n in (1, 2)] == models[:2]
    assert models[0] != models[1] != models[2]


def test_a_model_that_spacy_trained_is_kept(train, tmp_path):
    spacy.blank("nl").to_disk(tmp_path / "model-best")
    before = contents(tmp_path / "model-best")
    train({})
    assert contents(tmp_path / "earlier/1/model-best") == before


def interrupted(train, overrides, monkeypatch):
    record = OutputFolder.record

    def interrupt(folder, progress):
        record(folder, progress)
        if progress.last_step:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(OutputFolder, "record", interrupt)
        train(overrides)


def test_an_unfinished_run_gives_way_and_can_be_resumed(train, tmp_path, monkeypatch, capsys):
    interrupted(train, {"system.seed": 1}, monkeypatch)
    train({"system.seed": 2})
    second = contents(tmp_path / "model-best")
    assert "Resuming" not in capsys.readouterr().out
    train({"system.seed": 1})
    assert "Resuming at step 1" in capsys.readouterr().out
    assert contents(tmp_path / "earlier/1/model-best") == second


def test_an_unfinished_run_of_the_last_release_resumes(train, tmp_path, monkeypatch, capsys):
    def as_released(config):
        """Version 0.2.0 hashed no file of head rules or word vectors."""
        data = Path(config["paths"]["train"]).read_bytes()
        return [hashlib.sha256(config.to_str().encode() + 2 * data).hexdigest()]

    (rules := tmp_path / "my.rules").write_text("NP LEFT N\n")
    with monkeypatch.context() as patch:
        patch.setattr(workflow, "_fingerprints", as_released)
        interrupted(train, {"corpora.train.head_rules": str(rules)}, monkeypatch)
    train({"corpora.train.head_rules": str(rules)})
    assert "Resuming at step 1" in capsys.readouterr().out


def test_a_changed_file_of_head_rules_is_trained_on(train, tmp_path, capsys):
    rules = tmp_path / "my.rules"
    for direction in ("LEFT", "RIGHT"):
        rules.write_text(f"NP {direction} N\n")
        train({"corpora.train.head_rules": str(rules)})
    assert "already trained" not in capsys.readouterr().out


def test_a_second_run_at_the_same_time_is_refused(train, tmp_path):
    with FileLock(tmp_path / ".lock"), pytest.raises(MultipointerError, match="Another run"):
        train({})


@pytest.mark.parametrize("config", ["joint", "joint-spans"])
@pytest.mark.parametrize("rate", [3e4, 1e30])
def test_a_diverged_run_says_so_and_loses_nothing(train, config, rate, tmp_path):
    run = partial(train, config=config)
    run({})
    before = contents(tmp_path / "model-best")
    with pytest.raises(MultipointerError, match=r"diverged.*lower learn_rate") as caught:
        run({RATE: rate}, steps=12)
    assert contents(tmp_path / "model-best") == before
    assert spacy.load(re.search(r"so far is (.*)\.$", str(caught.value))[1])("Ja.")._.trees


@pytest.mark.skipif(has_gpu, reason="needs hardware: no GPU")
def test_a_missing_gpu_is_named_before_any_work(cli, tmp_path):
    data = SAMPLE / "dev.conllu"
    for command in (
        ["train", PROJECT / "configs/joint.cfg"],
        ["distill", "nl", data, "--dev", data],
    ):
        result = cli(*command, "--output", tmp_path / "out", "--gpu-id", 0, check=False)
        assert result.returncode == 1 and "No GPU can be used" in result.stderr
    assert not (tmp_path / "out").exists()


def test_distillation_does_not_replace_its_treebank(cli, tmp_path):
    (data := tmp_path / "train.jsonl").touch()
    options = ["--dev", data, "--labelled", tmp_path, "--output", tmp_path / "out"]
    assert "would replace" in cli("distill", "nl", data, *options, check=False).stderr
