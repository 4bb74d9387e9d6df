"""The plugin as users get it, used outside the checkout and without a network."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.project import LANGUAGES, PROJECT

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
    print(lang, len(nlp("Anna is in Delft.")._.dependencies))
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


@pytest.mark.parametrize("get", [wheel_of_source_archive, git_url])
def test_an_installed_plugin_has_its_models(source, get, tmp_path):
    site, languages = tmp_path / "site", LANGUAGES
    pip("install", "--no-compile", "--target", site, get(source, tmp_path))
    environment = os.environ | {"PYTHONPATH": str(site)}
    output = call(sys.executable, "-c", PROGRAM, site, *languages, cwd=tmp_path, env=environment)
    assert output.splitlines() == [f"{lang} 5" for lang in languages]
    assert all((site / f"spacy_multipointer/models/{lang}.md").is_file() for lang in languages)
