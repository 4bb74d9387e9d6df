"""Folders, archives, encodings and line ends."""

import bz2
import gzip
import io
import lzma
import random
import shutil
import warnings
from pathlib import Path

import pytest

from spacy_multipointer.errors import InputError, MultipointerError, MultipointerWarning
from spacy_multipointer.treebanks import open_inputs, read_treebank, write_treebank
from spacy_multipointer.treebanks.output import open_binary_output
from tests.treebanks.helpers import TEXT_FORMATS, random_sentence, read_text, texts


def tree(word):
    return f"(ROOT (NP (NN {word})))\n"


VARIANTS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "blank lines": lambda text: f"\n \n{text}\n\n".encode(),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
    "no last line end": lambda text: text.rstrip("\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
    "gzip twice": lambda text: gzip.compress(gzip.compress(text.encode())),
    "bzip2": lambda text: bz2.compress(text.encode()),
}


@pytest.mark.parametrize("format", [name for name in TEXT_FORMATS if name != "tokens"])
def test_files_as_people_have_them_read_like_clean_ones(format, tmp_path):
    rng = random.Random(format)
    sentences = [random_sentence(rng, continuous=True) for _ in range(5)]
    write_treebank(sentences, tmp_path / "clean", format=format, warn=False)
    clean = list(read_treebank(tmp_path / "clean"))
    text = (tmp_path / "clean").read_text("utf8")
    for name, change in VARIANTS.items():
        assert read_text(change(text), tmp_path) == clean, name
    assert read_text(text.encode("utf-8-sig") * 2, tmp_path) == clean * 2


def test_latin_1_is_read_with_a_warning_however_late_it_shows(tmp_path):
    text = tree("plain") * 10_000 + tree("Größe") + tree("“ja”")
    with pytest.warns(MultipointerWarning, match="read as Latin-1"):
        assert texts(read_text(text.encode("cp1252"), tmp_path))[-2:] == [["Größe"], ["“ja”"]]


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        ("图书馆", "gb18030"),
        ("的", "gb18030"),
        ("圖書館", "big5"),
        ("книга", "cp1251"),
        ("a", "utf-16-le"),
    ],
)
def test_other_encodings_must_be_named_also_in_a_folder(word, encoding, tmp_path):
    data = tree(word).encode(encoding)
    assert texts(read_text(data, tmp_path, encoding=encoding)) == [[word]]
    for source in (tmp_path / "input", tmp_path):
        with pytest.raises(InputError, match=r"input:1: .*--encoding"):
            list(read_treebank(source))


@pytest.mark.parametrize("word", ["één", "officiële", "£5", "ÉÉN", "½"])
@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
@pytest.mark.filterwarnings("ignore:.*read as Latin-1")
def test_a_single_accented_word_is_enough_to_show_the_encoding(word, encoding, tmp_path):
    assert texts(read_text(tree(word).encode(encoding), tmp_path)) == [[word]]


@pytest.mark.filterwarnings("ignore:.*read as Latin-1")
@pytest.mark.parametrize("text", ["café", "é", "Grüße\n\x1a", "„groß“", "à\fb"])
def test_a_very_short_text_can_be_latin_1(text, tmp_path):
    (tmp_path / "text").write_bytes(text.encode("cp1252"))
    assert ["".join(file.lines()) for file in open_inputs(tmp_path)] == [text.rstrip("\x1a")]


def test_utf_8_that_first_shows_at_the_end_of_a_block_stays_utf_8(tmp_path):
    for start in (2**13 - 1, 2**16 - 1, 2**16 + 2**13 - 1):
        (tmp_path / "text").write_text(text := "a" * start + "é\n", "utf8")
        assert ["".join(file.lines()) for file in open_inputs(tmp_path)] == [text]


def test_a_damaged_byte_does_not_turn_utf_8_into_latin_1(tmp_path):
    with pytest.raises(InputError, match=r"input:3: the text cannot be decoded.*--encoding"):
        read_text(tree("café").encode() * 2 + tree("café").encode("latin-1"), tmp_path)


@pytest.mark.parametrize("encoding", ["gb2312", "iso-8859-2", "koi8-r"])
def test_an_xml_declaration_holds_however_late_it_matters(encoding, tmp_path):
    word = {"gb2312": "图书馆", "iso-8859-2": "łódź", "koi8-r": "книга"}[encoding]
    xml = f"""<?xml version="1.0" encoding="{encoding}"?><alpino_ds>{" " * 50_000}
        <node cat="top"><node begin="0" end="1" word="{word}"/></node></alpino_ds>"""
    assert texts(read_text(xml.encode(encoding), tmp_path)) == [[word]]


