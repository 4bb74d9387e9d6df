"""The English corpus's sources, and the trees that questions get by rule."""

import io
import tarfile

import pytest

from scripts.corpora import english
from scripts.corpora.download import checksum
from scripts.corpora.files import File
from spacy_multipointer import MultipointerError
from spacy_multipointer.training.join import join_layers
from spacy_multipointer.workflows.distillation.questions import rebuild_question


def join(brackets, arcs):
    """`arcs` has each word's `head:relation`."""
    (sentence,) = File("tree", brackets.encode(), None).sentences()
    rows = []
    for number, (word, arc) in enumerate(zip(sentence.words, arcs.split(), strict=True), 1):
        pos = {"VB": "VERB", "MD": "AUX", "JJ": "ADJ", "WR": "ADV"}.get(word.tag[:2], "NOUN")
        rows.append("\t".join([str(number), word.text, "_", pos, *"__", *arc.split(":"), *"__"]))
    other = File("arcs", "\n".join(rows).encode(), None).sentences()
    return join_layers([sentence], other, by="position")[0]


def phrases(sentence):
    if (tree := sentence.tree) is None:
        return None
    return {
        "-".join(filter(None, tree.nodes[phrase][1:3]))
        + ": "
        + " ".join(sentence.words[word].text for word in tree.yields[phrase])
        for phrase in tree.phrases
    }


def question(tagged, arcs):
    leaves = " ".join("({1} {0})".format(*word.split("/")) for word in tagged.split())
    return phrases(rebuild_question(join(f"(X {leaves})", arcs)))


def test_a_question_gets_its_tree_from_its_dependencies():
    found = question(
        "Which/WDT pen/NN will/MD she/PRP write/VB with/IN ?/.",
        "2:det 5:obl 5:aux 5:nsubj 0:root 2:case 5:punct",
    )
    assert found == {
        "SBARQ: Which pen will she write with ?",
        "SQ: Which pen will she write with",
        "VP: Which pen write with",
        "PP: Which pen with",
        "WHNP: Which pen",
        "NP-SBJ: she",
    }
    found = question("Is/VBZ the/DT soup/NN hot/JJ ?/.", "4:cop 3:det 4:nsubj 0:root 4:punct")
    assert found == {"SQ: Is the soup hot ?", "NP-SBJ: the soup", "ADJP-PRD: hot"}


def test_a_question_beyond_the_rules_has_no_tree():
    arcs = "3:aux 3:nsubj 0:root 5:cc 3:conj 3:punct"
    assert question("Do/VBP you/PRP sing/VB or/CC dance/VB ?/.", arcs) is None


def test_a_folder_without_the_treebanks_names_one(tmp_path):
    with pytest.raises(MultipointerError, match=r"en-ewt/ewt\.tar\.xz"):
        english.from_folder(tmp_path)


def write_archive(path, members):
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz") as tar:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            tar.addfile(info, io.BytesIO(data))


@pytest.mark.parametrize("top", ["masc-d036/", "masc-d036/masc/"])
def test_masc_is_downloaded_if_the_folder_lacks_it(tmp_path, monkeypatch, top):
    name, tree = "annotations/Penn_Treebank/MASC1/110CYL067.mrg", b"( (INTJ (UH Hello)))"
    upstream = tmp_path / "upstream.tar.gz"
    write_archive(upstream, {top + name: tree, top + name.replace("110CYL", "wsj_"): tree})
    own = english.SOURCES["masc"]._replace(url=upstream.as_uri(), checksum=checksum({name: tree}))
    monkeypatch.setitem(english.SOURCES, "masc", own)
    for other in ("ewt", "gum", "craft"):
        write_archive(tmp_path / english.SOURCES[other].archive, {})
    assert english.from_folder(tmp_path, tmp_path / "downloads")["masc"] == {name: tree}


def test_the_real_treebanks_have_their_checksums_and_only_the_layers_that_count(test_data):
    files = english.from_folder(test_data / "treebanks")
    assert [checksum(files[name]) for name in files] == [s[-1] for s in english.SOURCES.values()]
    treebanks = english.read_split(files, "dev")
    found = {
        name: (len(own), any(s.tree for s in own), any(s.dependencies for s in own))
        for name, own in treebanks.items()
    }
    assert found == {
        "masc": (1542, True, False),
        "ewt": (2001, False, True),
        "gum": (438, False, True),
        "craft": (2748, True, False),
    }
    trees = [sentence.tree for sentence in treebanks["masc"] + treebanks["craft"]]
    labels = {tree.nodes[phrase].label for tree in trees for phrase in tree.phrases}
    assert labels.isdisjoint({"CAPTION", "CIT", "EDITED", "HEADING", "REF", "SYM", "TITLE"})
    assert any(sentence.tree.is_discontinuous for sentence in treebanks["masc"])
