"""Have a teacher label text, and write a student's corpus of those trees and the treebank's.

The work is done in chunks that are kept, so an interrupted run goes on where it was.
"""

import argparse
import hashlib
import multiprocessing
import sys
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import chain
from pathlib import Path

from spacy.util import minibatch

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.treebanks import read_treebank, write_treebank
from spacy_multipointer.trees import Sentence

from . import texts
from .corpora.questions import is_question, rebuild_question
from .plausibility import Plausibility
from .teacher import Teacher
from .word_vectors import write_word2vec


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("teacher", type=Path)
    parser.add_argument("treebank", type=Path)
    parser.add_argument("output", type=Path, help="the folder for train.jsonl and vectors.txt")
    texts.add_options(parser)
    parser.add_argument("--repeat", type=int, default=2, help="the treebank's dependencies")
    parser.add_argument("--drop-labels", default="", help="phrases to leave out of teacher's trees")
    parser.add_argument("--drop-unusual", type=int, default=0, help="1: trees unlike the treebank")
    parser.add_argument("--english-questions", type=int, default=0, help="1: their trees by rule")
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--gpu-id", type=int, default=-1)
    arguments = parser.parse_args()
    try:
        write_corpus(arguments)
    except (MultipointerError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run the same command again to go on.")


def write_corpus(arguments: argparse.Namespace) -> None:
    if not (arguments.teacher / "config.cfg").is_file():
        raise MultipointerError(f"{arguments.teacher} is no trained pipeline. Train the teacher.")
    teacher = Teacher(arguments.teacher, texts.split_names(arguments.drop_labels), arguments.gpu_id)
    key = (_fingerprint(teacher.path), teacher.dropped)
    text = list(texts.read_chunks(arguments))
    with_arcs: list[Sentence] = []
    without_arcs: list[Sentence] = []
    for sentence in read_treebank(arguments.treebank):
        (with_arcs if sentence.dependencies else without_arcs).append(sentence)
    repeated, single = (list(minibatch(s, texts.CHUNK_SIZE)) for s in (with_arcs, without_arcs))
    chunks = [*repeated, *single, *text]
    # A chunk's name stands for all that its content depends on.
    digests = (hashlib.sha256(repr((key, chunk)).encode()).hexdigest() for chunk in chunks)
    paths = [arguments.output / "chunks" / f"{digest[:32]}.jsonl" for digest in digests]

    missing = {path: chunk for path, chunk in zip(paths, chunks, strict=True) if not path.exists()}
    print(f"{len(missing)} of {len(chunks)} chunks are still to be labelled.")
    _label(teacher, missing, arguments.processes)
    write_word2vec(paths, arguments.output / "vectors.txt")
    trees = [sentence.tree for sentence in (*with_arcs, *without_arcs) if sentence.tree]
    judge = Plausibility(trees if arguments.drop_unusual else ())
    sentences = (
        sentence
        for path in chain(paths, paths[: len(repeated)] * (arguments.repeat - 1))
        for sentence in read_treebank(path)
    )
    mended = _mend(sentences, judge, questions=bool(arguments.english_questions))
    write_treebank(mended, arguments.output / "train.jsonl")


def _mend(
    sentences: Iterable[Sentence], judge: Plausibility, *, questions: bool
) -> Iterator[Sentence]:
    for sentence in sentences:
        if questions and is_question(sentence):
            # Twice, since there are few.
            yield from [rebuild_question(sentence)] * 2
        elif sentence.tree and sentence.dependencies and not judge.allows(sentence.tree):
            yield replace(sentence, tree=None)
        else:
            yield sentence


def _label(teacher: Teacher, chunks: Mapping[Path, list[texts.Item]], n_processes: int) -> None:
    pool = ProcessPoolExecutor(n_processes, multiprocessing.get_context("spawn"))
    try:
        for number, _ in enumerate(pool.map(teacher.label, chunks.values(), chunks), start=1):
            print(f"Labelled {number} of {len(chunks)}.", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)


def _fingerprint(model: Path) -> str:
    digest = hashlib.sha256()
    for path in [model / "config.cfg", *sorted(model.rglob("*.safetensors"))]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


if __name__ == "__main__":
    main()
