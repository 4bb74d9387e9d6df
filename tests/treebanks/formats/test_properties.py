import random
import warnings
from dataclasses import replace

import pytest

from spacy_multipointer.errors import InputError, MultipointerError
from spacy_multipointer.treebanks import read_treebank, write_treebank
from spacy_multipointer.trees import ExtraRow, Node, Sentence, Tree, Word
from tests.treebanks.helpers import (
    PIECES,
    TEXT_FORMATS,
    TREE_FORMATS,
    kept_by,
    random_sentence,
    write_and_read,
)

ALL_PIECES = [piece.encode() for piece in PIECES] + [b"\xff", b"\0", b"\r", b"9" * 5000, b"null"]
FLAT = [Node(1), Node(-1, "ROOT")], 1


def random_sentences(rng, format, count):
    return [random_sentence(rng, continuous=format == "bracket") for _ in range(count)]


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_write_then_read_is_the_identity(format, tmp_path):
    rng = random.Random(format)
    for count in (*[1] * 40, 150):
        sentences = random_sentences(rng, format, count)
        again = write_and_read(sentences, tmp_path, format)
        assert again == [kept_by(format, sentence) for sentence in sentences]


@pytest.mark.parametrize("format", ["jsonl", "spacy"])
def test_a_parsers_sentence_is_kept_whole(format, tmp_path):
    rng = random.Random(format)
    sentences = []
    for sentence in random_sentences(rng, format, 25):
        tree, n_words = sentence.tree, len(sentence.words)
        heads = {tree.children[phrase][-1] for phrase in (tree.root, *tree.phrases)}
        nodes = [
            node._replace(coindex=None, is_head=n in heads, confidence=1.0 if n > n_words else None)
            for n, node in enumerate(tree.nodes)
        ]
        words = [
            w._replace(text=f"({n}é&", lemma="x", morph=None) for n, w in enumerate(sentence.words)
        ]
        words[-1] = words[-1]._replace(space_after=True)
        row = ExtraRow(1, ("1.1", "is", *"________"))
        sentences.append(
            replace(
                sentence,
                words=tuple(words),
                tree=Tree(tuple(nodes), n_words, tree.secondary_edges),
                dependencies=replace(sentence.dependencies, confidences=(1.0,) * n_words),
                extra_rows=(row,),
            )
        )
    assert write_and_read(sentences, tmp_path, format) == sentences


@pytest.mark.parametrize("format", [*TREE_FORMATS, "jsonl"])
def test_empty_elements_survive(format, tmp_path):
    tree = random_sentences(random.Random(1), "bracket", 1)[0].tree
    words = (Word("*T*-1", "-NONE-", is_empty=True), *[Word("x", "NN")] * (tree.n_words - 1))
    assert write_and_read([Sentence(words, tree)], tmp_path, format)[0].words == words


def mutate(rng, data):
    lines = data.splitlines(keepends=True)
    start, line = rng.randrange(len(data)), rng.randrange(len(lines))
    return rng.choice(
        [
            data[:start],
            data[start:],
            data[:start] + data[start + rng.choice((1, 1, 5, 40)) :],
            data[:start] + rng.choice(ALL_PIECES) + data[start + rng.randint(0, 1) :],
            data[:start] + rng.choice(ALL_PIECES) + data[start + rng.randint(0, 1) :],
            data.replace(b"%d" % rng.randint(0, 5), b"%d" % rng.randint(0, 9), rng.randint(1, 9)),
            b"".join(lines[:line] + lines[line + 1 :]),
            b"".join([*lines[:line], rng.choice(lines), *lines[line:]]),
        ]
    )


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_a_mutated_file_gives_sound_sentences_or_a_clear_error(format, tmp_path):
    rng, path = random.Random(format), tmp_path / "mutated"
    n_faults = 0
    for _ in range(25):
        write_treebank(random_sentences(rng, format, 3), path, format=format, warn=False)
        data = path.read_bytes()
        for _ in range(8):
            path.write_bytes(mutate(rng, data))
            faults = []
            with warnings.catch_warnings(action="ignore"):
                given = rng.choice((format, None))
                sentences = list(read_treebank(path, format=given, on_error=faults.append))
            assert all(isinstance(f, InputError) and f.source and f.line for f in faults)
            n_faults += len(faults)
            for tree in filter(None, (sentence.tree for sentence in sentences)):
                assert Tree.build(tree.nodes, tree.n_words, tree.secondary_edges) == tree
            try:
                write_treebank(sentences, tmp_path / "out", format=format, warn=False)
            except MultipointerError as error:
                assert "cannot hold" in str(error) or "no constituent tree" in str(error)
    assert n_faults > 3


@pytest.mark.parametrize("suffix", [".jsonl.gz", ".export.xz", ".conllu.bz2", ".spacy"])
def test_a_mutated_binary_file_gives_sentences_or_a_clear_error(suffix, tmp_path):
    rng, path = random.Random(suffix), tmp_path / f"mutated{suffix}"
    write_treebank(
        [Sentence((Word(f"w{n}"),), Tree.build(*FLAT)) for n in range(30)], path, warn=False
    )
    data, faults = path.read_bytes(), []
    for _ in range(60):
        path.write_bytes(mutate(rng, data))
        with warnings.catch_warnings(action="ignore"):
            list(read_treebank(path, on_error=faults.append))
    assert len(faults) > 20
    assert all(fault.source == str(path) for fault in faults)
