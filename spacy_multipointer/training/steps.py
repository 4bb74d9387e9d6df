"""How long to train."""

from collections.abc import Mapping
from math import ceil
from typing import Any

_STEPS_PER_WORD = 0.08
_FEWEST_STEPS = 200
_FEWEST_EVALUATIONS = 4


def steps_needed(n_words: int) -> int:
    """Return the number of steps for a corpus of this size, in batches of about 800 words."""
    return max(_FEWEST_STEPS, int(round(_STEPS_PER_WORD * n_words, -2)))


def set_steps(config: Mapping[str, Any], steps: int) -> None:
    """Set the length of training and of the learning rate's schedule.

    Evaluations are spread up to the end, since steps after the last one reach no checkpoint.
    """
    training = config["training"]
    n_evaluations = max(_FEWEST_EVALUATIONS, ceil(steps / training["eval_frequency"]))
    earlier = "${training.max_steps}", training.get("max_steps")
    training["max_steps"], training["eval_frequency"] = steps, steps // n_evaluations or 1
    # This is written as a number, since `nlp.resume_training()` cannot resolve a variable here.
    schedule = training.get("optimizer", {}).get("learn_rate")
    if isinstance(schedule, dict) and schedule.get("total_steps", 0) in earlier:
        schedule["total_steps"] = steps
