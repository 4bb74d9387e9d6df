"""What `parse` does with all that its output's format cannot hold."""

import re

import pytest

from spacy_multipointer import BatchParser, read_treebank
from spacy_multipointer.errors import MultipointerWarning

pytestmark = pytest.mark.filterwarnings("ignore::spacy_multipointer.errors.MultipointerWarning")

ESCAPE = b'{"id": "bad", "text": "Rood\\u001b"}\n'
GOOD = b'{"id": "good", "text": "Ja"}\n'


@pytest.mark.parametrize("format", ["tiger", "alpino"])
def test_a_record_that_xml_cannot_hold_is_set_aside_with_its_place(parse, tmp_path, format):
    result = parse("--to", format, "-o", tmp_path / "out.xml", stdin=ESCAPE + GOOD)
    assert [each.id for each in read_treebank(tmp_path / "out.xml")] == ["good-1"]
    assert re.search(r"<stdin>\D+1\b.*bad-1", result.err)


@pytest.mark.parametrize("output", ["out.xml", "shards/"])
def test_a_run_that_sets_everything_aside_fails(parse, tmp_path, output):
    options = "--to", "tiger", "--skip-errors", "-o", f"{tmp_path}/{output}"
    assert "set aside" in parse(*options, stdin=ESCAPE, fails=True).error
    assert not (tmp_path / "out.xml").exists()


def test_a_batch_names_the_row_that_cannot_be_written(tiny_model):
    batch = BatchParser(tiny_model, to="tiger")({"text": ["Rood\x1b", "Ja"]})
    assert [bool(text) for text in batch["parse"]] == [False, True]
    assert [bool(text) for text in batch["error"]] == [True, False]


def test_export_numbers_run_on_through_a_long_input(parse):
    lines = ("Het regent " * 10 + "\n") * 350
    output = parse("--from", "tokens", "--to", "export", "/dev/null", "-", stdin=lines.encode()).out
    assert re.findall(r"^#BOS (\d+)", output, re.M) == [str(n) for n in range(1, 351)]


def test_dropped_layers_are_announced(parse):
    with pytest.warns(MultipointerWarning, match="dependencies.*dropped the functions"):
        parse("--to", "discbracket", stdin=b"De man leest een boek.")


@pytest.mark.parametrize("run", ["a" + "'s" * 5000, "(a" + ").'" * 2000, "$(" * 900 + "a" * 9000])
def test_a_token_of_endless_affixes_is_refused(parse, run):
    assert "past the limit" in parse(stdin=run.encode(), model="en", fails=True).error
