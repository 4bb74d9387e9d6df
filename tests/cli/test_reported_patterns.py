"""Patterns that went wrong here or in similar tools, each with its right count."""

import json
import shlex

import pytest

SEARCHES = [
    "tregex-word-with-apostrophe",
    "tregex-relations-in-parentheses",
    "tregex-basic-category-of-regex",
    "tregex-java-character-class",
    "tregex-alternative-patterns-misread",
    "attribute-binds-to-last-alternative",
]


@pytest.mark.parametrize("id", SEARCHES)
def test_a_reported_pattern_gives_its_count(cli, test_data, id):
    folder = test_data / "cases/more-reports"
    cases = map(json.loads, (folder / "expected.jsonl").read_text("utf8").splitlines())
    case = next(case for case in cases if case["id"] == id)
    result = cli(*shlex.split(case["command"])[1:], stdin=case.get("input"), cwd=folder)
    assert result.stdout.strip() == case["expected"]
