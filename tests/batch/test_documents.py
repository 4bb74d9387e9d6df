"""After parsing, each sentence still knows its text file or record."""

import json
from itertools import groupby

import pytest

from spacy_multipointer.errors import MultipointerWarning
from spacy_multipointer.treebanks import read_treebank, write_treebank
from spacy_multipointer.trees import Document

pytestmark = pytest.mark.filterwarnings("ignore:dropped what")
FORMATS = ["jsonl", "conllu", "export", "tiger", "alpino", "discbracket", "spacy"]


def documents(source):
    reader = read_treebank(source)
    return [
        (document, len(list(own))) for document, own in groupby(reader.document for _ in reader)
    ]


@pytest.fixture
def essays(tmp_path):
    (folder := tmp_path / "essays" / "b1").mkdir(parents=True)
    (folder / "Zoë (2).txt").write_text("Het regent\n" * 5, "utf8")
    (folder.parent / "c.txt").write_text("Wij blijven thuis\n" * 3)
    return folder.parent


@pytest.mark.parametrize("format", FORMATS)
def test_text_files_stay_documents_in_one_file_and_in_shards(
    parse, essays, tmp_path, monkeypatch, format
):
    monkeypatch.setattr("spacy_multipointer.batch.chunks._CHUNK_WORDS", 4)
    options = [essays, "--lines", "sentences", "--to", format, "-o"]
    parse(*options, tmp_path / "one")
    parse(*options, tmp_path / "shards", "--shard-size", 6)
    expected = [(Document("b1/Zoë (2).txt"), 5), (Document("c.txt"), 3)]
    assert documents(tmp_path / "one") == documents(tmp_path / "shards") == expected
    second = next((tmp_path / "shards").glob("part-000001.*"))
    assert documents(second)[0][0] == expected[0][0]
    if format == "conllu":
        assert (tmp_path / "one").read_text("utf8").count("# newdoc id") == 2


def test_a_lone_file_is_named_and_standard_input_is_not(parse, essays):
    assert (
        json.loads(parse(essays / "c.txt", "--lines", "sentences").out.splitlines()[2])["document"]
        == "c.txt"
    )
    assert "document" not in json.loads(parse(stdin=b"Ja").out)
    assert "\t" not in parse(essays / "c.txt", "--lines", "sentences", "--to", "discbracket").out


@pytest.mark.parametrize("format", FORMATS)
def test_columns_are_carried_through_parsing_and_conversion(parse, tmp_path, format):
    table = 'id,Level,text,a = b,age\nx,B1,Ja,"two\n%% lines",9\nx,,Nee,#x20#,9\n'
    (tmp_path / "a.csv").write_text(table)
    keep = ["--keep-field", "level", "--keep-field", "a = b"]
    with pytest.warns(MultipointerWarning, match="is taken"):
        parse(tmp_path / "a.csv", *keep, "--to", format, "-o", tmp_path / "parsed")
    expected = [
        (Document("x", (("level", "B1"), ("a = b", "two\n%% lines"))), 1),
        (Document("x~2", (("level", ""), ("a = b", "#x20#"))), 1),
    ]
    assert documents(tmp_path / "parsed") == expected
    write_treebank(read_treebank(tmp_path / "parsed"), tmp_path / "again.spacy", warn=False)
    parse(tmp_path / "again.spacy", "-o", tmp_path / "reparsed.jsonl")
    assert documents(tmp_path / "reparsed.jsonl") == expected


def test_fields_become_strings_and_a_misspelt_one_is_pointed_out(parse, tmp_path):
    record = b'{"text": "Ja", "age": 9}'
    with pytest.warns(MultipointerWarning, match='--keep-field "aeg"'):
        out = parse("--keep-field", "age", "--keep-field", "aeg", stdin=record).out
    assert json.loads(out)["metadata"] == {"age": "9", "aeg": ""}
    error = parse("--keep-field", "aeg", stdin=b"id,text\n1,Ja\n", fails=True).error
    assert 'no column "aeg" for --keep-field' in error


def test_newdoc_comments_hold_until_the_next_also_across_shards(tmp_path):
    def line(*comments):
        return json.dumps({"words": [{"text": "Ja"}], "comments": comments}) + "\n"

    (tmp_path / "part-000000.jsonl").write_text(line() + line("newdoc id = a") + line())
    (tmp_path / "part-000001.jsonl").write_text(line() + line("newdoc id = b"))
    (other := tmp_path / "trees.jsonl").write_text(line())
    found = [(document.id, n) for document, n in documents(tmp_path)]
    assert found == [(str(tmp_path), 1), ("a", 3), ("b", 1), (str(other), 1)]
