"""`parse --given` and `--n-best`."""

import re
import sys

import pytest
import spacy
from spacy.tokens import DocBin, Span

from spacy_multipointer import MultipointerWarning, read_treebank, sentences_to_doc, write_treebank
from spacy_multipointer.trees.constraints import Bracket, Constraints
from spacy_multipointer.trees.given import has_phrases, tree_constraints
from tests.batch.helpers import rows
from tests.project import SAMPLE
from tests.tokens.helpers import sentence


def conllu(*lines):
    """Each line has a word, its tag, its head and its label."""
    cells = enumerate(map(str.split, lines), start=1)
    return "".join(f"{n}\t{w}\t_\t_\t{t}\t_\t{h}\t{d}\t_\t_\n" for n, (w, t, h, d) in cells) + "\n"


PARTIAL = conllu("Zij _ 4 _", "leest MINE _ _", "een _ _ mine", "boek _ _ _", ". _ 3 punct")


def test_the_holes_in_a_conllu_file_are_filled(parse):
    out = parse("--given", "heads,tags", "--to", "conllu", stdin=PARTIAL.encode()).out
    table = [line.split("\t") for line in out.splitlines() if line[:1].isdigit()]
    assert (table[0][6], table[1][4], table[2][7]) == ("4", "MINE", "mine")
    assert table[4][6:8] == ["3", "punct"]
    assert all("_" not in (row[4], row[6], row[7]) for row in table)
    assert "--given heads" in parse(stdin=PARTIAL.encode(), fails=True).error


def test_a_whole_treebank_comes_back_with_the_other_tree(parse, tmp_path):
    parse(SAMPLE / "dev.conllu", "--given", "heads", "--given", "tags", "-o", tmp_path / "a.jsonl")
    parse(SAMPLE / "dev.export", "--given", "tags,phrases", "-o", tmp_path / "b.spacy")
    for gold, own in zip(
        *map(read_treebank, [SAMPLE / "dev.conllu", tmp_path / "a.jsonl"]), strict=True
    ):
        assert own.tree and own.dependencies.heads == gold.dependencies.heads
        assert own.dependencies.labels == gold.dependencies.labels
        assert [word[:4] for word in own.words] == [word[:4] for word in gold.words]
    for gold, own in zip(
        *map(read_treebank, [SAMPLE / "dev.export", tmp_path / "b.spacy"]), strict=True
    ):
        assert own.dependencies and has_phrases(own.tree, tree_constraints(gold.tree))
        assert all(g.morph in (None, o.morph) for g, o in zip(gold.words, own.words, strict=True))


@pytest.mark.parametrize("format", ["jsonl", "spacy", "export", "tiger", "alpino", "discbracket"])
def test_each_format_gives_its_tags_and_phrases(parse, tmp_path, format):
    known = sentence("(ROOT (MINE (A 0=Zij) (B 2=boeken)) (C 1=leest))")
    write_treebank(known, tmp_path / "known", format=format, warn=False)
    parse(tmp_path / "known", "--given", "tags,phrases", "-o", tmp_path / "out.jsonl")
    (parsed,) = read_treebank(tmp_path / "out.jsonl")
    assert [word.tag for word in parsed.words] == ["A", "C", "B"]
    assert has_phrases(parsed.tree, Constraints([Bracket((0, 2), "MINE")]))


def test_brackets_may_have_few_phrases_and_open_labels(parse):
    text = b"(ROOT (X Zij leest) (_ een oud) boek)"
    (row,) = rows(parse("--given", "phrases", stdin=text).out)
    labels = [(phrase["words"], phrase["label"]) for phrase in row["tree"]["phrases"]]
    assert ([0, 1], "X") in labels
    assert {label for words, label in labels if words == [2, 3]} - {"_"}
    assert ([2, 3], "_") not in labels


