"""`multitask_parser` with a `span_size`."""

from dataclasses import replace

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed

from spacy_multipointer import (
    MultipointerError,
    MultipointerWarning,
    doc_to_sentences,
    mark_heads,
    read_treebank,
    resolve_traces,
    sentences_to_doc,
)

TREES = """
( (SBARQ (WHNP-1 (WP What)) (SQ (VBD did) (NP-SBJ (PRP she)) (VP (VB paint) (NP (-NONE- *T*-1))))
  (. ?)) )
( (S (NP-SBJ (NP (DT A) (NN letter)) (SBAR (-NONE- *ICH*-1))) (VP (VBD came) (ADVP-TMP (RB today))
  (SBAR-1 (IN that) (S (NP-SBJ (NN nobody)) (VP (VBD opened))))) (. .)) )
( (S (NP-SBJ (PRP We)) (VP (VBP hope) (S (VP (TO to) (VP (VB stay))))) (. .)) )
( (S (VP (VB Stop))) )
"""
ENCODER = {"@architectures": "multipointer.SentenceEncoder.v1", "width": 48, "depth": 1}
MODEL = {"tok2vec": ENCODER, "decoder_size": 0, "arc_size": 32, "label_size": 32, "span_size": 32}


@pytest.fixture(scope="module")
def gold(tmp_path_factory):
    path = tmp_path_factory.mktemp("spans") / "trees.mrg"
    path.write_text(TREES)
    return [mark_heads(resolve_traces(sentence), "en") for sentence in read_treebank(path)]


@pytest.fixture(scope="module")
def folder(gold, tmp_path_factory):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("multitask_parser", "parser", config={"model": MODEL, "dependencies": False})
    examples = [Example(make_doc(nlp, s), sentences_to_doc(nlp.vocab, [s])) for s in gold]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.01
    for _ in range(80):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(path := tmp_path_factory.mktemp("model"))
    return path


def make_doc(nlp, sentence):
    return Doc(nlp.vocab, [word.text for word in sentence.words])


def parse(nlp, gold):
    docs = nlp.pipe(make_doc(nlp, sentence) for sentence in gold)
    return [sentence.tree for doc in docs for sentence in doc_to_sentences(doc)]


def without_confidences(tree):
    return [node._replace(confidence=None) for node in tree.nodes if node.parent >= 0]


def test_it_learns_gaps_unary_chains_heads_and_functions(folder, gold):
    assert [sentence.tree.is_discontinuous for sentence in gold] == [True, True, False, False]
    for tree, sentence in zip(parse(spacy.load(folder), gold), gold, strict=True):
        assert without_confidences(tree) == without_confidences(sentence.tree)
        assert all(0.5 < tree.nodes[phrase].confidence <= 1 for phrase in tree.phrases)


@pytest.mark.parametrize("setting", [{"constituent_decoder.projective": True}, {"gap_cost": 100}])
def test_gaps_can_be_ruled_out_and_the_phrases_stay(folder, gold, setting):
    config = {f"components.parser.{name}": value for name, value in setting.items()}
    for tree, sentence in zip(parse(spacy.load(folder, config=config), gold), gold, strict=True):
        assert not tree.is_discontinuous
        assert len(tree.phrases) == len(sentence.tree.phrases)


@pytest.mark.parametrize(
    "setting",
    [{"gap_weight": 1.0}, {"constituent_decoder": {"@misc": "multipointer.BeamDecoder.v1"}}],
    ids="".join,
)
def test_a_setting_without_effect_is_refused(setting):
    with pytest.raises(MultipointerError, match=f"{''.join(setting)} .* no effect with span"):
        spacy.blank("en").add_pipe("multitask_parser", config={"model": MODEL, **setting})
    unused = {"model": MODEL, "constituents": False, **setting}
    assert not spacy.blank("en").add_pipe("multitask_parser", config=unused).scores_spans


def test_a_setting_without_effect_is_refused_after_loading_too(folder, gold):
    nlp = spacy.load(folder)
    assert all(parse(nlp, gold))
    nlp.get_pipe("parser").gap_weight = 1.0
    with pytest.raises(MultipointerError, match="no effect with span scores"):
        parse(nlp, gold)


def test_a_sentence_does_not_depend_on_its_batch(folder, gold):
    nlp = spacy.load(folder)
    unseen = [replace(s, words=s.words[::-1]) for s in gold]
    for tree, sentence in zip(parse(nlp, unseen), unseen, strict=True):
        assert without_confidences(tree) == without_confidences(*parse(nlp, [sentence]))


def test_white_space_and_overlong_sentences_get_one_tree(folder):
    nlp = spacy.blank("en")
    nlp.add_pipe("multipointer", config={"model": str(folder), "max_length": 6})
    with pytest.warns(MultipointerWarning, match="in parts"):
        docs = list(nlp.pipe(["", " \n", "\nWhat did  she paint, we hope to stay, today ?"]))
    assert [len(doc._.trees) for doc in docs] == [0, 0, 1]
    assert list(docs[2]._.trees[0].tokens) == [token for token in docs[2] if not token.is_space]
    assert docs[2]._.constituents
