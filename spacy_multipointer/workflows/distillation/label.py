"""Have a teacher label text, and write a student's corpus of those trees and the treebank's.

The work is done in chunks that are kept, so an interrupted run goes on where it was.
"""

import hashlib
import multiprocessing
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple, cast

from spacy.util import minibatch

from ...treebanks import read_treebank, write_treebank
from ...trees import DependencyTree, Sentence, Tree
from .plausibility import Plausibility
from .questions import is_question, rebuild_question
from .teacher import Teacher
from .texts import CHUNK_SIZE, Item
from .word_vectors import write_word2vec

# A treebank's sentence with dependencies is seen so many times.
_TREEBANK_COPIES = 2
# The least confidence that each of a tree's phrases with a gap needs, for it to be repeated.
_SURE_GAP = 0.7


class Mending(NamedTuple):
    drop_unusual: bool
    english_questions: bool
    gap_copies: int


def write_corpus(
    teacher: Teacher,
    treebank: Path,
    dev: Path,
    text: Sequence[list[Item]],
    output: Path,
    mending: Mending,
    n_processes: int,
) -> None:
    """Write `train.jsonl` and `vectors.txt` in the folder.

    A sentence of the text that is also in `dev` is left out, since it would inflate the scores.
    """
    key = (_fingerprint(teacher.path), teacher.dropped)
    with_arcs: list[Sentence] = []
    without_arcs: list[Sentence] = []
    for sentence in read_treebank(treebank):
        (with_arcs if sentence.dependencies else without_arcs).append(sentence)
    repeated, single = (list(minibatch(s, CHUNK_SIZE)) for s in (with_arcs, without_arcs))
    chunks = [*repeated, *single, *text]
    # A chunk's name stands for all that its content depends on.
    digests = (hashlib.sha256(repr((key, chunk)).encode()).hexdigest() for chunk in chunks)
    paths = [output / "chunks" / f"{digest[:32]}.jsonl" for digest in digests]

    missing = {path: chunk for path, chunk in zip(paths, chunks, strict=True) if not path.exists()}
    print(f"{len(missing)} of {len(chunks)} chunks are still to be labelled.")
    _label(teacher, missing, n_processes)
    write_word2vec(paths, output / "vectors.txt")
    trees = [sentence.tree for sentence in (*with_arcs, *without_arcs) if sentence.tree]
    judge = Plausibility(trees if mending.drop_unusual else ())
    held_out, first_text = set(map(_characters, read_treebank(dev))), len(repeated) + len(single)
    sentences = (
        copy
        for number, path in enumerate(paths)
        for sentence in read_treebank(path)
        if number < first_text or _characters(sentence) not in held_out
        for copy in _mend(sentence, judge, mending)
        * (_TREEBANK_COPIES if number < len(repeated) else 1)
    )
    write_treebank(sentences, output / "train.jsonl")


def _characters(sentence: Sentence) -> str:
    """Return the sentence's text in a form that does not depend on its tokens."""
    return "".join("".join(word.text for word in sentence.words if not word.is_empty).split())


def _mend(sentence: Sentence, judge: Plausibility, mending: Mending) -> list[Sentence]:
    """The sentence as the student sees it, as often as it does."""
    tree, arcs, n_copies = sentence.tree, sentence.dependencies, 1
    if mending.english_questions and is_question(sentence):
        # Twice, since there are few.
        tree, n_copies = rebuild_question(sentence).tree, 2
    elif tree and arcs and mending.drop_unusual and not judge.allows(tree):
        tree = None
    elif tree and mending.gap_copies > 1 and _has_sure_gaps(sentence):
        n_copies = mending.gap_copies
    # A student holds its corpus in memory, and has no use for confidences.
    return [
        Sentence(
            sentence.words,
            tree and Tree.from_table(tree.table()._replace(confidences=[None] * len(tree.nodes))),
            arcs and DependencyTree(arcs.heads, arcs.labels),
        )
    ] * n_copies


def _has_sure_gaps(sentence: Sentence) -> bool:
    """A treebank's trees have no confidences, and are not repeated."""
    tree = cast(Tree, sentence.tree)
    confidences = [tree.nodes[p].confidence or 0 for p in tree.phrases if tree.has_gap(p)]
    return min(confidences, default=0) >= _SURE_GAP


def _label(teacher: Teacher, chunks: Mapping[Path, list[Item]], n_processes: int) -> None:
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
