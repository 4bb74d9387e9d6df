import json
import os
import shutil
import signal
import subprocess
import sys
import time
import warnings

import pytest

from spacy_multipointer.errors import MultipointerWarning
from spacy_multipointer.treebanks import read_treebank
from tests.project import SAMPLE

TREE = "(S (VB Go))\n"
COMMAND = [sys.executable, "-m", "spacy_multipointer"]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and devices")


@pytest.fixture
def shards(tmp_path):
    (folder := tmp_path / "corpus" / "shards").mkdir(parents=True)
    entries = [{"version": 1, "model": "", "input": ""}]
    for number in range(3):
        (path := folder / f"part-{number:06}.bracket").write_bytes(TREE.encode())
        entries.append({"number": number, "file": path.name, "bytes": len(TREE)})
    entries.append({"complete": True})
    (folder / ".manifest.jsonl").write_text("".join(json.dumps(each) + "\n" for each in entries))
    return folder


def tear(path):
    path.write_bytes(path.read_bytes()[:-5])


@pytest.mark.parametrize("archive", [None, "gztar", "zip"])
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({}, None),
        ({".manifest.jsonl": os.remove}, None),
        ({".manifest.jsonl": tear}, "shards is unfinished"),
        ({"part-000002.bracket": os.remove}, "shards lacks the shard part-000002"),
        ({"part-000001.bracket": os.remove, ".manifest.jsonl": os.remove}, "lacks .* part-000001"),
        ({"part-000000.bracket": lambda path: path.write_text("")}, "000.bracket at another size"),
    ],
)
def test_reading_incomplete_shards_says_so(shards, tmp_path, archive, changes, message):
    for name, change in changes.items():
        change(shards / name)
    source = shards.parent
    if archive:
        source = shutil.make_archive(tmp_path / "packed", archive, source)
    if message is None:
        with warnings.catch_warnings(action="error"):
            assert len(list(read_treebank(source))) == 3
    else:
        with pytest.warns(MultipointerWarning, match=message):
            assert len(list(read_treebank(source))) >= 2


@on_linux
@pytest.mark.parametrize("name", ["out.export", "out.export.gz", "<stdout>"])
def test_a_failed_write_names_its_file(tmp_path, name):
    output = "> /dev/full" if name == "<stdout>" else f"-o {name}"
    command = [
        "bash",
        "-c",
        f'ulimit -f 1; PYTHONDONTWRITEBYTECODE=1 "$@" {output}',
        "-",
        *COMMAND,
        "convert",
    ]
    result = subprocess.run(
        [*command, SAMPLE / "train.export", "--to", "export"], cwd=tmp_path, capture_output=True
    )
    assert result.returncode == 1 and result.stderr.startswith(f"Error: {name}: ".encode())
    assert result.stderr.count(b"\n") == 1 and not list(tmp_path.iterdir())


@on_linux
@pytest.mark.parametrize("command", [["convert"], ["parse", "en", "--processes", "2"]])
def test_sigterm_leaves_no_part_file(tmp_path, command):
    arguments = [*COMMAND, *command, "-o", tmp_path / "out.jsonl"]
    trees = f"(S {'(VB Go) ' * 10})\n".encode() * 100
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        # The input stays open, so the run cannot end first.
        process.stdin.write(trees * 7)
        while not any(path.stat().st_size for path in tmp_path.iterdir()):
            assert process.poll() is None, process.stderr.read()
            process.stdin.write(trees)
            process.stdin.flush()
            time.sleep(0.2)
        process.terminate()
        assert process.wait(60) == -signal.SIGTERM
        assert process.stderr.read() == b""
    assert not list(tmp_path.iterdir())
