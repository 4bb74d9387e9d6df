"""A root's confidence and the next best trees, on their way through all that trees survive."""

import json
import pickle
import random

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_multipointer import (
    MultipointerError,
    MultipointerWarning,
    doc_to_sentences,
    drop_functions,
    read_treebank,
    sentences_to_doc,
    write_treebank,
)
from spacy_multipointer.pipeline.host.continuous import store_continuous_trees
from spacy_multipointer.tokens.batch import DocBatch
from spacy_multipointer.tokens.storage.layers import tree_layers
from spacy_multipointer.tokens.words import Words
from spacy_multipointer.trees.transforms.augmented import encode
from tests.random_trees import random_tree
from tests.tokens.helpers import TEXT, describe_tree, sentence


def store(doc, trees_of_sentences):
    """Store each sentence's trees as the parser does, with the confidences 1/2, 1/4 and so on."""
    batch = DocBatch(Words([doc]))
    for trees in trees_of_sentences:
        for name, layer in tree_layers(trees[0]).items():
            for column, values in layer.items():
                batch.layers.setdefault(name, {}).setdefault(column, []).extend(values)
    batch.tree_confidences = [0.5] * len(trees_of_sentences)
    batch.alternatives = [
        [(tree, 0.5**rank) for rank, tree in enumerate(trees[1:], start=2)]
        for trees in trees_of_sentences
    ]
    batch.write()
    return doc


def with_trees(*brackets):
    parsed = [sentence(each) for each in brackets]
    doc = Doc(spacy.blank("nl").vocab, [word.text for word in parsed[0].words])
    return store(doc, [[encode(each.tree) for each in parsed]])


@pytest.fixture(params=range(3))
def doc(nlp, request):
    doc, rng = nlp(TEXT), random.Random(request.param)
    sizes = [len(tree) for tree in doc._.trees]
    return store(doc, [[encode(random_tree(rng, n, heads=True)) for _ in range(4)] for n in sizes])


def sentences(doc):
    return [sent for sent in doc.sents if sent.text.strip()]


def readings(doc):
    return [
        [[(*row[:2], *row[3:]) for row in describe_tree(root)] for root in sent._.alternatives]
        for sent in sentences(doc)
    ]


def through_file(name):
    def copy(doc, folder):
        write_treebank(doc, folder / name)
        return sentences_to_doc(doc.vocab, read_treebank(folder / name))

    return copy


COPIES = {
    "bytes": lambda doc, _: Doc(doc.vocab).from_bytes(doc.to_bytes()),
    "pickle": lambda doc, _: pickle.loads(pickle.dumps(doc)),
    "docbin": lambda doc, _: next(
        DocBin(store_user_data=True)
        .from_bytes(DocBin(store_user_data=True, docs=[doc]).to_bytes())
        .get_docs(doc.vocab)
    ),
    "json": lambda doc, _: Doc(doc.vocab).from_json(
        json.loads(json.dumps(doc.to_json(underscore=["multipointer_data"])))
    ),
    "parts": lambda doc, _: Doc.from_docs([s.as_doc(copy_user_data=True) for s in doc.sents]),
    "jsonl": through_file("trees.jsonl"),
    "spacy": through_file("trees.spacy"),
}


@pytest.mark.parametrize("way", COPIES)
def test_alternatives_survive(doc, way, tmp_path):
    expected = readings(doc)
    assert [tree[0][-1] for tree in expected[0]] == [0.5, 0.25, 0.125, 0.0625]
    assert readings(COPIES[way](doc, tmp_path)) == expected


def test_the_parse_is_first_and_the_others_differ(doc):
    for sent, copied in zip(sentences(doc), sentences(doc.copy()), strict=True):
        roots = sent._.alternatives
        assert roots[0] == sent._.tree
        assert len(set(roots)) == len(roots) > 1
        assert roots == copied._.alternatives
        assert len({root._repr_svg_() for root in roots}) == len(roots)


def test_a_tree_from_elsewhere_is_its_only_alternative(gold):
    (root,) = next(gold.sents)._.alternatives
    assert (root, root.confidence) == (gold._.trees[0], None)


