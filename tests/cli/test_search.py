import csv
import json
import os
import sys
from pathlib import Path
from types import ModuleType

import pytest

from spacy_multipointer.cli import main

SAMPLE = Path(__file__).parents[2] / "assets/sample"
CROSSING = "(S (VP (NN 0=Brood) (VB 2=eten)) (MD 1=wil) (PRP 3=ik))\n"
PENN = "(S (NP-SBJ (DT The) (JJ old) (NNS dogs)) (VP (VBP bark)))\n"


def test_lines_show_the_match_and_its_captures(cli):
    plain = cli("search", "VP < VB=verb", stdin=CROSSING * 3 + "(S (X 0=ja))").stdout
    assert plain.splitlines() == [
        f"<stdin>:{number}: [Brood] wil [eten] ik\tverb=eten" for number in (1, 2, 3)
    ]
    coloured = cli("search", "MD", "--color", "always", stdin=CROSSING.replace("ik", "\x1b[2J"))
    assert "\x1b[1m[wil]\x1b[0m" in coloured.stdout
    assert "\x1b[2J" not in coloured.stdout


def test_count(cli):
    assert cli("search", "S < *=x", "--count", "--limit", 2, stdin=CROSSING * 3).stdout == "6\n"
    result = cli("search", "NP", "--count", SAMPLE / "dev.conllu")
    assert result.stdout == "0\n"
    assert "no constituent trees" in result.stderr


def test_json_lines_number_sentences_by_file(cli, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.discbracket").write_text(CROSSING)
    records = list(
        map(json.loads, cli("search", "{gap}=x", tmp_path, "--json").stdout.splitlines())
    )
    node = {"label": "VP", "function": None, "text": "Brood ... eten", "positions": [0, 2]}
    node |= {"length": 2, "tag": "VB", "head": "eten", "head_lemma": None}
    node |= {"gap_length": 1, "confidence": None}
    assert records[1] == {
        "source": str(tmp_path / "b.discbracket"),
        "sentence": 1,
        "id": None,
        "context": "[Brood] wil [eten] ik",
        "captures": {"x": node},
        "document": str(tmp_path / "b.discbracket"),
        **node,
    }


def test_csv_cells_stay_text(cli, tmp_path):
    unsafe = ["=1+1", "+31", "-x", "@SUM", "007", "1-2", "3/4", "1e5", "1,5", "TRUE", "1" * 16]
    safe = ['a,"b"', "één", "12", "3M"]
    leaves = " ".join(f"(X {word})" for word in unsafe + safe)
    cli("search", "X=w", "-o", tmp_path / "hits.csv", stdin=f"(S {leaves})")
    assert (tmp_path / "hits.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with open(tmp_path / "hits.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    expected = [f"'{word}" for word in unsafe] + safe
    assert [row["text"] for row in rows] == [row["capture_w"] for row in rows] == expected
    assert rows[1]["context"].startswith("'=1+1 [+31]")


@pytest.mark.parametrize(
    ("tree", "head"),
    [(PENN, "dogs"), ("(IP (NP (NN 学生) (NN 宿舍)) (VP (VV 开放)))", "宿舍")],
)
def test_head_rules_suit_the_treebank(cli, tree, head):
    assert cli("search", "NP <# *=h", stdin=tree).stdout.endswith(f"h={head}\n")


def test_own_head_rules(cli, tmp_path):
    (tmp_path / "own.rules").write_text("NP LEFT JJ\n")
    result = cli("search", "{head} > NP", "--head-rules", tmp_path / "own.rules", stdin=PENN)
    assert "The [old] dogs" in result.stdout


def test_punctuation_under_the_root_makes_a_gap_unless_attached(cli):
    tree = "(ROOT (NP (NN 0=appels) (NN 2=peren)) (LET 1=,))"
    kept = cli("search", "{gap}", "--count", stdin=tree)
    assert kept.stdout == "1\n" and "add --punctuation attach" in kept.stderr
    attached = cli("search", "{gap}", "--count", "--punctuation", "attach", stdin=tree)
    assert (attached.stdout, attached.stderr) == ("0\n", "")


def test_a_bad_pattern_is_shown_and_writes_nothing(cli, tmp_path):
    result = cli("search", "NP < (PP", "-o", tmp_path / "out.txt", stdin=PENN, check=False)
    assert result.returncode == 1
    assert result.stderr.endswith("  NP < (PP\n       ^\n")
    assert not list(tmp_path.iterdir())


def test_on_windows_wildcards_name_files_but_stay_in_patterns(tmp_path, monkeypatch, capsys):
    class Windows(ModuleType):
        name = "nt"

        def __getattr__(self, key):
            return getattr(os, key)

    monkeypatch.setattr("click.core.os", Windows("os"))
    monkeypatch.setattr("spacy_multipointer.cli.options._SHELL_EXPANDS", False)
    monkeypatch.chdir(tmp_path)
    for name in ("a.mrg", "b.mrg"):
        (tmp_path / name).write_text("(ROOT (NN rain))")
    monkeypatch.setattr(sys, "argv", ["multipointer", "search", "*", "*.mrg", "--count"])
    with pytest.raises(SystemExit):
        main()
    assert capsys.readouterr().out == "4\n"
