"""Train the models that `benchmarks/reordering.py` scores, each into a folder of its own."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from spacy.util import fix_random_seed

CONFIG = Path(__file__).resolve().parents[1] / "configs" / "reorder.cfg"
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
    parser.add_argument("names", nargs="*", help="default: chart, supar")
    parser.add_argument("--corpus", type=Path, default=Path("corpus/alpino"))
    parser.add_argument("--chart-steps", type=int, default=3000)
    parser.add_argument("--supar-epochs", type=int, default=1)
    arguments = parser.parse_args()
    names = arguments.names or ["chart", "supar"]
    paths = {f"paths.{s}": str(arguments.corpus / f"{s}.spacy") for s in ("train", "dev")}

    if "supar" in names:
        train_supar(paths["paths.train"], arguments.models / "supar", arguments.supar_epochs)
    if "chart" in names:
        from spacy.cli.train import train

        overrides = paths | {"training.max_steps": arguments.chart_steps}
        train(CONFIG, arguments.models / "chart-run", overrides=overrides)
        (arguments.models / "chart-run" / "model-last").rename(arguments.models / "chart")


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
