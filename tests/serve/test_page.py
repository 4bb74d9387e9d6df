"""The page, in headless Chromium."""

import re
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from spacy_multipointer.treebanks import read_treebank
from tests.project import SAMPLE
from tests.serve.helpers import default_path, phrases, saved
from tests.test_without_torch import COMMAND, PRELUDE

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not BROWSER, reason="needs Chromium")

GOLD = "(S (NP (PRP She)) (VP (VBD saw) (NP (DT a) (NN man)) (NN today) (PP (IN with) (NNS hats))))"
MARKUP = "<img/src=x/onerror=alert(1)>"


@pytest.fixture(scope="module")
def context():
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=BROWSER, args=["--disable-gpu"])
        yield browser.new_context(viewport={"width": 1366, "height": 1100})
        browser.close()


@pytest.fixture(scope="module")
def tab(context):
    return context.new_page()


@pytest.fixture
def page(tab):
    """One tab serves all the tests, since each new one starts a process."""
    faults = []

    def note_error(error):
        faults.append(error)

    def note_refusal(message):
        faults.extend([message.text] * ("Content Security Policy" in message.text))

    tab.on("pageerror", note_error)
    tab.on("console", note_refusal)
    yield tab
    tab.remove_listener("pageerror", note_error)
    tab.remove_listener("console", note_refusal)
    assert not faults


def node(page, text, layer="constituents", nth=0):
    texts = page.locator(f"#correct-trees .node[data-layer={layer}] text")
    return texts.get_by_text(text, exact=True).nth(nth)


@contextmanager
def saving(page):
    """Wait until the edit that the block makes is saved and shown."""
    with page.expect_response("**/api/edit") as response:
        yield
    assert response.value.ok and not response.value.json().get("parseFault"), response.value.text()
    expect(page.locator("#saving.busy")).to_have_count(0)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def enter(page, key, value):
    with saving(page):
        press(page, key)
        page.keyboard.type(value)
        press(page, "Enter")


def open_sentence(page, client, word):
    page.goto(f"{client.url}#correct/{client.open(word)['key']}")
    expect(page.locator("#correct-trees .sentence")).to_contain_text(word)


def test_trying(page, serve):
    page.goto(serve().url)
    page.fill("#text", f"What did you buy?\n\nShe saw the man with a telescope.\n\n{MARKUP}")
    press(page, "Control+Enter")
    expect(page.locator("#try-trees svg")).to_have_count(2)
    expect(page.locator("#glossary")).to_contain_text("WHNP wh-noun phrase")

    def save(format):
        with page.expect_download() as download:
            page.select_option("#try-save", format)
        return download.value.path()

    assert next(read_treebank(save("jsonl"))).tree.is_discontinuous
    page.select_option("#try-save", "bracket")
    expect(page.locator("#try-notice.error")).to_contain_text("without gaps")
    with page.expect_response("**/api/reading"):
        page.check("#try-continuous")
    assert "(VP (VB buy))" in save("bracket").read_text()
    assert save("png").read_bytes().startswith(b"\x89PNG")

    page.get_by_label("Next sentence").first.click()
    expect(page.locator("#try-trees .sentence")).to_contain_text("telescope")
    best = page.inner_html("#try-trees .constituents")
    page.get_by_label("Next reading").click()
    expect(page.locator("#readings")).to_contain_text("Reading 2 of")
    assert page.inner_html("#try-trees .constituents") != best
    expect(page.locator("#try-trees .constituents .node.differs").first).to_be_visible()
    page.get_by_label("Next sentence").first.click()
    expect(page.locator("#try-trees .sentence")).to_contain_text("<img")
    assert page.locator("main img").count() == 0
    page.fill("#text", " ")
    press(page, "Control+Enter")
    expect(page.locator("#try-empty")).to_be_visible()
    page.click("nav >> text=Search")
    expect(page.get_by_text("No corpus is open")).to_be_visible()


def test_searching(page, serve, tmp_path):
    client = serve(SAMPLE / "train.export", tmp_path / "own.jsonl")
    page.goto(client.url)
    page.fill("#pattern", "NP < (PP")
    press(page, "Enter")
    expect(page.locator("#pattern-error mark")).to_have_text("(")
    expect(page.locator("#pattern-error")).to_contain_text("never closed")

    page.get_by_text("a noun phrase with a gap").click()
    count = client.search(page.input_value("#pattern"))["nMatches"]
    expect(page.locator("#count:not(.busy)")).to_have_text(f"{count} matches")
    page.fill("#pattern", "*{phrase}")
    press(page, "Enter")
    page.get_by_label("Next page").click()
    row = client.search("*{phrase}", page=1)["rows"][0]
    expect(page.locator(".row .place").first).to_have_text(row["name"])
    page.locator(".row").first.click()
    expect(page.locator("#hit .chosen")).to_have_attribute("data-node", str(row["nodes"][0]))
    page.click("#correct-hit")
    expect(page.locator("#place")).to_contain_text(row["name"])


