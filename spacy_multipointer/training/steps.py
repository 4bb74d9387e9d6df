"""How long to train."""

from collections.abc import Mapping
from math import ceil
from typing import Any

_STEPS_PER_WORD = 0.08
_FEWEST_STEPS = 200
_FEWEST_EVALUATIONS = 4


def steps_needed(n_words: int) -> int:
    """For a corpus of this size, in batches of some 800 words."""
    return max(_FEWEST_STEPS, int(round(_STEPS_PER_WORD * n_words, -2)))


def set_steps(config: Mapping[str, Any], steps: int) -> None:
    """Evaluations are spread up to the end, since no best model has the steps after the last."""
    training = config["training"]
    n_evaluations = max(_FEWEST_EVALUATIONS, ceil(steps / training["eval_frequency"]))
    earlier = "${training.max_steps}", training.get("max_steps")
    training["max_steps"], training["eval_frequency"] = steps, steps // n_evaluations or 1
    # As a number: `nlp.resume_training()` reads the optimizer's section without its variables.
    schedule = training.get("optimizer", {}).get("learn_rate")
    if isinstance(schedule, dict) and schedule.get("total_steps", 0) in earlier:
        schedule["total_steps"] = steps
