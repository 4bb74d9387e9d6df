"""Files that could be misread, or lose something, without a word being said."""

import sys
import warnings

import pytest

from spacy_multipointer.errors import InputError, MultipointerError, MultipointerWarning
from spacy_multipointer.treebanks import read_treebank, write_treebank
from spacy_multipointer.trees import Node, Sentence, Tree, Word
from spacy_multipointer.trees.transforms.empties import drop_empty
from tests.treebanks.helpers import TEXT_FORMATS, read_text, texts, write_and_read

TIGER = (
    '<?xml version="1.0" encoding="ISO-8859-1"?><corpus><body>{}<s id="1"><graph><terminals>'
    '<t id="a" word="größer" pos="ADJD"/></terminals></graph></s></body></corpus>'
)
CONLLU = "# sent_id = 1\n# text = a b\n1\ta\t_\tX\t_\t_\t0\troot\t_\t_\n"


def one_word(text="a", tag="N", label="NP", function=None):
    nodes = [Node(2, "", function), Node(-1, "ROOT"), Node(1, label, function)]
    return Sentence((Word(text, tag),), Tree.build(nodes, 1))


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_every_space_comes_back_and_no_other_word_is_taken_for_an_escape(format, tmp_path):
    # XML cannot hold most control characters.
    first = 0x20 if format in ("tiger", "alpino") else 0
    spaces = filter(str.isspace, map(chr, range(first, sys.maxunicode >> 6)))
    words = ["#xAB#", "#xDD#", *(f"a{space}b" for space in spaces)]
    assert texts(write_and_read(map(one_word, words), tmp_path, format)) == [[w] for w in words]
    assert "#xAB#" in (tmp_path / "treebank").read_text()
    assert "#x23#" not in (tmp_path / "treebank").read_text()


@pytest.mark.parametrize(
    ("fields", "tree"),
    [
        ({"function": "-"}, "(NP (N a))"),
        ({"function": "1"}, "(NP (N a))"),
        ({"label": "R-SIMPX"}, "(R-SIMPX (N a))"),
        ({"tag": "N|ev", "function": "SB"}, "(NP-SB (N|ev a))"),
    ],
)
def test_labels_that_brackets_cannot_keep_get_a_warning(fields, tree, capsys):
    with pytest.warns(MultipointerWarning, match="will not read back"):
        write_treebank([one_word(**fields)], format="bracket")
    assert capsys.readouterr().out == f"(ROOT {tree})\n"


def test_sentences_of_only_empty_elements_are_counted_when_they_go(tmp_path):
    sentences = read_text("( (X (-NONE- *)))\n( (S (N a)))\n", tmp_path)
    with pytest.warns(MultipointerWarning, match=r"without words \(1\)"):
        write_treebank(map(drop_empty, sentences), tmp_path / "out.mrg")
    assert texts(read_treebank(tmp_path / "out.mrg")) == [["a"]]


def test_alpino_keeps_a_label_in_mixed_case(tmp_path):
    (sentence,) = write_and_read([one_word(label="VPinf")], tmp_path, "alpino")
    assert sentence.tree.nodes[-1].label == "VPinf"


def test_an_alpino_name_can_take_several_positions(tmp_path):
    xml = (
        '<alpino_ds><node cat="top"><node begin="0" end="2" word="Den Haag"/>'
        '<node begin="2" end="3" word="wint"/></node></alpino_ds>'
    )
    assert texts(read_text(xml, tmp_path)) == [["Den Haag", "wint"]]
    with pytest.raises(InputError, match='no word has begin="1"'):
        read_text(xml.replace("Den Haag", "Den"), tmp_path)


def test_a_declaration_that_outlived_its_encoding_does_no_harm(tmp_path):
    with warnings.catch_warnings(action="error"):
        assert texts(read_text(TIGER.format(""), tmp_path)) == [["größer"]]
        assert texts(read_text(TIGER.format(""), tmp_path, encoding="utf-8")) == [["größer"]]
        assert texts(read_text(TIGER.format("").encode("latin-1"), tmp_path)) == [["größer"]]


def test_an_external_subcorpus_is_not_passed_over_in_silence(tmp_path):
    xml = TIGER.format('<subcorpus name="a" external="file:a.xml"/>')
    with pytest.warns(MultipointerWarning, match="'file:a.xml' is not loaded"):
        assert texts(read_text(xml.encode("latin-1"), tmp_path)) == [["größer"]]


def test_conllu_that_is_cut_between_two_lines_is_refused(tmp_path):
    with pytest.raises(InputError, match=":1: the file ends before"):
        read_text(CONLLU, tmp_path)
    assert texts(read_text(CONLLU + "\n", tmp_path)) == [["a"]]


@pytest.mark.parametrize("word", ["10 000", "10 000 000"])
def test_eight_columns_can_hold_a_word_with_spaces(word, tmp_path):
    assert texts(read_text(f"1\t{word}\t_\tN\tN\t_\t0\tROOT\n", tmp_path)) == [[word]]


def test_an_extra_row_cannot_break_the_lines_of_conllu(tmp_path):
    columns = '["1.1", "a\\nb"' + ', "_"' * 8 + "]"
    line = (
        f'{{"words": [{{"text": "a"}}], "extra_rows": [{{"position": 1, "columns": {columns}}}]}}'
    )
    with pytest.raises(InputError, match="line break"):
        read_text(line, tmp_path)


@pytest.mark.parametrize("name", ["new/", "trees.zip", "trees.tar.gz"])
def test_no_plain_file_is_written_under_the_name_of_a_folder_or_archive(name, tmp_path):
    with pytest.raises(MultipointerError, match="name a file"):
        write_treebank([one_word()], f"{tmp_path}/{name}", format="export")
    assert not any(tmp_path.iterdir())


def test_convert_says_when_it_finds_no_sentence(cli):
    result = cli("convert", stdin="<corpus><doc>Hello</doc></corpus>")
    assert result.stderr == "Warning: the input holds no sentences\n"


def test_a_word_of_white_space_gets_a_warning_in_spacy(tmp_path):
    with pytest.warns(MultipointerWarning, match="white space alone"):
        write_treebank([one_word("\u3000"), one_word()], tmp_path / "out.spacy")
    assert texts(read_treebank(tmp_path / "out.spacy")) == [["a"]]
