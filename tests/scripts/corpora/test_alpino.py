"""Getting the Alpino Treebank, from a server on this machine that plays upstream."""

import io
import tarfile
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from scripts.corpora import alpino
from scripts.corpora.download import checksum
from spacy_multipointer import MultipointerError, read_treebank, write_treebank
from tests.project import SAMPLE

IDS = ["cdb\\1", "cdb\\2", "cdb\\801", "cdb\\1902", "g_suite\\207"]


def write_archive(path, members):
    with tarfile.open(path, "w:gz") as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(f"repository-commit/{name}")
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))


@pytest.fixture
def upstream(tmp_path):
    served = tmp_path / "served"
    served.mkdir()
    xml = {}
    for name, sentence in zip(IDS, read_treebank(SAMPLE / "dev.export"), strict=False):
        write_treebank([sentence], tmp_path / "one.xml", format="alpino")
        xml["Treebank/" + name.replace("\\", "/") + ".xml"] = (tmp_path / "one.xml").read_bytes()
    write_archive(served / "xml.tar.gz", xml | {"Treebank/cdb/700.xml": b"unused"})

    arcs = list(read_treebank(SAMPLE / "dev.conllu"))
    arcs[1] = arcs[-1]
    write_treebank(
        [replace(s, id=name) for name, s in zip(IDS, arcs, strict=False)], tmp_path / "t.conllu"
    )
    others = {"nl_alpino-ud-dev.conllu": b"dev"}
    train = {"nl_alpino-ud-train.conllu": (tmp_path / "t.conllu").read_bytes()}
    write_archive(served / "ud.tar.gz", others | train)

    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}"
        yield alpino.Upstream(
            f"{url}/xml.tar.gz", checksum(xml), f"{url}/ud.tar.gz", checksum(others)
        )
        server.shutdown()


def test_downloads_are_joined_and_split(upstream, tmp_path):
    splits = alpino.from_upstream(tmp_path / "downloads", upstream)
    found = {
        split: [(s.id, bool(s.dependencies)) for s in group] for split, group in splits.items()
    }
    assert found == {
        "train": [("cdb\\1", True), ("cdb\\2", False), ("g_suite\\207", True)],
        "dev": [("cdb\\801", True)],
        "test": [("cdb\\1902", True)],
    }


def test_a_good_download_is_kept_and_a_damaged_one_fetched_again(upstream, tmp_path):
    downloads = tmp_path / "downloads"
    expected = alpino.from_upstream(downloads, upstream)
    (tmp_path / "served" / "ud.tar.gz").unlink()
    archive = downloads / "alpino.tar.gz"
    archive.write_bytes(archive.read_bytes()[:200])
    assert alpino.from_upstream(downloads, upstream) == expected


def test_a_wrong_checksum_or_address_stops_the_workflow_and_keeps_nothing(upstream, tmp_path):
    downloads = tmp_path / "downloads"
    with pytest.raises(MultipointerError, match=r"checksum .*, not 0"):
        alpino.from_upstream(downloads, replace(upstream, xml_checksum="0"))
    with pytest.raises(MultipointerError, match=r"404.*--vars.treebanks"):
        alpino.from_upstream(downloads, replace(upstream, xml_url=upstream.xml_url + ".gone"))
    assert not list(downloads.iterdir())


def test_the_real_treebank_has_its_checksum_and_its_splits(test_data):
    folder = test_data / "treebanks" / "nl-alpino"
    members = alpino._xml_members(folder / "alpino-xml.tar.xz", strip=0)
    assert checksum(members) == alpino.Upstream().xml_checksum
    for split, names in {"train": ["train", "extra"], "dev": ["dev"], "test": ["test"]}.items():
        listed = {
            line for n in names for line in (folder / "splits" / f"{n}.txt").read_text().split()
        }
        assert {m for m in members if alpino._split_of(alpino._id_of(m)) == split} == listed
