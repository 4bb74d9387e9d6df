"""Training and parsing speed and peak memory on a GPU, for the project's configs."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
import torch
from spacy.training.initialize import init_nlp
from spacy.util import load_config, registry
from thinc.compat import has_cupy_gpu

PROJECT = Path(__file__).parent.parent
RECIPES = ["joint", "reorder", "joint-transformer", "joint-finetuned"]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter() - start


def measure(path: Path, corpus: Path, cache: str, *, sentences: int, gpu_id: int) -> list[float]:
    """Words a second in the first epoch, in the second, and when parsing the dev split."""
    config = load_config(path)
    config["paths"].update({split: str(corpus / f"{split}.spacy") for split in ("train", "dev")})
    config["paths"]["cache"] = cache
    for split in ("train", "dev"):
        config["corpora"][split]["limit"] = sentences
    nlp = init_nlp(config, use_gpu=gpu_id)
    filled = nlp.config.interpolate()
    corpora, training = registry.resolve(filled["corpora"]), registry.resolve(filled["training"])
    optimizer = training["optimizer"]
    batches = list(training["batcher"](corpora["train"](nlp)))
    docs = [example.predicted for example in corpora["dev"](nlp)]

    def train() -> None:
        for batch in batches:
            nlp.update(batch, drop=training["dropout"], sgd=optimizer)
            optimizer.step_schedules()

    n_words = sum(len(example) for batch in batches for example in batch)
    speeds = [n_words / seconds(train) for _ in range(2)]
    nlp("Ja.")
    return [*speeds, sum(map(len, docs)) / seconds(lambda: list(nlp.pipe(docs)))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with train.spacy and dev.spacy")
    parser.add_argument("--configs", nargs="+", default=RECIPES, help="names in configs/")
    parser.add_argument("--sentences", type=int, default=2000, help="at most, of each split")
    parser.add_argument("--gpu-id", type=int, default=0, help="-1: the CPU, for comparison")
    args = parser.parse_args()
    on_gpu = args.gpu_id >= 0
    if on_gpu and not (has_cupy_gpu and torch.cuda.is_available()):
        print("Skipped: this needs a GPU, with CuPy. See docs/gpu.md.")
        return
    if on_gpu:
        spacy.require_gpu(args.gpu_id)

    print(f"Words a second on {torch.cuda.get_device_name() if on_gpu else 'the CPU'}.\n")
    print("| config | first epoch | second epoch | parsing | peak MB on the GPU |")
    print("|---|---:|---:|---:|---:|")
    for name in args.configs:
        if on_gpu:
            torch.cuda.reset_peak_memory_stats()
        with TemporaryDirectory() as cache:
            path = PROJECT / "configs" / f"{name}.cfg"
            speeds = measure(path, args.corpus, cache, sentences=args.sentences, gpu_id=args.gpu_id)
        peak = f"{torch.cuda.max_memory_allocated() / 1e6:,.0f}" if on_gpu else "-"
        print(f"| {name} | {' | '.join(f'{speed:,.0f}' for speed in speeds)} | {peak} |")


if __name__ == "__main__":
    main()
