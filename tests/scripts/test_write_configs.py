from thinc.api import Config

from scripts.overlays import apply_overlay, read_config
from scripts.write_configs import BASES, CONFIGS, configs


def test_no_config_is_stale():
    stale = [path.name for path, text in configs().items() if path.read_text("utf8") != text]
    assert not stale, "edit the source that each names, and run python -m scripts.write_configs"


def test_every_config_has_a_source_and_every_overlay_a_base():
    unwritten = {path.stem for path in set(CONFIGS.glob("*.cfg")) - set(configs())}
    assert unwritten == {"negra-joint", "negra-reorder"}
    assert {path.stem for path in CONFIGS.glob("overlays/*")} == set(BASES)


def test_a_written_config_reads_as_its_overlay_over_its_base():
    for name, base in BASES.items():
        parts = (read_config(CONFIGS / f"{part}.cfg") for part in (base, f"overlays/{name}"))
        assert read_config(CONFIGS / f"{name}.cfg") == apply_overlay(*parts)


def test_an_overlay_changes_adds_replaces_and_drops():
    base = {
        "nlp": {"pipeline": ["a", "b"]},
        "components": {"a": {"x": 1, "y": 2, "f": {"@misc": "one", "size": 3}}, "b": {}},
    }
    overlay = {
        "nlp": {"pipeline": ["a"]},
        "components": {"a": {"new": 0, "y": 4, "f": {"@misc": "two"}}},
    }
    components = apply_overlay(Config(base), Config(overlay))["components"]
    assert components == {"a": {"x": 1, "y": 4, "f": {"@misc": "two"}, "new": 0}}
    assert list(components["a"]) == ["x", "y", "f", "new"]
