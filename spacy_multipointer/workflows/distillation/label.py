"""Have a teacher label text, and write a student's corpus of those trees and the treebank's.

The work is done in chunks that are kept, so an interrupted run goes on where it was.
"""

import hashlib
import multiprocessing
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from spacy.util import minibatch

from ...treebanks import read_treebank, write_treebank
from ...trees import DependencyTree, Sentence, Tree
from .teacher import Teacher
from .texts import CHUNK_SIZE, Item
from .word_vectors import write_word2vec

# A treebank's sentence with dependencies is written this many times.
_TREEBANK_COPIES = 2
# The least confidence that each of a tree's phrases with a gap needs, for it to be repeated.
_SURE_GAP = 0.7


def write_corpus(
    teacher: Teacher,
    treebank: Path,
    dev: Path,
    text: Sequence[list[Item]],
    output: Path,
    *,
    gap_copies: int = 1,
    n_processes: int = 1,
) -> None:
    """Write `train.jsonl` and `vectors.txt` in the folder.

    A sentence is written `gap_copies` times if the teacher is sure of its gaps.
    A sentence of the text that is also in `dev` is left out, since it would inflate the scores.
    """
    key = (_fingerprint(teacher.path), teacher.dropped)
    with_arcs: list[Sentence] = []
    without_arcs: list[Sentence] = []
    for sentence in read_treebank(treebank):
        (with_arcs if sentence.dependencies else without_arcs).append(sentence)
    repeated, single = (list(minibatch(s, CHUNK_SIZE)) for s in (with_arcs, without_arcs))
    chunks = [*repeated, *single, *text]
    paths = [output / "chunks" / chunk_name(key, chunk) for chunk in chunks]

    missing = {path: chunk for path, chunk in zip(paths, chunks, strict=True) if not path.exists()}
    print(f"{len(missing)} of {len(chunks)} chunks are still to be labelled.")
    _label(teacher, missing, n_processes)
    write_word2vec(paths, output / "vectors.txt")
    held_out, first_text = set(map(_characters, read_treebank(dev))), len(repeated) + len(single)

    def sentences() -> Iterator[Sentence]:
        for number, path in enumerate(paths):
            copies = _TREEBANK_COPIES if number < len(repeated) else 1
            for sentence in read_treebank(path):
                if number < first_text or _characters(sentence) not in held_out:
                    is_sure = gap_copies > 1 and _has_sure_gaps(sentence.tree)
                    yield from [_bare(sentence)] * copies * (gap_copies if is_sure else 1)

    write_treebank(sentences(), output / "train.jsonl")


def chunk_name(teacher_key: object, chunk: Sequence[Item]) -> str:
    """Return a file name that is a hash of everything that the chunk's labels depend on.

    They do not depend on a sentence's document. Stored chunks are found by these names, so a change
    here makes users label their text again.
    """

    def spell(item: Item) -> str:
        if not isinstance(item, Sentence):
            return f"Text(text={item.text!r}, is_sentence={item.is_sentence})"
        return repr(replace(item, document=None)).removesuffix(", document=None)") + ")"

    text = f"({teacher_key!r}, [{', '.join(map(spell, chunk))}])"
    return f"{hashlib.sha256(text.encode()).hexdigest()[:32]}.jsonl"


def _characters(sentence: Sentence) -> str:
    """Return the sentence's text in a form that does not depend on its tokens."""
    return "".join("".join(word.text for word in sentence.words if not word.is_empty).split())


def _bare(sentence: Sentence) -> Sentence:
    """Drop the confidences, which a student would hold in memory and never use."""
    tree, arcs = sentence.tree, sentence.dependencies
    return Sentence(
        sentence.words,
        tree and Tree.from_table(tree.table()._replace(confidences=[None] * len(tree.nodes))),
        arcs and DependencyTree(arcs.heads, arcs.labels),
    )


def _has_sure_gaps(tree: Tree | None) -> bool:
    """Tell whether the tree has gaps, all of them sure. A treebank's gaps have no confidences."""
    if tree is None:
        return False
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
