"""What is written suits other programs, and reads back."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from spacy.vocab import Vocab

from spacy_multipointer import read_treebank, sentences_to_doc, write_treebank
from tests.treebanks.helpers import TEXT_FORMATS, parse_discbracket

SENTENCE = parse_discbracket("(ROOT (S (N 0=Zoë) (V 1=sings)))")
IDS = ["1-1", "7", "7", "s1", "a b:c", "s1_1", "1"]


def write(tmp_path, sentences, format, **options):
    write_treebank(sentences, tmp_path / "out", format=format, warn=False, **options)
    return tmp_path / "out"


def test_export_numbers_its_sentences_and_keeps_their_ids(tmp_path):
    path = write(tmp_path, [replace(SENTENCE, id=id) for id in IDS], "export")
    numbers = re.findall(r"^#BOS (\d+)\b(?!-)", path.read_text("utf8"), re.M)
    assert len(set(numbers)) == len(IDS)
    assert [(each.id, each.comments) for each in read_treebank(path)] == [(id, ()) for id in IDS]


def test_tiger_ids_are_distinct_xml_names(tmp_path):
    path = write(tmp_path, [replace(SENTENCE, id=id) for id in IDS], "tiger")
    ids = [element.get("id") for element in ElementTree.parse(path).iterfind(".//*[@id]")]
    assert len(set(ids)) == len(ids) and all(re.fullmatch(r"[A-Za-z_][\w.-]*", id) for id in ids)
    assert [each.id for each in read_treebank(path)] == IDS


def test_conllu_ids_are_valid_and_read_back(tmp_path):
    ids = ["a b/c", "a%20b%2Fc", "7", "7", "7~2", "7", " x\t\n", "#x20# \xa0", "zoë:1"]
    path = write(tmp_path, [replace(SENTENCE, id=id) for id in ids], "conllu")
    text = path.read_text("utf8")
    written = re.findall(r"^# sent_id = ([^\s/]+)$", text, re.M)
    assert len(set(written)) == len(ids)
    assert text.startswith("# sent_id = a%20b%2Fc\n# original_id = a b/c\n")
    assert (written[2], written[3], written[-1]) == ("7", "7~2", "zoë:1")
    again = list(read_treebank(path))
    assert [(each.id, each.comments) for each in again] == [(id, ()) for id in ids]
    assert write(tmp_path, again, "conllu").read_text("utf8") == text


@pytest.mark.parametrize(
    ("comments", "expected", "id"),
    [
        ("newdoc;sent_id = a b", "newdoc;sent_id = a%20b;original_id = a b", "a b"),
        ("sent_id 12", "sent_id = 12", "12"),
        ("sent_id = 1;original_id = x", "sent_id = 1;original_id = x", "1"),
    ],
)
def test_a_conllu_id_comment_is_mended_in_its_place(tmp_path, comments, expected, id):
    def block(comments):
        lines = [f"# {comment}\n" for comment in comments.split(";")]
        return "".join(lines) + "# text = a\n1\ta\t_\tX\t_\t_\t0\troot\t_\t_\n\n"

    (tmp_path / "in").write_text(block(comments))
    path = write(tmp_path, read_treebank(tmp_path / "in"), "conllu")
    assert path.read_text() == block(expected) and next(read_treebank(path)).id == id


def test_nltk_reads_brackets_with_a_final_backslash(tmp_path):
    nltk = pytest.importorskip("nltk")
    words = (SENTENCE.words[0]._replace(text="\\"), SENTENCE.words[1])
    path = write(tmp_path, [replace(SENTENCE, words=words)], "bracket")
    assert nltk.Tree.fromstring(path.read_text()).leaves() == ["#x5C#", "sings"]
    assert next(read_treebank(path)).words == words


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_a_nul_reads_back_or_is_set_aside(tmp_path, format):
    bad = replace(SENTENCE, words=(SENTENCE.words[0]._replace(text="a\0b"), SENTENCE.words[1]))
    faults = []
    path = write(tmp_path, [bad, SENTENCE], format, on_error=faults.append)
    texts = [each.words[0].text for each in read_treebank(path, format=format)]
    if format in ("tiger", "alpino"):
        assert texts == ["Zoë"] and "sentence 1" in str(*faults)
    else:
        assert texts[1:] == ["Zoë"] and not faults
        assert texts[0] == "a\0b" or format == "tokens"


def test_docs_and_spans_are_written(tmp_path):
    doc = sentences_to_doc(Vocab(), [SENTENCE, SENTENCE])
    for given, n_trees in ((doc, 2), ([doc, doc], 4), (doc[2:], 1)):
        trees = [each.tree for each in read_treebank(write(tmp_path, given, "discbracket"))]
        assert trees == [SENTENCE.tree] * n_trees


@pytest.mark.parametrize("command", [["convert"], ["search", "N"], ["draw"]])
def test_output_is_utf8_in_any_locale(tmp_path, command):
    path = write(tmp_path, [SENTENCE], "discbracket")
    result = subprocess.run(
        [sys.executable, "-m", "spacy_multipointer", *command, path],
        env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": "latin-1"},
        capture_output=True,
        check=True,
    )
    assert "Zoë".encode() in result.stdout
