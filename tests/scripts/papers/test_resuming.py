import json

import pytest
from spacy.cli.train import train
from spacy.language import Language
from spacy.util import load_config
from thinc.api import Optimizer

from spacy_multipointer import MultipointerWarning
from spacy_multipointer.workflows.train import train_resumably


def test_the_fallen_rate_survives_an_interruption(experiment, tmp_path, monkeypatch):
    experiment("tiger", "joint", steps=["prepare"])
    output = tmp_path / "training/tiger-joint-tiny-seed0"
    # A rate too small to change any parse, so that the score never rises.
    overrides = {"training.max_steps": 5, "training.optimizer.learn_rate.patience": 1}
    overrides["training.optimizer.learn_rate.initial_rate"] = initial = 1e-20
    rates, step = [], Optimizer.__call__

    def watch(optimizer, *arguments, **options):
        rates.append(optimizer.learn_rate / initial)
        progress = output / "checkpoints/progress.json"
        if is_first and progress.exists() and json.loads(progress.read_text())["last_step"] == 3:
            raise KeyboardInterrupt
        return step(optimizer, *arguments, **options)

    monkeypatch.setattr(Optimizer, "__call__", watch)
    is_first = True
    with pytest.raises(KeyboardInterrupt):
        train_resumably(load_config(output / "config.cfg", overrides=overrides), output, -1)
    assert (rates[0], rates[-1]) == (1, pytest.approx(0.75**2))
    is_first, rates = False, []
    train_resumably(load_config(output / "config.cfg", overrides=overrides), output, -1)
    assert rates[0] == pytest.approx(0.75**3)


def test_patience_doubles_and_the_last_decay_ends_the_run(experiment, tmp_path, capsys):
    experiment("tiger", "joint", steps=["prepare"])
    output = tmp_path / "training/tiger-joint-tiny-seed0"
    schedule = {"initial_rate": 1e-20, "patience": 1, "double_every": 2, "max_decays": 3}
    overrides = {f"training.optimizer.learn_rate.{name}": value for name, value in schedule.items()}
    config = load_config(output / "config.cfg", overrides=overrides | {"training.max_steps": 50})
    train_resumably(config, output, -1)
    lines = capsys.readouterr().out.splitlines()
    steps = [line.split()[1] for line in lines if line.split()[0].isdigit()]
    assert steps == ["0", "1", "2", "3", "4"]
    assert lines.count("Going on from the weights of step 1.") == 3


def test_a_decay_brings_back_the_best_weights_and_resets_adam(experiment, tmp_path, monkeypatch):
    experiment("tiger", "joint", steps=["prepare"])
    output = tmp_path / "training/tiger-joint-tiny-seed0"
    overrides = {"training.max_steps": 4, "training.optimizer.learn_rate.patience": 1}
    seen, step = {}, Optimizer.__call__

    def watch(optimizer, key, weights, *arguments, **options):
        seen.setdefault(key[1], []).append((weights.tobytes(), optimizer.nr_update.get(key, 0)))
        return step(optimizer, key, weights, *arguments, **options)

    monkeypatch.setattr(Optimizer, "__call__", watch)
    # The score never rises.
    monkeypatch.setattr(Language, "evaluate", lambda *_, **__: {"dep_las": 0.5, "speed": 1})
    train_resumably(load_config(output / "config.cfg", overrides=overrides), output, -1)
    weights, n_updates = zip(*next(iter(seen.values())), strict=True)
    assert weights[1] != weights[2] == weights[3] == weights[4]
    assert n_updates == (0, 1, 0, 0, 0)


def test_spacy_train_says_what_it_leaves_out(experiment, tmp_path, recwarn):
    experiment("tiger", "joint", steps=["prepare"])
    config, overrides = (
        tmp_path / "training/tiger-joint-tiny-seed0/config.cfg",
        {"training.max_steps": 1},
    )
    train_resumably(load_config(config, overrides=overrides), tmp_path / "ours", -1)
    assert not any("have no effect" in str(warning.message) for warning in recwarn)
    with pytest.warns(MultipointerWarning, match="restart and max_decays have no effect"):
        train(config, overrides=overrides)
