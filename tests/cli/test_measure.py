import csv
import json

import pytest

TREE = "(ROOT (S (NP (PRP It)) (VP (VBD rained)) (. .)))\n"


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_texts_measure_as_their_parses_do(cli, tiny_model, tmp_path):
    (tmp_path / "essays").mkdir()
    (tmp_path / "essays/ann.txt").write_text("Zij leest een boek.\n\nHij slaapt.")
    (tmp_path / "essays/bo.txt").write_text("De kat slaapt.")
    (tmp_path / "essays/blank.txt").write_text("\n")
    (tmp_path / "essays/empty.TXT").write_text(" \r\n", "utf-16")
    (tmp_path / "rows.csv").write_text("id,level,text\n56-3,B1,De hond blaft.\n")
    inputs = ["essays", "rows.csv", "--keep-field", "level"]
    result = cli("measure", *inputs, "--model", tiny_model, "-o", "a.csv", cwd=tmp_path)
    assert "no row, for blank.txt, empty.TXT" in result.stderr
    cli("parse", tiny_model, *inputs, "-o", "shards/", "--shard-size", 3, cwd=tmp_path)
    cli("measure", "shards", "-o", "b.csv", cwd=tmp_path)
    rows = read_csv(tmp_path / "a.csv")
    assert rows == read_csv(tmp_path / "b.csv")
    assert [(row["document"], row["level"], row["W"]) for row in rows] == [
        ("essays/ann.txt", "", "6"),
        ("essays/bo.txt", "", "3"),
        ("56-3", "B1", "3"),
    ]
    assert list(rows[0])[:3] == ["document", "level", "W"] and rows[2]["document_key"] == "id_56-3"


def write_documents(path, *documents):
    sentence = {"words": [{"text": "Rain"}], "dependencies": [{"head": None, "label": "root"}]}
    lines = [sentence | {"document": id, "metadata": kept} for id, kept in documents]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


@pytest.mark.parametrize("command", [["measure"], ["search", "Rain", "--group-by", "document"]])
def test_namesakes_in_two_files_are_two_documents(cli, tmp_path, command):
    (tmp_path / "shards").mkdir()
    for name in ("pre.jsonl", "shards/part-000000.jsonl", "shards/part-000001.jsonl"):
        write_documents(tmp_path / name, ("ana.txt", {}))
    write_documents(tmp_path / "late.jsonl", ("ana.txt", {"wave": "3"}))
    result = cli(*command, "pre.jsonl", "shards", "late.jsonl", "--to", "jsonl", cwd=tmp_path)
    rows = map(json.loads, result.stdout.splitlines())
    sizes = [(row["document"], row.get("W") or row["count"]) for row in rows]
    assert sorted(sizes) == [("ana.txt", 1), ("ana.txt", 1), ("shards/ana.txt", 2)]
    assert "becomes shards/ana.txt" in result.stderr


def test_csv_keeps_signed_ids_as_text_and_scores_as_numbers(cli, tmp_path):
    cells = ["+31", "-5", "-", "@a", "=1", "-0.5"]
    write_documents(tmp_path / "a.jsonl", *[(cell, {"score": cell}) for cell in cells])
    cli("measure", "a.jsonl", "--by", "sentence", "-o", "a.csv", cwd=tmp_path)
    rows = read_csv(tmp_path / "a.csv")
    assert [row["document"] for row in rows] == [f"'{cell}" for cell in cells]
    assert [row["document_key"] for row in rows] == [f"id_{cell}" for cell in cells]
    assert [row["score"] for row in rows] == ["'+31", "-5", "'-", "'@a", "'=1", "-0.5"]


def test_trees_on_standard_input_with_patterns_and_macros(cli, tmp_path):
    (tmp_path / "patterns").write_text("past: VP < PAST\ntypo: NPP\n")
    (tmp_path / "macros").write_text("PAST\tVBD|VBN\n")
    options = ["--patterns", "patterns", "--macros", "macros", "--by", "sentence", "--to", "jsonl"]
    result = cli("measure", *options, stdin=TREE * 2, cwd=tmp_path)
    _, row = map(json.loads, result.stdout.splitlines())
    assert row.items() >= {"document": "<stdin>", "sentence": 2, "past": 1, "MLC": 2}.items()
    assert "it does have NP" in result.stderr


def test_text_is_an_aligned_table(cli):
    header, row = cli("measure", stdin=TREE).stdout.splitlines()
    assert len(header) == len(row)
    assert dict(zip(header.split(), row.split(), strict=True))["MLT"] == "2.00"


def test_a_broken_tree_is_named_or_skipped_and_never_parsed(cli, tmp_path):
    broken = TREE + "(S (NP))) x\n" + TREE
    result = cli("measure", "-o", tmp_path / "a.csv", stdin=broken, check=False)
    assert "<stdin>:2" in result.stderr and not list(tmp_path.iterdir())
    result = cli("measure", "--skip-errors", "--to", "jsonl", stdin=broken)
    assert json.loads(result.stdout)["S"] == 2 and "Parsing" not in result.stderr


def test_the_table_never_replaces_its_input(cli, tmp_path):
    (path := tmp_path / "essays.csv").write_text("id,text\n1,Rain.\n")
    assert "write somewhere else" in cli("measure", path, "-o", path, check=False).stderr
