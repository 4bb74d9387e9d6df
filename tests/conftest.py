import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

DATA_VARIABLE = "MULTIPOINTER_TEST_DATA"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def test_data():
    """The folder, outside the project, with `treebanks`, `cases`, `reference` and `text`."""
    if not os.environ.get(DATA_VARIABLE):
        pytest.skip(f"needs real treebanks: set {DATA_VARIABLE} (see docs/development.md)")
    return Path(os.environ[DATA_VARIABLE]).resolve()


@pytest.fixture(scope="session")
def cli():
    """Run the command line in a process of its own, as a user does."""

    def run(*args, stdin=None, check=True, cwd=None):
        command = [sys.executable, "-m", "spacy_multipointer", *map(str, args)]
        result = subprocess.run(
            command, input=stdin or "", capture_output=True, encoding="utf8", cwd=cwd
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert not check or result.returncode == 0, result.stderr
        return result

    return run
