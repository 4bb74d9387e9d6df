"""Checking that the given parts of an analysis can all be in one pair of trees."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..errors import InputError
from .constituents import stretches
from .constraints import Bracket, Constraints, is_root_label
from .dependencies import NO_HEAD, find_cycle

_WORDS_SHOWN = 8


class ConflictError(InputError):
    """Two given parts of an analysis cannot hold together. The message names both."""


@dataclass(frozen=True)
class Wording:
    """How errors name the words, phrases and arcs of a sentence."""

    texts: Sequence[str]
    tokens: Sequence[int] | None = None
    """Each word's index in its Doc. Without it, words count from 1, as in a treebank."""
    entities: Mapping[tuple[int, ...], str] = field(default_factory=dict)
    """The labels of the entities that phrases without a label stand for, by their words."""

    def between(self, start: int, end: int) -> "Wording":
        """Return the wording for a stretch of the words, which then count from its first."""
        entities = {
            tuple(word - start for word in words): label
            for words, label in self.entities.items()
            if start <= words[0] < end
        }
        return Wording(self.texts[start:end], self.tokens and self.tokens[start:end], entities)

    def word(self, word: int) -> str:
        """Return a word with its place."""
        return self.words([word])

    def words(self, words: Sequence[int]) -> str:
        """Return the text of ascending words, with their places."""
        numbers = self.tokens or range(1, len(self.texts) + 1)
        texts, places = [], []
        for start, end in stretches(words):
            own = list(self.texts[start:end])
            if len(own) > _WORDS_SHOWN:
                own[_WORDS_SHOWN // 2 : -_WORDS_SHOWN // 2] = ["[...]"]
            texts.append(" ".join(own))
            places.append(f"{numbers[start]}" + f" to {numbers[end - 1]}" * (end - start > 1))
        unit = ("word" if self.tokens is None else "token") + "s" * (len(words) > 1)
        return f"{' ... '.join(texts)!r} ({unit} {', '.join(places)})"

    def phrase(self, phrase: Bracket) -> str:
        """Return a phrase as the user gave it."""
        is_entity = not phrase.label and phrase.words in self.entities
        kind = f"entity {self.entities[phrase.words]}" if is_entity else f"phrase {phrase.label}"
        return f"the {kind.strip()} {self.words(phrase.words)}"

    def arc(self, word: int, head: int) -> str:
        """Return a word with its head."""
        if head == NO_HEAD:
            return f"the root {self.word(word)}"
        return f"the arc from {self.word(word)} to its head {self.word(head)}"


def check_constraints(constraints: Constraints, wording: Wording) -> None:
    """Raise a `ConflictError` for the first two constraints that exclude each other."""
    _check_phrases(constraints, wording)
    _check_heads(constraints, wording)
    _check_relations(constraints, wording)
    _check_absent_arcs(constraints, wording)


def check_continuous(constraints: Constraints, wording: Wording) -> None:
    """Raise a `ConflictError` for a given phrase with a gap."""
    for phrase in constraints.phrases:
        if len(stretches(phrase.words)) > 1:
            raise ConflictError(
                f"{wording.phrase(phrase)} has a gap, and `continuous` allows none: leave out "
                "that setting, or first use `convert --continuous` on what you give"
            )


def check_positions(constraints: Constraints, n_words: int) -> None:
    """Raise an error unless the constraints are about words of a sentence of this length."""
    arcs = [*constraints.heads.items(), *constraints.absent_arcs]
    words = [*constraints.functions, *constraints.relations, *(word for word, _ in arcs)]
    words += [head for _, head in arcs if head != NO_HEAD]
    for phrase in (*constraints.phrases, *constraints.absent_phrases):
        if not phrase.words or list(phrase.words) != sorted(set(phrase.words)):
            raise InputError(f"a phrase needs ascending words, not {list(phrase.words)}")
        words += [phrase.words[0], phrase.words[-1]]
    for word in words:
        if not 0 <= word < n_words:
            raise InputError(f"there is no word {word + 1} in a sentence of {n_words}")


def _check_phrases(constraints: Constraints, wording: Wording) -> None:
    # From the longest down, all the words of a phrase must have the same lowest phrase so far.
    lowest: dict[int, Bracket] = {}
    for phrase in sorted(constraints.phrases, key=lambda phrase: -len(phrase.words)):
        if len(above := {id(lowest.get(word)): lowest.get(word) for word in phrase.words}) > 1:
            words = set(phrase.words)
            other = next(p for p in above.values() if p and not words.issubset(p.words))
            first, second = sorted([phrase, other], key=lambda phrase: phrase.words)
            raise ConflictError(
                f"{wording.phrase(first)} crosses {wording.phrase(second)}, so no tree can have "
                "both: leave out one, or make one contain the other"
            )
        lowest.update(dict.fromkeys(phrase.words, phrase))
    absent = {(phrase.words, phrase.label) for phrase in constraints.absent_phrases}
    for phrase in constraints.phrases if absent else ():
        if not absent.isdisjoint([(phrase.words, phrase.label), (phrase.words, "")]):
            raise ConflictError(
                f"{wording.phrase(phrase)} is both required and ruled out: leave out one of them"
            )


def _check_heads(constraints: Constraints, wording: Wording) -> None:
    heads = constraints.heads
    if len(roots := sorted(word for word, head in heads.items() if head == NO_HEAD)) > 1:
        raise ConflictError(
            f"{wording.word(roots[0])} and {wording.word(roots[1])} are both roots of one "
            "sentence: give one of them a head, or leave its head open"
        )
    if cycle := find_cycle([heads.get(word, NO_HEAD) for word in range(len(wording.texts))]):
        shown = [*cycle, cycle[0]][:_WORDS_SHOWN]
        chain = " depends on ".join(map(wording.word, shown[:2]))
        chain += "".join(f", which depends on {wording.word(word)}" for word in shown[2:])
        raise ConflictError(f"the heads form a cycle, since {chain}: change one, or leave it open")


def _check_relations(constraints: Constraints, wording: Wording) -> None:
    heads, relations = constraints.heads, constraints.relations
    for word, label in relations.items():
        if is_root_label(label) and heads.get(word, NO_HEAD) != NO_HEAD:
            raise ConflictError(
                f"{wording.arc(word, heads[word])} has the label {label}, which only a word "
                "without a head can have: change the head or the label"
            )
    headless = [word for word in range(len(wording.texts)) if word not in heads]
    if headless and NO_HEAD not in heads.values() and all(word in relations for word in headless):
        labelled = " and ".join(f"{wording.word(w)} is {relations[w]}" for w in headless[:2])
        raise ConflictError(
            f"no word is left to be the root, since {labelled}, and each other word has a head "
            "or a label too: give one the label root"
        )


def _check_absent_arcs(constraints: Constraints, wording: Wording) -> None:
    absent: dict[int, set[int]] = {}
    for word, head in constraints.absent_arcs:
        if constraints.heads.get(word) == head:
            raise ConflictError(
                f"{wording.arc(word, head)} is both required and ruled out: leave out one of them"
            )
        absent.setdefault(word, {word}).add(head)
    for word, heads in absent.items():
        if len(heads) > len(wording.texts):
            raise ConflictError(f"every head is ruled out for {wording.word(word)}: allow one")
