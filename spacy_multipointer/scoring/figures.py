"""Counts as the figures that people quote, from 0 to 100."""

from collections.abc import Iterable
from typing import Any

from ..trees import Sentence
from .conventions import Convention
from .counts import Counts, Scores

_BATCH_SIZE = 256
_ATTACHMENTS = ("uas", "las", "las_no_subtypes", "uas_no_punct", "las_no_punct", "upos", "xpos")


def sum_by_length(
    scored: Iterable[tuple[Sentence, Scores]], convention: Convention
) -> tuple[Scores, Scores]:
    """The sums over all sentences, and over those up to the convention's cut-off length."""
    short: list[Scores] = []
    long: list[Scores] = []
    for sentence, scores in scored:
        length = sum(word.tag not in convention.deleted_for_length for word in sentence.words)
        batch = short if length <= convention.cutoff else long
        batch.append(scores)
        if len(batch) > _BATCH_SIZE:
            batch[:] = [Scores.total(batch)]
    return Scores.total(short + long), Scores.total(short)


def figures(scores: Scores) -> dict[str, Any]:
    """A figure is `None` where either side lacks its layer, or there is nothing to count."""
    has_trees = bool(scores.exact.predicted)
    has_functions = bool(scores.functions.gold and scores.functions.predicted)
    has_tags = bool(scores.tags.gold and scores.tags.predicted)
    constituents = {
        **_bracket_figures(scores.brackets),
        "exact_match": _percent(scores.exact.recall),
        "average_crossing": scores.crossing.recall,
        "no_crossing": _percent(scores.no_crossing.recall),
        "two_or_less_crossing": _percent(scores.two_or_less_crossing.recall),
        "tag_accuracy": _percent(scores.tags.f1) if has_tags else None,
        **{f"d{name}": value for name, value in _bracket_figures(scores.discontinuous).items()},
        "dexact_match": _percent(scores.discontinuous_exact.recall),
        "function_f1": _percent(scores.function_brackets.f1) if has_functions else None,
        "word_function_accuracy": _percent(scores.word_functions.f1) if has_functions else None,
    }
    attachments = {name: getattr(scores, name) for name in _ATTACHMENTS}
    by_frequency = sorted(scores.by_label.items(), key=lambda item: (-item[1].gold, item[0]))
    return {
        "sentences": scores.sentences.gold,
        "words": scores.words.gold,
        "left_out": scores.left_out.gold,
        "sentence_f1": _percent(scores.sentences.f1),
        "word_f1": _percent(scores.words.f1),
        **(constituents if has_trees else dict.fromkeys(constituents)),
        **{
            name: _percent(counts.f1) if counts.predicted else None
            for name, counts in attachments.items()
        },
        "by_label": {label: _bracket_figures(c) for label, c in by_frequency if has_trees},
    }


def _bracket_figures(counts: Counts) -> dict[str, float | None]:
    return {
        **counts._asdict(),
        "precision": _percent(counts.precision),
        "recall": _percent(counts.recall),
        "f1": _percent(counts.f1),
    }


def _percent(share: float | None) -> float | None:
    return None if share is None else 100 * share
