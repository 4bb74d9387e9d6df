"""Write the files that the checked-out release can store, into a new folder beside this script."""

import json
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from spacy.cli.train import train
from spacy.tokens import DocBin

from spacy_multipointer import read_treebank, write_treebank
from spacy_multipointer.training.join import join_layers
from spacy_multipointer.workflows.package import save_small
from tests.project import PROJECT, SAMPLE, TINY
from tests.released.contents import TEXT, confidences, describe, describe_treebank

SMALL = {
    "components.encoder.model.width": 32,
    "training.max_steps": 150,
    "training.eval_frequency": 150,
}
# For each pipeline, its config and the settings that differ from it.
PIPELINES = {
    "joint": (
        "joint-spans.cfg",
        {
            "components.parser.model.span_size": 16,
            "components.parser.model.label_size": 16,
            "components.tagger.lemmas": True,
            "components.tagger.morphology": True,
        },
    ),
    "reorder": (
        "reorder.cfg",
        {
            "components.reorderer.model.decoder_size": 16,
            "components.reorderer.model.arc_size": 16,
            "components.parser.model.hidden_size": 16,
            "components.parser.model.product_size": 16,
        },
    ),
}


def write_corpus(folder):
    """Write the sample as DocBins, with a feature for each tag that gives a number."""
    for split in ("train", "dev"):
        text = (SAMPLE / f"{split}.conllu").read_text("utf8")
        for tag, number in (("ev", "Sing"), ("mv", "Plur")):
            text = re.sub(rf"(\|{tag}\b[^\t]*\t)_", rf"\1Number={number}", text)
        (folder / f"{split}.conllu").write_text(text, "utf8")
        layers = map(read_treebank, [SAMPLE / f"{split}.export", folder / f"{split}.conllu"])
        write_treebank(join_layers(*layers), folder / f"{split}.spacy")


def train_tiny(name, corpus, output):
    file, settings = PIPELINES[name]
    overrides = {f"paths.{split}": str(corpus / f"{split}.spacy") for split in ("train", "dev")}
    overrides |= {k: v for k, v in TINY.items() if name != "reorder" or ".parser." not in k}
    window = {"@architectures": "multipointer.WindowEncoder.v1", "width": 8, "rows": 251}
    senter = {"@architectures": "multipointer.WordClassifier.v1", "tok2vec": window}
    config = spacy.util.load_config(
        PROJECT / "configs" / file, overrides=overrides | SMALL | settings
    )
    config["components"]["senter"]["model"] = senter
    # Without Dutch's tokenizer exceptions, which would be most of the size.
    config["nlp"]["lang"] = "xx"
    config.to_disk(corpus / "config.cfg", interpolate=False)
    train(corpus / "config.cfg", corpus / name)
    save_small(spacy.load(corpus / name / "model-last"), output)


def run(*arguments, folder):
    command = [sys.executable, "-m", "spacy_multipointer", *map(str, arguments)]
    subprocess.run(command, check=True, cwd=folder)


def write_command_outputs(folder):
    """Write JSON Lines, shards and an order file, and return what reading each of them gives."""
    texts = [sentence.text for sentence in read_treebank(SAMPLE / "dev.conllu")][:6]
    records = (json.dumps({"id": f"r{n}", "text": text}) + "\n" for n, text in enumerate(texts))
    (folder / "texts.jsonl").write_text("".join(records))
    run("parse", "joint", "texts.jsonl", "-o", "parsed.jsonl", folder=folder)
    run("parse", "joint", "texts.jsonl", "-o", "shards", "--shard-size", 20, folder=folder)
    gapped = [s for s in read_treebank(SAMPLE / "dev.export") if s.tree.is_discontinuous]
    write_treebank(gapped[:4], folder / "trees.discbracket")
    run("reorder", "trees.discbracket", "--order", "order", "-o", "reordered.mrg", folder=folder)
    return {name: describe_treebank(folder / name) for name in ("parsed.jsonl", "shards")}


def main():
    folder = Path(__file__).with_name(f"release_{version('spacy-multipointer')}")
    folder.mkdir()
    with TemporaryDirectory() as scratch:
        write_corpus(Path(scratch))
        for name in PIPELINES:
            train_tiny(name, Path(scratch), folder / name)

    host = spacy.blank("xx")
    host.add_pipe("multipointer", config={"model": f"tests/released/{folder.name}/joint"})
    host.to_disk(folder / "host")
    docs = {name: spacy.load(folder / name)(TEXT) for name in (*PIPELINES, "host")}
    docs["joint"].to_disk(folder / "parsed.doc", exclude=["tensor"])
    DocBin(docs=docs.values(), store_user_data=True).to_disk(folder / "parsed.spacy")
    expected = {name: describe(doc) for name, doc in docs.items()}
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")
    stored = write_command_outputs(folder) | {"parsed.doc": confidences(docs["joint"])}
    (folder / "stored.json").write_text(json.dumps(stored) + "\n")


if __name__ == "__main__":
    main()
