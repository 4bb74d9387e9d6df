import random
from dataclasses import replace

import pytest

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.scoring import COLLINS, Counts, Scores, judge_phrases, score
from spacy_multipointer.trees import DependencyTree, ExtraRow, Sentence, Word
from tests.random_trees import random_dependencies, random_tree
from tests.trees.transforms.notation import parse


def tree(text):
    return parse(f"(TOP {text})")


def arcs(text, heads, labels, **fields):
    words = tuple(Word(word, pos="X" if word.isalpha() else "PUNCT") for word in text.split())
    return Sentence(words, None, DependencyTree(heads, tuple(labels.split())), **fields)


@pytest.mark.parametrize("tag", ["let", "LET", "LET[]"])
def test_punctuation_is_told_from_gold_whatever_the_predicted_tags(tag):
    gold = tree(f"(S (NP (n 0=a) (n 2=b)) (ww 3=c)) ({tag} 1=*)")
    predicted = tree("(S (NP (N|ev 0=a) (SPEC|symb 1=*) (LET 2=b)) (WW|pv 3=c))")
    scores = score([gold], [predicted])
    assert scores.brackets == Counts(2, 2, 2)
    assert scores.discontinuous == Counts()


def test_evalb_leaves_out_a_sentence_whose_punctuation_tags_differ_but_not_one_without_tags():
    gold = tree("(S (N a) (: -) (V b))")
    assert score([gold], [tree("(S (N a) (N -) (V b))")], COLLINS).left_out.gold == 1
    untagged = replace(gold, words=tuple(Word(word.text) for word in gold.words))
    assert score([gold], [untagged], COLLINS).brackets == Counts(1, 1, 1)


def test_functions_are_scored_apart():
    gold = tree("(S (NP-SBJ (N a)) (NP-TMP (N b)) (V c))")
    predicted = tree("(S (NP-SBJ (N a)) (NP (N b)) (V c))")
    nodes = (predicted.tree.nodes[0]._replace(function="HD"), *predicted.tree.nodes[1:])
    scores = score([gold], [replace(predicted, tree=replace(predicted.tree, nodes=nodes))])
    assert (scores.brackets.f1, scores.function_brackets.f1) == (1, 2 / 3)
    assert scores.word_functions == Counts(2, 3, 3)


def test_attachments_with_and_without_punctuation_and_subtypes():
    gold = arcs("a b c .", (1, -1, 1, 1), "nsubj root obl:arg punct")
    scores = score([gold], [arcs("a b c .", (1, -1, 1, 2), "nsubj ROOT obl punct")])
    assert (scores.uas.f1, scores.las.f1, scores.las_no_subtypes.f1) == (3 / 4, 2 / 4, 3 / 4)
    assert (scores.uas_no_punct.f1, scores.las_no_punct.f1) == (1, 2 / 3)
    assert scores.brackets.f1 is None


def test_other_tokens_and_sentences_are_aligned_by_characters():
    gold = [tree("(S (NP (N New) (N York)) (VP (V won))) (. .)"), tree("(S (NP (N we)) (V lost))")]
    predicted = [tree("(S (NP (N NewYork)) (VP (V won.)) (NP (N we)) (V lo) (V st))")]
    scores = score(gold, predicted)
    assert scores.brackets == Counts(3, 5, 4)
    assert (scores.sentences, scores.words) == (Counts(0, 2, 1), Counts(1, 6, 5))
    assert judge_phrases(gold, predicted) == [[False, True, True, True]]


def test_a_multiword_token_is_aligned_by_its_surface():
    rows = (ExtraRow(0, ("1-2", "im")),)
    gold = arcs("in dem Hof", (2, 2, -1), "case det root", extra_rows=rows)
    assert score([gold], [arcs("im Hof", (1, -1), "case root")]).las == Counts(1, 3, 2)


def test_repeated_and_ignored_phrases_are_judged():
    gold = tree("(S (NP (N a)) (V b) (. .))")
    predicted = tree("(S (NP (NP (N a))) (V b) (X (. .)))")
    assert judge_phrases([gold], [predicted]) == [[True, True, False, None]]
    assert judge_phrases([replace(gold, tree=None)], [predicted]) == [[None] * 4]


def test_an_unparsed_sentence_is_all_misses_and_one_without_gold_counts_for_nothing():
    parsed = tree("(S (NP (N a)) (V b))")
    bare = replace(parsed, tree=None)
    assert score([parsed, parsed, bare], [parsed, bare, parsed]).brackets == Counts(2, 4, 2)


@pytest.mark.parametrize(
    ("predicted", "align", "message"),
    [
        (["a b"], True, "predicted side ends after 1, and the gold side goes on with sentence 2"),
        (["a b", "c d", "e"], False, "gold side ends after 2"),
        (["a b", "cd"], False, "sentence 2 differs at word 1: gold has 'c', predicted has 'cd'"),
        (["a b c d"], False, "sentence 1 differs at word 3: gold has the end"),
        (["a b c", "x"], True, "gold sentence 2 has 'abcd' where predicted sentence 2 has 'abcx'"),
        (["a b c"], True, "'abcd' where predicted sentence 1 has 'abc'"),
    ],
)
def test_the_first_difference_is_named(predicted, align, message):
    gold, predicted = (
        [Sentence(tuple(map(Word, text.split()))) for text in side]
        for side in (["a b", "c d"], predicted)
    )
    with pytest.raises(MultipointerError, match=message):
        score(gold, predicted, align=align)


def segment(rng, text):
    sentences, words = [], []
    while text:
        size = rng.randint(1, 2)
        words.append(Word(text[:size], "N"))
        text = text[size:]
        if not text or rng.random() < 0.25:
            layers = random_tree(rng, len(words)), random_dependencies(rng, len(words))
            sentences.append(Sentence(tuple(words), *layers))
            words = []
    return sentences


def test_counts_add_up_and_agree_with_the_verdicts_however_the_text_is_cut():
    rng = random.Random(0)
    golds, predictions, total = [], [], Scores()
    for _ in range(150):
        text = "".join(rng.choices("ab,", k=12))
        gold, predicted = segment(rng, text), segment(rng, text)
        golds, predictions = golds + gold, predictions + predicted
        total = Scores.total([total, score(gold, predicted)])
    assert score(golds, predictions) == total
    assert tuple(map(sum, zip(Counts(), *total.by_label.values(), strict=True))) == total.brackets
    verdicts = [v for found in judge_phrases(golds, predictions) for v in found if v is not None]
    assert (sum(verdicts), len(verdicts)) == (total.brackets.matched, total.brackets.predicted)
    assert score(predictions, golds).las == Counts(total.las[0], total.las[2], total.las[1])
