import io
import json
import sys
from types import SimpleNamespace

import pytest

from spacy_multipointer.cli import main
from spacy_multipointer.treebanks import read_treebank
from tests.project import SAMPLE


@pytest.fixture
def parse(tiny_model, monkeypatch, capsys):
    """Run `multipointer parse` in this process, which spares importing spaCy each time."""

    def run(*args, stdin=b"", model=tiny_model, fails=False):
        monkeypatch.setattr(sys, "argv", ["multipointer", "parse", *map(str, [model, *args])])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert bool(stop.value.code) == fails, stop.value.code
        return SimpleNamespace(out=out, err=err, error=stop.value.code)

    return run


@pytest.fixture(scope="session")
def texts():
    return [sentence.text for sentence in read_treebank(SAMPLE / "train.conllu")]


@pytest.fixture
def records(texts, tmp_path):
    """A JSON Lines file with 120 records, of which the 8th is broken."""
    lines = [json.dumps({"id": f"r{n}", "text": text}) for n, text in enumerate(texts[:120])]
    lines[7] = lines[7][:-5]
    path = tmp_path / "records.jsonl"
    path.write_text("\n".join(lines) + "\n")
    return path
