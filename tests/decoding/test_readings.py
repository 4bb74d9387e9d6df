"""Both constituent decoders' constrained trees and readings, against brute force."""

from itertools import islice, product

import numpy as np
import pytest
from scipy.special import log_softmax, logsumexp

from spacy_multipointer.decoding.constraints import constrain_phrases
from spacy_multipointer.decoding.pointer.decoder import PointerDecoder
from spacy_multipointer.decoding.search.trees import ExactDecoder
from spacy_multipointer.decoding.selection import Selection
from spacy_multipointer.decoding.spans.choice import less_stray_arcs
from spacy_multipointer.decoding.spans.decoder import SpanDecoder
from spacy_multipointer.trees.constraints import Bracket, Constraints
from spacy_multipointer.trees.transforms.augmented import decode
from tests.decoding.made_up_scores import arc_scores, layout, random_logs, span_scores
from tests.decoding.search.test_cky import all_span_sets, cross
from tests.decoding.search.test_trees import all_trees

N = 4
LABELS = {
    "constituents": ["A#1", "B#1"],
    "phrases": ["A", "B"],
    "word_phrases": [""],
    "functions": [""],
    "head_functions": [""],
}


def pointer_scores(rng):
    logs, none = random_logs(rng, N), np.zeros((N, N, 1))
    logits = log_softmax(rng.normal(size=(N, N, 2)), axis=2)
    columns = {"constituents": logits, "functions": none, "head_functions": none}
    return {"constituents": arc_scores(logs, columns)}, logs, logits


def scores_with_spans(rng):
    scores, _, _ = pointer_scores(rng)
    shape = N + 1, N + 1
    logits = log_softmax(rng.normal(size=(*shape, 2)), axis=2)
    columns = {"phrases": logits, "word_phrases": np.zeros((*shape, 1))}
    columns["displaced"] = np.broadcast_to([0, -50], (*shape, 2))
    chart = (2 + rng.normal(size=shape)).astype(np.float32)
    return scores | {"spans": span_scores(chart, columns)}, logits


def final_chart(sentence):
    arcs = np.exp(sentence.arcs("constituents", 0)[None, :, 1:])
    return less_stray_arcs(sentence.chart(0)[None], arcs, np.ones((1, N), bool), np.array([N]))[0]


def labelled_spans(arcs):
    tree = decode(arcs)
    return {
        ((tree.yields[p][0], tree.yields[p][-1] + 1), tree.nodes[p].label) for p in tree.phrases
    }


def best_readings(decoder, sentence):
    """Yield the arcs and the log-probability of the ten best readings."""
    for reading in islice(decoder.readings(sentence, 3), 10):
        copy = Selection(sentence.scores, sentence.layout, [0])
        reading.force(copy, 0)
        yield decoder(copy.scores, copy.layout).arcs, reading.log_probability


@pytest.mark.parametrize("seed", range(15))
def test_readings_of_spans_are_those_of_brute_force(seed):
    scores, logits = scores_with_spans(np.random.default_rng(seed))
    sentence = Selection(scores, layout(N), [0])
    chart, totals = final_chart(sentence), {}
    for spans in all_span_sets(N):
        for labels in product(range(2), repeat=len(spans)):
            pairs = list(zip(spans, labels, strict=True))
            key = frozenset((span, "AB"[label]) for span, label in pairs)
            totals[key] = sum(chart[span] + logits[span][label] for span, label in pairs)
    expected = sorted(totals, key=totals.get, reverse=True)[:10]
    arcs, logs = zip(*best_readings(SpanDecoder(LABELS, 0), sentence), strict=True)
    assert list(map(labelled_spans, arcs)) == expected
    log_total = logsumexp(list(totals.values()))
    assert logs == pytest.approx([totals[key] - log_total for key in expected], abs=1e-4)


@pytest.mark.parametrize("seed", range(15))
def test_readings_of_the_pointer_are_those_of_brute_force(seed):
    scores, logs, logits = pointer_scores(np.random.default_rng(seed))
    totals = {}
    for heads in all_trees(N, projective=False).tolist():
        choices = [[None] if head < 0 else range(2) for head in heads]
        for labels in product(*choices):
            arcs = tuple(zip(heads, labels, strict=True))
            totals[arcs] = sum(
                logs[word, head + 1] + (0 if head < 0 else logits[word, head, label])
                for word, (head, label) in enumerate(arcs)
            )
    expected = sorted(totals, key=totals.get, reverse=True)[:10]
    decoder = PointerDecoder(ExactDecoder(), LABELS, [])
    found = list(best_readings(decoder, Selection(scores, layout(N), [0])))
    assert [
        tuple(
            (h, None if h < 0 else "AB".index(name[0])) for h, name in zip(*arcs[:2], strict=True)
        )
        for arcs, _ in found
    ] == expected
    assert [own for _, own in found] == pytest.approx([totals[key] for key in expected], abs=1e-4)


@pytest.mark.parametrize("seed", range(30))
def test_the_spans_around_a_given_one_are_those_of_brute_force(seed):
    """The decoder takes the spans with the most probability above 0.4, here given the phrase."""
    rng = np.random.default_rng(seed)
    given, label = [(0, 2), (1, 3), (2, 4), (0, 3), (1, 4)][seed % 5], "AB"[seed % 2]
    sentence = Selection(scores_with_spans(rng)[0], layout(N), [0])
    free = sentence.chart(0).copy()
    constrain_phrases(sentence, 0, Constraints([Bracket(tuple(range(*given)), label)]), LABELS)
    found = labelled_spans(SpanDecoder(LABELS, 0)(sentence.scores, sentence.layout).arcs)

    sentence.chart(0)[:] = free
    chart, sets = final_chart(sentence), [own for own in all_span_sets(N) if given in own]
    weights = np.exp(log_softmax([sum(chart[span] for span in own) for own in sets]))

    def gain(spans):
        return sum(weights[[span in own for own in sets]].sum() - 0.4 for span in spans)

    assert (given, label) in found and not cross([span for span, _ in found])
    assert {span for span, _ in found} == set(max(sets, key=gain))
