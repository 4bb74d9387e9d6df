import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from tests.project import PROJECT, SAMPLE, TINY

DATA_VARIABLE = "MULTIPOINTER_TEST_DATA"
# How the reason for a skip starts if no installation could help.
HARDWARE = "needs hardware"
SLOW_FILES = {"test_distill", "test_fine_tuning", "test_installation", "test_project", "test_ray"}

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--no-skips",
        action="store_true",
        help="fail the tests that lack a tool, a package or data, instead of skipping them",
    )


def pytest_itemcollected(item):
    if item.path.is_relative_to(PROJECT / "tests" / "ml" / "transformers"):
        item.add_marker("transformers")
    if item.path.stem in SLOW_FILES:
        item.add_marker("slow")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return refuse_skip((yield), item)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return refuse_skip((yield), collector)


def refuse_skip(report, node):
    is_skip = report.skipped and not hasattr(report, "wasxfail")
    if is_skip and node.config.getoption("--no-skips"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if not reason.startswith(HARDWARE):
            report.outcome, report.longrepr = "failed", f"With --no-skips this must run: {reason}"
    return report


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


@pytest.fixture(scope="session")
def sample_corpus(tmp_path_factory):
    """The folder with the invented sample as `train.spacy` and `dev.spacy`."""
    from spacy_multipointer.training.join import join_layers
    from spacy_multipointer.treebanks import read_treebank, write_treebank

    folder = tmp_path_factory.mktemp("corpus")
    for split in ("train", "dev"):
        layers = (read_treebank(SAMPLE / f"{split}.{suffix}") for suffix in ("export", "conllu"))
        write_treebank(join_layers(*layers), folder / f"{split}.spacy")
    return folder


def train_once(config, overrides, tmp_path_factory):
    """Return the folder of a model from `spacy train`, which all workers of xdist share."""
    from spacy.cli.train import train

    own = tmp_path_factory.getbasetemp()
    output = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / f"trained-{config}"
    with FileLock(f"{output}.lock"):
        if not output.exists():
            unfinished = tmp_path_factory.mktemp(config)
            train(PROJECT / "configs" / f"{config}.cfg", unfinished, overrides=overrides)
            unfinished.rename(output)
    return output / "model-last"


@pytest.fixture(scope="session")
def tiny_model(sample_corpus, tmp_path_factory):
    """The folder of a very small Dutch pipeline, trained for some seconds."""
    overrides = {f"paths.{s}": str(sample_corpus / f"{s}.spacy") for s in ("train", "dev")}
    overrides |= TINY | {"training.max_steps": 120, "training.eval_frequency": 120}
    return train_once("joint", overrides, tmp_path_factory)


@pytest.fixture(scope="session")
def reorder_model(sample_corpus, tmp_path_factory):
    """The folder of a very small pipeline from configs/reorder.cfg, which knows its data well."""
    overrides = {key: value for key, value in TINY.items() if ".parser." not in key}
    overrides |= {f"paths.{s}": str(sample_corpus / f"{s}.spacy") for s in ("train", "dev")}
    overrides |= {"training.max_steps": 160, "training.eval_frequency": 160}
    overrides |= {f"components.reorderer.model.{size}": 32 for size in ("decoder_size", "arc_size")}
    overrides |= {f"components.parser.model.{s}": 32 for s in ("hidden_size", "product_size")}
    return train_once("reorder", overrides, tmp_path_factory)


@pytest.fixture(scope="session")
def sample():
    from spacy_multipointer.treebanks import read_treebank
    from spacy_multipointer.trees.transforms.punctuation import attach_punctuation

    return list(map(attach_punctuation, read_treebank(SAMPLE / "train.export")))
