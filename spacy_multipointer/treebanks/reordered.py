"""Trees from another parser: checked against the words that it was given, and restored."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise, zip_longest

from ..errors import InputError, MultipointerError
from ..trees import Sentence
from ..trees.transforms.arrangement import invert, restore, unwrap
from .formats.common import quote, require_tree
from .formats.order import Order, read_orders
from .formats.penn import unescape_word
from .inputs import open_inputs


def read_order_file(path: str) -> Iterator[Order]:
    for file in open_inputs(path):
        yield from read_orders(file.lines(), file.name)


def restore_parses(parses: Iterator[Sentence], orders: Iterator[Order]) -> Iterator[Sentence]:
    """Yield each tree over the original words in their original order, with the parser's tags."""
    number = 0
    for number, (order, following) in enumerate(pairwise(chain(orders, [None])), start=1):
        assert order is not None
        original = order.sentence
        name = f"sentence {number}{f' (id {original.id})' if original.id else ''}"
        name += f", {quote(original.text)}"
        try:
            parse = next(parses, None)
        except InputError as error:
            raise InputError(f"{error.cause} (at {name})", error.source, error.line) from None
        if parse is None:
            raise MultipointerError(f"the trees end before {name}: each sentence needs one")
        if difference := describe_difference(_arranged_texts(order), parse):
            if following and not describe_difference(_arranged_texts(following), parse):
                raise MultipointerError(f"the parser skipped {name}: each sentence needs a tree")
            raise MultipointerError(
                f"in {name}, {difference}: let it parse the words as they are given, and check "
                "that --order names the file that was written with its input"
            )
        restored = restore(replace(parse, tree=unwrap(require_tree(parse))), order.positions)
        words = tuple(
            parsed._replace(text=word.text, space_after=word.space_after)
            for parsed, word in zip(restored.words, original.words, strict=True)
        )
        yield replace(original, words=words, tree=restored.tree)
    if (extra := next(parses, None)) is not None:
        raise MultipointerError(
            f"tree {number + 1}, {quote(extra.text)}, is beyond the order file's {number} "
            "sentences: check that --order names the file that was written with the parser's input"
        )


def describe_difference(texts: Sequence[str], parse: Sentence) -> str | None:
    """Return what the parser did to these words, if anything.

    Escapes such as `-LRB-` do not count.
    """
    given = list(map(unescape_word, texts))
    found = [unescape_word(word.text) for word in parse.words]
    for number, (one, other) in enumerate(zip_longest(given, found), start=1):
        if one == other:
            continue
        if other is None or (len(found) < len(given) and other in given[number:]):
            return f"the parser dropped word {number}, {quote(one)}"
        if one is None or (len(found) > len(given) and one in found[number:]):
            return f"the parser added {quote(other)} as word {number}"
        return f"the parser rewrote word {number}, {quote(one)}, as {quote(other)}"
    return None


def _arranged_texts(order: Order) -> list[str]:
    return [order.sentence.words[word].text for word in invert(order.positions)]
