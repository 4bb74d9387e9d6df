import subprocess
import sys

import pytest

QUESTION = (
    "( (SBARQ (WHNP-1 (WP What)) (SQ (VBD did) (NP-SBJ (PRP we))"
    " (VP (VB see) (NP (-NONE- *T*-1)))) (. ?)))\n"
)


@pytest.mark.parametrize(
    ("options", "output"),
    [
        ("", QUESTION),
        (
            "--empty drop --functions drop",
            "( (SBARQ (WHNP (WP What)) (SQ (VBD did) (NP (PRP we)) (VP (VB see))) (. ?)))\n",
        ),
        (
            "--empty resolve --punctuation root",
            "(ROOT (SBARQ (SQ (VP (WHNP (WP 0=What)) (VB 3=see)) (VBD 1=did)"
            " (NP-SBJ (PRP 2=we)))) (. 4=?))\n",
        ),
        (
            "--empty resolve --continuous",
            "( (SBARQ (WHNP (WP What)) (SQ (VBD did) (NP-SBJ (PRP we)) (VP (VB see))) (. ?)))\n",
        ),
        ("--to tokens", "What did we see ?\n"),
    ],
)
def test_standard_input_to_standard_output(cli, options, output):
    assert cli("convert", *options.split(), stdin=QUESTION).stdout == output


def test_the_error_for_crossing_branches_names_the_remedy(cli):
    result = cli("convert", "--empty", "resolve", "--to", "bracket", stdin=QUESTION, check=False)
    assert result.returncode == 1 and "`--continuous`" in result.stderr
    result = cli("convert", "--continuous", "--punctuation", "root", stdin=QUESTION, check=False)
    assert result.returncode == 1 and "leave out one" in result.stderr


def test_a_broken_file_gives_one_message_or_is_skipped_and_counted(cli, tmp_path):
    (source := tmp_path / "in.mrg").write_text(QUESTION + QUESTION[:-2] + "\n" + QUESTION)
    (output := tmp_path / "out.mrg").write_text("old")
    result = cli("convert", source, "-o", output, check=False)
    assert result.returncode == 1
    assert result.stderr == (
        f"Error: {source}:2: the tree that starts here is not closed: it lacks 1 ')'\n"
    )
    assert output.read_text() == "old"

    result = cli("convert", source, "-o", output, "--skip-errors")
    assert result.stderr.endswith("Skipped 1 broken sentence or file.\n")
    assert output.read_text() == QUESTION * 2


def test_a_file_can_be_converted_in_place(cli, tmp_path):
    (path := tmp_path / "trees").write_text(QUESTION)
    cli("convert", path, "-o", path, "--to", "tiger")
    assert cli("convert", path, "--to", "bracket").stdout == QUESTION.replace("( (", "(VROOT (")


def test_a_missing_file_is_an_error_even_when_skipping(cli, tmp_path):
    result = cli("convert", tmp_path / "gone", "--skip-errors", check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "gone: No such file" in result.stderr


def test_convert_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "spacy_multipointer", "convert"]
    result = subprocess.run(command, input=QUESTION, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"spacy", "thinc", "torch", "numpy"}


def test_dropping_a_label_keeps_its_children(cli):
    tree = "(ROOT (NP (NML (NML (NNP New) (NNP York)) (NN taxi)) (NN driver)))\n"
    result = cli("convert", "--drop-label", "NML,nx", stdin=tree)
    assert result.stdout == "(ROOT (NP (NNP New) (NNP York) (NN taxi) (NN driver)))\n"
    assert "no phrase nx to drop" in result.stderr
