"""What a corpus study needs of `search`: the same counts in each format, documents, variables."""

import csv
import json
from dataclasses import replace

import pytest
from spacy.vocab import Vocab

from spacy_multipointer import (
    ConstituentMatcher,
    MultipointerWarning,
    sentences_to_doc,
    write_treebank,
)
from spacy_multipointer.treebanks.formats import discbracket
from spacy_multipointer.trees import Document, Tree
from spacy_multipointer.trees.transforms.continuous import make_continuous
from spacy_multipointer.trees.transforms.heads import mark_heads

RELATIVE = (
    "(ROOT (NP (INTJ (UH 0=Oh)) (NP (DT 1=the) (NN 2=car)) (SBAR (S (VP (WHNP (WDT 3=which)) "
    "(VBD 5=stole)) (NP-SBJ (PRP 4=they)))) (. 6=.)))"
)
UNIVERSAL = ["INTJ", "DET", "NOUN", "PRON", "PRON", "VERB", "PUNCT"]


@pytest.fixture(scope="module")
def parse():
    """As a model gives it, with universal tags, confidences and the heads of the tree with gaps."""
    (sentence,) = discbracket.read([RELATIVE])
    words = tuple(w._replace(pos=pos) for w, pos in zip(sentence.words, UNIVERSAL, strict=True))
    nodes = mark_heads(sentence, "ptb").tree.nodes
    nodes = tuple(node._replace(confidence=0.87) if node.label else node for node in nodes)
    return replace(sentence, words=words, tree=Tree(nodes, len(words)))


@pytest.fixture(scope="module")
def folder(parse, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    documents = [Document("56", (("level", "B1"),)), Document("007", (("level", "C2"),))]
    (rain,) = discbracket.read(["(ROOT (S (NP (PRP 0=It)) (VP (VBD 1=rained))))"])
    sentences = [
        replace(parse, id="56-3", document=documents[0]),
        replace(rain, id="56-4", document=documents[0]),
        replace(rain, id="=1+1", document=documents[1]),
    ]
    write_treebank(sentences, folder / "gaps.jsonl")
    write_treebank(map(make_continuous, sentences), folder / "flat.jsonl")
    with pytest.warns(MultipointerWarning):
        write_treebank(map(make_continuous, sentences), folder / "flat.mrg")
    return folder


def test_a_pattern_counts_the_same_in_each_format(cli, folder):
    pattern = "(SBAR <# WHNP) | INTJ | /^P/"
    for source in (["flat.mrg"], ["flat.jsonl"], ["gaps.jsonl", "--continuous"]):
        result = cli("search", pattern, *source, "--count", cwd=folder)
        assert (result.stdout, result.stderr) == ("5\n", "")


def test_universal_tags_and_stored_heads_can_be_asked_for(cli, folder):
    pattern = "(SBAR <# S) | /^(NOUN|VERB)$/ | {pos=INTJ}"
    result = cli("search", pattern, "flat.jsonl", "--head-rules", "stored", "--count", cwd=folder)
    assert result.stdout == "4\n"


def test_a_pattern_says_if_it_counts_otherwise_in_the_other_view(cli, folder):
    def search(pattern, *options):
        return cli("search", pattern, "gaps.jsonl", *options, cwd=folder).stderr

    assert "counts 0 in the tree as it is stored, but 1" in search("SBAR < WHNP")
    assert search("SBAR < WHNP", "--no-continuous") == search("NP < SBAR") == ""
    assert "has removed them" in search("VP{gap}", "--continuous")


def test_the_matcher_has_both_views(parse):
    doc = sentences_to_doc(Vocab(), [parse])

    def match(**options):
        matcher = ConstituentMatcher(doc.vocab, **options)
        matcher.add("WH", ["SBAR <# WHNP < (S < VP=vp)"])
        return matcher(doc)

    ((_, clause, captures),) = match(continuous=True)
    assert [child.label for child in clause.children] == ["WHNP", "S"]
    assert (captures["vp"].text, captures["vp"].head) == ("stole", doc[5])
    assert "which ... stole" in [phrase.text for phrase in doc._.constituents]
    assert match(continuous=False) == match(continuous=True, head_rules="stored") == []
    with pytest.warns(MultipointerWarning, match="continuous=True"):
        assert match() == []


@pytest.mark.parametrize("pattern", ["WW", "{tag=WW}", "WW(pv,tgw,ev)", "@/^WW$/"])
def test_a_tag_is_found_without_its_features(cli, pattern):
    lines = ["#BOS 1", "Het\tVNW(pers)\t--\tsu\t0", "regent\tWW(pv,tgw,ev)\t--\thd\t0", "#EOS 1"]
    assert cli("search", pattern, stdin="\n".join(lines)).stdout.endswith("Het [regent]\n")


def table(cli, folder, pattern, keys):
    lines = cli("search", pattern, "gaps.jsonl", "--group-by", keys, "--json", cwd=folder).stdout
    return [tuple(json.loads(line).values()) for line in lines.splitlines()]


def test_each_document_and_level_has_its_own_rate(cli, folder):
    rows = table(cli, folder, "SBAR", "document")
    assert rows == [("56", "B1", 1, 9, 111_111.11), ("007", "C2", 0, 2, 0)]
    rows = table(cli, folder, "VBD", "level,text")
    assert [row[:4] for row in rows][1:] == [("B1", "stole", 1, 9), ("C2", "rained", 1, 2)]


def test_a_captures_variables_are_keys(cli, folder):
    keys = "v.length,v.tag,v.head,v.gap_length,v.confidence"
    rows = table(cli, folder, "S < VP=v", keys)
    assert [row[:6] for row in rows] == [
        (1, "VBD", "rained", 0, None, 2),
        (2, "VBD", "stole", 1, 0.8, 1),
    ]


def test_csv_has_the_variables_and_ids_that_join(cli, folder, tmp_path):
    cli("search", "S < VP=v", folder / "gaps.jsonl", "-o", tmp_path / "hits.csv")
    with open(tmp_path / "hits.csv", encoding="utf-8-sig", newline="") as file:
        first, _, last = csv.DictReader(file)
    expected = {"id": "56-3", "key": "id_56-3", "document": "56", "level": "B1", "length": "3"}
    expected |= {"capture_v": "which ... stole", "capture_v.gap_length": "1"}
    assert first.items() >= (expected | {"capture_v.confidence": "0.87"}).items()
    assert (last["id"], last["document"]) == ("'=1+1", "007")


@pytest.mark.parametrize(("pattern", "count"), [("NX", 2), ("@/^NX$/", 2), ('"NX=PER"', 1)])
def test_a_label_is_found_without_its_class(cli, pattern, count):
    tree = "(SIMPX (NX=PER (NE Greta)) (NX (NN Boote)))"
    assert int(cli("search", pattern, "--count", stdin=tree).stdout) == count
