import random
from dataclasses import replace
from itertools import combinations

import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from benchmarks.measures import COUNTS, NEOSCA, masc_documents, oracle_counts
from spacy_multipointer import (
    MultipointerError,
    drop_empty,
    measure,
    resolve_traces,
    sentences_to_doc,
)
from spacy_multipointer.treebanks.formats import bracket, discbracket
from spacy_multipointer.trees import DependencyTree, Document, Sentence, Word
from spacy_multipointer.trees.transforms.continuous import make_continuous
from spacy_multipointer.trees.transforms.displacement import may_be_displaced
from tests.random_trees import random_dependencies

RAINS = "(S (NP (PRP it)) (VP (VBZ rains)))"
QUESTION = (
    "(ROOT (SBARQ (SQ (VP (WHNP (WP 0=What)) (VB 3=buy)) (VBD 1=did) (NP (PRP 2=you))) (. 4=?)))"
)


def read(text):
    (sentence,) = (discbracket if "0=" in text else bracket).read([f"{text}\n"])
    return sentence


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (RAINS, {"VP": 1, "C": 1, "T": 1}),
        (f"(S {RAINS} (, ,) (CC and) {RAINS})", {"VP": 2, "C": 2, "T": 2}),
        ("(S (VP (VB Go)) (. !))", {"VP": 1, "C": 1, "T": 1}),
        ("(FRAG (NP (JJ Fine) (NN weather)))", {"C": 1, "T": 1, "CN": 1}),
        ("(NP (NN Rain) (CC and) (NN snow))", {"CP": 1}),
        ("(SQ (VBZ Is) (NP (PRP it)) (ADJP (JJ cold)))", {"VP": 1, "C": 1, "T": 1}),
        (QUESTION, {"VP": 1, "C": 1, "T": 1}),
        (
            f"(S (NP (PRP I)) (VP (VBP know) (SBAR (IN that) {RAINS})))",
            {"VP": 2, "C": 2, "T": 1, "DC": 1, "CT": 1, "CN": 1},
        ),
        (
            "(S (S (VP (VBG Rowing))) (VP (VP (VBZ tires)) (CC but) (VP (VBZ helps))))",
            {"VP": 2, "C": 1, "T": 1, "CP": 1, "CN": 1},
        ),
        ("(NP (NP (NNP Ann)) (, ,) (NP (PRP$ my) (NN aunt)))", {"CN": 1}),
        ("(NP (NP (NNP Ann)) (CC and) (NP (PRP$ my) (NN aunt)))", {"CP": 1}),
    ],
)
def test_l2sca_counts(tree, expected):
    (row,) = measure(read(tree))
    assert {name: row[name] for name in COUNTS if row[name]} == {"S": 1, **expected}


def test_ratios_are_of_a_documents_sums_and_none_without_a_divisor():
    trees = [f"(S {RAINS} (, ,) (CC and) {RAINS})", RAINS, "(NP (NN Rain) (NFP ***))"]
    sentences = [replace(read(t), document=Document(d)) for t, d in zip(trees, "aab", strict=True)]
    first, second = measure(sentences)
    assert [first[name] for name in ("W", "MLS", "MLT", "T/S")] == [7, 3.5, 2.3333, 1.5]
    assert [second[name] for name in ("document", "W", "T", "MLT")] == ["b", 1, 0, None]


def test_ancoras_noun_phrase_is_no_clause():
    (row,) = measure(read("(sentence (sn (n gatos)) (grup.verb (v duermen)))"))
    assert row["frazier"] == (1.5 + 1 + 1) / 2


def test_the_shape_of_a_tree():
    tree = "(S (NP (DT The) (NN cat)) (VP (VBD ate) (NP (DT a) (NN fish))) (. .))"
    (row,) = measure(read(tree))
    # Yngve: 2 + 1 + 1 + 1 + 0. Frazier: 2.5 + 0 + 1 + 1 + 0.
    assert (row["depth"], row["yngve"], row["frazier"]) == (3, 1, 0.9)
    assert (row["gap_share"], row["gap_length"], row["dependency_distance"]) == (0, None, None)


def test_only_words_make_gaps():
    (row,) = measure(read(QUESTION))
    assert (row["gap_share"], row["gap_length"]) == (0.2, 2)
    (row,) = measure(read("(ROOT (NP (N 0=appels) (N 2=peren)) (LET 1=,))"))
    assert (row["gap_share"], row["W"], "T" in row) == (0, 2, False)


