"""What `search` and `draw` share: finding the sentences that a pattern matches."""

import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, groupby, islice

import click

from ..errors import InputError, MultipointerWarning
from ..query import Pattern
from ..query.absences import Absences
from ..query.report import Hit
from ..query.tree_index import SearchLimitError, TreeIndex
from ..trees import Sentence, count_gaps
from ..trees.transforms.head_rules import TREEBANKS
from ..trees.transforms.heads import HeadRules, load_head_rules, mark_heads
from ..trees.transforms.punctuation import attach_punctuation
from . import options
from .convert import transform

_SENTENCES_TO_GUESS_FROM = 50

empty = click.option(
    "--empty", type=options.EMPTY, default="keep", help="Empty elements, as in `convert`."
)
punctuation = click.option(
    "--punctuation",
    type=options.PUNCTUATION,
    default="keep",
    help="With `attach`, punctuation under the root makes no gaps.",
)
head_rules = click.option(
    "--head-rules",
    metavar="RULES",
    help=f"For patterns with heads: {', '.join(TREEBANKS)} or a file. "
    "Default: the heads that the trees have, or else the rules that suit their labels.",
)
limit = click.option(
    "--limit",
    type=click.IntRange(min=1),
    metavar="N",
    help="Stop after the first N selected sentences.",
)


@contextmanager
def read_hits(
    inputs: Sequence[str],
    format: str | None,
    encoding: str | None,
    skip_errors: bool,
    empty: str,
    punctuation: str,
) -> Iterator[Iterator[Hit]]:
    """Every sentence of the inputs with its place, and without matches as yet."""
    with options.read_inputs(inputs, format, encoding, skip_errors) as reader:
        sentences = transform(reader, empty, punctuation)
        yield (
            Hit(source, number, sentence)
            for source, group in groupby(sentences, lambda _: reader.source or "-")
            for number, sentence in enumerate(group, start=1)
        )


def match_sentences(
    pattern: Pattern,
    hits: Iterator[Hit],
    head_rules: str | None,
    skip_errors: bool,
    limit: int | None = None,
    attributes: Sequence[str] = (),
) -> Iterator[Hit]:
    """Every sentence with its matches, if any, until `limit` sentences have had some.

    At the end it warns of what the pattern, or a reader of `attributes`, has asked for in vain.
    """
    if pattern.uses_gaps:
        hits = _warning_of_punctuation_gaps(hits)
    rules = load_head_rules(head_rules) if head_rules else None
    pairs = _with_heads(hits, rules) if pattern.uses_heads else ((h, h.sentence) for h in hits)
    absences, n_selected = Absences(pattern.terms, [*pattern.layers, *attributes]), 0
    for hit, sentence in pairs:
        try:
            matches = pattern.match(index := TreeIndex(sentence))
        except SearchLimitError as error:
            fault = InputError(f"sentence {hit.number}: {error}", hit.source)
            if not skip_errors:
                raise InputError(f"{fault.cause}, or --skip-errors", hit.source) from None
            print(f"Warning: skipped {fault}", file=sys.stderr)
            continue
        absences.see(index, has_matches=bool(matches))
        yield hit._replace(matches=matches) if matches else hit
        if (n_selected := n_selected + bool(matches)) == limit:
            break
    for message in absences.describe():
        warnings.warn(message, MultipointerWarning, stacklevel=2)


def _warning_of_punctuation_gaps(hits: Iterator[Hit]) -> Iterator[Hit]:
    """Pass the sentences on, and warn if punctuation alone makes a gap in one of the first."""
    for hit in islice(hits, _SENTENCES_TO_GUESS_FROM):
        yield hit
        if _n_gaps(attach_punctuation(hit.sentence)) < _n_gaps(hit.sentence):
            cause = (
                f"punctuation makes a gap in sentence {hit.number}: to find only the gaps that "
                "words make, add --punctuation attach"
            )
            warnings.warn(str(InputError(cause, hit.source)), MultipointerWarning, stacklevel=2)
            break
    yield from hits


def _n_gaps(sentence: Sentence) -> int:
    return sum(map(count_gaps, sentence.tree.yields)) if sentence.tree else 0


def _with_heads(hits: Iterator[Hit], asked: HeadRules | None) -> Iterator[tuple[Hit, Sentence]]:
    first = list(islice(hits, _SENTENCES_TO_GUESS_FROM))
    rules = asked or _guess_rules([hit.sentence for hit in first])
    for hit in chain(first, hits):
        tree = hit.sentence.tree
        has_heads = tree is not None and any(node.is_head for node in tree.nodes)
        keep = has_heads and asked is None
        yield hit, hit.sentence if keep else mark_heads(hit.sentence, rules)


def _guess_rules(sentences: Sequence[Sentence]) -> HeadRules:
    """The built-in rules that know the most of these sentences' categories and tags."""
    names = [word.tag or "" for sentence in sentences for word in sentence.words]
    names += [node.label for sentence in sentences if sentence.tree for node in sentence.tree.nodes]

    def coverage(rules: HeadRules) -> int:
        searches = chain.from_iterable(rules.by_label.values())
        known = {*rules.by_label, *(symbol for rule in searches for symbol in rule.symbols)}
        return sum(name.upper() in known for name in names)

    return max(map(load_head_rules, TREEBANKS), key=coverage)
