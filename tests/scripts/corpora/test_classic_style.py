"""The rules that give MASC's and CRAFT's trees the classic Penn style."""

import pytest

from scripts.corpora.classic_style import in_classic_style
from scripts.corpora.files import File


def read(brackets, root="ROOT"):
    (sentence,) = File("a.mrg", f"({root} {brackets})".encode(), None).sentences()
    return sentence


CONVERSIONS = [
    (
        "(UCP (NP (NN Note)) (: :) (S (NP-SBJ (PRP we)) (VP (VBP talk))))",
        "(S (NP (NN Note)) (: :) (S (NP-SBJ (PRP we)) (VP (VBP talk))))",
    ),
    (
        "(NP (NML (NML (NN tea)) (CC and) (NML (JJ hot) (NN milk))) (NNS cups))",
        "(NP (NML (NN tea) (CC and) (NML (JJ hot) (NN milk))) (NNS cups))",
    ),
    (
        "(VP (VP (VB sit)) (CONJP (CC and) (RB then)) (VP (VB talk)))",
        "(VP (VP (VB sit)) (CC and) (VP (ADVP (RB then)) (VB talk)))",
    ),
    (
        "(S (S (VP (VB Sit))) (, ,) (S (ADVP (RB so)) (NP-SBJ (PRP we)) (VP (VBP talk))))",
        "(S (S (VP (VB Sit))) (, ,) (CC so) (S (NP-SBJ (PRP we)) (VP (VBP talk))))",
    ),
    (
        "(VP (VBD kept) (NP (PRP it)) (S-CLR (ADJP-PRD (JJ warm))))",
        "(VP (VBD kept) (S (NP-SBJ (PRP it)) (ADJP-PRD (JJ warm))))",
    ),
    (
        "(ADJP (ADJP (RB very) (JJ fond)) (PP (IN of) (NP (NN tea))))",
        "(ADJP (RB very) (JJ fond) (PP (IN of) (NP (NN tea))))",
    ),
    (
        "(NP (NP (DT a) (NN plan)) (S (VP (TO to) (VP (VB win)))))",
        "(NP (DT a) (NN plan) (S (VP (TO to) (VP (VB win)))))",
    ),
    (
        "(PP-PRP (IN in) (NP (NP (NN order)) (S (VP (TO to) (VP (VB win))))))",
        "(SBAR-PRP (IN in) (NN order) (S (VP (TO to) (VP (VB win)))))",
    ),
    (
        "(NP (NP (QP (JJS most) (IN of)) (DT the) (NNS cups)) (PP (IN on) (NP (NN sale))))",
        "(NP (NP (JJS most)) (PP (IN of)"
        " (NP (NP (DT the) (NNS cups)) (PP (IN on) (NP (NN sale))))))",
    ),
    (
        "(NP (QP (JJR less) (IN than)) (DT an) (NN hour))",
        "(NP (QP (JJR less) (IN than) (DT an)) (NN hour))",
    ),
    (
        "(UCP (S (VP (VB Sit))) (CC and) (S (NP-SBJ (PRP we)) (VP (VBP talk))))",
        "(S (S (VP (VB Sit))) (CC and) (S (NP-SBJ (PRP we)) (VP (VBP talk))))",
    ),
    (
        "(NP (NP (NP (NNS maps)) (PP (IN of) (NP (NNP Peru)))) (VP (VBN sold)))",
        "(NP (NP (NNS maps)) (PP (IN of) (NP (NNP Peru))) (VP (VBN sold)))",
    ),
    (
        "(SQ (WHNP-SBJ (WP Who)) (VP (VBZ is) (NP-PRD (DT the) (NN cook))))",
        "(SQ (WHNP-PRD (WP Who)) (VBZ is) (NP-SBJ (DT the) (NN cook)))",
    ),
    (
        "(VP (VBZ enables) (NP (PRP us)) (S (VP (TO to) (VP (VB win)))))",
        "(VP (VBZ enables) (S (NP-SBJ (PRP us)) (VP (TO to) (VP (VB win)))))",
    ),
    (
        "(VP (VBD was) (ADVP-MNR (RB badly)) (VP (VBN hurt)))",
        "(VP (VBD was) (VP (ADVP-MNR (RB badly)) (VBN hurt)))",
    ),
    (
        "(SBAR (ADVP (RB only)) (IN if) (S (NP-SBJ (PRP it)) (VP (VBZ rains))))",
        "(SBAR (RB only) (IN if) (S (NP-SBJ (PRP it)) (VP (VBZ rains))))",
    ),
    ("(PP (TO to) (NP (NP (NNP Peru))))", "(PP (IN to) (NP (NNP Peru)))"),
]


@pytest.mark.parametrize(("later", "classic"), CONVERSIONS)
def test_a_later_tree_becomes_classic_and_stays_so(later, classic):
    expected = read(classic)
    for source in (later, classic):
        # MASC's outermost brackets have no label.
        found = in_classic_style(read(source, root=""))
        assert (found.words, found.tree) == (expected.words, expected.tree)


@pytest.mark.parametrize(
    "tree",
    [
        "(ADJP (ADJP (JJR taller)) (PP (IN than) (NP (PRP me))))",
        "(ADJP (ADJP (RB so) (JJ tall)) (SBAR (IN that) (S (NP-SBJ (PRP it)) (VP (VBD fell)))))",
        "(NP (NP (PRP it)) (S (VP (TO to) (VP (VB win)))))",
        "(NP (NP (DT a) (NN cup)) (SBAR (S (WHNP-SBJ (WDT that)) (VP (VBD fell)))))",
        "(NP (NML (NN tea) (NN cup)) (NN shop))",
        "(UCP (NP (DT a) (NN cook)) (CC and) (ADJP (JJ proud)))",
        "(SQ (WHNP-SBJ (WP Who)) (VP (VBZ is) (NP-PRD (DT a) (NN cook))))",
        "(VP (VBD told) (NP (PRP us)) (S (VP (TO to) (VP (VB win)))))",
    ],
)
def test_what_both_styles_share_stays(tree):
    assert in_classic_style(read(tree)).tree == read(tree).tree
