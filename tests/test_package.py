import inspect
import subprocess
import sys
from importlib.metadata import distribution

import spacy
import srsly
from spacy.util import registry

import spacy_multipointer
from spacy_multipointer.pipeline.loading import BUILT_IN


def test_every_public_name_resolves():
    assert all(getattr(spacy_multipointer, name) for name in spacy_multipointer.__all__)


def test_every_public_name_and_registered_function_has_a_docstring():
    found = {name: getattr(spacy_multipointer, name) for name in spacy_multipointer.__all__}
    for name, kind in list(found.items()):
        members = vars(kind) if inspect.isclass(kind) else {}
        found |= {
            f"{name}.{key}": member
            for key, member in members.items()
            if not key.startswith("_") and (callable(member) or isinstance(member, property))
        }
    spacy.blank("nl")
    for kind in registry.get_registry_names():
        found |= {n: f for n, f in getattr(registry, kind).get_all().items() if "multipointer" in n}
    assert {"Constituent.to_dict", "multipointer.Corpus.v1"} <= found.keys()
    assert [name for name, value in found.items() if not value.__doc__] == []


def test_every_registered_name_has_an_entry_point():
    spacy.blank("nl")
    declared = {point.name for point in distribution("spacy-multipointer").entry_points}
    names = (
        name for kind in registry.get_registry_names() for name in getattr(registry, kind).get_all()
    )
    assert {name for name in names if name.startswith("multipointer")} <= declared


def test_a_blank_pipeline_knows_the_components_and_loads_no_network():
    program = """
import sys, spacy
before = set(sys.modules)
from importlib.metadata import distribution
for point in distribution("spacy-multipointer").entry_points:
    if point.group != "console_scripts":
        point.load()
print(*set(sys.modules) - before)
assert spacy.blank("nl").has_factory("multitask_parser")
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    heavy = ("torch", "transformers", "scipy", "spacy_multipointer.ml.torch")
    assert [name for name in result.stdout.split() if name.startswith(heavy)] == []


def test_built_in_models_are_small_and_hold_no_pickle():
    folders = [folder for folder in BUILT_IN.iterdir() if folder.is_dir()]
    assert folders
    for folder in folders:
        files = [path for path in folder.rglob("*") if path.is_file()]
        limit = 16_000_000 if folder.name.endswith("_trf") else 15_000_000
        assert sum(path.stat().st_size for path in files) <= limit
        for path in files:
            if path.stat().st_size > 400_000 and path.suffix != ".safetensors":
                assert srsly.read_json(path)
