"""The cleaning of MASC's trees, and hyphenated words both whole and split."""

import random

import pytest

from scripts.corpora import masc
from scripts.corpora.files import File
from scripts.corpora.hyphens import join_hyphenated, split_hyphenated, vary_hyphens
from spacy_multipointer.treebanks.formats.bracket import format_tree


def read(*trees):
    return masc.read("\n".join(f"( {tree})" for tree in trees).encode())


def clean(tree):
    (sentence,) = masc.clean(read(tree))
    return sentence


def flat(tagged):
    pairs = (word.rsplit("_", 1) for word in tagged.split())
    return f"(S {' '.join(f'({tag} {text})' for text, tag in pairs)})"


def brackets(sentence):
    return format_tree(sentence)[2:-1]


@pytest.mark.parametrize(
    ("tagged", "text"),
    [
        ("<TURN>_CODE We_PRP RSQUOre_VBP gon_VBG na_TO {TEXT:gonna}_CODE /_SU", "We're gonna"),
        ("Do_VB n?t_RB pay_VB $_$ 5_CD ,_, Ann_NNP !_.", "Don't pay $5, Ann!"),
        ("<bracket>_CODE tea_NN $$_SYM milk_NN <$$bracket>_CODE", "[tea/milk]"),
        ("the_DT cats_NNS ?_POS ice_NN ?_HYPH cold_JJ milk_NN", "the cats' ice-cold milk"),
        ("one_CD thing_NN ?_, sleep_NN", "one thing—sleep"),
        ("pages_NNS 3_CD ?_SYM 5_CD", "pages 3–5"),
        ('She_PRP said_VBD ,_, "_" Go_VB home_NN', 'She said, "Go home'),
        ('Go_VB home_NN ,_, "_" she_PRP said_VBD', 'Go home," she said'),
        ('"_" Why_WRB ?_, "_" ?_.', '"Why?"'),
        ("a_DT “_`` big_JJ ”_'' dog_NN", 'a "big" dog'),
    ],
)
def test_the_text_is_what_someone_typed(tagged, text):
    assert clean(flat(tagged)).text == text


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (
            "(NP (NN tea) (CODE -LRB-) (REF (NP (NNP Lee))) (CODE -RRB-))",
            "(NP (NN tea) (PRN (-LRB- -LRB-) (NP (NNP Lee)) (-RRB- -RRB-)))",
        ),
        (
            '(S-IMP (" ") (EDITED (VB go)) (PP-CLR-LOC-LOC (IN (IN in)) (PRO$ its)) (" "))',
            "(S (`` \") (X (VB go)) (PP-LOC-CLR (IN in) (PRP$ its)) ('' \"))",
        ),
        (
            "(SBAR (WHNP-1 (WP who)) (S (NP-SBJ (-NONE- *T*-1)) (VP (VBD won) (CD (-NONE- 0)))))",
            "(SBAR (WHNP-1 (WP who)) (S (NP-SBJ (-NONE- *T*-1)) (VP (VBD won) (CD 0))))",
        ),
    ],
)
def test_the_tree_has_penn_labels_and_keeps_its_traces(tree, expected):
    assert brackets(clean(tree)) == expected


def test_only_the_training_split_is_filtered():
    junk = [flat("www.example.org_ADD"), flat("TNF-?_NN rose_VBD"), "(EQUA (NN x))"]
    unreadable = ["(CODE <TURN>)", "(S ( (NN odd)))"]
    trees = [*["(S\n\xa0\xa0(UH Thanks))"] * 3, *junk, *unreadable]
    assert len(list(masc.clean(read(*trees)))) == 6
    assert [s.text for s in masc.for_training(read(*trees), random.Random(0))] == ["Thanks"] * 2


def test_most_speakers_names_are_left_out_of_training():
    turns = (f"(S (REF (NP (NNP ANN))) (: :) (VB Take) (CD {n}))" for n in range(40))
    first = [s.words[0].text for s in masc.for_training(read(*turns), random.Random(0))]
    assert set(first) == {"ANN", "Take"}
    assert first.count("Take") > first.count("ANN")


SPLIT = "(NP (DT a) (NML (JJ long) (HYPH -) (NN term)) (NN plan))"
WHOLE = "(NP (DT a) (JJ long-term) (NN plan))"
ACROSS = "(ADJP (NML (NNP New) (NNP York)) (HYPH -) (VBN based))"


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (SPLIT, WHOLE),
        ("(NP (NN check) (HYPH -) (NNS ups))", "(NP (NNS check-ups))"),
        ("(ADJP-PRD (RB well) (HYPH -) (VBN fed))", "(ADJP-PRD (JJ well-fed))"),
        (ACROSS, ACROSS),
    ],
)
def test_a_joined_word_has_the_penn_treebanks_tree(tree, expected):
    assert brackets(join_hyphenated(clean(tree))) == expected


def test_a_whole_word_is_split_if_its_parts_are_known():
    assert brackets(split_hyphenated(clean(WHOLE), {"long": "JJ", "term": "NN"})) == SPLIT
    assert brackets(split_hyphenated(clean(WHOLE), {"long": "JJ"})) == WHOLE


def test_both_spellings_come_of_either():
    varied = vary_hyphens([clean(SPLIT)] * 20 + [clean(WHOLE)] * 20, random.Random(0))
    assert set(map(brackets, varied[:20])) == set(map(brackets, varied[20:])) == {SPLIT, WHOLE}


def test_a_joined_word_has_the_arc_and_tags_of_its_head():
    rows = [
        "1 well well ADV RB _ 3 advmod _ SpaceAfter=No",
        "2 - - PUNCT HYPH _ 1 punct _ SpaceAfter=No",
        "3 fed feed VERB VBN _ 4 amod _ _",
        "4 cats cat NOUN NNS _ 0 root _ _",
    ]
    (sentence,) = File("arcs", "\n".join(rows).replace(" ", "\t").encode(), None).sentences()
    joined = join_hyphenated(sentence)
    assert joined.text == "well-fed cats"
    assert joined.words[0][:4] == ("well-fed", "VBN", "VERB", "well-fed")
    assert (joined.dependencies.heads[0], joined.dependencies.labels[0]) == (1, "amod")
