"""Write a folder of files in today's formats."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from spacy.cli.train import train
from spacy.tokens import DocBin

from spacy_multipointer import read_treebank, write_treebank
from spacy_multipointer.training.join import join_layers
from spacy_multipointer.workflows.package import save_small
from tests.project import PROJECT, SAMPLE, TINY

TEXT = "Zij heeft een boek gelezen dat niemand kent.\n\nWat koopt de buurman?"
SMALLER = {
    "joint": {"components.encoder.model.width": 32},
    "reorder": {
        "components.encoder.model.width": 32,
        "components.reorderer.model.decoder_size": 16,
        "components.reorderer.model.arc_size": 16,
        "components.parser.model.hidden_size": 16,
        "components.parser.model.product_size": 16,
    },
}


def describe(doc):
    return {
        "trees": [tree.to_discbracket() for tree in doc._.trees],
        "functions": [phrase.function for phrase in doc._.constituents],
        "tokens": [[token.tag_, token.head.i, token.dep_] for token in doc],
    }


def train_tiny(recipe, corpus, output):
    overrides = {f"paths.{split}": str(corpus / f"{split}.spacy") for split in ("train", "dev")}
    overrides |= {k: v for k, v in TINY.items() if recipe == "joint" or ".parser." not in k}
    overrides |= SMALLER[recipe] | {"training.max_steps": 150, "training.eval_frequency": 150}
    window = {"@architectures": "multipointer.WindowEncoder.v1", "width": 8, "rows": 251}
    senter = {"@architectures": "multipointer.WordClassifier.v1", "tok2vec": window}
    config = spacy.util.load_config(PROJECT / "configs" / f"{recipe}.cfg", overrides=overrides)
    config["components"]["senter"]["model"] = senter
    # Without Dutch's tokenizer exceptions, which would be most of the size.
    config["nlp"]["lang"] = "xx"
    config.to_disk(corpus / "config.cfg", interpolate=False)
    train(corpus / "config.cfg", corpus / recipe)
    save_small(spacy.load(corpus / recipe / "model-last"), output)


def main(number):
    folder = Path(__file__).with_name(f"format_{number}")
    folder.mkdir()
    with TemporaryDirectory() as scratch:
        for split in ("train", "dev"):
            layers = (read_treebank(SAMPLE / f"{split}.{end}") for end in ("export", "conllu"))
            write_treebank(join_layers(*layers), Path(scratch) / f"{split}.spacy")
        for recipe in SMALLER:
            train_tiny(recipe, Path(scratch), folder / recipe)

    host = spacy.blank("xx")
    host.add_pipe("multipointer", config={"model": "tests/released/" + folder.name + "/joint"})
    host.to_disk(folder / "host")
    docs = {name: spacy.load(folder / name)(TEXT) for name in ("joint", "reorder", "host")}
    docs["joint"].to_disk(folder / "parsed.doc", exclude=["tensor"])
    DocBin(docs=docs.values(), store_user_data=True).to_disk(folder / "parsed.spacy")
    expected = {name: describe(doc) for name, doc in docs.items()}
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
