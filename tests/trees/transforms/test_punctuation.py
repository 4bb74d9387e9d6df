import random

import pytest

from spacy_multipointer.treebanks import read_treebank
from spacy_multipointer.trees import Sentence, Word, count_gaps
from spacy_multipointer.trees.transforms.punctuation import (
    attach_punctuation,
    is_punctuation,
    move_punctuation_to_root,
)
from tests.random_trees import random_tree
from tests.trees.transforms.notation import parse, show


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        (Word(","), True),
        (Word("``"), True),
        (Word("。"), True),
        (Word("=", "let"), True),
        (Word("*", "$("), True),
        (Word("|", "LET()"), True),
        (Word("~", pos="PUNCT"), True),
        (Word("%", "NN"), False),
        (Word("$", "$"), False),
        (Word("'", "POS"), False),
        (Word("let", "VB"), False),
        (Word("-", "-NONE-", is_empty=True), False),
    ],
)
def test_punctuation_is_told_by_tag_or_by_form(word, expected):
    assert is_punctuation(word) is expected


def test_inner_punctuation_joins_the_lowest_phrase_around_it_and_outer_stays():
    sentence = parse(
        '(ROOT ($[ 0=") (S (NP (A 1=a) (A 3=b) (N 4=c)) (V 6=d)) ($, 2=,) ($, 5=,) ($. 7=.))'
    )
    attached = attach_punctuation(sentence)
    assert show(attached) == '" (S (NP a , b c) , d) .'
    assert move_punctuation_to_root(attached) == sentence


def test_punctuation_that_makes_no_gap_stays_in_its_phrase():
    sentence = parse("(TOP (S (NP (N a) (PRN (, ,) (N b) (, ,))) (V c) (. .)))")
    assert attach_punctuation(sentence) == sentence


def test_a_phrase_of_punctuation_alone_is_not_lost():
    sentence = parse("(TOP (S (N a) (X (: -) (: -)) (V b) (. .)))")
    assert show(move_punctuation_to_root(sentence)) == "(S a (X - -) b) ."


def test_attached_punctuation_makes_no_gap_and_changes_no_bracket():
    rng = random.Random(0)
    for _ in range(500):
        words = tuple(Word(rng.choice("aa,")) for _ in range(rng.randint(1, 12)))
        sentence = Sentence(words, random_tree(rng, len(words)))
        attached = attach_punctuation(sentence)
        assert attach_punctuation(attached) == attached
        rooted = move_punctuation_to_root(sentence).tree
        kept = [
            n for n, w in enumerate(words) if w.text == "a" or rooted.nodes[n].parent > len(words)
        ]
        bare = sentence.tree.select_words(kept)
        assert attached.tree.select_words(kept) == bare
        assert gaps(attached.tree) == gaps(bare)


def test_alpino_keeps_only_the_gaps_that_words_make(test_data):
    for sentence in read_treebank(test_data / "reference/alpino-dev.discbracket"):
        words = [n for n, word in enumerate(sentence.words) if not is_punctuation(word)]
        assert gaps(attach_punctuation(sentence).tree) == gaps(sentence.tree.select_words(words))


def gaps(tree):
    return sum(count_gaps(tree.yields[phrase]) for phrase in tree.phrases)
