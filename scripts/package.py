"""Make a trained pipeline small, and build a wheel of it or install it as a built-in model."""

import argparse
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
import srsly
from spacy.cli.package import package
from spacy.language import Language

from spacy_multipointer.architectures.shim import network_shims
from spacy_multipointer.pipeline.loading import BUILT_IN

# Without build isolation, which would need a network.
_BUILD_WHEEL = "import sys, setuptools.build_meta as b; b.build_wheel(sys.argv[1])"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("output", type=Path, nargs="?", help="the folder for the wheel")
    parser.add_argument("--name", default="multipointer_sm", help="follows the language code")
    parser.add_argument("--version", default="0.1.0")
    parser.add_argument("--license", default="")
    parser.add_argument("--card", default="", help="a Markdown file that describes the model")
    parser.add_argument("--built-in", action="store_true", help="copy it into the plugin's source")
    arguments = parser.parse_args()
    if arguments.card and not Path(arguments.card).is_file():
        sys.exit(f"Error: There is no file {arguments.card}. Correct --vars.card.")
    if not (arguments.model / "config.cfg").is_file():
        sys.exit(f"Error: {arguments.model} is no trained pipeline. Train one first.")

    nlp = spacy.load(arguments.model)
    nlp.meta |= {"name": arguments.name, "version": arguments.version}
    nlp.meta["license"] = arguments.license or nlp.meta.get("license", "")
    with TemporaryDirectory() as scratch:
        model = Path(scratch) / "model"
        save_small(nlp, model)
        if arguments.built_in:
            shutil.rmtree(BUILT_IN / nlp.meta["lang"], ignore_errors=True)
            shutil.copytree(model, BUILT_IN / nlp.meta["lang"])
        if arguments.card:
            shutil.copy(arguments.card, model / "README.md")
        if arguments.output:
            package(model, Path(scratch), create_sdist=False, create_wheel=False, silent=True)
            name = f"{nlp.lang}_{arguments.name}-{arguments.version}"
            command = [sys.executable, "-c", _BUILD_WHEEL, str(arguments.output.resolve())]
            subprocess.run(command, cwd=Path(scratch) / name, check=True, stdout=subprocess.DEVNULL)
            print(f"Built {arguments.output / name}-py3-none-any.whl")


def save_small(nlp: Language, path: Path) -> None:
    """In half precision, and without what only training needed."""
    models = [pipe.model for _, pipe in nlp.pipeline if hasattr(pipe, "model")]
    for shim in (shim for model in models for shim in network_shims(model)):
        shim.round_weights()
    if not any(node.name == "static_vectors" for model in models for node in model.walk()):
        nlp.vocab.reset_vectors(width=0)
    nlp.config["paths"].update(dict.fromkeys(nlp.config["paths"]))
    # Training scores the sentence finder on boundaries that it was given.
    for key in ("sents_p", "sents_r", "sents_f"):
        nlp.meta.get("performance", {}).pop(key, None)
    nlp.meta["spacy_version"] = ">=3.8.7,<3.9.0"
    has_transformer = any("transformer" in node.name for model in models for node in model.walk())
    extra = "[transformers]" if has_transformer else ""
    nlp.meta["requirements"] = [f"spacy-multipointer{extra}>={version('spacy-multipointer')}"]
    nlp.to_disk(path)
    if not nlp.vocab.vectors_length:
        # Every string of the training data is in here, and none is needed.
        labels = {label for labels in nlp.pipe_labels.values() for label in labels}
        srsly.write_json(path / "vocab" / "strings.json", sorted(labels))


if __name__ == "__main__":
    main()
