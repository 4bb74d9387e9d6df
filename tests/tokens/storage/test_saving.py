import copy
import json
import multiprocessing
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.tokens.conversion import doc_to_sentences
from spacy_multipointer.tokens.storage.records import read_layer
from spacy_multipointer.tokens.words import Words
from tests.tokens.helpers import TEXT, assert_covers, describe, describe_tree

VERSION_1 = Path(__file__).with_name("format_1.json")


def through_docbin(doc):
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin(store_user_data=True).from_bytes(data).get_docs(Vocab()))


def through_json(doc):
    data = json.dumps(doc.to_json(underscore=["multipointer_data"]))
    return Doc(doc.vocab).from_json(json.loads(data))


WAYS = {
    "bytes": lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes()),
    "pickle": lambda doc: pickle.loads(pickle.dumps(doc)),
    "copy": Doc.copy,
    "deepcopy": copy.deepcopy,
    "docbin": through_docbin,
    "json": through_json,
    "as_doc": lambda doc: doc[:].as_doc(copy_user_data=True),
    "from_docs": lambda doc: Doc.from_docs([doc]),
}


def apart(doc):
    return [sent.as_doc(copy_user_data=True) for sent in doc.sents]


@pytest.mark.parametrize("way", WAYS)
def test_trees_survive(nlp, parsed, gold, way):
    merged = parsed.copy()
    with merged.retokenize() as retokenizer:
        retokenizer.merge(merged[:3])
    for doc in (parsed, gold, merged, apart(parsed)[1], nlp(" ")):
        expected = describe(doc)
        after = WAYS[way](doc)
        assert describe(after) == describe(doc) == expected
        assert [sent.start for sent in after.sents] == [sent.start for sent in doc.sents]


def test_an_empty_doc_survives_json(nlp):
    assert through_json(nlp(""))._.trees == []


def test_sentences_can_be_taken_apart_and_joined_in_any_order(nlp):
    # Sentences of one length, so that the records that `as_doc` drags along land on the others.
    doc = nlp("De kat slaapt. De man slaapt. Een ree rende. Zij at ook ei.")
    trees = [describe_tree(tree) for tree in doc._.trees]
    for order in ([0], [2], [0, 1, 2, 3], [3, 2, 1, 0], [1, 1, 0], [0, 2]):
        joined = Doc.from_docs([apart(doc)[number] for number in order])
        for result in (joined, through_json(joined)):
            assert describe(result)[0] == [trees[number] for number in order]


def test_a_record_that_lands_on_other_words_is_not_used(nlp):
    second = apart(nlp("De man slaapt. Het regent."))[1]
    joined = Doc.from_docs([nlp("De kat slaapt."), second])
    assert joined[4:]._.tree.text == "Het regent."
    with pytest.raises(MultipointerError, match=r"no stored tree fits .* token 0 .*De kat"):
        joined._.get("trees")


def test_part_of_a_sentence_has_no_tree(gold):
    part = gold[:10].as_doc(copy_user_data=True)
    assert part[:8]._.tree == gold._.trees[0]
    for owner, name in [(part, "constituents"), (part, "dependencies"), (part[8], "constituent")]:
        with pytest.raises(MultipointerError, match="part of a sentence is copied"):
            owner._.get(name)


def test_a_doc_can_be_parsed_again_with_other_boundaries(nlp, parsed):
    doc = Doc(nlp.vocab, [token.text for token in parsed], [bool(t.whitespace_) for t in parsed])
    doc.user_data = dict(parsed.user_data)
    assert len(doc._.trees) == 3
    assert len(nlp.get_pipe("random_parser")(doc)._.trees) == len(doc.user_data) == 1
    assert_covers(doc)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "format version 2.*upgrade"),
        ({"lengths": None}, "damaged"),
        ({"dependencies": {"heads": [1, 0, 1], "labels": ["a", "b", "c"]}}, "damaged.*ancestor"),
        ({"constituents": {"heads": [-1], "labels": ["ROOT"]}}, "damaged"),
        ({"unaries": {"labels": []}}, "damaged"),
    ],
)
def test_unreadable_records_are_refused(gold, change, message):
    gold[8:]._.multipointer_data = gold[8:]._.multipointer_data | change
    with pytest.raises(MultipointerError, match=message):
        gold._.get("dependencies" if "dependencies" in change else "trees")


