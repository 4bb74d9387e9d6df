import random
from itertools import islice

import pytest

from spacy_multipointer.query import Pattern
from spacy_multipointer.treebanks import read_treebank
from spacy_multipointer.trees import Sentence, Word
from tests.query.tgrep_trees import tgrep_numbers, to_nltk
from tests.random_trees import random_tree

# NLTK calls pyparsing by its old names.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

OPERATORS = (
    "< > << >> <, >, <1 >1 <2 >2 <3 <- >- <' >' <-1 <-2 >-2 <: >: <<, >>, <<1 <<' >>' <<: >>: "
    ". , .. ,, $ $. $, $.. $,, % %. %, %.. %,,"
)
NAMES = ("NP", "VP", "S", "PP", "N", "V", "/P$/", "/^[NV]/", "NP|S|V", '"NP"', 'i@"vp"', "ROOT")


@pytest.fixture(scope="module")
def corpus():
    rng = random.Random(1)
    sentences = []
    for _ in range(25):
        # No two words are alike, since `tgrep` takes equal subtrees for the same node.
        words = tuple(Word(f"w{n}", rng.choice("NVD")) for n in range(rng.randint(1, 9)))
        sentences.append(Sentence(words, random_tree(rng, len(words), continuous=True)))
    return sentences, list(map(to_nltk, sentences))


def count_agreed_matches(text, sentences, trees):
    pattern = Pattern(text)
    ours = [sorted({match.node for match in pattern.find(sentence)}) for sentence in sentences]
    assert ours == tgrep_numbers(text, trees), text
    return sum(map(len, ours))


@pytest.mark.parametrize("operator", OPERATORS.split())
def test_each_operator(corpus, operator):
    texts = [f"/^[A-Z]/ {operator} {target}" for target in ("NP", "N", "*", "w1")]
    texts.append(f"/^[A-Z]/ !{operator} VP")
    counts = [count_agreed_matches(text, *corpus) for text in texts]
    assert counts[2] > 0


def random_relations(rng, depth):
    def relation():
        negation = "!" * (rng.random() < 0.3)
        if depth and rng.random() < 0.25:
            return f"{negation}[{random_relations(rng, depth - 1)}]"
        node = rng.choice(NAMES)
        if depth and rng.random() < 0.4:
            node = f"({node} {random_relations(rng, depth - 1)})"
        return f"{negation}{rng.choice(OPERATORS.split())} {node}"

    return (
        relation() if rng.random() < 0.5 else relation() + rng.choice("& |").center(3) + relation()
    )


def test_random_patterns(corpus):
    rng = random.Random(2)
    texts = [f"{rng.choice(NAMES)} {random_relations(rng, 2)}" for _ in range(80)]
    assert sum(count_agreed_matches(text, *corpus) > 0 for text in texts) > 30


def test_craft(test_data):
    reader = read_treebank(test_data / "treebanks/en-craft/craft.tar.xz", format="bracket")
    sentences = list(islice(reader, 60))
    trees = list(map(to_nltk, sentences))
    for text in ("NP < PP", "VP << (NP !< DT)", "DT . JJ", "NP $.. VP", "PP <, (IN < of)"):
        assert count_agreed_matches(text, sentences, trees) > 0
