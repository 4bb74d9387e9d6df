import codecs

import pytest
import spacy

from spacy_multipointer.treebanks import read_treebank
from tests.pipeline.parses import brackets
from tests.project import SAMPLE

TREES = (
    "(TOP (S (VP (n 0=Wat) (v 3=gezien)) (v 1=heb) (n 2=je)))\ta remark\n"
    "(TOP (NP (p 0=#LRB#) (n 1=één) (p 2=#RRB#)))\n"
    "(TOP (S (n 0=Ik) (v 1=slaap)))\n"
)
ARRANGED = [
    "(TOP (S (VP (n Wat) (v gezien)) (v heb) (n je)))\n",
    "(TOP (NP (p -LRB-) (n één) (p -RRB-)))\n",
    "(TOP (S (n Ik) (v slaap)))\n",
]
# As the first release wrote it. Every later one must read it.
ORDER = (
    '{"format": "multipointer-order", "version": 1}\n'
    '{"words": ["Wat", "heb", "je", "gezien"], "positions": [0, 2, 3, 1], '
    '"comments": ["a remark"]}\n'
    '{"words": ["(", "één", ")"], "positions": [0, 1, 2]}\n'
    '{"words": ["Ik", "slaap"], "positions": [0, 1]}\n'
)


@pytest.fixture
def order(tmp_path):
    (tmp_path / "order").write_text(ORDER, "utf8")
    return tmp_path / "order"


def test_reorder_writes_trees_or_tokens_and_the_order(cli, tmp_path):
    order = tmp_path / "new"
    assert cli("reorder", "--order", order, stdin=TREES).stdout == "".join(ARRANGED)
    assert order.read_text("utf8") == ORDER
    tokens = cli("reorder", "--order", order, "--to", "tokens", stdin=TREES).stdout
    assert tokens == "Wat gezien heb je\n( één )\nIk slaap\n"


def test_restore_takes_any_layout_and_escapes(cli, order):
    assert cli("restore", "--order", order, stdin="".join(ARRANGED)).stdout == TREES
    order.write_bytes(codecs.BOM_UTF8 + (ORDER * 2).replace("\n", "\r\n\r\n").encode())
    trees = "".join(ARRANGED).replace("-LRB-", "#LRB#").replace(" (", "\n  (")
    assert cli("restore", "-", "--order", order, stdin=trees * 2).stdout == TREES * 2


@pytest.mark.parametrize("options", [[], ["--wrap", "--functions", "keep"]])
def test_a_treebank_comes_back(cli, tmp_path, options):
    order, restored = tmp_path / "order.gz", tmp_path / "restored.export"
    trees = cli("reorder", SAMPLE / "dev.export", "--order", order, *options).stdout
    assert ("ROOTSPAN" in trees) == ("NP-su" in trees) == bool(options)
    cli("restore", "--order", order, "-o", restored, stdin=trees)
    found, gold = (
        [(s.id, s.text, brackets(s)) for s in read_treebank(path)]
        for path in (restored, SAMPLE / "dev.export")
    )
    assert found == gold


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        (["(NP (p -LRB-) (p -RRB-))\n"], "sentence 2, '( één )', the parser dropped word 2, 'één'"),
        (["(NP (p -LRB-) (n een) (p -RRB-))\n"], "sentence 2, '( één )', the parser rewrote"),
        ([ARRANGED[1], "(S (n Ik) (n zelf) (v slaap))"], "'Ik slaap', the parser added 'zelf'"),
        ([ARRANGED[2]], "skipped sentence 2"),
        (["(())\n", ARRANGED[2]], "at sentence 2"),
        ([ARRANGED[1]], "end before sentence 3"),
        ([*ARRANGED[1:], ARRANGED[0]], "tree 4"),
    ],
)
def test_a_parsers_fault_names_the_sentence(cli, order, tmp_path, rest, message):
    trees, output = "".join([ARRANGED[0], *rest]), tmp_path / "out"
    result = cli("restore", "--order", order, "-o", output, stdin=trees, check=False)
    assert result.returncode == 1 and message in result.stderr
    assert not output.exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "upgrade"),
        (ORDER, TREES, "order:1: this is no order file"),
        ("[0, 1, 2]", "[0, 1, 1]", "order:3: expected"),
        ('["Ik", "slaap"]', '"Ik"', "order:4: expected"),
    ],
    ids=["newer", "other", "positions", "words"],
)
def test_a_wrong_order_file_is_refused(cli, order, old, new, message):
    order.write_text(ORDER.replace(old, new), "utf8")
    assert message in cli("restore", "--order", order, stdin="".join(ARRANGED), check=False).stderr


def test_a_failed_reorder_leaves_the_files_alone(cli, order):
    result = cli("reorder", SAMPLE / "dev.conllu", "--order", order, check=False)
    assert "--model" in result.stderr
    assert "also the output" in cli("reorder", "-o", order, "--order", order, check=False).stderr
    assert "part of the input" in cli("reorder", order, "--order", order, check=False).stderr
    assert order.read_text("utf8") == ORDER


def test_a_model_reorders_text_as_it_does_in_python(cli, reorder_model, sample, tmp_path):
    text = " ".join(sentence.text for sentence in sample[:30])
    order = tmp_path / "order"
    lines = cli("reorder", "--model", reorder_model, "--order", order, stdin=text).stdout
    sentences = list(spacy.load(reorder_model)(text).sents)
    expected = [sorted(sent, key=lambda token: token._.canonical_position) for sent in sentences]
    assert expected != [list(sent) for sent in sentences]
    assert lines.splitlines() == [" ".join(token.text for token in sent) for sent in expected]

    trees = "".join(f"(S (x {line.replace(' ', ') (x ')}))\n" for line in lines.splitlines())
    restored = cli("restore", "--order", order, "--to", "text", stdin=trees).stdout
    assert restored.split() == text.split()
