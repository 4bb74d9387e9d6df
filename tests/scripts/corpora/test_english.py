"""The English corpus's sources."""

import io
import tarfile

import pytest

from scripts.corpora import english
from scripts.corpora.download import checksum
from spacy_multipointer import MultipointerError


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
