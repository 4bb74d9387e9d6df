import json
import shutil
import sys
from pathlib import Path

import pytest
import spacy
from spacy.cli.train import train
from spacy.util import load_config, registry

from spacy_multipointer import cli as command_line
from spacy_multipointer import doc_to_sentences
from tests.distributions import (
    CTB,
    GERMAN,
    GERMAN_ARCS,
    WSJ,
    WSJ_ARCS,
    conll,
    repeat,
    write,
)
from tests.project import SAMPLE

BOTH = [SAMPLE / "train.conllu", SAMPLE / "train.export"]
BOTH += ["--dev", SAMPLE / "dev.export", "--dev", SAMPLE / "dev.conllu"]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run the command line in this process, in an empty folder. An error is a `SystemExit`."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["multipointer", *map(str, arguments)])
        try:
            command_line.main()
        except SystemExit as exit:
            if exit.code:
                raise
        return capsys.readouterr()

    return run


def read_split(config, split):
    nlp = spacy.blank(config["nlp"]["lang"])
    reader = registry.resolve(config.interpolate()["corpora"])[split]
    return [sentence for example in reader(nlp) for sentence in doc_to_sentences(example.reference)]


@pytest.mark.parametrize(
    ("arguments", "layers"),
    [
        (BOTH, (True, True)),
        ([*BOTH, "--gpu"], (True, True)),
        ([SAMPLE / "dev.export", "--recipe", "reorder"], (True, False)),
        ([SAMPLE / "dev.conllu"], (False, True)),
        (["bare.export", "--lang", "fi"], (True, False)),
    ],
    ids=["joint", "gpu", "reorder", "dependencies", "no tags"],
)
def test_the_config_trains_from_another_folder(arguments, layers, command, tmp_path, monkeypatch):
    bare = "#BOS {n}\na\t--\t--\t--\t500\nb\t--\t--\t--\t500\n#500\tX\t--\t--\t0\n#EOS {n}\n"
    write(tmp_path / "bare.export", repeat(bare, range(10)))
    assert "spacy train my.cfg" in command("init-config", *arguments, "-o", "my.cfg").err
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    overrides = {"training.max_steps": 1, "components.encoder.model.width": 16}
    overrides |= {"corpora.train.limit": 8, "corpora.dev.limit": 2}
    train(tmp_path / "my.cfg", Path("out"), overrides=overrides)
    (sentence, *_) = doc_to_sentences(spacy.load("out/model-best")("De kat slaapt"))
    assert (sentence.tree is not None, sentence.dependencies is not None) == layers


@pytest.mark.parametrize(
    ("options", "is_large", "by_pointer"),
    [
        ("--empty drop", True, False),
        ("--empty resolve", True, True),
        ("--empty resolve", False, False),
        ("--empty resolve --transformer some/model", False, True),
    ],
)
def test_the_pointer_is_chosen_for_many_gaps_and_much_data(
    options, is_large, by_pointer, command, tmp_path, monkeypatch
):
    if is_large:
        monkeypatch.setattr("spacy_multipointer.training.init_config._POINTER_WORDS", 50)
    write(tmp_path / "trees.mrg", repeat(WSJ, range(20)))
    printed = command("init-config", "trees.mrg", *options.split(), "-o", "a.cfg").err
    config = load_config("a.cfg")
    parser = config["components"]["parser"]
    assert f"Phrases: from {'the pointer' if by_pointer else 'span scores'}" in printed
    assert (parser["model"].get("span_size", 0) == 0) == by_pointer
    assert ("const_f1" not in config["training"]["score_weights"]) == by_pointer
    assert (parser["gap_weight"] > 0) == by_pointer
    assert ("unary_tagger" in config["nlp"]["pipeline"]) == by_pointer
    assert config["training"]["optimizer"]["@optimizers"] == "multipointer.Muon.v1"


@pytest.mark.parametrize(
    ("lemma", "morph", "learned"),
    [
        ("--", "--", (False, False)),
        ("a", "Nom.Sg", (True, False)),
        ("--", "Case=Nom", (False, True)),
    ],
)
def test_lemmas_and_features_are_learned_where_the_treebank_has_them(
    lemma, morph, learned, command, tmp_path
):
    word = f"a\t{lemma}\tNN\t{morph}\t--\t500\n"
    tree = "#BOS {n}\n" + 2 * word + "#500\t--\tX\t--\t--\t0\n#EOS {n}\n"
    write(tmp_path / "trees.export", "#FORMAT 4\n" + repeat(tree, range(10)))
    printed = command("init-config", "trees.export", "-o", "a.cfg").err
    assert ("Lemmas: learned" in printed, "Features: learned" in printed) == learned
    overrides = {"training.max_steps": 1, "components.encoder.model.width": 16}
    train(Path("a.cfg"), Path("out"), overrides=overrides)
    token = spacy.load("out/model-best")("a a")[0]
    assert (bool(token.lemma_), bool(token.morph)) == learned


def test_the_learning_rate_lasts_for_the_steps_that_were_asked(command):
    command("init-config", SAMPLE / "dev.export", "--steps", "2000", "-o", "a.cfg")
    training = load_config("a.cfg")["training"]
    assert training["max_steps"] == training["optimizer"]["learn_rate"]["total_steps"] == 2000


