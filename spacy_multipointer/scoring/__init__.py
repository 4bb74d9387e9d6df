"""Scores of predicted trees against gold ones, as counts that add up."""

from .conventions import COLLINS, PROPER, Convention, load_convention
from .counts import Counts, Scores
from .scoring import judge_phrases, score, score_each
