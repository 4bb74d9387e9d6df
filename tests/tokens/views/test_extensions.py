import gc
import json
import weakref
from concurrent.futures import ThreadPoolExecutor

import nltk
import pytest
import spacy
from spacy.tokens import Doc, Token

from spacy_multipointer.errors import MultipointerError, MultipointerWarning
from spacy_multipointer.tokens import register_extensions
from spacy_multipointer.tokens.conversion import sentences_to_doc
from spacy_multipointer.tokens.storage import index
from spacy_multipointer.tokens.storage.records import read_layer, write_layers
from spacy_multipointer.tokens.words import Words
from spacy_multipointer.trees import Sentence
from tests.tokens.helpers import BOOK, RAIN, TEXT, assert_covers, describe


def test_constituents_come_parents_first_without_roots_or_words(gold):
    assert [(c.label, c.function, c.text) for c in gold._.constituents] == [
        ("SMAIN", None, "Ik heb een boek gelezen over Zuid-Holland"),
        ("PPART", "vc", "een boek gelezen over Zuid-Holland"),
        ("NP", "obj1", "een boek ... over Zuid-Holland"),
        ("PP", "mod", "over Zuid-Holland"),
        ("SMAIN", None, "Het regent"),
        ("NP", "su", "Het"),
    ]


def test_a_constituent_with_a_gap(gold):
    _, clause, phrase, modifier, *_ = gold._.constituents
    assert [token.i for token in phrase.tokens] == [2, 3, 5, 6]
    assert phrase.spans == [gold[2:4], gold[5:7]]
    assert (phrase.head, phrase.parent, phrase.confidence) == (gold[3], clause, None)
    assert phrase.children == [gold[2], gold[3], modifier]
    assert (phrase.is_discontinuous, clause.is_discontinuous) == (True, False)
    assert modifier.to_discbracket() == "(PP-mod (vz-hd 5=over) (n-obj1 6=Zuid-Holland))"
    assert repr(phrase) == "<Constituent NP 'een boek ... over Zuid-Holland'>"
    picture = phrase._repr_svg_()
    assert "Zuid-Holland" in picture and "SMAIN" not in picture


def test_roots_and_tokens(gold):
    first, second = gold._.trees
    assert [sent._.tree for sent in gold.sents] == [first, second]
    assert (first.label, first.parent) == ("ROOT", None)
    assert gold[7]._.constituent == gold._.constituents[0].parent == first
    assert (gold[0]._.function, gold[0]._.constituent.label) == ("su", "SMAIN")
    assert (gold[8]._.function, gold[8]._.constituent.label) == ("hd", "NP")
    assert second.to_discbracket().endswith("(ww-hd 1=regent)) (let 2=.))")


def test_dependencies_agree_with_the_tokens(parsed):
    for arc in parsed._.dependencies:
        assert (arc.head or arc.dependent, arc.label) == (arc.dependent.head, arc.dependent.dep_)
        assert (arc.head is None) == (arc.label == "ROOT")
        assert 0 <= arc.confidence <= 1


def test_views_compare_and_hash_by_value(gold, parsed):
    for name in ("constituents", "dependencies"):
        values = gold._.get(name)
        assert values == gold.copy()._.get(name)
        assert len({*values, *gold._.get(name), *gold.copy()._.get(name)}) == len(values)
        assert set(values).isdisjoint(parsed._.get(name))


def test_nltk_trees(gold):
    expected = "(ROOT (SMAIN (NP (vnw Het)) (ww regent)) (let .))"
    assert gold._.trees[1].to_nltk() == nltk.Tree.fromstring(expected)
    assert gold._.trees[0].to_nltk(indices=True).leaves() == [0, 1, 2, 3, 5, 6, 4, 7]


def test_white_space_is_in_no_tree_and_makes_no_gap(nlp, parsed):
    assert_covers(parsed)
    assert parsed[0].is_space
    assert (parsed[0]._.constituent, parsed[0]._.function, parsed[:1]._.tree) == (None, None, None)
    assert parsed._.trees[0].text == "Ik las een  boek over Delft."
    assert [sent._.tree for sent in parsed.sents][:3] == parsed._.trees


@pytest.mark.parametrize("text", ["", " \n\t "])
def test_a_doc_without_words_has_no_trees(nlp, text):
    for doc in (nlp(text), nlp.make_doc(text)):
        assert doc._.trees == doc._.constituents == doc._.dependencies == []


