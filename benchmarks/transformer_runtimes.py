"""Nine layers of RoBERTa in 8-bit integers: our kernels beside CTranslate2 and ONNX Runtime.

    pip install ctranslate2 onnx onnxruntime

All read the same Wikipedia sentences on one thread, the others in batches of similar length. The
last column says whether a sentence's vectors stay the same when it is read alone.
"""

import os

os.environ["OMP_NUM_THREADS"] = "1"

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import ctranslate2
import numpy as np
import onnxruntime
import spacy
import torch
from onnxruntime.quantization import quantize_dynamic
from spacy.util import minibatch, registry
from transformers import AutoModel, AutoTokenizer

from benchmarks.speed import print_row, read_lines

BASE, DEPTH = "FacebookAI/roberta-base", 9
N_SENTENCES, BATCH_SIZE, ROUNDS = 192, 8, 3


def own_kernels(folder):
    model = registry.architectures.get("multipointer.FrozenTransformer.v1")(str(folder), [DEPTH])
    return model.initialize().shims[0].fast_network


def with_ctranslate2(folder):
    converter = ctranslate2.converters.TransformersConverter(str(folder))
    encoder = ctranslate2.Encoder(
        converter.convert(str(folder / "converted"), quantization="int8"), intra_threads=1
    )
    return lambda ids: np.array(encoder.forward_batch(ids).last_hidden_state)


def with_onnx_runtime(folder):
    class States(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = AutoModel.from_pretrained(folder, attn_implementation="eager")

        def forward(self, ids, mask):
            return self.model(input_ids=ids, attention_mask=mask).last_hidden_state

    names, example = ["ids", "mask"], (torch.full((2, 5), 7), torch.zeros(2, 1, 1, 5))
    axes = {"ids": [0, 1], "mask": [0, 3]}
    exact, rounded = folder / "exact.onnx", folder / "rounded.onnx"
    torch.onnx.export(States(), example, exact, input_names=names, dynamic_axes=axes, dynamo=False)
    quantize_dynamic(exact, rounded, per_channel=True, op_types_to_quantize=["MatMul"])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(rounded, options)

    def run(ids):
        padded = np.array([row + [1] * (max(map(len, ids)) - len(row)) for row in ids])
        mask = np.where(padded == 1, -1e9, 0).astype(np.float32)[:, None, None]
        return session.run(None, {"ids": padded, "mask": mask})[0]

    return run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with `text`")
    lines = read_lines(parser.parse_args().data, "en")[:N_SENTENCES]
    sentences = [[token.text for token in doc] for doc in spacy.blank("en").pipe(lines)]
    tokenizer = AutoTokenizer.from_pretrained(BASE, add_prefix_space=True)
    ids = sorted(tokenizer(sentences, is_split_into_words=True)["input_ids"], key=len)
    batches = list(minibatch(ids, BATCH_SIZE))
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        AutoModel.from_pretrained(BASE, num_hidden_layers=DEPTH).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        runtimes = {
            "this plugin": (own_kernels(folder), [sentences]),
            "CTranslate2": (with_ctranslate2(folder), batches),
            "ONNX Runtime": (with_onnx_runtime(folder), batches),
        }
    times = {name: [] for name in runtimes}
    for _ in range(ROUNDS):
        for name, (run, inputs) in runtimes.items():
            start = time.process_time()
            list(map(run, inputs))
            times[name].append(time.process_time() - start)
    print("| runtime | words a CPU-second | alike in any batch |\n|---|--:|---|")
    for name, (run, inputs) in runtimes.items():
        batch = inputs[len(inputs) // 2]
        alone, together = (run(part) for part in (batch[:1], batch))
        alone, together = (vectors.reshape(-1, vectors.shape[-1]) for vectors in (alone, together))
        rate = sum(map(len, sentences)) / np.median(times[name])
        is_alike = np.array_equal(alone, together[: len(alone)])
        print_row(name, f"{rate:,.0f}", "yes" if is_alike else "no")


if __name__ == "__main__":
    main()
