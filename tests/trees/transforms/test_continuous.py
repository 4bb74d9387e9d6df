import random
import re
from collections import Counter
from dataclasses import replace

import pytest

from spacy_multipointer import (
    Sentence,
    attach_punctuation,
    drop_empty,
    drop_functions,
    mark_heads,
    resolve_traces,
)
from spacy_multipointer.treebanks.formats.bracket import format_tree
from spacy_multipointer.trees import ROOT_LABEL, Node, SecondaryEdge, Tree, Word
from spacy_multipointer.trees.transforms.augmented import decode, encode
from spacy_multipointer.trees.transforms.continuous import make_continuous
from spacy_multipointer.trees.transforms.punctuation import is_punctuation
from tests.random_trees import random_tree
from tests.trees.transforms.notation import parse, show

PENN_TREES = {
    "object question": "(SBARQ (WHNP-1 (WP What)) (SQ (VBD did) (NP-SBJ (PRP you))"
    " (VP (VB buy) (NP (-NONE- *T*-1)))) (. ?))",
    "subject question": "(SBARQ (WHNP-1 (WP Who)) (SQ (NP-SBJ (-NONE- *T*-1)) (VP (VBD rang)))"
    " (. ?))",
    "subject relative": "(NP (NP (NNS cats)) (, ,) (SBAR (WHNP-1 (WDT which))"
    " (S (NP-SBJ (-NONE- *T*-1)) (VP (VBP purr)))))",
    "infinitival question": "(SBAR (WHADVP-1 (WRB how)) (S (NP-SBJ (-NONE- *)) (VP (TO to)"
    " (VP (VB knit) (ADVP-MNR (-NONE- *T*-1))))))",
    "long extraction": "(SBAR (WHNP-1 (WP who)) (S (NP-SBJ (PRP we)) (VP (VBP think)"
    " (SBAR (-NONE- 0) (S (NP-SBJ (-NONE- *T*-1)) (VP (VBD won)))))))",
    "stranded preposition": "(SBAR (WHNP-1 (WP what)) (S (NP-SBJ (PRP we)) (VP (VBD paid)"
    " (PP (IN for) (NP (-NONE- *T*-1))))))",
    "fragment": "(SBAR (WHADVP-1 (WRB when)) (FRAG (ADJP (JJ ripe)) (ADVP-TMP (-NONE- *T*-1))))",
    "quotation": "(S (`` ``) (S-TPC-1 (NP-SBJ (PRP It)) (VP (VBZ leaks))) (, ,) ('' '')"
    " (NP-SBJ (PRP he)) (VP (VBD said) (S (-NONE- *T*-1))) (. .))",
    "inverted quotation": "(SINV (`` ``) (S-TPC-1 (NP-SBJ (PRP It)) (VP (VBZ leaks))) (, ,)"
    " ('' '') (VP (VBD said) (S (-NONE- *T*-1))) (NP-SBJ (NNP Ann)) (. .))",
    "inverted participle": "(SINV (VP-TPC-1 (ADVP (RB Also)) (VBN enclosed)) (VP (VBZ is)"
    " (VP (-NONE- *T*-1))) (NP-SBJ (DT a) (NN map)))",
    "topic": "(S (NP-TPC-1 (NNS Olives)) (, ,) (NP-SBJ (PRP I)) (VP (VBP like)"
    " (NP (-NONE- *T*-1))))",
    "parenthetical": "(S-1 (NP-SBJ (NNS Prices)) (PRN (, ,) (S (NP-SBJ (PRP he)) (VP (VBD said)"
    " (S (-NONE- *T*-1)))) (, ,)) (VP (MD will) (VP (VB rise))) (. .))",
    "last parenthetical": "(S-1 (NP-SBJ (NNS Prices)) (VP (VBD rose)) (PRN (, ,) (S (NP-SBJ"
    " (PRP I)) (VP (VBP think) (S (-NONE- *T*-1))))) (. .))",
    "expletive": "(S (NP-SBJ (NP (PRP It)) (S (-NONE- *EXP*-1))) (VP (MD would) (VP (VB help)"
    " (S-1 (VP (TO to) (VP (VB ask)))) (ADVP-TMP (RB now)))) (. .))",
    "expletive object": "(VP (VBP hate) (NP (NP (PRP it)) (SBAR (-NONE- *EXP*-1)))"
    " (SBAR-1 (IN that) (S (NP-SBJ (PRP you)) (VP (VBD left)))))",
    "extraposed relative": "(S (NP-SBJ (NP (DT A) (NN man)) (SBAR (-NONE- *ICH*-1))) (VP"
    " (VBD came) (, ,) (SBAR-1 (WHNP-2 (WP who)) (S (NP-SBJ (-NONE- *T*-2)) (VP (VBD sang))))))",
    "shared object": "(NP (NP (NP (NN love)) (PP (IN of) (NP (-NONE- *RNR*-1)))) (CC and) (NP (NP"
    " (NN need)) (PP (IN for) (NP (-NONE- *RNR*-1)))) (NP-1 (NN music)))",
    "shared verb": "(VP (VP (MD may) (VP (-NONE- *RNR*-1))) (CC or) (VP (MD may) (RB not)"
    " (VP (-NONE- *RNR*-1))) (VP-1 (VB go)))",
}
LABELS = ("S", "S", "SBAR", "SBARQ", "SQ", "SINV", "VP", "VP", "VP", "NP", "PP", "WHNP", "PRN")
TAGGED = "it/PRP a/DT said/VBD may/MD to/TO go/VB and/CC of/IN ,/, ?/. ``/``"
WORDS = [Word(*pair.split("/")) for pair in TAGGED.split()]


