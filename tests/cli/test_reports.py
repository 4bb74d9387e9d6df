"""The kinds of input that went wrong in similar tools, each with its right value."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

COMMANDS = [
    "dutch-curly-apostrophe",
    "footnote-mark-glued-to-word",
    "no-space-after-question-mark",
    "psd-id-and-traces-read-as-words",
    "evaluate-refuses-failed-parse",
    "evaluate-refuses-one-differing-sentence",
    "spmrl-features-kept-in-tag",
    "conllu-plus-extra-columns",
    "conllu-plus-column-order-ignored",
    "conll-2009",
    "conll-2012",
    "unlabelled-bracket-under-root",
    "words-without-tags",
    "backslash-escaped-parenthesis",
    "tregex-full-label-finds-nothing",
    "export-id-not-a-number",
    "tregex-root",
    "indented-with-no-break-spaces",
    "table-parsed-as-prose",
    "own-output-unreadable",
    "control-character-stops-xml",
]


@pytest.mark.parametrize("id", COMMANDS)
def test_a_reported_kind_gives_its_value(test_data, id):
    folder = test_data / "cases/reports"
    cases = map(json.loads, (folder / "expected.jsonl").read_text("utf8").splitlines())
    case = next(case for case in cases if case["id"] == id)
    result = subprocess.run(
        ["bash", "-o", "pipefail", "-c", case["command"]],
        input=case.get("input", ""),
        capture_output=True,
        encoding="utf8",
        cwd=folder,
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
    )
    assert result.returncode == 0, result.stderr
    if isinstance(case["expected"], dict):
        assert json.loads(result.stdout).items() >= case["expected"].items()
    else:
        assert result.stdout.strip() == case["expected"]
