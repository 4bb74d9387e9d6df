"""Make a trained pipeline small, and build a wheel of it or install it as a built-in model."""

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
from spacy.util import dict_to_dot, load_config
from thinc.api import Model

from ..errors import MultipointerError
from ..ml.thinc.shim import network_shims, pipeline_models
from ..ml.thinc.storage import network_files
from ..ml.thinc.transformer_shims import TransformerShim
from ..pipeline.licences import inherit_licence, read_meta, write_licence_files
from ..pipeline.loading import BUILT_IN, TRANSFORMER_SUFFIX
from ..pipeline.saving import SavedPipe
from ..tokens.tokenizer import improve_tokenizer

# Without build isolation, which would need a network.
_BUILD_WHEEL = "import sys, setuptools.build_meta as b; b.build_wheel(sys.argv[1])"
_MAX_BUILT_IN_BYTES = 16_000_000
_TRANSFORMERS = ("multipointer.FrozenTransformer.", "multipointer.FineTunedTransformer.")


def package_model(
    model: Path, wheels: Path | None, meta: dict[str, str], *, card: str, built_in: bool, base: str
) -> None:
    """Shrink the model, build its wheel in `wheels` if that is given, and build it in if asked.

    `meta` is added to the model's own, and needs at least a `name` and a `version`. `base` replaces
    the name of its transformer.
    """
    if not (model / "config.cfg").is_file():
        raise MultipointerError(f"{model} is no trained pipeline. Name one, such as model-best.")
    nlp = spacy.load(model, config=_name_base(model, base))
    # A built-in model needs no list of sources, since its card is beside it.
    own = dict(nlp.meta) if built_in else read_meta(model) | nlp.meta
    nlp.meta |= meta
    inherit_licence(nlp.meta, own)
    with TemporaryDirectory() as scratch:
        small = Path(scratch) / "model"
        if wheels:
            improve_tokenizer(nlp)
        save_small(nlp, small)
        if built_in:
            _build_in(nlp, small, Path(scratch) / "built-in")
        if card:
            shutil.copy(card, small / "README.md")
        if wheels:
            package(small, Path(scratch), create_sdist=False, create_wheel=False, silent=True)
            name = f"{nlp.lang}_{meta['name']}-{meta['version']}"
            command = [sys.executable, "-c", _BUILD_WHEEL, str(wheels.resolve())]
            subprocess.run(command, cwd=Path(scratch) / name, check=True, stdout=subprocess.DEVNULL)
            print(f"Built {wheels / name}-py3-none-any.whl")


def save_small(nlp: Language, path: Path) -> None:
    """Save the pipeline in half precision, and without what only training needed."""
    models = pipeline_models(nlp)
    for shim in (shim for model in models for shim in network_shims(model)):
        shim.round_weights()
    if not any(node.name == "static_vectors" for model in models for node in model.walk()):
        nlp.vocab.reset_vectors(width=0)
    nlp.config["paths"].update(dict.fromkeys(nlp.config["paths"]))
    nlp.meta["spacy_version"] = ">=3.8.7,<3.9.0"
    extra = _required_extra(models)
    nlp.meta["requirements"] = [f"spacy-multipointer{extra}>={version('spacy-multipointer')}"]
    nlp.to_disk(path)
    write_licence_files(nlp.meta, path)
    if not nlp.vocab.vectors_length:
        # Every string of the training data is in here, and none is needed.
        labels = {label for labels in nlp.pipe_labels.values() for label in labels}
        srsly.write_json(path / "vocab" / "strings.json", sorted(labels))


def _required_extra(models: list[Model]) -> str:
    """Return the extra that these models need for parsing, in brackets, or an empty string."""
    nodes = [node for model in models for node in model.walk()]
    extras = {shim.extra for model in models for shim in network_shims(model)}
    # A layer of spacy-transformers is not one of this package's.
    if any("transformer" in node.name and "multipointer" not in node.name for node in nodes):
        extras.add("transformers")
    return next((f"[{extra}]" for extra in ("transformers", "train") if extra in extras), "")


def _name_base(model: Path, base: str) -> dict[str, str]:
    """Return overrides that spell out each transformer's name, which may be a variable."""
    settings = dict_to_dot(load_config(model / "config.cfg", interpolate=True))
    keys = [
        key.replace("@architectures", "name")
        for key, value in settings.items()
        if key.endswith(".@architectures") and value.startswith(_TRANSFORMERS)
    ]
    return {key: base or settings[key] for key in keys}


def _build_in(nlp: Language, saved: Path, scratch: Path) -> None:
    name = nlp.meta["lang"]
    shutil.copytree(saved, scratch)
    if nlp.meta["name"].endswith(TRANSFORMER_SUFFIX):
        name += TRANSFORMER_SUFFIX
        _remove_bases(nlp, scratch)
    shutil.rmtree(BUILT_IN / name, ignore_errors=True)
    shutil.copytree(scratch, BUILT_IN / name)
    sizes = {path: path.stat().st_size for path in scratch.rglob("*") if path.is_file()}
    print(f"Built in {name}: {sum(sizes.values()) / 1e6:.2f} MB")
    if sum(sizes.values()) > _MAX_BUILT_IN_BYTES:
        print(f"Warning: That is over {_MAX_BUILT_IN_BYTES / 1e6:.0f} MB. The largest files are:")
        for path in sorted(sizes, key=sizes.__getitem__, reverse=True)[:5]:
            print(f"{sizes[path] / 1e6:8.2f} MB  {path.relative_to(scratch)}")


def _remove_bases(nlp: Language, saved: Path) -> None:
    for component, pipe in nlp.components:
        for file, shim in (
            network_files(pipe.model) if isinstance(pipe, SavedPipe) else {}
        ).items():
            if isinstance(shim, TransformerShim):
                (saved / component / file).write_bytes(shim.to_bytes_without_base())
                if Path(shim.name).is_absolute():
                    print(f"Warning: Others lack {shim.name}. Give its name on the hub as --base.")
    try:
        # Now, rather than at a user's first parse.
        spacy.load(saved)
    except MultipointerError as error:
        raise MultipointerError(
            f"The model does not load without its base inside. {error}"
        ) from None
