"""Score treebank files, or sentences, as the standard scorers would score the same files."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, tee
from typing import Any, cast

from ..errors import InputError, MultipointerError, MultipointerWarning
from ..treebanks import TreebankReader, open_inputs, read_treebank
from ..treebanks.formats.common import ROOT_LABELS
from ..treebanks.formats.penn import split_tag
from ..treebanks.inputs import ErrorHandler
from ..treebanks.streams import Source
from ..trees import Sentence
from . import COLLINS, PROPER, Convention, Counts, Scores, load_convention, score_each
from .bootstrap import Difference, bootstrap
from .conventions import Scorer
from .figures import figures, sum_by_length
from .skipping import BROKEN

Trees = Source | Iterable[Sentence]
Params = str | os.PathLike[str] | Convention | None

_COMPARED = {"f1": "brackets", "df1": "discontinuous", "uas": "uas", "las": "las"}
_NUMBERS_SHOWN = 10
_BRACKETS = ("bracket", "discbracket")
_PENN_ESCAPES = {"(": "-LRB-", ")": "-RRB-"}
_ESCAPED_WORD = re.compile(r"[=\s]([-#])[LR]RB\1(?=[)\s])")


def evaluate(
    gold: Trees,
    predicted: Trees,
    *,
    params: Params = None,
    scorer: Scorer | None = None,
    align: bool = False,
    ignore_root: bool = False,
    skip_errors: bool = False,
) -> dict[str, Any]:
    """Score predicted trees against gold ones, and return a dict of figures from 0 to 100.

    The keys are those that `multipointer evaluate --json` prints. `gold` and `predicted` are each
    a path, a list of paths or an iterable of sentences. `params` is a parameter file,
    `"proper.prm"` or `"COLLINS.prm"`, and `scorer` is `"evalb"` or `"discodop"`. Both default to
    what suits the gold format.

    Different words or sentence boundaries are an error, unless `align` matches them by their
    characters. `ignore_root` never counts the root as a bracket. `skip_errors` leaves out and
    counts the sentences that are broken, missing or different.
    """
    sides, convention = open_sides((gold, predicted), params, scorer, ignore_root, skip_errors)
    scored = score_each(sides[0], sides[1], convention, align=align, skip_errors=skip_errors)
    unpaired: list[str] = []
    total, short = sum_by_length(_noting_unpaired(scored, unpaired), convention)
    result = figures(total)
    if not total.sentences.gold:
        raise MultipointerError("there are no sentences to score")
    if len(unpaired) == total.sentences.gold:
        raise MultipointerError("nothing is left to score: the two sides share no sentence")
    if not (total.exact.predicted or total.uas.predicted or total.left_out.gold):
        raise MultipointerError(
            "there is nothing to score: both sides need constituent trees, or both dependencies"
        )
    _warn_of_pitfalls(result, convention, unpaired)
    return {
        "convention": convention.name,
        "scorer": convention.scorer,
        **result,
        "cutoff": convention.cutoff,
        "up_to_cutoff": figures(short),
    }


def paired_bootstrap(
    gold: Trees,
    first: Trees,
    second: Trees,
    *,
    samples: int = 10_000,
    seed: int = 0,
    params: Params = None,
    scorer: Scorer | None = None,
    align: bool = False,
    ignore_root: bool = False,
    skip_errors: bool = False,
) -> dict[str, Difference]:
    """Test whether two parsers differ, by resampling the sentences `samples` times from `seed`.

    `first` and `second` are the parsers' trees, and the other arguments are those of `evaluate`.
    Returns a `Difference` for each of `f1`, `df1`, `uas` and `las` that all three sides have. With
    `skip_errors`, a sentence that is left out for one parser is left out for both.
    """
    sources = gold, first, second
    (golds, *parsers), convention = open_sides(sources, params, scorer, ignore_root, skip_errors)
    streams = [
        score_each(copy, parser, convention, align=align, skip_errors=skip_errors)
        for copy, parser in zip(tee(golds), parsers, strict=True)
    ]
    columns: dict[str, tuple[list[Counts], list[Counts]]] = {name: ([], []) for name in _COMPARED}
    for pair in zip(*streams, strict=True):
        if skip_errors and any(scores.left_out.gold for _, scores in pair):
            continue
        for name, measure in _COMPARED.items():
            for column, (_, scores) in zip(columns[name], pair, strict=True):
                column.append(getattr(scores, measure))
    differences = {
        name: bootstrap(*pair, samples=samples, seed=seed)
        for name, pair in columns.items()
        # A parser that never predicts a gap still has a discontinuous F1: it is 0.
        if all(any(c.predicted for c in column) for column in columns[name.removeprefix("d")])
        and any(counts.gold for counts in pair[0])
    }
    if not differences:
        raise MultipointerError("there is nothing to compare: no layer is on all three sides")
    return differences


def open_sides(
    sources: Sequence[Trees],
    params: Params,
    scorer: Scorer | None,
    ignore_root: bool,
    skip_errors: bool,
    *,
    on_error: ErrorHandler | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> tuple[list[Iterable[Sentence]], Convention]:
    """The sentences of each source, gold first, and the convention as it applies to their files."""
    if sum(source == "-" for source in sources) > 1:
        raise MultipointerError("only one side can come from standard input")
    if scorer not in (None, "evalb", "discodop"):
        raise MultipointerError(f"there is no scorer {scorer!r}: use evalb or discodop")
    opened = [_open_side(source, skip_errors, on_error, format, encoding) for source in sources]
    sides, formats = [side for side, _ in opened], [shown for _, shown in opened]
    if isinstance(params, Convention):
        counts_root = params.counts_root and not ignore_root
        return sides, replace(params, scorer=scorer or params.scorer, counts_root=counts_root)
    is_plain = formats[0] == "bracket"
    convention = load_convention(params) if params else COLLINS if is_plain else PROPER
    words = convention.deleted_words
    if is_plain or (formats[0] == "discbracket" and _has_penn_escapes(sources[0], encoding)):
        # The scorers see `-LRB-` where we have read `(`, and delete words as they are spelled.
        words = words - {"(", ")"} | {k for k, v in _PENN_ESCAPES.items() if v in words}
    labels = convention.deleted_labels
    if any(split_tag(label) == ("$(", None, None) for label in labels):
        # Readers give this tag for all its spellings, such as `$[` and `$*LRB*`.
        labels |= {"$("}
    convention = replace(
        convention,
        deleted_labels=labels,
        # EVALB reads nothing but plain brackets.
        scorer=scorer or (convention.scorer if is_plain else "discodop"),
        deleted_words=words,
        counts_root=not ignore_root and set(formats) in ({"bracket"}, {"discbracket"}),
    )
    return sides, convention


def _open_side(
    source: Trees,
    skip_errors: bool,
    on_error: ErrorHandler | None,
    format: str | None,
    encoding: str | None,
) -> tuple[Iterable[Sentence], str | None]:
    """The sentences and their format. Failed parses keep their places, which tell repeats apart."""
    if not (paths := _paths(source)):
        shown = source.format if isinstance(source, TreebankReader) else None
        return cast(Iterable[Sentence], source), shown
    if not skip_errors:
        strict = read_treebank(paths, format=format, encoding=encoding, on_error=on_error)
        return strict, strict.format
    broken: list[Sentence] = []

    def note(error: InputError) -> None:
        (on_error or _warn_of_fault)(error)
        broken.append(BROKEN)

    def with_broken() -> Iterator[Sentence]:
        for sentence in reader:
            yield from (*broken, sentence)
            broken.clear()
        yield from broken

    reader = read_treebank(paths, format=format, encoding=encoding, on_error=note)
    sentences = with_broken()
    if reader.format in _BRACKETS and len(paths) == 1 and os.path.isfile(paths[0]):
        sentences = _with_blanks(sentences, _lines(paths, encoding, reader.format))
    return sentences, reader.format


def _with_blanks(sentences: Iterator[Sentence], lines: Iterable[str]) -> Iterator[Sentence]:
    """Insert an empty sentence for each blank line, which is how parsers mark a failure."""
    # Text before the first tree is no fault, but a banner.
    has_started = False
    for line in lines:
        has_started = has_started or "(" in line
        yield from islice(sentences, 1) if has_started and line.strip() else [Sentence(())]
    yield from sentences


def _paths(source: Trees) -> list[str | os.PathLike[str]]:
    """Return the paths that a source names. A series of sentences names none."""
    items = source if isinstance(source, list | tuple) else [source]
    return [item for item in items if isinstance(item, str | os.PathLike)]


def _has_penn_escapes(source: Trees, encoding: str | None) -> bool:
    """Whether the first parenthesis among the words is `-LRB-`, and not disco-dop's `#LRB#`."""
    # A pipe cannot be read twice.
    paths = [path for path in _paths(source) if os.path.isfile(path) or os.path.isdir(path)]
    with warnings.catch_warnings(action="ignore"):
        for match in filter(None, map(_ESCAPED_WORD.search, _lines(paths, encoding))):
            return match[1] == "-"
    return False


