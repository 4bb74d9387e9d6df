# cython: boundscheck=True
"""Which words of a Doc each record is about, after the Doc was copied, joined or changed."""

from bisect import bisect_left, bisect_right
from itertools import pairwise
from operator import itemgetter
from typing import Any

import numpy as np
from spacy.attrs import DEP, HEAD, IDX, ORTH, SENT_START
from spacy.tokens import Doc

from ...errors import MultipointerError
from ...trees.transforms.retokenize import without_space
from .keys import Key, record_key
from .layers import Record
from .records import DAMAGE, FORMAT_VERSION, OWN_HEADS, checksum, damage_error
from .regrouping import regroup

# The token attributes that decide the places.
ATTRIBUTES = [ORTH, IDX, HEAD, DEP]

# A record's first word, the word after its last, its key and itself.
Place = tuple[int, int, Key, Record]


class Placement:
    """The Doc's words, and the places of its records in order. These never overlap.

    Where sentences were joined or divided, a place has a new record, which the Doc does not hold.
    """

    def __init__(self, doc: Doc, table: Any, records: dict[Key, Record]) -> None:
        """`table` has the tokens' `ATTRIBUTES`."""
        self.records = records
        orths, offsets, _, labels = table.T.tolist()
        strings = doc.vocab.strings
        tokens = [strings[orth] for orth in orths]
        # Not `is_space`, which a bare `Vocab()` never sets.
        self.rows = rows = [row for row in range(len(tokens)) if not tokens[row].isspace()]
        self.texts = [tokens[row] for row in rows]
        self.token_offsets: list[int] = offsets
        self.offsets = [offsets[row] for row in rows]
        self.ends = [offsets[row] + len(tokens[row]) for row in rows]
        places = [(a, b, key, records[key]) for a, b, key in self._place(doc)]
        n_placed = sum([place[1] - place[0] for place in places])
        if n_placed < len(rows) and len(places) + 1 < len(records):
            places += self._place_merged(doc, places)
        places.sort(key=itemgetter(0))
        steps = table[:, 2].view(np.int64).tolist()
        own = [
            place
            for place in places
            if OWN_HEADS in place[3] and 0 not in labels[rows[place[0]] : rows[place[1] - 1] + 1]
        ]
        if False in [_is_one_tree(rows[a:b], steps) for a, b, _, _ in own]:
            places = self._follow_heads(places, own, np.array(steps))
        self.places: list[Place] = places

    def sentence_bounds(self, doc: Doc) -> list[int]:
        """The first word of each of spaCy's sentences, and the number of words."""
        starts = np.flatnonzero(doc.to_array([SENT_START]) == 1)
        return sorted({0, *np.searchsorted(self.rows, starts).tolist(), len(self.rows)})

    def bounds_between_trees(self, doc: Doc) -> list[int]:
        """The bounds of spaCy's sentences, less those that an arc between words crosses."""
        rows = np.array(self.rows, np.int64)
        heads = rows + doc.to_array([HEAD]).reshape(-1).view(np.int64)[rows]
        is_word = np.isin(heads, rows)
        crossing = _count_crossing(
            np.flatnonzero(is_word), np.searchsorted(rows, heads[is_word]), len(rows)
        )
        return [bound for bound in self.sentence_bounds(doc) if not crossing[bound]]

    def _place(self, doc: Doc) -> list[tuple[int, int, Key]]:
        """The words of each record that counts.

        `Span.as_doc` also copies the records of other sentences, and `Doc.from_docs` shifts
        those onto other words, and even over other records. So a record counts only where its
        checksum fits, and a sentence without one takes any that was made for the same words.
        """
        texts, offsets, ends = self.texts, self.offsets, self.ends
        fitting, by_content = [], {}
        for key, record in self.records.items():
            content = _content(key, record)
            by_content[content] = key
            start, end = bisect_right(ends, key[2]), bisect_left(offsets, key[3])
            if start < end and _summarize(texts[start:end]) == content:
                fitting.append((start, end, key))
        edges = [0, *[edge for place in sorted(fitting) for edge in place[:2]], len(texts)]
        if edges[::2] == edges[1::2] or not self.records:
            return fitting

        bounds = self.sentence_bounds(doc)
        sentences, taken, places = set(pairwise(bounds)), bytearray(len(texts)), []
        ranked = [
            (key[2:] != (offsets[a], ends[b - 1]), (a, b) not in sentences, a, b, key)
            for a, b, key in fitting
        ]
        for _, _, start, end, key in sorted(ranked):
            if not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                places.append((start, end, key))
        for start, end in pairwise(bounds):
            if (
                not any(taken[start:end])
                and (content := _summarize(texts[start:end])) in by_content
            ):
                places.append((start, end, by_content[content]))
        return places

    def _place_merged(self, doc: Doc, places: list[Place]) -> list[Place]:
        """Return new records for each run of sentences that merged tokens have linked."""
        offsets, ends, text = self.offsets, self.ends, doc.text
        runs: list[list[Key]] = []
        for key in sorted(self.records):
            start, end = key[2:]
            if start >= 0 and _summarize([text[start:end]]) == _content(key, self.records[key]):
                if runs and offsets[bisect_right(ends, start)] < runs[-1][-1][3] <= start:
                    runs[-1].append(key)
                else:
                    runs.append([key])
        taken = {word for a, b, _, _ in places for word in range(a, b)}
        bounds, found = self.bounds_between_trees(doc), []
        for keys in runs:
            start, end = bisect_right(ends, keys[0][2]), bisect_left(offsets, keys[-1][3])
            records = [self.records[key] for key in keys]
            size = sum([sum(record["lengths"]) for record in records])
            if _summarize(self.texts[start:end])[0] == size and taken.isdisjoint(range(start, end)):
                found += self._regroup(records, start, end, bounds)
        return found

    def _follow_heads(self, places: list[Place], own: list[Place], steps: Any) -> list[Place]:
        """Join and divide the `own` sentences as their tokens' heads do."""
        rows = np.arange(len(steps))
        uncrossed = np.flatnonzero(_count_crossing(rows, rows + steps, len(rows)) == 0)
        bounds = np.unique(np.searchsorted(self.rows, uncrossed)).tolist()
        is_bound = set(bounds)
        runs: list[list[Place]] = []
        for place in own:
            if runs and runs[-1][-1][1] == place[0] and place[0] not in is_bound:
                runs[-1].append(place)
            else:
                runs.append([place])
        found = {place[0]: place for place in places}
        for run in runs:
            start, end = run[0][0], run[-1][1]
            if len(run) > 1 or not is_bound.isdisjoint(range(start + 1, end)):
                records = [found.pop(place[0])[3] for place in run]
                found |= {place[0]: place for place in self._regroup(records, start, end, bounds)}
        return [found[start] for start in sorted(found)]

    def _regroup(
        self, records: list[Record], start: int, end: int, bounds: list[int]
    ) -> list[Place]:
        offsets, ends = self.offsets[start:end], self.ends[start:end]
        inner = bounds[bisect_right(bounds, start) : bisect_left(bounds, end)]
        try:
            return [
                (start + a, start + b, record_key(offsets[a], ends[b - 1]), record)
                for a, b, record in regroup(
                    records, self.texts[start:end], [bound - start for bound in inner]
                )
            ]
        except DAMAGE as error:
            raise damage_error(record_key(offsets[0], ends[-1]), error) from error


