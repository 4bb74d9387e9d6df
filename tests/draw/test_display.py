from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_multipointer.draw.display import render
from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.tokens.conversion import sentences_to_doc
from spacy_multipointer.treebanks import read_treebank

SAMPLE = Path(__file__).parents[2] / "assets/sample/train.export"


@pytest.fixture(scope="module")
def doc():
    return sentences_to_doc(Vocab(), islice(read_treebank(SAMPLE), 4))


def words(svg, condition=""):
    found = ElementTree.fromstring(svg).findall(f".//*[@class='word']/*{condition}")
    return " ".join(text.text for text in found)


def test_docs_spans_and_lists(doc):
    sents = list(doc.sents)
    assert words(render(doc)) == doc.text.strip()
    assert render(doc, "text") == render(sents, "text") == render(doc._.trees, "text")
    assert words(render(sents[1]), "[@fill]") == ""
    assert words(render(sents[1][1:3])) == sents[1].text
    assert words(render(sents[1][1:3]), "[@fill]") == sents[1][1:3].text


def test_a_constituent_alone_and_in_context(doc):
    phrase = next(c for c in reversed(doc._.constituents) if c.is_discontinuous)
    assert words(render(phrase)) == words(phrase._repr_svg_()) == "een fiets … die heel oud is"
    assert words(render(phrase, context=True), "[@fill]") == "een fiets die heel oud is"


def test_the_dependencies_of_another_parser():
    doc = Doc(Vocab(), ["Zij", "slaapt"], heads=[1, 1], deps=["nsubj", "ROOT"])
    assert "nsubj" in render(doc, "text")


def test_a_span_with_dependencies_alone_is_drawn_as_its_doc_is():
    doc = sentences_to_doc(Vocab(), islice(read_treebank(SAMPLE.with_suffix(".conllu")), 2))
    assert render(list(doc.sents), "text") == render(doc, "text")
    assert words(render(doc[1]), "[@fill]") == doc[1].text
    with pytest.raises(MultipointerError, match="no constituents"):
        render(doc[:2], layer="constituents")


def test_errors(doc):
    with pytest.raises(MultipointerError, match="`width` is -1"):
        render(doc, "text", width=-1)
    with pytest.raises(MultipointerError, match="add `multipointer`"):
        render(Doc(Vocab(), ["Ongelezen"]))
    with pytest.raises(MultipointerError, match="`format` is 'jpg': use 'text'"):
        render(doc, "jpg")
    with pytest.raises(MultipointerError, match="give a Doc"):
        render("Een zin.")
