import csv
import json
import re
import shlex
import shutil
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest
import spacy
from weasel.util import load_project_config

from scripts import paper
from scripts.papers.corpora import CORPORA
from scripts.papers.experiment import CONFIGS, Experiment
from spacy_multipointer import evaluate, read_treebank
from spacy_multipointer.treebanks.formats.bracket import parse_tree
from spacy_multipointer.trees import DependencyTree
from tests.distributions import write
from tests.project import PROJECT

RUNS = [(name, recipe) for name, corpus in CORPORA.items() for recipe in corpus.configs]
ROWS = {
    ("ptb", "joint"): {"UAS": "96.25", "LAS": "94.64", "F1": "93.67"},
    ("lctb", "joint"): {"LAS": "92.88", "F1": "88.65"},
    ("zctb", "joint"): {"LAS": "89.69", "F1": "86.09"},
    ("negra", "joint"): {"F1": "86.78", "discontinuous F1": "69.5"},
    ("tiger", "joint"): {"F1": "86.61", "discontinuous F1": "62.6"},
}


def table(output):
    rows = [line[2:-2].split(" | ") for line in output.splitlines() if line.startswith("| ")]
    return {title: cells for title, *cells in rows[2:]}


@pytest.mark.parametrize(("corpus", "recipe"), RUNS)
def test_every_experiment_runs(corpus, recipe, experiment):
    rows = table(experiment(corpus, recipe))
    name = f"{corpus}-{recipe}-tiny-seed0"
    figures = json.loads(Path(f"metrics/{name}.test.json").read_text())
    scored = evaluate(
        f"corpus/{name}/test.jsonl",
        f"metrics/{name}.test.parsed.jsonl",
        params=CORPORA[corpus].convention,
    )
    assert rows["F1"][0] == f"{scored['f1']:.2f}"
    is_penn = corpus in ("ptb", "lctb", "zctb", "craft")
    assert figures.get("uas") == scored["uas_no_punct" if is_penn else "uas"]
    assert ("uas" in figures) == (recipe == "joint" and corpus != "pcc")
    assert ("order_acc" in figures) == (recipe == "reorder")
    if theirs := ROWS.get((corpus, recipe)):
        assert {title: rows[title][1] for title in theirs} == theirs
    else:
        assert {len(cells) for cells in rows.values()} == {1}


@pytest.mark.parametrize(
    ("corpus", "variants", "theirs"),
    [
        ("ptb", ["dependencies-only"], {"UAS": "96.06", "LAS": "94.50"}),
        (
            "negra",
            ["constituents-only", "gold-tags"],
            {"LAS of the encoded constituents": "92.22", "F1": "86.42", "discontinuous F1": ""},
        ),
    ],
)
def test_single_task_baselines(corpus, variants, theirs, experiment):
    rows = table(experiment(corpus, "joint", *variants))
    assert {title: cells[1] for title, cells in rows.items()} == theirs
    assert all(cells[0] for cells in rows.values())


@pytest.mark.transformers
@pytest.mark.skipif(not find_spec("transformers"), reason="needs the extra [transformers]")
@pytest.mark.parametrize(
    ("corpus", "recipe", "variant", "f1"),
    [("tiger", "joint", "bert", "89.8"), ("dptb", "reorder", "xlnet", "95.1")],
)
def test_transformer_variants(corpus, recipe, variant, f1, experiment, tmp_path):
    from tests.ml.transformers.tiny import save_transformer

    bert = json.dumps(save_transformer(tmp_path / "bert"))
    overlay = f"[transformers]\nbert = {bert}\nbert_large = {bert}\nbert_layers = [2]\n"
    if recipe == "reorder":
        overlay += f"xlnet = {json.dumps(save_transformer(tmp_path / 'xlnet', 'xlnet'))}\n"
        overlay += '[components]\nreorderer = {"model": {"tok2vec": {"context": {"layers": [2]}}}}'
    write(tmp_path / "local.cfg", overlay)
    assert table(experiment(corpus, recipe, variant, "local.cfg"))["F1"][1] == f1
    assert list(Path("training/cache").iterdir())


def test_the_transition_parser_is_a_variant(experiment):
    assert table(experiment("negra", "reorder", "attach-juxtapose"))["F1"][0]
    nlp = spacy.load("training/negra-reorder-attach-juxtapose-tiny-seed0/model-best")
    assert nlp.pipe_factories["parser"] == "multipointer_attach_juxtapose"


def test_chinese_punctuation_is_not_scored():
    gold, moved = (
        parse_tree(f"(TOP (IP (NR a) (VP (VV b) (NN c){rest})")
        for rest in (") (PU 。))", " (PU 。)))")
    )
    assert evaluate([gold], [moved], params=CORPORA["lctb"].convention)["f1"] == 100
    assert evaluate([gold], [moved], params=CORPORA["ptb"].convention)["f1"] < 100


def test_a_node_with_two_parents_keeps_its_first(treebanks, tmp_path):
    shutil.copytree(treebanks / "tiger", tmp_path / "tiger")
    (path,) = tmp_path.rglob("test.German.gold.xml")
    (expected,) = read_treebank(path)
    edges = re.findall(r"<edge [^>]*>", text := path.read_text())
    path.write_text(text.replace(edges[-1], edges[-1] + edges[0]))
    (found,) = CORPORA["tiger"].read(tmp_path, dependencies=False).sentences["test"]
    assert found.tree == expected.tree


