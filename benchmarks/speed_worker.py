"""One parser in a process of its own, which times what `speed.py` sends it.

It uses public names only, so that it also runs an earlier release.
"""

import json
import sys
import time
import warnings

import spacy
from spacy.tokens import Doc

PEER = "en_core_web_sm"


def load(lang, model, n_threads):
    if model == PEER:
        return spacy.load(PEER, exclude=["attribute_ruler", "lemmatizer", "ner"])
    nlp = spacy.blank(lang)
    threads = {} if n_threads == "1" else {"n_threads": int(n_threads)}
    nlp.add_pipe("multipointer", config={"model": model} | threads)
    return nlp


def sentence(nlp, words):
    return Doc(nlp.vocab, words, sent_starts=[True] + [False] * (len(words) - 1))


def run(nlp, task, inputs):
    """Return the seconds for a word, or for a Doc if `alone`. Only `text` includes tokenizing."""
    if task == "text":
        start = time.process_time()
        n_words = sum(map(len, nlp.pipe(inputs)))
        return (time.process_time() - start) / n_words
    docs = [sentence(nlp, item) if task == "long" else nlp.make_doc(item) for item in inputs]
    clock = time.perf_counter if task == "clock" else time.process_time
    start = clock()
    for doc in map(nlp, docs) if task == "alone" else nlp.pipe(docs):
        if task == "read" and "multipointer" in nlp.pipe_names:
            for phrase in doc._.constituents:
                _ = phrase.label, phrase.tokens
    return (clock() - start) / (len(docs) if task == "alone" else sum(map(len, docs)))


def peak_megabytes():
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def main():
    warnings.filterwarnings("ignore", "A sentence of over")
    nlp = load(*sys.argv[1:])
    nlp("Dit is it.")
    print("ready", flush=True)
    for task, inputs in map(json.loads, sys.stdin):
        print(peak_megabytes() if task == "memory" else run(nlp, task, inputs), flush=True)


if __name__ == "__main__":
    main()