def test_arcs_against_their_definition():
    rng, n_crossing = random.Random(0), 0
    for _ in range(100):
        n_words = rng.randint(2, 9)
        tree = random_dependencies(rng, n_words)
        arcs = [sorted(arc) for arc in enumerate(tree.heads) if arc[1] >= 0]
        pairs = [(a, b) for a, b in combinations(sorted(arcs), 2) if a[0] < b[0] < a[1] < b[1]]
        (row,) = measure(Sentence((Word("w"),) * n_words, dependencies=tree))
        assert row["crossing_arcs"] == len({tuple(arc) for pair in pairs for arc in pair})
        assert row["dependency_distance"] == round(sum(b - a for a, b in arcs) / len(arcs), 4)
        n_crossing += len(pairs)
    assert n_crossing > 20


def test_punctuation_and_empty_elements_are_no_words():
    arcs = DependencyTree((2, 2, -1), ("dep",) * 3)
    (row,) = measure(Sentence(tuple(map(Word, "a,b")), dependencies=arcs))
    assert (row["W"], row["dependency_distance"], row["depth"]) == (2, 1, None)
    assert measure(read("(S (NP (-NONE- *)) (VP (VB Go)))")) == measure(read("(S (VP (VB Go)))"))


def test_each_doc_has_a_row_with_its_context():
    docs = [sentences_to_doc(Vocab(), [read(RAINS)] * n) for n in (2, 0, 1)]
    assert [(row["document"], row["S"]) for row in measure(docs)] == [("0", 2), ("1", 0), ("2", 1)]
    rows = measure([(docs[0], {"document": "ann", "age": 9, "S": "x"})], by="sentence")
    assert list(rows[1].items())[:4] == [
        ("document", "ann"),
        ("age", 9),
        ("document.S", "x"),
        ("sentence", 2),
    ]


def test_patterns_are_columns():
    patterns = {"wh": "SBARQ < WHNP", "words": "* < {word}=w"}
    for continuous in (False, True):
        (row,) = measure(read(QUESTION), patterns=patterns, continuous=continuous)
        assert (row["wh"], row["words"]) == (continuous, 5)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("It rains.", {}, "give parsed Docs"),
        (Doc(Vocab(), ["Rain"]), {}, "has no trees"),
        ([], {"by": "word"}, '"document" or "sentence"'),
        ([], {"patterns": {"T": "S"}}, "rename that pattern"),
        ([], {"patterns": ["NP"]}, "a dict"),
    ],
)
def test_errors(source, options, message):
    with pytest.raises(MultipointerError, match=message):
        measure(source, **options)


@pytest.fixture(scope="module")
def masc_dev(test_data):
    return [sentence for own in masc_documents(test_data, ["dev"]).values() for sentence in own]


@pytest.mark.skipif(not NEOSCA.exists(), reason="needs neosca: run scripts/install_oracles.py")
def test_every_count_is_that_of_l2scas_patterns(masc_dev):
    gold = list(map(drop_empty, masc_dev))
    found = [[row[name] for name in COUNTS] for row in measure(gold, by="sentence")]
    assert len(found) > 1500 and found == list(oracle_counts(gold))


def test_the_quick_test_misses_no_tree_that_would_change(masc_dev):
    passed = [s for s in map(resolve_traces, masc_dev) if not may_be_displaced(s)]
    assert len(passed) > 900 and all(make_continuous(each) is each for each in passed)


@pytest.mark.parametrize(
    "tree",
    [
        "(SBAR (S (WHNP (WP who)) (VP (VBD left))))",
        "(SINV (VP (ADVP (RB Here)) (VBZ comes)) (NP (NN rain)))",
        f"(S (VP (VB hate) (NP (NP (PRP it)) (SBAR (WHADVP (WRB when)) {RAINS}))))",
        "(VP (VP (MD may)) (CC or) (VP (MD must) (VP (VB go))))",
        "(PP (PP (IN for)) (, ,) (CC or) (PP (IN against) (NP (PRP it))))",
    ],
)
def test_the_quick_test_knows_what_moves_without_a_gap(tree):
    sentence = read(tree)
    assert make_continuous(sentence) is not sentence and may_be_displaced(sentence)
