import json
import random

import pytest

from spacy_multipointer.treebanks import read_treebank
from spacy_multipointer.trees import DependencyTree, ExtraRow, Sentence, Tree, Word
from spacy_multipointer.trees.transforms.empties import drop_empty
from spacy_multipointer.trees.transforms.functions import drop_functions
from spacy_multipointer.trees.transforms.heads import mark_heads
from spacy_multipointer.trees.transforms.punctuation import (
    attach_punctuation,
    move_punctuation_to_root,
)
from spacy_multipointer.trees.transforms.traces import resolve_traces
from tests.random_trees import random_tree
from tests.trees.transforms.notation import parse, show


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (
            "(SBARQ (WHNP-1 (W who)) (SQ (V do) (VP (V ask) (NP (-NONE- *T*-1)))))",
            "(SBARQ (SQ (VP (WHNP who) ask) do))",
        ),
        (
            "(SBARQ (WHNP-1 (W who)) (SQ (V do) (VP (V ask) (NP-1 (-NONE- *T*)))))",
            "(SBARQ (SQ (VP (WHNP who) ask) do))",
        ),
        # A trace without a phrase of its own
        ("(S (NP-1 (N it)) (VP (V ask) (-NONE- *T*-1)))", "(S (VP (NP it) ask))"),
        # No antecedent, a gapping index, and an element that is no movement
        ("(S (NP=1 (N it)) (VP (V ask) (NP (-NONE- *T*-1))))", "(S (NP it) (VP ask))"),
        ("(S (NP-1 (N it)) (VP (V ask) (NP (-NONE- *-1))))", "(S (NP it) (VP ask))"),
        # Across the board: the nearest
        (
            "(S (W-1 (W who)) (VP (V a) (NP (-NONE- *T*-1))) (VP (V b) (NP (-NONE- *T*-1))))",
            "(S (VP (W who) a) (VP b))",
        ),
        # A chain: the holder of one trace is the antecedent of another
        (
            "(S (A-1 (N a)) (B (N b) (X-2 (-NONE- *T*-1))) (C (N c) (X (-NONE- *ICH*-2))))",
            "(S (C (A a) c) (B b))",
        ),
        # A quotation around the clause of saying
        (
            "(S-1 (NP (N rain)) (PRN (S (N she) (VP (V said) (S (-NONE- *T*-1))))) (V fell))",
            "(PRN (S (VP (S (NP rain) fell) said) she))",
        ),
        ("(S-1 (N a) (VP (V b) (S (-NONE- *T*-1))))", "(S a (VP b))"),
    ],
)
def test_antecedents_take_the_place_of_their_traces(tree, expected):
    assert show(resolve_traces(parse(f"(TOP {tree})"))) == expected


def test_an_antecedent_without_a_function_takes_that_of_its_trace():
    tree = resolve_traces(
        parse("( (SBAR (WHNP-1 (W who)) (S (NP-SBJ (-NONE- *T*-1)) (V ran))))")
    ).tree
    assert [tree.nodes[n][1:3] for n in tree.phrases] == [
        ("SBAR", None),
        ("S", None),
        ("WHNP", "SBJ"),
    ]


def test_any_indexing_leaves_a_tree_over_the_words():
    rng = random.Random(0)
    texts = ("a", "b", "c", "*T*", "*T*-1", "*ICH*-2", "*RNR*-3", "*-1")
    for _ in range(2000):
        words = tuple(Word(t, is_empty="*" in t) for t in rng.choices(texts, k=rng.randint(1, 9)))
        nodes = random_tree(rng, len(words), labels=("S", "PRN")).nodes
        nodes = [node._replace(coindex=rng.choice((None, "-1", "-2", "-3"))) for node in nodes]
        resolved = resolve_traces(Sentence(words, Tree.build(nodes, len(words))))
        assert resolved.words == tuple(word for word in words if not word.is_empty)
        assert resolved.tree.yields[resolved.tree.root] == tuple(range(len(resolved.words)))
        assert not any(node.coindex for node in resolved.tree.nodes)


def test_trace_cases(test_data):
    folder = test_data / "cases/treebanks"
    cases = [json.loads(line) for line in (folder / "traces.jsonl").read_text("utf8").splitlines()]
    assert cases
    for case in cases:
        sentences = list(read_treebank(folder / case["file"]))
        for transform, field in ((resolve_traces, "sentences"), (drop_empty, "unresolved")):
            assert [summarize(transform(one)) for one in sentences] == case[field], case["file"]


def summarize(sentence):
    tree = sentence.tree
    return {
        "words": [word.text for word in sentence.words],
        "brackets": sorted([tree.nodes[n].label, list(tree.yields[n])] for n in tree.phrases),
    }


def test_dropping_empty_elements_renumbers_the_other_layers():
    plain = parse("(TOP (S (NP (-NONE- *)) (V go) (A on)))")
    arcs = DependencyTree((1, -1, 0), ("nsubj", "root", "advmod"))
    rows = (ExtraRow(1, ("1-2", "goon")),)
    dropped = drop_empty(Sentence(plain.words, plain.tree, arcs, extra_rows=rows))
    assert show(dropped) == "(S go on)"
    assert dropped.dependencies == DependencyTree((-1, 0), ("root", "advmod"))
    assert dropped.extra_rows[0].position == 0


def test_dropping_functions_keeps_the_rest():
    dropped = drop_functions(parse("(TOP (S (NP-SBJ (N we)) (ADVP-LOC-PRD (R here))))"))
    assert dropped == parse("(TOP (S (NP (N we)) (ADVP (R here))))")


@pytest.mark.parametrize(
    "transform",
    [
        attach_punctuation,
        drop_empty,
        drop_functions,
        mark_heads,
        move_punctuation_to_root,
        resolve_traces,
    ],
)
def test_a_sentence_without_a_tree_is_left_alone(transform):
    sentence = Sentence((Word("a"), Word("*", is_empty=True), Word(".")))
    assert transform(sentence) == sentence
