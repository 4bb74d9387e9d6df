# cython: boundscheck=False, wraparound=False
"""Changing the few arcs that break the rules of Universal Dependencies, for the least loss."""

from typing import Any

import cython
import numpy as np

from ..arcs import Arcs
from ..arrays import Ints
from .universal import NOUNS, Rules

# A word at fault is tried with its own head, and with its next best ones.
_N_HEADS = 3
# A change can put another word at fault, or free a label for one.
_N_ROUNDS = 3


@cython.final
@cython.cclass
class Forest:
    """A batch's arcs and the rules for them. Its methods change the arcs in place.

    `tags` has each word's part of speech, as an index of `TAGS`.
    """

    heads: cython.longlong[::1]
    labels: cython.longlong[::1]
    probabilities: cython.float[::1]
    # For each word, the bounds of its sentence, or of its part of one.
    starts: cython.longlong[::1]
    ends: cython.longlong[::1]
    tags: cython.longlong[::1]
    is_noun: cython.uchar[::1]
    by_tag: cython.uchar[:, ::1]
    by_head: cython.uchar[:, :, ::1]
    follows_head: cython.uchar[::1]
    roles: cython.longlong[::1]
    is_fixed: cython.uchar[::1]
    is_punctuation: cython.uchar[::1]

    def __init__(self, arcs: Arcs, rules: Rules, tags: Ints) -> None:
        self.heads, self.labels = arcs.heads, arcs.labels["dependencies"]
        self.probabilities, firsts = arcs.probabilities, arcs.layout.part_firsts
        self.starts, self.ends = firsts, firsts.searchsorted(firsts, side="right")
        self.tags, self.is_noun, self.roles = tags, NOUNS[tags].view(np.uint8), rules.roles
        self.by_tag, self.by_head = rules.by_tag.view(np.uint8), rules.by_head.view(np.uint8)
        self.follows_head = rules.follows_head.view(np.uint8)
        self.is_fixed = rules.is_fixed.view(np.uint8)
        self.is_punctuation = rules.is_punctuation.view(np.uint8)

    @cython.cfunc
    def find_faults(self) -> list[list[int]]:
        """List each word at fault, followed by any other word whose change would mend the fault."""
        faults = []
        for word in range(self.heads.shape[0]):
            if self.is_at_fault(word):
                head, label = self.heads[word], self.labels[word]
                other = self.rival(word, head, label)
                if other < 0 and not self.suits_head(head, self.labels[head], label):
                    other = head
                faults.append([word, other] if other >= 0 and self.heads[other] >= 0 else [word])
        return faults

    @cython.cfunc
    def is_at_fault(self, word: cython.longlong) -> cython.bint:
        return self.heads[word] >= 0 and not self.allows(word, self.heads[word], self.labels[word])

    @cython.cfunc
    def allows(
        self, word: cython.longlong, head: cython.longlong, label: cython.longlong
    ) -> cython.bint:
        if (self.follows_head[label] and word < head) or self.rival(word, head, label) >= 0:
            return False
        if not self.suits_head(head, self.labels[head], label):
            return False
        if self.by_tag[self.tags[word], label]:
            return True
        # A fixed expression has a part of speech of its own, as `of course` is an adverb.
        for other in range(word + 1, self.ends[word]):
            if self.heads[other] == word and self.is_fixed[self.labels[other]]:
                return not self.is_punctuation[label]
        return False

    @cython.cfunc
    def suits_head(
        self, head: cython.longlong, head_label: cython.longlong, label: cython.longlong
    ) -> cython.bint:
        return self.by_head[self.is_noun[head], head_label, label]

    @cython.cfunc
    def rival(
        self, word: cython.longlong, head: cython.longlong, label: cython.longlong
    ) -> cython.longlong:
        """Return another word with this label's role of subject or object under the head, or -1."""
        if self.roles[label]:
            for other in range(self.starts[word], self.ends[word]):
                is_sister: cython.bint = other != word and self.heads[other] == head
                if is_sister and self.roles[self.labels[other]] == self.roles[label]:
                    return other
        return -1

    @cython.cfunc
    def mend(self, fault: list[int], options: dict[int, list[Any]]) -> cython.void:
        word: cython.longlong
        head: cython.longlong
        logs: cython.double[::1]
        least: cython.double = np.inf
        best = None
        for word in fault:
            old_head, old_label = self.heads[word], self.labels[word]
            now = [arc + own[old_label] for to, arc, own in options[word] if to == old_head]
            for head, arc, logs in options[word]:
                if self.is_below(head, word):
                    continue
                given_up: cython.double = now[0] - arc
                for label in range(1, logs.shape[0]):
                    if given_up - logs[label] < least and self.can_take(word, head, label):
                        self.heads[word], self.labels[word] = head, label
                        if not self.is_at_fault(fault[0]):
                            least, best = given_up - logs[label], (word, head, label, logs[label])
                        self.heads[word], self.labels[word] = old_head, old_label
        if best is not None:
            word = best[0]
            self.heads[word], self.labels[word], self.probabilities[word] = (
                best[1],
                best[2],
                np.exp(best[3]),
            )

    @cython.ccall
    def can_take(
        self, word: cython.longlong, head: cython.longlong, label: cython.longlong
    ) -> cython.bint:
        """Return whether the arc is allowed, and puts none of the word's dependents at fault."""
        for other in range(self.starts[word], self.ends[word]):
            below = self.labels[other]
            is_fine: cython.bint = self.heads[other] == word and self.suits_head(
                word, self.labels[word], below
            )
            if is_fine and not self.suits_head(word, label, below):
                return False
        return self.allows(word, head, label)

    @cython.cfunc
    def is_below(self, word: cython.longlong, ancestor: cython.longlong) -> cython.bint:
        while word >= 0 and word != ancestor:
            word = self.heads[word]
        return word == ancestor

    @cython.cfunc
    def misplaced_punctuation(self) -> list[int]:
        found = []
        for word in range(self.heads.shape[0]):
            if self.is_punctuation[self.labels[word]] and self.makes_gap(word, self.heads[word]):
                found.append(word)
        return found

    @cython.cfunc
    def place_punctuation(self, word: cython.longlong, heads: list[int]) -> cython.void:
        """Attach the word to the first of the heads that is allowed and makes no gap."""
        head: cython.longlong
        for head in heads:
            is_open: cython.bint = head < self.ends[word] and not self.is_below(head, word)
            if (
                is_open
                and self.allows(word, head, self.labels[word])
                and not self.makes_gap(word, head)
            ):
                self.heads[word] = head
                return

    @cython.cfunc
    def makes_gap(self, word: cython.longlong, head: cython.longlong) -> cython.bint:
        """Return whether the arc would be non-projective, or would make another one so."""
        for other in range(self.starts[word], self.ends[word]):
            above = self.heads[other]
            if min(word, head) < other < max(word, head) and not self.is_below(other, head):
                return True
            low, high = min(other, above), max(other, above)
            if (
                0 <= low < word < high
                and not low <= head <= high
                and not self.is_below(head, above)
            ):
                return True
        return False


