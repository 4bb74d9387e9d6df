"""Gold and predicted sentences side by side, by their words or by their characters."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise, zip_longest
from typing import NamedTuple, TypeVar

from ..errors import MultipointerError
from ..trees import Sentence

SKIP_REMEDY = "To leave out such sentences, as EVALB does, use --skip-errors"

_T = TypeVar("_T")
_CONTEXT = 20


def has_words(sentence: Sentence) -> bool:
    return any(not word.is_empty for word in sentence.words)


class Placed(NamedTuple):
    sentence: Sentence
    cuts: Sequence[int]
    """Word `i` covers the block's units from `cuts[i]` to `cuts[i + 1]`; an empty one, none."""

    @property
    def spans(self) -> list[tuple[int, int]]:
        return list(pairwise(self.cuts))


class Block(NamedTuple):
    """The fewest sentences that cover the same text. A unit is text that neither side divides."""

    gold: list[Placed]
    predicted: list[Placed]
    same_words: bool
    """Whether this is one sentence on each side, and each unit a word."""

    def share_out(self, items: list[_T], start: Callable[[_T], int]) -> list[list[_T]]:
        """Give each predicted item to the gold sentence that holds its first unit."""
        if len(self.gold) == 1:
            return [items]
        bounds = [placed.cuts[0] for placed in self.gold[1:]]
        shares: list[list[_T]] = [[] for _ in self.gold]
        for item in items:
            shares[bisect_right(bounds, start(item))].append(item)
        return shares


def pair_up(
    gold: Iterable[Sentence],
    predicted: Iterable[Sentence],
    *,
    align: bool,
    equal_words: Mapping[str, str],
) -> Iterator[Block]:
    """Without `align`, the first difference in words or sentences is an error."""
    golds, predictions = _Side(gold, "gold"), _Side(predicted, "predicted")
    while True:
        left, right = golds.next(), predictions.next()
        if left is None and right is None:
            return
        if left is None or right is None:
            short, long = (golds, predictions) if left is None else (predictions, golds)
            raise MultipointerError(
                f"sentences are missing: the {short.name} side ends after {short.count}, and the "
                f"{long.name} side goes on with {long.place()}. {SKIP_REMEDY}"
            )
        difference = _first_difference(left, right, equal_words)
        if difference is None:
            yield Block([_by_words(left)], [_by_words(right)], same_words=True)
        elif align:
            yield _by_characters(golds, predictions, equal_words)
        else:
            raise MultipointerError(
                f"{golds.place()} differs {difference}. If the text is the same and only its "
                "tokens or sentence boundaries differ, align by characters (--align). "
                + SKIP_REMEDY
            )


class _Side:
    """Sentences that have words, and the latest of them."""

    latest: Sentence

    def __init__(self, sentences: Iterable[Sentence], name: str) -> None:
        self.sentences = iter(sentences)
        self.name = name
        self.count = 0

    def next(self) -> Sentence | None:
        for sentence in self.sentences:
            self.count += 1
            if has_words(sentence):
                self.latest = sentence
                return sentence
        return None

    def place(self) -> str:
        name = self.latest.id
        return f"sentence {self.count}" + (f" (id {name})" if name else "")


class _Run:
    """One side's part of a block, without white space. It grows a sentence at a time."""

    def __init__(self, side: _Side, equal_words: Mapping[str, str]) -> None:
        self.side = side
        self.equal_words = equal_words
        self.text = ""
        self.sentences: list[tuple[Sentence, list[float]]] = []
        self.add(side.latest)

    def add(self, sentence: Sentence) -> None:
        texts = [
            "" if word.is_empty else "".join(self.equal_words.get(word.text, word.text).split())
            for word in sentence.words
        ]
        widths: list[float] = [len(text) for text in texts]
        for start, end, surface in _multiword_tokens(sentence):
            # `im` stands for `in dem`: its words share its characters evenly.
            if "".join(texts[start:end]) != surface and end <= len(texts):
                texts[start:end] = [surface] + [""] * (end - start - 1)
                widths[start:end] = [len(surface) / (end - start)] * (end - start)
        cuts = [round(cut, 4) for cut in accumulate(widths, initial=float(len(self.text)))]
        self.sentences.append((sentence, cuts))
        self.text += "".join(texts)


def _by_words(sentence: Sentence) -> Placed:
    widths = [not word.is_empty for word in sentence.words]
    return Placed(sentence, list(accumulate(widths, initial=0)))


def _by_characters(golds: _Side, predictions: _Side, equal_words: Mapping[str, str]) -> Block:
    gold, predicted = runs = _Run(golds, equal_words), _Run(predictions, equal_words)
    while gold.text != predicted.text:
        short, long = sorted(runs, key=lambda run: len(run.text))
        if not long.text.startswith(short.text) or (sentence := short.side.next()) is None:
            pairs = enumerate(zip_longest(gold.text, predicted.text))
            at = next(offset for offset, (one, other) in pairs if one != other)
            left, right = (run.text[max(at - _CONTEXT, 0) : at + _CONTEXT] for run in runs)
            raise MultipointerError(
                f"the texts differ, so they cannot be aligned: gold {golds.place()} has {left!r} "
                f"where predicted {predictions.place()} has {right!r} (white space aside). "
                + SKIP_REMEDY
            )
        short.add(sentence)
    offsets = {offset for run in runs for _, cuts in run.sentences for offset in cuts}
    units = {offset: unit for unit, offset in enumerate(sorted(offsets))}
    placed = [
        [Placed(sentence, [units[cut] for cut in cuts]) for sentence, cuts in run.sentences]
        for run in runs
    ]
    return Block(placed[0], placed[1], same_words=False)


def _multiword_tokens(sentence: Sentence) -> Iterator[tuple[int, int, str]]:
    for position, columns in sentence.extra_rows:
        first, _, last = columns[0].partition("-")
        if first.isdecimal() and last.isdecimal() and int(last) > int(first):
            yield position, position + int(last) - int(first) + 1, "".join(columns[1].split())


def _first_difference(
    gold: Sentence, predicted: Sentence, equal_words: Mapping[str, str]
) -> str | None:
    left, right = ([w.text for w in side.words if not w.is_empty] for side in (gold, predicted))
    if left != right:
        for number, pair in enumerate(zip_longest(left, right), start=1):
            if len({equal_words.get(word, word) for word in pair}) > 1:
                one, other = ("the end" if word is None else repr(word) for word in pair)
                return f"at word {number}: gold has {one}, predicted has {other}"
    return None