def test_correcting_with_the_mouse(page, serve, tmp_path):
    (path := tmp_path / "gold.mrg").write_text(f"{GOLD}\n(X (SYM {MARKUP[:10]}>))")
    open_sentence(page, serve(path), "hats")
    expect(page.locator("#parse-again")).not_to_be_checked()
    with saving(page):
        node(page, "PP").drag_to(node(page, "NP", nth=1))
    assert "NP a man with hats" in phrases(saved(path)[0])
    expect(page.locator("#correct-trees .fixed[data-field=label]")).to_have_text(
        [re.compile("NP"), re.compile("PP")]
    )

    node(page, "a").click()
    node(page, "man").click(modifiers=["Shift"])
    page.fill("[name=make]", "NML")
    # Leaving the field makes the phrase, and the click that left it waits its turn.
    page.click("#done")
    expect(page.locator("#correct-trees .sentence")).to_have_text(f"{MARKUP[:10]}>")
    assert "NML a man" in phrases(saved(path)[0]) and page.locator("main img").count() == 0

    page.locator("#queue").get_by_label("Previous sentence").click()
    expect(page.locator("#done")).to_have_text("✓ Done")
    node(page, "NML").click()
    with saving(page):
        page.click("[name=remove]")
    assert "NML a man" not in phrases(saved(path)[0])
    with saving(page):
        page.click("#undo")
    assert "NML a man" in phrases(saved(path)[0])


def test_each_tree_follows_an_edit_to_the_other(page, serve, corpus):
    open_sentence(page, serve(corpus), "telescope")
    for head in ("man", "saw"):
        with saving(page):
            node(page, "telescope", "dependencies").drag_to(node(page, head, "dependencies"))
        assert ("NP the man with a telescope" in phrases(saved(corpus)[0])) == (head == "man")
    for word, head in (("man", 3), ("saw", 1)):
        with saving(page):
            page.click("#reset")
        with saving(page):
            node(page, "PP").drag_to(node(page, word))
        assert saved(corpus)[0].dependencies.heads[6] == head


def test_correcting_with_the_keyboard_while_the_parser_follows(page, serve, corpus):
    open_sentence(page, serve(corpus), "telescope")
    expect(page.locator("#parse-again")).to_be_checked()
    press(page, "ArrowRight", "Space", "ArrowRight", "ArrowRight")
    enter(page, "n", "PP")
    enter(page, "l", "XP")
    enter(page, "f", "TMP")
    press(page, "Escape", "ArrowRight", "ArrowRight", "m", "ArrowLeft", "ArrowUp")
    while page.locator("#correct-trees .chosen text").first.text_content() != "XP":
        press(page, "ArrowUp")
    with saving(page):
        press(page, "Enter")
    enter(page, "t", "VBZ")
    enter(page, "e", "saw")
    with saving(page):
        press(page, "ArrowRight", "h", "ArrowLeft", "ArrowLeft", "Enter")
    enter(page, "r", "amod")
    with saving(page):
        press(page, "Control+z")
    assert saved(corpus)[0].dependencies.labels[2] != "amod"
    with saving(page):
        press(page, "Control+Shift+z")
    (sentence,) = saved(corpus)
    phrase = sentence.tree.root + 1 + phrases(sentence).index("XP She saw the")
    assert sentence.tree.nodes[phrase].function == "TMP"
    assert (sentence.words[1].tag, sentence.words[1].lemma) == ("VBZ", "saw")
    assert (sentence.dependencies.heads[2], sentence.dependencies.labels[2]) == (0, "amod")
    press(page, "d")
    expect(page.locator("#place")).to_contain_text("1 done")
    expect(page.locator("#correct-trees .sentence")).not_to_contain_text("telescope")


def test_a_second_tab_cannot_overwrite_what_it_has_not_seen(page, context, serve, corpus):
    client, other = serve(corpus), context.new_page()
    for each in (page, other):
        open_sentence(each, client, "telescope")
    with saving(other):
        node(other, "She", "dependencies").drag_to(node(other, "telescope", "dependencies"))
    other.close()
    node(page, "man").click()
    page.fill("[name=lemma]", "late")
    press(page, "Enter")
    expect(page.locator("#correct-notice")).to_contain_text("changed elsewhere")
    enter(page, "e", "again")
    (sentence,) = saved(corpus)
    assert (sentence.dependencies.heads[0], sentence.words[3].lemma) == (6, "again")


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux, to limit another process")
def test_a_full_disk_a_reload_and_a_kill_lose_nothing(page, serve, corpus, cli):
    import resource

    without_torch = [sys.executable, "-c", PRELUDE + COMMAND]
    command = [*without_torch, "serve", corpus, "--port=0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            page.goto(f"{url}#correct")
            page.locator("#correct-trees .sentence span").first.click()
            enter(page, "t", "UH")
            enter(page, "e", "one")
            before = default_path(corpus).read_bytes()
            limits = resource.getrlimit(resource.RLIMIT_FSIZE)
            resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (len(before) // 2, limits[1]))
            press(page, "e", "2", "Enter")
            expect(page.locator("#correct-notice.error")).to_contain_text("was not saved")
            expect(page.locator("[name=lemma]")).to_have_value("one")
            assert default_path(corpus).read_bytes() == before
            resource.prlimit(server.pid, resource.RLIMIT_FSIZE, limits)
            with saving(page):
                page.get_by_text("Try again").click()
            page.reload()
            page.locator("#correct-trees .sentence span").first.click()
            expect(page.locator("[name=lemma]")).to_have_value("2")
        finally:
            server.kill()
    press(page, "e", "3", "Enter")
    expect(page.locator("#saving")).to_have_text("Not saved")
    page.goto(serve(corpus).url + "#correct")
    page.locator("#correct-trees .sentence span").first.click()
    expect(page.locator("[name=lemma]")).to_have_value("2")

    configure, train = (shlex.split(line)[1:] for line in page.inner_text("#commands").splitlines())
    assert "1 with constituents, 1 with dependencies" in cli(*configure, cwd=corpus.parent).stderr
    assert (corpus.parent / train[1]).is_file()
