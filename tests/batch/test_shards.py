import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

from spacy_multipointer.treebanks import read_treebank
from tests.batch.helpers import command, contents, rows, wait_for

SMALL = ("--shard-size", 100)


def keep_shards(folder, n_shards):
    """Leave the folder as a kill does that comes while the manifest is being written."""
    manifest = folder / ".manifest.jsonl"
    lines = manifest.read_text().splitlines(keepends=True)
    manifest.write_text("".join(lines[: n_shards + 1]) + lines[n_shards + 1][:20])
    for path in sorted(folder.glob("part-*"))[n_shards + 1 :]:
        path.unlink()


def test_shards_hold_what_one_file_does(parse, records, tmp_path):
    out = tmp_path / "out"
    parse(records, "-o", tmp_path / "one.conllu")
    result = parse(records, "-o", out, "--to", "conllu", "--compress", "gz", *SMALL)
    assert len(list(out.glob("part-*.conllu.gz"))) > 5
    assert list(read_treebank(sorted(out.glob("part-*")))) == list(
        read_treebank(tmp_path / "one.conllu")
    )
    (rejected,) = rows((out / "rejected-000000.log").read_text())
    assert (rejected["line"], rejected["content"]) == (8, records.read_text().splitlines()[7])
    assert "JSON" in rejected["reason"] and "Set aside 1 " in result.err


def test_a_killed_run_resumes_with_nothing_lost_or_doubled(parse, tiny_model, records, tmp_path):
    data, out = records.read_bytes() * 4, tmp_path / "out"
    parse("-o", tmp_path / "whole", *SMALL, stdin=data)
    arguments = command(tiny_model, "-o", out, "--processes", 2, *SMALL)
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            # The input stays open, so the run cannot end first.
            process.stdin.write(data[: len(data) // 2])
            process.stdin.flush()
            wait_for(out / "part-000003.jsonl", process)
        finally:
            process.kill()
        # This returns only when the workers, which share the pipe, have gone too.
        process.communicate(timeout=60)
    first = (out / "part-000000.jsonl").stat().st_mtime_ns
    assert "from an earlier run" in parse("-o", out, *SMALL, stdin=data).err
    assert contents(out) == contents(tmp_path / "whole")
    assert (out / "part-000000.jsonl").stat().st_mtime_ns == first


def test_resuming_mends_what_a_crash_or_a_user_left(parse, records, tmp_path):
    out = tmp_path / "out"
    parse(records, "-o", out, *SMALL)
    expected = contents(out)
    keep_shards(out, 4)
    (out / "part-000000.jsonl").unlink()
    (out / "part-000002.jsonl").write_text("")
    (out / ".part-000005.jsonl.1234.part").write_text("half")
    moved = records.rename(tmp_path / "moved.jsonl")
    assert "(2 from an earlier run)" in parse(moved, "-o", out, *SMALL).err
    expected["rejected-000000.log"] = expected["rejected-000000.log"].replace(
        b"records.", b"moved."
    )
    assert contents(out) == expected and not list(out.glob(".*.part"))
    assert f"({len(expected) - 1} from an earlier run)" in parse(moved, "-o", out).err


def test_another_job_is_refused(parse, tiny_model, records, tmp_path):
    out = tmp_path / "out"
    parse(records, "-o", out, *SMALL)
    keep_shards(out, 2)
    before = contents(out)
    model = shutil.copytree(tiny_model, tmp_path / "model")
    weights = next((model / "parser").glob("*.safetensors"))
    data = weights.read_bytes()
    weights.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
    assert "another model" in parse(records, "-o", out, model=model, fails=True).error
    assert "made with --to jsonl" in parse(records, "-o", out, "--to", "conllu", fails=True).error
    assert "no --max-length" in parse(records, "-o", out, "--max-length", 9, fails=True).error
    records.write_text(records.read_text().replace("r119", "r911"))
    assert "another input" in parse(records, "-o", out, fails=True).error
    assert contents(out) == before


@pytest.mark.parametrize("other", [b"a\nx\n", b"a\n", b"a\nb\nc\n", b""])
def test_another_standard_input_is_refused(parse, tmp_path, other):
    arguments = ("-o", tmp_path, "--from", "tokens", "--shard-size", 1)
    parse(*arguments, stdin=b"a\nb\n")
    before = contents(tmp_path)
    assert "another input" in parse(*arguments, stdin=other, fails=True).error
    assert contents(tmp_path) == before


def test_a_folder_in_use_or_with_foreign_shards_is_refused(parse, tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_multipointer.batch.shards._LOCK_SECONDS", 0)
    with FileLock(tmp_path / ".lock"):
        assert "another run is writing" in parse("-o", tmp_path, stdin=b"Ja.", fails=True).error
    (tmp_path / "part-000000.jsonl").write_text("mine")
    assert "no manifest" in parse("-o", tmp_path, stdin=b"Ja.", fails=True).error
    assert contents(tmp_path) == {"part-000000.jsonl": b"mine"}


def test_a_manifest_of_format_1_resumes_and_a_newer_one_is_refused(parse, tiny_model, tmp_path):
    model = hashlib.sha256(b"\0")
    for folder, folders, names in os.walk(tiny_model):
        folders.sort()
        for path in (Path(folder, name) for name in sorted(names)):
            model.update(path.relative_to(tiny_model).as_posix().encode())
            model.update(hashlib.sha256(path.read_bytes()).digest())
    header = {"version": 1, "model": model.hexdigest(), "input": hashlib.sha256(b"\0").hexdigest()}
    header |= {"from": "tokens", "to": "tokens", "lines": "wrapped", "encoding": None}
    header |= {"text-field": "text", "id-field": "id", "max-length": None, "compress": None}
    shard = {"number": 0, "file": "part-000000.tokens", "bytes": 4, "passages": 1}
    shard |= {"checksum": hashlib.sha256(b'["1", "a b"]').hexdigest()}
    shard |= {"sentences": 1, "words": 2, "rejected": 0}
    (tmp_path / "part-000000.tokens").write_text("old\n")
    arguments = ("-o", tmp_path, "--from", "tokens", "--to", "tokens")
    for version in (2, 1):
        lines = [json.dumps(entry) + "\n" for entry in (header | {"version": version}, shard)]
        (tmp_path / ".manifest.jsonl").write_text("".join(lines))
        result = parse(*arguments, stdin=b"a b\nc\n", fails=version == 2)
        assert version == 1 or "upgrade spacy-multipointer" in result.error
    assert contents(tmp_path) == {"part-000000.tokens": b"old\n", "part-000001.tokens": b"c\n"}
