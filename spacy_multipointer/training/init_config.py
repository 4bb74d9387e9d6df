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

TEMPLATES = Path(__file__).with_name("templates")
_GUESSED_LANGUAGES = ("en", "de", "nl", "zh")
# spaCy's stop words for a language make up more than this share of its text.
_STOP_WORD_SHARE = 0.25
# Phrases with a gap for each word. Alpino has 0.036, and the pointer does better there. The English
# and German corpora have about 0.016. The share of trees with a gap would not tell these apart.
_MANY_GAPS = 0.03
# The pointer also needs much data. On 12,500 words of Alpino, span scores are 8 points of F1 ahead.
_POINTER_WORDS = 100_000
_FEWEST_WITHOUT_DEV = 10


def guess_language(sentences: Sequence[Sentence]) -> str:
    """Return the language whose stop words the text has, or else spaCy's neutral code `xx`."""
    texts = [word.text.lower() for s in sentences for word in s.words if word.text.isalpha()]
    counts = {
        lang: sum(map(import_module(f"spacy.lang.{lang}").STOP_WORDS.__contains__, texts))
        for lang in _GUESSED_LANGUAGES
    }
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] > _STOP_WORD_SHARE * len(texts) else "xx"


def fit_config(
    recipe: str, lang: str, train: SplitFiles, report: Report, *, gpu: bool, transformer: str | None
) -> tuple[Config, list[str]]:
    """Return the recipe's config with the networks that suit the data, and the reasons for them.

    The corpora and the number of steps are left to `set_corpora` and `set_steps`.
    """
    try:
        spacy.blank(lang)
    except ImportError as error:
        raise MultipointerError(f"spaCy cannot load {lang!r}: use --lang xx. {error}") from None
    config, counts, reasons = load_config(TEMPLATES / f"{recipe}.cfg"), report["train"], []
    config["nlp"]["lang"] = lang
    if lang == "zh":
        # spaCy's tokens are single characters, which would undo the treebank's words.
        config["corpora"]["train"]["retokenize"] = 0.0
    if recipe == "joint":
        _set_tasks(config["components"]["parser"], counts, is_penn=train.is_penn)
        if counts["with_constituents"]:
            reasons.append(_choose_phrase_scores(config, counts, bool(transformer)))
    elif not counts["with_constituents"]:
        raise MultipointerError("Reordering needs constituents: use --recipe joint.")
    for name, needed in (("tagger", "tags"), ("unary_tagger", "unary_chains")):
        if not counts["labels"][needed]:
            _remove(config, name)
    if "tagger" in config["components"]:
        reasons += _choose_tagger_columns(config["components"]["tagger"], train.sentences)
    if gpu:
        _size_for_gpu(config)
    if transformer:
        _add_transformer(config, transformer, fine_tune=gpu)
    reasons.append(_choose_optimizer(config, tunes_transformer=bool(gpu and transformer)))
    return config, reasons


def with_defaults(config: Config) -> Config:
    """Return the config with every default spelled out, as `spacy debug config` needs it."""
    for name, block in config["components"].items():
        if "factory" in block:
            defaults = Language.get_factory_meta(block["factory"]).default_config
            config["components"][name] = Config(defaults).merge(block)
    return DEFAULT_CONFIG.merge(config)


def set_corpora(
    config: Config,
    train: SplitFiles,
    dev: SplitFiles | None,
    report: Report,
    reading: dict[str, Any],
    *,
    holds_out: bool = True,
) -> None:
    """Point both corpus readers at the user's files, with the further settings in `reading`.

    Without `dev`, every tenth sentence is held out. If `holds_out` is false too, the training data
    is scored.
    """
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


def _set_tasks(parser: dict[str, Any], train: Report, *, is_penn: bool) -> None:
    parser["dependencies"] = train["with_dependencies"] > 0
    parser["constituents"] = train["with_constituents"] > 0
    parser["dependency_decoder"]["projective"] = not train["non_projective"]
    parser["constituent_decoder"]["projective"] = not train["discontinuous"]
    if is_penn and not train["discontinuous"]:
        scorer = {"@scorers": "multipointer.TreeScorer.v1", "params": "COLLINS.prm"}
        parser["scorer"] = scorer | {"punctuation": False}


def _choose_phrase_scores(config: Config, counts: Report, has_transformer: bool) -> str:
    parser = config["components"]["parser"]
    gaps = f"{100 * counts['gaps_per_word']:.1f} in 100 words"
    has_many_gaps = counts["gaps_per_word"] >= _MANY_GAPS
    if has_many_gaps and (has_transformer or counts["words"] >= _POINTER_WORDS):
        parser["gap_weight"] = 0.25
        return f"Phrases: from the pointer, which does best where many have a gap ({gaps})"
    parser["model"]["span_size"] = 128
    # Span scores also give the phrases over single words.
    _remove(config, "unary_tagger")
    # The default score, `joint_las`, judges phrases by the pointer's encoding of them.
    weights = {"joint_las": 0.0, "dep_las": 0.5 * parser["dependencies"], "const_f1": 0.5}
    config["training"]["score_weights"] = weights
    if has_many_gaps:
        return f"Phrases: from span scores, which do best on under {_POINTER_WORDS:,} words"
    return f"Phrases: from span scores, which do best where few have a gap ({gaps})"


def _choose_tagger_columns(tagger: dict[str, Any], sentences: Sequence[Sentence]) -> list[str]:
    words = [word for sentence in sentences for word in sentence.words]
    tagger["lemmas"] = any(word.lemma for word in words)
    # spaCy holds only features with names, such as Case=Nom.
    tagger["morphology"] = any("=" in (word.morph or "") for word in words)
    return [
        f"{title}: learned, since the treebank has them" if tagger[key] else f"{title}: {absent}"
        for title, key, absent in (
            ("Lemmas", "lemmas", "not learned, since the treebank has none"),
            ("Features", "morphology", "not learned, since the treebank has none like Case=Nom"),
        )
    ]


def _choose_optimizer(config: Config, *, tunes_transformer: bool) -> str:
    if tunes_transformer:
        return "Optimizer: Adam, since Muon has not been measured on a transformer's own weights"
    config["training"]["optimizer"]["@optimizers"] = "multipointer.Muon.v1"
    return "Optimizer: Muon, which needs fewer steps than Adam"


def _size_for_gpu(config: Config) -> None:
    """Widen the encoder, and bound the padded size of a batch."""
    config["components"]["encoder"]["model"]["width"] = 512
    batcher = {"@batchers": "multipointer.SentenceBatcher.v1", "size": 64, "max_padded": 5000}
    config["training"]["batcher"]["batcher"] = batcher
    config["training"]["optimizer"]["learn_rate"]["initial_rate"] = 0.003


def _add_transformer(config: Config, name: str, *, fine_tune: bool) -> None:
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


def _remove(config: Config, name: str) -> None:
    if config["components"].pop(name, None):
        config["nlp"]["pipeline"].remove(name)
