import pickle

import numpy as np
import pytest
import spacy
from spacy import displacy
from spacy.lang.nl.syntax_iterators import noun_chunks as dutch_chunks
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, DocBin, Span, Token

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.tokens.attributes import LabelColumn, write_heads
from spacy_multipointer.tokens.conversion import doc_to_sentences, sentences_to_doc
from spacy_multipointer.tokens.glossary import explain_tags
from spacy_multipointer.tokens.views.benepar import enable_benepar_extensions
from spacy_multipointer.tokens.words import Words
from tests.tokens.helpers import BOOK, TEXT, sentence

NEIGHBOUR = (
    "Anna/PROPN/12/nsubj Smith/PROPN/0/flat is/AUX/12/cop also/ADV/12/advmod my/PRON/5/nmod:poss "
    "aunt/NOUN/12/nmod:poss 's/PART/5/case very/ADV/8/advmod old/ADJ/12/amod ,/PUNCT/10/punct "
    "kind/ADJ/12/amod tennis/NOUN/12/compound coach/NOUN/-1/root in/ADP/14/case Rome/PROPN/12/nmod"
)


def english_doc():
    texts, arcs = zip(*(item.split("/", 1) for item in NEIGHBOUR.split()), strict=True)
    leaves = " ".join(f"(x {number}={text})" for number, text in enumerate(texts))
    return sentences_to_doc(spacy.blank("en").vocab, [sentence(f"(ROOT {leaves})", " ".join(arcs))])


def chunks(doc):
    return [chunk.text for chunk in doc.noun_chunks]


def test_noun_chunks_follow_universal_dependencies(gold):
    assert chunks(gold) == ["Ik", "een boek", "Zuid-Holland", "Het"]
    doc = english_doc()
    expected = ["Anna Smith", "my aunt 's very old , kind tennis coach", "Rome"]
    assert chunks(doc) == chunks(Doc(doc.vocab).from_bytes(doc.to_bytes())) == expected
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    assert chunks(doc) == expected


def test_the_chunks_of_other_parsers_labels_stay(nlp, gold):
    def own_rule(doc):
        return [doc[a:b].text for a, b, _ in dutch_chunks(doc)]

    assert chunks(gold) != own_rule(gold)
    earlier = Doc(nlp.vocab).from_bytes(gold.to_bytes(exclude=["user_data"]))
    nlp.get_pipe("random_parser")(earlier)
    assert chunks(earlier) == own_rule(earlier) == own_rule(gold)


def test_chunks_follow_corrections(gold):
    gold[0].dep_, gold[8].dep_ = "nsubj:pass", "my_label"
    gold[2].head, gold[2].dep_ = gold[4], "advmod"
    assert chunks(gold) == ["Ik", "boek", "Zuid-Holland", "Het"]


COPIES = {
    "docbin": lambda doc, vocab: next(DocBin(docs=[doc]).get_docs(vocab)),
    "json": lambda doc, vocab: Doc(vocab).from_json(doc.to_json()),
    "as_doc": lambda doc, vocab: doc[:].as_doc(),
}


@pytest.mark.parametrize("way", COPIES)
def test_chunks_survive_without_the_records(nlp, parsed, gold, way):
    assert chunks(COPIES[way](gold, nlp.vocab)) == ["Ik", "een boek", "Zuid-Holland", "Het"]
    for lang in ("en", "de"):
        doc = sentences_to_doc(spacy.blank(lang).vocab, [BOOK])
        assert chunks(COPIES[way](doc, spacy.blank(lang).vocab)) == chunks(gold)[:3]


@pytest.mark.parametrize("lang", ["en", "nl", "de"])
def test_a_stored_parse_has_its_chunks_without_a_model(gold, lang):
    docs = DocBin(docs=[gold], store_user_data=True).get_docs(spacy.blank(lang).vocab)
    assert chunks(next(docs)) == ["Ik", "een boek", "Zuid-Holland", "Het"]


def test_pipelines_without_the_plugin_are_left_alone():
    vocab, words = spacy.blank("en").vocab, ["Only", "dogs", "chase", "cats"]
    known = {"heads": [1, 2, 2, 2], "pos": ["ADV", "NOUN", "VERB", "NOUN"]}
    for last in ("dobj", "appos"):
        doc = Doc(vocab, words, deps=["advmod", "nsubj", "ROOT", last], **known)
        assert chunks(doc) == ["Only dogs", "cats"]
    assert b"multipointer" not in pickle.dumps(doc)


def test_a_language_without_a_rule_has_chunks_only_on_our_labels(gold):
    nlp = spacy.blank("xx")
    assert chunks(sentences_to_doc(nlp.vocab, doc_to_sentences(gold))) == chunks(gold)
    with pytest.raises(NotImplementedError, match="E894"):
        chunks(nlp("Het regent."))


def test_heads_keep_the_sentences_and_reach_every_token(nlp):
    doc = nlp.get_pipe("sentencizer")(nlp.make_doc(TEXT))
    starts = [sent.start for sent in doc.sents]
    nlp.get_pipe("random_parser")(doc)
    assert [sent.start for sent in doc.sents] == starts
    for sent in doc.sents:
        assert sorted(sent.root.subtree) == list(sent)


