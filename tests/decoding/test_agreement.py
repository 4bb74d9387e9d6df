"""Conventions, the conflicts that depart from them, and how a sentence's trees settle those."""

import random
from collections import Counter

import numpy as np
import pytest

from spacy_multipointer.decoding.agreement.conflicts import TreePairs
from spacy_multipointer.decoding.agreement.conventions import ARCS, EXITS, Costs
from spacy_multipointer.decoding.agreement.reconciling import reconcile
from spacy_multipointer.decoding.dependencies.decoder import DependencyDraft
from spacy_multipointer.decoding.pointer.decoder import PointerDecoder
from spacy_multipointer.decoding.search.trees import ExactDecoder
from spacy_multipointer.decoding.spans.decoder import SpanDecoder, span_labels
from spacy_multipointer.training.conventions import learn_conventions
from spacy_multipointer.trees import DependencyTree, Sentence
from spacy_multipointer.trees.transforms.augmented import decode, encode
from spacy_multipointer.trees.transforms.heads import mark_heads
from tests.decoding.made_up_scores import arc_scores, layout, span_scores
from tests.random_trees import LABELS, random_dependencies, random_tree
from tests.trees.transforms.notation import parse

RELATIONS = ["ROOT", "obj", "obl", "nmod"]
FLAT = "(ROOT (VP (VB saw) (NN men) (NN there)))"
NESTED = "(ROOT (VP (VB saw) (NP (NN men) (NN there))))"


def treebank(*kinds):
    """Each kind is a count, brackets, and the head and relation of the last word."""
    sentences = []
    for count, brackets, head, relation in kinds:
        own = mark_heads(parse(brackets), "en")
        arcs = DependencyTree((-1, 0, head), ("root", "obj", relation))
        sentences += [Sentence(own.words, own.tree, arcs)] * count
    return sentences


@pytest.fixture(scope="module")
def conventions():
    return learn_conventions(treebank((900, FLAT, 0, "obl"), (900, NESTED, 1, "nmod")), None)


def cost_of_two_exits(conventions):
    costs = Costs(conventions, RELATIONS, 1.5)
    return costs.exits[costs.categories.index("NP"), 1, 2]


def test_what_the_treebank_does_is_free_and_what_it_avoids_has_a_cost(conventions):
    assert cost_of_two_exits(conventions) > 2
    other = treebank((900, NESTED, 0, "obl"), (900, NESTED, 1, "nmod"))
    assert cost_of_two_exits(learn_conventions(other, None)) == 0


def test_a_small_treebank_shows_no_convention():
    few = treebank((20, FLAT, 0, "obl"), (20, NESTED, 1, "nmod"))
    costs = Costs(learn_conventions(few, None), RELATIONS, 1.5)
    assert not (costs.exits.any() or costs.arcs.any() or costs.of_heads(["NP", "VP"]).any())


def test_a_few_new_trees_add_their_convention_to_the_old_ones(conventions):
    adapted = learn_conventions(treebank((2, NESTED, 0, "obl")), conventions)
    costs = Costs(adapted, RELATIONS, 1.5)
    assert cost_of_two_exits(adapted) == 0
    assert costs.arcs[costs.categories.index("VP"), RELATIONS.index("nmod")] > 0


def plain_conflicts(tree, heads):
    """Count the phrases that two arcs leave, and the arcs whose phrase holds the head's head."""
    # A unary chain counts once.
    phrases = {tree.yields[phrase] for phrase in tree.phrases if len(tree.yields[phrase]) > 1}
    found = Counter()
    for words in phrases:
        found[EXITS] += sum(heads[word] not in words for word in words) > 1
    for word, head in enumerate(heads):
        over_both = [words for words in phrases if {word, head} <= set(words)]
        found[ARCS] += bool(over_both) and heads[head] in min(over_both, key=len)
    return +found


