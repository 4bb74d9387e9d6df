"""The plugin as users get it, used outside the checkout and without a network."""

import os
import shutil
import subprocess
import sys

import pytest

from spacy_multipointer import read_treebank
from tests.project import LANGUAGES, PROJECT, SAMPLE

PROGRAM = """
import sys

def stay_offline(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo"), arguments

sys.addaudithook(stay_offline)
import spacy, spacy_multipointer

assert spacy_multipointer.__file__.startswith(sys.argv[1]), spacy_multipointer.__file__
for lang in sys.argv[2:]:
    nlp = spacy.blank(lang)
    nlp.add_pipe("multipointer")
    spacy_multipointer.write_treebank(nlp(sys.stdin.readline()), format="jsonl")
"""


def call(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """What git would keep of the working tree, and so no files that an earlier build left."""
    if not shutil.which("git") or not (PROJECT / ".git").exists():
        pytest.skip("needs git, and a clone")
    folder = tmp_path_factory.mktemp("source")
    listed = call("git", "ls-files", "-z", "-c", "-o", "--exclude-standard", cwd=PROJECT)
    for name in listed.split("\0"):
        if (PROJECT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT / name, folder / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Test"]):
        call("git", *command, cwd=folder)
    return folder


def wheel_of_source_archive(source, folder):
    build = "import sys, setuptools.build_meta as b; b.build_sdist(sys.argv[1])"
    call(sys.executable, "-c", build, folder, cwd=source)
    pip("wheel", "--wheel-dir", folder, *folder.glob("*.tar.gz"))
    return next(folder.glob("*.whl"))


def git_url(source, folder):
    return f"git+{source.as_uri()}"


def pip(command, *arguments):
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
    call(sys.executable, "-m", "pip", command, *offline, *arguments)


def parse(site, folder):
    texts = [sentence.text for sentence in read_treebank(SAMPLE / "dev.conllu")]
    return subprocess.run(
        [sys.executable, "-c", PROGRAM, str(site), *LANGUAGES],
        input=f"{' '.join(texts)}\n" * len(LANGUAGES),
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(site), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf8",
    )


@pytest.mark.parametrize(("get", "compiles"), [(wheel_of_source_archive, True), (git_url, False)])
def test_an_installed_plugin_gives_the_same_trees(source, get, compiles, tmp_path, monkeypatch):
    if compiles and not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    # Without optimization, compiling takes a third of the time.
    monkeypatch.setenv(*(("CFLAGS", "-O0") if compiles else ("CC", "false")))
    site = tmp_path / "site"
    pip("install", "--no-compile", "--target", site, get(source, tmp_path))
    found, expected = (parse(place, tmp_path) for place in (site, PROJECT))
    assert found.stdout == expected.stdout and '"dependencies"' in found.stdout, found.stderr
    assert found.stderr.count("without a C compiler") == (not compiles)
    marked = [path for path in site.rglob("*.py*") if path.read_bytes().startswith(b"# cython:")]
    # The one more is Cython's runtime.
    assert len(list(site.rglob("*.so"))) == (len(marked) + 1) * compiles
    page = "spacy_multipointer/serve/static"
    assert sorted(os.listdir(site / page)) == sorted(os.listdir(source / page))
    (metadata,) = site.glob("*.dist-info")
    assert "MIT AND CC-BY-SA-4.0" in (metadata / "METADATA").read_text("utf8")
    assert {"LICENSE", "CC-BY-SA-4.0.txt"} <= {path.name for path in metadata.rglob("*")}
    assert all((site / f"spacy_multipointer/models/{lang}.md").is_file() for lang in LANGUAGES)