def test_a_phrase_equals_the_same_one_in_another_tree():
    doc = with_trees(
        "(ROOT (S (AP (x 0=a) (x 1=b)) (NP (x 2=c) (x 3=d))))",
        "(ROOT (S (x 0=a) (x 1=b) (NP (x 2=c) (x 3=d))))",
    )
    one, other = (root.children[0] for root in doc[:]._.alternatives)
    assert one != other
    assert {one.children[-1]} == {other.children[-1]}


def test_an_alternative_without_unaries_has_those_of_the_parse():
    parse, other = (
        encode(sentence(f"(ROOT ({label} (NP (x 0=a)) (x 1=b)))").tree) for label in ("S", "VP")
    )
    bare = other._replace(unaries=None, unary_functions=None)
    doc = store(Doc(spacy.blank("nl").vocab, ["a", "b"]), [[parse, bare]])
    assert doc[:]._.alternatives[1].to_discbracket() == "(ROOT (VP (NP (-- 0=a)) (-- 1=b)))"


def test_trees_that_a_merge_makes_equal_count_once(tmp_path):
    doc = with_trees(
        "(ROOT (S (x 0=a) (x 1=b) (x 2=c)))",
        "(ROOT (S (x 0=a) (NP (x 1=b)) (x 2=c)))",
        "(ROOT (VP (x 0=a) (x 1=b) (x 2=c)))",
    )
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    found = [(root.children[0].label, len(root), root.confidence) for root in doc[:]._.alternatives]
    assert found == [("S", 2, 0.5), ("VP", 2, 0.125)]
    copy = COPIES["jsonl"](doc, tmp_path)
    assert copy[:]._.alternatives == doc[:]._.alternatives


def test_continuous_alternatives_stay_distinct():
    doc = with_trees(
        "(ROOT (X (x 1=b) (Y (x 0=a) (x 2=c))))",
        "(ROOT (X (Y (x 0=a)) (x 1=b) (x 2=c)))",
        "(ROOT (X (x 1=b) (Z (x 0=a) (x 2=c))))",
    )
    store_continuous_trees(doc)
    assert [(root.to_discbracket(), root.confidence) for root in doc[:]._.alternatives] == [
        ("(ROOT (X (Y (-- 0=a)) (-- 1=b) (-- 2=c)))", 0.5),
        ("(ROOT (X (Z (-- 0=a)) (-- 1=b) (-- 2=c)))", 0.125),
    ]


def test_a_transform_changes_every_alternative(doc):
    for each in map(drop_functions, doc_to_sentences(doc)):
        assert len(each.alternatives) > 1
        assert not any(node.function for tree in each.alternatives for node in tree.nodes)


def test_a_new_parse_drops_them(nlp, doc):
    again = nlp(doc)
    assert [[root.confidence for root in s._.alternatives] for s in sentences(again)] == [
        [None]
    ] * 3


def test_joining_sentences_drops_them(doc):
    first, second, _ = sentences(doc)
    second.root.head = first.root
    assert [len(each.alternatives) for each in doc_to_sentences(doc)] == [1, 4]
    assert doc._.trees[0].confidence is None


def test_correcting_a_line_of_json_drops_them(tmp_path):
    path = tmp_path / "trees.jsonl"
    write_treebank(with_trees("(ROOT (S (x 0=a) (x 1=b)))", "(ROOT (VP (x 0=a) (x 1=b)))"), path)
    line = json.loads(path.read_text())
    assert line["alternatives"][0] == line["tree"]
    line["tree"]["phrases"][1]["label"] = "NP"
    path.write_text(json.dumps(line) + "\n" + json.dumps(line | {"alternatives": ["mine"]}))
    assert [len(each.alternatives) for each in read_treebank(path)] == [1, 1]
    assert next(read_treebank(path)).tree.nodes[2].confidence is None


def test_other_formats_keep_the_parse_and_say_so(doc, tmp_path):
    with pytest.warns(MultipointerWarning, match="alternatives"):
        write_treebank(doc, tmp_path / "trees.export")
    assert len(list(read_treebank(tmp_path / "trees.export"))) == 3


@pytest.mark.parametrize("damage", [7, [{}], [{"constituents": {"heads": [0], "labels": []}}]])
def test_damaged_alternatives_are_named(doc, damage):
    for key, record in doc.user_data.items():
        doc.user_data[key] = record | {"next_best": damage}
    with pytest.raises(MultipointerError, match="damaged"):
        _ = next(doc.sents)._.alternatives
