"""PNG and PDF, and TikZ pictures that fit the line."""

import random
import shutil
import subprocess
from itertools import combinations
from pathlib import Path

import png
import pypdfium2
import pytest

import spacy_multipointer
from spacy_multipointer import InputError, MultipointerError, MultipointerWarning, render
from spacy_multipointer.trees import Node, Sentence, Tree, Word
from tests.draw.sentences import odd_sentence, random_sentence

FONTS = Path(spacy_multipointer.__file__).parent / "draw/fonts"


def flat(*texts):
    nodes = [*[Node(len(texts) + 1)] * len(texts), Node(-1), Node(len(texts), "S")]
    return Sentence(tuple(map(Word, texts)), Tree.build(nodes, len(texts)))


def test_a_pdf_has_a_page_for_each_tree_and_its_words_as_text():
    words = ["office", "Ærø", "читала", "学生", "한국어", "(a\\b)", "ə\u0303ə"]
    pdf = pypdfium2.PdfDocument(render([flat(*words), flat("two")], "pdf"))
    texts = [page.get_textpage().get_text_range().split() for page in pdf]
    assert texts == [["ROOT", "S", *words], ["ROOT", "S", "two"]]


@pytest.mark.parametrize("sentence", [odd_sentence(), random_sentence(random.Random(0), 40)])
def test_no_texts_overlap_or_leave_the_page(sentence):
    for page in pypdfium2.PdfDocument(render(sentence, "pdf", layer="both")):
        # Each glyph is an object of type 1.
        boxes = [each.get_bounds() for each in page.get_objects() if each.type == 1]
        assert len(boxes) > 40
        assert all(a >= 0 and c <= page.get_width() for a, _, c, _ in boxes)
        for one, other in combinations(boxes, 2):
            width = min(one[2], other[2]) - max(one[0], other[0])
            height = min(one[3], other[3]) - max(one[1], other[1])
            # Neighbours in a word may reach a little into each other's box.
            assert width < 2 or height <= 0


def test_a_png_shows_the_pdf_at_three_times_its_size():
    width, height, rows, _ = png.Reader(bytes=render(flat("a", "b"), "png")).read()
    page = pypdfium2.PdfDocument(render(flat("a", "b"), "pdf"))[0]
    assert (width, height) == pytest.approx([4 * size for size in page.get_size()], abs=1)
    colours = {bytes(row[x : x + 3]).hex() for row in rows for x in range(0, len(row), 3)}
    assert {"ffffff", "0b4f9e", "1f2328"} <= colours


def test_fonts(tmp_path):
    with pytest.warns(MultipointerWarning, match="lack ก.*--font"):
        render(flat("กa"), "pdf")
    assert b"DejaVuSans-Bold" in render(
        Sentence((Word("a"),)), "pdf", fonts=[FONTS / "DejaVuSans-Bold.ttf"]
    )
    (tmp_path / "a.ttf").write_text("no font")
    with pytest.raises(InputError, match="no TrueType font"):
        render(flat("a"), "png", fonts=[tmp_path / "a.ttf"])


def test_a_png_of_too_many_trees_is_refused():
    with pytest.raises(MultipointerError, match="write a PDF"):
        render([flat(*["word"] * 200)] * 200, "png")


def test_the_command_writes_both(cli, tmp_path):
    for name, start in (("a.png", b"\x89PNG"), ("a.PDF", b"%PDF")):
        cli("draw", "-o", tmp_path / name, stdin="(S (N rain))")
        assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdfLaTeX with TikZ")
def test_tikz_fits_the_line_unless_told_not_to(tmp_path):
    for name, width in (("fitted", None), ("whole", 0)):
        (tmp_path / f"{name}.tikz").write_text(render(flat(*["words"] * 20), "tikz", width=width))
    body = r"\input{fitted.tikz}\par\typeout{BETWEEN}\input{whole.tikz}\par"
    source = (
        rf"\documentclass{{article}}\usepackage{{tikz}}\begin{{document}}{body}\end{{document}}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", source]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120).stdout
    assert [b"Overfull" in part for part in log.split(b"BETWEEN")] == [False, True]
