"""The steps of an experiment from the papers: prepare, train and score. See docs/papers.md."""

import argparse
import json
import sys
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from spacy.util import load_config

from spacy_multipointer.batch.models import use_gpu
from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.training.steps import set_steps
from spacy_multipointer.treebanks import write_treebank
from spacy_multipointer.workflows.train import train_resumably

from .papers.experiment import Experiment
from .papers.results import format_results, score_model
from .papers.splits import SPLITS


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("prepare", "train", "score"))
    parser.add_argument("corpus")
    parser.add_argument("--recipe", default="", help="default: joint, where the corpus has it")
    parser.add_argument("--variants", default="", help="names or .cfg files, separated by commas")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--treebanks", default="", help="default: assets/downloads")
    parser.add_argument("--word2vec", default="", help="a text file of word vectors")
    parser.add_argument("--steps", type=int, default=0, help="0: the config's number")
    parser.add_argument("--limit", type=int, default=0, help="of training sentences; 0: all")
    parser.add_argument("--gpu-id", type=int, default=-1)
    parser.add_argument("--split", choices=SPLITS[1:], default="test")
    options = parser.parse_args(argv)
    if min(options.steps, options.limit) < 0:
        parser.error("--steps and --limit cannot be negative")
    try:
        experiment = Experiment.from_options(
            options.corpus, options.recipe, options.variants, options.seed
        )
        if options.step == "prepare":
            root = Path(options.treebanks or "assets/downloads").expanduser()
            prepare(experiment, root, options.word2vec, options.steps, options.limit)
        else:
            if options.gpu_id >= 0:
                use_gpu(options.gpu_id)
            if options.step == "train":
                train(experiment, options.gpu_id)
            else:
                score(experiment, options.split)
    except (MultipointerError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run the same command again to go on.")


def prepare(experiment: Experiment, root: Path, word2vec: str, steps: int, limit: int) -> None:
    """Write the splits, the complete config, and notes on how the run is not the paper's."""
    config, corpus = experiment.config(), experiment.corpus
    vectors = Path(word2vec).expanduser()
    if word2vec and not vectors.is_file():
        raise MultipointerError(f"There is no file {vectors}. Correct --vars.word2vec.")
    splits = corpus.read(root, dependencies=config["components"]["parser"].get("dependencies"))
    notes = list(splits.notes)
    experiment.data.mkdir(parents=True, exist_ok=True)
    for split, expected in zip(SPLITS, corpus.sizes or [None] * len(SPLITS), strict=True):
        is_cut = split == "train" and limit
        sentences = list(islice(splits.sentences[split], limit if is_cut else None))
        write_treebank(sentences, experiment.data / f"{split}.jsonl")
        print(f"{split}: {len(sentences):,} sentences")
        if expected not in (None, len(sentences)):
            notes.append(f"Sentences in {split}: {len(sentences):,}, not {expected:,}.")
        elif is_cut and len(sentences) == limit:
            notes.append(f"Only the first {limit:,} training sentences were used.")

    config["paths"] |= {split: str(experiment.data / f"{split}.jsonl") for split in SPLITS[:2]}
    if word2vec:
        config["paths"]["word2vec"] = str(vectors)
    elif not config["paths"]["word2vec"]:
        notes.append("The word embeddings started at random, since no word2vec file was named.")
    if steps:
        set_steps(config, steps)
        notes.append(f"Training ended at step {steps:,} at the latest.")
    experiment.output.mkdir(parents=True, exist_ok=True)
    config.to_disk(experiment.output / "config.cfg", interpolate=False)
    (experiment.output / "notes.json").write_text(json.dumps(notes))
    print(f"The complete config, which `spacy train` also takes, is {experiment.output}/config.cfg")


def train(experiment: Experiment, gpu_id: int) -> None:
    config = load_config(_made_by("prepare", experiment.output / "config.cfg"))
    train_resumably(config, experiment.output, gpu_id)


def score(experiment: Experiment, split: str) -> None:
    model = _made_by("train", experiment.output / "model-best")
    gold = _made_by("prepare", experiment.data / f"{split}.jsonl")
    notes = json.loads((experiment.output / "notes.json").read_text())
    Path("metrics").mkdir(exist_ok=True)
    stem = f"metrics/{experiment.name}.{split}"
    figures = score_model(model, gold, Path(f"{stem}.parsed.jsonl"), experiment.corpus)
    Path(f"{stem}.json").write_text(json.dumps(figures | {"notes": notes}, indent=2) + "\n")
    print(format_results(experiment, split, figures, notes))


def _made_by(step: str, path: Path) -> Path:
    if not path.exists():
        raise MultipointerError(f"There is no {path}. Run paper-{step} with the same variables.")
    return path


if __name__ == "__main__":
    main()
