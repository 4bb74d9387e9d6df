"""Keeping sentence boundaries out of given phrases and arcs, and sharing those among sentences."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.attrs import HEAD, IS_SPACE, SENT_START
from spacy.tokens import Doc

from ...decoding.arrays import Flags, Ints
from ...trees import NO_HEAD
from ...trees.conflicts import ConflictError, Wording, check_constraints, check_continuous
from ...trees.constraints import Bracket, Constraints
from ...trees.given import with_explicit_root
from ..storage.index import get_index
from ..storage.keys import find_records
from .reading import Given


def allowed_starts(doc: Doc, given: Given) -> Ints:
    """Return the Doc's sentence starts, with a -1 wherever one would cut a phrase or an arc."""
    starts = _column(doc, SENT_START)
    if given.has_token_arcs:
        if given.sets_heads:
            _forget_derived_starts(doc, starts)
        # spaCy can start a sentence under an arc that crosses another.
        starts[_covered(len(doc), _arc_extents(given.constraints))] = -1
    if given.sentences:
        _start_sentences(doc, starts, given.sentences)
    return np.where(_covered(len(doc), _extents(given)) & (starts == 0), -1, starts)


def part_roots(starts: Ints, given: Given) -> None:
    """Start a sentence between two roots of a Doc, where the sentence finder has not."""
    roots = sorted(word for word, head in given.constraints.heads.items() if head == NO_HEAD)
    if given.has_token_arcs and len(roots) > 1:
        is_free = ~_covered(len(starts), _extents(given))
        for root, following in pairwise(roots):
            between = slice(root + 1, following + 1)
            if not (starts[between] == 1).any() and is_free[between].any():
                starts[root + 1 + is_free[between].nonzero()[0][-1]] = 1


def divide(
    given: Given, wording: Wording, rows: list[int], bounds: Sequence[int], *, continuous: bool
) -> dict[int, Constraints]:
    """Return the checked constraints of each sentence that has any, by its number in the Doc.

    `rows` has each word's token, and `bounds` each sentence's first word and the number of words.
    """
    places = {
        rows[word]: (number, word - start)
        for number, (start, end) in enumerate(pairwise(bounds))
        for word in range(start, end)
    }
    constraints, numbers = given.constraints, {row: word for word, row in enumerate(rows)}

    def refuse_crossing(first: int, last: int, phrase: Bracket | None = None) -> None:
        if places[first][0] == places[last][0]:
            return
        if phrase is None:
            part = wording.arc(numbers[first], numbers[last])
        else:
            part = wording.phrase(phrase._replace(words=tuple(map(numbers.__getitem__, phrase[0]))))
        start = bounds[places[min(first, last)][0] + 1]
        raise ConflictError(
            f"{part} crosses the sentence boundary before {wording.word(start)}: leave it out, or "
            "remove that boundary"
        )

    for root in given.sentences:
        refuse_crossing(root.words[0], root.words[-1], root)
        number, _ = places[root.words[0]]
        if len(root.words) < bounds[number + 1] - bounds[number]:
            part = wording.phrase(root._replace(words=tuple(map(numbers.__getitem__, root.words))))
            raise ConflictError(
                f"{part} is only part of the sentence "
                f"{wording.words(range(*bounds[number : number + 2]))}: give it another label, or "
                "make it a sentence"
            )

    parts: dict[int, dict[str, Any]] = defaultdict(dict)
    for name in ("phrases", "absent_phrases"):
        for phrase in getattr(constraints, name):
            refuse_crossing(phrase.words[0], phrase.words[-1], phrase)
            own = phrase._replace(words=tuple(places[row][1] for row in phrase.words))
            parts[places[phrase.words[0]][0]].setdefault(name, []).append(own)
    for name in ("functions", "relations"):
        for row, label in getattr(constraints, name).items():
            parts[places[row][0]].setdefault(name, {})[places[row][1]] = label
    for name, arcs in (
        ("heads", constraints.heads.items()),
        ("absent_arcs", constraints.absent_arcs),
    ):
        for row, head in arcs:
            refuse_crossing(row, row if head == NO_HEAD else head)
            arc = places[row][1], NO_HEAD if head == NO_HEAD else places[head][1]
            parts[places[row][0]].setdefault(name, []).append(arc)

    found = {}
    for number, fields in sorted(parts.items()):
        start, end = bounds[number : number + 2]
        fields["heads"] = dict(fields.get("heads", ()))
        found[number] = with_explicit_root(Constraints(**fields), end - start)
        check_constraints(found[number], own_wording := wording.between(start, end))
        if continuous:
            check_continuous(found[number], own_wording)
    return found


def _start_sentences(doc: Doc, starts: Ints, sentences: Sequence[Bracket]) -> None:
    """Set a boundary before and after each of the sentences, where that is still open."""
    rows = (_column(doc, IS_SPACE) == 0).nonzero()[0]
    edges = [edge for words, *_ in sentences for edge in (words[0], words[-1] + 1)]
    for word in rows.searchsorted(edges).tolist():
        if 0 < word < len(rows):
            between = starts[rows[word - 1] + 1 : rows[word] + 1]
            if 1 not in between and between[-1] == 0:
                between[-1] = 1


def _forget_derived_starts(doc: Doc, starts: Ints) -> None:
    """Unset what spaCy has derived from heads that are not all there.

    It starts a sentence at the left edge of each token that has a label and no head, and nowhere
    else. `Doc(heads=...)` does so for the whole Doc, and setting `Token.head` for one subtree.
    """
    tops = [doc[row] for row in (_column(doc, HEAD) == 0).nonzero()[0].tolist()]
    derived = np.full(len(doc), -1)
    derived[[top.left_edge.i for top in tops if top.dep]] = 1
    if (starts[1:] == derived[1:]).all() and (starts[0] == derived[0] or (derived == 1).any()):
        starts[:] = 0
    else:
        starts[[top.left_edge.i for top in tops if top.n_lefts or top.n_rights]] = 0
    starts[0] = 1
    # Sentences that were stored with their trees still show where they were.
    for entry in get_index(doc).entries if find_records(doc) else ():
        first, last = entry.rows[0], entry.rows[-1]
        starts[first + 1 : last + 1] = -1
        starts[first] = 1 if first and not doc[first - 1].is_sent_start else starts[first] or 1


def _column(doc: Doc, attribute: int) -> Ints:
    return doc.to_array([attribute]).reshape(-1).view(np.int64)


def _arc_extents(constraints: Constraints) -> Iterator[Sequence[int]]:
    return (sorted(arc) for arc in constraints.heads.items() if arc[1] != NO_HEAD)


def _extents(given: Given) -> Iterator[Sequence[int]]:
    yield from (phrase.words for phrase in (*given.constraints.phrases, *given.sentences))
    yield from _arc_extents(given.constraints)


def _covered(n_tokens: int, extents: Iterator[Sequence[int]]) -> Flags:
    """Return, for each token, whether one of the extents holds both it and an earlier one."""
    changes = np.zeros(n_tokens + 1, np.int64)
    for extent in extents:
        changes[extent[0] + 1] += 1
        changes[extent[-1] + 1] -= 1
    return changes.cumsum()[:-1] > 0
