"""The English corpus, and the gaps that GUM's trees get."""

import pytest

from scripts import english
from scripts.corpus_files import File
from scripts.download import checksum
from scripts.gum_gaps import restore_gaps
from scripts.questions import rebuild_question
from spacy_multipointer import MultipointerError
from spacy_multipointer.training.join import join_layers


def join(brackets, arcs):
    """`arcs` has each word's `head:relation`."""
    (sentence,) = File("tree", brackets.encode(), None).sentences()
    rows = []
    for number, (word, arc) in enumerate(zip(sentence.words, arcs.split(), strict=True), 1):
        pos = {"VB": "VERB", "MD": "AUX", "JJ": "ADJ", "WR": "ADV"}.get(word.tag[:2], "NOUN")
        rows.append("\t".join([str(number), word.text, "_", pos, *"__", *arc.split(":"), *"__"]))
    other = File("arcs", "\n".join(rows).encode(), None).sentences()
    return join_layers([sentence], other, by="position")[0]


def phrases(sentence):
    if (tree := sentence.tree) is None:
        return None
    return {
        "-".join(filter(None, tree.nodes[phrase][1:3]))
        + ": "
        + " ".join(sentence.words[word].text for word in tree.yields[phrase])
        for phrase in tree.phrases
    }


def restore(brackets, arcs):
    return phrases(restore_gaps(join(brackets, arcs)))


def question(tagged, arcs):
    leaves = " ".join("({1} {0})".format(*word.split("/")) for word in tagged.split())
    return phrases(rebuild_question(join(f"(X {leaves})", arcs)))


@pytest.mark.parametrize(
    ("brackets", "arcs", "expected"),
    [
        (
            "(SBARQ (WHNP (WP What)) (SQ (VBD did) (NP-SBJ (PRP she)) (VP (VB buy))))",
            "4:obj 4:aux 4:nsubj 0:root",
            {"VP: What buy", "SQ: What did she buy"},
        ),
        (
            "(SBARQ (WHNP (WP Who)) (SQ (VBD did) (NP-SBJ (PRP he)) (VP (VB talk) (PP (IN to)))))",
            "4:obl 4:aux 4:nsubj 0:root 1:case",
            {"PP: Who to", "VP: Who talk to"},
        ),
        (
            "(NP (NP (NNS cats)) (SBAR (WHNP (WDT that)) (S (VP (VBP purr)))))",
            "0:root 3:nsubj 1:acl",
            {"WHNP-SBJ: that", "S: that purr", "VP: purr"},
        ),
        (
            "(SBARQ (NP-SBJ (WP What)) (SQ (VP (VBZ is) (NP-PRD (DT the) (NN time)))))",
            "0:root 1:cop 4:det 1:nsubj",
            {"WHNP-PRD: What", "NP-SBJ: the time"},
        ),
        (
            "(S (S (NP-SBJ (PRP We)) (VP (VBD won))) (NP-SBJ (PRP she)) (VP (VBD said)))",
            "2:nsubj 4:ccomp 4:nsubj 0:root",
            {"VP: We won said", "S-TPC: We won"},
        ),
        (
            "(S (NP-SBJ (PRP It)) (VP (VBZ helps) (S (VP (TO to) (VP (VB ask))))))",
            "2:expl 0:root 4:mark 2:csubj",
            {"NP-SBJ: It to ask", "VP: helps"},
        ),
    ],
    ids=["object", "stranded", "subject", "predicate", "quotation", "extraposed"],
)
def test_a_fronted_phrase_goes_where_its_dependency_says(brackets, arcs, expected):
    assert expected <= restore(brackets, arcs)


def test_a_tree_whose_gap_cannot_be_placed_is_dropped():
    brackets = "(S (NP-SBJ (NNS Men)) (VP (VBD came) (PP (IN from) (NP (NNP Rome)))))"
    assert restore(brackets, "2:nsubj 0:root 4:case 2:obl")
    assert restore(brackets, "2:nsubj 0:root 4:case 1:nmod") is None


def test_a_question_gets_its_tree_from_its_dependencies():
    found = question(
        "Which/WDT pen/NN will/MD she/PRP write/VB with/IN ?/.",
        "2:det 5:obl 5:aux 5:nsubj 0:root 2:case 5:punct",
    )
    assert found == {
        "SBARQ: Which pen will she write with ?",
        "SQ: Which pen will she write with",
        "VP: Which pen write with",
        "PP: Which pen with",
        "WHNP: Which pen",
        "NP-SBJ: she",
    }
    found = question("Is/VBZ the/DT soup/NN hot/JJ ?/.", "4:cop 3:det 4:nsubj 0:root 4:punct")
    assert found == {"SQ: Is the soup hot ?", "NP-SBJ: the soup", "ADJP-PRD: hot"}


def test_a_question_beyond_the_rules_has_no_tree():
    arcs = "3:aux 3:nsubj 0:root 5:cc 3:conj 3:punct"
    assert question("Do/VBP you/PRP sing/VB or/CC dance/VB ?/.", arcs) is None


def test_a_folder_without_the_treebanks_names_one(tmp_path):
    with pytest.raises(MultipointerError, match=r"en-ewt/ewt\.tar\.xz"):
        english.from_folder(tmp_path)


def test_the_real_treebanks_have_their_checksums_and_only_the_layers_that_count(test_data):
    files = english.from_folder(test_data / "treebanks")
    assert [checksum(files[name]) for name in files] == [s[-1] for s in english.SOURCES.values()]
    found = {
        name: (len(own), any(s.tree for s in own), any(s.dependencies for s in own))
        for name, own in english.read_split(files, "dev").items()
    }
    expected = {"ewt": (2001, False, True), "gum": (438, False, True), "craft": (2780, True, False)}
    assert found == expected