def test_a_docbin_gives_its_entities_and_spans_and_keeps_them(parse, tmp_path):
    doc = spacy.blank("nl")("Zij leest een oud boek.")
    doc.ents, doc.spans["phrases"] = [Span(doc, 0, 2, "ODD")], [Span(doc, 2, 4, "X")]
    DocBin(docs=[doc]).to_disk(tmp_path / "in.spacy")
    parse(tmp_path / "in.spacy", "--given", "ents,phrases", "-o", tmp_path / "out.spacy")
    (parsed,) = DocBin().from_disk(tmp_path / "out.spacy").get_docs(doc.vocab)
    assert {"Zij leest", "een oud"} <= {phrase.text for phrase in parsed._.constituents}
    assert [span.label_ for span in (*parsed.ents, *parsed.spans["phrases"])] == ["ODD", "X"]


def test_a_docbin_with_trees_gives_the_few_heads_that_its_tokens_have(parse, tmp_path):
    doc = sentences_to_doc(spacy.blank("nl").vocab, [next(read_treebank(SAMPLE / "dev.export"))])
    doc[0].head, doc[0].dep_ = doc[-1], "mine"
    DocBin(docs=[doc], store_user_data=True).to_disk(tmp_path / "in.spacy")
    (row,) = rows(parse(tmp_path / "in.spacy", "--given", "heads").out)
    assert row["dependencies"][0].items() >= {"head": len(doc) - 1, "label": "mine"}.items()


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["Zij _ 0 _", "leest _ 0 _"], "'Zij' (word 1) and 'leest' (word 2) are both roots"),
        (["Zij _ 2 _", "leest _ 1 _", ". _ _ _"], "'Zij' (word 1) depends on 'leest' (word 2)"),
        (["Zij _ 2 root", "leest _ _ _"], "to its head 'leest' (word 2) has the label root"),
    ],
)
def test_a_conflict_is_named_and_can_be_skipped(parse, lines, message):
    text = (PARTIAL + "# sent_id = bad\n" + conllu(*lines)).encode()
    error = parse("--given", "heads", stdin=text, fails=True).error
    assert message in error and "(id bad)" in error
    assert len(rows(parse("--given", "heads", "--skip-errors", stdin=text).out)) == 1


def test_an_unknown_name_is_refused_and_one_without_effect_is_pointed_out(parse):
    assert "'deps' cannot be given" in parse("--given", "tags,deps", fails=True).error
    with pytest.warns(MultipointerWarning, match="no heads for --given"):
        parse("--given", "heads", stdin=b"Zij leest.")


def test_shards_resume_only_with_the_same_settings(parse, tmp_path):
    def run(*options, text=PARTIAL, **expected):
        return parse("-o", f"{tmp_path}/", *options, stdin=text.encode(), **expected)

    run("--given", "tags,heads", "--n-best", 3, "--processes", 2)
    run("--given", "heads,tags", "--n-best", 3)
    assert "with --given tags,heads" in run("--given", "heads", "--n-best", 3, fails=True).error
    assert "with --n-best 3" in run("--given", "heads,tags", fails=True).error
    other = PARTIAL.replace("mine", "det")
    assert (
        "another input" in run("--given", "heads,tags", "--n-best", 3, text=other, fails=True).error
    )


def test_alternatives_go_from_json_lines_to_a_docbin_and_back(parse, texts, tmp_path):
    first, middle, last = (tmp_path / name for name in ("a.jsonl", "b.spacy", "c.jsonl"))
    parse("--n-best", 4, "-o", first, stdin=" ".join(texts[:3]).encode())
    assert {len(row["alternatives"]) for row in rows(first.read_text())} == {4}
    write_treebank(read_treebank(first), middle)
    write_treebank(read_treebank(middle), last)
    assert last.read_text() == first.read_text()


def test_a_terminal_shows_each_alternative(parse, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = parse("--n-best", 3, stdin=b"Zij leest een oud boek.").out
    assert re.findall(r"^1-1, tree (\d), confidence \d", out, re.MULTILINE) == ["1", "2", "3"]
    assert out.count("ROOT") == 3 and out.count("root") == 1
