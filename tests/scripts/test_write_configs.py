from scripts import write_configs
from scripts.write_configs import CONFIGS, configs


def test_no_config_is_stale():
    stale = [path.name for path, text in configs().items() if path.read_text("utf8") != text]
    assert not stale, "edit the source that each names, and run python -m scripts.write_configs"


def test_every_config_has_a_source():
    assert set(CONFIGS.glob("*.cfg")) == set(configs())


def test_differences_change_add_remove_and_place(tmp_path, monkeypatch):
    for folder in ("PROJECT", "TEMPLATES", "CONFIGS", "DIFFERENCES"):
        monkeypatch.setattr(write_configs, folder, tmp_path)
    (tmp_path / "base.cfg").write_text("# Base\n\n[a]\nx = 1\ny = 2\nz = 3\n[a.b]\n[a.b.c]\n[d]\n")
    changes = "[a]\n-b\n-x\n# Why\nnew = 0\ny\nz = 4\nlast = 5\n[e]\n[d]\n"
    (tmp_path / "own.ini").write_text("# Own\n\nextends = base\n" + changes)
    header, _, body = configs()[tmp_path / "own.cfg"].partition("\n\n")
    assert header.startswith("# Own\n") and "own.ini" in header
    assert body == "[a]\n# Why\nnew = 0\ny = 2\nz = 4\nlast = 5\n\n[e]\n\n[d]\n"
