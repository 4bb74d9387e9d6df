"""No command writes over what it reads, except for a full conversion in place."""

import io
import shlex
import sys
from pathlib import Path

import pytest

from spacy_multipointer import read_treebank, write_treebank
from spacy_multipointer.cli import main

TREES = "(S (NP (NNS Dogs)) (VP (VBP bark)))\n(S (NP (PRP It)) (VP (VBD rained)))\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command line in a folder of treebanks, and return its error or 0."""
    monkeypatch.chdir(tmp_path)
    for folder in ("corpus", "links", "linked"):
        Path(folder).mkdir()
    Path("corpus/a.mrg").write_text(TREES)
    Path("broken.mrg").write_text(TREES + "(S (NP\n")
    Path("own.rules").write_text("S left-to-right VP\n")
    Path("soft.mrg").symlink_to("corpus/a.mrg")
    Path("hard.mrg").hardlink_to("corpus/a.mrg")
    Path("links/b.mrg").symlink_to("../corpus/a.mrg")
    Path("linked/inner").symlink_to("../corpus")
    Path("linked/loop").symlink_to(".")
    write_treebank(read_treebank("corpus"), "alpino/", format="alpino")

    def run(line, stdin=None):
        monkeypatch.setattr(sys, "argv", ["multipointer", *shlex.split(line)])
        monkeypatch.setattr(sys, "stdin", stdin or io.TextIOWrapper(io.BytesIO()))
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code

    return run


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "search NP {} -o {}",
        "search NP --count {} -o {}",
        "draw --to svg {} -o {}",
        "convert --least-confident 1 {} -o {}",
        "convert hard.mrg {} -o {}",
        "inspect {} -o {}",
        "parse en {} -o {}",
        "reorder --order new.order {} -o {}",
        "reorder {} --order {}",
        "restore --order new.order {} -o {}",
    ],
)
def test_an_input_is_refused_as_the_output_by_any_path(run, command):
    before = files()
    for output in ("corpus/a.mrg", "soft.mrg", "hard.mrg", "missing/../corpus/a.mrg"):
        assert "part of the input" in run(command.format("corpus/a.mrg", output))
    for source in ("soft.mrg", "corpus", "links", "linked"):
        assert "part of the input" in run(command.format(source, "corpus/a.mrg"))
    assert files() == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("search NP corpus --head-rules own.rules -o own.rules", "part of the input"),
        ("inspect corpus --dev broken.mrg -o broken.mrg", "part of the input"),
        ("restore corpus/a.mrg --order own.rules -o own.rules", "part of the input"),
        ("convert corpus -o corpus/a.mrg", "part of the input"),
        ("init-config corpus --force -o corpus/a.mrg", "part of the input"),
        ("convert --join soft.mrg broken.mrg -o broken.mrg", "part of the input"),
        ("search NP alpino --to alpino -o alpino", "part of the input"),
        ("convert alpino/2.xml --to alpino -o alpino", "part of the input"),
        ("parse en linked -o corpus/shards/", "part of the input"),
        ("convert broken.mrg --skip-errors -o broken.mrg", "would cut down the input"),
        ("convert soft.mrg --to tokens -o soft.mrg", "would lose its constituents"),
    ],
)
def test_other_ways_to_lose_an_input(run, line, message):
    before = files()
    assert message in run(line)
    assert files() == before


def test_redirected_streams_count_as_their_files(run, monkeypatch):
    with open("corpus/a.mrg") as file:
        assert "part of the input" in run("search NP -o corpus/a.mrg", stdin=file)
    with open("corpus/a.mrg", "a") as file, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", file)
        assert "part of the input" in run("convert corpus")
    assert Path("corpus/a.mrg").read_text() == TREES


@pytest.mark.filterwarnings("ignore:passed over")
def test_a_report_in_the_input_folder_can_be_written_again(run):
    for pattern, count in [("NP", "2\n"), ("NNS", "1\n")]:
        assert run(f"search {pattern} corpus --count -o corpus/count.txt") == 0
        assert Path("corpus/count.txt").read_text() == count


@pytest.mark.parametrize(
    ("name", "options"),
    [("soft.mrg", "--skip-errors"), ("a.txt", ""), ("a.txt", "--to export"), ("alpino", "")],
)
def test_a_full_conversion_in_place_keeps_every_tree(run, name, options):
    Path("a.txt").write_text(TREES)
    assert run(f"convert {name} -o {name} {options}") == 0
    labels = [[node.label for node in each.tree.nodes[3:]] for each in read_treebank(name)]
    assert labels == [["S", "NP", "VP"]] * 2
