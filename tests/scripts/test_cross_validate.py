"""Finding wrong trees, and leaving them out."""

from dataclasses import replace

from scripts.corpora.wrong_trees import without_listed, write_list
from scripts.cross_validate import is_wrong, split
from spacy_multipointer import read_treebank, write_treebank
from tests.trees.transforms.notation import parse

RIGHT = "(ROOT (S (NP (D a) (N b)) (VP (V c) (NP (D d) (N e)))))"


def parsed(confidence):
    sentence = parse(RIGHT)
    nodes = tuple(node._replace(confidence=confidence) for node in sentence.tree.nodes)
    return replace(sentence, tree=replace(sentence.tree, nodes=nodes))


def test_a_tree_is_wrong_if_it_lacks_several_sure_phrases():
    flat = parse("(ROOT (S (D a) (N b) (V c) (D d) (N e)))")
    one_fault = parse("(ROOT (S (D a) (N b) (VP (V c) (NP (D d) (N e)))))")
    assert is_wrong(flat, parsed(0.99))
    assert not is_wrong(flat, parsed(0.9)) and not is_wrong(one_fault, parsed(0.99))


def test_a_listed_tree_goes_however_it_is_tokenized_and_its_dependencies_stay(tmp_path):
    listed, other = parse("(ROOT (NP (J well-known) (N b)))"), parse(RIGHT)
    split_up = parse("(ROOT (NP (R well) (H -) (V known) (N b)))")
    no_tree = replace(listed, tree=None)
    write_list([listed], path := tmp_path / "list.txt")
    assert "known" not in path.read_text()
    assert without_listed([listed, split_up, other, no_tree], path) == [other, no_tree]


def test_each_training_tree_is_in_one_half(tmp_path):
    trees = [parse(f"(ROOT (NP (CD {number})))") for number in range(600)]
    write_treebank(trees, tmp_path / "train.spacy")
    write_treebank(trees[:2], tmp_path / "dev.spacy")
    split(tmp_path, halves := [tmp_path / "1", tmp_path / "2"])
    first, second = ([s.text.strip() for s in read_treebank(h / "train.spacy")] for h in halves)
    assert second and first + second == list(map(str, range(600)))
