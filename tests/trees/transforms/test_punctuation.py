import random

import pytest

from spacy_multipointer.treebanks import read_treebank
from spacy_multipointer.trees import Sentence, Word, count_gaps
from spacy_multipointer.trees.transforms.paired_marks import find_pairs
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
        words = tuple(Word(rng.choice('aaaa,()"')) for _ in range(rng.randint(1, 12)))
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


def spaced(text):
    """Words in which `_` stands for a space."""
    return [Word(part.strip("_"), space_after=part.endswith("_")) for part in text.split()]


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("a_ ( b_ [ c ] )_ d", [(1, 6), (3, 5)]),
        ("1 )_ a_ ( b", []),
        ("„ a “_ b_ » c «", [(0, 2), (4, 6)]),
        ("“ a_ ‘ b ’ ”", [(0, 5), (2, 4)]),
        # The first quotation began in an earlier sentence.
        ('a , "_ b ,_ " c "', [(5, 7)]),
        ("the_ boys '_ and_ girls '_ toys", []),
        ("( a_ “ b )_ c ”", [(0, 4)]),
    ],
)
def test_marks_find_their_partners(text, pairs):
    assert find_pairs(spaced(text)) == pairs


@pytest.mark.parametrize(
    ("brackets", "paired", "single"),
    [
        (
            "(ROOT (S (NP (N 0=a) (NP (A 2=b) (N 3=c))) (V 5=d)) (LET 1=#LRB#) (LET 4=#RRB#))",
            "(S (NP a ( (NP b c) )) d)",
            "(S (NP a ( (NP b c)) ) d)",
        ),
        (
            "(ROOT (S (V 0=a) (S (N 2=b) (V 3=c))) (LET 1=“) (LET 4=.) (LET 5=”))",
            "(S a “ (S b c) . ”)",
            "(S a “ (S b c)) . ”",
        ),
        (
            "(ROOT (S (NP (A 1=a) (N 2=b)) (V 5=c)) (LET 0=“) (LET 3=”) (LET 4=,))",
            "(S “ (NP a b) ” , c)",
            "“ (S (NP a b) ” , c)",
        ),
    ],
)
def test_both_marks_of_a_pair_join_one_phrase(brackets, paired, single):
    assert show(attach_punctuation(parse(brackets))) == paired
    assert show(attach_punctuation(parse(brackets), paired_marks=False)) == single


def test_a_pair_is_cut_only_by_a_phrase_that_crosses_its_words():
    rng, n_pairs = random.Random(0), 0
    for _ in range(1500):
        words = tuple(Word(rng.choice("aaaaa,()[]")) for _ in range(rng.randint(3, 14)))
        source = random_tree(rng, len(words))
        tree = attach_punctuation(move_punctuation_to_root(Sentence(words, source))).tree
        phrases = [{n for n in tree.yields[p] if words[n].text == "a"} for p in tree.phrases]
        if tree.is_discontinuous or not all(phrases):
            continue
        for opening, closing in find_pairs(words):
            inside = {n for n in range(opening, closing) if words[n].text == "a"}
            if not any(own & inside and own - inside and inside - own for own in phrases):
                n_pairs += 1
                assert tree.nodes[opening].parent == tree.nodes[closing].parent
    assert n_pairs > 100
