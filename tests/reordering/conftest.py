import pytest

from tests.project import PROJECT, SAMPLE, TINY


@pytest.fixture(scope="session")
def reorder_model(sample_corpus, tmp_path_factory):
    """The folder of a very small pipeline from configs/reorder.cfg, which knows its data well."""
    from spacy.cli.train import train

    output = tmp_path_factory.mktemp("reorder")
    overrides = {key: value for key, value in TINY.items() if ".parser." not in key}
    overrides |= {f"paths.{s}": str(sample_corpus / f"{s}.spacy") for s in ("train", "dev")}
    overrides |= {"training.max_steps": 160, "training.eval_frequency": 160}
    overrides |= {f"components.reorderer.model.{size}": 32 for size in ("decoder_size", "arc_size")}
    overrides |= {f"components.parser.model.{s}": 32 for s in ("hidden_size", "product_size")}
    train(PROJECT / "configs" / "reorder.cfg", output, overrides=overrides)
    return output / "model-last"


@pytest.fixture(scope="session")
def sample():
    from spacy_multipointer.treebanks import read_treebank
    from spacy_multipointer.trees.transforms.punctuation import attach_punctuation

    return list(map(attach_punctuation, read_treebank(SAMPLE / "train.export")))
