"""What the plain installation does, and what it says about the rest."""

import subprocess
import sys

import pytest

from spacy_multipointer.ml.compilation import describe_kernels
from tests.project import PROJECT, SAMPLE

RELEASE = PROJECT / "tests/released/release_0.2.0"
# A module that is `None` cannot be imported or found. spaCy loads every plugin that is installed,
# so one that needs torch gets a stand-in.
PRELUDE = """
import sys
from importlib.metadata import distributions
from unittest.mock import Mock
sys.modules.update(dict.fromkeys(["torch", "scipy", "transformers"]))
for plugin in distributions(name="spacy-transformers"):
    sys.modules.update({point.module: Mock() for point in plugin.entry_points})
"""
PROGRAM = """
import pickle, spacy
from spacy.training import Example
from spacy_multipointer import MultipointerError, doc_to_sentences

release, text = sys.argv[1], "Wat heeft zij gezien? Niets."

def host(**config):
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer", config=config)
    return nlp

for nlp in (host(), spacy.load(f"{release}/joint")):
    expected = doc_to_sentences(nlp(text))
    nlp.to_disk("saved")
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for copy in (spacy.load("saved"), from_bytes, pickle.loads(pickle.dumps(nlp))):
        assert doc_to_sentences(copy(text)) == expected
    example = Example(nlp.make_doc(text), nlp(text))
    assert nlp.evaluate([example])["dep_las"] == 1

def train_anew():
    blank = spacy.blank("nl")
    blank.add_pipe("multitask_parser")
    blank.initialize(lambda: [example])

for needs_torch in (
    lambda: host(fast=False),
    lambda: host(trainable=True).update([example]),
    lambda: nlp.update([example], sgd=False),
    lambda: spacy.load(f"{release}/reorder"),
    lambda: spacy.blank("nl").add_pipe("chart_parser"),
    train_anew,
):
    try:
        needs_torch()
        print("no error")
    except MultipointerError as error:
        print(error)
"""
COMMAND = "from spacy_multipointer.cli import main; main()"
REMEDY = 'pip install "spacy-multipointer[train]"'


def run(program, *arguments, folder):
    command = [sys.executable, "-c", PRELUDE + program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=folder)


def test_models_parse_and_are_saved_and_the_rest_names_the_extra(tmp_path):
    result = run(PROGRAM, RELEASE, folder=tmp_path)
    assert result.returncode == 0, result.stderr
    assert [line.endswith(REMEDY) for line in result.stdout.splitlines()] == [True] * 6


def test_a_model_is_packaged(tmp_path):
    result = run(COMMAND, "package", RELEASE / "joint", "wheels", folder=tmp_path)
    assert result.returncode == 0, result.stderr
    assert len(list(tmp_path.glob("wheels/*.whl"))) == 1


@pytest.mark.parametrize(
    "arguments",
    [
        ["train", PROJECT / "configs/joint.cfg", "--output", "out"],
        ["distill", "nl", SAMPLE / "dev.export", "--dev", SAMPLE / "dev.export", "--output", "out"],
        ["parse", "nl", SAMPLE / "dev.export", "--gpu"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_a_command_that_needs_torch_names_the_extra(arguments, tmp_path):
    result = run(COMMAND, *arguments, folder=tmp_path)
    assert result.stderr.strip().endswith(REMEDY) and "Traceback" not in result.stderr


def test_the_version_names_the_kernels(tmp_path):
    lines = run(COMMAND, "--version", folder=tmp_path).stdout.splitlines()
    assert (
        lines[0].startswith("spacy-multipointer ") and lines[1] == f"kernels: {describe_kernels()}"
    )