def _is_one_tree(rows: list[int], steps: list[int]) -> bool:
    """Whether these tokens have one root, and no head beyond them."""
    first, last, n_roots = rows[0], rows[-1], 0
    for row in rows:
        if not first <= row + steps[row] <= last:
            return False
        n_roots += not steps[row]
    return n_roots == 1


def _count_crossing(dependents: Any, heads: Any, length: int) -> Any:
    """Return, for the place before each position and after the last, how many arcs cross it."""
    ends = np.sort([dependents, heads], axis=0) + 1
    opened, closed = (np.bincount(side, minlength=length + 1) for side in ends)
    return np.cumsum(opened - closed)


def _summarize(texts: list[str]) -> tuple[int, int]:
    """What `_content` gives for a record about these words."""
    characters = without_space("".join(texts))
    return len(characters), checksum([characters])


def _content(key: Key, record: Record) -> tuple[int, int]:
    """The number of characters that a record is about, and their checksum."""
    try:
        if (version := record["version"]) == FORMAT_VERSION:
            return sum(record["lengths"]), int(record["checksum"])
    except DAMAGE as error:
        raise damage_error(key, error) from error
    raise MultipointerError(
        f"this Doc's trees are stored in format version {version}, and this release reads "
        f"version {FORMAT_VERSION}: upgrade with `pip install -U spacy-multipointer`"
    )