DAMAGED_LAYERS = [
    {"constituents": {"heads": [1, 0, 1], "labels": ["S#1"] * 3}},
    {"constituents": {"heads": [1, -1, 3], "labels": ["S#1"] * 3}},
    {"constituents": {"heads": [1, -1, 1]}},
    {"constituents": {"heads": [1, -1, 1], "labels": ["S#1"] * 3, "functions": ["su"]}},
    {"dependencies": {"heads": [1, -1], "labels": ["a", "b"]}},
    {"dependencies": {"heads": [1, -1, 1], "labels": ["a", None, 3]}},
    {"unaries": {"functions": ["", "", ""]}},
    {"order": {"positions": [0, 1]}},
    {"order": {"positions": [0, 1, 1]}},
]


@pytest.mark.parametrize("layers", DAMAGED_LAYERS)
@pytest.mark.parametrize("is_merged", [False, True])
def test_every_reader_refuses_a_damaged_layer(gold, layers, is_merged):
    gold[8:]._.multipointer_data = gold[8:]._.multipointer_data | layers
    if is_merged:
        with gold.retokenize() as retokenizer:
            retokenizer.merge(gold[9:])
    readers = [
        lambda: gold._.trees,
        lambda: gold._.dependencies,
        lambda: gold[8]._.function,
        lambda: list(gold.noun_chunks),
        lambda: doc_to_sentences(gold),
        lambda: read_layer(Words([gold]), *layers),
    ]
    for read in readers:
        with pytest.raises(MultipointerError, match=r"characters 44 to 56 .* damaged.*parse"):
            read()


@pytest.mark.parametrize(
    "damage", [*DAMAGED_LAYERS, {"lengths": None}, {"lengths": [1]}, {"version": 2}, {}, "?"]
)
def test_parsing_again_mends_an_unreadable_record(nlp, parsed, damage):
    expected = describe(parsed)
    key, record = next(iter(parsed.user_data.items()))
    parsed.user_data[key] = record | damage if isinstance(damage, dict) and damage else damage
    assert describe(nlp.get_pipe("random_parser")(parsed)) == expected


def test_format_version_1_still_opens(nlp, gold):
    doc = Doc(nlp.vocab).from_json(json.loads(VERSION_1.read_text("utf8")))
    assert describe(doc) == describe(gold)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_trees_and_chunks_come_back_from_workers(nlp, monkeypatch, method):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"this system cannot {method}")
    monkeypatch.setattr("spacy.language.mp", multiprocessing.get_context(method))
    texts = [TEXT, "", "Het regent."]
    expected = [nlp(text) for text in texts]
    for doc, same in zip(nlp.pipe(texts, n_process=2, batch_size=1), expected, strict=True):
        assert describe(doc) == describe(same)
        assert [c.text for c in doc.noun_chunks] == [c.text for c in same.noun_chunks]


@pytest.mark.parametrize(
    "load",
    [
        "import pickle; doc = pickle.loads(data)",
        "import spacy; doc = spacy.tokens.Doc(spacy.blank('nl').vocab).from_bytes(data)",
    ],
)
def test_a_fresh_process_reads_trees_without_a_model(gold, load):
    script = (
        f"import sys; data = sys.stdin.buffer.read(); {load}; print(doc._.constituents[2].text)"
    )
    data = pickle.dumps(gold) if "pickle" in load else gold.to_bytes()
    result = subprocess.run([sys.executable, "-c", script], input=data, capture_output=True)
    assert result.stdout.decode().strip() == "een boek ... over Zuid-Holland", result.stderr
