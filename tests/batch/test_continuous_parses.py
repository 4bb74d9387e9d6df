import pytest
import spacy

from spacy_multipointer import BatchParser, doc_to_sentences, read_treebank
from spacy_multipointer.trees.transforms.continuous import make_continuous

TEXT = "Ik heb gisteren een boek gelezen dat over Delft gaat. Wat heb jij gedaan?"


def shapes(sentences):
    return [[node[:4] for node in sentence.tree.nodes] for sentence in sentences]


@pytest.fixture(scope="module")
def with_gaps():
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer")
    sentences = doc_to_sentences(nlp(TEXT))
    assert any(sentence.tree.is_discontinuous for sentence in sentences)
    return sentences


def test_the_pipe_stores_continuous_trees_also_once_saved(with_gaps, tmp_path):
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer", config={"continuous": True})
    nlp.to_disk(tmp_path)
    for each in (nlp, spacy.load(tmp_path)):
        sentences = doc_to_sentences(each(TEXT))
        assert shapes(sentences) == shapes(map(make_continuous, with_gaps))
        assert [s.dependencies for s in sentences] == [s.dependencies for s in with_gaps]


def test_parse_writes_plain_brackets_on_request(parse, with_gaps):
    arguments = {"stdin": TEXT.encode(), "model": "nl"}
    assert "`--continuous`" in parse("--to", "bracket", fails=True, **arguments).error
    out = parse("--to", "bracket", "--continuous", **arguments).out
    assert len(out.splitlines()) == len(with_gaps)
    assert BatchParser("nl", to="bracket", continuous=True)({"text": [TEXT]})["parse"][0] == out


@pytest.mark.parametrize("flags", [["--continuous"], []])
def test_shards_resume_only_with_the_same_kind_of_tree(parse, tmp_path, flags):
    arguments = {"stdin": TEXT.encode(), "model": "nl"}
    parse("-o", tmp_path, *flags, **arguments)
    shards = read_treebank(sorted(tmp_path.glob("part-*")))
    assert any(sentence.tree.is_discontinuous for sentence in shards) != bool(flags)
    assert "from an earlier run" in parse("-o", tmp_path, *flags, **arguments).err
    other, made = ([], "--continuous") if flags else (["--continuous"], "no --continuous")
    assert f"made with {made}." in parse("-o", tmp_path, *other, fails=True, **arguments).error
