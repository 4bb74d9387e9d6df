"""Give a built-in model, or a pipeline's folder, the sentence finder of another."""

import argparse
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from spacy.util import load_config

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.pipeline.loading import find_model
from spacy_multipointer.workflows.package import save_small

NAME = "senter"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="the one to change, such as en_trf")
    parser.add_argument("source", help="such as en, or training/english-senter/model-last")
    arguments = parser.parse_args()
    try:
        replace_senter(
            *(Path(find_model(own, None)) for own in (arguments.model, arguments.source))
        )
    except MultipointerError as error:
        sys.exit(f"Error: {error}")


def replace_senter(model: Path, source: Path) -> None:
    """Replace the finder's files and its block of the config, and touch no other weights."""
    config, other = (load_config(folder / "config.cfg") for folder in (model, source))
    for folder, own in ((model, config), (source, other)):
        if NAME not in own["nlp"]["pipeline"]:
            raise MultipointerError(f"{folder} has no '{NAME}'. Name a pipeline that has one.")
    if config["nlp"]["lang"] != other["nlp"]["lang"]:
        raise MultipointerError(f"{model} and {source} must be of the same language.")
    finder = spacy.load(source, exclude=[name for name in other["nlp"]["pipeline"] if name != NAME])
    config["components"][NAME] = finder.config.interpolate()["components"][NAME]
    with TemporaryDirectory() as scratch:
        save_small(finder, Path(scratch))
        shutil.rmtree(model / NAME)
        shutil.copytree(Path(scratch) / NAME, model / NAME)
    config.to_disk(model / "config.cfg", interpolate=False)


if __name__ == "__main__":
    main()
