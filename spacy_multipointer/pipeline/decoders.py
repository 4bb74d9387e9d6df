"""Putting together the multitask parser's decoder from its settings and what it has learned."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..decoding.agreement.conventions import Conventions, Costs
from ..decoding.dependencies.universal import find_rules
from ..decoding.joint import JointDecoder
from ..decoding.pointer.adjustments import choose_adjustments
from ..decoding.pointer.decoder import PointerDecoder
from ..decoding.pointer.gap_costs import GapCosts
from ..decoding.readings import PhraseDecoder
from ..decoding.search.trees import TreeDecoder
from ..decoding.spans.decoder import SpanDecoder, span_labels
from ..errors import MultipointerWarning
from ..tokens.attributes import UNSPECIFIED


class DecoderSettings(NamedTuple):
    """All that a decoder is made from. The parser's factory explains the settings."""

    name: str
    searches: Mapping[str, TreeDecoder]
    """The search for each task that the parser has learned."""
    labels: Mapping[str, Sequence[str]]
    scores_spans: bool
    gap_cost: float | None
    gap_weight: float
    gap_counts: Any
    check_ud: bool
    paired_marks: bool
    conventions: Conventions | None
    temperature: float


def make_decoder(settings: DecoderSettings) -> JointDecoder:
    """Return the decoder for these settings."""
    labels, search = settings.labels, settings.searches.get("dependencies")
    relations = tuple(labels["dependencies"]) if search else ()
    rules = find_rules(relations) if search and settings.check_ud else None
    conventions = settings.conventions
    costs = Costs(conventions, relations, settings.temperature) if conventions else None
    phrases = _make_phrase_decoder(settings, costs) if "constituents" in settings.searches else None
    return JointDecoder(labels, search, rules, UNSPECIFIED, phrases, settings.paired_marks, costs)


def _make_phrase_decoder(settings: DecoderSettings, costs: Costs | None) -> PhraseDecoder:
    search, labels = settings.searches["constituents"], settings.labels
    cost, weight, counts = settings.gap_cost or 0, settings.gap_weight, settings.gap_counts
    names = span_labels(labels) if settings.scores_spans else labels["constituents"]
    head_costs = None if costs is None else costs.of_heads(names)
    if settings.scores_spans:
        known = settings.conventions or {}
        shapes = known.get("doubled"), known.get("word_functions", True)
        return SpanDecoder(labels, np.inf if search.projective else cost, head_costs, *shapes)
    if weight and counts is None:
        warnings.warn(
            f"The gap_weight of '{settings.name}' has no effect, since the counts for it were not "
            "taken in training. Set it to 0, or train with it above 0.",
            MultipointerWarning,
            stacklevel=1,
        )
    has_costs = settings.gap_cost is not None or (weight and counts)
    gap_costs = GapCosts(counts, names, cost=cost, weight=weight) if has_costs else None
    adjustments = choose_adjustments(names, gap_costs, projective=search.projective)
    return PointerDecoder(search, labels, adjustments, head_costs)
