import random
from itertools import islice, permutations

import numpy as np
import pytest

from benchmarks.head_rules import TREEBANKS
from spacy_multipointer.decoding.reordering.permutations import follow_successors, to_successors
from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.treebanks import read_treebank
from spacy_multipointer.treebanks.formats.bracket import format_tree, parse_tree
from spacy_multipointer.trees import Node, Sentence, Tree, Word
from spacy_multipointer.trees.transforms import arrangement
from spacy_multipointer.trees.transforms.arrangement import (
    arrange,
    canonical_positions,
    invert,
    restore,
)
from spacy_multipointer.trees.transforms.spans import find_parents, from_spans, to_spans
from spacy_multipointer.trees.transforms.traces import resolve_traces
from tests.random_trees import random_dependencies, random_tree


def random_sentences(**options):
    rng = random.Random(0)
    for _ in range(200):
        n = rng.randint(1, 14)
        words = tuple(Word(f"w{word}") for word in range(n))
        yield Sentence(words, random_tree(rng, n, **options), random_dependencies(rng, n))


def check_round_trip(sentence):
    positions = canonical_positions(sentence.tree)
    arranged = arrange(sentence, positions)
    assert not arranged.tree.is_discontinuous
    assert restore(arranged, positions) == sentence
    return positions


def test_children_are_sorted_by_their_leftmost_word():
    nodes = [Node(6), Node(5), Node(5), Node(6), Node(-1, "TOP"), Node(4, "S"), Node(5, "VP")]
    sentence = Sentence(tuple(map(Word, ["Wat", "heb", "je", "gezien"])), Tree.build(nodes, 4))
    assert canonical_positions(sentence.tree) == [0, 2, 3, 1]
    assert format_tree(arrange(sentence, [0, 2, 3, 1])) == (
        "(TOP (S (VP (-- Wat) (-- gezien)) (-- heb) (-- je)))"
    )


def test_only_crossing_trees_move_and_all_come_back():
    for sentence in random_sentences(heads=True):
        positions = check_round_trip(sentence)
        assert (positions != sorted(positions)) == sentence.tree.is_discontinuous
        assert arrangement.unwrap(wrapped := arrangement.wrap(sentence.tree)) == sentence.tree
        assert len(wrapped.children[wrapped.root]) == 1


def test_a_deep_tree_needs_no_recursion():
    sentence = parse_tree("(X (a b) " * 1500 + ")" * 1500)
    assert check_round_trip(sentence) == list(range(1500))
    assert len(from_spans(to_spans(sentence.tree), range(1500)).phrases) == 1500


@pytest.mark.parametrize("positions", [[0], [0, 0], [1, 2], [0, -1]])
def test_positions_must_be_a_permutation(positions):
    with pytest.raises(MultipointerError, match="each once"):
        restore(parse_tree("(S (a b) (c d))"), positions)


def test_spans_hold_the_whole_tree():
    for sentence in random_sentences(labels=("NP", "A+B", "S#1")):
        tree = sentence.tree
        spans = to_spans(tree)
        rebuilt = from_spans(spans, invert(canonical_positions(tree)))
        assert [node[:3] for node in rebuilt.nodes] == [node[:3] for node in tree.nodes]
        for number, parent in enumerate(find_parents([span.end for span in spans])):
            around = [n for n in range(number) if spans[n].end >= spans[number].end]
            assert parent == max(around, default=-1)


def test_successors_give_their_order_back():
    for order in permutations(range(1, 5)):
        positions = [0, *order]
        assert follow_successors(to_successors(positions), np.zeros((5, 5))).tolist() == positions


def test_two_cycles_are_joined_where_that_loses_least():
    rng = np.random.default_rng(0)
    successors = np.array([1, 2, 0, 4, 5, 3])
    tours = [to_successors([0, *order]) for order in permutations(range(1, 6))]
    nearest = [tour for tour in tours if (tour != successors).sum() == 2]
    for scores in rng.normal(size=(20, 6, 6)):
        best = max(nearest, key=lambda tour: scores[range(6), tour].sum())
        assert to_successors(follow_successors(successors, scores)).tolist() == best.tolist()


@pytest.mark.parametrize("value", [np.nan, -np.inf, 0.0])
def test_any_successors_give_a_permutation(value):
    positions = follow_successors(np.arange(7), np.full((7, 7), value))
    assert sorted(positions) == list(range(7))


def test_alpino_equals_the_reference(test_data):
    attached, canonical = (
        list(read_treebank(test_data / "reference" / f"alpino-dev.{name}"))
        for name in ("attached.discbracket", "canonical.bracket")
    )
    assert len(attached) == 695
    arranged = [arrange(sentence, check_round_trip(sentence)) for sentence in attached]
    assert list(map(format_tree, arranged)) == list(map(format_tree, canonical))


@pytest.mark.filterwarnings("ignore:passed over")
@pytest.mark.parametrize("name", TREEBANKS)
def test_real_trees_come_back(test_data, name):
    path, format, _ = TREEBANKS[name]
    sentences = list(islice(read_treebank(test_data / "treebanks" / path, format=format), 300))
    assert len(sentences) == 300
    for sentence in sentences:
        check_round_trip(resolve_traces(sentence))
