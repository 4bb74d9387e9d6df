"""Train the models that `benchmarks/reordering.py` scores, each into a folder of its own."""

import argparse
import os
import random
import subprocess
import sys
from itertools import chain, islice, repeat
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.training import Example
from spacy.util import fix_random_seed, load_config, load_model_from_config, registry
from thinc.api import Config

CONFIG = Path(__file__).resolve().parents[1] / "configs" / "reorder.cfg"
# Each short run's target, labeller and max_distance.
REORDERERS = {
    "paper-no-labeller": ("positions", False, 0),
    "paper": ("positions", True, 0),
    "distances": ("positions", True, 24),
    "successors-no-labeller": ("successors", False, 24),
    "successors": ("successors", True, 24),
}
SMALL = {
    "components.encoder.model.width": 128,
    "components.encoder.model.depth": 2,
    "components.encoder.model.word_size": 48,
    "components.encoder.model.char_filters": 64,
    "components.reorderer.model.decoder_size": 64,
    "components.reorderer.model.arc_size": 64,
    "training.batcher.batcher.size": 500,
    "training.dropout": 0.1,
}
SUPAR = {"n_lstm_hidden": 128, "n_lstm_layers": 2, "n_span_mlp": 128, "n_label_mlp": 64}
SUPAR |= {
    "n_embed": 64,
    "n_pretrained": 64,
    "n_char_embed": 32,
    "n_char_hidden": 64,
    "n_feat_embed": 64,
}
SUPAR_OPTIMIZER = {"lr": 0.004, "mu": 0.9, "nu": 0.9, "eps": 1e-12, "weight_decay": 0}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="the folder to train into")
    parser.add_argument("names", nargs="*", help=f"default: chart, supar, {', '.join(REORDERERS)}")
    parser.add_argument("--corpus", type=Path, default=Path("corpus/alpino"))
    parser.add_argument("--short-steps", type=int, default=1000)
    parser.add_argument("--chart-steps", type=int, default=3000)
    parser.add_argument("--supar-epochs", type=int, default=1)
    arguments = parser.parse_args()
    names = arguments.names or ["chart", "supar", *REORDERERS]
    paths = {f"paths.{s}": str(arguments.corpus / f"{s}.spacy") for s in ("train", "dev")}

    if short := [name for name in names if name in REORDERERS]:
        overrides = paths | SMALL | {"training.max_steps": arguments.short_steps}
        train_reorderers(short, load_config(CONFIG, overrides=overrides), arguments.models)
    if "supar" in names:
        train_supar(paths["paths.train"], arguments.models / "supar", arguments.supar_epochs)
    if "chart" in names:
        from spacy.cli.train import train

        overrides = paths | {"training.max_steps": arguments.chart_steps}
        train(CONFIG, arguments.models / "chart-run", overrides=overrides)
        (arguments.models / "chart-run" / "model-last").rename(arguments.models / "chart")


def train_reorderers(names: list[str], config: Config, folder: Path) -> None:
    """Equal runs of encoder, tagger and reorderer. They share the corpus, which is slow to read."""
    reader = spacy.blank(config["nlp"]["lang"])
    examples = list(registry.resolve(config.interpolate()["corpora"])["train"](reader))
    kept = config["nlp"]["pipeline"] = ["encoder", "tagger", "reorderer"]
    config["components"] = {name: config["components"][name] for name in kept}
    for name in names:
        settings = config["components"]["reorderer"]
        settings["target"], settings["labeller"], settings["model"]["max_distance"] = REORDERERS[
            name
        ]
        fix_random_seed(0)
        nlp = load_model_from_config(config, vocab=reader.vocab, auto_fill=True)
        train_steps(nlp, list(examples), folder / name)
        print(f"Trained {folder / name}", flush=True)


def train_steps(nlp: Language, examples: list[Example], output: Path) -> None:
    training = nlp.config.interpolate()["training"]
    parts = registry.resolve({name: training[name] for name in ("batcher", "optimizer")})
    optimizer = nlp.initialize(lambda: examples, sgd=parts["optimizer"])
    epochs = (parts["batcher"](random.sample(each, len(each))) for each in repeat(examples))
    for batch in islice(chain.from_iterable(epochs), training["max_steps"]):
        nlp.update(batch, drop=training["dropout"], sgd=False)
        for _, component in nlp.pipeline:
            component.finish_update(optimizer)
        optimizer.step_schedules()
    output.parent.mkdir(parents=True, exist_ok=True)
    with nlp.use_params(optimizer.averages):
        nlp.to_disk(output)


def train_supar(corpus: str, folder: Path, epochs: int) -> None:
    from supar import CRFConstituencyParser

    trees, check = folder / "train.bracket", folder / "check.bracket"
    command = [sys.executable, "-m", "spacy_multipointer", "reorder", corpus, "--wrap"]
    command += ["--punctuation", "attach", "-o", str(trees), "--order", str(folder / "train.order")]
    subprocess.run(command, check=True)
    # SuPar wants dev and test files, to pick an epoch by. The real ones play no part in this.
    check.write_text("".join(trees.read_text("utf8").splitlines(keepends=True)[:100]), "utf8")
    files = {"train": str(trees), "dev": str(check), "test": str(check)}
    settings = {"path": str(folder / "model"), "encoder": "lstm", "feat": ["char"], "embed": None}
    settings |= SUPAR | SUPAR_OPTIMIZER | files | {"decay": 0.5, "decay_steps": 100 * epochs}
    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"
    fix_random_seed(0)
    parser = CRFConstituencyParser.build(build=True, **settings)
    parser.train(**settings, epochs=epochs, batch_size=500, mbr=False, checkpoint=False)


if __name__ == "__main__":
    main()
