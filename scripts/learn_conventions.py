"""Add to trained models what training now ends with: conventions, and confidences for whole trees.

Only the parser's file `cfg` changes. The weights and the other confidences stay as they are.
"""

import argparse
import sys
from pathlib import Path

import spacy
import srsly

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.pipeline.loading import find_model
from spacy_multipointer.training.calibration import calibrate_pipeline
from spacy_multipointer.training.corpus import Corpus


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with train.spacy and dev.spacy")
    parser.add_argument("--models", required=True, help="names or folders, separated by commas")
    arguments = parser.parse_args()
    try:
        for name in arguments.models.split(","):
            update(Path(find_model(name, None)), arguments.corpus)
    except (MultipointerError, OSError) as error:
        sys.exit(f"Error: {error}")


def update(model: Path, corpus: Path) -> None:
    """Rewrite the file of the model in this folder."""
    nlp, path = spacy.load(model), model / "parser" / "cfg"
    calibrate_pipeline(nlp, Corpus(path=corpus / "dev.spacy"), Corpus(path=corpus / "train.spacy"))
    learned, saved = nlp.get_pipe("parser").cfg, srsly.read_json(path)  # type: ignore[attr-defined]
    saved["conventions"] = learned["conventions"]
    saved["calibration"]["trees"] = learned["calibration"]["trees"]
    srsly.write_json(path, saved)


if __name__ == "__main__":
    main()
