"""Scores for two series of sentences over the same text."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..trees import Sentence
from .alignment import Block, has_words, pair_up
from .attachments import count_attachments
from .brackets import count_brackets, judge_brackets
from .conventions import PROPER, Convention
from .counts import Counts, Scores, compare
from .skipping import pair_up_skipping


def score(
    gold: Iterable[Sentence],
    predicted: Iterable[Sentence],
    convention: Convention = PROPER,
    *,
    align: bool = True,
) -> Scores:
    """All counts, summed. With `align`, words and sentences are matched by their characters.

    White space plays no part. Any other difference in the text is an error, and without `align`
    so is a difference in words or sentences.
    """
    each = score_each(gold, predicted, convention, align=align)
    return Scores.total(scores for _, scores in each)


def score_each(
    gold: Iterable[Sentence],
    predicted: Iterable[Sentence],
    convention: Convention,
    *,
    align: bool,
    skip_errors: bool = False,
) -> Iterator[tuple[Sentence, Scores]]:
    """Each gold sentence that has words, with the counts for what is predicted to start in it."""
    blocks = (
        pair_up_skipping(gold, predicted, convention, align=align)
        if skip_errors
        else pair_up(gold, predicted, align=align, equal_words=convention.equal_words)
    )
    for block in blocks:
        if isinstance(block, Sentence):
            one, words = Counts(gold=1), Counts(gold=sum(not w.is_empty for w in block.words))
            yield block, Scores(sentences=one, words=words, left_out=one, unpaired=one)
            continue
        layers = _count_bounds(block), count_brackets(block, convention), count_attachments(block)
        for (sentence, _), bounds, brackets, arcs in zip(block.gold, *layers, strict=True):
            counts: dict[str, Any] = {**bounds, **brackets, **arcs}
            yield sentence, Scores(**counts)


def judge_phrases(
    gold: Iterable[Sentence], predicted: Sequence[Sentence]
) -> list[list[bool | None]]:
    """For each predicted sentence, whether each of `tree.phrases` is a gold bracket.

    A phrase that proper.prm ignores has `None`. Sentences are aligned by characters.
    """
    blocks = pair_up(gold, predicted, align=True, equal_words=PROPER.equal_words)
    judged = iter([found for block in blocks for found in judge_brackets(block, PROPER)])
    return [
        next(judged)
        if has_words(sentence)
        else [None] * len(sentence.tree.phrases if sentence.tree else ())
        for sentence in predicted
    ]


def _count_bounds(block: Block) -> Iterator[dict[str, Counts]]:
    if block.same_words:
        n_words = block.gold[0].cuts[-1]
        yield {"sentences": Counts(1, 1, 1), "words": Counts(n_words, n_words, n_words)}
        return
    sentences = [(cuts[0], cuts[-1]) for _, cuts in block.predicted]
    words = [span for placed in block.predicted for span in placed.spans if span[0] < span[1]]
    shares = (block.share_out(spans, lambda span: span[0]) for spans in (sentences, words))
    for placed, sentence_share, word_share in zip(block.gold, *shares, strict=True):
        yield {
            "sentences": compare([(placed.cuts[0], placed.cuts[-1])], sentence_share),
            "words": compare([span for span in placed.spans if span[0] < span[1]], word_share),
        }
