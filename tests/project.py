"""Places in the project, and settings that make its training config quick."""

from pathlib import Path

PROJECT = Path(__file__).parent.parent
SAMPLE = PROJECT / "assets" / "sample"
# Those with a small built-in model, which is named after its language.
LANGUAGES = sorted(p.parent.name for p in PROJECT.glob("spacy_multipointer/models/??/config.cfg"))

TINY = {
    "components.encoder.model.width": 64,
    "components.encoder.model.depth": 1,
    "components.encoder.model.word_size": 16,
    "components.encoder.model.char_size": 8,
    "components.encoder.model.char_filters": 32,
    "components.parser.model.arc_size": 32,
    "components.parser.model.label_size": 32,
    "training.batcher.batcher.size": 150,
    "training.dropout": 0.1,
    "training.optimizer.learn_rate.initial_rate": 0.02,
    "training.optimizer.learn_rate.warmup_steps": 5,
}