def mend_faults(arcs: Arcs, forest: Forest, keeps_heads: bool) -> None:
    """Change the arcs that break the rules, in place. With `keeps_heads`, only their labels.

    Roots stay, and so does a fault that no single change mends.
    """
    for _ in range(_N_ROUNDS):
        if not (faults := forest.find_faults()):
            break
        suspects = sorted({word for fault in faults for word in fault})
        options = _score_options(arcs, np.array(suspects), 1 if keeps_heads else _N_HEADS)
        for fault in faults:
            if forest.is_at_fault(fault[0]):
                forest.mend(fault, options)


def mend_punctuation(arcs: Arcs, forest: Forest) -> None:
    """Give each mark that makes a gap its best head that makes none."""
    for word in forest.misplaced_punctuation():
        first, logs = arcs.layout.part_firsts[word], arcs.log_probabilities_of(word)
        ranked = np.argsort(-logs, kind="stable")[: np.isfinite(logs).sum()]
        forest.place_punctuation(word, (first + ranked).tolist())


def _score_options(arcs: Arcs, words: Ints, n_heads: int) -> dict[int, list[Any]]:
    """Map each word to its best heads, with the log-probabilities of each arc and its labels."""
    options: dict[int, list[Any]] = {word: [] for word in words.tolist()}
    firsts, rankings = arcs.layout.part_firsts[words], []
    for word, own in zip(options, (arcs.heads[words] - firsts).tolist(), strict=True):
        logs = arcs.log_probabilities_of(word)
        best = np.argsort(-logs, kind="stable")[:n_heads].tolist()
        others = [head for head in best if head != own and logs[head] > -np.inf]
        ranked = [own, *others, *[own] * n_heads]
        rankings.append([(head, logs.item(head)) for head in ranked[:n_heads]])
    for rank in range(n_heads):
        targets = firsts + [ranking[rank][0] for ranking in rankings]
        logits = arcs.logits(words, targets)["dependencies"].astype(np.float64)
        logits -= np.logaddexp.reduce(logits, axis=1, keepdims=True)
        for row, word in enumerate(options):
            options[word].append((targets.item(row), rankings[row][rank][1], logits[row]))
    return options
