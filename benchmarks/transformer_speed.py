"""A transformer model's speed beside a plain forward pass of its base, on one thread.

Both read the same Wikipedia sentences, in turns. The base runs in single precision, in batches of
similar length. The model's time is from tokenized Docs to annotated Docs.
"""

import os

os.environ["OMP_NUM_THREADS"] = "1"

import argparse
import lzma
import random
from pathlib import Path

import numpy as np
import torch
from spacy.util import minibatch
from transformers import AutoModel, AutoTokenizer

from benchmarks.speed import load, print_row, seconds

N_SENTENCES, BASE_BATCH_SIZE = 192, 16


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with `text`")
    parser.add_argument("--lang", default="en")
    parser.add_argument("--model", help="default: LANG_trf")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    nlp = load(arguments.lang, arguments.model or f"{arguments.lang}_trf", fast=True)
    config = nlp.get_pipe("multipointer").pipeline.config
    name = config["components"]["encoder"]["model"]["context"]["name"]
    tokenizer, base = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)

    def run_base(texts):
        ids = sorted(tokenizer(texts)["input_ids"], key=len)
        with torch.inference_mode():
            for batch in minibatch(ids, BASE_BATCH_SIZE):
                base(**tokenizer.pad({"input_ids": batch}, return_tensors="pt"))

    path = arguments.data / "text" / f"{arguments.lang}-wikipedia.txt.xz"
    lines = lzma.decompress(path.read_bytes()).decode().splitlines()
    random.Random(0).shuffle(lines)
    nlp(lines[-1])
    run_base(lines[-1:])
    rates = []
    for texts in minibatch(lines[: arguments.rounds * N_SENTENCES], N_SENTENCES):
        docs = list(nlp.tokenizer.pipe(texts))
        times = seconds(list, nlp.pipe(docs)), seconds(run_base, texts)
        rates.append(sum(map(len, docs)) / np.array(times))
    ratio = np.median([own / plain for own, plain in rates])
    print("| words a CPU-second | its base | ratio |\n|---|---|---|")
    print_row(*(f"{value:,.0f}" for value in np.median(rates, 0)), f"{ratio:.2f}")


if __name__ == "__main__":
    main()
