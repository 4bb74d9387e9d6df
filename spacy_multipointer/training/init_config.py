"""A config for a user's own treebank: a recipe's template, fitted to what the files hold."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import spacy
from spacy.language import DEFAULT_CONFIG, Language
from spacy.util import load_config
from thinc.api import Config

from ..errors import MultipointerError
from ..trees import Sentence
from .report import Report
from .split_files import SplitFiles
from .steps import set_steps, steps_needed

TEMPLATES = Path(__file__).with_name("templates")
_GUESSED_LANGUAGES = ("en", "de", "nl", "zh")
# Of the words in their own language, spaCy's stop words are a larger share than this.
_STOP_WORD_SHARE = 0.25
_MOST_STEPS = 30_000
_FEWEST_WITHOUT_DEV = 10


def guess_language(sentences: Sequence[Sentence]) -> str:
    """By stop words; `xx`, spaCy's language-neutral class, if it is none of a few."""
    texts = [word.text.lower() for s in sentences for word in s.words if word.text.isalpha()]
    counts = {
        lang: sum(map(import_module(f"spacy.lang.{lang}").STOP_WORDS.__contains__, texts))
        for lang in _GUESSED_LANGUAGES
    }
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] > _STOP_WORD_SHARE * len(texts) else "xx"


def fit_config(
    recipe: str,
    lang: str,
    train: SplitFiles,
    dev: SplitFiles | None,
    report: Report,
    reading: dict[str, Any],
    *,
    steps: int | None = None,
) -> Config:
    """`reading` has further settings for both readers."""
    try:
        spacy.blank(lang)
    except ImportError as error:
        raise MultipointerError(f"spaCy cannot load {lang!r}: use --lang xx. {error}") from None
    config = load_config(TEMPLATES / f"{recipe}.cfg")
    config["nlp"]["lang"] = lang
    set_corpora(config, train, dev, report, reading)
    if lang == "zh":
        # spaCy's tokens are single characters, which would undo the treebank's words.
        config["corpora"]["train"]["retokenize"] = 0.0
    if recipe == "joint":
        _set_tasks(config["components"]["parser"], report, is_penn=train.is_penn)
    elif not report["train"]["with_constituents"]:
        raise MultipointerError("Reordering needs constituents: use --recipe joint.")
    labels = report["train"]["labels"]
    for name, needed in (("tagger", "tags"), ("unary_tagger", "unary_chains")):
        if not labels[needed]:
            _remove(config, name)
    set_steps(config, steps or min(steps_needed(report["train"]["words"]), _MOST_STEPS))
    return config


def with_defaults(config: Config) -> Config:
    """`spacy debug config` wants every setting spelled out."""
    for name, block in config["components"].items():
        if "factory" in block:
            defaults = Language.get_factory_meta(block["factory"]).default_config
            config["components"][name] = Config(defaults).merge(block)
    return DEFAULT_CONFIG.merge(config)


def size_for_gpu(config: Config) -> None:
    """A wider encoder, and batches whose padded size is bounded."""
    config["components"]["encoder"]["model"]["width"] = 512
    batcher = {"@batchers": "multipointer.SentenceBatcher.v1", "size": 64, "max_padded": 5000}
    config["training"]["batcher"]["batcher"] = batcher
    config["training"]["optimizer"]["learn_rate"]["initial_rate"] = 0.003


def add_transformer(config: Config, name: str, *, fine_tune: bool) -> None:
    if fine_tune:
        context: dict[str, Any] = {
            "@architectures": "multipointer.FineTunedTransformer.v1",
            "optimizer_rate": "${training.optimizer.learn_rate.initial_rate}",
            "mixed_precision": True,
        }
    else:
        config["paths"]["cache"] = "cache"
        context = {
            "@architectures": "multipointer.FrozenTransformer.v1",
            "layers": [6, 7, 8],
            "cache": "${paths.cache}",
        }
    config["components"]["encoder"]["model"]["context"] = context | {"name": name}


def set_corpora(
    config: Config,
    train: SplitFiles,
    dev: SplitFiles | None,
    report: Report,
    reading: dict[str, Any],
    *,
    holds_out: bool = True,
) -> None:
    """Without `dev`, every tenth sentence is held out, or else the training data is scored."""
    holds_out = holds_out and dev is None
    if holds_out and report["train"]["sentences"] < _FEWEST_WITHOUT_DEV:
        raise MultipointerError(
            f"{train.path} has too few sentences to hold out every tenth. Name a split with --dev."
        )
    for split, files in (("train", train), ("dev", dev or train)):
        reader = config["corpora"][split]
        config["paths"][split] = str(files.path.absolute())
        if files.dependencies is not None:
            config["paths"][f"{split}_dependencies"] = str(files.dependencies.absolute())
            reader["dependencies"] = f"${{paths.{split}_dependencies}}"
        reader |= reading | ({"part": split} if holds_out else {})
    rules = report["head_rules"]
    config["corpora"]["train"]["head_rules"] = (
        str(Path(rules).absolute()) if Path(rules).is_file() else rules
    )


def _set_tasks(parser: dict[str, Any], report: Report, *, is_penn: bool) -> None:
    train = report["train"]
    parser["dependencies"] = train["with_dependencies"] > 0
    parser["constituents"] = train["with_constituents"] > 0
    parser["dependency_decoder"]["projective"] = not train["non_projective"]
    parser["constituent_decoder"]["projective"] = not train["discontinuous"]
    if is_penn and not train["discontinuous"]:
        scorer = {"@scorers": "multipointer.TreeScorer.v1", "params": "COLLINS.prm"}
        parser["scorer"] = scorer | {"punctuation": False}


def _remove(config: Config, name: str) -> None:
    if config["components"].pop(name, None):
        config["nlp"]["pipeline"].remove(name)
