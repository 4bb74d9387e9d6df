from pathlib import Path

import pytest

from spacy_multipointer.treebanks import read_treebank
from spacy_multipointer.trees import NO_HEAD

SAMPLE = Path(__file__).parent.parent / "assets" / "sample"
SIZES = {"train": 140, "dev": 25}

every_split = pytest.mark.parametrize("split", SIZES)


def read(split, layer):
    return list(read_treebank(SAMPLE / f"{split}.{layer}"))


def texts(sentence):
    return tuple(word.text for word in sentence.words)


@every_split
def test_the_layers_agree(split):
    pairs = list(zip(read(split, "export"), read(split, "conllu"), strict=True))
    assert len(pairs) == SIZES[split]
    lines = (SAMPLE / f"{split}.conllu").read_text(encoding="utf8").splitlines()
    for export, conllu in pairs:
        assert (export.id, texts(export)) == (conllu.id, texts(conllu))
        assert f"# text = {conllu.text}" in lines
        assert conllu.dependencies.heads.count(NO_HEAD) == 1
        for position, (alpino, ud) in enumerate(zip(export.words, conllu.words, strict=True)):
            assert alpino.tag == ud.tag.split("|")[0].lower()
            assert alpino.lemma == ud.lemma
            assert (export.tree.nodes[position].parent == export.tree.root) == (ud.pos == "PUNCT")


def test_no_id_or_sentence_occurs_twice():
    sentences = [sentence for split in SIZES for sentence in read(split, "export")]
    assert len({int(sentence.id) for sentence in sentences}) == len(sentences)
    assert len(set(map(texts, sentences))) == len(sentences)


@every_split
def test_there_is_something_hard_to_learn(split):
    trees = [
        sentence.tree.select_words([i for i, w in enumerate(sentence.words) if w.tag != "let"])
        for sentence in read(split, "export")
    ]
    phrases = [(tree, phrase) for tree in trees for phrase in tree.phrases]
    gapped = {tree.nodes[phrase].label for tree, phrase in phrases if tree.has_gap(phrase)}
    assert sum(tree.is_discontinuous for tree in trees) > len(trees) / 3
    assert gapped >= {"NP", "PP", "PPART", "INF"}
    assert any(len(tree.yields[phrase]) == 1 for tree, phrase in phrases)
    assert not all(sentence.dependencies.is_projective for sentence in read(split, "conllu"))