def test_a_penn_treebank_in_one_folder_without_a_dev_split(command, tmp_path):
    write(tmp_path / "data/trees.mrg", repeat(WSJ, range(20)))
    write(tmp_path / "data/arcs.conll", conll(WSJ_ARCS, range(20)))
    assert "--empty resolve" in command("init-config", "data", "-o", "a.cfg").err
    config = load_config("a.cfg")
    parser = config["components"]["parser"]
    assert (config["nlp"]["lang"], config["corpora"]["train"]["head_rules"]) == ("en", "ptb")
    assert parser["constituent_decoder"]["projective"]
    assert parser["scorer"]["params"] == "COLLINS.prm"
    dev, rest = read_split(config, "dev"), read_split(config, "train")
    assert [sentence.words[2].text for sentence in dev] == ["No9", "No19"]
    assert len(rest) == 18
    assert not {"no9", "no19"} & {word.text.lower() for s in rest for word in s.words}
    assert all(s.tree and s.dependencies for s in dev)

    command("init-config", "data", "--empty", "resolve", "-o", "a.cfg", "--force")
    config = load_config("a.cfg")
    assert not config["components"]["parser"]["constituent_decoder"]["projective"]
    assert all(sentence.tree.is_discontinuous for sentence in read_split(config, "dev"))


def test_an_encoding_reaches_the_reader(command, tmp_path):
    write(tmp_path / "trees.fid", repeat(CTB, range(10)), "gb2312")
    command("init-config", "trees.fid", "--encoding", "gb2312", "--lang", "zh", "-o", "a.cfg")
    config = load_config("a.cfg")
    assert config["corpora"]["train"]["head_rules"] == "ctb"
    assert read_split(config, "dev")[0].words[1].text == "喜欢"


@pytest.mark.transformers
@pytest.mark.parametrize(("device", "kind"), [("--cpu", "Frozen"), ("--gpu", "FineTuned")])
def test_a_transformer(device, kind, command):
    pytest.importorskip("transformers")
    text = command("init-config", *BOTH, device, "--transformer", "some/model").out
    nlp = spacy.util.load_model_from_config(spacy.util.load_config_from_str(text), auto_fill=True)
    context = nlp.config["components"]["encoder"]["model"]["context"]
    assert context["@architectures"] == f"multipointer.{kind}Transformer.v1"
    assert (context["name"], nlp.lang) == ("some/model", "nl")
    assert ("Muon" in nlp.config["training"]["optimizer"]["@optimizers"]) == (kind == "Frozen")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["trees", "wrong.conll"], "id 2 .*'No2'.*'No7'.*multipointer inspect"),
        (["trees", "dev"], "each hold constituents.*--dev"),
        (["trees", "--dev", "wrong.conll"], "another layer"),
        (["trees"], "too few sentences"),
        (["wrong.conll", "--dev", "wrong.conll", "--recipe", "reorder"], "needs constituents"),
        (["trees", "--dev", "dev", "--lang", "klingon"], "--lang xx"),
        (["trees", "--dev", "dev", "-o", "dev"], "dev exists"),
        (["absent"], "absent: No such file"),
    ],
)
def test_what_gives_no_config(arguments, message, command, tmp_path):
    shutil.copy(write(tmp_path / "trees", repeat(GERMAN, [1, 2])), "dev")
    write(tmp_path / "wrong.conll", conll(GERMAN_ARCS, [1, 7]))
    with pytest.raises(SystemExit, match=message):
        command("init-config", *arguments)


def test_the_report(command, tmp_path):
    # The comma under the root makes a gap, which is no discontinuity once it is attached.
    odd = "#BOS 3\nja\tITJ\t--\t--\t500\n,\t$,\t--\t--\t0\nnein\tITJ\t--\t--\t500\n"
    write(tmp_path / "trees", repeat(GERMAN, [1, 2]) + odd + "#500\tODD\t--\t--\t0\n#EOS 3\n")
    write(tmp_path / "arcs", conll(GERMAN_ARCS, [1, 7]) + conll("ja 0 --|, 1 --|nein 1 CJ", [3]))
    write(tmp_path / "dev", repeat(GERMAN.replace("VP\t", "AP\t"), [1]))
    arguments = ["inspect", "arcs", "trees", "--dev", "dev", "--rare", 2]
    report = json.loads(command(*arguments, "--json").out)
    expected = {"with_constituents": 3, "with_dependencies": 3, "with_both": 2, "longest": 5}
    expected |= {"discontinuous": 2, "non_projective": 2, "head_choices": 5}
    expected |= {"head_misses": {"ODD": {"count": 1, "example": "id 3 (ja , nein)"}}}
    assert {key: report["train"][key] for key in expected} == expected
    assert report["rare_labels"]["categories"] == ["ODD"]
    assert report["unseen_labels"]["categories"] == ["AP"]
    assert report["dev_sentences_in_train"] == 1

    text = command(*arguments).out
    for part in ("2 (66.7%)", "rare: ODD (1)", "miss 1 (20.0%)", "word 3 is 'No2' in the const"):
        assert part in text


def test_the_report_goes_on_where_the_layers_cannot_be_paired(command, tmp_path):
    write(tmp_path / "trees", repeat(WSJ, [1, 2, 3]))
    write(tmp_path / "arcs", conll(WSJ_ARCS, [1, 3]))
    assert "part ways at sentence 2" in command("inspect", "trees", "arcs").out
    assert "disagree" not in command("inspect", "trees", "arcs", "--join", "none").out
