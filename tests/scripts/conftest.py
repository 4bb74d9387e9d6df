import shutil
import subprocess
import sys

import pytest
from spacy.util import load_config

from tests.project import PROJECT, TINY


@pytest.fixture
def project(tmp_path):
    """A copy, with a smaller encoder than the real one, for time's sake."""
    folder = tmp_path / "my project"
    for name in ("assets", "configs", "scripts"):
        ignored = shutil.ignore_patterns("downloads")
        shutil.copytree(PROJECT / name, folder / name, ignore=ignored)
    shutil.copy(PROJECT / "project.yml", folder)
    config = folder / "configs" / "joint.cfg"
    load_config(config, overrides=TINY).to_disk(config, interpolate=False)
    return folder


@pytest.fixture
def run(project):
    def run(*arguments):
        command = [sys.executable, "-m", "spacy", "project", "run", *arguments]
        return subprocess.run(command, cwd=project, capture_output=True, encoding="utf8")

    return run