def test_odd_texts(nlp, test_data):
    for line in (test_data / "cases/texts.jsonl").read_text("utf8").splitlines():
        case = json.loads(line)
        doc = nlp(case["text"] * min(case.get("repeat", 1), 40))
        assert_covers(doc)
        assert describe(Doc(nlp.vocab).from_bytes(doc.to_bytes())) == describe(doc)


def test_a_missing_layer_names_the_component(nlp):
    doc = nlp.make_doc("Het regent.")
    for owner, name in [
        (doc, "trees"),
        (doc, "dependencies"),
        (doc[:], "tree"),
        (doc[0], "function"),
    ]:
        with pytest.raises(MultipointerError, match=r"`multipointer`.*store_user_data=True"):
            owner._.get(name)
    doc = sentences_to_doc(nlp.vocab, [BOOK, Sentence(RAIN.words, RAIN.tree)])
    assert len(doc._.trees) == 2
    with pytest.raises(MultipointerError, match=r"token 8 .* no dependencies.*multitask_parser"):
        doc._.get("dependencies")
    with pytest.raises(MultipointerError, match="reorderer"):
        doc[0]._.get("canonical_position")


@pytest.mark.parametrize("part", [slice(1, 8), slice(0, 7), slice(0, 11)])
def test_only_a_sentence_has_a_tree(gold, part):
    with pytest.raises(MultipointerError, match="not a sentence as it was parsed"):
        gold[part]._.get("tree")


def test_a_new_layer_shows_at_once_and_keeps_the_others(gold):
    dependencies, words = gold._.dependencies, Words([gold])
    assert gold[0]._.constituent.label == "SMAIN"
    write_layers(words, {"unaries": {"labels": ["XP"] + [""] * 10}})
    assert (gold[0]._.constituent.label, gold[8]._.constituent.label) == ("XP", "SMAIN")
    assert gold._.dependencies == dependencies
    assert read_layer(words, "unaries")[1] == {"labels": ("", "", "")}
    assert read_layer(words, "order") == [None, None]
    gold.user_data.clear()
    with pytest.raises(MultipointerError, match="no constituents"):
        gold[0]._.get("constituent")


def test_reading_every_token_indexes_and_decodes_once(nlp, monkeypatch):
    doc, calls = nlp(TEXT * 20 + "en nog " * 300), []
    for name in ("find_records", "tree_from_record"):
        real = getattr(index, name)
        monkeypatch.setattr(index, name, lambda *args, real=real: calls.append(0) or real(*args))
    assert all(token._.constituent for token in doc if not token.is_space)
    trees = [sent._.tree for sent in doc.sents]
    assert len(calls) == 1 + len(trees)


def test_reading_keeps_no_doc_alive_and_stores_nothing(nlp):
    doc = nlp(TEXT)
    before = doc.to_bytes()
    assert_covers(doc)
    assert doc.to_bytes() == before
    reference = weakref.ref(doc)
    del doc
    gc.collect()
    assert reference() is None


def test_threads_read_the_same_docs(nlp):
    docs = [nlp(TEXT * (1 + number % 3)) for number in range(12)]
    expected = [describe(doc.copy()) for doc in docs]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(describe, [doc for doc in docs for _ in range(4)]))
    assert found == [value for value in expected for _ in range(4)]


def test_registering_again_leaves_other_extensions_alone(gold):
    Token.set_extension("function", default="theirs", force=True)
    try:
        with pytest.warns(MultipointerWarning, match=r"Token\._\.function belongs to other code"):
            register_extensions()
        assert gold[0]._.function == "theirs"
    finally:
        Token.remove_extension("function")
        register_extensions()
    spacy.blank("nl")
    assert gold[0]._.function == "su"


def test_a_constituent_has_a_length_tokens_characters_and_plain_data(nlp):
    doc = nlp(TEXT)
    for phrase in [*doc._.trees, *doc._.constituents]:
        tokens, data = phrase.tokens, phrase.to_dict()
        assert (len(phrase), list(phrase)) == (len(tokens), tokens)
        assert (
            doc.text[phrase.start_char : phrase.end_char]
            == doc[tokens[0].i : tokens[-1].i + 1].text
        )
        assert json.loads(json.dumps(data)) == data
        assert (data["label"], data["text"]) == (phrase.label, phrase.text)
        assert (data["tokens"], data["head"]) == ([token.i for token in tokens], phrase.head.i)
