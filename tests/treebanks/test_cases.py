"""Small files in the forms that treebanks really take, each with the result that it should give."""

import json
import shlex
import warnings

import pytest

from spacy_multipointer.errors import InputError
from spacy_multipointer.treebanks import read_treebank
from tests.treebanks.helpers import write_and_read


@pytest.fixture(scope="module")
def cases(test_data):
    folder = test_data / "cases" / "treebanks"
    lines = (folder / "expected.jsonl").read_text("utf8").splitlines()
    return [case | {"path": folder / case["file"]} for case in map(json.loads, lines)]


def summarize(sentence):
    positions = [n for n, word in enumerate(sentence.words) if not word.is_empty]
    summary = {"words": [sentence.words[n].text for n in positions]}
    if sentence.tree is None:
        heads = [head + 1 for head in sentence.dependencies.heads]
        return summary | {"heads": heads, "labels": list(sentence.dependencies.labels)}
    tree = sentence.tree.select_words(positions)
    brackets = [[tree.nodes[n].label.upper(), list(tree.yields[n])] for n in tree.phrases]
    return summary | {"brackets": sorted(brackets)}


def expected(case):
    return [
        s | {"brackets": sorted([label.upper(), words] for label, words in s["brackets"])}
        if "brackets" in s
        else s
        for s in case["sentences"]
    ]


def test_sound_files_give_their_sentences_and_survive_their_own_format(cases, tmp_path):
    sound = [case for case in cases if "sentences" in case]
    assert sound
    for case in sound:
        # Without its suffix, the file has only its content to show the format.
        (copy := tmp_path / "case").write_bytes(case["path"].read_bytes())
        encoding = "gb18030" if case.get("encoding", "").lower() == "gb18030" else None
        with warnings.catch_warnings(action="ignore"):
            reader = read_treebank(copy, encoding=encoding)
            assert reader.format == case["format"], case["file"]
            sentences = list(reader)
        assert list(map(summarize, sentences)) == expected(case), case["file"]
        again = write_and_read(sentences, tmp_path, case["format"])
        assert list(map(summarize, again)) == expected(case), case["file"]
        assert [s.words for s in again] == [s.words for s in sentences], case["file"]


@pytest.mark.parametrize(
    "id",
    [
        "tueba-entity-class-hides-category",
        "tueba-function-after-colon",
        "lemma-beside-word-read-as-word",
        "punctuation-alone-in-bracket",
        "prd-traces-read-as-words",
        "switchboard-speaker-code-is-a-sentence",
        "readme-read-as-treebank",
    ],
)
def test_reported_files(cli, test_data, id):
    folder = test_data / "cases" / "more-reports"
    lines = (folder / "expected.jsonl").read_text("utf8").splitlines()
    (case,) = [case for case in map(json.loads, lines) if case["id"] == id]
    assert cli(*shlex.split(case["command"])[1:], cwd=folder).stdout.strip() == case["expected"]


def test_broken_files_are_refused_at_the_right_line_and_skipped_once(cases):
    broken = [case for case in cases if "error" in case]
    assert broken
    for case in broken:
        with pytest.raises(InputError) as raised:
            list(read_treebank(case["path"]))
        assert raised.value.source == str(case["path"])
        assert raised.value.line in case["error"]["line"], raised.value
        faults = []
        list(read_treebank(case["path"], on_error=faults.append))
        assert list(map(str, faults)) == [str(raised.value)]