def test_the_conflicts_of_random_trees_are_those_of_their_definition():
    known = {"categories": dict.fromkeys(LABELS, 1), "relations": {}, "tags": {}}
    costs = Costs(known | {"exits": [], "arcs": [], "heads": []}, ["dep"], 1)
    costs.exits[:] = costs.arcs[:] = 1
    rng, totals = random.Random(0), Counter()
    for _ in range(400):
        n = rng.randint(1, 9)
        tree, heads = random_tree(rng, n, heads=True), random_dependencies(rng, n).heads
        arcs, none = encode(tree), np.zeros(n, np.int64)
        pairs = TreePairs(np.array(heads), none, np.zeros(n, bool), np.ones(n), costs)
        found = pairs.read_trees(list(arcs.heads), list(arcs.labels), [(0, n)]).get((0, n), [])
        places = {(own.kind, own.phrase if own.kind == EXITS else own.word) for own in found}
        assert Counter(kind for kind, _ in places) == plain_conflicts(tree, heads)
        totals.update(kind for kind, _ in places)
    assert min(totals[EXITS], totals[ARCS]) > 100


def last_word_logs(for_noun):
    """Return the scores of heads for `saw men there`, with these log-odds for `men` as the last."""
    logs = np.full((3, 4), -30, np.float32)
    logs[0, 0] = logs[1, 1] = 0
    logs[2, 1:3] = -np.logaddexp(0, [for_noun, -for_noun])
    return logs


def constituent_scores(kind, for_noun, costs, verb_phrase=9):
    """Return the scores and their decoder. `verb_phrase` is the log-odds of VP against NP."""
    labels = {"constituents": ["VP#1", "NP#1"], "functions": [""], "head_functions": [""]}
    logits, none = np.zeros((3, 3, 2)), np.zeros((3, 3, 1))
    logits[:, 0, 0], logits[:, 1, 1] = verb_phrase, 9
    columns = {"constituents": logits, "functions": none, "head_functions": none}
    scores = {"constituents": arc_scores(last_word_logs(for_noun), columns)}
    if kind == "pointer":
        return scores, PointerDecoder(ExactDecoder(), labels, [], costs.of_heads(["VP#1", "NP#1"]))
    labels |= {"phrases": ["VP", "NP"], "word_phrases": [""]}
    chart, logits = np.full((4, 4), -30, np.float32), np.zeros((4, 4, 2))
    chart[0, 3], chart[1, 3], logits[0, 3, 0], logits[1, 3, 1] = 30, for_noun, verb_phrase, 9
    columns = {"phrases": logits, "word_phrases": np.zeros((4, 4, 1))}
    columns["displaced"] = np.broadcast_to([0, -50], (4, 4, 2))
    scores["spans"] = span_scores(chart, columns)
    return scores, SpanDecoder(labels, 0, costs.of_heads(span_labels(labels)))


@pytest.mark.parametrize("kind", ["pointer", "spans"])
@pytest.mark.parametrize(
    ("by_arcs", "by_phrases", "expected"),
    [
        (-0.3, 5, ("nmod", True)),
        (-5, 0.6, ("obl", False)),
        (0.3, -5, ("obl", False)),
        (5, -0.3, ("nmod", True)),
        # Neither gives up more than the conflict costs.
        (-9, 9, ("obl", True)),
    ],
)
def test_the_tree_that_is_less_sure_yields(conventions, kind, by_arcs, by_phrases, expected):
    costs, logits = Costs(conventions, RELATIONS, 1.5), np.zeros((3, 3, 4))
    logits[1, :, 1] = logits[2, 0, 2] = logits[2, 1, 3] = 30
    arcs = arc_scores(last_word_logs(by_arcs), {"dependencies": logits})
    draft = DependencyDraft(arcs, layout(3), ExactDecoder(), None, np.zeros(3, np.int64))
    scores, decoder = constituent_scores(kind, by_phrases, costs)
    first = decoder(scores, layout(3))
    assert ((1, 2) in decode(first.arcs).yields) == (by_phrases > 0)
    tree = decode(reconcile(scores, draft, first, decoder, costs, np.ones(3)).arcs)
    assert (RELATIONS[draft.finish(0).labels[2]], (1, 2) in tree.yields) == expected


@pytest.mark.parametrize("kind", ["pointer", "spans"])
@pytest.mark.parametrize(("odds", "label"), [(-2, "VP"), (-20, "NP")])
def test_a_label_gives_way_to_one_that_fits_its_head(conventions, kind, odds, label):
    costs = Costs(conventions, RELATIONS, 1.5)
    scores, decoder = constituent_scores(kind, -9, costs, verb_phrase=odds)
    for tags, expected in ((None, "NP"), (costs.number_tags(["VB", "NN"], [0, 1, 1]), label)):
        tree = decode(decoder(scores, layout(3, tags)).arcs)
        assert tree.nodes[tree.root + 1].label == expected