def test_heads_go_only_to_the_docs_without_any(nlp, gold):
    docs = [gold, nlp.make_doc(""), nlp.make_doc("Ja")]
    heads = np.array([-1, *[0] * 7, -1, 0, 0, -1])
    write_heads(Words(docs), heads, LabelColumn(["det"], heads * 0), overwrite=False)
    assert (gold[0].dep_, docs[2][0].dep_) == ("nsubj", "ROOT")
    write_heads(Words(docs), heads, LabelColumn(["det"], heads * 0), overwrite=True)
    assert [token.dep_ for token in gold[:2]] == ["ROOT", "det"]


def test_displacy_and_the_dependency_matcher(gold):
    picture = displacy.render(gold, jupyter=False, options={"collapse_punct": False})
    assert picture.count('class="displacy-arrow"') == 9
    matcher = DependencyMatcher(gold.vocab)
    noun = {"RIGHT_ID": "noun", "RIGHT_ATTRS": {"DEP": "obj"}}
    below = {"LEFT_ID": "noun", "REL_OP": ">>", "RIGHT_ID": "below", "RIGHT_ATTRS": {"POS": "ADP"}}
    matcher.add("extraposed", [[noun, below]])
    assert [tokens for _, tokens in matcher(gold)] == [[3, 5]]


def test_spacy_explains_our_labels(gold):
    labels = [c.label for c in gold._.constituents] + [token._.function for token in gold[:7]]
    assert all(map(spacy.explain, [*labels, "acl:relcl", "WHNP", "SBJ"]))
    assert spacy.explain("NP") == "noun phrase"
    explain_tags(["WW|pv|tgw|ev", "LET()", "obl:tmod", "LOC-PRD", "", "Q"])
    assert spacy.explain("WW|pv|tgw|ev") == "verb (pv, tgw, ev)"
    assert spacy.explain("LET()") == "punctuation"
    assert spacy.explain("obl:tmod") == "oblique nominal (tmod)"
    assert spacy.explain("LOC-PRD") == "place, predicate"


@pytest.fixture
def benepar():
    assert not Span.has_extension("parse_string")
    enable_benepar_extensions()
    yield
    for name in ("labels", "parse_string", "parent", "children", "constituents"):
        Span.remove_extension(name)
        if Token.has_extension(name):
            Token.remove_extension(name)


def test_benepar_extensions_keep_the_part_of_a_phrase_with_its_head(gold, benepar):
    first, second = gold.sents
    assert first._.parse_string == (
        "(ROOT (SMAIN (vnw Ik) (ww heb) (PPART (NP (lid een) (n boek)) (ww gelezen)"
        " (PP (vz over) (n Zuid-Holland)))) (let .))"
    )
    assert [(span.text, span._.labels) for span in second._.constituents] == [
        ("Het regent .", ("ROOT",)),
        ("Het regent", ("SMAIN",)),
        ("Het", ("NP",)),
        ("regent", ()),
        (".", ()),
    ]
    assert list(first._.children) == [gold[:7], gold[7:8]]
    assert (gold[2]._.parent, gold[5:7]._.parent, first._.parent) == (gold[2:4], gold[2:7], None)
    assert (gold[8]._.parse_string, list(gold[8:9]._.children)) == ("(NP (vnw Het))", [])
    for span in (gold[3:5], gold[:], gold[7:9], gold[:0]):
        with pytest.raises(MultipointerError, match="not a word, a sentence or a phrase"):
            span._.get("labels")


def test_benepar_extensions_show_ordinary_penn_trees(nlp, benepar):
    tree = "(ROOT (SBARQ (SQ (VP (WHNP (WP 0=What)) (VB 3=buy)) (VBD 1=did) (NP (PRP 2=you)))))"
    doc = sentences_to_doc(nlp.vocab, [sentence(tree)])
    assert doc[:]._.parse_string == (
        "(SBARQ (WHNP (WP What)) (SQ (VBD did) (NP (PRP you)) (VP (VB buy))))"
    )
    assert doc_to_sentences(doc)[0].tree.is_discontinuous


def test_benepar_extensions_on_a_unary_chain(nlp, benepar):
    doc = sentences_to_doc(nlp.vocab, [sentence("(ROOT (S (VP (VB 0=Go) (X 1=#LRB#))))")])
    assert doc[:]._.labels == ("S", "VP")
    assert doc[:]._.parse_string == "(S (VP (VB Go) (X -LRB-)))"


def test_parse_string_spells_words_as_benepar_does_and_nltk_reads_it(nlp, benepar):
    nltk = pytest.importorskip("nltk")
    tree = r"(ROOT (S ($[ 0=[) (X 1=a]{b}) (X 2=\) (X 3=c\) (X 4=-LRB-d)))".replace("\\", "#x5C#")
    parse = sentences_to_doc(nlp.vocab, [sentence(tree)])[:]._.parse_string
    assert nltk.Tree.fromstring(parse).pos() == [
        ("-LSB-", "$-LRB-"),
        *((word, "X") for word in ["a-RSB--LCB-b-RCB-", "\\", "c\\", "-LRB-d"]),
    ]


@pytest.mark.parametrize("text", [" \n", "\t", "\n\n"])
def test_benepar_extensions_are_empty_on_white_space(nlp, benepar, text):
    doc = nlp(text)
    (sent,) = doc.sents
    for owner in (sent, doc[0]):
        assert (owner._.parse_string, owner._.labels, owner._.parent) == ("", (), None)
    assert list(sent._.children) == list(sent._.constituents) == []
