"""CSV and TSV files as records, documents that are no plain text, and repeated ids."""

import csv
import io
import json
import textwrap
import warnings
import zipfile

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from spacy_multipointer.batch.corpus_reader import CorpusReader
from spacy_multipointer.batch.passages import Passage, Rejection
from spacy_multipointer.batch.records import Fields
from spacy_multipointer.errors import MultipointerWarning
from tests.batch.helpers import rows

RECORDS = [("r1", 'Zij zei: "Ja, één;\ngraag."'), ("r2", "Het regent.")]
IDS = [None, "1", "2", "a", "a-1", "a~2", "a~2-1"]


def read(folder, data, name="table.csv", **options):
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return list(CorpusReader([str(folder / name)], **options))


def table(records, header=("id", "text"), **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([header, *records])
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", table(RECORDS)),
        ("a.csv", table(RECORDS, delimiter=";").encode("utf-8-sig")),
        ("a.csv", "sep=;\n" + table(RECORDS, delimiter=";", quoting=csv.QUOTE_ALL)),
        ("a.csv", "Reviews,\n,\n" + table([RECORDS[0], ("", ""), RECORDS[1]], (" ID", "Text "))),
        ("a.csv", table(RECORDS[:1]) + table(RECORDS[1:])),
        ("a.csv", table([(*record, 1) for record in RECORDS], ("id", "text", "size\nin kB"))),
        ("a.tsv", table(RECORDS, delimiter="\t")),
        ("a.txt", table(RECORDS, delimiter="\t").encode("utf-16")),
        ("unnamed", table(RECORDS)),
        ("unnamed", table([(*record, 1) for record in RECORDS], ("ID", "Text", "size in kB"))),
    ],
)
def test_a_table_reads_alike_however_it_was_saved(tmp_path, name, data):
    assert [(each.id, each.text) for each in read(tmp_path, data, name)] == RECORDS


@given(st.lists(st.text('aé ,;"\t\n|', min_size=1).filter(str.strip)), st.sampled_from(",;\t"))
def test_any_text_survives(tmp_path_factory, texts, delimiter):
    # In TSV, a line that has all its cells is a row.
    assume(delimiter != "\t" or not any("\t" in text and "\n" in text for text in texts))
    data = table(enumerate(texts), delimiter=delimiter)
    items = read(tmp_path_factory.mktemp("table"), data)
    assert [each.text for each in items] == [text.strip() for text in texts]


def test_columns_can_be_named_and_rows_are_numbered_without_ids(tmp_path):
    data = table(RECORDS, ("key", "body"))
    assert [p.id for p in read(tmp_path, data, fields=Fields("body", "key"))] == ["r1", "r2"]
    assert [p.id for p in read(tmp_path, data, fields=Fields("body"))] == ["1", "2"]


@pytest.mark.parametrize(
    ("header", "fields", "message"),
    [
        (("id", "body"), Fields(), "--text-field"),
        (("id", "text"), Fields(id="key"), "--id-field"),
        (("text", "text"), Fields(), "two columns"),
    ],
)
def test_a_wrong_header_is_refused(tmp_path, header, fields, message):
    (fault,) = read(tmp_path, table(RECORDS, header), fields=fields)
    assert message in fault.reason and not fault.is_record


def test_a_cell_is_not_taken_for_the_header(tmp_path):
    (fault,) = read(tmp_path, "key,kind,body\n1,text,Ja.\n2,image,Nee.\n")
    assert "--text-field" in fault.reason


def test_columns_without_names_hide_no_cut_text(tmp_path):
    whole, cut = read(tmp_path, "id,text,,\n1,Ja.,,\n2,Ja, nee.,\n")
    assert whole.text == "Ja." and isinstance(cut, Rejection)


@pytest.mark.parametrize("name", ["a.tsv", "a"])
def test_a_treebank_with_the_word_text_is_no_table(tmp_path, name):
    data = "1\ttext\t_\tX\t_\t_\t0\troot\t_\t_\n2\tme\t_\tX\t_\t_\t1\tobj\t_\t_\n"
    (passage,) = read(tmp_path, data, name)
    assert len(passage.words) == 2


def test_a_broken_row_spoils_only_itself(tmp_path):
    items = read(tmp_path, 'id,text\n1,"Open\n2,Goed.\n3,Ja, nee.\n4,\n5,"Ook goed."\n')
    assert [each.text for each in items if isinstance(each, Passage)] == ["Goed.", "Ook goed."]
    assert [each.line for each in items if isinstance(each, Rejection)] == [2, 4, 5]


def test_quotes_are_text_in_a_tsv_file_that_does_not_quote(tmp_path):
    texts = ['"Ja," zei hij.', '"Open', "Dicht.", '"Lang', 'citaat."']
    data = "text\tid\n" + "".join(f"{text}\t{n}\n" for n, text in enumerate(texts))
    assert [each.text for each in read(tmp_path, data, "a.tsv")] == texts


def test_one_column_keeps_its_commas_and_a_long_text_is_whole(tmp_path):
    long = "Het regent. " * 20_000
    first, *parts = read(tmp_path, f'text\nJa, nee.\n"{long}"\n')
    assert first.text == "Ja, nee." and " ".join(p.text for p in parts) == long.strip()


