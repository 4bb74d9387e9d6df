"""Tables, concordances, saved trees, warnings and limits of `search`."""

import json
from math import comb

import pytest

from spacy_multipointer import read_treebank

DOGS = "( (S (NP-SBJ-1 (DT The) (NNS Dogs)) (VP (VBP bark) (S-TMP (NN today)))))\n"
CATS = "( (S (NP-SBJ (NNS dogs)) (VP (VBP chase) (NP (NNS cats)))))\n"
RAIN = "( (FRAG (NN rain)))\n"
CAPTURES = "NP=a << (NP=b << (NP=c << NP=d))"


def table(cli, *args, **options):
    lines = cli("search", *args, "--json", **options).stdout.splitlines()
    return [tuple(json.loads(line).values()) for line in lines]


def test_a_frequency_table_has_rates_over_all_words(cli):
    rows = table(cli, "NP < NNS=n", "--group-by", "n.lower", stdin=DOGS + CATS + RAIN)
    assert rows == [("dogs", 2, 8, 250_000), ("cats", 1, 8, 125_000)]
    rows = table(cli, "NP", "--group-by", "label,function", stdin=DOGS + CATS)
    assert [row[:3] for row in rows] == [("NP", "SBJ", 2), ("NP", None, 1)]


def test_each_file_has_its_own_rate(cli, tmp_path):
    for name, text in (("a.mrg", DOGS), ("b.mrg", RAIN)):
        (tmp_path / name).write_text(text)
    rows = table(cli, "NP", "a.mrg", "b.mrg", "--group-by", "file", cwd=tmp_path)
    assert rows == [("a.mrg", 1, 4, 250_000), ("b.mrg", 0, 1, 0)]


def test_an_unknown_key_names_the_captures(cli):
    assert "are x" in cli("search", "NP=x", "--group-by", "y.text", check=False).stderr


def test_a_concordance_aligns_its_matches(cli):
    lines = cli("search", "NNS", "--concordance", stdin=DOGS + CATS).stdout.splitlines()
    assert len(lines) == 3 and len({line.index("[") for line in lines}) == 1


@pytest.mark.parametrize("name", ["hits.export", "hits.mrg.gz", "hits.xml"])
def test_a_treebanks_suffix_saves_each_matching_tree_once(cli, tmp_path, name):
    cli("search", "NNS", "-o", tmp_path / name, stdin=RAIN + CATS)
    assert [each.text for each in read_treebank(tmp_path / name)] == ["dogs chase cats"]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [("np < DT", "it does have NP"), ("{lemma=dog}", "no lemmas"), ("NP:OBJ", "no function")],
)
def test_a_pattern_that_cannot_match_warns(cli, pattern, message):
    assert message in cli("search", pattern, stdin=DOGS).stderr


def test_a_pattern_that_could_match_does_not_warn(cli):
    assert cli("search", "VP < DT", stdin=DOGS).stderr == ""


@pytest.mark.parametrize(
    ("pattern", "count"),
    [
        ("/^NP-SBJ/", 2),
        ("/-1$/", 1),
        ("/TMP/", 1),
        ("/(?i)sbj/", 2),
        ("/^NP.*1/", 1),
        ("/-/", 0),
        ("/[0-9]/", 0),
        ("/^NP$/", 3),
        ("/^[SV].*P$/", 4),
        ("_ROOT_", 2),
    ],
)
def test_tregex_labels(cli, pattern, count):
    assert int(cli("search", pattern, "--count", stdin=DOGS + CATS).stdout) == count


def test_many_captures_are_counted_or_refused(cli):
    def nested(depth):
        return "(NP (X a) " * depth + "(X a)" + ")" * depth

    assert int(cli("search", CAPTURES, "--count", stdin=nested(60)).stdout) == comb(60, 4)
    assert "past the limit" in cli("search", CAPTURES, stdin=nested(900), check=False).stderr


def test_trees_that_the_format_cannot_hold_are_set_aside(cli, tmp_path):
    trees = "(S (VP (V 0=a) (P 2=c)) (N 1=b))\n(S (N 0=d))\n"
    result = cli("search", "N", "--skip-errors", "-o", tmp_path / "a.mrg", stdin=trees)
    assert "Set aside 1" in result.stderr
    assert [each.text for each in read_treebank(tmp_path / "a.mrg")] == ["d"]


def test_a_table_named_tsv_has_tabs(cli, tmp_path):
    cli("search", "NN", "--group-by", "text", "-o", tmp_path / "a.tsv", stdin=RAIN)
    assert (tmp_path / "a.tsv").read_text().splitlines()[1].split("\t")[:2] == ["rain", "1"]


def test_trees_never_replace_a_file_that_is_searched(cli, tmp_path):
    (file := tmp_path / "a.mrg").write_text(DOGS + RAIN)
    assert cli("search", "NNS", tmp_path, "-o", file, check=False).returncode == 1
    assert file.read_text() == DOGS + RAIN