def test_a_right_parse_gets_full_marks_whatever_the_root_is_called(experiment):
    experiment("tiger", "joint", steps=["prepare"])
    (gold,) = read_treebank("corpus/tiger-joint-tiny-seed0/dev.jsonl")
    arcs = DependencyTree((3, -1, 1, 1, 1), ("OA", "ROOT", "SB", "OC", "--"))
    assert evaluate([gold], [replace(gold, dependencies=arcs)])["las"] == 100


def test_a_finished_run_is_kept_and_its_departures_are_listed(experiment):
    first = experiment("negra", "joint", options=["--limit", 1])
    assert "Sentences in train: 1, not 18,602" in first
    assert "started at random" in first
    assert "already trained" not in first
    again = experiment("negra", "joint", options=["--limit", 1, "--split", "dev"])
    assert "already trained" in again
    assert table(again)["LAS"][1] == "94.07"
    assert "already trained" not in experiment("negra", "joint", steps=["prepare", "train"])


def test_spacy_train_takes_the_written_config_with_word2vec(experiment, tmp_path):
    from spacy.cli.train import train

    vectors = write(tmp_path / "vectors.txt", "2 4\nhat 1 0 0 0\nungesehen 0 1 0 0\n")
    experiment("tiger", "reorder", steps=["prepare"], options=["--word2vec", vectors])
    train(Path("training/tiger-reorder-tiny-seed0/config.cfg"), Path("out"))
    vectors.unlink()
    nlp = spacy.load("out/model-best")
    assert nlp("Zäune hat sie geölt.")._.trees
    for name in ("reorderer", "parser"):
        encoder = nlp.get_pipe(name).model.get_ref("tok2vec")
        assert "ungesehen" in encoder.shims[0].network.lexicon.words


def test_the_projects_commands_reach_the_script(treebanks, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    values = {"corpus": "pcc", "variants": "small,gold-tags", "treebanks": str(treebanks)}
    values |= {"steps": 1, "seed": 2, "limit": 3, "split": "dev"}
    project = load_project_config(PROJECT, overrides={f"vars.{k}": v for k, v in values.items()})
    scripts = {command["name"]: command["script"] for command in project["commands"]}
    for name in project["workflows"]["paper"]:
        (line,) = scripts[name]
        assert line.startswith("python -m scripts.paper ")
        paper.main(shlex.split(line)[3:])
    output = capsys.readouterr().out
    assert "pcc-joint-small-gold-tags-seed2, dev split" in output
    assert "Only the first 3 training" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("prepare sample", "one of ptb, lctb"),
        ("prepare ptb --recipe reorder", "recipe to joint"),
        ("prepare ptb --variants xlnet", "choose from bert, "),
        ("prepare negra --recipe reorder --variants xlnet", "xlnet does not fit negra-reorder"),
        ("prepare ptb --word2vec absent.txt", "no file absent.txt"),
        ("prepare ptb", "LDC99T42.*assets/downloads/ptb"),
        ("score ptb", "Run paper-train"),
    ],
)
def test_wrong_options(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=message):
        paper.main(arguments.split())


def test_each_of_the_papers_figures_has_an_experiment():
    with (PROJECT / "scripts/papers/figures.csv").open() as file:
        rows = {(r["corpus"], r["recipe"], r["variants"]) for r in csv.DictReader(file)}
    for corpus, recipe, variants in rows:
        config = Experiment.from_options(corpus, recipe, variants.replace(" ", ","), 0).config()
        has_gold_tags = "gold-tags" in variants or "ctb" in corpus
        assert config["corpora"]["train"]["gold_tags"] == has_gold_tags
        assert ("Transformer.v1" in str(config)) == ("bert" in variants or "xlnet" in variants)


@pytest.mark.parametrize(
    "name", sorted({f"{CORPORA[name].configs[recipe]}-{recipe}" for name, recipe in RUNS})
)
def test_configs_have_the_appendices_hyperparameters(name):
    config = spacy.util.load_config(CONFIGS / f"{name}.cfg", interpolate=True)
    parts, training = config["components"], config["training"]
    pointer = parts.get("reorderer", parts["parser"])
    encoder = parts["encoder"]["model"] if "encoder" in parts else pointer["model"]["tok2vec"]
    expected = [
        (encoder, {"width": 2 * 512, "depth": 3, "word_size": 100, "char_size": 100}),
        (encoder, {"char_filters": 50, "char_window": 3, "unk_replacement": 0.5}),
        (pointer["model"], {"decoder_size": 512, "arc_size": 512, "label_size": 128}),
        (pointer.get("decoder") or pointer["constituent_decoder"], {"beam_size": 10}),
        (training, {"dropout": 0.33}),
        (training["batcher"], {"size": 32}),
        (training["optimizer"], {"beta1": 0.9, "beta2": 0.9, "eps": 1e-4, "grad_clip": 5.0}),
        (training["optimizer"]["learn_rate"], {"initial_rate": 0.001, "decay": 0.75}),
        (training["optimizer"]["learn_rate"], {"patience": 20, "restart": True}),
        (encoder, {"shared_masks": False}),
    ]
    if name.startswith(("negra", "tiger")):
        expected.append((config["corpora"]["train"], {"head_rules": "negra-last"}))
    if "reorderer" in parts:
        expected.append((parts["parser"], {"loss": "margin"}))
        expected.append((parts["parser"]["model"], {"attention_depth": 2}))
    for section, values in expected:
        assert {key: section[key] for key in values} == values