@pytest.mark.parametrize("mark", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_byte_order_mark_overrules_the_named_encoding(mark, tmp_path):
    assert texts(read_text(tree("é").encode(mark), tmp_path, encoding="gb18030")) == [["é"]]


@pytest.mark.parametrize("start", ["BM", "MZ", "ID3", "a" * 256 + "mustard"])
def test_a_text_can_start_like_a_binary_file(start, tmp_path):
    (tmp_path / "text").write_text(text := f"{start} café\n", "utf8")
    assert ["".join(file.lines()) for file in open_inputs(tmp_path)] == [text]


@pytest.mark.parametrize("suffix", ["gz", "xz", "bz2", "zst"])
def test_an_archive_is_read_from_a_pipe_that_trickles(suffix, corpus, tmp_path, monkeypatch):
    class Pipe(io.FileIO):
        def readinto(self, buffer):
            return super().readinto(memoryview(buffer)[:3])

    with open_binary_output(packed := tmp_path / f"packed.{suffix}") as file:
        file.write(Path(shutil.make_archive(tmp_path / "all", "tar", corpus / "b")).read_bytes())
    assert packed.stat().st_size < 1000
    with io.TextIOWrapper(io.BufferedReader(Pipe(packed))) as pipe:
        monkeypatch.setattr("sys.stdin", pipe)
        assert texts(read_treebank("-")) == [["deep"]]
        assert not pipe.closed


def test_unknown_names_are_refused(tmp_path):
    with pytest.raises(MultipointerError, match="no encoding 'hex'"):
        read_text(tree("a"), tmp_path, encoding="hex")
    with pytest.raises(MultipointerError, match="no format 'penn'"):
        read_text(tree("a"), tmp_path, format="penn")


@pytest.fixture
def corpus(tmp_path):
    folder = tmp_path / "corpus"
    (folder / "b").mkdir(parents=True)
    for name, word in {"10.mrg": "ten", "9.mrg": "nine", ".hidden": "no", "b/1": "deep"}.items():
        (folder / name).write_text(tree(word))
    (folder / "c.gz").write_bytes(gzip.compress(b"1\tlast\t_\t_\t_\t_\t0\troot\t_\t_\n"))
    (folder / "README").write_text("Trees (made up).\n")
    (folder / "empty").touch()
    return folder


def test_a_folder_is_read_in_natural_order_and_tells_each_source(corpus):
    reader = read_treebank(corpus)
    assert reader.format == "bracket"
    with pytest.warns(MultipointerWarning, match="passed over .*README"):
        found = [(sentence.text, reader.source, reader.format) for sentence in reader]
    assert found == [
        ("nine", str(corpus / "9.mrg"), "bracket"),
        ("ten", str(corpus / "10.mrg"), "bracket"),
        ("deep", str(corpus / "b" / "1"), "bracket"),
        ("last", str(corpus / "c.gz"), "conllu"),
    ]


@pytest.mark.filterwarnings("ignore:passed over")
@pytest.mark.parametrize("kind", ["tar", "gztar", "xztar", "zip"])
def test_archives_read_like_folders(kind, corpus, tmp_path):
    archive = shutil.make_archive(tmp_path / "archive", kind, corpus)
    assert sorted(texts(read_treebank(archive))) == [["deep"], ["last"], ["nine"], ["ten"]]
    assert texts(read_treebank(archive, format="conllu")) == [["last"]]
    with pytest.raises(InputError, match="found no export file"):
        list(read_treebank(archive, format="export"))


@pytest.mark.parametrize("kind", ["tar", "gztar", "xztar", "zip"])
def test_an_archive_that_is_cut_short_is_refused(kind, tmp_path):
    (folder := tmp_path / "corpus").mkdir()
    for number in range(40):
        (folder / f"{number}.mrg").write_text(tree(number))
    archive = tmp_path / shutil.make_archive(tmp_path / "archive", kind, folder)
    data = archive.read_bytes()
    for size in (len(data) // 2, 4096 if kind == "tar" else len(data) - 4):
        archive.write_bytes(data[:size])
        with pytest.raises(InputError, match="damaged or cut short"):
            list(read_treebank(archive))


@pytest.mark.parametrize(
    "text",
    [
        "Hello (world).\n",
        "(See above.) It works (I think (mostly)).\n",
        "# A title\n\n1 apple and 2 pears cost 3 euros in all\n",
        "<p>Some markup</p>\n",
        '{"a": 1}\n',
    ],
)
def test_plain_text_is_no_treebank(text, tmp_path):
    with pytest.raises(InputError, match="shows no treebank format"):
        read_text(text.replace("\n", "\r\n"), tmp_path)
    found = [(file.format, "".join(file.lines())) for file in open_inputs(tmp_path)]
    assert found == [("text", text)]


def test_the_wrong_format_is_an_error_and_an_empty_file_is_none(tmp_path):
    with pytest.raises(InputError, match=r"no export sentence .* looks like bracket"):
        read_text(tree("a"), tmp_path, format="export")
    with warnings.catch_warnings(action="error"):
        assert read_text("", tmp_path) == read_text("\n \n", tmp_path) == []