def without_doubles(brackets):
    """An NP that holds only an NP and the trace of what was extraposed becomes one with that NP."""
    return re.sub(
        r" \(NP ((?:\(\w+ \w+\) ?)+)\) \(\w+ \(-NONE- \*(EXP|ICH)\*-1\)\)", r" \1", brackets
    )


@pytest.mark.parametrize("name", PENN_TREES)
def test_resolving_traces_is_undone(name):
    original = parse(f"( {PENN_TREES[name]} )")
    expected = drop_empty(parse(f"( {without_doubles(PENN_TREES[name])} )"))
    resolved = attach_punctuation(resolve_traces(original))
    assert resolved.tree != expected.tree
    assert make_continuous(resolved) == make_continuous(resolve_traces(original)) == expected
    assert format_tree(make_continuous(mark_heads(resolved, "en"))) == format_tree(expected)
    assert show(make_continuous(drop_functions(resolved))) == show(expected)
    assert make_continuous(expected) is expected
    assert make_continuous(original) is original


def test_other_treebanks_keep_the_part_with_the_head():
    german = parse(
        "(ROOT (S (VP (PROAV 0=Darüber) (VVPP 2=nachgedacht)) (VAFIN 1=wird) (ADV 4=oft))"
        " ($, 3=,) ($. 5=.))"
    )
    assert show(make_continuous(german)) == "(S Darüber wird (VP nachgedacht) , oft) ."
    dutch = parse("(ROOT (SMAIN (NP (lid 0=Een) (n 1=man) (PP (vz 3=uit) (n 4=Ede))) (ww 2=belt)))")
    assert show(make_continuous(dutch)) == "(SMAIN (NP Een man) belt (PP uit Ede))"


@pytest.mark.parametrize(
    ("brackets", "expected"),
    [
        (
            "(ROOT (S (NP (NP (PRP 0=It)) (S (TO 2=to) (VB 3=ask))) (VP (VBZ 1=helps))))",
            "(S (NP It) (VP helps (S to ask)))",
        ),
        (
            "(ROOT (S (NP (NP (ART 0=Ein) (NN 1=Rat)) (PP (APPR 3=an) (NE 4=Uwe))) (VVFIN 2=kam)))",
            "(S (NP Ein Rat) kam (PP an Uwe))",
        ),
    ],
)
def test_a_phrase_that_loses_its_other_child_is_not_doubled(brackets, expected):
    assert show(make_continuous(parse(brackets))) == expected