def _lines(source: Source, encoding: str | None, format: str = "discbracket") -> Iterator[str]:
    for file in open_inputs(source, encoding=encoding, on_error=lambda error: None):
        if file.format == format:
            yield from file.lines()


def _warn_of_fault(error: InputError) -> None:
    warnings.warn(f"skipped {error}", MultipointerWarning, stacklevel=2)


def _noting_unpaired(
    scored: Iterable[tuple[Sentence, Scores]], numbers: list[str]
) -> Iterator[tuple[Sentence, Scores]]:
    for number, (sentence, scores) in enumerate(scored, start=1):
        if scores.unpaired.gold:
            numbers.append(str(number))
        yield sentence, scores


def _warn_of_pitfalls(
    result: dict[str, Any], convention: Convention, unpaired: Sequence[str]
) -> None:
    messages = []
    if unpaired:
        shown = ", ".join(unpaired[:_NUMBERS_SHOWN]) + ", ..." * (len(unpaired) > _NUMBERS_SHOWN)
        messages.append(
            f"{len(unpaired)} of {result['sentences']} sentences are left out, since no predicted "
            f"sentence has their words: {shown}"
        )
    if n_mistagged := result["left_out"] - len(unpaired):
        messages.append(
            f"{n_mistagged} of {result['sentences']} sentences are left out, as in EVALB, "
            "since the two sides disagree on which words are punctuation. To score them all, use "
            "--scorer discodop"
        )
    if roots := convention.labelled and sorted(ROOT_LABELS.intersection(result["by_label"])):
        names = " and ".join(label or "unlabelled" for label in roots)
        messages.append(
            f"the root ({names}) counts as a bracket, since {convention.name} does not delete it. "
            "To leave it out, use --ignore-root"
        )
    if result["tag_accuracy"] == 0:
        messages.append("no tag is right: do the two sides have different tag sets?")
    rows = result["by_label"]
    gold, predicted = ({k for k in rows if rows[k][side]} for side in ("gold", "predicted"))
    if gold.isdisjoint(predicted) and {k.upper() for k in gold} & {k.upper() for k in predicted}:
        messages.append("no bracket is right, since the two sides write labels in different case")
    for message in messages:
        warnings.warn(message, MultipointerWarning, stacklevel=3)
