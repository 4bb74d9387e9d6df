import json
import sys
import time


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def words(row):
    return [word["text"] for word in row["words"]]


def contents(folder):
    """The shards and the logs of rejected records."""
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def command(*args):
    return [sys.executable, "-m", "spacy_multipointer", "parse", *map(str, args)]


def wait_for(path, process):
    deadline = time.monotonic() + 600
    while not path.exists():
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.05)