def test_the_secondary_edges_of_both_doubles_stay():
    sentence = parse("(ROOT (S (NP (NP (NN 0=Rat)) (PP (PROAV 2=dazu))) (VVFIN 1=kam)))")
    clause, _, inner, _ = sentence.tree.phrases
    edges = (SecondaryEdge(inner, clause, "OA"),)
    tree = make_continuous(
        replace(sentence, tree=replace(sentence.tree, secondary_edges=edges))
    ).tree
    assert tree.secondary_edges == (SecondaryEdge(clause + 1, clause, "OA"),)


def test_a_marked_head_comes_before_the_rules():
    sentence = parse("(ROOT (S (VP (PROAV 0=Darüber) (VVPP 2=nachgedacht)) (VAFIN 1=wird)))")
    nodes = (sentence.tree.nodes[0]._replace(is_head=True), *sentence.tree.nodes[1:])
    marked = replace(sentence, tree=replace(sentence.tree, nodes=nodes))
    assert show(make_continuous(marked)) == "(S (VP Darüber) wird nachgedacht)"


def test_a_phrase_of_punctuation_raises_no_word():
    sentence = parse("(ROOT (NP (lid 0=de) (n 2=kat)) (MWU (let 1=-)))")
    assert show(make_continuous(sentence)) == "(NP de (MWU -) kat)"


def random_sentence(rng, heads):
    n_words = rng.randint(1, 12)
    tree = random_tree(
        rng,
        n_words,
        continuous=rng.random() < 0.3,
        labels=LABELS if rng.random() < 0.8 else ("NP", "PPART", "SMAIN"),
        functions=(None, None, None, "SBJ", "TPC"),
        heads=heads,
    )
    # A confidence of its own tells each phrase from the others.
    nodes = [
        node._replace(confidence=n / 100) if n > n_words else node
        for n, node in enumerate(tree.nodes)
    ]
    return Sentence(tuple(rng.choices(WORDS, k=n_words)), replace(tree, nodes=tuple(nodes)))


def phrases(tree):
    return Counter((tree.nodes[p].label, tree.nodes[p].confidence) for p in tree.phrases)


def check_any_tree(sentence, heads):
    result = make_continuous(sentence)
    tree = result.tree
    assert not tree.is_discontinuous
    assert result.words == sentence.words and phrases(tree) <= phrases(sentence.tree)
    # Only a phrase with the label of its parent can have gone.
    old = sentence.tree.nodes
    repeated = {(n.label, n.confidence) for n in old if n.label == old[n.parent].label}
    assert set(phrases(sentence.tree) - phrases(tree)) <= repeated
    assert make_continuous(result) == result
    for phrase in (tree.root, *tree.phrases):
        assert sum(tree.nodes[child].is_head for child in tree.children[phrase]) == heads
    if heads:
        assert [n[:4] for n in decode(encode(tree)).nodes] == [n[:4] for n in tree.nodes]


@pytest.mark.parametrize("heads", [True, False])
def test_any_tree_becomes_continuous_once_and_keeps_its_phrases(heads):
    rng = random.Random(0)
    for _ in range(800):
        check_any_tree(random_sentence(rng, heads), heads)


def test_punctuation_moves_no_word():
    rng = random.Random(1)
    for _ in range(600):
        sentence = random_sentence(rng, heads=False)
        kept = [n for n, word in enumerate(sentence.words) if not is_punctuation(word)]
        bare = Sentence(tuple(sentence.words[n] for n in kept), sentence.tree.select_words(kept))
        if kept and make_continuous(bare) is bare and not bare.tree.is_discontinuous:
            assert make_continuous(sentence).tree.select_words(kept) == bare.tree


def test_a_deep_tree_needs_no_recursion():
    depth = 1200
    # Each phrase has a word at either end of the sentence's halves, and so a gap.
    root = 2 * depth
    nodes = [Node(root + 1 + word % depth) for word in range(root)] + [Node(-1, ROOT_LABEL)]
    nodes += [Node(root + level, "VP") for level in range(depth)]
    sentence = Sentence((Word("go", "VB"),) * root, Tree.build(nodes, root))
    tree = make_continuous(sentence).tree
    assert not tree.is_discontinuous
    assert len(tree.phrases) == depth
