import gzip
import random

import pytest

from spacy_multipointer.errors import MultipointerError, MultipointerWarning
from spacy_multipointer.treebanks import open_output, read_treebank, write_treebank
from spacy_multipointer.treebanks.formats import bracket
from spacy_multipointer.trees import Sentence, Word
from tests.treebanks.helpers import (
    TEXT_FORMATS,
    kept_by,
    parse_discbracket,
    random_sentence,
    texts,
    write_and_read,
)

CROSSING = parse_discbracket("(ROOT (S (VP-vc (VB 0=Go) (RP 2=on)) (RB-MO 1=now)))")


def test_crossing_branches_are_refused_as_brackets_and_the_old_file_stays(tmp_path):
    (path := tmp_path / "out.mrg").write_text("old")
    with pytest.raises(MultipointerError, match="crossing branches"):
        write_treebank([bracket.parse_tree("(S (N a))"), CROSSING], path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.mrg", "old")]


def test_no_tree_is_made_up(tmp_path):
    with pytest.raises(MultipointerError, match="no constituent tree"):
        write_treebank([Sentence((Word("a"),))], tmp_path / "out.export")


def test_dropped_layers_are_named_once(tmp_path):
    sentence = bracket.parse_tree("(S (NP-SBJ-1 (-NONE- *)) (VP (VB Wait)))")
    with pytest.warns(MultipointerWarning) as caught:
        write_treebank([sentence] * 3, tmp_path / "out.conllu")
    assert [str(warning.message) for warning in caught] == [
        "dropped what conllu cannot hold: constituents, functions, empty elements, co-indices"
    ]
    assert texts(read_treebank(tmp_path / "out.conllu")) == [["Wait"]] * 3


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_a_warning_comes_only_when_something_is_lost(format, tmp_path):
    rng = random.Random(format)
    sentences = [random_sentence(rng, continuous=True) for _ in range(20)]
    write_treebank([kept_by(format, s) for s in sentences], tmp_path / "out", format=format)
    if format != "jsonl":
        with pytest.warns(MultipointerWarning, match="dropped"):
            write_treebank(sentences, tmp_path / "out", format=format)


def test_lower_case_functions_join_labels_only_when_asked(capsys):
    with pytest.warns(MultipointerWarning, match="--functions keep"):
        write_treebank([CROSSING])
    write_treebank([CROSSING], "-", all_functions=True)
    assert capsys.readouterr().out.splitlines() == [
        "(ROOT (S (VP (VB 0=Go) (RP 2=on)) (RB-MO 1=now)))",
        "(ROOT (S (VP-vc (VB 0=Go) (RP 2=on)) (RB-MO 1=now)))",
    ]


@pytest.mark.parametrize("format", [name for name in TEXT_FORMATS if name != "tokens"])
def test_no_sentences_make_a_file_without_sentences(format, tmp_path):
    assert write_and_read([], tmp_path, format) == []


def test_the_suffix_shows_format_and_compression(tmp_path):
    write_treebank([CROSSING], tmp_path / "new" / "out.export.gz")
    assert gzip.decompress((tmp_path / "new" / "out.export.gz").read_bytes()).startswith(b"#FORMAT")


def test_alpino_goes_into_a_folder_as_a_file_for_each_sentence(tmp_path):
    ids = ("../a", "b", "b", None)
    sentences = [Sentence(CROSSING.words, CROSSING.tree, id=id) for id in ids]
    write_treebank(sentences, tmp_path, format="alpino")
    assert {file.name for file in tmp_path.iterdir()} == {"_._a.xml", "b.xml", "b-3.xml", "4.xml"}
    assert sorted(sentence.id for sentence in read_treebank(tmp_path)) == ["../a", "4", "b", "b"]


def test_output_keeps_a_files_permissions_and_follows_a_link(tmp_path):
    (target := tmp_path / "target").touch(mode=0o600)
    (link := tmp_path / "link").symlink_to(target)
    with open_output(link) as file:
        file.write("é\n")
        assert target.read_bytes() == b""
    assert target.read_bytes() == "é\n".encode()
    assert link.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o600
