"""Joining a treebank's constituents with its dependencies, which come in separate files."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import repeat, zip_longest

from ..errors import MultipointerError
from ..settings import JoinBy
from ..trees import Sentence, Word
from ..trees.transforms.empties import drop_empty

Pair = tuple[Sentence | None, Sentence | None]

# Converters to CoNLL differ in whether they keep the Penn Treebank's spelling of these.
_SPELLINGS = {
    **dict(zip(["-LRB-", "-RRB-", "-LCB-", "-RCB-", "-LSB-", "-RSB-"], "(){}[]", strict=True)),
    **dict.fromkeys(["``", "''", "`", "'", *"‘’“”„"], '"'),
    "\\/": "/",
    "\\*": "*",
}
_SPELLING = re.compile("|".join(map(re.escape, _SPELLINGS)))


def join_layers(
    constituents: Iterable[Sentence],
    dependencies: Iterable[Sentence],
    *,
    by: JoinBy = "auto",
    keep_leaves: bool = False,
) -> list[Sentence]:
    """Return sentences with both trees, or with one where only one layer has the sentence.

    Words and spacing come from the dependencies. So do tags, lemmas and features, unless
    `keep_leaves` is true. A pair whose words differ is refused.
    """
    joined: list[Sentence] = []
    for number, (one, other) in enumerate(pair_layers(constituents, dependencies, by=by), start=1):
        if one is None or other is None:
            joined += filter(None, (one, other))
            continue
        name = one.id or other.id
        if mismatch := word_mismatch(one, other):
            raise MultipointerError(
                f"Sentence {number}{f' (id {name})' if name else ''} differs between the layers: "
                f"{mismatch}. Correct it, or join by 'none' if these are separate corpora."
            )
        words = tuple(map(_join_word, one.words, other.words, repeat(keep_leaves)))
        joined.append(replace(other, words=words, tree=one.tree, id=name))
    return joined


def pair_layers(
    constituents: Iterable[Sentence], dependencies: Iterable[Sentence], *, by: JoinBy = "auto"
) -> list[Pair]:
    """Return pairs of sentences, with `None` where a layer lacks one.

    `auto` pairs them by id if the layers share ids, and otherwise by position.
    """
    trees = [sentence for sentence in map(drop_empty, constituents) if sentence.words]
    arcs = list(dependencies)
    if by == "none" or not trees or not arcs:
        return [*zip_longest(trees, []), *zip_longest([], arcs)]
    if by != "position" and (pairs := _pair_by_id(trees, arcs)):
        return pairs
    if by == "id":
        raise MultipointerError(
            "The layers cannot be joined by id: each sentence needs an id of its own, and the two "
            "sides must share some. Join by 'position', or by 'none' for separate corpora."
        )
    if len(trees) != len(arcs):
        mismatches = enumerate(map(word_mismatch, trees, arcs))
        first = next((n for n, mismatch in mismatches if mismatch), min(len(trees), len(arcs)))
        raise MultipointerError(
            f"There are {len(trees)} sentences with constituents and {len(arcs)} with "
            f"dependencies, which part ways at sentence {first + 1}. Give both sides the same "
            "sentences or ids, or join by 'none' if they are separate corpora."
        )
    return list(zip(trees, arcs, strict=True))


def word_mismatch(constituents: Sentence, dependencies: Sentence) -> str | None:
    """Describe the first word in which the two differ, or return `None` if they agree."""
    sides = ([word.text for word in side.words] for side in (constituents, dependencies))
    for number, (one, other) in enumerate(zip_longest(*sides, fillvalue=""), start=1):
        if one != other and _plain(one) != _plain(other):
            return (
                f"word {number} is {repr(one) if one else 'missing'} in the constituents and "
                f"{repr(other) if other else 'missing'} in the dependencies"
            )
    return None


def _pair_by_id(trees: Sequence[Sentence], arcs: Sequence[Sentence]) -> list[Pair]:
    # Alpino's `800.xml` is `cdb\800` in CoNLL-U, so the last part of an id is tried too.
    for shorten in (str, lambda name: re.split(r"[\\/]", name)[-1]):
        left, right = ({shorten(s.id): s for s in side if s.id} for side in (trees, arcs))
        if len(left) == len(trees) and len(right) == len(arcs) and left.keys() & right.keys():
            return [(left.get(name), right.get(name)) for name in left | right]
    return []


def _join_word(leaf: Word, word: Word, keep_leaf: bool) -> Word:
    # A bracket reader has undone the escapes that a CoNLL file may still have.
    text = leaf.text if "B-" in word.text or "\\" in word.text else word.text
    first, second = (leaf, word) if keep_leaf else (word, leaf)
    morph = (leaf.morph if keep_leaf else None) or word.morph
    return word._replace(
        text=text, tag=first.tag or second.tag, lemma=first.lemma or second.lemma, morph=morph
    )


def _plain(text: str) -> str:
    return "".join(_SPELLING.sub(lambda match: _SPELLINGS[match[0]], text).split())
