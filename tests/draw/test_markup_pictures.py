import random
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from spacy_multipointer.draw import Figure, printable, render_svg, write_pictures
from spacy_multipointer.draw.display import render
from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.trees import Sentence, Word
from tests.draw.sentences import ODD_WORDS, odd_sentence, random_sentence

SVG = "{http://www.w3.org/2000/svg}"
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
# Counts, as the browser sets them, the texts that overlap another or leave their picture.
MEASURE = """<style>section { content-visibility: visible }</style><script>
let texts = 0, faults = 0;
for (const svg of document.querySelectorAll("svg")) {
  const frame = svg.getBoundingClientRect();
  const boxes = [...svg.querySelectorAll("text")].map(text => text.getBoundingClientRect());
  texts += boxes.length;
  for (const a of boxes) faults += a.left < frame.left || a.right > frame.right || boxes.some(
    b => a !== b && a.left < b.right && b.left < a.right && Math.abs(a.bottom - b.bottom) < 8);
}
document.title = `${texts} texts, ${faults} faults`;
</script>"""


def picture(to, *sentences):
    return "".join(write_pictures(map(Figure, sentences), to))


def test_svg_holds_the_words_as_text():
    root = ElementTree.fromstring(render_svg(odd_sentence()).encode())
    words = root.findall(f".//{SVG}g[@class='word']/{SVG}text")
    assert [word.text for word in words] == list(map(printable, ODD_WORDS))
    assert [word.text for word in words][:12] == list(ODD_WORDS[:12])
    tags = {element.tag.removeprefix(SVG) for element in root.iter()}
    assert tags == {"svg", "title", "rect", "g", "path", "text"}


def test_a_page_has_both_trees_and_needs_nothing_else():
    page = picture("html", odd_sentence(), random_sentence(random.Random(0), 5))
    assert page.count("<svg") == 4
    assert not re.search(r"<script|<i>|<link|src=|url\(|href=\"[^#]", page)
    page.encode()


@pytest.mark.skipif(not BROWSER, reason="needs Chromium")
def test_no_texts_overlap_in_a_browser(tmp_path):
    page = picture("html", odd_sentence(), random_sentence(random.Random(0), 60))
    (tmp_path / "page.html").write_text(page + MEASURE, encoding="utf8")
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    command = [
        BROWSER,
        *options,
        f"--user-data-dir={tmp_path}",
        "--dump-dom",
        (tmp_path / "page.html").as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, encoding="utf8", timeout=120).stdout
    assert f"<title>{page.count('<text ')} texts, 0 faults</title>" in dom


def test_tikz_holds_the_words_as_text():
    words = re.findall(r"\\node\[word\] at \S+ \{(.*)\};", picture("tikz", odd_sentence()))
    assert words[3:7] == [
        r"\textbackslash{}input\{/x\}",
        r"\%\$\#\_\textasciicircum{}\textasciitilde{}",
        r"\texttt{\char34}a\texttt{\char34}",
        "-{}-",
    ]
    assert words[10] == "één"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdfLaTeX with TikZ")
def test_tex_compiles_to_a_page_for_each_tree(tmp_path):
    sentences = [odd_sentence(), random_sentence(random.Random(0), 20)]
    (tmp_path / "trees.tex").write_text(render(sentences, "tex", layer="both"), encoding="utf8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "trees.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
    assert b"trees.pdf (4 pages" in result.stdout, result.stdout[-1000:]


def test_a_tree_too_wide_for_tex_is_refused():
    with pytest.raises(MultipointerError, match="larger than TeX can draw"):
        picture("tikz", Sentence((Word("woord"),) * 1000))
