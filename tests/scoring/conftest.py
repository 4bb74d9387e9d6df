import importlib
from pathlib import Path

import pytest

ORACLES = Path(__file__).resolve().parents[2] / ".oracles"


@pytest.fixture
def oracle(monkeypatch):
    """Import a module of disco-dop or udtools."""

    def load(name):
        if not (ORACLES / "oracles.txt").exists():
            pytest.skip("needs disco-dop and udeval: run scripts/install_oracles.py")
        monkeypatch.syspath_prepend(ORACLES)
        return importlib.import_module(name)

    return load