@pytest.mark.parametrize(
    "text",
    [
        "Text, and more,\nis here, too.",
        "Text,speech and video are data.",
        "Text,speech and video are data,\nand all of them,it seems, are cheap.",
        "Text;speech\nare data.\nBoth are cheap; both are big.",
        "text\nis one word.",
        "(TOP SECRET)",
        "(S and M)\nare sizes.",
    ],
)
@pytest.mark.filterwarnings("ignore:.*is read as prose")
def test_prose_is_not_taken_for_a_table(tmp_path, text):
    assert [each.text for each in read(tmp_path, text, "a.txt")] == [text]


@pytest.mark.parametrize("header", ["text,label", "Text;Label", "Text\tstar rating"])
def test_a_plain_table_needs_no_suffix_and_no_ids(tmp_path, header):
    data = f"{header}\nJa.{header[4]}1\nNee.{header[4]}2\n"
    assert [each.text for each in read(tmp_path, data, "a.txt")] == ["Ja.", "Nee."]


@pytest.mark.parametrize(
    ("name", "text", "hint", "stated"),
    [
        ("a", "Text,speech and video\nare data,we hear.", "--from csv", {"format": "text"}),
        ("a", "Text,speech\nand video,too.", "--from csv", {"format": "text"}),
        ("a", "Reviews,\nid,text\n1,Good.", "--from csv", {"format": "text"}),
        ("a.md", "It rains.", "Markdown", {"format": "text"}),
        ("a", "# Rain\n\nIt [rains](rain.html) here.", "Markdown", {"format": "text"}),
        ("a", "it rains here\nwe stay at home", "--lines sentences", {"lines": "wrapped"}),
        ("a", "Dr. Li came\nIt rains\nWe stay\nYou go", "--lines sent", {"lines": "wrapped"}),
    ],
)
def test_doubtful_prose_is_read_whole_with_a_hint(tmp_path, name, text, hint, stated):
    with pytest.warns(MultipointerWarning, match=hint):
        assert [each.text for each in read(tmp_path, text, name)] == text.split("\n\n")
    with warnings.catch_warnings(action="error"):
        assert [each.text for each in read(tmp_path, text, name, **stated)] == text.split("\n\n")


@pytest.mark.parametrize("width", [30, 72, 10_000])
def test_wrapped_prose_gets_no_hint(tmp_path, texts, width):
    with warnings.catch_warnings(action="error"):
        read(tmp_path, "A title\n" + textwrap.fill(" ".join(texts[:40]), width), "a.txt")


def test_a_folder_yields_its_tables_of_text_alone(tmp_path):
    (tmp_path / "a.csv").write_text(table(RECORDS), "utf8")
    (tmp_path / "b.csv").write_text("name,size\nx,1\n")
    (tmp_path / "c.txt").write_text("<html><p>Hallo</p></html>")
    with pytest.warns(MultipointerWarning, match="passed over b.csv, c.txt"):
        assert [each.id for each in CorpusReader([str(tmp_path)])] == ["r1", "r2"]


def zipped(*names):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in names:
            is_type = name == "mimetype"
            archive.writestr(name, "application/vnd.oasis.opendocument.text" if is_type else "<x/>")
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b"<!-- saved -->\n<!DOCTYPE html><p>Hallo", "HTML"),
        ("<html><p>Hallo".encode("utf-16"), "HTML"),
        (rb"{\rtf1\ansi Hallo}", "RTF"),
        (b"%PDF-1.7\n\xe2\xe3\0", "PDF"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(99), "Word"),
        (zipped("[Content_Types].xml", "_rels/.rels", "word/document.xml"), "Word"),
        (zipped("[Content_Types].xml", "xl/workbook.xml"), "Excel"),
        (zipped("mimetype", "content.xml", "META-INF/manifest.xml"), "OpenDocument"),
    ],
)
def test_a_document_is_called_what_it_is(parse, tmp_path, data, kind):
    (tmp_path / "input").write_bytes(data)
    assert kind in parse(tmp_path / "input", fails=True).error
    assert kind in parse(stdin=data, fails=True).error


@pytest.mark.filterwarnings("ignore::spacy_multipointer.errors.MultipointerWarning")
@given(st.lists(st.tuples(st.sampled_from(IDS), st.booleans())))
def test_ids_never_collide(tmp_path_factory, records):
    lines = (
        json.dumps({"id": id} | ({"words": [{"text": "Ja"}]} if is_sentence else {"text": "Ja"}))
        for id, is_sentence in records
    )
    passages = read(tmp_path_factory.mktemp("ids"), "\n".join(lines), "a.jsonl")
    assert len({each.sentence_id(1) for each in passages}) == len(records)


def test_a_repeated_id_is_announced(parse):
    with pytest.warns(MultipointerWarning, match="the id a is taken"):
        output = parse("--from", "csv", stdin=b"id,text\na,Ja\na,Nee\n").out
    assert [(row["id"], row["comments"]) for row in rows(output)] == [
        ("a-1", ["newdoc id = a"]),
        ("a~2-1", ["newdoc id = a~2"]),
    ]
