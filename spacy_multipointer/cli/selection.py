"""What `search` and `draw` share: finding the sentences that a pattern matches."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, groupby, islice

import click

from ..errors import MultipointerWarning
from ..query import Pattern
from ..query.report import Hit
from ..trees import Sentence
from ..trees.transforms.head_rules import TREEBANKS
from ..trees.transforms.heads import HeadRules, load_head_rules, mark_heads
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
            Hit(source, number, sentence, ())
            for source, group in groupby(sentences, lambda _: reader.source or "-")
            for number, sentence in enumerate(group, start=1)
        )


def find_hits(pattern: Pattern, hits: Iterator[Hit], head_rules: str | None) -> Iterator[Hit]:
    rules = load_head_rules(head_rules) if head_rules else None
    if pattern.uses_heads:
        hits = _with_heads(hits, rules)
    is_hopeless = None
    for hit in hits:
        matches = pattern.find(hit.sentence)
        is_hopeless = is_hopeless is not False and not matches and hit.sentence.tree is None
        if matches:
            yield hit._replace(matches=matches)
    if is_hopeless:
        message = "the input has no constituent trees: only words and dependencies can match"
        warnings.warn(message, MultipointerWarning, stacklevel=2)


def _with_heads(hits: Iterator[Hit], asked: HeadRules | None) -> Iterator[Hit]:
    first = list(islice(hits, _SENTENCES_TO_GUESS_FROM))
    rules = asked or _guess_rules([hit.sentence for hit in first])
    for hit in chain(first, hits):
        tree = hit.sentence.tree
        has_heads = tree is not None and any(node.is_head for node in tree.nodes)
        keep = has_heads and asked is None
        yield hit if keep else hit._replace(sentence=mark_heads(hit.sentence, rules))


def _guess_rules(sentences: Sequence[Sentence]) -> HeadRules:
    """The built-in rules that know the most of these sentences' categories and tags."""
    names = [word.tag or "" for sentence in sentences for word in sentence.words]
    names += [node.label for sentence in sentences if sentence.tree for node in sentence.tree.nodes]

    def coverage(rules: HeadRules) -> int:
        searches = chain.from_iterable(rules.by_label.values())
        known = {*rules.by_label, *(symbol for rule in searches for symbol in rule.symbols)}
        return sum(name.upper() in known for name in names)

    return max(map(load_head_rules, TREEBANKS), key=coverage)
