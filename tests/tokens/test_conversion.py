import random
from dataclasses import replace

import pytest
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_multipointer.tokens.conversion import doc_to_sentences, sentences_to_doc
from spacy_multipointer.tokens.storage.records import write_layers
from spacy_multipointer.tokens.words import Words
from spacy_multipointer.trees import DependencyTree, ExtraRow, SecondaryEdge, Sentence, Word
from tests.random_trees import random_dependencies, random_tree
from tests.tokens.helpers import BOOK, RAIN, sentence


def random_sentence(rng):
    n_words, pick = rng.randint(1, 8), rng.choice
    words = tuple(
        Word(
            pick(["a", "b-c", ".", "d e", "é\u00a0f"]),
            tag=pick([None, "N(soort,ev)"]),
            pos=pick([None, "NOUN", "n"]),
            lemma=pick([None, "_", "a"]),
            morph=pick([None, "A=1", "B=2,1|A=2", "Nom.Sg", "A=1|A=2", "POS=x"]),
            space_after=rng.random() < 0.7,
            enhanced=pick([None, "1:nsubj"]),
            misc=pick([None, "Gloss=x"]),
        )
        for _ in range(n_words)
    )
    tree = random_tree(rng, n_words, heads=True)
    nodes = list(tree.nodes)
    nodes[-1] = nodes[-1]._replace(morph=pick([None, "Pl"]))
    nodes[n_words] = nodes[n_words]._replace(label=pick(["ROOT", "VROOT"]))
    edges = pick([(), (SecondaryEdge(0, len(nodes) - 1, "su"),)])
    two_roots = DependencyTree((-1,) * n_words, ("ROOT",) * n_words, (0.5,) * n_words)
    return Sentence(
        words,
        pick([None, replace(tree, nodes=tuple(nodes), secondary_edges=edges)]),
        pick([None, random_dependencies(rng, n_words), two_roots]),
        pick([None, "s1"]),
        pick([(), ("a comment",)]),
        pick([(), (ExtraRow(0, ("1-2", "zum")),)]),
    )


def test_sentences_survive_a_docbin():
    rng, vocab = random.Random(0), Vocab()
    groups = [[random_sentence(rng) for _ in range(rng.randint(0, 4))] for _ in range(150)]
    docs = [sentences_to_doc(vocab, group) for group in groups]
    for doc, group in zip(docs, groups, strict=True):
        assert [len(sent) for sent in doc.sents] == [len(each.words) for each in group]
    data = DocBin(docs=docs, store_user_data=True).to_bytes()
    loaded = DocBin(store_user_data=True).from_bytes(data).get_docs(Vocab())
    assert list(map(doc_to_sentences, loaded)) == groups


def test_tokens_get_the_annotation_that_their_sentence_has(nlp):
    doc = sentences_to_doc(nlp.vocab, [replace(BOOK, dependencies=None), RAIN])
    assert not any(token.has_head() or token.has_dep() for token in doc[:8])
    assert [(t.tag_, t.pos_, t.head.i, t.dep_) for t in doc[8:10]] == [
        ("vnw", "PRON", 9, "nsubj"),
        ("ww", "VERB", 9, "ROOT"),
    ]


def test_empty_elements_and_blank_words_are_dropped(nlp):
    traced = sentence("(ROOT (S (NP (-NONE- 0=*)) (VP (VB 1=Go) (X 2=x))))")
    blank = replace(traced, words=(*traced.words[:2], Word("\u00a0")))
    doc = sentences_to_doc(nlp.vocab, [blank, sentence("(ROOT (-NONE- 0=*))")])
    assert [tree.to_discbracket() for tree in doc._.trees] == ["(ROOT (S (VP (VB 0=Go))))"]


def test_notes_on_a_tree_go_when_it_is_replaced(nlp):
    tree = replace(RAIN.tree, secondary_edges=(SecondaryEdge(1, 5, "su"),))
    doc = sentences_to_doc(nlp.vocab, [replace(RAIN, tree=tree, id="7")])
    write_layers(Words([doc]), {"unaries": {"labels": ["", "", ""]}})
    [result] = doc_to_sentences(doc)
    assert (result.tree.secondary_edges, result.id) == ((), "7")


def test_white_space_becomes_spacing(parsed):
    assert [each.text for each in doc_to_sentences(parsed)][:2] == [
        "Ik las een boek over Delft.",
        "Het was mooi.",
    ]


@pytest.mark.parametrize(
    ("annotation", "expected"),
    [
        ({}, [None]),
        ({"sent_starts": [1, 0, 0, 1]}, [None, None]),
        (
            {"heads": [1, 2, 2, 3], "deps": ["nsubj", "dep", "ROOT", "ROOT"]},
            [DependencyTree((1, -1), ("nsubj", "root")), DependencyTree((-1,), ("root",))],
        ),
    ],
)
def test_a_plain_doc_gives_spacys_own_annotation(annotation, expected):
    doc = Doc(Vocab(), ["Het", "\n", "regent", "Ja"], **annotation)
    sentences = doc_to_sentences(doc)
    assert [each.dependencies for each in sentences] == expected
    assert [word.text for each in sentences for word in each.words] == ["Het", "regent", "Ja"]
