import gzip
import json
from itertools import count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_multipointer.batch.corpus_reader import CorpusReader
from spacy_multipointer.batch.paragraphs import MAX_CHARACTERS, cut_text, read_text
from spacy_multipointer.batch.passages import Passage
from spacy_multipointer.errors import MultipointerWarning
from tests.project import SAMPLE

TEXT = "Het regent\nal dagen.\n \n\nWij blijven thuis. Jij ook?\n"


def read(tmp_path, data, name="input", **options):
    (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return list(CorpusReader([str(tmp_path / name)], **options))


@pytest.mark.parametrize(
    "data", [TEXT, TEXT.replace("\n", "\r\n"), f"\ufeff\n{TEXT}", TEXT.encode("utf-16")]
)
def test_only_a_blank_line_ends_a_paragraph(tmp_path, data):
    assert [(passage.id, passage.text) for passage in read(tmp_path, data)] == [
        ("1", "Het regent\nal dagen."),
        ("2", "Wij blijven thuis. Jij ook?"),
    ]


@pytest.mark.parametrize("lines", ["paragraphs", "sentences"])
def test_lines_can_be_paragraphs_or_sentences(tmp_path, lines):
    passages = read(tmp_path, TEXT, lines=lines)
    assert [(each.id, each.line) for each in passages] == [("1", 1), ("2", 2), ("3", 5)]
    assert {each.is_sentence for each in passages} == {lines == "sentences"}


def test_an_endless_paragraph_streams_and_is_cut_between_sentences():
    cycle = ["Zij heeft dr.\n", "Jansen gisteren\n", "gesproken.\n"]
    lines = (cycle[n % 3] for n in count())
    passages = list(islice(read_text(lines, "wrapped", "", ""), 4))
    assert all(p.text.startswith("Zij") and p.text.endswith("gesproken.") for p in passages)
    assert [p.sentence_id(1) for p in passages] == ["1-1", "1-2.1", "1-3.1", "1-4.1"]


@given(st.lists(st.tuples(st.text("ab .\nZ。", max_size=6), st.integers(0, 30_000)), max_size=5))
def test_cutting_loses_only_white_space(repeats):
    texts = [text * n for text, n in repeats]
    pieces = list(cut_text(texts))
    assert all(0 < len(piece) <= MAX_CHARACTERS for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join("".join(texts).split())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.filterwarnings("ignore:.*read as Latin-1")
def test_records_are_known_by_their_content(tmp_path, encoding, end):
    lines = ['{"id": 0, "text": "Eén café."}', "", '{"text": "Twee.", "words": ["Twee", "."]}']
    passages = read(tmp_path, end.join(lines).encode(encoding))
    assert [(p.id, p.text, p.line) for p in passages] == [("0", "Eén café.", 1), ("2", "Twee.", 3)]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"text": "Af', "not one whole JSON object"),
        (b"[1]", "not a JSON object"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"body": "Ja."}', 'no "text"'),
        (b'{"text": null}', "must be a string"),
        (b'{"text": " "}', "empty"),
        (b'{"text": "Ja.", "id": []}', "a string or a number"),
        (b'{"text": "\\ud83d"}', "surrogate"),
        (b'{"words": [{"text": "\\ud83d"}]}', "surrogate"),
        (b'{"text": "caf\xe9"}', "not valid UTF-8"),
        (b'{"words": [{"text": 1}]}', "must be a string"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_record_spoils_no_other(tmp_path, line, reason):
    good = json.dumps({"text": "Eén."}, ensure_ascii=False).encode()
    before, bad, after = read(tmp_path, b"\n".join([good, line, good]))
    assert (before.text, after.text, after.id) == ("Eén.", "Eén.", "3")
    assert reason in bad.reason and bad.line == 2


@pytest.mark.parametrize("data", ['[{"text": "Ja."}]', '[\n{"text": "Ja."},\n{"text": "Nee."}\n]'])
def test_a_json_array_is_refused_as_a_whole(tmp_path, data):
    (rejection,) = read(tmp_path, data)
    assert "JSON array" in rejection.reason


def test_a_folder_is_read_in_order_and_ids_name_their_files(tmp_path):
    (tmp_path / "more texts").mkdir()
    (tmp_path / "more texts" / "a.tok").write_text("Ja !\n")
    (tmp_path / "10.txt.gz").write_bytes(gzip.compress(b"Tien."))
    (tmp_path / "9.txt").write_text("Negen.\n\nNog meer.")
    (tmp_path / "README").write_text("About these texts.")
    (tmp_path / "logo.png").write_bytes(b"\x89PNG\0\0")
    with pytest.warns(MultipointerWarning, match="passed over README, logo.png"):
        passages = list(CorpusReader([str(tmp_path)]))
    assert [p.id for p in passages] == ["9.txt:1", "9.txt:2", "10.txt.gz:1", "more_texts:a.tok:1"]
    assert [p.document.id for p in passages] == ["9.txt", "9.txt", "10.txt.gz", "more texts/a.tok"]
    assert passages[-1].words == ("Ja", "!")


def test_empty_elements_are_no_words(tmp_path):
    (passage,) = read(tmp_path, "(S (NP (-NONE- *)) (VP (VB Go) (RB home)))")
    assert (passage.words, passage.tags) == (("Go", "home"), ("VB", "RB"))


def test_a_treebank_can_be_read_as_text_on_request():
    passages = list(CorpusReader([str(SAMPLE / "dev.conllu")], format="text"))
    assert all(isinstance(each, Passage) and each.text.startswith("# ") for each in passages)
